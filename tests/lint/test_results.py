import asyncio
from types import SimpleNamespace

import pytest

from toollint.core.catalog import Instructions
from toollint.core.config import ScanSettings, Settings
from toollint.lint import RULES
from toollint.lint.context import Context
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.python.capture.join import join

SERVERS = {
    "mcp": "from mcp.server.mcpserver import MCPServer as Server\n",
    "fastmcp": "from fastmcp import FastMCP as Server\n",
}
TYPES = """
import functools, json
from datetime import datetime
from typing import Any, Literal
from pydantic import BaseModel
class Pot(BaseModel):
    litres: int
class Answer(BaseModel):
    result: str
class Reading(BaseModel):
    taken: datetime
def as_dict(function):
    @functools.wraps(function)
    def wrapper():
        return {"text": function()}
    return wrapper
server = Server("shed")
"""
DECLARED = ["dict", "dict[str, int]", "str", "int", "list[str]", "Pot", "Pot | None", "Answer", "Literal['a']", "Any"]
VALUES = ["'a'", "'5'", "5", "1.5", "None", "{'litres': 1}", "{'result': 'a'}", "['a']", "[{}]", "json.dumps({})"]


def findings(rule, source, **settings):
    catalog = scan_python([SourceFile("shed.py", "shed.py", source.encode)], ScanSettings(), Requirements())
    assert not catalog.findings
    return list(RULES[rule].check(Context(catalog, Settings(**settings), True)))


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
@pytest.mark.parametrize("framework", SERVERS)
def test_a_result_is_reported_where_the_real_call_fails(framework):
    cases = {f"t{i}_{j}": (kind, value) for i, kind in enumerate(DECLARED) for j, value in enumerate(VALUES)}
    tools = (f"@server.tool()\ndef {name}() -> {kind}:\n    return {value}\n" for name, (kind, value) in cases.items())
    source, names = SERVERS[framework] + TYPES + "".join(tools), {}
    client_class = pytest.importorskip(framework).Client
    exec(source, names)

    async def fails(client, name):
        try:
            return (await client.call_tool(name, {})).is_error
        except Exception:
            return True

    async def failing():
        async with client_class(names["server"]) as client:
            return {cases[name] for name in cases if await fails(client, name)}

    failed = asyncio.run(failing())
    reported = {cases[each.tools[0]] for each in findings("result_mismatch", source)}
    assert reported <= failed
    assert {value for _, value in failed - reported} <= {"json.dumps({})"}  # Its text is not worked out.
    assert ("Pot", "json.dumps({})") in reported


@pytest.mark.parametrize(
    "tool",
    [
        "@as_dict\ndef look() -> dict[str, str]:\n    return 'wrapped'",
        "def look() -> Pot:\n    def label():\n        return 'inner'\n    return Pot(litres=1)",
        "def look(rest: dict) -> Pot:\n    return {**rest}",
        "def look() -> Reading:\n    return Reading(taken=datetime.now())",
    ],
)
@pytest.mark.parametrize("framework", SERVERS)
def test_a_result_that_may_fit_is_not_reported(framework, tool):
    assert not findings("result_mismatch", f"{SERVERS[framework]}{TYPES}@server.tool()\n{tool}\n")


def test_an_error_path_is_reported_at_its_line():
    tool = (
        "def look() -> Pot:\n    try:\n        return Pot(litres=1)\n    except OSError:\n        return {'error': 1}"
    )
    source = f"{SERVERS['mcp']}{TYPES}@server.tool()\n{tool}"
    [found] = findings("result_mismatch", source)
    assert "a dict without 'litres'" in found.message
    assert found.places[0].line == len(source.splitlines())


@pytest.mark.parametrize(
    ("making", "is_cut"),
    [
        ("server = Server('shed', instructions='x' * 2049)", True),
        ("server = Server('shed', instructions='x' * 2048)", False),
        ("server = Server('shed', 'x' * 3000)", True),
        ("server = Server('shed')\nserver.instructions = 'x' * 3000", True),
        ("server = Server('shed')\nserver.mount(Server('inner', instructions='x' * 3000))", False),
    ],
)
def test_long_instructions_are_reported_for_the_client_that_cuts_them(making, is_cut):
    source = f"{SERVERS['fastmcp']}{making}\n@server.tool\ndef look(): ...\n"
    found = findings("instructions_too_long", source, targets=("claude-code",))
    assert [(each.severity.value, each.places[0].line) for each in found] == [("warning", 2)] * is_cut
    assert not findings("instructions_too_long", source)


def test_a_capture_gives_instructions_that_the_scan_cannot():
    source = (
        f"import os\n{SERVERS['fastmcp']}server = Server('shed', os.environ['GUIDE'])\n@server.tool\ndef look(): ..."
    )
    scanned = scan_python([SourceFile("shed.py", "shed.py", source.encode)], ScanSettings(), Requirements())
    listed = SimpleNamespace(server="shed", kinds=["fastmcp"], tools=[], instructions="Mind the rake.")
    joined = join(scanned, SimpleNamespace(profiles={"default": listed}), (), None)
    assert not scanned.instructions
    assert joined.instructions == {"shed": Instructions("Mind the rake.", scanned.entries[0].place)}
