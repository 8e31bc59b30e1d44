"""The `toollint` command. Each subcommand is the `command` of one module here, imported only when it is run."""

from importlib import import_module
from typing import Any

import click
from click.core import ParameterSource

from toollint.cli import console, options
from toollint.core.errors import InputError

COMMANDS = {
    "init": "Add the build hook to pyproject.toml.",
    "validate": "Give the wheel build's verdict, without building.",
    "capture": "Run the project, and record the tools that a scan cannot prove.",
    "check": "Lint the tools of any SOURCE.",
    "export": "Print the tools of any SOURCE as a contract, or for MCP or a provider's API.",
    "verify": "Check that a wheel's contract is present, unedited and true to its code.",
    "diff": "Grade the changes between two SOURCEs, and fail on a breaking one.",
    "serve": "Offer an installed package's marked tools as an MCP server.",
    "tools": "List the tools of any SOURCE with their origins and token costs, and lint them.",
    "pick": "Rank the tools of any SOURCE for a query.",
    "eval": "Measure which tools a model confuses.",
    "fix": "Rewrite the descriptions of confused tools, and keep what is proved to help.",
    "compare": "Name the cheapest model that picks tools as well as the best.",
    "explain": "Say what a rule finds, with examples.",
    "build": "Collect tools into _build/tools.json, without checks.",
}
_BARE = ""
"""The name under which `toollint SOURCE` runs."""


def _load(name: str) -> click.Command:
    command: click.Command = import_module(f"toollint.cli.{name or 'bare'}").command
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[str, click.Command, list[str]]:
        name, rest = (args[0], args[1:]) if args[0] in COMMANDS else (_BARE, args)
        return name, _load(name), rest

    def invoke(self, ctx: click.Context) -> Any:
        console.tolerate_narrow_encodings()
        try:
            return super().invoke(ctx)
        except InputError as error:
            console.remark(str(error), label="error")
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            ctx.exit(130)
        except Exception:  # Python would exit with 1, which here means that the tools have errors.
            import traceback

            console.remark(traceback.format_exc())
            console.remark("toollint itself failed. Please report this, with the text above.", label="error")
        raise click.exceptions.Exit(2)


@click.group(
    "toollint",
    cls=_Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]... | SOURCE...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@options.src
@options.linting
@options.threshold
@options.servers
@click.version_option(package_name="toollint-build", message="toollint %(version)s")
@click.pass_context
def main(ctx: click.Context, /, **values: Any) -> None:
    """Check the definitions of an AI agent's tools, without running their code.

    With no command: collect the tools of this project, write _build/tools.json and lint them.

    A SOURCE is a project or source folder, a .py file, a wheel, an installed package, a JSON or NDJSON tool list
    (- for standard input), an OpenAPI document, an MCP config, URL or client, or file.py:TOOLS. MCP configs and
    file.py:TOOLS do run code. Several are merged.

    Exit status: 0 clean or only warnings, 1 errors found, 2 could not run.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(_load(_BARE), **values)
        return
    given = {name: value for name, value in values.items() if ctx.get_parameter_source(name) != ParameterSource.DEFAULT}
    taken = {parameter.name for parameter in _load(ctx.invoked_subcommand).params}
    for option in ctx.command.params:
        # toollint 0.1.2's scripts may put the options of a lint before `build`, where they change nothing.
        if option.name in given.keys() - taken and ctx.invoked_subcommand != "build":
            raise click.UsageError(f"{option.opts[0]} does not apply to `toollint {ctx.invoked_subcommand}`.")
    ctx.default_map = {ctx.invoked_subcommand: given}
