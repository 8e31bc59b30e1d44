"""`MCPSource`, and the reading of a `tools/list` result."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.sources.lists.tool_list import MAX_TOOLS

MAX_PAGES = 2_000

Page = tuple[list[Any], str | None]
"""Some tools, and the cursor of the next page."""

_FIELDS = {"description": str, "title": str, "inputSchema": dict, "outputSchema": dict, "annotations": dict}
_KIND_NAMES = {str: "a string", dict: "an object", list: "an array"}
_WIRE_NAMES = {"input_schema": "inputSchema", "output_schema": "outputSchema", "meta": "_meta"}


class MCPSource:
    """The tools of an MCP server: entries of `tools/list`, as dicts or the SDK's `Tool`s, or that whole result.

    Raises `ValueError` for an entry that is no tool, or a repeated name.
    """

    def __init__(self, mcp_tools: Iterable[Any] | Mapping[str, Any]) -> None:
        self._tools: dict[str, ToolSpec] = {}
        for position, tool in enumerate(_page(mcp_tools)[0], 1):
            try:
                spec = read_tool(_as_dict(tool))
            except InputError as error:
                raise InputError(f"MCP tool {position} cannot be read: {error}.") from None
            if self._tools.setdefault(spec.name, spec) is not spec:
                raise InputError(f"Duplicate MCP tool {spec.name!r}. Give each tool its own name.")

    @classmethod
    async def from_client(cls, client: Any) -> "MCPSource":
        """List every page of a connected `mcp.Client`, `mcp.ClientSession` or `fastmcp.Client`."""

        async def fetch(cursor: str | None) -> Page:
            if cursor is None:
                return _page(await client.list_tools())
            if "cursor" in inspect.signature(client.list_tools).parameters:
                return _page(await client.list_tools(cursor=cursor))
            from mcp.types import PaginatedRequestParams

            return _page(await client.list_tools(params=PaginatedRequestParams(cursor=cursor)))

        return cls(await every_page(fetch))

    def tools(self) -> list[ToolSpec]:
        """Return the tools in the server's order."""
        return list(self._tools.values())


async def every_page(fetch: Callable[[str | None], Awaitable[Page]]) -> list[Any]:
    first, cursor = await fetch(None)
    tools, seen = list(first), set[str]()
    while cursor is not None:
        if cursor in seen:
            raise InputError("The server repeats a cursor, so its list of tools never ends")
        if len(seen) >= MAX_PAGES or len(tools) > MAX_TOOLS:
            raise InputError(f"The server's list passes the limit of {MAX_TOOLS:,} tools or {MAX_PAGES:,} pages")
        seen.add(cursor)
        page, following = await fetch(cursor)
        # An empty string is a valid cursor, but some servers mean "no more" by it, and start again when given it.
        if cursor == "" and (page == first if page else following == ""):
            break
        tools += page
        cursor = following
    return tools


def read_tool(tool: object) -> ToolSpec:
    """Read one entry, or raise an `InputError` that says what is wrong with it."""
    if not isinstance(tool, dict):
        raise InputError("it is not an object")
    if not isinstance(tool.get("name"), str) or not tool["name"].strip():
        raise InputError('it has no "name"')
    if tool.get("inputSchema") is None:
        raise InputError('it has no "inputSchema"')
    for key, kind in {**_FIELDS, "icons": list, "execution": dict, "_meta": dict}.items():
        if not isinstance(tool.get(key), kind | None):
            raise InputError(f'its "{key}" is not {_KIND_NAMES[kind]}')
    meta = {key: value for key, value in (tool.get("_meta") or {}).items() if key != "toollint"}
    return ToolSpec.from_mcp({**tool, "_meta": meta})


def _page(result: Any) -> Page:
    fields = result if isinstance(result, Mapping) else vars(result) if hasattr(result, "tools") else {"tools": result}
    if not isinstance(fields.get("tools"), Iterable) or isinstance(fields["tools"], str | Mapping):
        raise InputError('Give a list of MCP tools, or a tools/list result with "tools".')
    return list(fields["tools"]), fields.get("nextCursor", fields.get("next_cursor"))


def _as_dict(tool: Any) -> object:
    if hasattr(tool, "model_dump"):
        return tool.model_dump(mode="json", by_alias=True, exclude_none=True)
    fields = tool if isinstance(tool, Mapping) else getattr(tool, "__dict__", None)
    return fields and {_WIRE_NAMES.get(key, key): value for key, value in fields.items()}
