import subprocess
import sys
from textwrap import indent

import pytest

from tests.scanner.packages import PING, SERVER, doubted, found, scan
from toollint.scanner import scan as scan_module
from toollint.scanner.evaluator import modules

MAIN = ("shop.server:main",)
RUN = "def main():\n    mcp.run()\n"
TOOL = "@mcp.tool\n" + PING
PLUGIN = "from shop.server import mcp\n" + TOOL
LOG = "from shop.log import SEEN\nSEEN.append(__name__)\n"
DESCRIBED = "from shop.log import SEEN\n@mcp.tool(description=' '.join(SEEN))\ndef ping(): ...\n"


def marks(catalog):
    return {entry.spec.name: entry.spec.conditional for entry in catalog.entries}


@pytest.mark.parametrize(
    "code",
    [
        "import shop.b, shop.a",
        "import shop.deep.leaf",
        "from shop.deep import *",
        "from shop.loop_a import *",
        "def load():\n    from . import b\nfrom . import a\nload()\nload()",
        "def never():\n    from . import b\nfrom . import a",
        "try:\n    from . import a\nexcept ImportError:\n    from . import b",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from . import a\nfrom . import b",
        "import importlib\nfor name in 'ba':\n    importlib.import_module('.' + name, __package__)",
        "__import__('shop.deep', fromlist=['leaf'])",
        "import pkgutil, shop.deep\nfor _, name, _ in pkgutil.iter_modules(shop.deep.__path__, 'shop.deep.'):\n"
        "    __import__(name)",
        "import os, sys\nif os.getenv('STOP'):\n    from . import a\n    raise SystemExit\nfrom . import a, b",
        "import os\nif os.getenv('X'):\n    from . import a\nelse:\n    from . import a",
        "from .a import SEEN as first\nfrom .lazy import thing",
    ],
)
def test_imports_run_in_pythons_order(code, tmp_path):
    others = {"log": "SEEN = ['start']", "a": LOG, "b": LOG, "deep__leaf": LOG, "deep__other": LOG}
    others |= {"loop_a": f"import shop.loop_b\n{LOG}", "loop_b": f"import shop.loop_a\n{LOG}"}
    others |= {"lazy": "def __getattr__(name):\n    if name != 'thing': raise AttributeError\n    from . import b"}
    texts = {f"shop/{name.replace('__', '/')}.py": text for name, text in others.items()}
    texts |= {"shop/__init__.py": "", "shop/deep/__init__.py": LOG + "__all__ = ['other']"}
    for path, text in (texts | {"shop/server.py": f"import shop.log\n{code}\nprint(*shop.log.SEEN)"}).items():
        (tmp_path / path).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    real = subprocess.check_output([sys.executable, "-Sc", "import shop.server"], cwd=tmp_path, text=True)
    catalog = scan(SERVER, f"import shop.log\n{code}\n", DESCRIBED, files=texts)
    assert found(catalog) == {"ping": real.strip()}


@pytest.mark.parametrize(
    "code",
    [
        "if os.getenv('X'): from . import a",
        "try:\n    import absent_package\n    from . import a\nexcept ImportError: pass",
        "try: from . import fragile\nexcept ImportError: pass",
        "importlib.import_module(os.environ['PLUGIN'])",
        "importlib.import_module(f'shop.a{os.environ[\"X\"]}')",
        "importlib.util.spec_from_file_location('plugin', os.environ['PLUGIN'])",
    ],
)
def test_what_an_uncertain_import_changes_is_unknown(code):
    head = f"import importlib.util, os, shop.log\n{code}\n"
    catalog = scan(SERVER, head, DESCRIBED, log="SEEN = []", a=LOG, fragile="import absent_package\n" + LOG)
    assert doubted(catalog) == [["ping"]]


def test_a_computed_import_leaves_alone_the_modules_that_do_not_fit():
    head = "import importlib, os\nimportlib.import_module('shop.plugins.' + os.environ['X'])\n"
    assert found(scan(SERVER, head, DESCRIBED, log="SEEN = ['start']", a=LOG)) == {"ping": "start"}


