"""How tools are found: each way to register one, and each way in which a scan has to admit that it cannot tell."""

import pytest

from tests.scanner.packages import PING, SERVER, doubted, found, scan
from toollint.core.errors import InputError


@pytest.mark.parametrize(
    "code",
    [
        "mcp.tool(ping)",
        "mcp.tool()(ping)",
        "register = mcp.tool\nregister(ping)",
        "for each in [ping]:\n    mcp.tool(each)",
        "for name, each in {'ping': ping}.items():\n    mcp.tool(name=name)(each)",
        "[mcp.tool(each) for each in {ping}]",
        "import os\nif os.environ.get('PING'):\n    mcp.tool(ping)",
        "import os\ntools = []\nif os.environ.get('PING'):\n    tools.append(ping)\nfor t in tools:\n    mcp.tool(t)",
        "class Config:\n    on = False\nconfig = Config()\nif config.on:\n    mcp.tool(ping)",
        "def register(server):\n    server.tool(ping)",
        "def register(server: FastMCP):\n    server.tool(ping)",
        "def register(server):\n    server.tool(ping)\ndef one():\n    register(mcp)\ndef two():\n    register(mcp)",
        "class Net:\n    def register(self, server):\n        server.tool(ping)\nNet().register(mcp)",
        "from fastmcp.tools import Tool\nmcp.add_tool(Tool.from_function(ping))",
        "def ours(**options):\n    return lambda f: mcp.tool(**options)(f)\nours(tags={'net'})(ping)",
        "if __name__ == '__main__':\n    mcp.tool(ping)",
    ],
)
def test_ways_to_register(code):
    catalog = scan(SERVER, PING, code)
    assert found(catalog) == {"ping": "Ping a host."}
    assert [entry.spec.toolset for entry in catalog.entries] == ["shop"]


@pytest.mark.parametrize(
    "code", ["", "ON = False\nif ON:\n    mcp.tool(ping)", "mcp.tool(ping)\nmcp.remove_tool('ping')"]
)
def test_a_function_that_is_not_served_is_no_tool(code):
    assert found(scan(SERVER, PING, code)) == {}


def test_server_imported_through_a_re_export():
    catalog = scan(SERVER, api="from .server import mcp as app", net="from shop.api import app\n@app.tool\n" + PING)
    assert found(catalog) == {"ping": "Ping a host."}
    assert str(catalog.entries[0].place) == "src/shop/net.py:3"


def test_mounted_servers_add_their_prefixes():
    net = SERVER.replace("shop", "net") + "@mcp.tool\n" + PING
    code = """
        from .net import mcp as net
        class Ours(FastMCP): ...
        outer = Ours("all")
        mcp.mount(net, namespace="net")
        outer.mount(mcp, "v1")
    """
    assert [(e.spec.name, e.spec.toolset) for e in scan(SERVER, code, net=net).entries] == [("v1_net_ping", "all")]


def test_a_registry_that_a_decorator_in_another_module_fills():
    registry = "ALL = []\ndef expose(f):\n    ALL.append(f)\n    return f"
    code = "from .registry import ALL\ndef main():\n    for each in ALL:\n        mcp.tool(each)"
    assert "ping" in found(scan(SERVER, code, registry=registry, net="from .registry import expose\n@expose\n" + PING))


def test_a_factory_that_renames_its_function():
    code = """
        def make(kind):
            def read(): ...
            read.__name__, read.__doc__ = f"read_{kind}", "Read a {}.".format(kind)
            mcp.tool(read)
        make("doc")
        make("sheet")
    """
    assert found(scan(SERVER, code)) == {"read_doc": "Read a doc.", "read_sheet": "Read a sheet."}


def test_a_wrapper_without_wraps_is_what_the_framework_sees():
    code = """
        import functools
        def keep(f):
            @functools.wraps(f)
            def wrapper(*args, **kwargs): ...
            return wrapper
        def lose(f):
            def wrapper(): "Wrap."
            return wrapper
        mcp.tool(keep(ping))
        mcp.tool(lose(ping))
    """
    assert found(scan(SERVER, PING, code)) == {"ping": "Ping a host.", "wrapper": "Wrap."}


def test_low_level_tools_that_a_base_class_makes():
    code = """
        from mcp.server import Server
        from mcp.types import Tool
        server = Server("shop")
        class Handler:
            def describe(self):
                return Tool(name=self.name, description=self.__doc__, inputSchema={"type": "object"})
        class Ping(Handler):
            "Ping."
            name = "ping"
    """
    other = "from .server import Handler\nclass Trace(Handler):\n    'Trace.'\n    name = 'trace'"
    assert found(scan(code, other=other)) == {"ping": "Ping.", "trace": "Trace."}


RESIGNED = """
    import functools, other
    def inject(f):
        @functools.wraps(f)
        def wrapper(*args, **kwargs): ...
        wrapper.__signature__ = other.without(f, "host")
        return wrapper
    mcp.tool(inject(ping))
"""
UNPROVABLE = [
    "import os\nmcp.tool(ping, description=f'Ping from {os.environ[\"HOST\"]}.')",
    "import os\nmcp.tool(ping, description='Near.' if os.name == 'nt' else 'Far.')",
    "import os\nif os.name == 'nt':\n    ping.__doc__ += ' Slowly.'\nmcp.tool(ping)",
    "import os\nif os.name:\n    mcp.tool(ping, description='A.')\nelse:\n    mcp.tool(ping, description='B.')",
    "def serve(zone='UTC'):\n    mcp.tool(ping, description=f'Ping in {zone}.')",
    "import os\nmcp.tool(name=os.getenv('NAME'))(ping)",
    "from other import server\nserver.tool()(ping)",
    "from other import Host\n@mcp.tool\ndef ping(host: Host): ...",
    RESIGNED,
]


