"""Every lister, and those of the agent frameworks that need only a few lines.

Each follows the scan's conventions, so that what is listed and what is scanned compare equal.
"""

from collections import Counter
from importlib import import_module
from typing import Any

from .listing import Json, Lister, Listing, NotListable, comes_from, innermost, is_a, leave_out
from .markers import MARKERS, SPECS
from .pydantic_ai import PYDANTIC_AI
from .servers import FASTMCP, MCP


def _source(tool: Any, package: str, *attributes: str) -> Any:
    """Return the user's function behind a tool, or else the tool if its class is the user's."""
    function = next(filter(None, (getattr(tool, name, None) for name in attributes)), None)
    return function or (None if comes_from(tool, package) else tool)


def _add_function(sent: Json, source: object, listing: Listing) -> None:
    listing.add(sent["name"], sent.get("description"), sent.get("parameters"), source)


def _langchain_tool(tool: Any, listing: Listing) -> None:
    source = _source(tool, "langchain_core", "func", "coroutine")
    if not comes_from(innermost(source), "langchain.agents.middleware"):
        sent = import_module("langchain_core.utils.function_calling").convert_to_openai_tool(tool)
        _add_function(sent.get("function", sent), source, listing)


def _langgraph_graph(graph: Any, listing: Listing) -> list[Any]:
    name = getattr(graph, "name", None)
    listing.server = None if name == "LangGraph" else name
    nodes = (getattr(node, "bound", None) or getattr(node, "runnable", None) for node in graph.nodes.values())
    return [held for node in nodes for held in _tool_holders(node)]


def _tool_holders(runnable: Any) -> list[Any]:
    """Look inside retries, fallbacks and pipes for tool nodes and subgraphs."""
    if is_a(runnable, "langgraph:ToolNode") or is_a(runnable, "langgraph:Pregel"):
        return [runnable]
    inner = [getattr(runnable, "bound", None), getattr(runnable, "runnable", None), *getattr(runnable, "steps", ())]
    return [held for each in inner if each is not None for held in _tool_holders(each)]


def _langchain_binding(binding: Any, listing: Listing) -> list[Any]:
    return [*binding.kwargs.get("tools", ()), *_tool_holders(binding.bound)]


LANGCHAIN = Lister(
    "langchain",
    tools={"langchain_core:BaseTool": _langchain_tool},
    toolsets={
        "langchain_core:BaseToolkit": lambda toolkit, _: toolkit.get_tools(),
        "langchain_core:RunnableBinding": _langchain_binding,
        "langgraph:ToolNode": lambda node, _: node.tools_by_name,
    },
    agents={"langgraph:Pregel": _langgraph_graph, "langgraph:StateGraph": _langgraph_graph},
)


def _openai_tool(tool: Any, listing: Listing) -> None:
    if tool.is_enabled is not False:  # A function here decides for each run, so the tool may be sent.
        listing.add(tool.name, tool.description, tool.params_json_schema, _source(tool, "agents", "__wrapped__"))


def _openai_agent(agent: Any, listing: Listing) -> Any:
    listing.server = agent.name
    return agent.tools


_OPENAI_HOSTED = (
    *("ApplyPatch", "CodeInterpreter", "Computer", "Custom", "FileSearch", "HostedMCP", "ImageGeneration"),
    *("LocalShell", "ProgrammaticToolCalling", "Shell", "ToolSearch", "WebSearch"),
)
OPENAI_AGENTS = Lister(
    "openai-agents",
    tools={"agents.tool:FunctionTool": _openai_tool} | {f"agents.tool:{it}Tool": leave_out for it in _OPENAI_HOSTED},
    agents={"agents.agent:AgentBase": _openai_agent},
)


def _anthropic_tool(tool: Any, listing: Listing) -> None:
    sent = tool.to_dict()
    listing.add(sent["name"], sent.get("description"), sent["input_schema"], tool.func)


