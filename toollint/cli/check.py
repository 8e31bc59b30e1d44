"""`toollint check`."""

from typing import Any, NoReturn

import click

from toollint.cli import fixing, options, steps, verdict
from toollint.core.errors import InputError
from toollint.sources.resolve import STDIN


@click.command("check")
@options.sources
@click.option("--stdin", is_flag=True, help="Read a tool list from standard input, instead of any SOURCE.")
@options.linting
@options.fixing
@options.threshold
@options.servers
def command(sources: tuple[str, ...], stdin: bool, **values: Any) -> None:
    """Lint the tools of each SOURCE together, or else those in _build/tools.json.

    A SOURCE is a project or source folder, a .py file, a wheel, an installed package, a JSON or NDJSON tool list,
    an OpenAPI document, an MCP config, URL or client, or file.py:TOOLS (which runs that file).
    """
    request = verdict.LintOptions.of(values)
    if fixing.is_wanted(values):
        _fix(() if stdin else sources, request, show_only=values["diff"])
    if stdin:
        sources = (STDIN,)
    elif not sources:
        if not steps.TOOL_LIST.is_file():
            raise InputError(
                f"There is no {steps.TOOL_LIST.as_posix()} to check. "
                "Run `toollint build` first, or name a source, as in `toollint check .`"
            )
        sources = (str(steps.TOOL_LIST),)
    verdict.check(steps.gather(sources), request)


def _fix(sources: tuple[str, ...], request: verdict.LintOptions, *, show_only: bool) -> NoReturn:
    from toollint.fixes.fixing import fixes_for

    codebases = fixing.codebases(sources)
    resolved = steps.gather(sources)
    findings = verdict.linted(resolved, request).findings
    fixings = [(each, fixes_for(each, findings, request.overrides, for_build=False)) for each in codebases]
    if fixing.conclude(fixings, show_only=show_only):
        resolved = steps.gather(sources)
    verdict.conclude(fixing.without_refused(verdict.judge(resolved, request), fixings), request)
