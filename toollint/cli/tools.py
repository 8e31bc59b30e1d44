"""`toollint tools`."""

from typing import Any

import click

from toollint.cli import console, options, steps, verdict
from toollint.output import json_report, listing


@click.command("tools")
@options.required_sources
@options.linting
@options.threshold
@options.servers
def command(sources: tuple[str, ...], **values: Any) -> None:
    """List the tools of each SOURCE with their origins and estimated token costs, then lint them together.

    The exit status is that of `toollint check`. With --format json, the list is under the report's "listing" key.
    """
    request = verdict.LintOptions.of(values)
    report = verdict.judge(steps.gather(sources), request)
    if request.report_format != "json":
        verdict.conclude(report, request, listing.render(report.entries))
    console.emit(json_report.render(report, listing=listing.rows(report.entries)))
    click.get_current_context().exit(0 if report.ok else 1)
