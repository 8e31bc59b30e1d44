"""A server of the official MCP SDK that lists exactly a contract."""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from jsonschema.exceptions import best_match
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent, Tool
from referencing import Registry

from ..calls.validators import dialect_of
from ..errors import ContractError
from ..spec import Json
from .results import readable
from .runners import Runner


def adapt(runner: Runner, package: str) -> MCPServer[Any]:
    return ContractServer(runner, package)


class ContractServer(MCPServer[Any]):
    """Answers from the contract, where `add_tool` would make each schema anew from a signature."""

    def __init__(self, runner: Runner, name: str) -> None:
        with _output_diverted():
            self._specs = {spec.name: spec for spec in runner.tools()}
        self._runner = runner
        # With a level, the SDK would set up the whole program's logging.
        super().__init__(name, log_level=None)

    def add_tool(self, *_args: Any, **_options: Any) -> None:
        raise ContractError("This server lists only its contract. Mark the function with @tool, and build again.")

    async def list_tools(self) -> list[Tool]:
        return [Tool.model_validate(spec.to_mcp()) for spec in self._specs.values()]

    async def call_tool(self, name: str, arguments: Json, context: object = None) -> CallToolResult:
        try:
            answer = await self._runner.aanswer(name, arguments)
        finally:
            # The SDK keeps standard output off the wire only while it serves, and Python would flush it later.
            sys.stdout.flush()
        if isinstance(answer, CallToolResult):
            return answer
        text, is_error = readable(answer)
        if is_error or name not in self._specs or (schema := self._specs[name].output_schema) is None:
            return _result(text, is_error=is_error)
        data = json.loads(answer[0]) if isinstance(answer, tuple) else answer.structured_content
        validator = dialect_of(schema)(schema, registry=Registry())
        # MCP wants an object, so a schema holds any other result under one key.
        for structured in (data, {"result": data}):
            if validator.is_valid(structured):
                return _result(text, structured_content=structured)
        cause = best_match(validator.iter_errors(data))
        logging.getLogger("toollint").error("The result of %r does not fit its output schema: %s", name, cause)
        return _result(f"The tool {name} ran, but its result does not fit its output schema.", is_error=True)


def _result(text: str, **fields: Any) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], **fields)


@contextmanager
def _output_diverted() -> Iterator[None]:
    """Send to standard error what the tools' modules print as they are imported, which a client would take for MCP."""
    sys.stdout.flush()
    wire = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(wire, 1)
        os.close(wire)
