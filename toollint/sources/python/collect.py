"""Join what the scan of a project's code finds with its JSON definitions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Settings
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.lists.tool_list import is_captured
from toollint.sources.python.capture import committed_capture
from toollint.sources.python.tools_folder import read_tools_folder


def collect(
    files: Sequence[SourceFile], root: Path, settings: Settings, requirements: Requirements, *, for_build: bool
) -> Catalog:
    """Gather the tools of these Python files and of `root/tools/*.json`.

    A JSON definition stands in for a tool of its name that the scan could not resolve.
    """
    committed = committed_capture(root, settings, requirements)
    scanned = scan_python(files, settings, committed.requirements if committed else requirements, parse_all=for_build)
    scanned = committed.joined(scanned) if committed else scanned
    written = read_tools_folder(root, for_build=for_build)
    written.entries = _without_copies(written.entries, scanned)
    stand_ins = {entry.spec.name for entry in written.entries} - {entry.spec.name for entry in scanned.entries}
    findings = [
        finding
        for finding in scanned.findings
        if not (finding.check == "unresolved" and finding.tools and stand_ins.issuperset(finding.tools))
    ]
    placed = [
        replace(
            entry,
            spec=replace(entry.spec, toolset=_unproved(scanned).get(entry.spec.name) or entry.spec.toolset),
        )
        for entry in written.entries
    ]
    texts = scanned.texts | written.texts
    findings += written.findings
    return replace(scanned, entries=scanned.entries + placed, findings=findings, texts=texts, notices=written.notices)


def _unproved(scanned: Catalog) -> dict[str, str | None]:
    return {doubt.entry.spec.name: doubt.toolset for doubt in scanned.doubts if doubt.entry}


def _without_copies(written: list[Entry], scanned: Catalog) -> list[Entry]:
    """Drop captured tools that the scan also found, and give the rest the scan's name for their toolset."""
    resolved = {entry.spec.name: entry.spec.toolset for entry in scanned.entries}
    known = resolved | _unproved(scanned)
    toolsets = {each.spec.toolset: known[each.spec.name] for each in written if each.spec.name in known}
    return [
        replace(each, spec=replace(each.spec, toolset=toolsets.get(each.spec.toolset) or each.spec.toolset))
        if is_captured(each)
        else each
        for each in written
        if not (is_captured(each) and (each.spec.name in resolved or each.spec.name in scanned.omitted))
    ]
