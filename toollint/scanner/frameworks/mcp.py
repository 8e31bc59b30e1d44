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
    Lookup,
    Middleware,
    Names,
    Remove,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.frameworks.mcp_fields import check_function, with_mcp_fields
from toollint.scanner.frameworks.mcp_outputs import output_schema, untitled
from toollint.scanner.frameworks.mcp_results import with_refused_results

_TITLED = Dialect(
    framework="mcp",
    injected=Injected(optional_types=("mcp.Context",), markers=("mcp.Resolve",)),
    args="plain",
    kwargs="plain",
    refuses_underscore=True,
    reserved="model_config",
    raises="InvalidSignature",
    evaluates_annotations=True,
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
    if getattr(request.site.node, "attr", None) == "tool":
        raise RefusedError("TypeError", "the decorator is not called", f"Write `@{request.site.code}()`.", request.site)
    check_function(request, is_sdk=True)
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
_ABOUT = "name version title description instructions website_url icons"
LOW_LEVEL_INERT = Names(
    f"{_ABOUT} run *resource* *prompt* call_tool completion *notification* set_logging_level request_context "
    "create_initialization_options get_capabilities experimental server_info* session_manager *_app cache_hints "
    "lifespan get_tool_input_schema"
)
_SERVER = ServerClass(
    positional=("name", "instructions"),
    methods={
        "tool": FromFunction(define=_define_function, positional=_OPTIONS, returns_function=True),
        "add_tool": replace(_CALL, returns_nothing=True),
        "remove_tool": Remove(),
        "get_tool": Lookup(),
        "list_tools": Lookup(list),
    },
    takes=_CALL,
    parts=("_tool_manager",),
    inner=dict.fromkeys(("_mcp_server", "_lowlevel_server"), LOW_LEVEL_INERT),
    keywords=Names(
        f"{_ABOUT} tools lifespan auth* token_verifier event_store retry_interval debug log_level host port *_path "
        "json_response stateless_http max_* session_idle_timeout warn_on_* dependencies *_security resources "
        "cache_hints subscriptions"
    ),
    inert=Names(
        f"{_ABOUT} run* *_app *resource* *prompt* call_tool completion custom_route _custom_starlette_routes "
        "get_context dependencies *session_manager settings _token_verifier _auth_server_provider"
    ),
    deciding=Names("add_tool remove_tool *list_tools _setup_handlers _tools middleware extensions"),
    middleware=Middleware(("__call__",)),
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
    versions=("1.0", "1.10", "1.19", "1.30", "2.0", "2.1", "2.3", "2.4", "2.4.1"),
    tool_options=Names("title annotations icons meta _meta structured_output execution"),
    tool_inert=Names("model_dump* run"),
    tool_deciding=Names("parameters fn_metadata"),
    symbols={
        "FastMCP": _SERVER,
        "MCPServer": replace(_SERVER, positional=("name", "title", "description", "instructions")),
        "Server": ServerClass(
            positional=("name", "version", "instructions"),
            methods={"list_tools": _LISTING},
            is_low_level=True,
            keywords=Names(f"{_ABOUT} lifespan on_* cache_hints get_tool_input_schema"),
            inert=LOW_LEVEL_INERT,
            deciding=Names("list_tools *request_handler* _handle_request middleware extensions"),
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
