"""Each use of a server or a tool is modelled, inert or an error."""

import pytest

from tests.scanner.packages import PING, SERVER, found, scan
from toollint.core.findings import Severity

IMPORTS = """
import asyncio, logging, os, other, uvicorn
from contextlib import asynccontextmanager
from fastmcp import Client, FastMCP
from fastmcp.server.middleware import Middleware
from fastmcp.server.middleware.logging import LoggingMiddleware
from fastmcp.server.providers import LocalProvider
from fastmcp.tools import Tool
"""
HOOK = "class Ours(Middleware):\n    async def {}(self, context, call_next):\n        {}\nmcp.add_middleware(Ours())"
LIFESPAN = "@asynccontextmanager\nasync def life(app):\n    {}\n    yield\n"


def served(after="", made="FastMCP('shop')", before=""):
    return scan(IMPORTS, before, f"mcp = {made}\n@mcp.tool(tags={{'net'}})\n", PING, after)


def errors(catalog):
    assert [doubt.finding for doubt in catalog.doubts] == catalog.findings
    return [each.check for each in catalog.findings if each.severity is Severity.ERROR and each.places]


@pytest.mark.parametrize(
    "code",
    [
        "mcp.enable(tags={'x'}, only=True)",
        "mcp.disable(names={os.environ['OFF']})",
        "mcp.disable(keys={'tool:ping@'})",
        "mcp.remove_tool(os.environ['OFF'])",
        "mcp.some_later_feature()",
        "other.install(mcp)",
        "other.later(mcp.remove_tool, 'ping')",
        "every = FastMCP('all')\nasyncio.run(every.import_server(mcp, 'net'))\nevery.remove_tool('net_ping')",
        "asyncio.run(FastMCP('all').import_server(mcp))\n@mcp.tool\ndef late(): ...",
        "FastMCP.list_tools = other.lister",
        "setattr(Tool, 'to_mcp_tool', other.convert)",
        "import pydantic\npydantic.BaseModel.model_config['extra'] = 'forbid'",
        "import pydantic\npydantic.BaseModel.model_config.update(extra='forbid')",
        "mcp.exclude_tags = {'net'}",
        "mcp.list_tools = other.lister",
        "setattr(mcp, '_list_tools', other.lister)",
        "del mcp._tool_manager._tools['ping']",
        "mcp._mcp_server.request_handlers[other.Request] = other.handler",
        "@mcp._mcp_server.list_tools()\nasync def ours(): return []",
        "for each in asyncio.run(mcp.list_tools()):\n    each.description = 'x'",
        "for each in asyncio.run(mcp.get_tools()).values():\n    each.parameters.pop('title')",
        "for each in asyncio.run(mcp.list_tools()):\n    each.tags.add('off')",
        "def main():\n    mcp.enable(tags={'x'}, only=True)\n    mcp.run()",
        "def trim(server):\n    server._tool_manager._tools.clear()",
        "def hide(context):\n    context.fastmcp.enable(only=True)",
        "@mcp.tool(name='ping')\ndef again(): ...",
        "mcp.add_middleware(other.Filter())",
        "mcp.middleware.append(other.Filter())",
        HOOK.format("on_list_tools", "return [each for each in await call_next(context) if each.tags]"),
        HOOK.format("on_request", "found = await call_next(context); found.pop(); return found"),
        HOOK.format("on_list_tools", "return []"),
    ],
)
def test_a_use_of_a_server_that_may_change_its_list_is_an_error(code):
    assert errors(served(code)) == ["rewritten_tools"]


@pytest.mark.parametrize(
    ("made", "before"),
    [
        ("FastMCP('shop', transforms=[other.Prefix()])", ""),
        ("FastMCP('shop', include_tags={'x'})", ""),
        ("FastMCP('shop', lifespan=other.life)", ""),
        ("FastMCP('shop', **other.settings())", ""),
        ("FastMCP('shop', middleware=[LoggingMiddleware(), other.Filter()])", ""),
        ("FastMCP('shop', lifespan=life)", LIFESPAN.format("app.enable(tags={'x'}, only=True)")),
        ("FastMCP('shop', lifespan=life)", LIFESPAN.format("(await app.get_tool('ping')).title = 'x'")),
        ("Ours('shop')", "class Ours(FastMCP):\n    def add_tool(self, tool): ...\n"),
        (
            "Ours()",
            "class Ours(FastMCP):\n    def __init__(self):\n        super().__init__()\n        self.providers = []\n",
        ),
    ],
)
def test_a_server_that_is_made_to_change_its_list_is_an_error(made, before):
    assert errors(served(made=made, before=before)) == ["rewritten_tools"]


