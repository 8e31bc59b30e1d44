"""Find what may change tools apart from registering them: lifespans, middleware, and code that is not followed."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from toollint.scanner.definition.record import Middleware, ServerClass
from toollint.scanner.evaluator import effects, iterators, operators
from toollint.scanner.evaluator.conditions import implied_by, is_sure
from toollint.scanner.evaluator.definitions import is_changed
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.plain_data import contents
from toollint.scanner.evaluator.values import (
    MISSING,
    Call,
    External,
    Function,
    Instance,
    Keywords,
    Native,
    Site,
    Unknown,
    Unordered,
    Value,
    alternatives,
)
from toollint.scanner.registration.drafts import EDITS_OF_A_TOOL, Draft, Mounted, Toolset, Withdrawal
from toollint.scanner.registration.registry import Registry

_ONLY_USES = re.compile(
    r"(uvicorn|hypercorn|asyncio|anyio|trio)\.|(.*\.)?(_*log\w*\.\w+|bind_tools)$|print$", re.IGNORECASE
)
"""Calls that run, log or offer what they are given."""
_EDITED = re.compile(
    r"(?m)^[ \t]*(\w+)\.(?:disable|enable|name|title|description|parameters|output_schema|annotations)d?\b"
)


_MAKES_TOOLS = re.compile(r"(?i:tool|schema|func)|model_config|Server\b|FastMCP|Model|Field")
_SERVES = re.compile(r"(?i)session|stdio|sse|http|auth|client|log|settings|tracing|telemetry|\.(run\w*|call_tool)$")


def note_changes(registry: Registry) -> None:
    """Once the walk is over, give each toolset and tool the doubts that its uses have raised."""
    machine = registry.machine()
    _note_patches(registry)
    for toolset in list(registry.toolsets):
        record, lifespan = toolset.record, toolset.options.get("lifespan")
        for each in alternatives(lifespan) if toolset.site and lifespan is not None and not toolset.is_open else ():
            assert toolset.site
            machine.call(Native(partial(_enter_lifespan, machine, toolset)), [each], {}, toolset.site)
        for given, site in toolset.middleware:
            items = (item for one in alternatives(given) if one is not None for item in operators.items(one, site))
            if any(_may_rewrite(each, record.middleware) for item in items for each in alternatives(item)):
                toolset.changes.append(Unknown(site, "adds middleware that may change the list of tools"))
        runs = {(*toolset.route, *route) for *_, route in toolset.starts} or {toolset.route}
        known = [implied_by(run, machine.modules.imports.values()) for run in runs if toolset.withdrawals]
        for withdrawal in toolset.withdrawals:
            _withdraw(toolset, withdrawal, all(is_sure([withdrawal.route], each) for each in known))
        for site, members in toolset.copies:
            if toolset.members != members:
                toolset.changes.append(Unknown(site, "copies the tools of a server that is also changed elsewhere"))
        for name, site in toolset.unknown_reads.items():
            if name not in toolset.added:
                toolset.change(site)
        toolset.changes += _unfollowed_uses(toolset, registry.framework_calls) if record.is_mcp else ()
    for holder, site, value, held in registry.kept:
        if is_changed(contents(value), held):
            holder.changes.append(Unknown(site, "may copy a value that is edited afterwards"))
    # Where a decorator returns the function, some versions return a tool object, whose edits the walk has missed.
    targets = {id(draft.target) for draft in registry.drafts if draft.framework.name == "fastmcp"}
    edited = {
        module.scope.names.get(name)
        for module in machine.modules.loaded.values()
        if not targets.isdisjoint(map(id, module.scope.names.values()))
        for name in _EDITED.findall(module.text)
        if isinstance(module.scope.names.get(name), Function)
    }
    for function, marks in registry.marked.items():
        for _, before in marks:
            names = (name for name, value in function.attrs.items() if before.get(name, MISSING) is not value)
            if any(name in EDITS_OF_A_TOOL or name in ("name", "title", "description", "enabled") for name in names):
                edited.add(function)
    for draft in (*registry.drafts, *registry.class_parts.values()):
        if isinstance(draft.target, Function) and draft.target in edited and draft.framework.name == "fastmcp":
            draft.changes.append(Unknown(draft.target.site, "is edited as a tool object"))
        draft.changes += _unfollowed_uses(draft, registry.framework_calls)
        draft.doubt = draft.doubt or next(iter(draft.changes), None)
        if any(draft.options.get(each) not in (None, True) for each in draft.framework.switches):
            draft.make_conditional()


def _note_patches(registry: Registry) -> None:
    """Doubt a framework's tools if the package patches a part of it, or of Pydantic, that may make them."""
    for site, name in registry.patches.items():
        owners = [each for each in registry.frameworks if each.owns(name) or name.startswith("pydantic.")]
        if not owners or not _MAKES_TOOLS.search(name) or _SERVES.search(name):
            continue
        cause = Unknown(site, "changes the code that makes or lists tools")
        servers = [each for each in registry.toolsets if each.record.is_mcp]
        # fastmcp is built on mcp, so a patch of either may reach any MCP server.
        is_for_servers = any(server.is_mcp for each in owners for server in each.symbols_of(ServerClass))
        for server in servers if is_for_servers else ():
            server.changes.append(cause)
        for draft in registry.drafts:
            if draft.framework in owners and all(draft.framework is not each.framework for each in servers):
                draft.changes.append(cause)


