"""`toollint check`."""

from typing import Any

import click

from toollint.cli import options, steps, verdict
from toollint.core.errors import InputError
from toollint.sources.resolve import STDIN


@click.command("check")
@options.sources
@click.option("--stdin", is_flag=True, help="Read a tool list from standard input, instead of any SOURCE.")
@options.linting
@options.threshold
@options.servers
def command(sources: tuple[str, ...], stdin: bool, **values: Any) -> None:
    """Lint the tools of each SOURCE together, or else those in _build/tools.json.

    A SOURCE is a project or source folder, a .py file, a wheel, an installed package, a JSON or NDJSON tool list,
    an OpenAPI document, an MCP config, URL or client, or file.py:TOOLS (which runs that file).
    """
    if stdin:
        sources = (STDIN,)
    elif not sources:
        if not steps.TOOL_LIST.is_file():
            raise InputError(
                f"There is no {steps.TOOL_LIST.as_posix()} to check. "
                "Run `toollint build` first, or name a source, as in `toollint check .`"
            )
        sources = (str(steps.TOOL_LIST),)
    verdict.check(steps.gather(sources), verdict.LintOptions.of(values))