@pytest.mark.parametrize(
    "code",
    [
        "mcp.run()\nuvicorn.run(mcp.http_app())\nasyncio.run(mcp.run_async())\nClient(mcp)",
        "logging.getLogger().info('%s', mcp)\nprint(mcp, mcp.name)",
        "@mcp.resource('a://b')\ndef a(): ...\n@mcp.prompt\ndef b(): ...\n@mcp.custom_route('/')\ndef c(): ...",
        "if not hasattr(mcp, '_pool'):\n    mcp._pool = other.Pool()\nmcp._pool.open()",
        "if hasattr(mcp, 'capabilities') or hasattr(mcp._mcp_server, 'request_handlers'):\n    print('yes')",
        "mcp._mcp_server.version = '2'",
        "print([each.name for each in asyncio.run(mcp.list_tools())])",
        "mcp.disable(tags={'other'})",
        "mcp.add_middleware(LoggingMiddleware())",
        HOOK.format("on_call_tool", "return other.check(await call_next(context))"),
        HOOK.format("on_request", "other.authenticate(); return await call_next(context)"),
        HOOK.format("on_list_tools", "found = await call_next(context); print(len(found)); return found"),
    ],
)
def test_an_inert_use_of_a_server_costs_nothing(code):
    assert found(served(code)) == {"ping": "Ping a host."}


def test_a_subclass_keeps_its_own_attributes_and_a_lifespan_its_own_state():
    ours = "class Ours(FastMCP):\n    def __init__(self, pool):\n        self.pool = pool\n"
    ours += "        super().__init__('shop', lifespan=life, transforms=None)\n"
    before = LIFESPAN.format("app.state = other.open(app.name)") + ours
    assert found(served("mcp.pool", "Ours(1)", before)) == {"ping": "Ping a host."}


@pytest.mark.parametrize("selection", ["names={'ping', 'later'}", "tags={'net'}"])
def test_disabled_tools_are_left_out_even_if_registered_later(selection):
    later = "@mcp.tool(tags={'net'})\ndef later(): ...\n@mcp.tool\ndef kept(): ..."
    assert list(found(served(f"mcp.disable({selection})\n{later}"))) == ["kept"]


def test_a_local_provider_is_served():
    before = "extra = LocalProvider()\n@extra.tool\ndef trace(): ...\n"
    catalog = served("mcp.add_provider(extra, namespace='v2')", "FastMCP('shop', providers=[extra])", before)
    assert sorted(found(catalog)) == ["ping", "trace", "v2_trace"]


@pytest.mark.parametrize(
    "edit",
    [
        "made.tags.add('off')",
        "made.output_schema['type'] = 'object'",
        "made.parameters['required'] = []",
        "made.parameters = {}",
        "made.disable()",
        "made.later_feature()",
    ],
)
def test_an_edit_of_a_tool_object_is_unresolved(edit):
    catalog = served(f"def trace(): ...\nmade = Tool.from_function(trace)\nmcp.add_tool(made)\n{edit}")
    assert [(each.check, each.tools) for each in catalog.findings] == [("unresolved", ["trace"])]


def test_a_description_that_is_set_after_registration_is_served():
    code = "def trace(): ...\nmade = Tool.from_function(trace)\nmcp.add_tool(made)\nmade.description = 'Trace.'"
    assert found(served(code))["trace"] == "Trace."


@pytest.mark.parametrize(
    "code",
    [
        "ping.disable()",
        "ping.description = 'x'",
        "@mcp.tool(later_feature=1)\ndef a(): ...",
        "for each in [ping]:\n    each.disable()",
        "for each in [ping]:\n    each.description = 'x'",
        "@mcp.tool(enabled=False)\ndef a(): ...\na.enable()",
    ],
)
def test_an_unknown_keyword_or_an_edit_of_what_a_decorator_returns_is_unresolved(code):
    assert errors(served(code)) == ["unresolved"]


