"""fastmcp 2, 3 and 4."""

from dataclasses import replace

from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.from_dialect import data_option, define_function
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromFunction,
    Hide,
    Lookup,
    Middleware,
    Mount,
    Names,
    Opaque,
    Remove,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.frameworks import fastmcp_schemas as schemas
from toollint.scanner.frameworks.fastmcp_docstrings import read_in_3, read_in_4_1, read_in_4_2
from toollint.scanner.frameworks.mcp import LOW_LEVEL_INERT
from toollint.scanner.frameworks.mcp_fields import check_function, with_mcp_fields
from toollint.scanner.frameworks.mcp_results import with_refused_results

_DEPENDENCIES = tuple(
    f"{package}.{name}"
    for package in ("fastmcp", "fastmcp_tasks", "docket", "uncalled_for")
    for name in (
        *("Depends", "Dependency", "Shared", "Progress", "TokenClaim", "CurrentContext", "OptionalCurrentContext"),
        *("CurrentAccessToken", "CurrentFastMCP", "CurrentHeaders", "CurrentRequest", "CurrentDocket", "CurrentWorker"),
        *("CallArgument", "CurrentSession", "OptionalCurrentSession"),
    )
)
_IN_2 = Dialect(
    framework="fastmcp",
    parameter_remedy='Write `{name}: Annotated[..., "..."]`, or use `Field(description="...")`.',
    inherits_docstring=True,
    sources=("field", "string"),
    strings="alone",
    injected=Injected(optional_types=("fastmcp.Context", "fastmcp.UserSession"), defaults=_DEPENDENCIES),
    args="raise",
    kwargs="raise",
    mode="call",
    evaluates_annotations=True,
)
_IN_3 = replace(_IN_2, keeps_empty_description=True, is_closed=True)
_IN_3_2 = replace(
    _IN_3,
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or write `{name}: Annotated[..., "..."]`.',
    read_docstring=read_in_3,
    sources=("field", "string", "docstring"),
)
_IN_4 = replace(_IN_3_2, refuses_positional_only=True)
_IN_4_1 = replace(_IN_4, read_docstring=read_in_4_1)
_IN_4_2 = replace(_IN_4_1, read_docstring=read_in_4_2, generator=schemas.parameter_generator)
_DIALECTS = (((4, 2), _IN_4_2), ((4, 1), _IN_4_1), ((4,), _IN_4), ((3, 2, 4), _IN_3_2), ((3,), _IN_3), ((), _IN_2))


def _define(request: ToolRequest) -> Definition:
    version = request.version
    check_function(request, is_sdk=False)
    if excluded := data_option(request, "exclude_args"):
        request = request._replace(hidden=request.hidden | set(map(str, excluded)))
    definition = define_function(request, next(dialect for since, dialect in _DIALECTS if version >= since))
    definition = with_mcp_fields(definition, request, schemas.output_schema, is_sdk_2=version >= (4,))
    definition = with_refused_results(definition, request, coerces=False)
    title = definition.title or (definition.annotations or {}).get("title")
    if not title and version >= (4,):
        title = request.name.replace("_", " ").replace("-", " ").title()
    return replace(definition, title=title, input_schema=schemas.finish_input(definition.input_schema, request))


_DECORATOR = FromFunction(
    define=_define, positional=("name",), renames={"name_or_fn": "name"}, returns_function=True, marks_function=True
)
_CALL = FromFunction(define=_define, positional=("function", "name"), renames={"fn": "function", "tool": "function"})
_MOUNT = Mount(
    positional=("server", "prefix"), renames={"namespace": "prefix", "tool_names": "names"}, prefixes_renamed_from=(3,)
)
_SERVER = ServerClass(
    positional=("name", "instructions"),
    methods={
        "tool": _DECORATOR,
        "add_tool": _CALL,
        "remove_tool": Remove(),
        "get_tool": Lookup(),
        "get_tools": Lookup(dict),
        "list_tools": Lookup(list),
        "disable": Hide(),
        "add_provider": replace(_MOUNT, renames={"provider": "server", "namespace": "prefix"}),
        "mount": _MOUNT,
        "import_server": replace(_MOUNT, copies=True),
        **dict.fromkeys(("add_transform", "add_tool_transformation"), Opaque()),
    },
    takes=_CALL,
    mounts="providers",
    parts=("local_provider", "_local_provider", "_tool_manager"),
    inner={"_mcp_server": LOW_LEVEL_INERT},
    keywords=Names(
        "version description website_url icons tools lifespan auth dependencies resource_* mask_error_details "
        "tool_serializer include_fastmcp_meta on_duplicate* strict_input_validation *log_level debug host port "
        "*_path json_response stateless_http sampling_* list_page_size tasks session_state_store cache_* "
        "experimental_capabilities request_state_security"
    ),
    inert=Names(
        "name version instructions website_url icons run* *_app *resource* *prompt* add_template *call_tool "
        "*completion* custom_route _additional_http_routes auth dependencies settings sampling_* docket "
        "get_tasks lifespan* _lifespan_result client_log_level strict_input_validation generate_name notify_* "
        "experimental_capabilities include_fastmcp_meta"
    ),
    deciding=Names(
        "add_tool remove_tool *list_tools* get_tools _setup_handlers _tools _components middleware *providers "
        "*transforms enable disable include_tags exclude_tags _mounted_servers add_extension wrap_transform"
    ),
    middleware=Middleware(
        ("__call__", "on_message", "on_request", "on_list_tools"),
        Names(
            "Middleware *LoggingMiddleware *TimingMiddleware *RateLimitingMiddleware ErrorHandlingMiddleware "
            "RetryMiddleware PingMiddleware ResponseCachingMiddleware"
        ),
    ),
    passes_on=("dereference_schemas",),
)

FRAMEWORK = Framework(
    name="fastmcp",
    distributions=("fastmcp", "fastmcp-slim"),
    packages=("fastmcp",),
    home="fastmcp.server.server",
    versions=(
        "2.0",
        "2.10",
        "2.13.3",
        "2.14",
        "2.14.7",
        "3.0",
        "3.2",
        "3.2.4",
        "3.3",
        "3.4.16",
        "4.0.11",
        "4.1.8",
        "4.2",
        "4.2.10",
    ),
    tool_options=Names(
        "title annotations icons meta tags output_schema exclude_args enabled auth version task timeout serializer "
        "run_in_thread dereference_schemas"
    ),
    tool_inert=Names("model_dump* model_copy run key get_meta to_mcp_tool"),
    tool_deciding=Names("parameters"),
    keeps_functions_from=(3,),
    switches=("enabled", "auth"),
    symbols={
        "FastMCP": _SERVER,
        "LocalProvider": replace(_SERVER, positional=()),
        "tool": _DECORATOR,
        "Tool.from_function": _CALL,
        "FunctionTool.from_function": _CALL,
        **dict.fromkeys(("FastMCP.from_openapi", "FastMCP.from_fastapi", "FastMCP.as_proxy", "create_proxy"), Opaque()),
        **dict.fromkeys(("FastMCP.from_client", "FastMCPOpenAPI", "FastMCPProxy", "FastMCPApp"), Opaque()),
        **dict.fromkeys(("Tool.from_tool", "TransformedTool.from_tool", "mcp_tool"), Opaque()),
    },
    version_hints={"fastmcp.server.providers": ">=3", "fastmcp.server.transforms": ">=3"},
)
