"""`resolve` and `check`, on contracts that a real scan wrote."""

import asyncio
import importlib
import json
import sys
from pathlib import Path

import pytest

from tests.hooks.projects import write
from toollint import Contract, ContractMismatch, ToolNotResolvable, ToolSpec, tool
from toollint.builds.pipeline import validate_project

TIDES = Path(__file__).parents[3] / "examples" / "tide-server"
PYPROJECT = '[project]\nname = "acme-calls"\nversion = "1"\n'
SOURCE = """
from toollint import Tool, tool

@tool(name="add")
def plus(a: int): return a + 1

class Count(Tool):
    name = "count"
    total = 0
    def run(self):
        self.total += 1
        return self.total

class Shop:
    def __init__(self, town): self.town = town
    @tool
    def where(self): return self.town
    @staticmethod
    @tool
    def hours(): return 8

def make():
    @tool
    def inner(): ...

@tool(name="first")
def twice(): ...
@tool(name="second")
def twice(): ...
"""


@pytest.fixture
def marked(tmp_path, monkeypatch):
    write(tmp_path, {"acme_calls/__init__.py": SOURCE, "pyproject.toml": PYPROJECT})
    monkeypatch.syspath_prepend(tmp_path)
    yield contract_of(tmp_path)
    sys.modules.pop("acme_calls", None)


def contract_of(project):
    return Contract("acme", map(ToolSpec.from_mcp, json.loads(validate_project(project).draft)["tools"]), "")


def test_resolve_finds_each_kind_of_marker(marked):
    module = importlib.import_module("acme_calls")
    assert marked.resolve("add") is module.plus
    assert [marked.resolve("count")(), marked.resolve("count")()] == [1, 2]
    assert marked.resolve("hours")() == 8
    assert marked.resolve("where", instance=module.Shop("Hull"))() == "Hull"


@pytest.mark.parametrize(("name", "phrase"), [("where", "instance="), ("inner", "outside any"), ("first", "'second'")])
def test_resolve_refuses_with_a_remedy(marked, name, phrase):
    with pytest.raises(ToolNotResolvable, match=phrase):
        marked.resolve(name)


def test_resolve_refuses_what_is_not_ours():
    with pytest.raises(ToolNotResolvable, match="framework"):
        contract_of(TIDES).resolve("list_harbours")
    with pytest.raises(ToolNotResolvable, match="framework"):
        Contract("acme", [ToolSpec("x", file="json/__init__.py", qualname="loads")], "").resolve("x")
    with pytest.raises(ToolNotResolvable, match="as data"):
        Contract("acme", [ToolSpec("x")], "").resolve("x")


def test_the_marker_sets_only_what_it_is_given():
    def plain(): ...

    assert tool(len) is len
    assert vars(tool(plain)) == {}
    assert vars(tool(tool(plain, name="a"), description="B.")) == {
        "__toollint_name__": "a",
        "__toollint_description__": "B.",
    }


def test_check_against_a_real_server(monkeypatch):
    from mcp.types import ListToolsResult

    monkeypatch.syspath_prepend(TIDES / "src")
    live = asyncio.run(importlib.import_module("tide_server.server").server.list_tools())
    contract = contract_of(TIDES)
    for form in (live, ListToolsResult(tools=live), contract, {each.name: each for each in live}):
        contract.check(form)


def test_check_against_fastmcps_own_objects():
    from fastmcp import FastMCP

    server = FastMCP("acme")
    server.tool(lambda: None, name="ping")
    with pytest.raises(ContractMismatch, match="ping: is listed, but not in the contract"):
        Contract("acme", [], "").check(asyncio.run(server.list_tools()))


def test_check_names_each_difference():
    def schema(kind, **extra):
        return {"type": "object", "properties": {"a": {"type": kind}}, **extra}

    ours = [ToolSpec("x", "Do  it.", schema("string"), {"readOnlyHint": True}), ToolSpec("gone")]
    live = [ToolSpec("x", "Do\nit.", schema("integer", title="X")), ToolSpec("new"), ToolSpec("left_out")]
    with pytest.raises(ContractMismatch) as raised:
        Contract("acme", ours, "", ["left_out"]).check({"tools": [spec.to_mcp() for spec in live]})
    assert raised.value.differences == [
        'x: inputSchema.properties.a.type is "string" in the contract, but "integer" on the server',
        "x: annotations.readOnlyHint is true in the contract, but absent on the server",
        "gone: is in the contract, but not listed",
        "new: is listed, but not in the contract",
    ]


@pytest.mark.parametrize("live", [None, "x", [{"name": "x"}], {"tools": [], "nextCursor": "2"}])
def test_check_refuses_what_is_not_a_whole_list(live):
    with pytest.raises((TypeError, ValueError), match=r"check\(\)"):
        Contract("acme", [], "").check(live)