@pytest.mark.parametrize(
    "code",
    [
        "from pydantic_ai import Agent\nAgent(tools=[ping], prepare_tools=print)",
        "from pydantic_ai import FunctionToolset\nFunctionToolset([ping]).tools.pop('ping')",
        "from pydantic_ai import WrapperToolset\nclass Ours(WrapperToolset):\n    async def get_tools(self, c): ...",
        "from google.adk import Agent\nAgent(name='a').tools.append(ping)",
        "from mcp.server import Server\nServer('shop').request_handlers[1] = ping",
        "from mcp.server import Server\ns = Server('shop')\ns.list_tools()(lambda: [])\ns.list_tools()(lambda: [])",
    ],
)
def test_other_frameworks_are_closed_too(code):
    assert errors(scan(PING, code)) == ["rewritten_tools"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("if os.environ.get('OFF'):\n    mcp.remove_tool('ping')", {"ping": True, "kept": False}),
        ("if os.environ.get('OFF'):\n    mcp.disable(tags={'net'})", {"ping": True, "kept": False}),
        ("for name in os.environ['OFF'].split():\n    mcp.remove_tool(name)", {"ping": True, "kept": True}),
        ("def main():\n    mcp.disable(names={'ping'})\n    mcp.run()", {"kept": False}),
        ("def main():\n    mcp.remove_tool('ping')\n    mcp.run()", {"kept": False}),
        ("def main():\n    mcp.run()\n    mcp.remove_tool('ping')", {"ping": True, "kept": False}),
        ("mcp.run()\n@mcp.tool\ndef late(): ...", {"ping": False, "kept": False, "late": True}),
        ("mcp.remove_tool('ping')\nmcp.tool(ping)", {"ping": False, "kept": False}),
        ("@mcp.tool(auth=other.admins)\ndef wipe(): ...", {"ping": False, "kept": False, "wipe": True}),
    ],
)
def test_a_tool_that_may_be_withdrawn_is_conditional(code, expected):
    catalog = served(f"@mcp.tool\ndef kept(): ...\n{code}")
    assert ({each.spec.name: each.spec.conditional for each in catalog.entries}, catalog.findings) == (expected, [])


@pytest.mark.parametrize(
    "patch", ["FastMCP.run = other.run", "import fastmcp\nfastmcp.settings.log_level = 1", "other.Tool.limit = 1"]
)
def test_a_patch_that_makes_no_tool_is_no_doubt(patch):
    assert found(served(patch)) == {"ping": "Ping a host."}


def test_a_removal_that_may_fail_makes_the_next_one_conditional():
    catalog = served("try:\n    mcp.remove_tool('gone')\n    mcp.remove_tool('ping')\nexcept KeyError:\n    pass")
    assert [(each.spec.name, each.spec.conditional) for each in catalog.entries] == [("ping", True)]


def test_a_module_that_is_replaced_in_sys_modules_is_not_read():
    swap = "import sys\nfrom shop import new\nsys.modules['shop.old'] = new\nfrom shop.old import TEXT\n"
    made = "mcp = FastMCP('shop')\n@mcp.tool(description=TEXT)\n"
    assert errors(scan(IMPORTS, swap, made, PING, old="TEXT = 'Old.'", new="TEXT = 'New.'")) == ["unresolved"]


@pytest.mark.parametrize(("version", "expected"), [("2", ["rewritten_tools"]), ("3", [])])
def test_a_prefix_with_new_names_is_read_only_where_both_apply(version, expected):
    code = "mcp = FastMCP('shop')\nFastMCP('all').mount(mcp, 'net', tool_names={'ping': 'probe'})\n@mcp.tool\n"
    catalog = scan(IMPORTS, code, PING, settings={"framework_versions": {"fastmcp": version}})
    assert (errors(catalog), [each.spec.name for each in catalog.entries]) == (expected, ["net_probe"])


def test_a_function_keeps_the_options_of_another_servers_decorator():
    catalog = served("@FastMCP('old').tool(name='probe')\ndef trace(): ...\nmcp.add_tool(trace)")
    assert sorted(each.spec.name for each in catalog.entries if each.spec.toolset == "shop") == ["ping", "probe"]


def test_two_servers_of_one_name_that_one_run_makes_stay_apart():
    catalog = served("mcp = FastMCP('shop')\n@mcp.tool\ndef trace(): ...\nmcp.run()")
    assert {each.spec.name: each.spec.toolset for each in catalog.entries} == {"trace": "shop", "ping": "shop-2"}


