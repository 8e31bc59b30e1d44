import pytest

from tests.builds.startup.projects import advised, findings, project, severities
from tests.hooks.projects import write

NEWEST, OLDEST = "incompatible_framework", "low_framework_floor"
OLD = "from mcp.server.fastmcp import FastMCP\n"
NEW = "from mcp.server.mcpserver import MCPServer\n"
LOW_LEVEL = "from mcp.server import Server\n"
FAST = "from fastmcp import FastMCP\n"


@pytest.mark.parametrize(
    ("code", "required", "lacked", "bound"),
    [
        (OLD, ["mcp>=1.10"], "the module `mcp.server.fastmcp`", "mcp>=1.10,<2"),
        ("\ufeff" + OLD.replace("\n", "\r\n"), ["MCP[cli] >= 1.10, <3"], "fastmcp", "MCP[cli]>=1.10,<2"),
        ("from mcp.server \\\n  import (  # (old)\n FastMCP)", ["mcp>=1.10"], "`mcp.server.FastMCP`", "mcp>=1.10,<2"),
        (OLD, ["mcp>=1.10; os_name != 'java'"], "fastmcp", "mcp>=1.10,<2; os_name != 'java'"),
        (OLD, ["mcp>=1.10", "mcp<2; sys_platform == 'win32'"], "fastmcp", "mcp>=1.10,<2"),
        (OLD, ["fastmcp>=2.13"], "fastmcp", "mcp<2"),
        (OLD, ["fastmcp>=4"], "fastmcp", None),
        (OLD, ["mcp>=2"], "fastmcp", "mcp>=1.2,<2"),
        (NEW, ["mcp>=1.10,<2"], "mcpserver", "mcp>=2"),
        (OLD + NEW, ["mcp>=1.10"], "fastmcp", None),
        ("import mcp\nmcp.McpError", ["mcp>=1.10"], "`mcp.McpError`", "mcp>=1.10,<2"),
        (
            LOW_LEVEL + "s = Server('s')\n@s.call_tool()\ndef f(): ...",
            ["mcp>=1.10"],
            "Server.call_tool",
            "mcp>=1.10,<2",
        ),
        (FAST + "FastMCP('s', port=80)", ["fastmcp>=2.13"], "`FastMCP(port=...)`", "fastmcp>=2.13,<3"),
        (FAST + "s = FastMCP()\ns.tool(enabled=True)", ["fastmcp>=2.13"], "tool(enabled=...)", "fastmcp>=2.13,<3"),
        ("from .app import s as t\nt.get_tools()", ["fastmcp>=2.13"], "`FastMCP.get_tools`", "fastmcp>=2.13,<3"),
        ("from .app import make\nmake().get_tools()", ["fastmcp>=2.13"], "get_tools", "fastmcp>=2.13,<3"),
        ("from .app import App\ndef main(): App().run()", ["fastmcp>=2.13"], "get_prompts", "fastmcp>=2.13,<3"),
        ("from langchain.agents import AgentExecutor", ["langchain>=0.3"], "AgentExecutor", "langchain>=0.3,<1"),
    ],
)
def test_the_error_names_what_is_lacked_and_a_bound_that_works(tmp_path, code, required, lacked, bound):
    app = FAST + "s = FastMCP()\ndef make() -> FastMCP: ...\n"
    if "App" in code:
        app += "class App:\n def __init__(self): self.s = FastMCP()\n def run(self): self.s.get_prompts()"
    [finding] = findings(project(tmp_path, code, *required, files={"app.py": app}), NEWEST)
    assert (finding.severity.value, advised(finding)) == ("error", bound)
    assert lacked in finding.message
    if bound:
        others = [each for each in required if each[:3].lower() != bound[:3].lower()]
        assert not findings(project(tmp_path, code, bound, *others), NEWEST)


@pytest.mark.parametrize(
    "required",
    [
        ["mcp>=1.10,<2"],
        ["mcp~=1.10"],
        ["mcp>=1.10", "fastmcp>=3,<4"],
        ["mcp<2", "fastmcp"],
        ["mcp>=1.10", "semantic-kernel==1.45.0"],
        ["mcp>=99"],
        ["mcp @ https://example.invalid/mcp.whl"],
        ["mcp<2; python_version >= '3.12'", "mcp; python_version < '3.12'"],
        [],
    ],
)
def test_a_range_that_is_capped_or_unknown_passes(tmp_path, required):
    assert not findings(project(tmp_path, OLD, *required, tables='requires-python = ">=3.12"'), NEWEST)


@pytest.mark.parametrize(
    ("required", "extras", "expected"),
    [
        (["mcp"], 'dev = ["mcp<2"]', "error"),
        ([], 'server = ["mcp"], dev = ["mcp<2"]', "error"),
        ([], 'one = ["mcp<2"], two = ["mcp>=2"]', ""),
        ([], 'base = ["mcp<2"], all = ["mcp", "shop[base]"]', ""),
        ([], 'test = ["mcp"]', ""),
    ],
)
def test_extras(tmp_path, required, extras, expected):
    root = project(tmp_path, OLD, *required, tables=f"optional-dependencies = {{{extras}}}")
    assert severities(root, NEWEST) == expected


