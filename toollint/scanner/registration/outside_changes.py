"""Find what may change tools apart from registering them: lifespans, middleware, and code that is not followed."""

import ast
import re
from collections.abc import Iterator

from toollint.scanner.definition.record import Middleware
from toollint.scanner.evaluator import operators
from toollint.scanner.evaluator.values import (
    Call,
    External,
    Function,
    Instance,
    Keywords,
    Site,
    Unknown,
    Unordered,
    Value,
    alternatives,
)
from toollint.scanner.registration.drafts import Draft, Toolset
from toollint.scanner.registration.registry import Registry

_ONLY_USES = re.compile(
    r"(uvicorn|hypercorn|asyncio|anyio|trio)\.|(.*\.)?(_*log\w*\.\w+|bind_tools)$|print$", re.IGNORECASE
)
"""Calls that run, log or offer what they are given."""
_EDITED = re.compile(
    r"(?m)^[ \t]*(\w+)\.(?:disable|enable|name|title|description|parameters|output_schema|annotations)d?\b"
)


def note_changes(registry: Registry) -> None:
    """Once the walk is over, give each toolset and tool the doubts that its uses have raised."""
    machine = registry.machine()
    for toolset in list(registry.toolsets):
        record, lifespan = toolset.record, toolset.options.get("lifespan")
        for each in alternatives(lifespan) if toolset.site and lifespan is not None else ():
            assert toolset.site
            if not isinstance(each, Function) or not each.node.args.args or _uses(each, each.node.args.args[0].arg):
                machine.call(each, [toolset], {}, toolset.site)
        for given, site in toolset.middleware:
            items = (item for one in alternatives(given) if one is not None for item in operators.items(one, site))
            if any(_may_rewrite(each, record.middleware) for item in items for each in alternatives(item)):
                toolset.changes.append(Unknown(site, "adds middleware that may change the list of tools"))
        for selection, is_conditional, site in toolset.hidden:
            _hide(toolset, selection, is_conditional, site)
        for name, site in toolset.unknown_reads.items():
            if name not in toolset.added:
                toolset.change(site)
        toolset.changes += _unfollowed_uses(toolset, registry.framework_calls) if record.is_mcp else ()
    # Where a decorator returns the function, some versions return a tool object, whose edits the walk has missed.
    edited = {
        module.scope.names.get(name)
        for module in machine.modules.loaded.values()
        if any(each.name == "fastmcp" for each in registry.frameworks)
        for name in _EDITED.findall(module.text)
        if isinstance(module.scope.names.get(name), Function)
    }
    for draft in registry.drafts:
        if isinstance(draft.target, Function) and draft.target in edited and draft.framework.name == "fastmcp":
            draft.changes.append(Unknown(draft.target.site, "is edited as a tool object"))
        draft.changes += _unfollowed_uses(draft, registry.framework_calls)
        draft.doubt = draft.doubt or next(iter(draft.changes), None)
        draft.is_conditional |= any(draft.options.get(each) not in (None, True) for each in draft.framework.switches)


def _hide(toolset: Toolset, selection: Keywords, is_conditional: bool, site: Site) -> None:
    drafts = [each for each in toolset.members if isinstance(each, Draft)]
    is_by_name = [*selection] == ["names"]
    own = [[each.name] if is_by_name else each.options.get("tags") or () for each in drafts]
    wanted, *keys = (
        [item.options[0] if isinstance(item, Unordered) else item for item in operators.items(each, site)]
        for each in (selection.get("names", selection.get("tags")), *own)
    )
    is_known = all(isinstance(key, str) for each in (wanted, *keys) for key in each)
    if len(selection) != 1 or not is_known or drafts != toolset.members:
        toolset.change(site)
        return
    for draft in (draft for draft, each in zip(drafts, keys, strict=True) if any(key in wanted for key in each)):
        draft.is_conditional = True
        if not is_conditional:
            toolset.members.remove(draft)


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