@pytest.mark.parametrize(
    "code",
    [
        "dataclasses.replace(ping, name='probe')",
        "copy.copy(ping).name = 'probe'",
        "copy.deepcopy([ping])[0].name = 'probe'",
        "ping.params_json_schema['properties']['host']['enum'] = ['a']",
        "ping.params_json_schema = {}",
        "ping.description = ''",
    ],
)
def test_a_copy_of_a_tool_or_an_edit_of_its_made_schema_is_unresolved(code):
    assert errors(scan("import agents, copy, dataclasses\n@agents.function_tool\n", PING, code)) == ["unresolved"]


LANGCHAIN_TOOL = f"import copy, other\nfrom langchain_core.tools import tool\n@tool\n{PING}"


@pytest.mark.parametrize(
    "code",
    [
        "schema = ping.args\nschema['host'] = {}",
        "schema = ping.args\ndel schema['host']",
        "schema = ping.args\nschema |= {'port': {}}",
        "field = ping.args_schema.model_fields['host']\nfield.description = 'Where.'",
        "for name, each in ping.args.items():\n    each.pop('title')",
        "(ping.args or {}).get('host').update(title='Host')",
        "schema = {**ping.args}\nschema['host'].pop('title')",
        "def trim(schema):\n    schema.clear()\ntrim(ping.args)",
        "other.trim(ping.args_schema)",
        "other.later(lambda: ping.args.clear())",
        "def rename():\n    ping.description = 'Probe.'\nother.later(rename)",
    ],
)
def test_an_edit_of_a_tool_through_another_name_or_in_a_callback_is_unresolved(code):
    assert errors(scan(LANGCHAIN_TOOL, code)) == ["unresolved"]


@pytest.mark.parametrize(
    "code",
    [
        "schema = ping.args\nprint(schema['host'].get('title'), [each for each in schema.values()])",
        "schema = ping.args_schema.model_json_schema()\nschema.pop('title')",
        "schema = copy.deepcopy(ping.args)\nschema['host'].pop('title')",
        "schema = ping.args.copy()\nschema['port'] = {}",
        "other.later(ping.invoke)\nother.later(lambda: ping.invoke({}))",
        "print(hasattr(ping, 'later_feature'))",
    ],
)
def test_to_read_or_copy_a_made_schema_costs_nothing(code):
    assert found(scan(LANGCHAIN_TOOL, code)) == {"ping": "Ping a host."}


def test_an_edit_of_a_strands_specification_is_unresolved():
    code = "spec = ping.tool_spec\nspec['description'] = 'Probe.'"
    assert errors(scan("import strands\n@strands.tool\n", PING, code)) == ["unresolved"]


TOOL_CLASS = """
import os, pydantic
from langchain_core.tools import BaseTool
class Ping(BaseTool):
    name: str = "ping"
    description: str = "Ping."
    def _run(self, host: str): ...
"""


def test_an_instance_with_its_own_name_is_another_tool():
    catalog = scan(TOOL_CLASS, "TOOLS = [Ping(), Ping(name='probe', description='Probe.')]")
    assert found(catalog) == {"ping": "Ping.", "probe": "Probe."}


@pytest.mark.parametrize(
    "code",
    [
        "Ping(description='Probe.')",
        "Ping(description=os.environ['TEXT'])",
        "Ping().description = 'Probe.'",
        "Ping().model_copy(update={'name': 'probe'})",
        "Ping.model_fields['name'].default = 'probe'\nPing.model_rebuild(force=True)",
        "class Probe(Ping):\n    name: str = 'probe'\n    @pydantic.model_validator(mode='after')\n"
        "    def fill(self):\n        self.description += '!'",
    ],
)
def test_a_tool_class_whose_instances_differ_from_it_is_unresolved(code):
    assert errors(scan(TOOL_CLASS, code)) == ["unresolved"]


def test_combined_toolsets_take_a_prefix():
    code = "from pydantic_ai import CombinedToolset, FunctionToolset\nnet = FunctionToolset([ping])\n"
    code += "CombinedToolset([net.prefixed('eu'), net.prefixed('us')]).prefixed('geo')"
    assert sorted(found(scan(PING, code))) == ["geo_eu_ping", "geo_us_ping"]


