"""`toollint diff`."""

import tempfile
from pathlib import Path

import click

from toollint import output
from toollint.builds.comparing.sides import Side, compare_sides, is_release, prepared, published
from toollint.cli import console, options, steps
from toollint.core.errors import InputError
from toollint.sources.resolve import STDIN, shown_source


@click.command("diff")
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--exact", is_flag=True, help="Fail on any change, as when checking a contract against its server.")
@click.option("--run", is_flag=True, help="If OLD is a wheel with no contract, install and start it to list its tools.")
@options.report_format("diff")
@options.servers
def command(old: str, new: str, exact: bool, run: bool, report_format: str) -> None:
    """Grade each change from OLD to NEW as breaking, compatible or wording.

    Each is any SOURCE, or NAME==VERSION for that wheel from your package index.

    Whitespace, schema titles and toollint's own _meta are ignored. Exits with 1 on a breaking change, or if a tool
    is unresolved and so could not be compared.
    """
    if old == new == STDIN:
        raise click.UsageError("Only one of OLD and NEW can be standard input.")
    before, after = _side(old, may_be_empty=old.lower().endswith(".whl")), _side(new, may_be_empty=True)
    before = prepared(before, after, may_run=run, progress=console.remark)
    catalog = before.contents.catalog
    if not (catalog.entries or catalog.findings or catalog.omitted):
        raise InputError(f"{shown_source(old)} has no tools, so no change could break one. Check the path of OLD.")
    comparison, note = compare_sides(before, after, exact=exact)
    if note:
        console.remark(note, label="note")
    if report_format == output.TEXT:
        console.show(output.render(report_format, "diff", comparison, color=console.wants_color()))
    else:
        console.emit(output.render(report_format, "diff", comparison))
    click.get_current_context().exit(0 if comparison.ok else 1)


def _side(source: str, *, may_be_empty: bool) -> Side:
    if not is_release(source):
        return Side(steps.gather([source], may_be_empty=may_be_empty), Path(source))
    folder = click.get_current_context().with_resource(tempfile.TemporaryDirectory(prefix="toollint-"))
    return published(source, Path(folder))