ANTHROPIC = Lister(
    "anthropic",
    tools={
        "anthropic:BaseFunctionTool": _anthropic_tool,
        "anthropic:BetaBuiltinFunctionTool": leave_out,
        "anthropic:BetaAsyncBuiltinFunctionTool": leave_out,
    },
)


def _crewai_tool(tool: Any, listing: Listing) -> None:
    """Describe it as it is before a provider's strict conversion."""
    if comes_from(tool, "crewai_tools") or comes_from(tool, "crewai.tools.agent_tools"):
        return
    name = import_module("crewai.utilities.string_utils").sanitize_tool_name(tool.name)
    schema = tool.args_schema and {
        key: each for key, each in tool.args_schema.model_json_schema().items() if key not in ("title", "description")
    }
    listing.add(name, tool.description, schema, _source(tool, "crewai", "func"))


def _crewai_agent(agent: Any, listing: Listing) -> Any:
    listing.server = agent.role
    return agent.tools


def _crewai_crew(crew: Any, listing: Listing) -> list[Any]:
    listing.server = crew.name
    return [*crew.agents, *crew.tasks]


CREWAI = Lister(
    "crewai",
    tools={"crewai:BaseTool": _crewai_tool, "crewai:CrewStructuredTool": _crewai_tool},
    toolsets={"crewai:Task": lambda task, _: task.tools},
    agents={"crewai:BaseAgent": _crewai_agent, "crewai:LiteAgent": _crewai_agent, "crewai:Crew": _crewai_crew},
)


def _llama_tool(tool: Any, listing: Listing) -> None:
    sent = tool.metadata.to_openai_tool(skip_length_check=True)["function"]
    _add_function(sent, _source(tool, "llama_index", "real_fn"), listing)


def _llama_agent(agent: Any, listing: Listing) -> Any:
    if agent.tool_retriever is not None:
        raise NotListable("it retrieves its tools for each message. Name the list that its retriever was made from")
    listing.server = agent.name
    return agent.tools


LLAMA_INDEX = Lister(
    "llama-index",
    tools={"llama_index:BaseTool": _llama_tool},
    toolsets={"llama_index:BaseToolSpec": lambda spec, _: spec.to_tool_list()},
    agents={
        "llama_index:BaseWorkflowAgent": _llama_agent,
        "llama_index:AgentWorkflow": lambda workflow, _: workflow.agents,
    },
)

_ADK_WRAPPERS = ("FunctionTool", "AgentTool", "NodeTool", "RestApiTool", "McpTool")
"""ADK's own classes whose definitions come from its user."""


def _adk_tool(tool: Any, listing: Listing) -> None:
    source = _source(tool, "google.adk", "func")
    is_wrapper = any(is_a(tool, f"google.adk:{name}") for name in _ADK_WRAPPERS)
    is_built_in = comes_from(tool, "google.adk") and (not is_wrapper or comes_from(innermost(source), "google.adk"))
    if is_built_in or (declared := tool._get_declaration()) is None:
        return
    schema = getattr(declared, "parameters_json_schema", None)
    if schema is None and declared.parameters:
        schema = declared.parameters.json_schema.model_dump(mode="json", by_alias=True, exclude_none=True)
    listing.add(declared.name, declared.description, schema or None, source)


def _adk_toolset(toolset: Any, listing: Listing) -> Any:
    return listing.wait(getattr(toolset, "get_tools_with_prefix", toolset.get_tools)())


def _adk_agent(agent: Any, listing: Listing) -> list[Any]:
    """Avoid `canonical_tools`, which makes the agent's model and passes over a toolset that fails."""
    listing.server = agent.name
    wrap = import_module("google.adk.tools").FunctionTool
    tools = [
        wrap(each) if callable(each) and not is_a(each, "google.adk:BaseTool") else each
        for each in getattr(agent, "tools", ())
    ]
    return [*tools, *agent.sub_agents]