def listed(catalog):
    assert catalog.findings == []
    return sorted((each.spec.toolset, each.spec.name, each.spec.conditional) for each in catalog.entries)


def test_a_toolset_that_is_wrapped_and_also_given_as_it_is_serves_both_names():
    code = "from pydantic_ai import Agent, FunctionToolset\nnet = FunctionToolset([ping])\n"
    assert sorted(found(scan(PING, code, "Agent(toolsets=[net, net.prefixed('eu')])"))) == ["eu_ping", "ping"]


def test_a_mounted_server_that_a_script_starts_is_served_on_its_own_too():
    code = "mcp = FastMCP('shop')\nmcp.tool(ping)\nFastMCP('all').mount(mcp, 'net')"
    catalog = scan(IMPORTS, PING, code, scripts=("shop.server:mcp.run",))
    assert listed(catalog) == [("all", "net_ping", False), ("shop", "ping", False)]


def test_a_tool_that_only_a_namesake_of_the_scripts_server_has_is_conditional():
    code = """
        def wipe(): ...
        def build(*tools):
            return FastMCP('shop', tools=tools)
        admin = build(ping, wipe)
        def main():
            build(ping).run()
    """
    catalog = scan(IMPORTS, PING, code, scripts=("shop.server:main",))
    assert listed(catalog) == [("shop", "ping", False), ("shop", "wipe", True)]


def test_tags_are_those_at_registration():
    code = "tags = {'a'}\n@mcp.tool(tags=tags)\ndef trace(): ...\ntags.add('net')\nmcp.disable(tags={'net'})"
    assert list(found(served(code))) == ["trace"]


def test_a_servers_decorator_drops_the_options_of_a_standalone_one():
    code = "from fastmcp.tools import tool\n@mcp.tool\n@tool(name='probe')\ndef trace(): ..."
    assert sorted(found(served(code))) == ["ping", "trace"]


def test_the_doubts_about_an_override_belong_to_the_packages_own_server():
    ours = "class Ours(FastMCP):\n    def add_tool(self, tool):\n        super().add_tool(tool)\n"
    assert {each.toolset for each in served(made="Ours('shop')", before=ours).doubts} == {"shop"}


LOW_LEVEL = """
import copy
from mcp.server import Server
from mcp.types import Tool
schema = {"type": "object"}
ping = Tool(name="ping", inputSchema=schema)
"""


def test_each_low_level_server_lists_what_its_own_handler_returns():
    code = """
        probe = copy.deepcopy(ping)
        probe.name = "probe"
        Server("one").list_tools()(lambda: [ping])
        Server("two").list_tools()(lambda: [ping, probe])
    """
    assert listed(scan(LOW_LEVEL, code)) == [("one", "ping", False), ("two", "ping", False), ("two", "probe", False)]


def test_a_key_that_is_added_to_a_schema_afterwards_does_not_reach_the_tool():
    [entry] = scan(LOW_LEVEL, "schema['required'] = ['a']\nServer('one').list_tools()(lambda: [ping])").entries
    assert entry.spec.input_schema == {"type": "object"}


def test_a_key_that_is_added_to_an_output_schema_afterwards_does_not_reach_the_tool():
    code = "out = {'type': 'object'}\n@mcp.tool(output_schema=out)\ndef trace(): ...\nout['required'] = ['a']"
    assert served(code).entries[1].spec.output_schema == {"type": "object"}


def test_a_handler_is_asked_while_the_lifespan_is_open():
    code = """
        tools = [ping]
        async def life(server):
            ping.description = "Ready."
            tools.append(Tool(name="probe", description="Probe.", inputSchema=schema))
            print(server.name)
            yield
            ping.description = "Closed."
            tools.clear()
        Server("one", lifespan=life).list_tools()(lambda: tools)
    """
    assert found(scan(LOW_LEVEL, code)) == {"ping": "Ready.", "probe": "Probe."}


def test_a_lifespan_that_edits_a_tool_without_its_server_is_unresolved():
    before = "def trace(): ...\nmade = Tool.from_function(trace)\n" + LIFESPAN.format("made.description = 'Ready.'")
    assert errors(served("mcp.add_tool(made)", "FastMCP('shop', lifespan=life)", before)) == ["unresolved"]


