"""Idioms of published servers: low-level handlers, and packages that look up their own functions."""

import pytest

from toollint.core.config import ScanSettings
from toollint.scanner import Requirements, SourceFile, scan_python

LOW_LEVEL = """
import json, elsewhere
from mcp.server import Server
from mcp.types import ListToolsResult, Tool
PING = {"name": "ping", "description": "Ping.", "inputSchema": {"type": "object"}}
"""
SERVER = '''
import collections, inspect, re, string, sys, types, typing
from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations
from pydantic import Field
mcp = FastMCP("shop")
def ping(host: str) -> int:
    """Ping."""
'''
NET = 'class Net:\n    n = 3\n    def ping(self, host: str):\n        "Ping."\n    def _wait(self): ...\nnet = Net()\n'


def scan(text, **settings):
    return scan_python([SourceFile("shop.py", "shop.py", text.encode)], ScanSettings(**settings), Requirements())


def found(catalog):
    assert [finding.message for finding in catalog.findings] == []
    return [(entry.spec.name, entry.spec.description) for entry in catalog.entries]


@pytest.fixture(params=["decorator", "argument"])
def listing(request):
    def scan_handler(answer, before=""):
        if request.param == "argument":
            code = f"async def tools(context, params):\n    return {answer}\nServer('shop', on_list_tools=tools)"
        else:
            code = f"app = Server('shop')\n@app.list_tools()\nasync def tools():\n    return {answer}"
        return scan(f"{LOW_LEVEL}{before}\n{code}\n")

    return scan_handler


@pytest.mark.parametrize(
    "answer",
    [
        "[Tool(**each) for each in [PING]]",
        "[Tool.model_validate(PING)]",
        "ListToolsResult(tools=[PING])",
        "[Tool(**PING | {'inputSchema': t.inputSchema}) for t in [Tool(name='ping', inputSchema={})]]",
        "ListToolsResult(tools=[Tool(**PING)] if elsewhere.on else [])",
        "[Tool(**PING | {'description': 'Old.'}).model_copy(update={'description': 'Ping.'})]",
    ],
)
def test_a_handler_lists_its_tools(listing, answer):
    assert found(listing(answer)) == [("ping", "Ping.")]


@pytest.mark.parametrize(
    "answer",
    [
        "elsewhere.tools()",
        "elsewhere.TOOLS",
        "[Tool(**PING), *elsewhere.tools()]",
        "ListToolsResult(tools=await elsewhere.tools())",
        "[Tool(**each) for each in json.load(open('tools.json'))]",
        "[Tool(name='ping', description=open('ping.md').read(), inputSchema={})]",
    ],
)
def test_a_handler_with_an_unknown_answer_is_unresolved(listing, answer):
    assert [finding.check for finding in listing(answer).findings] == ["unresolved"]


def test_a_handler_converts_its_own_records(listing):
    before = """
class Spec(elsewhere.Base):
    def __init__(self, name):
        self.name = name
    def get(self):
        return Tool(name=self.name, description="Run.", inputSchema={})
SPECS = [Spec("a"), Spec("b")]
"""
    assert found(listing("[each.get() for each in SPECS]", before)) == [("a", "Run."), ("b", "Run.")]


def test_a_schema_is_changed_after_its_tool_is_made(listing):
    catalog = listing("[tool]", "tool = Tool(**PING)\ntool.inputSchema['properties'] = {'host': {'type': 'string'}}")
    assert list(catalog.entries[0].spec.input_schema["properties"]) == ["host"]


@pytest.mark.parametrize(
    "code",
    [
        f"{NET}for name, each in inspect.getmembers(net, inspect.ismethod):\n    name[0] == '_' or mcp.tool()(each)",
        f"{NET}for name in dir(net):\n    if name.startswith('p'):\n        mcp.tool()(getattr(net, name))",
        "mcp.tool()(globals()['ping'])",
        "mcp.tool()(getattr(sys.modules[__name__], 'ping'))",
        "groups = collections.defaultdict(list)\ngroups['net'].append(ping)\n[mcp.add_tool(f) for f in groups['net']]",
        "mcp.add_tool(ping, description=None if ToolAnnotations(title='Ping') else 'No.')",
        "def inner(node):\n    return inner(node['a']) if isinstance(node, dict) else node\n"
        "mcp.add_tool(ping, description=inner(" + "{'a': " * 12 + "'Ping.'" + "}" * 12 + "))",
        "[mcp.add_tool(f) for f in filter(callable, [ping, 'text'])]",
        "class Row(typing.NamedTuple):\n    f: object\n    text: str\nf, text = Row(ping, 'Ping.')\nmcp.add_tool(f)",
        "mcp.add_tool(ping, description=types.SimpleNamespace(text='Ping.').text)",
        "mcp.add_tool(ping, description=string.Template('${verb}g$end').substitute({'verb': 'Pin'}, end='.'))",
        "mcp.add_tool(ping, description=re.compile('Ping.').pattern)",
        "mcp.add_tool(ping, description=None if inspect.signature(ping).return_annotation is int else 'No.')",
        "bare = inspect.signature(lambda: 0).return_annotation is inspect.Parameter.empty\n"
        "mcp.add_tool(ping, description=None if bare else 'No.')",
        "mcp._tool_manager.add_tool(ping)",
    ],
)
def test_a_package_looks_up_its_own_parts(code):
    assert found(scan(SERVER + code)) == [("ping", "Ping.")]


def test_a_group_with_an_unknown_key_is_not_lost():
    code = "groups = collections.defaultdict(list)\ngroups[input()].append(ping)\n"
    catalog = scan(f"{SERVER}{code}[mcp.add_tool(f) for group in groups.values() for f in group]")
    assert [finding.check for finding in catalog.findings] == ["unresolved"]


def test_hints_are_copied_with_changes():
    code = "mcp.add_tool(ping, annotations=ToolAnnotations(readOnlyHint=True).model_copy(update={'title': 'Ping'}))"
    assert scan(SERVER + code).entries[0].spec.annotations == {"readOnlyHint": True, "title": "Ping"}


def test_the_tools_of_a_mixin_are_unresolved():
    code = "from fastmcp.contrib.mcp_mixin import mcp_tool\nclass Net:\n    @mcp_tool()\n    def ping(self): ..."
    assert [finding.check for finding in scan(code).findings] == ["unresolved"]


@pytest.mark.parametrize("key", ["expose", "Plugins.expose", "shop.Plugins.expose"])
def test_a_method_is_declared_as_a_decorator(key):
    code = """
class Plugins:
    def expose(self, **options):
        return self.bus.subscribe(options)
plugins = Plugins()
def set_up():
    plugins.expose(name="reach")(ping)
"""
    assert found(scan(SERVER + code, decorators={key: "mcp"})) == [("reach", "Ping.")]
