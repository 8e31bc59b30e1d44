"""Pair the tools of two catalogs, and grade each difference between them."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from toollint.core.catalog import Catalog, Entry, by_tool
from toollint.core.findings import Finding, Severity
from toollint.diff.changes import NOT_KNOWN, Comparison, Grade, differing, transition
from toollint.diff.profiles import Definitions, ProfilePairing, as_listed, is_plain_list, named_profiles
from toollint.diff.renames import probable_renames
from toollint.diff.requests import META_KEY, request_breaks, request_of
from toollint.diff.schemas import schema_changes
from toollint.runtime import ToolSpec
from toollint.runtime.schema import same_text, spelled
from toollint.runtime.spec import task_support
from toollint.runtime.varying import reconciled

_PROMISES = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": False}
"""The value with which each hint promises something. MCP reads a missing hint as the opposite."""
_IDLE_WHEN_READ_ONLY = ("destructiveHint", "idempotentHint")
_FRAMEWORK_META = ("fastmcp", "_fastmcp")
"""The `_meta` keys that a running server adds by itself, which are not compared."""
_IDENTITIES: tuple[Callable[[ToolSpec], Hashable], ...] = (
    lambda spec: (spec.name, spec.toolset, spec.file, spec.qualname),
    lambda spec: (spec.name, spec.toolset, spec.description),
    lambda spec: (spec.name, spec.toolset),
    lambda spec: (spec.name, spec.description),
    lambda spec: spec.name,
)
"""Where a name repeats, its copies are paired by the first of these that they share."""


def compare(old: Catalog, new: Catalog, *, exact: bool = False) -> Comparison:
    """Grade every change. Breaking ones are errors, and with `exact` all are; so is whatever could not be read."""

    is_old_plain, is_new_plain = is_plain_list(old), is_plain_list(new)

    def changes(before: Entry, after: Entry) -> list[Finding]:
        specs = reconciled(before.spec, after.spec)
        if is_old_plain != is_new_plain:
            specs = _as_recorded(*specs) if is_new_plain else _as_recorded(*specs[::-1])[::-1]
        before, after = replace(before, spec=specs[0]), replace(after, spec=specs[1])
        return [
            *_labels(before, after),
            *_hints(before, after),
            *_tasks(before, after),
            *_schema(before, after, is_input=True),
            *_unknown_types(before, after),
            *_output(before, after, _unproved_output(old, before), _unproved_output(new, after), exact),
        ]

    def distance(before: Entry, after: Entry) -> int:
        return len(changes(before, after))

    if exact and is_new_plain and not is_old_plain:
        old, new = as_listed(old, new, distance), _without(new, old)
    elif exact and is_old_plain and not is_new_plain:
        old, new = _without(old, new), as_listed(new, old, distance)
    pairs, removed, added = _paired(by_tool(old.entries), by_tool(new.entries))
    profiles = ProfilePairing(old, new, pairs, distance)
    findings = [*_unread(old, "OLD"), *_unread(new, "NEW")]
    findings += _membership(removed, added, old, new)
    toolsets = [{entry.spec.toolset for entry in side.entries} for side in (old, new)]
    for olds, news in pairs:
        findings += _merged([(changes(before, after), names) for before, after, names in profiles.pairs(olds, news)])
        findings += (_change(grade, news[0], text) for grade, text in profiles.listing_changes(olds, news))
        was, now = olds[0].spec.toolset, news[0].spec.toolset
        if not exact and was and now and was != now and (was in toolsets[1] or now in toolsets[0]):
            findings.append(_change(Grade.BREAKING, news[0], f"moved from the toolset '{was}' to '{now}'"))
    if exact:
        findings = [replace(finding, severity=Severity.ERROR) for finding in findings]
    return Comparison(new.entries, findings)


def _as_recorded(recorded: ToolSpec, listed: ToolSpec) -> tuple[ToolSpec, ToolSpec]:
    """Pass over what a contract or scan may not know, and `execution`, which MCP 2026-07-28 does not list."""
    if recorded.execution is None or listed.execution is None:
        recorded, listed = replace(recorded, execution=None), replace(listed, execution=None)
    return recorded, listed if recorded.icons else replace(listed, icons=None)


def _without(listing: Catalog, contract: Catalog) -> Catalog:
    """Drop from a plain list the tools that a contract leaves out on purpose."""
    omitted = set(contract.omitted) - {entry.spec.name for entry in contract.entries}
    return replace(listing, entries=[entry for entry in listing.entries if entry.spec.name not in omitted])


def _merged(compared: list[tuple[list[Finding], list[str]]]) -> list[Finding]:
    """Report each change to a tool's definitions once, naming its profiles unless it is in all of them."""
    if len(compared) == 1:
        return compared[0][0]
    found: dict[str, tuple[Finding, list[str]]] = {}
    for findings, names in compared:
        for finding in findings:
            found.setdefault(finding.message, (finding, []))[1].extend(names)
    everywhere = {name for _, names in compared for name in names}
    return [
        finding
        if set(names) == everywhere
        else replace(finding, message=f"{finding.message.removesuffix('.')}, in {named_profiles(names)}.")
        for finding, names in found.values()
    ]


