"""The manuals of the rules that judge whether a wheel can start. Each example is `garden/__init__.py`."""

_SERVER = '''server = {}("garden")

    @server.tool()
    def count_snails() -> int:
        """Count the snails in the beer trap beside the lettuce bed."""'''

MANUALS = {
    "incompatible_framework": f"""The framework version that an install gets lacks something that the code uses.

    That version is the newest that the requirements admit, with the caps that known frameworks put on each other. A
    lock file and `framework-versions` do not count, since an install from the wheel reads neither. The finding names
    the requirement to write. It is an error where the line is [sure to run](build-hooks.md#a-wheel-that-cannot-start),
    and otherwise a warning. A use behind `try`, `TYPE_CHECKING` or a test of the version is left alone.

    It also reports a release of mcp or fastmcp that cannot be imported with the newest Pydantic, or the newest mcp,
    that the requirements admit.

    With:

    ```toml
    dependencies = ["mcp>=1.10"]
    ```

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP

    {_SERVER.format("FastMCP")}
    ```

    Good:

    ```python
    try:
        from mcp.server.mcpserver import MCPServer
    except ImportError:
        from mcp.server.fastmcp import FastMCP as MCPServer

    {_SERVER.format("MCPServer")}
    ```
    """,
    "unshipped_module": """Shipped code imports a module of the package that the wheel lacks.

    It works in the source tree and fails once installed. Have the backend ship the module, or remove the import. It
    is an error where the import is [sure to run](build-hooks.md#a-wheel-that-cannot-start), and otherwise a warning.
    A module that a build step may generate or compile, or that another distribution may add to a shared namespace,
    is left alone. In these examples `garden/` holds `traps.py` and `beds.py`.

    With:

    ```toml
    [tool.hatch.build.targets.wheel]
    exclude = ["traps.py"]
    ```

    Bad:

    ```python
    from toollint import tool
    from garden import traps

    @tool
    def count_snails() -> int: ...
    ```

    Good:

    ```python
    from toollint import tool
    from garden import beds

    @tool
    def count_snails() -> int: ...
    ```
    """,
    "low_framework_floor": f"""The oldest framework version that the requirements admit is too old for the code.

    It lacks a module, name, method or keyword that the code uses, or it would drop parameter descriptions that the
    contract has: fastmcp reads them from a docstring only since 3.2.4, and from a plain string in `Annotated` since
    2.11. A fresh install gets a newer version, but one beside other packages may not. It is a warning, which names
    the lower bound to write.

    With:

    ```toml
    dependencies = ["mcp>=1.2,<2"]
    ```

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP
    from mcp.types import ToolAnnotations

    {_SERVER.format("FastMCP")}
    ```

    Good:

    ```python
    from mcp.server.fastmcp import FastMCP

    {_SERVER.format("FastMCP")}
    ```
    """,
}
