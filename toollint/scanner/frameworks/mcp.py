"""The mcp SDK: `FastMCP` in version 1, `MCPServer` in 2, and the `Tool(...)` lists of a low-level server."""

from dataclasses import replace

from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.from_dialect import data_option, define_function, option
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromFields,
    FromFunction,
    Json,
    ListHandler,
    Remove,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.frameworks.mcp_fields import with_mcp_fields
from toollint.scanner.frameworks.mcp_outputs import output_schema, untitled
from toollint.scanner.frameworks.mcp_results import with_refused_results

_TITLED = Dialect(
    framework="mcp",
    injected=Injected(optional_types=("mcp.Context",), markers=("mcp.Resolve",)),
    args="plain",
    kwargs="plain",
    refuses_underscore=True,
    untyped={"title": "{name}", "type": "string"},
    root_title="{function}Arguments",
)
_UNTITLED = replace(_TITLED, untyped={"type": "string"}, root_title=None, generator=untitled)
_LISTED = Dialect(
    framework="mcp",
    description_remedy='Pass `description="..."`.',
    parameter_remedy='Give `{name}` a `"description"` in the schema, or `Field(description="...")` in its model.',
    schema_option="input_schema",
)


def _define_function(request: ToolRequest) -> Definition:
    definition = define_function(request, _UNTITLED if request.version >= (2, 4) else _TITLED)
    definition = with_mcp_fields(definition, request, output_schema, is_sdk_2=request.version >= (2,))
    return with_refused_results(definition, request, coerces=True)


def _define_listed(request: ToolRequest) -> Definition:
    if option(request, "input_schema") is None:
        raise UnprovedError("it is given no input schema", request.site)
    return with_mcp_fields(define_function(request, _LISTED), request, _listed_output, is_sdk_2=request.version >= (2,))


def _listed_output(request: ToolRequest) -> Json | None:
    schema = data_option(request, "output_schema")
    return schema if isinstance(schema, dict) else None


_OPTIONS = ("name", "title", "description", "annotations", "icons", "meta", "structured_output")
_CALL = FromFunction(define=_define_function, positional=("function", *_OPTIONS), renames={"fn": "function"})
_SERVER = ServerClass(
    positional=("name", "instructions"),
    methods={
        "tool": FromFunction(define=_define_function, positional=_OPTIONS, returns_function=True),
        "add_tool": _CALL,
        "remove_tool": Remove(),
    },
    parts=("_tool_manager",),
)
_TOOL = FromFields(
    define=_define_listed, renames={"inputSchema": "input_schema", "outputSchema": "output_schema"}, is_served=True
)
_LISTING = ListHandler(item=_TOOL, envelope="ListToolsResult", option="on_list_tools")

FRAMEWORK = Framework(
    name="mcp",
    distributions=("mcp",),
    packages=("mcp", "mcp_types"),
    home="mcp.server.lowlevel.server",
    versions=("1.0", "1.10", "1.30", "2.0", "2.1", "2.3", "2.4", "2.4.1"),
    symbols={
        "FastMCP": _SERVER,
        "MCPServer": replace(_SERVER, positional=("name", "title", "description", "instructions")),
        "Server": ServerClass(
            positional=("name", "version", "instructions"), methods={"list_tools": _LISTING}, is_low_level=True
        ),
        "Tool": _TOOL,
        "Tool.model_validate": replace(_TOOL, takes_dict=True),
        "Tool.from_function": replace(_CALL, positional=("function", "name", "title", "description")),
    },
    version_hints={
        "mcp.server.fastmcp": "<2",
        "mcp.server.FastMCP": "<2",
        "mcp.server.mcpserver": ">=2",
        "mcp.server.MCPServer": ">=2",
        "mcp_types": ">=2",
    },
)
