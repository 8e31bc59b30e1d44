"""`--fix` and `--diff`, for `validate` and `check`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toollint.cli import console
from toollint.core.errors import InputError
from toollint.core.findings import Finding
from toollint.core.report import LintReport
from toollint.output import TEXT
from toollint.output.text import counted, printable

if TYPE_CHECKING:
    from toollint.fixes.codebase import Codebase
    from toollint.fixes.fixing import Fixing

Fixed = tuple["Codebase", "Fixing"]


def is_wanted(values: Mapping[str, Any]) -> bool:
    """Refuse what cannot be done before any work is."""
    if values["diff"] and (values["write_baseline"] or values.get("refresh") or values["report_format"] != TEXT):
        raise click.UsageError("--diff writes no file and prints only the edits. Leave out the other option.")
    if not (values["fix"] or values["diff"]):
        return False
    from toollint.fixes.fixing import require_editor

    require_editor()
    return True


def codebases(sources: Sequence[str]) -> list["Codebase"]:
    """Return the code of each SOURCE that is a folder or a Python file."""
    from toollint.fixes.codebase import Codebase

    paths = [path.parent if path.name.lower() == "pyproject.toml" else path for path in map(Path, sources)]
    code = [path for path in paths if path.is_dir() or path.suffix.lower() == ".py"]
    if absent := next((path for path in code if not path.exists()), None):
        raise InputError(f"{absent}: there is no such file. Check the path.")
    found = [Codebase.around(path) for path in code]
    if not found:
        raise InputError("--fix and --diff edit Python source. Name a project, a folder or a .py file, as in `check .`")
    distinct = {frozenset(Path(file.shown) for file in each.files): each for each in found}
    return [each for files, each in distinct.items() if not any(files < other for other in distinct)]


def conclude(fixings: Sequence[Fixed], *, show_only: bool) -> bool:
    """Write the edits, and tell whether there were any. With `show_only`, print them instead and exit."""
    from toollint.fixes.edits import NotWritten
    from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME

    edits = [edit for _, fixing in fixings for edit in fixing.edits]
    try:
        for edit in edits:
            edit.check()
        for edit in edits:
            console.emit_patch(edit.patch) if show_only else edit.write()
    except NotWritten as error:
        raise InputError(f"{error}. Run this again.") from error
    for finding, reason in (each for _, fixing in fixings for each in fixing.refused):
        subject = ".".join([*finding.tools[:1], *filter(None, [finding.parameter])]) or finding.check
        console.remark(printable(f"{finding.places[0]}: '{subject}' is not fixed: {reason}."), label="note")
    count = counted(sum(len(fixing.fixed) for _, fixing in fixings), "finding")
    done = f"{'Would fix' if show_only else 'Fixed'} {count} in {counted(len(edits), 'file')}."
    console.remark(done if edits else "Nothing to fix.")
    if show_only:
        click.get_current_context().exit(1 if edits else 0)
    for root, fixing in ((codebase.root, fixing) for codebase, fixing in fixings if codebase.root):
        assert root
        if fixing.edits and (root / CAPTURE_NAME).exists():
            advice = "Until you run `toollint capture`, reports judge the tools as they were captured."
            console.remark(f"These edits make {CAPTURE_NAME} stale. {advice}", label="note")
        if any(each.bound for each in fixing.fixed):
            console.remark("A requirement changed, so bring any lock file and environment up to date.", label="note")
    return bool(edits)


def without_refused(report: LintReport, fixings: Sequence[Fixed]) -> LintReport:
    """Do not offer again the fixes that were just refused."""
    refused = {_key(finding) for _, fixing in fixings for finding, _ in fixing.refused}
    findings = [replace(each, fixable=False) if _key(each) in refused else each for each in report.findings]
    return replace(report, findings=findings)


def _key(finding: Finding) -> tuple[str | None, ...]:
    return finding.check, finding.parameter, *finding.tools
