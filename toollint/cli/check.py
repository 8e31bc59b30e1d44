"""`toollint check`."""

import shlex
from pathlib import Path
from typing import Any, NoReturn

import click

from toollint.cli import console, fixing, options, steps, verdict
from toollint.core.errors import InputError
from toollint.sources.resolve import STDIN, shown_source

# tooltangle's `check` is our `eval`. Its options are taken only in order to say so.
_eval_options = options.together(
    click.option("-m", "--model", hidden=True),
    click.option("-g", "--generator", hidden=True),
    click.option("-y", "--yes", is_flag=True, hidden=True),
    click.option("--overrides/--no-overrides", default=None, hidden=True),
)
_TOOLTANGLE_FILES = (".tooltangle", "tooltangle.toml", "tooltangle.overrides.yaml")


@click.command("check")
@options.sources
@click.option("--stdin", is_flag=True, help="Read a tool list from standard input, instead of any SOURCE.")
@options.linting
@options.fixing
@options.threshold
@options.servers
@_eval_options
def command(sources: tuple[str, ...], stdin: bool, **values: Any) -> None:
    """Lint the tools of each SOURCE together, or else those in _build/tools.json.

    A SOURCE is a project or source folder, a .py file, a wheel, an installed package, a JSON or NDJSON tool list,
    an OpenAPI document, an MCP config, URL or client, or file.py:TOOLS (which runs that file).

    No model is asked. `toollint eval` does that.
    """
    _point_to_eval(sources, *map(values.pop, ("model", "generator", "yes", "overrides")))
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


def _point_to_eval(
    sources: tuple[str, ...], model: str | None, generator: str | None, yes: bool, overrides: bool | None
) -> None:
    given = [*(["--model", model] if model else []), *(["--generator", generator] if generator else [])]
    given += ["--yes"] * yes + ["--no-overrides"] * (overrides is False)
    counterpart = shlex.join(["toollint", "eval", *map(shown_source, sources or (".",)), *given])
    if given or overrides:
        raise InputError(f"`toollint check` lints, and asks no model. To measure one, run: {counterpart}")
    if sources and any(Path(name).exists() for name in _TOOLTANGLE_FILES):
        console.remark(f"This only lints. What `tooltangle check` measures is `{counterpart}`.", label="note")


def _fix(sources: tuple[str, ...], request: verdict.LintOptions, *, show_only: bool) -> NoReturn:
    from toollint.fixes.fixing import fixes_for

    codebases = fixing.codebases(sources)
    resolved = steps.gather(sources)
    findings = verdict.linted(resolved, request).findings
    fixings = [(each, fixes_for(each, findings, request.overrides, for_build=False)) for each in codebases]
    if fixing.conclude(fixings, show_only=show_only):
        resolved = steps.gather(sources)
    verdict.conclude(fixing.without_refused(verdict.judge(resolved, request), fixings), request)
