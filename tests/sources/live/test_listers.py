"""`list_object` on our markers, plain data and MCP servers. tests/frameworks has the other frameworks."""

import json
import subprocess
import sys
import textwrap
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

import toollint
from tests.frameworks.docstrings import documented_tools
from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import scan
from toollint.sources.live import listers
from toollint.sources.live.listers import NotListable, list_object

HEADER = "from toollint import Tool, tool\n"
MARKED = '''
import functools, toollint
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Optional
from pydantic import BaseModel, Field
from typing_extensions import Doc, NotRequired, TypedDict

class Seed(TypedDict):
    name: Annotated[str, "In Latin."]
    age: NotRequired[Annotated[int, "Years."]]

@dataclass
class Spot:
    row: Annotated[int, "From the north."] | None = None

class Bed(BaseModel):
    title: Annotated[str, "Its label."] = Field(alias="label")
    spots: list[Annotated[Spot, "One spot."]]
    beside: Annotated[Optional["Bed"], "Its neighbour."] = None

@tool
def dig(bed: Bed, seed: Annotated[Seed, Doc("What.")], depth: Annotated[int, "Loses.", Field(description="Wins.")] = 1):
    """Dig.

    Args:
        bed: Which one.
    """

@toollint.tool(name="soak", description="""
    Water.
""")
@functools.cache
def water(litres: Annotated[float, "How much."] | None, /, *rest, kind: Literal["can"] = "can", **more: int): ...

def rake(rows: None | list[Annotated[int, "A row."]] = (), notes: dict[str, Any] = {}, tags: list = None, any=1): ...
tool(rake)

def helper(): ...

class Base(Tool):
    description = "Prune."

class Prune(Base):
    def run(self, tree: str):
        """Not sent.

        :param tree: Which.
        """

class Mow(Tool):
    name = "mow"
    def __init__(self, fuel): ...
    def run(self, lawn: str): ...

class Shed:
    @tool
    def lock(self, code: int): ...
    @staticmethod
    @tool
    def sweep(corner: int): ...
'''


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(source):
        path = tmp_path / "garden.py"
        path.write_text(textwrap.dedent(source), encoding="utf-8")
        spec = spec_from_file_location("garden", path)
        monkeypatch.setitem(sys.modules, "garden", module := module_from_spec(spec))
        spec.loader.exec_module(module)
        return module

    return load


def names(listed):
    return [tool["name"] for tool in listed["tools"]]


@pytest.mark.parametrize("future", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize(
    "source",
    [MARKED, documented_tools("@tool"), *(generated_tools(seed, "@tool") for seed in range(3))],
    ids=["fixtures", "docstrings", *"012"],
)
def test_markers_are_listed_as_the_scan_reads_them(load, future, source):
    catalog = scan(future + HEADER + source)
    scanned = {entry.spec.name: entry.spec.to_mcp() for entry in catalog.entries}
    listed = list_object(load(future + HEADER + source))
    assert (listed["faults"], catalog.findings, listed["kinds"]) == ([], [], ["toollint"])
    assert sorted(names(listed)) == sorted(scanned)
    for tool in listed["tools"]:
        ours = scanned[tool["name"]].pop("_meta")["toollint"]
        assert tool == scanned[tool["name"]]
        assert listed["origins"][tool["name"]]["qualname"] == ours["qualname"]


def test_a_factory_is_called_and_a_tool_never_is(load):
    garden = load("""
        import asyncio
        from mcp.server import MCPServer
        from toollint import tool as mark
        server = MCPServer("shed")
        @mark
        def marked(): raise SystemExit
        @server.tool()
        def served(): raise SystemExit
        def member(): raise SystemExit
        async def later(): return [marked, member]
        def build(size=1): return asyncio.run(later())
        def nothing(): ...
        def make(url: str) -> MCPServer: return server
    """)
    assert names(list_object(garden.marked)) == ["marked"]
    assert names(list_object(garden.build)) == names(list_object(garden.later)) == ["marked", "member"]
    with pytest.raises(NotListable, match=r"registered with `server\.tool`"):
        list_object(garden.served)
    with pytest.raises(NotListable, match="`nothing`, and what that returns is None"):
        list_object(garden.nothing)
    with pytest.raises(NotListable, match="`make`, which needs arguments"):
        list_object(garden.make)


@pytest.mark.parametrize("value", [3, "dig", None, object(), Path])
def test_other_values_are_refused(value):
    with pytest.raises(NotListable, match="not a tool"):
        list_object(value)


def test_dicts_specs_and_faults():
    schema = {"type": "object", "properties": {"bed": {"type": "string"}}}
    tools = [
        {"type": "function", "function": {"name": "a", "parameters": schema}},
        {"name": "b", "input_schema": schema},
        {"toolSpec": {"name": "c", "inputSchema": {"json": schema}}},
        {"functionDeclarations": [{"name": "d", "parametersJsonSchema": schema}]},
        {"by name": toollint.ToolSpec("e", None, schema)},
        {"type": "web_search"},
        {"type": "web_search_20250305", "name": "web_search"},
        {"name": "f", "inputSchema": {"default": float("nan")}},
        3,
    ]
    tools.append(tools)
    listed = list_object(tools)
    assert listed["tools"] == [{"name": name, "inputSchema": schema} for name in "abcde"]
    assert [fault["name"] for fault in listed["faults"]] == ["f", "[8]"]


def test_a_module_with_several_servers_is_refused(load):
    garden = load("from fastmcp import FastMCP\none, two = FastMCP('one'), FastMCP('two')")
    with pytest.raises(NotListable, match="`one`, `two`"):
        list_object(garden)
    del garden.two
    assert list_object(garden)["server"] == "one"


def test_it_runs_by_path_with_neither_toollint_nor_pydantic(tmp_path):
    (tmp_path / "toollint_runtime").symlink_to(Path(toollint.__file__).parent / "runtime")
    (tmp_path / "garden.py").write_text(
        "import datetime\nfrom toollint_runtime import tool\n"
        "@tool\ndef dig(rows: list[int] | None = None):\n    'Dig.\\n\\n:param rows: Which.'\n"
        "@tool\ndef sow(day: datetime.date): ...\n"
    )
    program = f"""
import importlib.util, json, sys
spec = importlib.util.spec_from_file_location("listers", {listers.__file__!r})
sys.modules["listers"] = listers = importlib.util.module_from_spec(spec)
spec.loader.exec_module(listers)
import garden
print(json.dumps(listers.list_object(garden)))
"""
    done = subprocess.run([sys.executable, "-SB", "-c", program], cwd=tmp_path, capture_output=True, check=True)
    listed = json.loads(done.stdout)
    assert listed["tools"][0]["inputSchema"]["properties"]["rows"]["description"] == "Which."
    assert listed["origins"] == {"dig": {"file": str(tmp_path / "garden.py"), "line": 3, "qualname": "dig"}}
    (fault,) = listed["faults"]
    assert fault["name"] == "sow"
    assert "`day` can be described only with Pydantic 2" in fault["reason"]
