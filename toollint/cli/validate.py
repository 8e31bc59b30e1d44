"""`toollint validate`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from toollint.builds.pipeline import Verdict, validate_project, with_name_clashes
from toollint.builds.shipment import Shipment
from toollint.cli import console, fixing, options, verdict
from toollint.core.config import load_settings
from toollint.core.report import LintReport


@click.command("validate")
@click.argument(
    "projects", nargs=-1, metavar="[PROJECT]...", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--refresh", is_flag=True, help="Also bring an editable install's contract up to date.")
@options.linting
@options.fixing
def command(projects: tuple[Path, ...], refresh: bool, **values: Any) -> None:
    """Give the verdict that a wheel build of each PROJECT would give, without building.

    It is stricter than `check`: an undocumented parameter is an error, and so is finding no tools.
    """
    request = verdict.LintOptions.of(values)
    distinct = list({project.resolve(): project for project in projects or [Path()]}.values())
    if len(distinct) == 1:
        verdict.conclude(_report(distinct[0], request, refresh, values), request)
    if request.write_baseline and request.baseline:
        raise click.UsageError("Each project has a baseline of its own. Leave out --baseline, or name one project.")
    verdict.conclude_each(distinct, lambda project: _report(project, request, refresh, values), request)


def _report(project: Path, request: verdict.LintOptions, refresh: bool, values: dict[str, Any]) -> LintReport:
    fixings: list[fixing.Fixed] = []
    outcome = None
    if fixing.is_wanted({**values, "refresh": refresh}):
        outcome = validate_project(project, request.overrides, partial(_plan_fixes, request, fixings))
    if outcome is None or fixing.conclude(fixings, show_only=values["diff"]) or refresh:
        outcome = validate_project(project, request.overrides, _refresh if refresh else None)
    for note in outcome.notes:
        console.remark(note, label="note")
    report = fixing.without_refused(outcome.report, fixings)
    if request.write_baseline:
        report = with_name_clashes(verdict.accept(report, request, project, load_settings(project), is_whole=True))
    return report


def _plan_fixes(request: verdict.LintOptions, into: list[fixing.Fixed], shipment: Shipment, outcome: Verdict) -> None:
    from toollint.fixes.codebase import Codebase
    from toollint.fixes.fixing import fixes_for

    codebase = Codebase.of(shipment.root, shipment.modules)
    into.append((codebase, fixes_for(codebase, outcome.report.findings, request.overrides, for_build=True)))


def _refresh(shipment: Shipment, outcome: Verdict) -> None:
    from toollint.builds.editable import EditableContract

    if outcome.path and outcome.draft:  # Otherwise the report says why there is no contract.
        EditableContract(shipment, outcome.path, outcome.draft, outcome.report).write_beside_sources()
        console.remark(f"Refreshed {outcome.path} for editable installs.")
