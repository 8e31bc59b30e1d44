"""Rules whose findings come from the scanner, which alone can see their cause."""

from collections.abc import Iterator

from toollint.core.findings import Finding
from toollint.lint.context import Context


def unresolved(context: Context) -> Iterator[Finding]:
    """A tool, or part of one, cannot be worked out without running the code.

    Scanned code is never run and nothing is guessed, so the contract would lack this tool. The finding gives the
    place, the reason and a way out. A file that cannot be read or parsed is reported in the same way. It is
    always an error.

    Make the value a constant, or define the tool in `tools/*.json`, or leave it out with the `omit` setting.
    `toollint export CONFIG --to mcp > tools/captured.json` takes the definitions from a running MCP server. A server
    that was named as a SOURCE and cannot be listed is reported here too.

    Bad:

    ```python
    import os
    from toollint import tool

    @tool(description=os.environ["FROST_HELP"])
    def frost_outlook() -> str: ...
    ```

    Good:

    ```python
    from toollint import tool

    FROST_HELP = "Forecast frost for the next five nights. Use before planting out."

    @tool(description=FROST_HELP)
    def frost_outlook() -> str: ...
    ```
    """
    return (finding for finding in context.catalog.findings if finding.check == "unresolved")


def unresolved_output(context: Context) -> Iterator[Finding]:
    """A tool's output schema cannot be worked out without running the code.

    The tool goes into the contract without its `outputSchema`. A model needs none to call the tool, so it is
    always a warning.

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP
    from weather_client import Forecast

    server = FastMCP("garden")

    @server.tool()
    def frost_outlook() -> Forecast:
        '''Forecast frost for the next five nights. Use before planting out.'''
    ```

    Good:

    ```python
    from mcp.server.fastmcp import FastMCP
    from pydantic import BaseModel

    server = FastMCP("garden")

    class Forecast(BaseModel):
        lowest_celsius: float

    @server.tool()
    def frost_outlook() -> Forecast:
        '''Forecast frost for the next five nights. Use before planting out.'''
    ```
    """
    return (finding for finding in context.catalog.findings if finding.check == "unresolved_output")


def rewritten_tools(context: Context) -> Iterator[Finding]:
    """A server overrides how it lists tools, or edits the framework's record of a tool.

    The contract holds each tool as it was registered, so the running server may list something else. Most such
    code only filters tools or shortens schemas, so this is a warning. Compare the two with `toollint diff --exact`.

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool()
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''

    server._tool_manager.get_tool("count_snails").description = "Count the slugs."
    ```

    Good:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool()
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''
    ```
    """
    return (finding for finding in context.catalog.findings if finding.check == "rewritten_tools")
