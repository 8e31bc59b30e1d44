"""MCP servers, listed through a client session in memory, so that lifespans, middleware and transforms count."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from typing import Any

from .listing import Json, Lister, Listing, NotListable, is_a

_FASTMCP_META = ("fastmcp", "_fastmcp")


def _wire(model: Any) -> Json:
    return dict(model.model_dump(mode="json", by_alias=True, exclude_none=True))


def without_fastmcp_meta(tool: Json) -> Json:
    """As in the scan, `_meta` holds only the author's entries."""
    meta = {key: each for key, each in (tool.get("_meta") or {}).items() if key not in _FASTMCP_META}
    return {key: each for key, each in tool.items() if key != "_meta"} | ({"_meta": meta} if meta else {})


async def _all_pages(session: Any) -> list[Json]:
    tools: list[Json] = []
    cursors: set[str] = set()
    page = _wire(await session.list_tools())
    while True:
        tools += page["tools"]
        if not (cursor := page.get("nextCursor")):
            return tools
        if cursor in cursors:
            raise NotListable(f"it lists pages without end: the cursor {cursor!r:.60} came twice")
        cursors.add(cursor)
        if "params" in inspect.signature(session.list_tools).parameters:
            request = import_module("mcp.types").PaginatedRequestParams(cursor=cursor)
            page = _wire(await session.list_tools(params=request))
        else:
            page = _wire(await session.list_tools(cursor))


async def _ask_sdk_server(server: Any) -> tuple[Json, list[Json]]:
    streams = import_module("mcp.shared.memory").create_client_server_memory_streams()
    async with streams as (client_ends, server_ends), import_module("anyio").create_task_group() as tasks:
        tasks.start_soon(server.run, *server_ends, server.create_initialization_options())
        async with import_module("mcp").ClientSession(*client_ends) as session:
            greeting = _wire(await session.initialize())
            tools = await _all_pages(session) if "tools" in greeting["capabilities"] else []
        await client_ends[1].aclose()  # The end of its input lets the server leave its lifespan in good order.
        tasks.cancel_scope.deadline = import_module("anyio").current_time() + 2
    return greeting, tools


def _low_level_server(server: Any, listing: Listing, registered: Mapping[str, Any] | None = None) -> None:
    greeting, tools = listing.wait(_ask_sdk_server(server))
    listing.server, listing.instructions = greeting["serverInfo"]["name"], greeting.get("instructions")
    for tool in tools:
        listing.add_entry(tool, getattr((registered or {}).get(tool["name"]), "fn", None))


def _sdk_server(server: Any, listing: Listing) -> None:
    low_level = getattr(server, "_lowlevel_server", None) or server._mcp_server
    _low_level_server(low_level, listing, server._tool_manager._tools)


def _sdk_tool(tool: Any, listing: Listing) -> None:
    servers = import_module("mcp.server")
    _sdk_server((getattr(servers, "MCPServer", None) or servers.FastMCP)(tools=[tool]), listing)


def _protocol_tool(tool: Any, listing: Listing) -> None:
    listing.add_entry(_wire(tool))


async def _ask_fastmcp(server: Any) -> tuple[list[Json], dict[str, Any]]:
    async with import_module("fastmcp").Client(server) as client:
        tools = await _all_pages(client.session)
        functions: dict[str, Any] = {}
        with suppress(Exception):  # Places are a courtesy, and a provider may refuse to list outside a request.
            functions = await _fastmcp_functions(server, {})
    return tools, functions


async def _fastmcp_functions(server: Any, known: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """Find the function behind each served name, through mounts and transforms."""
    if id(server) in known:
        return known[id(server)]
    functions = known[id(server)] = {}
    if hasattr(server, "get_tools"):
        tools = await server.get_tools()
    else:
        tools = {tool.name: tool for tool in await server.list_tools(run_middleware=False)}
    for name, tool in tools.items():
        while is_a(tool, "fastmcp:TransformedTool"):
            tool = tool.parent_tool
        if is_a(tool, "fastmcp:FastMCPProviderTool"):
            functions[name] = (await _fastmcp_functions(tool._server, known)).get(tool._original_name)
        else:
            functions[name] = getattr(tool, "fn", None)
    return functions


def _fastmcp_server(server: Any, listing: Listing) -> None:
    tools, functions = listing.wait(_ask_fastmcp(server))
    # A server without a name gets a random one, which would differ in every run.
    prefix, _, suffix = server.name.rpartition("-")
    is_made_up = prefix.startswith(type(server).__name__) and len(suffix) == 4 and not suffix.strip("0123456789abcdef")
    listing.server, listing.instructions = None if is_made_up else server.name, server.instructions
    for tool in tools:
        listing.add_entry(without_fastmcp_meta(tool), functions.get(tool["name"]))


def fastmcp_tool(tool: Any, listing: Listing) -> None:
    """Serve it, since a server rewrites a tool's schema as it lists it."""
    server = import_module("fastmcp").FastMCP()
    server.add_tool(tool)
    _fastmcp_server(server, listing)


def _fastmcp_provider(provider: Any, listing: Listing) -> None:
    _fastmcp_server(import_module("fastmcp").FastMCP(providers=[provider]), listing)


MCP = Lister(
    "mcp",
    servers={
        "mcp.server:FastMCP": _sdk_server,
        "mcp.server:MCPServer": _sdk_server,
        "mcp.server:Server": _low_level_server,
    },
    tools={"mcp.server:Tool": _sdk_tool, "mcp.types:Tool": _protocol_tool, "mcp_types:Tool": _protocol_tool},
)
FASTMCP = Lister(
    "fastmcp",
    servers={"fastmcp:FastMCP": _fastmcp_server},
    toolsets={"fastmcp:Provider": _fastmcp_provider},
    tools={"fastmcp:Tool": fastmcp_tool},
)
