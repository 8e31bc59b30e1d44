"""The scan against the installed fastmcp, 2, 3 or 4."""

import pytest

from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches, installed_versions
from tests.scanner.mcp_servers import TOOLS, TYPES

pytest.importorskip("fastmcp")
pytestmark = pytest.mark.slow

HEADER = """
from fastmcp import Context, FastMCP
from fastmcp.utilities.types import Image
server = FastMCP("garden")
"""
HOLDERS = """
from contextlib import asynccontextmanager
from fastmcp.server.middleware import Middleware
from fastmcp.tools import Tool

def sow(seed: str): ...

@asynccontextmanager
async def lifespan(app):
    app.add_tool(Tool.from_function(sow, name="late"))
    yield

class Hide(Middleware):
    async def on_list_tools(self, context, call_next):
        return [tool for tool in await call_next(context) if tool.name != "hidden"]

shed = FastMCP("shed", lifespan=lifespan, middleware=[Hide()])
plot = FastMCP()

@shed.tool
def hidden(): ...

@server.tool
def dig(): raise SystemExit

plot.mount(server, "bed")

async def build():
    return plot
"""


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + TYPES + TOOLS, tmp_path, at_least=25)


@pytest.mark.parametrize("seed", range(4))
def test_generated_tools(tmp_path, seed):
    future = "from __future__ import annotations\n" * (seed % 2)
    # A known gap: fastmcp 2 can lose the defaults of keyword-only parameters, and the scan keeps them.
    without = ["keyword_only"] if installed_versions()["fastmcp"].startswith("2.") else []
    source = future + HEADER + generated_tools(seed, "@server.tool", without=without)
    assert_scan_matches(source, tmp_path, at_least=40)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "shed": ("shed", "late=sow"),
        "build": (None, "bed_dig=dig"),
        "dig": (None, "dig"),
        "[Tool.from_function(sow)]": (None, "sow"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "fastmcp", expected)
