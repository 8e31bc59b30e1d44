"""Work out the tools whose definitions need a type or a constant from another member of the workspace."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog, Entry
from toollint.core.config import ScanSettings
from toollint.core.files import shown_path
from toollint.core.pyproject import read_pyproject, requirement_name, table
from toollint.core.workspace import workspace_of
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.python.layout import select_project
from toollint.sources.python.requirements import read_requirements


def with_sibling_types(
    alone: Catalog, files: Sequence[SourceFile], root: Path, settings: ScanSettings, requirements: Requirements
) -> Catalog:
    """Scan again with the siblings at hand, and take from that only the definitions that `alone` lacks.

    Which tools there are is decided by the package's own code, as it is for `verify`, which has only the wheel.
    """
    doubts = [each for each in alone.doubts if each.entry and each.is_named]
    partial = {name for each in alone.findings if each.check == "unresolved_output" for name in each.tools}
    if not (doubts or partial):
        return alone
    own = {file.path for file in files}
    siblings = [file for file in _sibling_files(root, requirements) if file.path not in own]
    if not siblings:
        return alone
    hidden = ("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", file.path) for file in siblings)
    joined = scan_python([*files, *siblings], replace(settings, exclude=(*settings.exclude, *hidden)), requirements)
    proved = {_identity(each): each for each in alone.entries}
    wanted = {_identity(each.entry) for each in doubts if each.entry}
    wanted |= {key for key, each in proved.items() if each.spec.name in partial}
    found = {
        key: each
        for each in joined.entries
        if (key := _identity(each)) in wanted and (key not in proved or proved[key].spec != each.spec)
    }
    settled = {id(each.finding) for each in doubts if each.entry and _identity(each.entry) in found}
    names = {each.spec.name for each in found.values()}
    findings = [
        each
        for each in alone.findings
        if id(each) not in settled and not (each.check == "unresolved_output" and names.issuperset(each.tools))
    ]
    findings += (each for each in joined.findings if each.check == "unresolved_output" and names.issuperset(each.tools))
    order = {_identity(each): index for index, each in enumerate(joined.entries)}
    entries = [*(each for each in alone.entries if _identity(each) not in found), *found.values()]
    return replace(
        alone,
        entries=sorted(entries, key=lambda each: order.get(_identity(each), len(order))),
        findings=findings,
        doubts=[each for each in alone.doubts if id(each.finding) not in settled],
        texts=joined.texts | alone.texts,
        from_workspace=sorted(names),
    )


def _identity(entry: Entry) -> tuple[object, ...]:
    return entry.spec.name, entry.spec.toolset, entry.place


def _sibling_files(root: Path, requirements: Requirements) -> Iterator[SourceFile]:
    """Yield the modules of the members that the project depends on, directly or through one another."""
    others = (each for each in workspace_of(root)[1] if each != root.resolve() and each.is_dir())
    members = {requirement_name(str(table(read_pyproject(each), "project").get("name"))): each for each in others}
    waiting = list(requirements.declared)
    while waiting:
        if member := members.pop(requirement_name(waiting.pop(0)), None):
            yield from select_project(Path(shown_path(member))).files
            waiting += read_requirements(member).declared
