"""`toollint verify`."""

from pathlib import Path

import click

from toollint.builds.verify import Verification, verify_wheel
from toollint.cli import console
from toollint.core.errors import InputError
from toollint.output.text import counted, printable


@click.command("verify")
@click.argument("wheels", metavar="WHEEL...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--run", is_flag=True, help="Also install it in a new environment, start it, and compare what it lists.")
@click.option("--lowest", is_flag=True, help="With --run: the lowest direct dependencies and oldest Python. Needs uv.")
@click.option(
    "--python", metavar="PATH", type=click.Path(path_type=Path), help="With --run: the Python to install it on."
)
def command(wheels: tuple[Path, ...], run: bool, lowest: bool, python: Path | None) -> None:
    """Scan each WHEEL again, and fail if its contract is absent, stale or edited.

    Without --run it needs only the wheel, and neither unpacks nor runs it.
    """
    if (lowest or python) and not run:
        raise click.UsageError(f"{'--lowest' if lowest else '--python'} only applies to a run. Add --run.")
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
            lines += (f"  {sentence}" for sentence in result.proved)
            if result.from_json:
                lines.append(f"  Defined in JSON, so checked only by hash: {', '.join(result.from_json)}.")
        console.show("\n".join(map(printable, lines)))
        if run and not result.faults:
            failed |= not _runs(wheel, result, python, lowest=lowest)
    if failed:
        raise click.exceptions.Exit(1)


def _runs(wheel: Path, verified: Verification, python: Path | None, *, lowest: bool) -> bool:
    from toollint.builds.verify_run import run_wheel

    trial = run_wheel(wheel, verified, python, console.remark, lowest=lowest)
    details = [line for each in (*trial.steps, *trial.faults) for line in each.split("\n")]
    if trial.faults:
        details.append(
            "Do not release it. Mend the code or the range of its dependencies. If it only needs arguments or "
            "variables, give them in a [tool.toollint.capture.NAME] profile, run `toollint capture` and build again."
        )
    heading = f"✗ {wheel}: fails once installed." if trial.faults else f"✓ {wheel}: runs once installed."
    console.show("\n".join(map(printable, [heading, *(f"  {line}" for line in details)])))
    return not trial.faults
