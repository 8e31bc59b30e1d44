"""The `search_tools` tool, with which a model finds a tool that the picker did not offer."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from toollint.picker.history import Call
from toollint.runtime import Contract, InvalidArguments, ToolSpec
from toollint.runtime.contract.stored import digest_of
from toollint.similarity.words import first_sentence

DEFAULT_NAME = "search_tools"
FOUND_BY_A_SEARCH = 5
_DESCRIPTION = (
    "Find more tools. You see only a few of those that exist, so if none of them fits the request, search before you "
    "say that it cannot be done. The tools that are found can be called in your next step."
)
_QUERY = "What the tool should do, as an action and its object, such as 'create a calendar event'."


class SearchContract(Contract):
    """A contract of that one tool, so that it is validated, answered and adapted as any other is."""

    def __init__(self, name: str, find: Callable[[str], Sequence[ToolSpec]]) -> None:
        query = {"type": "string", "description": _QUERY}
        schema = {"type": "object", "properties": {"query": query}, "required": ["query"]}
        spec = ToolSpec(name, _DESCRIPTION, schema, {"readOnlyHint": True, "openWorldHint": False})
        super().__init__("toollint", [spec], digest_of([spec.to_mcp()]), reader=None)
        self._find = find

    def resolve(self, name: str, *, instance: object = None) -> Callable[..., Any]:
        self[name]  # Raises for any other name.
        return self._search

    def queries_in(self, calls: Sequence[Call]) -> list[str]:
        """Return what the valid calls of this tool asked for, the latest first."""
        queries = []
        for call in reversed(calls):
            if call.name in self:
                with suppress(InvalidArguments):
                    queries.append(self.validate(call.name, call.arguments)["query"])
        return list(dict.fromkeys(queries))

    def _search(self, query: str) -> dict[str, object]:
        found = {tool.name: first_sentence(tool.description or "") for tool in self._find(query)}
        return {"found": found} if found else {"found": {}, "advice": "No tool matches. Try other words."}
