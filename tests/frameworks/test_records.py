"""Hold each framework's record against its real classes, for whichever frameworks are installed."""

import importlib
import inspect
from fnmatch import fnmatchcase
from importlib.metadata import version

import pytest
from pydantic import BaseModel

from tests.marks import needs_3_11
from toollint.scanner.definition.record import Names, ServerClass, Way
from toollint.scanner.frameworks import FRAMEWORKS

# The framework, the module and name of a server, and the names whose use is left as an error on purpose.
SERVERS = [
    ("mcp", "mcp.server.fastmcp", "FastMCP", ""),
    ("mcp", "mcp.server.mcpserver", "MCPServer", ""),
    ("mcp", "mcp.server", "Server", "*_method"),
    ("fastmcp", "fastmcp", "FastMCP", "from_* as_proxy *_transformation* get_app_tool get_tool_by_hash"
     " provider_error_strategy required_extensions"),
    ("pydantic-ai", "pydantic_ai", "Agent", "capabilities from_*"),
    ("pydantic-ai", "pydantic_ai", "FunctionToolset", "apply visit_and_replace *tool_for_tool_def docstring_format"
     " schema_generator"),
    ("openai-agents", "agents", "Agent", ""),
    ("langchain", "langchain.agents", "create_agent", ""),
    ("langchain", "langgraph.prebuilt", "create_react_agent", ""),
    ("langchain", "langgraph.prebuilt", "ToolNode", "as_tool tools_by_name *func*"
     " explode_args kwargs recurse tags trace*"),
    ("llama-index", "llama_index.core.agent.workflow", "FunctionAgent", "*_step *call_tool *_tool_*"
     " *_class events finalize *_run parse_* setup_agent serializer validate_tools workflow_name"),
    ("google-adk", "google.adk", "Agent", "DEFAULT_* config_type from_config set_default_* validate_*"),
]  # fmt: skip
# The same for what makes a tool: a dotted name below the module, which is also a key of the record.
TOOLS = [
    ("mcp", "mcp.server.fastmcp", "FastMCP.tool FastMCP.add_tool", ""),
    ("mcp", "mcp.server.mcpserver", "MCPServer.tool MCPServer.add_tool", ""),
    ("mcp", "mcp.types", "Tool", ""),
    ("fastmcp", "fastmcp", "FastMCP.tool", "app"),
    ("fastmcp", "fastmcp.tools", "FunctionTool.from_function", "metadata"),
    ("pydantic-ai", "pydantic_ai", "Agent.tool Agent.tool_plain FunctionToolset.add_function Tool", "function_schema"),
    ("openai-agents", "agents", "function_tool FunctionTool Agent.as_tool", ""),
    ("langchain", "langchain_core.tools", "tool StructuredTool StructuredTool.from_function create_retriever_tool", ""),
    ("anthropic", "anthropic", "beta_tool beta_async_tool", ""),
    ("crewai", "crewai.tools.base_tool", "tool Tool", "description_updated"),
    ("llama-index", "llama_index.core.tools", "FunctionTool.from_defaults ToolMetadata", ""),
    ("google-adk", "google.adk.tools", "FunctionTool LongRunningFunctionTool", ""),
    ("smolagents", "smolagents", "tool", ""),
    ("strands", "strands", "tool", ""),
    ("semantic-kernel", "semantic_kernel.functions", "kernel_function", ""),
]
# The same for the class of a tool object.
TOOL_OBJECTS = [
    ("mcp", "mcp.types", "Tool", "*putSchema *put_schema"),
    ("fastmcp", "fastmcp.tools", "FunctionTool", "fn from_* *able execution task_config return_type *docket KEY_PREFIX"
     " make_key coerce_task_arguments convert_result get_span_attributes"),
    ("pydantic-ai", "pydantic_ai", "Tool", "from_schema"),
    ("openai-agents", "agents", "FunctionTool", ""),
    ("langchain", "langchain_core.tools", "StructuredTool", "as_tool configurable_* from_function *lc_*"),
    ("anthropic", "anthropic.lib.tools", "BetaFunctionTool", ""),
    ("crewai", "crewai.tools.base_tool", "Tool", "description_updated from_langchain"),
    ("llama-index", "llama_index.core.tools", "FunctionTool", "metadata from_defaults extract_param_docs"),
    ("google-adk", "google.adk.tools", "FunctionTool", "*behavior check_* from_config process_llm_request title"
     " response_scheduling"),
    ("smolagents", "smolagents", "Tool", "from_* validate_arguments"),
    ("strands", "strands.tools.decorator", "DecoratedFunctionTool", "tool_spec"),
]  # fmt: skip
ONLY_IN_FASTMCP_2 = (
    "*_path _mounted_servers _tool_manager _tools debug dependencies exclude_tags get_tools host include_fastmcp_meta"
    " include_tags json_response port settings stateless_http tool_serializer"
)


def ids(rows):
    return [f"of_{name.replace('-', '_')}:{module}" for name, module, *_ in rows]


def real(module, dotted):
    try:
        found = importlib.import_module(module)
    except ImportError:
        pytest.skip(f"{module} is not installed")
    for name in dotted.split("."):
        found = getattr(found, name)
    return found


