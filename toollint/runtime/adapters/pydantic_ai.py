"""Pydantic AI's tools."""

from typing import Any

from pydantic_ai import ModelRetry, Tool
from pydantic_core import SchemaValidator, core_schema

from ..spec import ToolSpec
from .runners import Runner


def adapt(runner: Runner) -> list[Tool[Any]]:
    return [_tool(spec, runner) for spec in runner.portable_tools()]


def _tool(spec: ToolSpec, runner: Runner) -> Tool[Any]:
    async def call(**arguments: Any) -> str:
        reply = await runner.areply(spec.name, arguments)
        if reply.is_error:
            raise ModelRetry(reply.text)
        return reply.text

    tool: Tool[Any] = Tool.from_schema(call, spec.name, spec.description, spec.input_schema)
    # Left undecided, Pydantic AI rewrites a schema for strict mode wherever it can.
    tool.strict = False
    # Its own takes any JSON, and an array would then end the run with a TypeError.
    tool.function_schema.validator = SchemaValidator(core_schema.dict_schema())
    return tool
