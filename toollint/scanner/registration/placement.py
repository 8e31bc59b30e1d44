"""Give each draft its toolset, the name under which that toolset serves it, and whether it always does."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from toollint.core.catalog import Instructions
from toollint.core.config import ScanSettings
from toollint.scanner.definition.record import Framework, FromFields
from toollint.scanner.discovery.reach import Reach
from toollint.scanner.evaluator import text
from toollint.scanner.evaluator.conditions import Condition, Route, implied_by, is_sure
from toollint.scanner.evaluator.values import Site, Unknown, Value, as_unknown, force
from toollint.scanner.inputs import FileFilter
from toollint.scanner.registration.contract_uses import reuses
from toollint.scanner.registration.drafts import Draft, Mounted, Toolset, handle_of
from toollint.scanner.registration.explorer import Explorer
from toollint.scanner.registration.host import ScanHost
from toollint.scanner.registration.registry import serves

MAX_TOOLS = 25_000
MAX_MOUNTS = 64
_MAX_STARTS = 16


class Standing(Enum):
    """Whether a draft is a tool of the package."""

    CERTAIN = auto()
    CONDITIONAL = auto()
    UNREACHED = auto()
    """A script starts its server, and nothing that can run registers it."""
    SUPERSEDED = auto()
    """The source removes it or makes another draft from it, or the walk saw it again with its real arguments."""
    CALLERS = auto()
    """The package's user supplies its function or its name."""
    REUSED = auto()
    """It comes from a contract, or repeats a marked function."""
    PAST_LIMIT = auto()
    """An error about the limit stands for it."""


NOT_TOOLS = (Standing.SUPERSEDED, Standing.CALLERS, Standing.REUSED, Standing.PAST_LIMIT)


class Placed(NamedTuple):
    draft: Draft
    name: Value
    toolset: str | None
    standing: Standing = Standing.CERTAIN


_Served = list[tuple[Draft, Value, list[Route]]]


class _Judge:
    """Decides which of a toolset's tools are there whenever it is served."""

    def __init__(self, host: ScanHost, explorer: Explorer, reach: Reach) -> None:
        self._explorer, self._reach, self._imports = explorer, reach, host.machine.modules.imports.values()
        self._implied = cache(lambda route: implied_by(route, self._imports))
        self._for_library = cache(lambda: implied_by(explorer.origins, self._imports))

    def place(self, toolset: Toolset | None, served: _Served, label: str | None) -> Iterator[Placed]:
        starts = self._starts(toolset) if toolset and served else []
        is_scripted = any(each[0] in self._explorer.scripts or self._is_for_script(site) for site, each in starts)
        runs = {(*toolset.route, *route) for route in [each for _, each in starts] or [()]} if toolset else set()
        known = [self._implied(run) if is_scripted else self._for_library().union(run) for run in runs]
        routes: dict[object, list[Route]] = defaultdict(list)
        for draft, name, own in served:
            routes[name if isinstance(name, str) else draft] += own
        for draft, name, own in served:
            namesakes = routes[name if isinstance(name, str) else draft]
            # A tool that is on no server is there for whoever imports its module.
            is_certain = all(is_sure(namesakes, each) for each in known or [{route[0] for route in namesakes if route}])
            standing = Standing.CERTAIN if is_certain else Standing.CONDITIONAL
            if is_scripted and not any(is_sure(own, each) for each in known) and all(map(self._is_dead, own)):
                standing = Standing.UNREACHED
            yield Placed(draft, name, label, standing)

    def _starts(self, toolset: Toolset) -> list[tuple[Site, Route]]:
        """Return the surest signs that it is served: a script's before others, and `run` before making an app."""
        ranks = [(route[0] in self._explorer.scripts, name.startswith("run")) for name, _, route in toolset.starts]
        best = max(ranks, default=None)
        return [start[1:] for start, rank in zip(toolset.starts, ranks, strict=True) if rank == best][:_MAX_STARTS]

    def _is_for_script(self, start: Site) -> bool:
        return start.module.name in self._reach.from_scripts

    def _is_dead(self, route: Route) -> bool:
        return any(each.origin and self._reach.is_dead(each.origin) for each in route)