def record_of(name, module, dotted):
    [framework] = [each for each in FRAMEWORKS if each.name == name]
    keys = [key for key in framework.symbols if f".{module}.{dotted}".endswith(f".{key}")]
    server, _, method = dotted.partition(".")
    if isinstance(framework.symbols.get(server), ServerClass) and method:
        return framework, framework.symbols[server].methods[method]
    return framework, framework.symbols[max(keys, key=len)]


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    named = {each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}
    return {name for name in named if name != "self" and not name.startswith("_")}


def attributes(cls):
    if not inspect.isclass(cls):
        return set()
    for arguments in ({}, {"name": "garden"}, {"tools": []}):
        try:
            return set(dir(cls(**arguments))) - set(dir(BaseModel))
        except (TypeError, ValueError, ImportError):
            continue
    return set(dir(cls)) - set(dir(BaseModel))


@pytest.mark.parametrize(("name", "module", "dotted", "loud"), SERVERS, ids=ids(SERVERS))
def test_every_name_of_a_server_is_classified(name, module, dotted, loud):
    cls, (_, record) = real(module, dotted), record_of(name, module, dotted)
    watched = f"{record.deciding} {loud} {'*middleware' if record.middleware else ''}"
    taken = Names(" ".join([*record.positional, *record.passes_on, record.keywords, record.mounts or "", watched]))
    assert sorted(each for each in keywords(cls) if each not in taken) == []
    known = Names(" ".join([*record.methods, *record.parts, record.inert, watched]))
    assert sorted(each for each in attributes(cls) if each[0] != "_" and each not in known) == []


@pytest.mark.parametrize(("name", "module", "names", "loud"), TOOLS, ids=ids(TOOLS))
def test_every_keyword_of_a_tool_is_classified(name, module, names, loud):
    for dotted in names.split():
        function, (framework, way) = real(module, dotted), record_of(name, module, dotted)
        assert isinstance(way, Way)
        taken = Names(" ".join(["name description", *way.positional, *way.renames, framework.tool_options, loud]))
        assert sorted(each for each in keywords(function) if each not in taken) == [], dotted


@pytest.mark.parametrize(("name", "module", "dotted", "loud"), TOOL_OBJECTS, ids=ids(TOOL_OBJECTS))
def test_every_attribute_of_a_tool_is_classified(name, module, dotted, loud):
    [framework] = [each for each in FRAMEWORKS if each.name == name]
    cls = real(module, dotted)
    found = (set(dir(cls)) - set(dir(BaseModel))) | set(getattr(cls, "model_fields", ()))
    known = Names(f"name description {framework.tool_options} {framework.tool_inert} {framework.tool_deciding} {loud}")
    assert sorted(each for each in found if each[0] != "_" and each not in known) == []


# For each record that serves several versions or classes, the names that each one lacks.
LACKS = {
    "mcp server": {
        "mcp.server.fastmcp.FastMCP 1": "_lowlevel_server cache_hints description extensions middleware resources"
        " subscriptions title",
        "mcp.server.mcpserver.MCPServer 2": "*_path _mcp_server _setup_handlers event_store get_context host port"
        " json_response max_* retry_interval session_idle_timeout stateless_http",
    },
    "mcp low-level server": {
        "mcp.server.Server 1": "*_app cache_hints description extensions get_tool_input_schema middleware on_* title"
        " server_info* session_manager",
        "mcp.server.Server 2": "_handle_request call_tool completion experimental list_tools request_context"
        " set_logging_level",
    },
    "fastmcp server": {
        "fastmcp.FastMCP 2": "*providers *transforms _components _local_provider add_extension add_provider cache_*"
        " add_transform client_log_level description disable docket enable experimental_capabilities get_tasks tasks"
        " list_page_size local_provider notify_* request_state_security session_state_store wrap_transform",
        "fastmcp.FastMCP 3": f"{ONLY_IN_FASTMCP_2} add_extension cache_* description notify_* request_state_security"
        " resource_*",
        "fastmcp.FastMCP 4": f"{ONLY_IN_FASTMCP_2} add_tool_transformation import_server sampling_*",
    },
}
RELATIVES = {
    "agents.Agent": [("agents.sandbox", "SandboxAgent")],
    "llama_index.core.agent.workflow.FunctionAgent": [("llama_index.core.agent.workflow", "ReActAgent")],
}


@pytest.mark.parametrize("versions", LACKS.values(), ids=LACKS)
def test_no_name_is_lacking_in_every_version(versions):
    assert set.intersection(*(set(each.split()) for each in versions.values())) == set()


@pytest.mark.parametrize(("name", "module", "dotted", "loud"), SERVERS, ids=ids(SERVERS))
@needs_3_11
def test_no_name_is_listed_that_the_server_lacks(name, module, dotted, loud):
    cls, (_, record) = real(module, dotted), record_of(name, module, dotted)
    others = [row[1:3] for row in SERVERS if row[0] == name == "langchain"] + RELATIVES.get(f"{module}.{dotted}", [])
    classes = [cls, *(real(*other) for other in others)]
    found = {each for one in classes for each in (*keywords(one), *attributes(one))}
    for part in (*record.parts, *record.inner):
        found |= set(dir(getattr(cls(name="garden"), part, None)))
    listed = " ".join([*record.methods, *record.parts, *record.inner, record.keywords, record.inert, record.deciding])
    missing = {each for each in listed.split() if not any(fnmatchcase(one, each) for one in found)}
    key = f"{module}.{dotted} {version(name).partition('.')[0]}" if record.is_mcp else None
    expected = next((each[key] for each in LACKS.values() if key in each), "")
    assert sorted(missing - set(expected.split())) == []
