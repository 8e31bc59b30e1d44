"""What the scan records of the tools that it cannot prove, and of the package's servers."""

import pytest

from tests.scanner.packages import PING, SERVER, scan
from toollint.core.catalog import Proved

IMPORTS = "import os, other\nfrom typing import Annotated, Literal\nfrom pydantic import Field\n"


def only_doubt(*parts, **modules):
    catalog = scan(IMPORTS, *parts, **modules)
    [doubt] = catalog.doubts
    assert doubt.finding is catalog.findings[0]
    assert doubt.finding.remedy.startswith("Run `toollint capture`")
    return doubt


@pytest.mark.parametrize(
    ("framework", "registration"),
    [
        ("fastmcp", SERVER + "@mcp.tool(description=TEXT)"),
        ("mcp", "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('shop')\n@mcp.tool(description=TEXT)"),
        ("langchain", "from langchain_core.tools import tool\n@tool(description=TEXT)"),
        ("openai-agents", "from agents import function_tool\n@function_tool(description_override=TEXT)"),
        ("pydantic-ai", "from pydantic_ai import Agent\nagent = Agent()\n@agent.tool_plain(description=TEXT)"),
        ("strands", "from strands import tool\n@tool(description=TEXT)"),
        ("toollint", "from toollint import tool\n@tool(description=TEXT)"),
    ],
)
def test_an_unknown_description_leaves_the_parameters_proved(framework, registration):
    doubt = only_doubt("TEXT = os.environ['TEXT']\n", registration, "\n", PING)
    spec = doubt.entry.spec
    assert (doubt.framework, doubt.is_named, spec.name, spec.description) == (framework, True, "ping", None)
    assert (spec.file, spec.qualname, spec.toolset) == ("shop/server.py", "ping", doubt.toolset)
    assert spec.input_schema["properties"]["host"]["type"] == "string"
    assert doubt.proved == Proved(True, {"host"}, {"host"}, {"host"})
    assert doubt.entry.parameter_places["host"].line == doubt.entry.place.line


def test_only_the_unknown_types_and_defaults_are_left_unproved():
    doubt = only_doubt(
        SERVER,
        '''
        from fastmcp import Context
        @mcp.tool
        def find(
            ctx: Context,
            shelf: other.Shelf,
            aisle: Annotated[other.Aisle, Field(alias="row")],
            words: Annotated[str, Field(description=os.environ["WORDS"])],
            limit: int = int(os.environ["LIMIT"]),
            order: Literal["new", "old"] = Field("new", description=os.environ["ORDER"]),
        ):
            """Find a book."""
        ''',
    )
    names = {"shelf", "row", "words", "limit", "order"}
    assert doubt.entry.spec.description == "Find a book."
    assert doubt.entry.spec.input_schema["required"] == ["shelf", "row", "words"]
    assert doubt.proved == Proved(True, names, names - {"shelf", "row"}, names - {"limit"})


def test_a_written_schema_keeps_its_known_properties():
    doubt = only_doubt("""
        from mcp.types import Tool
        FIND = Tool(name="find", description="Find a book.", inputSchema={
            "type": "object",
            "properties": {"words": {"type": "string"}, "shelf": {"enum": other.shelves()}},
            "required": other.required(),
        })
    """)
    assert doubt.proved == Proved(True, set(), {"words"}, {"words"})


def test_a_function_with_a_run_time_name_keeps_its_place_and_lost_text():
    doubt = only_doubt(
        "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('shop')\n@mcp.tool(name=os.environ['NAME'])\n",
        'def ping(host: Annotated[str, "The host."]):\n    """Ping a host."""\n',
    )
    assert (doubt.is_named, doubt.toolset, doubt.entry.spec.qualname) == (False, "shop", "ping")
    assert [each.parameter for each in doubt.entry.authoring.lost] == ["host"]


@pytest.mark.parametrize(
    "code",
    [
        SERVER + "@mcp.tool(**other.options())\n" + PING,
        SERVER + PING + "ping.__signature__ = other.signature()\nmcp.tool(ping)\n",
        SERVER + "if other.flag():\n  @mcp.tool\n  def ping(a: int): ...\nelse:\n  @mcp.tool\n  def ping(b: int): ...",
        "from pydantic_ai import Agent\nagent = Agent()\n@agent.tool_plain\ndef ping(host: other.Model): ...",
    ],
)
def test_parameters_that_may_differ_at_run_time_are_not_proved(code):
    assert only_doubt(code).proved == Proved()


def test_the_texts_hold_the_places_of_a_doubtful_tool():
    catalog = scan(
        IMPORTS + SERVER + "from shop.models import Order\n",
        "@mcp.tool(description=os.environ['TEXT'])\ndef place(order: Order): ...",
        models="from pydantic import BaseModel\nclass Order(BaseModel):\n    sku: str\n",
    )
    assert catalog.doubts[0].entry.parameter_places["order.sku"].file == "src/shop/models.py"
    assert "src/shop/models.py" in catalog.texts


def test_unknown_tools_have_a_toolset_and_no_entry():
    doubt = only_doubt(SERVER, "mcp.mount(other.server())")
    assert (doubt.framework, doubt.toolset, doubt.entry) == ("fastmcp", "shop", None)


def test_a_rewritten_server_is_doubted_under_the_server_that_mounts_it():
    inner = f"inner = FastMCP('inner')\n@inner.tool\n{PING}inner.get_tool('ping').description = 'x'\nmcp.mount(inner)"
    doubt = only_doubt(SERVER, inner)
    assert (doubt.finding.check, doubt.toolset) == ("rewritten_tools", "shop")


def test_a_file_that_cannot_be_parsed_is_no_doubt():
    catalog = scan(SERVER, "def (")
    assert ([finding.check for finding in catalog.findings], catalog.doubts) == (["unresolved"], [])


def test_servers_are_the_outermost_that_the_package_makes():
    catalog = scan(
        SERVER,
        f"inner = FastMCP('inner')\nmcp.mount(inner)\n@inner.tool\n{PING}",
        "def build():\n    made = FastMCP('made')\n    made.tool(ping)\n    return made\n",
        app="from shop.server import mcp\napp = mcp\n@app.tool\ndef pong(): ...",
    )
    assert catalog.servers == {"shop": "shop.server:mcp", "made": None}
    given = scan("from fastmcp import FastMCP\n", PING, "def register(mcp: FastMCP):\n    mcp.tool(ping)")
    assert (len(given.entries), given.servers) == (1, {})
