"""What the commands that lint have in common: judge, keep the baseline, report and exit."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NoReturn

import click

from toollint.cli import console
from toollint.cli.formats import DATA_FORMATS, render_data
from toollint.core.config import BASELINE_NAME, Settings, load_settings
from toollint.core.files import shown_path, write_atomically
from toollint.lint import LintReport, lint
from toollint.lint.baseline import Baseline, read_baseline
from toollint.lint.policy import enforce
from toollint.lint.rule_names import FIXED_RULES
from toollint.output.text import counted
from toollint.sources.lists.tool_list import ListedEntry
from toollint.sources.reader import SourceContents


@dataclass(frozen=True)
class Request:
    """What the options of `options.linting` ask for."""

    overrides: Mapping[str, Any]
    """Settings that the command line gives."""
    report_format: str
    quiet: bool
    show_all: bool
    write_baseline: bool
    baseline: str | None

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Request":
        if values["no_baseline"] and (values["baseline"] or values["write_baseline"]):
            raise click.UsageError("--no-baseline cannot be given with --baseline or --write-baseline.")
        names = (setting.name for setting in fields(Settings))
        overrides = {name: values[name] for name in names if values.get(name) not in (None, ())}
        if values["no_baseline"] or values["write_baseline"]:
            overrides["baseline"] = ""
        return cls(overrides, **{each.name: values[each.name] for each in fields(cls)[1:]})


def check(resolved: SourceContents, request: Request, heading: str | None = None) -> NoReturn:
    conclude(judge(resolved, request), request, heading)


def judge(resolved: SourceContents, request: Request) -> LintReport:
    """Lint under the settings of the source's own project, or else those of the working directory."""
    written = resolved.settings or load_settings(resolved.root)
    settings = replace(written, **request.overrides)
    report = enforce(lint(resolved.catalog, settings, for_build=False), resolved.catalog, settings, resolved.root)
    if request.write_baseline:
        report = accept(report, request, resolved.root, written, is_whole=False)
    _blank_unknown_files(report)
    # These tools may be only some of those that the baseline is about.
    return replace(report, stale=0)


def accept(report: LintReport, request: Request, root: Path, settings: Settings, *, is_whole: bool) -> LintReport:
    """Write the baseline, and return the report of what it cannot accept.

    Unless the report is of the whole project, the entries about tools that were not checked are kept.
    """
    file = Path(request.baseline) if request.baseline else root / (settings.baseline or BASELINE_NAME)
    earlier = read_baseline(file).known if file.exists() else ()  # This also refuses to replace some other file.
    accepted = Baseline.of(report.standing).known
    checked = {entry.spec.name for entry in report.entries}
    kept = [each for each in earlier if not is_whole and each not in accepted and not _is_among(each.tools, checked)]
    write_atomically(file, Baseline([*accepted, *kept]).dumps())
    console.remark(f"Wrote {counted(len(accepted) + len(kept), 'finding')} to {shown_path(file)}. Commit that file.")
    remaining = [finding for finding in report.findings if finding.check in FIXED_RULES]
    for rule in sorted({finding.check for finding in remaining}):
        console.remark(f"A baseline cannot accept '{rule}': {FIXED_RULES[rule]}.", label="note")
    return replace(report, findings=remaining, baselined=len(accepted))


def _is_among(tools: tuple[str, ...], checked: set[str]) -> bool:
    return bool(tools) and checked.issuperset(tools)


def conclude(report: LintReport, request: Request, heading: str | None = None) -> NoReturn:
    """Print the report, and exit with its verdict."""
    wanted = not (request.quiet and report.ok)
    if request.report_format in DATA_FORMATS:
        if heading and wanted:
            console.remark(heading)
        console.emit(render_data(report, request.report_format))
    elif wanted:
        from toollint.output import terminal

        text = terminal.render(report, color=console.wants_color(), show_all=request.show_all)
        console.show("\n".join(filter(None, [heading, text])))
    click.get_current_context().exit(0 if report.ok else 1)


def _blank_unknown_files(report: LintReport) -> None:
    """In a report on one list of toollint 0.1.2's, `files` holds each tool's `source_file` and never the list."""
    if any(entry.source for entry in report.entries):
        return
    unknown = {
        (entry.spec.name, entry.place.file)
        for entry in report.entries
        if isinstance(entry, ListedEntry) and entry.place and entry.ordered_parameters is not None
        if not entry.source_file
    }
    lists = {file for _, file in unknown}
    names = {name for name, _ in unknown}
    for finding in report.findings:
        if not names.isdisjoint(finding.tools):
            finding.files = ["" if file in lists else file for file in finding.files]
            if finding.check == "missing_param_description":
                finding.files = [file for file in finding.files if file]
