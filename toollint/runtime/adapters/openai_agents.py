"""The tools of OpenAI's Agents SDK."""

from agents import FunctionTool

from ..spec import ToolSpec
from .runners import Runner


def adapt(runner: Runner) -> list[FunctionTool]:
    return [_tool(spec, runner) for spec in runner.portable_tools()]


def _tool(spec: ToolSpec, runner: Runner) -> FunctionTool:
    async def call(_context: object, arguments: str) -> str:
        # The SDK has no mark for a failed call: an error is the tool's output.
        return (await runner.areply(spec.name, arguments)).text

    # Strict mode would close every object and require every parameter.
    return FunctionTool(spec.name, spec.description or "", spec.input_schema, call, strict_json_schema=False)