@pytest.mark.parametrize("code", UNPROVABLE)
def test_what_cannot_be_proved_names_its_tool_and_can_be_omitted(code):
    catalog = scan(SERVER, PING, code)
    assert (doubted(catalog), catalog.entries) == ([["ping"]], [])
    omitted = scan(SERVER, PING, code, settings={"omit": ("ping",)})
    assert (omitted.findings, omitted.omitted) == ([], ["ping"])


@pytest.mark.parametrize(
    "code",
    [
        "import other\nfor each in other.plugins():\n    mcp.add_tool(each)",
        "import other\nfor each in other.plugins():\n    mcp.tool(each)",
        "import other\nmcp.mount(other.server)",
    ],
)
def test_an_unknown_target_offers_a_setting_that_works(code):
    catalog = scan(SERVER, code)
    assert doubted(catalog) == [[]]
    label = catalog.findings[0].remedy.split('omit = ["')[1].split('"]')[0]
    assert scan(SERVER, code, settings={"omit": (label,)}).findings == []


def test_hidden_parameters_explain_a_replaced_signature():
    (entry,) = scan(SERVER, PING, RESIGNED, settings={"hidden_parameters": ("host",)}).entries
    assert entry.spec.input_schema["properties"] == {}


def test_a_decorator_from_another_distribution_can_be_declared():
    code = "from company import expose\n@expose(name='echo')\n" + PING
    assert found(scan(code)) == {}
    assert found(scan(code, settings={"decorators": {"company.expose": "fastmcp"}})) == {"echo": "Ping a host."}


def test_frameworks_and_files_can_be_left_out():
    code = SERVER + "@mcp.tool\n" + PING
    assert found(scan(code, settings={"frameworks": ()})) == {}
    assert found(scan(code, settings={"exclude": ("shop/server.py",)})) == {}
    assert found(scan(code, settings={"include": ("shop/",)})) == {"ping": "Ping a host."}
    with pytest.raises(InputError, match="fastmpc"):
        scan(code, settings={"frameworks": ("fastmpc",)})


def test_another_librarys_tool_is_ignored():
    code = "import other\nfrom other import App, tool\napp = App()\n@tool\n@other.tool\n@app.tool()\n" + PING
    assert found(scan(SERVER, code)) == {}


def test_a_syntax_error_is_located():
    assert str(scan(SERVER, "def broken(:").findings[0].places[0]) == "src/shop/server.py:3"
    assert doubted(scan(SERVER, unrelated="def broken(:", parse_all=True)) == [[]]


def test_markers_through_aliases_and_indirect_bases():
    base = "from toollint import Tool as Base, tool\nmark = tool\nclass Ours(Base): ..."
    code = """
        from .base import *
        class Trace(Ours):
            name, description = "trace", "Trace a route."
            async def run(self, host: str): ...
        def outer():
            @mark(name="inner")
            def function(): "Be inside."
    """
    assert found(scan(code, base=base)) == {"inner": "Be inside.", "trace": "Trace a route."}


def test_one_hidden_parameter_does_not_explain_two_wrappers():
    code = RESIGNED.replace("inject(ping)", "inject(inject(ping))")
    assert doubted(scan(SERVER, PING, code, settings={"hidden_parameters": ("host",)})) == [["ping"]]


def test_a_server_that_is_built_in_two_places_is_one_toolset():
    code = "mcp.tool(ping)\ndef main():\n    FastMCP('shop').tool(ping)"
    assert [entry.spec.toolset for entry in scan(SERVER, PING, code).entries] == ["shop"]


def test_a_subclass_that_forwards_to_the_frameworks_decorator():
    code = """
        class Ours(FastMCP):
            def tool(self, **options):
                return lambda f: super(Ours, self).tool(f, **options)
        Ours("ours").tool(name="echo")(ping)
    """
    assert found(scan(SERVER, PING, code)) == {"echo": "Ping a host."}


def test_a_library_tool_that_is_named_for_each_instance_is_no_finding():
    code = """
        import remote
        from langchain_core.tools import Tool
        def load():
            return [Tool(name=each.name, func=each.run, description="Run it.") for each in remote.functions()]
    """
    assert found(scan(code)) == {}


def test_a_description_that_a_hook_fills_in_is_unresolved_rather_than_missing():
    code = """
        from crewai.tools import BaseTool
        class Ping(BaseTool):
            name: str = "ping"
            description: str = ""
            def _generate_description(self):
                self.description = f"Ping {self.host}."
            def _run(self): ...
    """
    assert doubted(scan(code)) == [["ping"]]


def test_the_author_is_not_asked_to_describe_a_parameter_that_langchain_adds():
    (entry,) = scan("from langchain_core.tools import Tool\n", PING, "Tool('ping', ping, 'Ping a host.')").entries
    assert entry.authoring.generated_parameters == set(entry.spec.input_schema["properties"]) == {"__arg1"}


def test_a_tool_that_is_made_only_for_its_schema_is_not_listed():
    assert found(scan("from pydantic_ai import Tool\n", PING, "SCHEMA = Tool(ping).function_schema")) == {}


def test_a_server_that_lists_its_own_way_is_doubted():
    catalog = scan(SERVER, PING, "class Ours(FastMCP):\n    async def _list_tools(self): ...\nOurs('x').tool(ping)")
    assert [(each.check, each.places[0].line) for each in catalog.findings] == [("rewritten_tools", 6)]
    assert len(catalog.entries) == 1


def test_a_marker_class_without_run_has_no_parameters():
    (entry,) = scan("import toollint\nclass Ping(toollint.Tool):\n    description = 'Ping.'").entries
    assert (entry.spec.name, entry.spec.description, entry.spec.input_schema["properties"]) == ("Ping", "Ping.", {})
