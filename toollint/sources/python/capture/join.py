"""Join a capture with a scan: the capture gives each definition, and the scan its place and documentation."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from toollint.core.catalog import DEFAULT_TOOLSET, Authoring, Catalog, Doubt, Entry, Instructions
from toollint.core.findings import Finding, Place, Severity
from toollint.runtime import ToolSpec
from toollint.runtime.contract.check import differences
from toollint.sources.python.capture.stored import Capture, Listed

Locate = Callable[[str, str], Place]
"""Takes a profile's name and a tool's, and gives its place in the capture file."""
_MCP_KINDS = frozenset({"mcp", "fastmcp"})
_MOST_NAMED = 8


def join(scanned: Catalog, capture: Capture, omit: Collection[str], locate: Locate) -> Catalog:
    return _Join(scanned, capture, omit, locate).catalog()


class _Join:
    def __init__(self, scanned: Catalog, capture: Capture, omit: Collection[str], locate: Locate) -> None:
        self._scanned, self._capture, self._omit, self._locate = scanned, capture, omit, locate
        self._known = [*scanned.entries, *(doubt.entry for doubt in scanned.doubts if doubt.entry)]
        self._by_name: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._known:
            self._by_name[entry.spec.name].append(entry)
        self._proved = {id(entry) for entry in scanned.entries}
        self._matched: dict[int, Entry] = {}
        """The scanned tools that a profile lists, by identity, since two may be equal."""
        self._corrected = {doubt.toolset for doubt in scanned.doubts if doubt.finding.check == "rewritten_tools"}
        """The toolsets that serve something other than what they register."""
        self._servers: dict[str | None, list[str]] = defaultdict(list)
        """The names of the profiles that ran each toolset."""
        for name, listed in capture.profiles.items():
            self._servers[self._toolset_of(name, listed)].append(name)
        self._kinds = {kind for listed in capture.profiles.values() for kind in listed.kinds}
        self._kinds |= _MCP_KINDS if self._kinds & _MCP_KINDS else set()

    def catalog(self) -> Catalog:
        scanned = self._scanned
        witnessed = [entry for toolset in self._servers for entry in self._witnessed(toolset)]
        names = {entry.spec.name for entry in witnessed}
        unlisted = [entry for entry in scanned.entries if id(entry) not in self._matched]
        # Where the scan was wrong about a server's listed tools, its word on the others is no proof.
        distrusted = self._corrected & {*self._servers, *(each.spec.toolset for each in self._matched.values())}
        kept = [entry for entry in unlisted if entry.spec.toolset not in distrusted]
        settled = [doubt for doubt in scanned.doubts if self._settles(doubt)]
        named = [each.entry for each in settled if each.entry and each.is_named]
        unproved = [entry for entry in named if id(entry) not in self._matched]
        left_out = [*(entry for entry in unlisted if entry.spec.toolset in distrusted), *unproved]
        omitted = [*scanned.omitted, *names.intersection(self._omit), *(each.spec.name for each in left_out)]
        # By identity, since servers that share code have equal findings, and a profile settles only its own.
        dropped = {id(doubt.finding) for doubt in settled}
        dropped |= {id(each) for each in scanned.findings if each.check == "unreached_tool" and names >= {*each.tools}}
        findings = [
            finding
            for finding in scanned.findings
            if id(finding) not in dropped and not (finding.check == "unresolved_output" and names & {*finding.tools})
        ]
        return replace(
            scanned,
            entries=[entry for entry in witnessed if entry.spec.name not in self._omit]
            + [replace(entry, spec=replace(entry.spec, conditional=True)) for entry in kept],
            findings=[
                *findings,
                *_unlisted(kept, names, "so the contract marks {it} `conditional`"),
                *_unlisted(left_out, names, "so the contract leaves {it} out"),
                *(_maybe_elsewhere(each) for each in settled if not each.is_named and not self._is_of_a_profile(each)),
            ],
            instructions=self._instructions(),
            doubts=[doubt for doubt in scanned.doubts if doubt not in settled],
            omitted=list(dict.fromkeys(name for name in omitted if name in self._omit or name not in names)),
        )

    def _instructions(self) -> dict[str | None, Instructions]:
        """Take the longest text that a server's profiles gave, since that is the one a client may cut."""
        known = dict(self._scanned.instructions)
        for toolset, profiles in self._servers.items():
            if text := max((self._capture.profiles[name].instructions or "" for name in profiles), key=len):
                first = next((each.place for each in self._known if each.spec.toolset == toolset), None)
                known[toolset] = Instructions(text, known[toolset].place if toolset in known else first)
        return known

    def _toolset_of(self, name: str, listed: Listed) -> str | None:
        """Call a server what the scan calls it, so that capturing does not rename a toolset."""
        if listed.server in self._scanned.servers:
            return listed.server
        namesakes = (each.spec for tool in listed.tools for each in self._by_name.get(tool["name"], ()))
        # A marker's own toolset holds for that tool alone.
        votes = Counter(DEFAULT_TOOLSET if each.marked else each.toolset for each in namesakes)
        if votes and ((toolset := votes.most_common(1)[0][0]) or _MCP_KINDS.isdisjoint(listed.kinds)):
            return toolset
        return listed.server or name

    def _witnessed(self, toolset: str | None) -> Iterator[Entry]:
        """Yield each distinct definition that the profiles of one toolset list."""
        versions: dict[tuple[str, int], tuple[ToolSpec, list[str]]] = {}
        for profile in self._servers[toolset]:
            seen: Counter[str] = Counter()  # A name that one profile lists twice stays twice, for the lint to refuse.
            for spec in map(ToolSpec.from_mcp, self._capture.profiles[profile].tools):
                text = json.dumps(spec.to_mcp(), sort_keys=True)
                seen[text] += 1
                versions.setdefault((text, seen[text]), (spec, []))[1].append(profile)
        for spec, profiles in versions.values():
            spec = replace(
                spec,
                toolset=spec.toolset if spec.marked else toolset,
                conditional=spec.conditional or len(profiles) < len(self._servers[toolset]),
                profiles=tuple(profiles) if len(self._capture.profiles) > 1 else (),
            )
            if (match := self._match(spec)) is None:
                yield Entry(spec, self._locate(profiles[0], spec.name), is_captured=True)
                continue
            self._matched[id(match)] = match
            is_as_scanned = id(match) in self._proved and _is_same(match.spec, spec)
            if id(match) in self._proved and not is_as_scanned:
                self._corrected |= {toolset, match.spec.toolset} - {None}
            authoring = match.authoring if is_as_scanned else match.authoring and _for_served(match.authoring, spec)
            spec = replace(spec, file=match.spec.file, qualname=match.spec.qualname)
            yield replace(match, spec=spec, authoring=authoring, is_captured=True)

    def _match(self, spec: ToolSpec) -> Entry | None:
        """Find the source of a served tool. A server may have mounted it from elsewhere, or put a prefix on it."""
        namesakes = self._by_name.get(spec.name, ())
        own = [each for each in namesakes if each.spec.toolset == spec.toolset]
        if own:
            return next((each for each in own if _starts_alike(each.spec, spec)), own[0])
        candidates = [each for each in namesakes if each.spec.toolset is None or _starts_alike(each.spec, spec)] or [
            each
            for start in range(1, len(spec.name))
            for each in self._by_name.get(spec.name[start:], ())
            if not spec.name[start - 1].isalnum() and _starts_alike(each.spec, spec)
        ]
        if spec.qualname and not candidates:
            candidates = [
                each for each in self._known if (each.spec.file, each.spec.qualname) == (spec.file, spec.qualname)
            ]
        return next(iter(candidates), None) or self._maker_of(spec)

    def _maker_of(self, spec: ToolSpec) -> Entry | None:
        """Find the one function, named only at run time, that has this tool's parameters."""
        makers = [
            doubt.entry
            for doubt in self._scanned.doubts
            if doubt.entry and not doubt.is_named and doubt.proved.names and doubt.toolset == spec.toolset
            if _parameters(doubt.entry.spec) == _parameters(spec) and _starts_alike(doubt.entry.spec, spec)
        ]
        return makers[0] if len(makers) == 1 and _parameters(spec) else None

    def _is_of_a_profile(self, doubt: Doubt) -> bool:
        """Tell whether a doubt is about a server that ran, or about one whose tools that server lists."""
        return doubt.toolset in self._servers or any(
            each.spec.toolset == doubt.toolset for each in self._matched.values()
        )

    def _settles(self, doubt: Doubt) -> bool:
        if id(doubt.entry) in self._matched:
            return True
        if doubt.framework is not None and doubt.framework not in self._kinds:
            return False
        if doubt.toolset is None:
            return not doubt.is_named or doubt.framework in _MCP_KINDS
        # A server of its own, which no profile ran, stays in doubt.
        return self._is_of_a_profile(doubt) or doubt.toolset not in self._scanned.servers