def place_tools(
    host: ScanHost, explorer: Explorer, reach: Reach, declared: list[Draft]
) -> tuple[list[Placed], dict[Toolset, str]]:
    """Return every draft with its standing, and the label of every toolset."""
    registry = host.registry
    by_class = {draft.cls: draft for draft in reversed(declared)}
    by_instance = {id(draft.target): draft for draft in declared}
    for toolset, instance in registry.adopted:
        if adopted := by_instance.get(id(instance)) or by_class.get(instance.cls):
            adopted.is_served = True
            toolset.members.append(adopted)
    scripted = [each for each in registry.toolsets if any(route[0] in explorer.scripts for *_, route in each.starts)]
    for toolset in (*scripted, *(each for each in registry.toolsets if each.stands_alone)):
        toolset.is_mounted = False
    labels, judge = _labels(host), _Judge(host, explorer, reach)
    served: dict[Toolset, _Served] = {each: _served(each) for each in registry.toolsets if not each.is_mounted}
    members = {draft: toolset for toolset, each in served.items() for draft, _, _ in each}
    low_level = [each for each in registry.toolsets if each.record.is_low_level and each in served]
    listed = {draft.name for draft in registry.drafts if draft.is_listed and isinstance(draft.name, str)}
    named = {draft.site for draft in registry.drafts if isinstance(draft.name, str)}
    free: dict[Framework, _Served] = defaultdict(list)
    placed = []
    for draft in (each for each in (*registry.drafts, *registry.unapplied.values(), *declared) if each not in members):
        is_for_handler = isinstance(draft.way, FromFields) and draft.way.is_served
        has_copy = is_for_handler and not draft.is_listed and isinstance(draft.name, str) and draft.name in listed
        routes = draft.routes or [()]
        if draft.is_served or has_copy or (is_for_handler and draft.site in named and _is_callers(draft)):
            placed.append(Placed(draft, draft.name, None, Standing.SUPERSEDED))
        elif is_for_handler and low_level:
            nearest = max(low_level, key=lambda each: _closeness(each.site, draft.site))
            if listed and not draft.is_listed and not nearest.members:  # The handler's whole answer lacks it.
                routes = [(*route, Condition()) for route in routes]
            for server in [each for each in low_level if each in draft.listers] or [nearest]:
                served[server].append((draft, _own_name(draft), routes))
        elif is_for_handler:
            placed += judge.place(None, [(draft, _own_name(draft), routes)], draft.framework.name)
        elif _is_callers(draft):
            placed.append(Placed(draft, draft.name, None, Standing.CALLERS))
        else:
            free[draft.framework].append((draft, _own_name(draft), routes))
    tools = [each for toolset, own in served.items() for each in judge.place(toolset, own, labels[toolset])]
    for toolset in (each for each in scripted if served[each]):
        tools = list(_hedged(tools, labels[toolset], served[toolset]))
    tools += (each for framework, own in free.items() for each in judge.place(None, own, framework.toolset))
    reused = set(reuses([each.draft for each in tools], members))
    tools = [each._replace(standing=Standing.REUSED) if each.draft in reused else each for each in tools]
    return [*(tools if len(tools) <= MAX_TOOLS else _within_limit(tools, host.settings)), *placed], labels


def _hedged(tools: list[Placed], label: str, served: _Served) -> Iterator[Placed]:
    """Servers that share a label are one toolset, so a tool that a script's server lacks is only conditional."""
    names = {name for _, name, _ in served if isinstance(name, str)}
    for each in tools:
        is_lacking = each.toolset == label and isinstance(each.name, str) and each.name not in names
        is_certain = each.standing is Standing.CERTAIN
        yield each._replace(standing=Standing.CONDITIONAL) if is_lacking and is_certain else each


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
    """If the settings select too many tools, put one unresolved tool in their place."""
    takes = cache(FileFilter(settings.include, settings.exclude).takes)
    taken = [each for each in placed if (file := each.draft.definition_site.module.file) and takes(file.path)]
    if len(taken) <= MAX_TOOLS:
        return placed
    last = taken[MAX_TOOLS]
    site = last.draft.definition_site
    doubt = Unknown(last.draft.site, f"takes the scan past its limit of {MAX_TOOLS:,} tools")
    error = Placed(Draft(last.draft.framework, None, site, doubt=doubt), None, last.toolset)
    return [error, *(each._replace(standing=Standing.PAST_LIMIT) for each in placed)]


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


def _served(toolset: Toolset) -> _Served:
    """Return a toolset's tools and those of the servers that it mounts, each with the name that a client sees."""
    served: _Served = []
    mounted = 0
    pending: list[tuple[Draft | Mounted, tuple[Mounted, ...]]] = [(each, ()) for each in reversed(toolset.members)]
    while pending:
        member, mounts = pending.pop()
        if isinstance(member, Draft):
            around = [each for mount in reversed(mounts) for each in mount.route]
            routes = [(*around, *route) for route in member.routes or [()]]
            served.append((member, _mounted_name(member, mounts), routes))
            continue
        mounted += 1 + len(member.toolset.members)
        if (mounted > MAX_TOOLS or len(mounts) == MAX_MOUNTS) and (site := toolset.site or member.toolset.site):
            reason = f"mounts more than {MAX_TOOLS:,} tools and servers, or servers more than {MAX_MOUNTS} deep"
            return [(Draft(toolset.framework, None, site, doubt=Unknown(site, reason)), None, [()])]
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
        host.registry.toolsets,
        key=lambda each: (not each.members, str(each.site and each.site.module.name), not each.starts),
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
    if one.route == other.route and one.members and other.members and not (one.is_mounted or other.is_mounted):
        return False  # The same run makes both.
    sites = {name: draft.definition_site for draft, name, _ in _served(one)}
    return all(sites.get(name, draft.definition_site) == draft.definition_site for draft, name, _ in _served(other))