def test_a_module_is_found_through_an_edited_path():
    head = "import os, sys\nsys.path.insert(0, os.path.dirname(__file__))\nimport helper\n"
    catalog = scan(SERVER, head, DESCRIBED, log="SEEN = []", helper="from shop.log import SEEN\nSEEN.append('Hi.')")
    assert found(catalog) == {"ping": "Hi."}


@pytest.mark.parametrize(("last", "expected"), [(LOG, [["ping"]]), ("X = 1", [])])
def test_the_import_budget_is_loud_only_where_it_reaches_a_tool(last, expected, monkeypatch):
    monkeypatch.setattr(modules, "MAX_NESTED_IMPORTS", 4)
    chain = {f"m{number}": f"import shop.m{number + 1}" for number in range(8)}
    catalog = scan(SERVER, "import shop.log, shop.m0\n", DESCRIBED, log="SEEN = ['start']", m8=last, **chain)
    assert doubted(catalog) == expected


@pytest.mark.parametrize(
    ("body", "is_conditional"),
    [
        ("add()\nmcp.run()", False),
        ("try: os.mkdir('x')\nexcept OSError: pass\nadd()\nmcp.run()", False),
        ("try:\n    os.mkdir('x')\n    add()\n    mcp.run()\nexcept OSError: pass", False),
        ("if len(sys.argv) > 1: sys.exit(2)\nadd()\nmcp.run()", False),
        ("if len(sys.argv) > 1: return\nadd()\nmcp.run()", False),
        ("if os.getenv('X'): add()\nelse: sys.exit(2)\nmcp.run()", False),
        ("if os.getenv('X'): add()\nelse: raise ValueError\nmcp.run()", False),
        ("if os.getenv('X'): add()\nelse: add()\nmcp.run()", False),
        ("if os.getenv('X'):\n    add()\n    mcp.run()", False),
        ("if os.getenv('X'): import shop.extra\nimport shop.extra\nmcp.run()", False),
        ("try: import json, shop.extra\nexcept ImportError: pass\nmcp.run()", False),
        ("try: import absent, shop.extra\nexcept ImportError: sys.exit(1)\nmcp.run()", False),
        ("for each in {'a', 'b'}: add()\nmcp.run()", False),
        ("if os.getenv('X'): add()\nmcp.run()", True),
        ("if os.getenv('X'): import shop.extra\nmcp.run()", True),
        ("if os.getenv('X'):\n    add()\n    mcp.run()\nelse: mcp.run()", True),
        ("if os.getenv('X'):\n    mcp.run()\n    sys.exit()\nelse:\n    add()\n    mcp.run()", True),
        ("try: import absent, shop.extra\nexcept ImportError: pass\nmcp.run()", True),
        ("for each in sys.argv: add()\nmcp.run()", True),
        ("importlib.import_module(sys.argv[1])\nmcp.run()", True),
        ("other = FastMCP()\nother.tool(ping)\nif os.getenv('X'): mcp.mount(other)\nmcp.run()", True),
    ],
)
def test_a_tool_is_conditional_only_if_its_server_may_run_without_it(body, is_conditional):
    add = "def add(): mcp.tool(ping)\n" if "add()" in body else ""
    main = f"import importlib, os, sys\n{PING}{add}def main():\n{indent(body, '    ')}\n"
    catalog = scan(SERVER, main, scripts=MAIN, extra=PLUGIN if not add and "mount" not in body else "")
    assert (marks(catalog), catalog.findings) == ({"ping": is_conditional}, [])


def test_a_server_that_a_subcommand_imports_has_no_conditions():
    cli = "import sys\ndef main():\n    if sys.argv[1] == 'serve':\n        from .server import main\n        main()"
    server = "from . import extra\n"
    assert marks(scan(SERVER, server, RUN, scripts=("shop.cli:main",), cli=cli, extra=PLUGIN)) == {"ping": False}


