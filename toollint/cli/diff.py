"""`toollint diff`."""

import click

from toollint import output
from toollint.cli import console, options, steps
from toollint.core.errors import InputError
from toollint.diff import compare
from toollint.sources.resolve import STDIN, shown_source


@click.command("diff")
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--exact", is_flag=True, help="Fail on any change, as when checking a contract against its server.")
@options.report_format("diff")
@options.servers
def command(old: str, new: str, exact: bool, report_format: str) -> None:
    """Grade each change from OLD to NEW as breaking, compatible or wording. Each is any SOURCE.

    Whitespace, schema titles and toollint's own _meta are ignored. Exits with 1 on a breaking change, or if a tool
    is unresolved and so could not be compared.
    """
    if old == new == STDIN:
        raise click.UsageError("Only one of OLD and NEW can be standard input.")
    before = steps.gather([old]).catalog
    if not (before.entries or before.findings or before.omitted):
        raise InputError(f"{shown_source(old)} has no tools, so no change could break one. Check the path of OLD.")
    comparison = compare(before, steps.gather([new], may_be_empty=True).catalog, exact=exact)
    if report_format == output.TEXT:
        console.show(output.render(report_format, "diff", comparison, color=console.wants_color()))
    else:
        console.emit(output.render(report_format, "diff", comparison))
    click.get_current_context().exit(0 if comparison.ok else 1)
