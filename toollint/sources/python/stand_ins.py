"""Add a project's `tools/*.json` to its scan. A JSON definition stands in for an unproved tool of its name."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import DEFAULT_TOOLSET, Catalog, Doubt, Entry
from toollint.core.config import load_settings
from toollint.core.findings import Finding, Notice, Place, Severity
from toollint.core.report import LintReport
from toollint.runtime import ToolSpec
from toollint.sources.lists.tool_list import is_from_server
from toollint.sources.python.agreement import disagreements
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME
from toollint.sources.python.tools_folder import read_tools_folder

__all__ = ["disagreements", "matches_but_for_exports", "with_json_definitions"]

_MCP_FRAMEWORKS = ("mcp", "fastmcp")


def with_json_definitions(scanned: Catalog, root: Path, *, for_build: bool) -> Catalog:
    """Return the catalog with the JSON definitions added, and without the doubts that they settle."""
    written = read_tools_folder(root, for_build=for_build)
    captured = {entry.spec.name for entry in scanned.entries if entry.is_captured}
    own = [entry for entry in written.entries if not is_from_server(entry)]
    faults = [*_exports(written.entries), *(_already_captured(each) for each in own if each.spec.name in captured)]
    own = [entry for entry in own if entry.spec.name not in captured]
    answered, refused, toolsets = _answer(scanned, own)
    spare = [entry for entry in own if id(entry) not in toolsets]
    strays = list(_strays(scanned, spare, root)) if for_build and spare else []
    placed = [
        replace(entry, spec=replace(entry.spec, toolset=toolsets.get(id(entry)) or entry.spec.toolset))
        for entry in own
        if id(entry) not in refused
    ]
    findings = (answered.get(id(finding), finding) for finding in scanned.findings)
    doubts = ((doubt, answered.get(id(doubt.finding), doubt.finding)) for doubt in scanned.doubts)
    faults += (each for each in strays if isinstance(each, Finding))
    return replace(
        scanned,
        entries=scanned.entries + placed,
        findings=[*faults, *filter(None, findings), *written.findings],
        doubts=[replace(doubt, finding=finding) for doubt, finding in doubts if finding],
        texts=scanned.texts | written.texts,
        notices=[*scanned.notices, *written.notices, *(each for each in strays if isinstance(each, Notice))],
    )


def matches_but_for_exports(root: Path, report: LintReport, recorded: Sequence[ToolSpec]) -> bool:
    """Tell whether an sdist's record holds just these tools and others from a server's export in `tools/`.

    Release 0.2.0 shipped such exports, and its sdists must still build.
    """
    exported = [entry for entry in read_tools_folder(root, for_build=True).entries if is_from_server(entry)]
    copies = {entry.spec.name: replace(entry.spec, toolset=None) for entry in exported}
    specs, refusals = [entry.spec for entry in report.entries], [each.message for each in _exports(exported)]
    errors = (each for each in report.errors if each.message not in refusals)
    blocking = (each for each in errors if each.check in ("unresolved", "refused_signature", "contract_placement"))
    return (
        bool(exported)
        and not (root / CAPTURE_NAME).exists()
        and all(error.tools and copies.keys() >= set(error.tools) for error in blocking)
        and specs == [spec for spec in recorded if copies.get(spec.name) != replace(spec, toolset=None)]
    )


def _answer(scanned: Catalog, own: list[Entry]) -> tuple[dict[int, Finding | None], set[int], dict[int, str | None]]:
    """Match doubts with their stand-ins.

    Return, by `id`: what becomes of each matched finding, the stand-ins that disagree, and each one's toolset.
    """
    proved = {entry.spec.name for entry in scanned.entries}
    by_name: dict[str, list[Entry]] = {}
    for entry in (entry for entry in own if entry.spec.name not in proved):
        by_name.setdefault(entry.spec.name, []).append(entry)
    answered: dict[int, Finding | None] = {}
    refused: set[int] = set()
    toolsets: dict[int, str | None] = {}
    for doubt in scanned.doubts:
        namesakes = by_name.get(doubt.entry.spec.name, []) if doubt.entry else []
        for entry in [each for each in namesakes if each.spec.toolset == doubt.toolset] or namesakes:
            toolsets[id(entry)] = doubt.toolset
            answered.setdefault(id(doubt.finding), None)
            if differences := disagreements(doubt, entry.spec):
                answered[id(doubt.finding)] = _disagreeing(doubt, entry, differences)
                refused.add(id(entry))
    return answered, refused, toolsets


def _disagreeing(doubt: Doubt, entry: Entry, differences: list[str]) -> Finding:
    name, file, source = entry.spec.name, _file(entry), doubt.entry.place if doubt.entry else None
    message = f"'{name}' in {file} disagrees with the code at {source}: {'; '.join(differences)}."
    remedy = f"Run `toollint capture` and delete '{name}' from {file}. Or correct it there."
    if doubt.entry and doubt.proved.types < doubt.entry.spec.input_schema.get("properties", {}).keys():
        remedy += " If the framework fills a parameter in, list it in `hidden-parameters`."
    return _error(message, [name], [entry.place, source], remedy)


def _exports(entries: list[Entry]) -> Iterator[Finding]:
    for file in dict.fromkeys(_file(entry) for entry in entries if is_from_server(entry)):
        message = f"{file} was exported from a running server. Nothing ties it to the code, so it cannot be shipped."
        yield _error(message, [], [Place(file)], f"Delete {file}, and run `toollint capture`.")


def _already_captured(entry: Entry) -> Finding:
    name = entry.spec.name
    message = f"'{name}' is defined in {_file(entry)}, but the capture already has it."
    return _error(message, [name], [entry.place], f"Delete '{name}' from {_file(entry)}.")


def _strays(scanned: Catalog, spare: list[Entry], root: Path) -> Iterator[Finding | Notice]:
    """Report definitions that may be left from deleted tools, where the scan knows all that an MCP server lists.

    One that names that server is an error. Any other may be a tool in its own right, and so gets a notice.
    """
    served = [each for each in scanned.entries if each.authoring and each.authoring.framework in _MCP_FRAMEWORKS]
    servers = {entry.spec.toolset for entry in served} & scanned.servers.keys()
    if not servers or scanned.omitted or scanned.capture or not all(doubt.is_named for doubt in scanned.doubts):
        return
    settings = load_settings(root)
    if settings.include or settings.exclude or settings.frameworks is not None:
        return
    names = {entry.spec.name for entry in scanned.entries}
    for entry in (entry for entry in spare if entry.spec.name not in names):
        name, toolset, file = entry.spec.name, entry.spec.toolset, _file(entry)
        if toolset in servers and toolset != DEFAULT_TOOLSET:
            message = f"{file} defines '{name}' for the server '{toolset}', whose code has no such tool."
            remedy = f"Run `toollint capture` if the server does list it. Either way, delete '{name}' from {file}."
            yield _error(message, [name], [entry.place], remedy)
        elif toolset == DEFAULT_TOOLSET and len(served) == len(scanned.entries):
            message = f"'{name}' is in {file}, but in no server's code. Delete it if the tool is gone."
            yield Notice(entry.place, f"{message} If it is served elsewhere, give it a `_meta.toollint.toolset`.")


def _file(entry: Entry) -> str:
    return entry.place.file if entry.place else "tools/"


def _error(message: str, tools: list[str], places: list[Place | None], remedy: str) -> Finding:
    return Finding("unresolved", Severity.ERROR, message, tools, places=list(filter(None, places)), remedy=remedy)
