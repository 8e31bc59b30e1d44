"""Give each draft its toolset, and the name under which that toolset serves it."""

import ast
from dataclasses import dataclass
from functools import cache

from toollint.core.catalog import Instructions
from toollint.core.config import ScanSettings
from toollint.scanner.definition.record import FromFields
from toollint.scanner.evaluator import text
from toollint.scanner.evaluator.values import Site, Unknown, Value, as_unknown, force
from toollint.scanner.inputs import FileFilter
from toollint.scanner.registration.drafts import Draft, Mounted, Toolset, handle_of
from toollint.scanner.registration.host import ScanHost
from toollint.scanner.registration.registry import serves

MAX_TOOLS = 25_000
MAX_MOUNTS = 64


@dataclass(frozen=True)
class Placed:
    draft: Draft
    name: Value
    toolset: str | None


def place_tools(host: ScanHost, declared: list[Draft]) -> tuple[list[Placed], dict[Toolset, str]]:
    """Return the tools, and the label of every toolset."""
    registry = host.registry
    by_class = {draft.cls: draft for draft in declared}
    for toolset, cls in registry.adopted:
        if cls in by_class:
            by_class[cls].is_served = True
            toolset.members.append(by_class[cls])
    labels = _labels(host)
    placed = [
        Placed(draft, name, labels[toolset])
        for toolset in registry.toolsets
        if not toolset.is_mounted
        for draft, name in _served(toolset)
    ]
    low_level = [each for each in registry.toolsets if each.record.is_low_level]
    listed = {draft.name for draft in registry.drafts if draft.is_listed and isinstance(draft.name, str)}
    named = {draft.site for draft in registry.drafts if isinstance(draft.name, str)}
    for draft in [*registry.drafts, *registry.unapplied.values(), *declared]:
        if isinstance(draft.way, FromFields) and draft.way.is_served and not draft.is_served:
            if not draft.is_listed and isinstance(draft.name, str) and draft.name in listed:
                continue  # The handler lists a copy under the same name, which replaces this one.
            if draft.site in named and _is_callers(draft):
                continue  # This came from calling a helper with unknown arguments; its real calls were seen too.
            nearest = max(low_level, key=lambda each: _closeness(each.site, draft.site), default=None)
            placed.append(Placed(draft, _own_name(draft), labels[nearest] if nearest else draft.framework.name))
        elif not draft.is_served and not _is_callers(draft):
            placed.append(Placed(draft, _own_name(draft), draft.framework.toolset))
    return placed if len(placed) <= MAX_TOOLS else _within_limit(placed, host.settings), labels


def own_servers(host: ScanHost, labels: dict[Toolset, str]) -> dict[str, str | None]:
    """Return the labels of the outermost toolsets that the package makes, each with a `module:variable` for it."""
    own = {id(each): each for each in labels if each.site and not each.is_mounted}
    holders = [
        (toolset.site is not None and toolset.site.module is not module, labels[toolset], f"{module.name}:{name}")
        for module in (host.machine.modules.loaded.values() if own else ())
        for name, value in module.scope.names.items()
        if name in module.assignments and (toolset := own.get(id(handle_of(value))))
    ]
    servers: dict[str, str | None] = dict.fromkeys(labels[each] for each in own.values())
    for _, label, variable in sorted(holders, key=lambda holder: holder[0]):
        servers[label] = servers[label] or variable
    return servers


def server_instructions(labels: dict[Toolset, str]) -> dict[str | None, Instructions]:
    """Return the instructions that the source proves. A mounted server's are not sent."""
    return {
        label: Instructions(written, toolset.site.place)
        for toolset, label in labels.items()
        if toolset.site and not toolset.is_mounted and "instructions" in toolset.record.positional
        if isinstance(written := force(toolset.options.get("instructions")), str)
    }


def outermost(toolset: Toolset, toolsets: list[Toolset]) -> list[Toolset]:
    """Return the toolsets that serve this one's tools: itself or, if it is mounted, those that mount it."""
    return [each for each in toolsets if not each.is_mounted and serves(each, toolset)]


