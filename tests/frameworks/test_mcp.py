"""The scan against the installed mcp SDK, 1 or 2."""

import pytest

from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches, installed_versions
from tests.scanner.mcp_servers import TOOLS, TYPES

pytest.importorskip("mcp")
pytestmark = pytest.mark.slow

IS_1 = installed_versions()["mcp"].startswith("1.")
HEADER = f"""
from mcp.server.{"fastmcp" if IS_1 else "mcpserver"} import Context, Image, {"FastMCP" if IS_1 else "MCPServer"} as App
server = App("garden")
"""
HOLDERS = """
from contextlib import asynccontextmanager
from mcp import types
from mcp.server.lowlevel import Server

def sow(seed: str): ...

@asynccontextmanager
async def lifespan(app):
    shed.add_tool(sow, name="late")
    yield

shed = App("shed", instructions="Wipe your feet.", lifespan=lifespan)

@shed.tool()
def dig(): raise SystemExit

def page(request):
    cursor = request and request.cursor
    tools = [types.Tool(name=cursor or "first", inputSchema={"type": "object"})]
    return types.ListToolsResult(tools=tools, nextCursor=None if cursor else "second")

async def on_list_tools(context, params):
    return page(params)

async def list_tools(request: types.ListToolsRequest):
    return page(request.params)

if hasattr(Server, "list_tools"):
    low = Server("low")
    low.list_tools()(list_tools)
else:
    low = Server("low", on_list_tools=on_list_tools)
"""


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + TYPES + TOOLS, tmp_path, at_least=25)


@pytest.mark.parametrize("seed", range(4))
def test_generated_tools(tmp_path, seed):
    future = "from __future__ import annotations\n" * (seed % 2)
    assert_scan_matches(future + HEADER + generated_tools(seed, "@server.tool()"), tmp_path, at_least=40)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "shed": ("shed", "dig late=sow"),
        "low": ("low", "first=? second=?"),
        "Server('idle')": ("idle", ""),
        "shed._tool_manager.get_tool('dig')": (None, "dig"),
        "page(None).tools": (None, "first=?"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "mcp", expected)
