"""What the commands that lint have in common: judge, keep the baseline, report and exit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NoReturn

import click

from toollint import lint, output
from toollint.cli import console
from toollint.core.config import BASELINE_NAME, Settings, load_settings
from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.core.findings import Place
from toollint.core.report import LintReport
from toollint.fixes.fixable import with_fixable
from toollint.lint.baseline import write_baseline
from toollint.lint.rules.reported import FIXED_RULES
from toollint.output.text import counted, printable
from toollint.sources.reader import SourceContents


@dataclass(frozen=True)
class LintOptions:
    """What the options of `options.linting` ask for."""

    overrides: Mapping[str, Any]
    """Settings that the command line gives."""
    report_format: str
    quiet: bool
    show_all: bool
    write_baseline: bool
    baseline: str | None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "LintOptions":
        if values["no_baseline"] and (values["baseline"] or values["write_baseline"]):
            raise click.UsageError("--no-baseline cannot be given with --baseline or --write-baseline.")
        names = (setting.name for setting in fields(Settings))
        overrides = {name: values[name] for name in names if values.get(name) not in (None, ())}
        if values["no_baseline"] or values["write_baseline"]:
            overrides["baseline"] = ""
        return cls(overrides, **{each.name: values[each.name] for each in fields(cls)[1:]})


def check(resolved: SourceContents, request: LintOptions, heading: str | None = None) -> NoReturn:
    conclude(judge(resolved, request), request, heading)


def judge(resolved: SourceContents, request: LintOptions) -> LintReport:
    report = linted(resolved, request)
    if not request.write_baseline:
        return report
    return accept(report, request, resolved.root, resolved.settings or load_settings(resolved.root), is_whole=False)


def linted(resolved: SourceContents, request: LintOptions) -> LintReport:
    """Lint under the settings of the source's own project, or else those of the working directory."""
    settings = replace(resolved.settings or load_settings(resolved.root), **request.overrides)
    return with_fixable(lint.run(resolved.catalog, settings, for_build=False, root=resolved.root), resolved.root)


def accept(report: LintReport, request: LintOptions, root: Path, settings: Settings, *, is_whole: bool) -> LintReport:
    """Write the baseline and say so. Return the report of what a baseline cannot accept."""
    file = Path(request.baseline) if request.baseline else root / (settings.baseline or BASELINE_NAME)
    report, count = write_baseline(file, report, is_whole=is_whole)
    console.remark(f"Wrote {counted(count, 'finding')} to {shown_path(file)}. Commit that file.")
    for rule in sorted({finding.check for finding in report.findings}):
        console.remark(f"A baseline cannot accept '{rule}': {FIXED_RULES[rule]}.", label="note")
    return report


def conclude(report: LintReport, request: LintOptions, heading: str | None = None) -> NoReturn:
    """Print the report, and exit with its verdict."""
    _print(report, request, heading)
    click.get_current_context().exit(0 if report.ok else 1)


def conclude_each(projects: Sequence[Path], judged: Callable[[Path], LintReport], request: LintOptions) -> NoReturn:
    """Print a report for each project, or for programs one document, and exit with the worst status."""
    status, reports = 0, []
    for project in projects:
        try:
            reports.append(report := _placed_in(project, judged(project)))
        except click.exceptions.Exit as ended:  # `--diff` has printed this project's edits.
            status = max(status, ended.exit_code)
        except InputError as error:
            console.remark(str(error), label="error")
            status = 2
        else:
            status = max(status, 0 if report.ok else 1)
            if request.report_format == output.TEXT:
                _print(report, request, printable(f"{shown_path(project)}:"))
    if request.report_format != output.TEXT and status != 2:
        _print(_joined(reports), request, None)
    click.get_current_context().exit(status)


def _placed_in(project: Path, report: LintReport) -> LintReport:
    """Say whose `pyproject.toml` a finding about the project as a whole means."""
    bare, own = Place("pyproject.toml"), Place(shown_path(project / "pyproject.toml"))
    findings = [replace(each, places=[own]) if each.places == [bare] else each for each in report.findings]
    return replace(report, findings=findings)


def _joined(reports: Sequence[LintReport]) -> LintReport:
    return LintReport(
        [entry for each in reports for entry in each.entries],
        [finding for each in reports for finding in each.findings],
        skipped=list(dict.fromkeys(rule for each in reports for rule in each.skipped)),
        embedder=next((each.embedder for each in reports if each.embedder), None),
        texts={file: text for each in reports for file, text in each.texts.items()},
        ignored=sum(each.ignored for each in reports),
        baselined=sum(each.baselined for each in reports),
        stale=sum(each.stale for each in reports),
    )


def _print(report: LintReport, request: LintOptions, heading: str | None) -> None:
    wanted = not (request.quiet and report.ok)
    if request.report_format != output.TEXT:
        if heading and wanted:
            console.remark(heading)
        console.emit(output.render(request.report_format, "lint", report))
    elif wanted:
        text = output.render(output.TEXT, "lint", report, color=console.wants_color(), show_all=request.show_all)
        console.show("\n".join(filter(None, [heading, text])))
