"""`toollint diff`."""

import click

from toollint import output
from toollint.cli import console, options, steps
from toollint.core.errors import InputError
from toollint.diff import compare
from toollint.sources.resolve import STDIN


@click.command("diff")
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--exact", is_flag=True, help="Fail on any change, as when checking a contract against its server.")
@options.report_format("diff")
@options.timeout
def command(old: str, new: str, exact: bool, report_format: str) -> None:
    """Grade each change from OLD to NEW as breaking, compatible or wording. Each is any SOURCE.

    Whitespace, schema titles and toollint's own _meta are ignored. Exits with 1 on a breaking change, or if a tool
    is unresolved and so could not be compared.
    """
    if old == new == STDIN:
        raise click.UsageError("Only one of OLD and NEW can be standard input.")
    before, after = (steps.gather([source]).catalog for source in (old, new))
    comparison = compare(before, after, exact=exact)
    if not comparison.entries and not comparison.findings:
        raise InputError("Neither source has any tools, so nothing was compared. Check both paths.")
    if report_format == output.TEXT:
        console.show(output.render(report_format, "diff", comparison, color=console.wants_color()))
    else:
        console.emit(output.render(report_format, "diff", comparison))
    click.get_current_context().exit(0 if comparison.ok else 1)
