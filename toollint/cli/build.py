"""`toollint build`."""

import click

from toollint.cli import console, options, steps


@click.command("build")
@options.sources
@options.src
@click.option("--quiet", is_flag=True, help="Print only what could not be read.")
@options.servers
def command(sources: tuple[str, ...], src: str | None, quiet: bool) -> None:
    """Collect the tools of each SOURCE, or of this project, into _build/tools.json, without checks.

    That file is toollint 0.1.2's tool list, not the contract that a wheel ships. The exit status is 1 if a tool
    had to be left out.
    """
    catalog = steps.gather(sources, src).catalog
    built = steps.write_tool_list(catalog)
    if not quiet:
        console.show(built)
    steps.conclude_unchecked(catalog.findings)
