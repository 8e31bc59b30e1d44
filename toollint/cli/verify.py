"""`toollint verify`."""

from pathlib import Path

import click

from toollint.builds.verify import verify_wheel
from toollint.cli import console
from toollint.core.errors import InputError
from toollint.output.text import counted, printable


@click.command("verify")
@click.argument("wheels", metavar="WHEEL...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def command(wheels: tuple[Path, ...]) -> None:
    """Scan each WHEEL again, and fail if its contract is absent, stale or edited.

    It needs only the wheel, and neither unpacks nor runs it.
    """
    for wheel in wheels:
        if wheel.is_dir() or wheel.name.endswith(".tar.gz"):
            raise InputError(f"{wheel} is not a wheel. Name the .whl files, as in `toollint verify dist/*.whl`.")
    failed = False
    for wheel in wheels:
        result = verify_wheel(wheel)
        if result.faults:
            failed = True
            lines = [f"✗ {wheel}: {result.path or 'tools.json'}", *(f"  {fault}" for fault in result.faults)]
            lines.append("  Do not release it. Build it again with the checks on, and leave the result unchanged.")
        else:
            lines = [f"✓ {wheel}: {result.path} matches the code ({counted(len(result.tools), 'tool')})."]
            if result.from_json:
                lines.append(f"  Defined in JSON, so checked only by hash: {', '.join(result.from_json)}.")
        console.show("\n".join(map(printable, lines)))
    if failed:
        raise click.exceptions.Exit(1)
