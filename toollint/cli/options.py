"""Options and arguments that several commands take."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from toollint.output import FORMATS, TEXT
from toollint.runtime.export.targets import DEFAULT_TARGETS, TARGETS

_Command = TypeVar("_Command", bound=Callable[..., Any])

TIMEOUT_KEY = "toollint.timeout"
"""The key in click's `Context.meta` under which `--timeout` is kept until the sources are read."""
CONFIGS_KEY = "toollint.configs"
"""The same for `--run-config`."""

_PATH = click.Path(readable=False)
sources = click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=_PATH)
required_sources = click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=_PATH)
src = click.option(
    "--src",
    metavar="PATH",
    type=_PATH,
    help="The code to scan beside ./tools/*.json.  [default: src, or else this project's packages]",
)
text_or_json = click.option(
    "--format", "form", type=click.Choice(["rich", "json"]), default="rich", help="Print text, or JSON."
)
quiet = click.option("--quiet", is_flag=True, help="Print no text report unless there are errors.")
threshold = click.option(
    "--threshold", type=float, help="The similarity at which two tools overlap.  [default: the setting, or 0.85]"
)


def _keep_timeout(ctx: click.Context, _: click.Parameter, seconds: float | None) -> None:
    if seconds is None:
        return
    if not 0 < seconds <= 86_400:
        raise click.BadParameter("Give a number of seconds above 0, and at most 86400.")
    ctx.meta[TIMEOUT_KEY] = seconds


def _keep_configs(ctx: click.Context, _: click.Parameter, files: tuple[str, ...]) -> None:
    ctx.meta.setdefault(CONFIGS_KEY, []).extend(files)


_run_config = click.option(
    "--run-config",
    metavar="FILE",
    multiple=True,
    type=_PATH,
    expose_value=False,
    callback=_keep_configs,
    help="Let this SOURCE start its MCP servers although it lacks a config's usual name, such as *mcp*.json.",
)
_timeout = click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    expose_value=False,
    callback=_keep_timeout,
    help="How long each MCP server may take to start and list its tools.  [default: 30]",
)


def report_format(kind: str) -> Callable[[Any], Any]:
    """Return `--format`, with the formats that can write a "lint" or a "diff"."""
    offered = {name: each.label for name, each in FORMATS.items() if getattr(each, kind)}
    *labels, last = offered.values()
    text = f"Write the report as {', '.join(labels)} or {last}."
    return click.option("--format", "report_format", type=click.Choice(list(offered)), default=TEXT, help=text)


def together(*parameters: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """Make one decorator of several."""

    def add(command: _Command) -> _Command:
        for parameter in reversed(parameters):
            command = parameter(command)
        return command

    return add


servers = together(_timeout, _run_config)
"""The options of every command that takes a SOURCE."""

linting = together(
    report_format("lint"),
    quiet,
    click.option(
        "--target",
        "targets",
        metavar="NAME",
        multiple=True,
        type=click.Choice(list(TARGETS)),
        help=f"Check against this provider or client; repeat for several. One of {', '.join(TARGETS)}.  "
        f"[default: the setting, or {', '.join(DEFAULT_TARGETS)}]",
    ),
    click.option("--all", "show_all", is_flag=True, help="List every finding, even if there are hundreds."),
    click.option("--strict/--no-strict", default=None, help="Make every warning an error.  [default: the setting]"),
    click.option(
        "--baseline",
        metavar="FILE",
        type=click.Path(dir_okay=False, resolve_path=True),
        help="The findings to accept.  [default: the setting, or the project's toollint-baseline.json]",
    ),
    click.option("--no-baseline", is_flag=True, help="Report the findings in the baseline too."),
    click.option("--write-baseline", is_flag=True, help="Accept the present findings, so that only new ones fail."),
)
"""The options of every command that lints. One that has the name of a setting overrides that setting."""

fixing = together(
    click.option("--fix", is_flag=True, help="Make the edits that need no new words, then report what is left."),
    click.option("--diff", is_flag=True, help="Print those edits instead, and exit with 1 if there are any."),
)