GOOGLE_ADK = Lister(
    "google-adk",
    tools={"google.adk:BaseTool": _adk_tool},
    toolsets={"google.adk:BaseToolset": _adk_toolset},
    agents={"google.adk:BaseAgent": _adk_agent, "google.adk:App": lambda app, _: [app.root_agent]},
)


def _smolagents_tool(tool: Any, listing: Listing) -> None:
    if not comes_from(tool, "smolagents.default_tools"):
        sent = import_module("smolagents.models").get_tool_json_schema(tool)["function"]
        _add_function(sent, tool.forward if comes_from(tool, "smolagents") else tool, listing)


def _smolagents_agent(agent: Any, listing: Listing) -> Any:
    listing.server = agent.name
    return agent.tools


SMOLAGENTS = Lister(
    "smolagents",
    tools={"smolagents:Tool": _smolagents_tool},
    toolsets={"smolagents:ToolCollection": lambda collection, _: collection.tools},
    agents={"smolagents:MultiStepAgent": _smolagents_agent},
)


def _strands_tool(tool: Any, listing: Listing) -> None:
    source = _source(tool, "strands", "_tool_func")
    if not any(comes_from(innermost(source), package) for package in ("strands", "strands_tools")):
        spec = tool.tool_spec
        schema = spec["inputSchema"]
        listing.add(spec["name"], spec.get("description"), schema.get("json", schema), source)


def _strands_agent(agent: Any, listing: Listing) -> Any:
    listing.server = agent.name
    return agent.tool_registry.dynamic_tools | agent.tool_registry.registry


STRANDS = Lister(
    "strands",
    tools={"strands:AgentTool": _strands_tool},
    toolsets={"strands:ToolProvider": lambda provider, listing: listing.wait(provider.load_tools())},
    agents={"strands:Agent": _strands_agent, "strands:BidiAgent": _strands_agent},
)


def _kernel_function(function: Any, listing: Listing, *, keeps_prefix: bool = False) -> None:
    method = getattr(function, "method", None)
    if not comes_from(method, "semantic_kernel.core_plugins"):
        calling = import_module("semantic_kernel.connectors.ai.function_calling_utils")
        sent = calling.kernel_function_metadata_to_function_call_format(function.metadata)["function"]
        _add_function(sent if keeps_prefix else sent | {"name": function.name}, method, listing)


def kernel_method(method: Any, listing: Listing) -> None:
    _kernel_function(import_module("semantic_kernel.functions").KernelFunction.from_method(method), listing)


def _kernel_plugin(plugin: Any, listing: Listing) -> Any:
    listing.server = plugin.name
    return plugin.functions


def _kernel(kernel: Any, listing: Listing) -> None:
    """The scan cannot know a plugin's prefix, so a name has it only where two plugins share that name."""
    functions = [each for plugin in kernel.plugins.values() for each in plugin.functions.values()]
    uses = Counter(each.name for each in functions)
    for each in functions:
        _kernel_function(each, listing, keeps_prefix=uses[each.name] > 1)


def _kernel_agent(agent: Any, listing: Listing) -> None:
    listing.server = agent.name
    _kernel(agent.kernel, listing)


SEMANTIC_KERNEL = Lister(
    "semantic-kernel",
    tools={"semantic_kernel:KernelFunction": _kernel_function},
    toolsets={"semantic_kernel:KernelPlugin": _kernel_plugin},
    agents={"semantic_kernel:Kernel": _kernel, "semantic_kernel:Agent": _kernel_agent},
)

LISTERS = (
    *(MARKERS, SPECS, MCP, FASTMCP, LANGCHAIN, OPENAI_AGENTS, PYDANTIC_AI, ANTHROPIC),
    *(CREWAI, LLAMA_INDEX, GOOGLE_ADK, SMOLAGENTS, STRANDS, SEMANTIC_KERNEL),
)
