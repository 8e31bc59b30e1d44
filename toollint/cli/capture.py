"""`toollint capture`."""

from pathlib import Path

import click

from toollint.builds.capture.update import update_capture
from toollint.cli import console
from toollint.core.files import shown_path
from toollint.output.text import counted, printable
from toollint.sources.python.capture import FILE_NAME

_MOST_CHANGES = 20


@click.command("capture")
@click.argument("project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--python",
    metavar="PATH",
    type=click.Path(path_type=Path),
    help="The interpreter to run with.  [default: the project's virtual environment, or a temporary one]",
)
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if the committed file no longer holds.")
def command(project: Path, python: Path | None, check: bool) -> None:
    """Run PROJECT's own code, and record the tools that it lists in toollint-capture.json.

    Builds use that file, offline, until the code that made the tools changes. No tool is called.
    """
    update = update_capture(project, python, console.remark, write=not check)
    file = shown_path(project / FILE_NAME)
    lines = [f"{name}: {counted(len(each.tools), 'tool')}" for name, each in update.capture.profiles.items()]
    if not update.is_first or check:
        lines += [f"  {change}" for change in update.changes[:_MOST_CHANGES]]
        lines += [f"  and {len(more)} more"] if (more := update.changes[_MOST_CHANGES:]) else []
    if update.is_written:
        lines.append(f"✓ Wrote {file}, with {counted(len(update.capture.inputs), 'input')}. Commit it.")
    elif update.changes:
        lines.append(f"✗ {file} differs. Run `toollint capture`, and commit the file.")
    else:
        lines.append(f"✓ {file} is up to date.")
    console.show("\n".join(map(printable, lines)))
    for name, listed in update.capture.profiles.items():
        if listed.refused:
            message = f"{name} was refused a connection to {', '.join(listed.refused)}, so tools may be missing."
            console.remark(f"{message} To allow it, set `network = true` in the profile.", label="warning")
    if ignored := update.ignored_inputs:
        message = f"The run saw {', '.join(ignored)}, which git ignores, so a clean clone will find the capture stale."
        console.remark(f"{message} Commit those files, or move them away and capture again.", label="warning")
    if check and update.changes:
        raise click.exceptions.Exit(1)