def test_a_handlers_answer_decides_what_is_conditional():
    catalog = scan("""
        import os
        from mcp.server import Server
        from mcp.types import Tool
        server = Server("shop")
        def made(name): return Tool(name=name, inputSchema={"type": "object"})
        @server.list_tools()
        async def tools():
            if os.getenv("SMALL"):
                return [made("always")]
            return [made("always"), made("large"), *([made("rare")] if os.getenv("RARE") else [])]
    """)
    assert marks(catalog) == {"always": False, "large": True, "rare": True}


@pytest.mark.parametrize("dead", [PLUGIN, f"def add(mcp):\n{indent(TOOL, '    ')}"])
def test_a_module_that_no_script_reaches_is_omitted_with_a_warning(dead):
    catalog = scan(SERVER, "# from . import old\n", TOOL, RUN, scripts=MAIN, old=dead.replace("Ping a", "Probe a"))
    [warning] = catalog.findings
    assert (warning.check, warning.severity.value) == ("unreached_tool", "warning")
    assert "`shop.old`" in warning.message
    assert catalog.omitted == warning.tools
    assert [entry.spec.description for entry in catalog.entries] == ["Ping a host."]


@pytest.mark.parametrize(
    ("server", "others", "scripts", "is_conditional"),
    [
        ("", {}, (), False),
        ("", {"cli": "def main(): print()"}, ("shop.cli:main",), False),
        ("", {"old": SERVER.replace("shop", "admin") + TOOL + RUN}, MAIN, False),
        ("", {"old": PLUGIN + "if __name__ == '__main__': mcp.run()"}, MAIN, True),
        ("def later():\n    from . import old\n", {}, MAIN, True),
    ],
)
def test_a_tool_that_may_be_reached_stays(server, others, scripts, is_conditional):
    catalog = scan(SERVER, server, RUN, scripts=scripts, **{"old": PLUGIN} | others)
    assert (marks(catalog), catalog.findings, catalog.omitted) == ({"ping": is_conditional}, [], [])


def test_a_disabled_tool_is_a_recorded_omission():
    assert scan(SERVER, "@mcp.tool(enabled=False)\n", PING).omitted == ["ping"]


def test_a_draft_that_a_step_drops_is_an_error(monkeypatch):
    place_tools = scan_module.place_tools
    monkeypatch.setattr(scan_module, "place_tools", lambda *given: ([], place_tools(*given)[1]))
    assert doubted(scan(SERVER, TOOL)) == [["ping"]]


def test_a_handler_is_asked_in_the_state_in_which_the_script_starts_its_server():
    server = """
        import sys
        from mcp.server import Server
        from mcp.types import Tool
        server, NAMES = Server("shop"), []
        @server.list_tools()
        async def tools(): return [Tool(name=name, inputSchema={"type": "object"}) for name in NAMES]
        def main():
            if sys.argv[1] == "serve":
                NAMES.append("ping")
                server.run()
    """
    catalog = scan(server, scripts=MAIN, old="from shop.server import NAMES, server\nNAMES.append('old')")
    assert marks(catalog) == {"ping": False}


@pytest.mark.parametrize(
    "code",
    [
        "mcp.tool(ping)\nif os.getenv('X'): mcp.remove_tool('ping')",
        "mcp.tool(ping if os.getenv('X') else pong)",
        "FastMCP(tools=[ping] if os.getenv('X') else [])",
    ],
)
def test_a_tool_that_is_chosen_or_removed_at_run_time_is_conditional(code):
    assert marks(scan(SERVER, "import os\n", PING, "def pong(): ...\n", code))["ping"]


def test_an_import_outlasts_a_function_that_is_given_up():
    code = "import os, shop.log\ndef load():\n    if os.getenv('X'):\n        import shop.a\n"
    code += "        for _ in range(999):\n            for _ in range(999): pass\nload()\n"
    catalog = scan(SERVER, code, DESCRIBED, log="SEEN = ['start']", a=LOG)
    assert [entry.spec.description for entry in catalog.entries] != ["start"]