def test_a_callback_that_edits_a_listed_schema_is_unresolved():
    code = """
        import other
        ping.inputSchema["properties"] = {}
        def widen():
            ping.inputSchema["properties"].update(trace={})
        other.later(widen)
        Server("one").list_tools()(lambda: [ping])
    """
    assert errors(scan(LOW_LEVEL, code)) == ["unresolved"]


def test_new_names_that_are_edited_after_the_mount_are_an_error():
    code = "names = {'ping': 'probe'}\nFastMCP('all').mount(mcp, tool_names=names)\nnames.clear()"
    assert errors(served(code)) == ["rewritten_tools"]


@pytest.mark.parametrize("probe", ["callable(ping)", "getattr(ping, '__name__', '')", "hasattr(ping, 'name')"])
@pytest.mark.parametrize(("version", "expected"), [("2", ["rewritten_tools"]), ("3", [])])
def test_asking_what_a_decorated_name_is_is_an_error_where_it_is_a_tool_object(probe, version, expected):
    settings = {"framework_versions": {"fastmcp": version}}
    assert errors(scan(IMPORTS, "mcp = FastMCP('shop')\n@mcp.tool\n", PING, probe, settings=settings)) == expected


LANGCHAIN = f"from langchain_core.tools import tool\n@tool\n{PING}"
INSTANCE = """
from langchain_core.tools import BaseTool
class Ping(BaseTool):
    name: str = "ping"
    description: str = "Ping a host."
    def _run(self, host: str): ...
ping = Ping()
"""
WRITTEN = """
from agents import FunctionTool
schema = {"type": "object", "properties": {}}
ping = FunctionTool("ping", "Ping a host.", schema, print)
"""
TOOLSET = f"from pydantic_ai import FunctionToolset\n{PING}tools = FunctionToolset([ping])\n"


@pytest.mark.parametrize(
    ("start", "read", "edit"),
    [
        (LANGCHAIN, "print(ping.get_input_schema())", "del ping.get_input_schema().model_fields['host']"),
        (LANGCHAIN, "import other\nother.note(type(ping).__name__)", "type(ping).description = 'Probe.'"),
        (LANGCHAIN, "print(ping.__class__)", "ping.__class__.description = 'Probe.'"),
        (INSTANCE, "print(ping.args['host'])", "ping.args['host']['description'] = 'A host.'"),
        (INSTANCE, "ping.tool_call_schema.model_json_schema()", "ping.tool_call_schema.model_fields.clear()"),
        (WRITTEN, "print(schema)", "schema['properties']['host'] = {'type': 'string'}"),
        (TOOLSET, "tools.timeout = 1", "tools.docstring_format = 'google'"),
    ],
)
def test_an_edit_of_what_a_framework_made_or_copied_is_an_error(start, read, edit):
    assert found(scan(start, read)) == {"ping": "Ping a host."}
    assert errors(scan(start, edit))


@pytest.mark.parametrize(
    "code",
    [
        "texts.TEXT = 'New.'\nimportlib.reload(texts)\nmcp.tool(ping, description=texts.get())",
        "with mock.patch('shop.texts.TEXT', 'New.'):\n    mcp.tool(ping, description=texts.get())",
    ],
)
def test_a_module_that_is_reloaded_or_patched_by_name_is_unresolved(code):
    start = "import importlib\nfrom unittest import mock\nfrom shop import texts\nmcp = FastMCP('shop')\n"
    assert errors(scan(IMPORTS, start, PING, code, texts="TEXT = 'Old.'\ndef get(): return TEXT")) == ["unresolved"]


@pytest.mark.parametrize("check", ["if os.getenv('OFF'): raise OSError", "os.environ['KEY']", "assert os.getenv('ON')"])
@pytest.mark.parametrize(("caught", "is_conditional"), [("Exception", True), ("ImportError", False)])
def test_an_import_that_raises_may_leave_its_tools_out(check, caught, is_conditional):
    extra = f"import os\nfrom shop.server import mcp\n{check}\n@mcp.tool\n{PING}"
    code = f"try:\n    import shop.extra\nexcept {caught}:\n    pass\ndef main(): mcp.run()"
    [entry] = scan(SERVER, code, extra=extra, scripts=("shop.server:main",)).entries
    assert entry.spec.conditional is is_conditional