def _is_same(scanned: ToolSpec, served: ToolSpec) -> bool:
    if (scanned.description, scanned.input_schema) == (served.description, served.input_schema):
        return True
    return not any(differences([replace(scanned, name=served.name)], [served.to_mcp()], ()))


def _parameters(spec: ToolSpec) -> set[str]:
    properties = spec.input_schema.get("properties")
    return set(properties) if isinstance(properties, dict) else set()


def _starts_alike(scanned: ToolSpec, served: ToolSpec) -> bool:
    """A description that the scan could not work out contradicts nothing."""
    first_words = (scanned.description or "").split()[:4]
    return (served.description or "").split()[: len(first_words)] == first_words


def _for_served(authoring: Authoring, served: ToolSpec) -> Authoring:
    """Drop what the scan noted about a definition that the server does not send."""
    properties = served.input_schema.get("properties")
    properties = properties if isinstance(properties, dict) else {}
    undescribed = {name for name, each in properties.items() if isinstance(each, dict) and not each.get("description")}
    return replace(
        authoring,
        lost=tuple(
            each
            for each in authoring.lost
            if (each.parameter in undescribed if each.parameter else not served.description)
        ),
        own_description=None,
        standard_schema=None,
        declared_schema=None,
        stray_entries=tuple(name for name in authoring.stray_entries if name not in properties),
        variadics=tuple(name for name in authoring.variadics if name in properties),
        filler_parameters=frozenset(),
    )


