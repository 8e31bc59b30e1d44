"""The manuals of the rules that have no check here, because the scanner, a source or the build reports them."""

FIXED_RULES = {
    "unresolved": "the contract would silently lack a tool. To leave one out on purpose, list it in `omit`",
    "rewritten_tools": "the server may list other tools than the contract has. Run `toollint capture`",
    "refused_signature": "the package would fail where it registers or calls the tool. Change the function",
    "stale_capture": "the contract would describe code that has changed. Run `toollint capture`",
    "no_tools": "there would be no contract to ship. Remove the build hook from a package that has no tools",
    "contract_placement": "the contract would have no place in the wheel. Choose one with `package`",
    "breaking_change": "the committed contract records what is accepted. Export it again, or drop `compatible-with`",
}
"""The rules that no setting, comment or baseline can silence, each with the reason and what to do instead."""

MANUALS = {
    "unresolved": """A tool, or part of one, cannot be worked out without running the code.

    Scanned code is never run and nothing is guessed, so the contract would lack this tool. The finding gives the
    place, the reason and a way out. A file that cannot be read or parsed is reported in the same way. It is
    always an error.

    Run `toollint capture` to record what the running code lists. Or make the value a constant, define the tool in
    `tools/*.json`, or leave it out with the `omit` setting.

    Also reported here are a JSON definition that disagrees with what the scan did prove or that the capture already
    has, a running server's export in `tools/`, and a server that was named as a SOURCE and cannot be listed.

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
    """,
    "refused_signature": """The framework raises an error for a tool's signature, or never passes an argument on.

    The finding says what is raised. It covers each Python that `requires-python` admits, so a tool that works on yours
    may still fail. It is always an error, and no capture, JSON definition or `omit` settles it, since the code would
    still fail. [Frameworks](frameworks.md#refused-signatures) lists the cases.

    Bad:

    ```python
    from fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool
    def water_beds(*beds: str) -> str:
        '''Water the named beds for ten minutes. Use in a dry spell.'''
    ```

    Good:

    ```python
    from fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool
    def water_beds(beds: list[str]) -> str:
        '''Water the named beds for ten minutes. Use in a dry spell.'''
    ```
    """,
    "unresolved_output": """A tool's output schema cannot be worked out without running the code.

    The tool goes into the contract without its `outputSchema`. A model needs none to call the tool, so it is
    always a warning. Run `toollint capture` to record the schema, or return a type that the package defines.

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
    """,
    "rewritten_tools": """A server may list something other than the tools that are registered with it.

    The package uses a part of the framework that the scan does not model, such as a transform, middleware that edits
    the list, a private attribute or an overridden method. Or it registers one name twice, or hands the server to code
    that is not followed. It is always an error. Run `toollint capture` to ship what the server lists.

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
    """,
    "unreached_tool": """A script starts the server, and nothing that it can reach registers this tool.

    Nothing imports the tool's module, or nothing calls the function that registers it, so clients never see the tool.
    The contract leaves it out and records its name among the omissions. It is a warning, since the code may be dead on
    purpose: delete it, or list the tool in `omit`. If something outside the package does load it, run
    `toollint capture`, and the tools that it lists go into the contract.

    Where the scan cannot be sure, as when a module's name is computed, it marks the tool `conditional` instead.
    A library's tools need no script, nor do those of a second server or of a `python -m` entry.

    With:

    ```toml
    [project.scripts]
    garden = "garden:main"
    ```

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden")

    def add_traps():
        @server.tool()
        def count_snails() -> int:
            '''Count the snails that were caught in the garden's traps last night.'''

    def main():
        server.run()
    ```

    Good:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden")

    def add_traps():
        @server.tool()
        def count_snails() -> int:
            '''Count the snails that were caught in the garden's traps last night.'''

    def main():
        add_traps()
        server.run()
    ```
    """,
    "stray_file": """A JSON file in `tools/` is not read, because it is no tool list or must not be published.

    Another program's manifest, such as `package.json`, is a warning. A definition that git ignores, or that the sdist's
    settings exclude, is an error in a build and in `validate`: to ship its tools would publish them, and to drop them
    would go unnoticed. Lower the rule to build without them. In these examples the file is in `tools/`.

    Bad:

    ```json
    {"name": "garden-scripts", "version": "1.0.0", "devDependencies": {"prettier": "^3"}}
    ```

    Good:

    ```json
    {"name": "count_snails", "description": "Count the snails that were caught in the garden's traps last night."}
    ```
    """,
    "no_tools": """The wheel defines no tool.

    A gate that checks nothing passes everything, so an empty contract is an error in a build and in `validate`. Check
    that the backend ships the module with the tools, and that the `include`, `exclude`, `frameworks` and `omit`
    settings let them through.

    Bad:

    ```python
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def count_snails() -> int:
        '''Count the snails that were caught in the garden's traps last night.'''
    ```
    """,
    "contract_placement": """The contract has no single place in the wheel, or another file has that place.

    `tools.json` goes in the wheel's top-level package. With several candidates, the `package` setting must name one
    that the wheel ships. A `tools.json` of your own is never overwritten: rename it, or choose another package. It is
    an error in a build and in `validate`. In these examples `garden/tools.json` is the author's own file.

    Bad:

    ```toml
    [tool.toollint]
    package = "garden"
    ```

    Good:

    ```toml
    [tool.toollint]
    package = "garden.agent"
    ```
    """,
    "breaking_change": """A tool has changed in a way that breaks the committed contract.

    The `compatible-with` setting names that contract, and changes are graded as `toollint diff` grades them. To accept
    a break, export the contract again. It is an error in a build and in `validate`. In these examples
    `released.json` has `count_snails`, without parameters.

    With:

    ```toml
    [tool.toollint]
    compatible-with = "released.json"
    ```

    Bad:

    ```python
    from toollint import tool

    @tool
    def count_snails(bed: str): ...
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def count_snails(bed: str | None = None): ...
    ```
    """,
}
