"""Pydantic AI. Its toolsets are asked as at the start of a run that has no `deps`, but no run is started."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from typing import Any

from .listing import Lister, Listing, Undescribed, is_a, origin_of, summary


def _tool(tool: Any, listing: Listing) -> None:
    _toolset(import_module("pydantic_ai.toolsets").FunctionToolset([tool]), listing)


def _definition(definition: Any, listing: Listing, source: object = None) -> None:
    listing.add(definition.name, definition.description, definition.parameters_json_schema, source)


def _agent(agent: Any, listing: Listing) -> None:
    while is_a(agent, "pydantic_ai:WrapperAgent"):
        agent = agent.wrapped
    # Only this private method applies the agent's `prepare_tools` and capabilities.
    takes_capability = "run_capability" in inspect.signature(agent._get_toolset).parameters
    options = {"run_capability": agent._root_capability} if takes_capability else {}
    _toolset(agent._get_toolset(output_toolset=None, **options), listing)
    listing.server = agent.name


def _toolset(toolset: Any, listing: Listing) -> None:
    listing.server = toolset.id
    listing.wait(_ask(toolset, listing))


async def _ask(toolset: Any, listing: Listing) -> None:
    model, usage = import_module("pydantic_ai.models.test").TestModel(), import_module("pydantic_ai.usage").RunUsage()
    context = import_module("pydantic_ai").RunContext(deps=None, model=model, usage=usage)
    if hasattr(toolset, "for_run"):
        toolset = await toolset.for_run(context)
    async with toolset:
        if hasattr(toolset, "for_run_step"):
            toolset = await toolset.for_run_step(context)
        leaves: list[Any] = []
        toolset.apply(leaves.append)
        tools = [tool for leaf in leaves if is_a(leaf, "pydantic_ai:FunctionToolset") for tool in leaf.tools.values()]
        with ExitStack() as undo:
            for tool in tools:
                if tool.prepare:
                    undo.callback(setattr, tool, "prepare", tool.prepare)
                    tool.prepare = _reporting(tool, tool.prepare, listing)
            served = await toolset.get_tools(context)
    # A tool keeps its validator through every prefix and renaming.
    functions = {id(tool.function_schema.validator): tool.function for tool in tools}
    for each in served.values():
        _definition(each.tool_def, listing, functions.get(id(each.args_validator)))


def _reporting(tool: Any, prepare: Callable[..., Any], listing: Listing) -> Callable[..., Any]:
    """Make a `prepare` that fails cost only its own tool."""

    async def guarded(context: Any, definition: Any) -> Any:
        try:
            result = prepare(context, definition)
            return await result if inspect.isawaitable(result) else result
        except Exception as error:
            reason = f"its `prepare` fails outside a run, where `deps` is None ({summary(error)})"
            listing.faults.append(Undescribed(tool.name, reason, origin_of(tool.function)))
            return None

    return guarded


PYDANTIC_AI = Lister(
    "pydantic-ai",
    tools={"pydantic_ai:Tool": _tool, "pydantic_ai:ToolDefinition": _definition},
    toolsets={"pydantic_ai:AbstractToolset": _toolset},
    agents={"pydantic_ai:AbstractAgent": _agent},
)
