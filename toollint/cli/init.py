"""`toollint init`."""

from pathlib import Path

import click

from toollint.builds.init import plan_init
from toollint.cli import console
from toollint.core.files import write_atomically


@click.command("init")
@click.argument("project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--url", metavar="URL", help="Where builds get toollint-build.  [default: where this copy came from]")
def command(project: Path, url: str | None) -> None:
    """Add the build hook to a hatch, setuptools, uv_build, flit, poetry or pdm project, keeping its comments."""
    plan = plan_init(project, url)
    for path, data in plan.files.items():
        write_atomically(path, data)
    for change in plan.changes or ["The hook is already set up: nothing changed."]:
        console.remark(change)
    for warning in plan.warnings:
        console.remark(warning, label="warning")
    for note in plan.notes:
        console.remark(note, label="note")
    console.remark(plan.next_step)
