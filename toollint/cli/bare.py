"""`toollint` with no command."""

from typing import Any

import click

from toollint.cli import COMMANDS, options, steps, verdict
from toollint.sources.resolve import SourceNotFound


class _Context(click.Context):
    @property
    def command_path(self) -> str:
        return super().command_path.rstrip()  # This command has no name to add.


class _Command(click.Command):
    context_class = _Context


@click.command(cls=_Command)
@options.sources
@options.src
@options.linting
@options.threshold
@options.servers
def command(sources: tuple[str, ...], src: str | None, **values: Any) -> None:
    """Collect the tools of each SOURCE, or of this project, write _build/tools.json and lint them."""
    try:
        resolved = steps.gather(sources, src)
    except SourceNotFound as error:
        import difflib

        if sources and (nearest := difflib.get_close_matches(sources[0], COMMANDS, n=1)):
            raise click.UsageError(
                f"No command or source named {sources[0]!r}. Did you mean {nearest[0]!r}?"
            ) from error
        raise
    built = steps.write_tool_list(resolved.catalog)
    verdict.check(resolved, verdict.LintOptions.of(values), heading=built)
