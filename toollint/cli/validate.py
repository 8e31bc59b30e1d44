"""`toollint validate`."""

from pathlib import Path
from typing import Any

import click

from toollint.builds.pipeline import validate_project
from toollint.cli import console, options, verdict
from toollint.core.config import load_settings


@click.command("validate")
@click.argument("project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@options.linting
def command(project: Path, **values: Any) -> None:
    """Give the verdict that a wheel build of PROJECT would give, without building.

    It is stricter than `check`: an undocumented parameter is an error, and so is finding no tools.
    """
    request = verdict.LintOptions.of(values)
    outcome = validate_project(project, request.overrides)
    for note in outcome.notes:
        console.remark(note, label="note")
    report = outcome.report
    if request.write_baseline:
        report = verdict.accept(report, request, project, load_settings(project), is_whole=True)
    verdict.conclude(report, request)