def _paired(
    old: list[Definitions], new: list[Definitions]
) -> tuple[list[tuple[Definitions, Definitions]], list[Entry], list[Entry]]:
    olds, news = dict(enumerate(old)), dict(enumerate(new))
    pairs = {}
    for identity in _IDENTITIES:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, tool in olds.items():
            waiting[identity(tool[0].spec)].append(index)
        for index, tool in list(news.items()):
            if copies := waiting.get(identity(tool[0].spec)):
                pairs[index] = olds.pop(copies.popleft()), news.pop(index)
    removed, added = ([tool[0] for tool in side.values()] for side in (olds, news))
    return [pairs[index] for index in sorted(pairs)], removed, added


def _gaps(catalog: Catalog) -> list[Finding]:
    return [finding for finding in catalog.findings if finding.severity is Severity.ERROR]


def _unread(catalog: Catalog, side: str) -> Iterator[Finding]:
    return (replace(finding, message=f"In {side}: {finding.message}") for finding in _gaps(catalog))


def _membership(removed: list[Entry], added: list[Entry], old: Catalog, new: Catalog) -> Iterator[Finding]:
    """Report removed, added and renamed tools. One that may be among the other side's unresolved tools is a gap."""
    certain: list[list[Entry]] = []
    for entries, own, other, side in ((removed, old, new, "NEW"), (added, new, old, "OLD")):
        gaps = _gaps(other)
        named = {name for gap in gaps for name in gap.tools}
        known = {entry.spec.name for entry in own.entries} | {name for gap in _gaps(own) for name in gap.tools}
        is_open = any(known.isdisjoint(gap.tools) for gap in gaps)
        absent = [entry for entry in entries if entry.spec.name not in named]
        certain.append([] if is_open else absent)
        for entry in absent if is_open else ():
            yield _gap(entry, f"was not found in {side}, and may be among its unresolved tools", Severity.ERROR)
    removed, added = certain
    renames = probable_renames([entry.spec for entry in removed], [entry.spec for entry in added])
    remaining = {entry.spec.name for entry in new.entries}
    for index, entry in enumerate(removed):
        if index in renames:
            successor = added[renames[index]]
            finding = _change(Grade.BREAKING, entry, f"was removed (probably renamed to '{successor.spec.name}')")
            at = _change(Grade.BREAKING, successor, "")
            yield replace(finding, tools=finding.tools + at.tools, places=at.places)
        else:
            owner = entry.spec.toolset if entry.spec.name in remaining else None
            yield _change(Grade.BREAKING, entry, f"was removed from the toolset '{owner}'" if owner else "was removed")
    successors = set(renames.values())
    yield from (_change(Grade.COMPATIBLE, entry, "is new") for i, entry in enumerate(added) if i not in successors)


def _labels(old: Entry, new: Entry) -> Iterator[Finding]:
    for name in ("description", "title"):
        before, after = getattr(old.spec, name), getattr(new.spec, name)
        if not same_text(before, after):
            yield _change(Grade.WORDING, new, f"has a new {name}" if after else f"lost its {name}")
    if (old.spec.icons or None) != (new.spec.icons or None):
        yield _change(Grade.WORDING, new, "has new icons" if new.spec.icons else "lost its icons")
    compared: tuple[str, ...] = ()
    if (was := request_of(old.spec)) and (now := request_of(new.spec)):
        compared = (META_KEY,)
        for path, text in request_breaks(was, now):
            yield _change(Grade.BREAKING, new, text, path and f"Parameter '{new.spec.name}.{path}'", path)
    for key in differing(old.spec.meta or {}, new.spec.meta or {}):
        if key not in (*_FRAMEWORK_META, *compared):
            yield _change(Grade.WORDING, new, f"{transition(key, old.spec.meta or {}, new.spec.meta or {})} in _meta")