def _enter_lifespan(machine: Machine, toolset: Toolset, args: list[Value], _: Keywords, site: Site) -> None:
    [lifespan] = args
    if isinstance(lifespan, Function) and lifespan.node.args.args:
        if not _uses(lifespan, lifespan.node.args.args[0].arg):
            if lifespan.node not in machine.called:
                effects.escape(machine, [lifespan], Unknown(site, "has a lifespan that may change what it can reach"))
            return
    elif isinstance(lifespan, External | Call | Unknown) and not getattr(lifespan, "given", False):
        toolset.changes.append(Unknown(site, "has a lifespan that the scan cannot follow"))
    iterators.feed(machine.call(lifespan, [toolset], {}, site), lambda _: True, site)


def _withdraw(toolset: Toolset, withdrawal: Withdrawal, is_certain: bool) -> None:
    """Take the selected tools out or, if the call may not run, mark those that it may select as conditional."""
    selection, members = withdrawal.selection, toolset.members if withdrawal.among is None else withdrawal.among
    drafts = [each for each in members if isinstance(each, Draft)]
    own = [[each.name] if "names" in selection else each.options.get("tags") or () for each in drafts]
    wanted, *keys = (
        [each.options[0] if isinstance(each, Unordered) else each for each in operators.items(one, withdrawal.site)]
        for one in (selection.get("names", selection.get("tags")), *own)
    )
    is_known = all(isinstance(key, str) for key in wanted)
    chosen = {
        draft
        for draft, own_keys in zip(drafts, keys, strict=True)
        if any(not is_known or not isinstance(key, str) or key in wanted for key in own_keys)
    }
    is_exact = is_known and all(isinstance(key, str) for each in keys for key in each)
    is_modelled = [*selection] in (["names"], ["tags"]) and (withdrawal.among is not None or drafts == members)
    if any(isinstance(each, Mounted) and each.toolset.copies for each in members):
        is_modelled &= is_known and len(chosen) >= len(wanted)  # Otherwise it may select a copied tool.
    if not is_modelled or (is_certain and not is_exact):
        toolset.change(withdrawal.site)
    elif is_certain:
        toolset.members = [each for each in toolset.members if isinstance(each, Mounted) or each not in chosen]
    else:
        for draft in chosen:
            draft.make_conditional()


def _unfollowed_uses(held: Draft | Toolset, framework_calls: set[ast.AST]) -> Iterator[Unknown]:
    """Yield the places where a server or a tool is handed to code that may change it."""
    for cause in held.escapes:
        call = cause.site.node
        if not isinstance(call, ast.Call) or not (
            call in framework_calls
            or _ONLY_USES.match(ast.unparse(call.func))
            or (isinstance(held, Draft) and any(each.arg == "tools" for each in call.keywords))
        ):
            yield Unknown(cause.site, "is not followed by the scan, and may change the tools that it can reach")


def _may_rewrite(middleware: Value, kind: Middleware | None) -> bool:
    """Tell whether a client may get another list of tools through this middleware."""
    assert kind
    if isinstance(middleware, Function):
        return not _passes_on(middleware)
    if isinstance(middleware, Instance):
        hooks = [each.attrs[name] for each in middleware.cls.own_lineage for name in kind.hooks if name in each.attrs]
        outside = (each for each in middleware.cls.lineage if each not in middleware.cls.own_lineage)
        return any(_may_rewrite(each, kind) for each in (*hooks, *outside))
    name = middleware.name if isinstance(middleware, Call | External) else ""
    return not name.startswith("fastmcp.") or name.rpartition(".")[2] not in kind.inert


def _uses(function: Function, name: str) -> list[ast.AST]:
    return [node for node in ast.walk(function.node) if isinstance(node, ast.Name) and node.id == name]


def _passes_on(hook: Function) -> bool:
    """Tell whether a hook returns just what its last parameter, the next handler, gives, having at most counted it."""
    if not hook.node.args.args or isinstance(hook.node, ast.Lambda):
        return False
    parents = {child: node for node in ast.walk(hook.node) for child in ast.iter_child_nodes(node)}
    returns = {node for node in parents if isinstance(node, ast.Return)}
    pending = [parents[parents[each]] for each in _uses(hook, hook.node.args.args[-1].arg)]
    for answer in pending:
        match parents.get(answer):
            case ast.Return() as passed:
                returns.discard(passed)
            case ast.Assign(targets=[ast.Name(id=name) as target]) if isinstance(answer, ast.Await):
                pending += (each for each in _uses(hook, name) if each is not target)
            case ast.Call(func=ast.Name(id="len")):
                pass
            case _:
                return False
    return bool(pending) and not returns