def _within_limit(placed: list[Placed], settings: ScanSettings) -> list[Placed]:
    """Return the tools that the settings select or, if those are still too many, one unresolved tool instead."""
    takes = cache(FileFilter(settings.include, settings.exclude).takes)
    taken = [each for each in placed if (file := each.draft.definition_site.module.file) and takes(file.path)]
    if len(taken) <= MAX_TOOLS:
        return taken
    last = taken[MAX_TOOLS]
    site = last.draft.definition_site
    doubt = Unknown(last.draft.site, f"takes the scan past its limit of {MAX_TOOLS:,} tools")
    return [Placed(Draft(last.draft.framework, None, site, doubt=doubt), None, last.toolset)]


def _is_callers(draft: Draft) -> bool:
    """Tell whether the tool belongs to the package's user, who supplies its function or its name."""
    if isinstance(draft.way, FromFields) and draft.name is None and isinstance(draft.site.node, ast.ClassDef):
        return True
    if isinstance(draft.way, FromFields) and draft.is_in_function and isinstance(draft.name, Unknown):
        return not draft.name.options or any(isinstance(each, Unknown) for each in draft.name.options)
    return any(
        isinstance(each, Unknown) and each.given for each in (draft.name, None if draft.signature else draft.doubt)
    )


def _closeness(one: Site | None, other: Site) -> tuple[int, int]:
    if one is None:
        return 0, 0
    shared = sum(a == b for a, b in zip(one.module.name.split("."), other.module.name.split("."), strict=False))
    return shared, -abs((one.place.line or 0) - (other.place.line or 0))


def _own_name(draft: Draft) -> Value:
    name = text.join("", [draft.name], draft.site) if draft.name is not None else None
    return draft.framework.sent_name(name) if isinstance(name, str) else name


def _served(toolset: Toolset) -> list[tuple[Draft, Value]]:
    """Return a toolset's tools and those of the servers that it mounts, each with the name that a client sees."""
    served, mounted = [], 0
    pending: list[tuple[Draft | Mounted, tuple[Mounted, ...]]] = [(each, ()) for each in reversed(toolset.members)]
    while pending:
        member, mounts = pending.pop()
        if isinstance(member, Draft):
            served.append((member, _mounted_name(member, mounts)))
            continue
        mounted += 1 + len(member.toolset.members)
        if (mounted > MAX_TOOLS or len(mounts) == MAX_MOUNTS) and (site := toolset.site or member.toolset.site):
            reason = f"mounts more than {MAX_TOOLS:,} tools and servers, or servers more than {MAX_MOUNTS} deep"
            return [(Draft(toolset.framework, None, site, doubt=Unknown(site, reason)), None)]
        pending += ((each, (member, *mounts)) for each in reversed(member.toolset.members))
    return served


def _mounted_name(draft: Draft, mounts: tuple[Mounted, ...]) -> Value:
    name = _own_name(draft)
    for mount in mounts:
        if not isinstance(mount.names, dict):
            name = as_unknown(mount.names, draft.site)
        elif name:
            name = text.join("", [mount.prefix, mount.names.get(name, name)], draft.site)
    return name


def _labels(host: ScanHost) -> dict[Toolset, str]:
    """Name each toolset, giving separate servers separate names."""
    variables = {
        id(handle_of(value)): f"{module.name}.{name}"
        for module in host.machine.modules.loaded.values()
        for name, value in module.scope.names.items()
        if name in module.assignments
    }
    taken: dict[str, list[Toolset]] = {}
    labels = {}
    for toolset in sorted(
        host.registry.toolsets, key=lambda each: (not each.members, str(each.site and each.site.module.name))
    ):
        own = toolset.options.get("name")
        fallback = variables.get(id(toolset)) or (toolset.site.module.name if toolset.site else toolset.framework.name)
        base = label = own if isinstance(own, str) and own else fallback
        count = 1
        while not all(_is_same_server(toolset, other, base == own) for other in taken.setdefault(label, [])):
            label = f"{base}-{(count := count + 1)}"
        if all(other.site != toolset.site for other in taken[label]):
            taken[label].append(toolset)
        labels[toolset] = label
    return labels


def _is_same_server(one: Toolset, other: Toolset, is_named: bool) -> bool:
    """Tell whether two servers are one that is built in two places: they share a name, and no tool conflicts."""
    if one.site == other.site or not is_named:
        return one.site == other.site
    sites = {name: draft.definition_site for draft, name in _served(one)}
    return all(sites.get(name, draft.definition_site) == draft.definition_site for draft, name in _served(other))