def _unlisted(entries: list[Entry], listed: set[str], outcome: str) -> Iterator[Finding]:
    """Report once for each file, since one switch often hides a whole module of tools."""
    by_file: dict[str | None, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_file[entry.spec.file].append(entry)
    for group in by_file.values():
        names = list(dict.fromkeys(entry.spec.name for entry in group))
        shown = ", ".join(f"'{name}'" for name in names[:_MOST_NAMED])
        shown += f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        toolsets = {entry.spec.toolset for entry in group}
        if not listed.isdisjoint(names) and len(toolsets) == 1 and None not in toolsets:
            shown += f" for '{toolsets.pop()}'"  # Another server lists a tool of that name.
        it = "it" if len(names) == 1 else "them"
        yield Finding(
            "unlisted_tool",
            Severity.WARNING,
            f"The code defines {shown}, but no profile lists {it}, {outcome.format(it=it)}.",
            names,
            places=[group[0].place] if group[0].place else [],
            remedy=f"Add a [tool.toollint.capture.NAME] profile that serves {it} and run `toollint capture`, "
            f"or list {it} in `omit`.",
        )


def _maybe_elsewhere(doubt: Doubt) -> Finding:
    return Finding(
        "unlisted_tool",
        Severity.WARNING,
        f"{doubt.finding.message} Any tool there that no profile lists is not in the contract.",
        places=doubt.finding.places,
        remedy="If it serves another configuration, add a profile for that and run `toollint capture`.",
    )