def _hints(old: Entry, new: Entry) -> Iterator[Finding]:
    before, after = ({k: v for k, v in (each.spec.annotations or {}).items() if v is not None} for each in (old, new))
    texts: dict[Grade, list[str]] = defaultdict(list)
    for hint in differing(before, after):
        text, values = transition(hint, before, after), (before.get(hint), after.get(hint))
        if hint == "title":
            if not same_text(*(value and str(value) for value in values)):
                texts[Grade.WORDING].append(text)
        elif hint in _PROMISES and all(isinstance(value, bool | None) for value in values):
            is_idle = hint in _IDLE_WHEN_READ_ONLY and after.get("readOnlyHint") is True
            is_lost = values[0] is _PROMISES[hint] and not is_idle
            texts[Grade.BREAKING if is_lost else Grade.COMPATIBLE].append(text)
        else:
            yield _change(Grade.BREAKING, new, text + NOT_KNOWN)
    yield from (_change(grade, new, ", ".join(parts)) for grade, parts in texts.items())


def _tasks(old: Entry, new: Entry) -> Iterator[Finding]:
    """Only "optional" serves both the clients that call a tool as a task and those that do not."""
    before, after = task_support(old.spec), task_support(new.spec)
    if before != after:
        grade = Grade.COMPATIBLE if after == "optional" else Grade.BREAKING
        yield _change(grade, new, f"changed taskSupport from {spelled(before)} to {spelled(after)}")


def _unproved_output(catalog: Catalog, entry: Entry) -> bool:
    return entry.spec.output_schema is None and any(
        finding.check == "unresolved_output" and entry.spec.name in finding.tools for finding in catalog.findings
    )


def _output(old: Entry, new: Entry, old_unproved: bool, new_unproved: bool, exact: bool) -> Iterator[Finding]:
    had, has = old.spec.output_schema is not None, new.spec.output_schema is not None
    if old_unproved or new_unproved:
        sides = " and ".join(side for side, unproved in (("OLD", old_unproved), ("NEW", new_unproved)) if unproved)
        text = f"has an output schema that is unresolved in {sides}, so it was not compared"
        yield replace(_gap(new, text, Severity.ERROR if had or exact else Severity.WARNING), check="unresolved_output")
    elif had and has:
        yield from _schema(old, new, is_input=False)
    elif had:
        yield _change(Grade.BREAKING, new, "lost its output schema")
    elif has:
        yield _change(Grade.COMPATIBLE, new, "gained an output schema")


def _schema(old: Entry, new: Entry, *, is_input: bool) -> Iterator[Finding]:
    before, after = (each.spec.input_schema if is_input else each.spec.output_schema or {} for each in (old, new))
    for path, grade, text in schema_changes(before, after, is_input=is_input):
        name = f"'{new.spec.name}{''.join(path)}'"
        whole, part = ("The input of", "Parameter") if is_input else ("The output of", "Output")
        names = [step[1:] for step in path if step.startswith(".") and step not in (".*", ".(keys)")]
        parameter = ".".join(names) if is_input and names else None
        yield _change(grade, new, text, f"{part if path else whole} {name}", parameter)


def _unknown_types(old: Entry, new: Entry) -> Iterator[Finding]:
    """Compare the type names that have no JSON Schema, since the schemas cannot show a change between them."""
    for path, before in old.unknown_types.items():
        if not same_text(before, after := new.unknown_types.get(path, before)):
            text = f"changed type from {spelled(before)} to {spelled(after)}{NOT_KNOWN}"
            yield _change(Grade.BREAKING, new, text, f"Parameter '{new.spec.name}.{path}'", path)


def _change(grade: Grade, entry: Entry, text: str, subject: str | None = None, parameter: str | None = None) -> Finding:
    return Finding(
        grade.value,
        Severity.ERROR if grade is Grade.BREAKING else Severity.WARNING,
        f"{subject or f'Tool {entry.spec.name!r}'} {text}.",
        [entry.spec.name],
        places=[place for place in [entry.place_of(parameter)] if place],
        parameter=parameter,
    )


def _gap(entry: Entry, text: str, severity: Severity) -> Finding:
    return replace(_change(Grade.BREAKING, entry, text), check="unresolved", severity=severity)
