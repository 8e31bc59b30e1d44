"""Handle `server.tool(...)` where the scan cannot see what `server` is, as when it is a function's parameter."""

import re

from toollint.scanner.definition.record import Framework, FromFunction, ServerClass
from toollint.scanner.evaluator.signature import Signature, read_signature
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    Call,
    External,
    Function,
    Keywords,
    Native,
    Site,
    Unknown,
    Value,
)
from toollint.scanner.registration.drafts import Draft, Toolset
from toollint.scanner.registration.registry import Registry


def _server_kinds(registry: Registry, method: str) -> list[tuple[Framework, ServerClass]]:
    """Return the server classes with this method: those that the package uses, or else any of its frameworks'."""
    made = [(each.framework, each.record) for each in registry.toolsets]
    possible = [(each, server) for each in registry.frameworks for server in each.symbols_of(ServerClass)]
    for kinds in (made, possible):
        if fitting := [pair for pair in kinds if isinstance(pair[1].methods.get(method), FromFunction)]:
            return fitting
    return []


def may_be_server(registry: Registry, owner: Value, method: str) -> bool:
    if isinstance(owner, External | Call):
        # Only an object such as `app.mcp` can be a server. `lib.tool` and `Class.tool` belong to some other library.
        is_object = owner.name.rpartition(".")[2].islower() and "." in owner.name
        is_framework = any(each.owns(owner.name) for each in registry.frameworks)
        return is_object and not is_framework and bool(_server_kinds(registry, method))
    return isinstance(owner, Unknown) and bool(_server_kinds(registry, method))


def reached_server(registry: Registry, owner: Value, name: str, site: Site) -> Value:
    """Treat `context.fastmcp` as the server, and take an attribute that only servers have for that of a server."""
    kinds = {each.record: each for each in registry.toolsets} if isinstance(owner, (Unknown, Call)) else {}
    for server in (each for each in kinds.values() if each.record.is_mcp):
        record = server.record
        if name in ("fastmcp", "mcp_server") and not record.is_low_level:
            return given_toolset(registry, server.framework, record)
        is_private = name in (*record.parts, *record.inner) or (name in record.deciding and name not in record.methods)
        if (
            is_private
            and (name.startswith("_") or re.search(r"(mcp|server)(\(\))?\.\w+$", site.code, re.IGNORECASE))
            and (not isinstance(owner, Call) or "mcp" in owner.name)
        ):
            return given_toolset(registry, server.framework, record).attribute(name, site)
    return MISSING


def given_toolset(registry: Registry, framework: Framework, record: ServerClass) -> Toolset:
    """Choose the server for a parameter that no caller fills: the package's only one, or else a placeholder."""
    own = [each for each in registry.toolsets if each.framework is framework and each.record is record]
    if len({each.site for each in own}) == 1:
        return own[0]
    return next((each for each in own if each.site is None), None) or registry.new_toolset(framework, record, None, {})


def call_on_unknown_server(
    registry: Registry, owner: Value, method: str, args: list[Value], kwargs: Keywords, site: Site
) -> Value:
    kinds = _server_kinds(registry, method)
    is_given = isinstance(owner, Unknown) and owner.given and len({framework for framework, _ in kinds}) == 1
    if is_given and (registry.toolsets or not args or not isinstance(args[0], Unknown)):
        return registry.machine().call(given_toolset(registry, *kinds[0]).attribute(method, site), args, kwargs, site)
    if not args or not isinstance(args[0], Function | Bound):
        options = kwargs | ({"name": args[0]} if args else {})
        return Native(lambda later, _, where: call_on_unknown_server(registry, owner, method, later, options, where))
    signature = read_signature(registry.machine(), args[0], site)
    known = signature if isinstance(signature, Signature) else None
    doubt = Unknown(site, "registers it with a server that the scan cannot find")
    registry.add(Draft(kinds[0][0], None, site, kwargs, signature=known, doubt=doubt), None)
    return args[0]
