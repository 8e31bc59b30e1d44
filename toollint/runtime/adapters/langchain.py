"""LangChain's tools."""

from typing import Any

from langchain_core.tools import BaseTool, ToolException

from ..calls.reply import Reply
from .runners import Runner


def adapt(runner: Runner) -> list[BaseTool]:
    # StructuredTool would keep an argument named `config` or `run_manager` for itself.
    class ContractTool(BaseTool):
        def _run(self, /, **arguments: Any) -> str:
            return _text(runner.reply(self.name, arguments))

        async def _arun(self, /, **arguments: Any) -> str:
            return _text(await runner.areply(self.name, arguments))

    return [
        ContractTool(
            name=spec.name, description=spec.description or "", args_schema=spec.input_schema, handle_tool_error=True
        )
        for spec in runner.portable_tools()
    ]


def _text(reply: Reply) -> str:
    if reply.is_error:
        raise ToolException(reply.text)
    return reply.text