def test_neither_a_lock_nor_the_setting_excuses_it(tmp_path):
    project(tmp_path, OLD, "mcp>=1.10", tables='[tool.toollint]\nframework-versions = { mcp = "1.26" }')
    write(tmp_path, {"uv.lock": '[[package]]\nname = "mcp"\nversion = "1.26.0"\n'})
    assert severities(tmp_path) == "error"


def test_a_vendored_framework_is_not_judged(tmp_path):
    project(tmp_path, OLD, "mcp", tables='[tool.hatch.build.targets.wheel]\npackages = ["src/shop", "src/mcp"]')
    write(tmp_path, {"src/mcp/server/fastmcp.py": "class FastMCP: ..."})
    assert not findings(tmp_path)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (f"try: {OLD}except ImportError: {NEW}", ""),
        (f"try: {NEW}except ImportError: {OLD}", ""),
        (f"try: {OLD}except ImportError: raise SystemExit('Install mcp.')", "error"),
        (f"try: {OLD}except KeyError: pass", "error"),
        ("try: from mcp import McpError\nexcept ModuleNotFoundError: pass", "error"),
        (f"import contextlib\nwith contextlib.suppress(ImportError): {OLD}", ""),
        (f"if typing.TYPE_CHECKING: {OLD}", ""),
        (f"if version('mcp') < '2': {OLD}", ""),
        (f"if MCP_V2: pass\nelse: {OLD}", ""),
        (f"def main():\n if IS_V2: return\n {OLD}", ""),
        (f"def main():\n if args.version: return\n {OLD}", "error"),
        (f"def main():\n if args.http:\n  {OLD}", "warning"),
        (f"def unused(): {OLD}", "warning"),
        (f"async def serve(): {OLD}def main(): asyncio.run(serve())", "error"),
        (f"def load(): {OLD}try: load()\nexcept ImportError: pass", ""),
        (f"'''\n{OLD}'''", ""),
        (OLD.strip() + "  # toollint: ignore[incompatible_framework]", ""),
        (LOW_LEVEL + "s = Server('s')\nif hasattr(s, 'call_tool'): s.call_tool()", ""),
        (LOW_LEVEL + "s = Server('s')\ndef main(s): s.call_tool()", ""),
        (LOW_LEVEL + "s = Server('s')\ns.call_tool = print\ns.call_tool()", ""),
        (LOW_LEVEL + "class Own(Server):\n def call_tool(self): ...\ndef main(s: Server): s.call_tool()", ""),
        (LOW_LEVEL + "def main(s: Server): s.call_tool()", "error"),
    ],
)
def test_guards(tmp_path, code, expected):
    assert severities(project(tmp_path, code, "mcp>=1.10"), NEWEST) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("from . import old", "error"),
        ("from .old import main", "error"),
        ("def main():\n from shop.old import FastMCP", "error"),
        ("try: from . import old\nexcept ImportError: pass", ""),
        ("if sdk_version < 2: import shop.old", ""),
        ("", "warning"),
    ],
)
def test_a_module_counts_as_it_is_imported(tmp_path, code, expected):
    assert severities(project(tmp_path, code, "mcp>=1.10", files={"old.py": OLD})) == expected


@pytest.mark.parametrize(
    ("code", "required", "bound"),
    [
        (OLD, "mcp<2", "mcp>=1.2,<2"),
        (OLD + "s = FastMCP()\ns.tool(title='T')", "mcp[cli]>=1.0,<2", "mcp[cli]>=1.10,<2"),
        (NEW, "mcp>=1.10", "mcp>=2"),
        (FAST + "FastMCP().tool(title='T')", "fastmcp>=2.3", "fastmcp>=2.10"),
    ],
)
def test_the_floor_that_is_named_is_enough(tmp_path, code, required, bound):
    [finding] = findings(project(tmp_path, code, required))
    assert (finding.check, finding.severity.value, advised(finding)) == (OLDEST, "warning", bound)
    assert not findings(project(tmp_path, code, bound))


@pytest.mark.parametrize(
    ("parameter", "required", "bound"),
    [
        ("words: str", "fastmcp>=2.13", "fastmcp>=3.2.4"),
        ("words: str", "fastmcp>=3.2.4", None),
        ("words: str", "fastmcp>=2.13,<3", None),
        ("words: str = Field(description='Words to look for.')", "fastmcp>=2.13", None),
        ("words: Annotated[str, 'Words to look for.']", "fastmcp>=2.10", "fastmcp>=2.11"),
    ],
)
def test_a_floor_that_drops_descriptions(tmp_path, parameter, required, bound):
    code = f'''{FAST}from typing import Annotated\nfrom pydantic import Field\nserver = FastMCP("s")
@server.tool()
def find_books({parameter}) -> str:
    """Find the books whose title matches.

    Args:
        words: Words to look for.
    """
def main(): server.run()
'''
    assert [advised(each) for each in findings(project(tmp_path, code, required))] == [bound] * bool(bound)
