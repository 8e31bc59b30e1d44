"""Code that uses a contract defines no tool, and a marked function ships once."""

import pytest

from tests.scanner.packages import PING, found, scan

MARKED = f"import toollint\n@toollint.tool\n{PING}"
LOADS = {
    "load": 'contract = toollint.load("shop")\n',
    "runtime": 'from toollint_runtime import load\ncontract = load("shop").bind(db=1)\n',
    "file": 'contract = toollint.Contract.from_file("tools.json")\n',
    "tools": "contract = toollint.Contract.from_tools([])\n",
}
SERVER = 'from mcp.server.mcpserver import MCPServer\nserver = MCPServer("shop")\n'
LOW_LEVEL = """
from mcp import types
from mcp.server import Server
server = Server("shop")
@server.list_tools()
async def listing():
    return {}
"""
USES = [
    'from pydantic_ai import Agent\nagent = Agent("m", tools=contract.adapt("pydantic-ai"))',
    'from pydantic_ai import Agent\nAgent("m", tools=[*contract.adapt("pydantic-ai"), contract.resolve("ping")])',
    'from pydantic_ai import Agent\na = Agent("m")\nfor t in contract:\n    a.tool_plain(contract.resolve(t.name))',
    "from pydantic_ai import Agent, Tool\n"
    'Agent("m", tools=[Tool.from_schema(print, t.name, t.description, t.input_schema) for t in contract.tools])',
    'from langchain.agents import create_agent\ndef make():\n    return create_agent("m", contract.adapt("langchain"))',
    'from langchain.agents import create_agent\ncreate_agent("m", tools=contract.export("openai"))',
    "from langchain_core.tools import StructuredTool\ntools = []\nfor t in contract.tools():\n"
    "    tools.append(StructuredTool(name=t.name, description=t.description or '', args_schema=t.input_schema,\n"
    "        func=lambda **arguments: contract.call(t.name, arguments)))",
    'from langchain_core.tools import tool\ntools = [tool(contract.resolve("ping"))]',
    'from agents import Agent\nagent = Agent(name="a", tools=contract.adapt("openai-agents"))',
    "from agents import Agent, FunctionTool\ndef wrap(t):\n    async def run(context, text): ...\n"
    "    return FunctionTool(t.name, t.description, t.input_schema, run)\n"
    'agent = Agent(name="a", tools=[wrap(t) for t in contract.tools])',
    f"{SERVER}for t in contract.tools:\n    server.add_tool(contract.resolve(t.name), t.name, None, t.description)",
    f"{SERVER}for t in contract.tools:\n    server.tool(name=t.name)(contract.resolve(t.name))",
    f"{SERVER}for t in contract.tools:\n    @server.tool(name=f'shop_{{t.name}}')\n    def call(arguments: dict): ...",
    f"{SERVER}for name in ['ping']:\n    server.add_tool(contract.resolve(name))",
    "from fastmcp import FastMCP\ndef make():\n    server = FastMCP('shop')\n    for t in contract.tools:\n"
    "        server.tool(contract.resolve(t.name), name=t.name)\n    return server",
    LOW_LEVEL.format('contract.export("mcp")'),
    LOW_LEVEL.format('[types.Tool(**each) for each in contract.export("mcp")]'),
    LOW_LEVEL.format("[types.Tool.model_validate(t.to_mcp()) for t in contract.tools]"),
    LOW_LEVEL.format("[types.Tool(name=t.name, inputSchema=t.input_schema) for t in contract.tools]"),
    f'{SERVER}contract.adapt("mcp").run()',
    f"{SERVER}async def main():\n    contract.check(await server.list_tools())",
]


def shipped(catalog):
    found(catalog)
    return [(entry.spec.name, entry.spec.toolset) for entry in catalog.entries]


@pytest.mark.parametrize("use", USES)
def test_a_use_of_a_contract_defines_nothing(use):
    assert shipped(scan(MARKED, LOADS["load"], use)) == [("ping", "default")]


@pytest.mark.parametrize("load", LOADS.values(), ids=LOADS)
def test_however_and_wherever_the_contract_is_loaded(load):
    catalog = scan("from shop.loaded import contract\n", USES[10], loaded=f"import toollint\n{load}")
    assert shipped(catalog) == []


def test_a_servers_other_tools_are_still_found_or_doubted():
    others = f"\nimport plugins\n@server.tool()\n{PING}server.add_tool(plugins.load('shop').resolve('x'))"
    catalog = scan("import toollint\n", LOADS["load"], USES[10], others)
    assert [entry.spec.name for entry in catalog.entries] == ["ping"]
    assert ["plugins" in finding.message for finding in catalog.findings] == [True]


def test_a_new_tool_that_borrows_text_from_a_contract_is_doubted():
    use = f'{SERVER}@server.tool(description=contract["x"].description)\n{PING}'
    assert [finding.tools for finding in scan("import toollint\n", LOADS["load"], use).findings] == [["ping"]]


@pytest.mark.parametrize(
    "use",
    [
        'from pydantic_ai import Agent\nagent = Agent("m", tools=[ping])',
        'from pydantic_ai import Agent, Tool\nAgent("m", tools=[Tool(ping)])\nAgent("n").tool_plain(ping)',
        'from langchain.agents import create_agent\nagent = create_agent("m", tools=[ping])',
        "from langchain_core.tools import StructuredTool\nmade = StructuredTool.from_function(ping)",
        'from agents import Agent, function_tool\nagent = Agent(name="a", tools=[function_tool(ping)])',
    ],
)
def test_a_marked_function_that_an_agent_is_given_ships_as_marked(use):
    assert shipped(scan(MARKED, use)) == [("ping", "default")]


def test_on_an_mcp_server_it_ships_as_the_server_lists_it():
    catalog = scan(MARKED, SERVER, "server.add_tool(ping)")
    assert (shipped(catalog), catalog.entries[0].spec.marked) == ([("ping", "shop")], True)


def test_under_another_name_it_is_another_tool():
    catalog = scan(MARKED, 'from langchain_core.tools import tool\nother = tool("probe")(ping)')
    assert sorted(name for name, _ in shipped(catalog)) == ["ping", "probe"]
