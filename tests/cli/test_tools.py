"""`toollint tools`, and the sources that it is most used with: OpenAPI and `file.py:TOOLS`."""

import json
import subprocess
import sys

import pytest

API = """openapi: 3.1.0
paths:
  /pets:
    get:
      operationId: list_pets
      summary: List the pets that are waiting in the shelter.
    post:
      operationId: add_pet
      parameters:
        - name: kind
          in: query
          schema: {type: string}
"""
AGENT = '''import os, threading, time
from langchain_core.tools import tool

print("loading")
os.write(1, b"still loading\\n")
threading.Thread(target=time.sleep, args=[600]).start()

def forecast(city: str, days: int = 3):
    """Forecast the weather.

    Args:
        city: Where.
    """

@tool(parse_docstring=True)
def translate(text: str) -> str:
    """Translate a text.

    Args:
        text: What to translate.
    """

TOOLS = [forecast, translate]
'''


def test_tools_are_listed_before_the_findings(shell):
    shell.write({"api.yaml": API})
    result = shell.run("tools", "api.yaml")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[1].split() == ["list_pets", "33", "api.yaml:4"]
    report = shell.report("tools", "api.yaml")
    assert [row["origin"] for row in report["listing"]] == ["api.yaml:4", "api.yaml:7"]
    lines = {each["check"]: each["places"][0]["line"] for each in report["errors"] + report["warnings"]}
    assert (lines["missing_description"], lines["missing_param_description"]) == (7, 10)


def test_a_clean_source_passes(shell):
    assert shell.run("tools", "-", stdin=API.partition("    post:")[0]).exit_code == 0


def test_one_unreadable_operation_does_not_hide_the_rest(shell):
    shell.write({"api.yaml": API.replace("{type: string}", "{$ref: '#/nowhere'}")})
    report = shell.report("tools", "api.yaml")
    assert [row["name"] for row in report["listing"]] == ["list_pets"]
    (error,) = report["errors"]
    assert (error["check"], [place["line"] for place in error["places"]]) == ("unresolved", [7, 12])


def test_openapi_is_exported_and_compared(shell):
    shell.write({"old.yaml": API, "new.yaml": API + "          required: true\n", "two.json": {"swagger": "2.0"}})
    assert list(shell.exported("old.yaml")) == ["list_pets", "add_pet"]
    assert [shell.run("diff", "old.yaml", new).exit_code for new in ("old.yaml", "new.yaml")] == [0, 1]
    assert "Swagger 2" in shell.run("check", "two.json").stderr


def test_an_imported_file_keeps_its_prints_off_stdout(shell):
    shell.write({"agent.py": AGENT})
    command = [sys.executable, "-m", "toollint", "export", "agent.py:TOOLS", "--to", "mcp"]
    result = subprocess.run(command, capture_output=True, text=True, check=True, timeout=100)
    forecast, translate = json.loads(result.stdout)["tools"]
    assert forecast["description"] == "Forecast the weather."
    assert forecast["inputSchema"] == {
        "type": "object",
        "properties": {"city": {"type": "string", "description": "Where."}, "days": {"type": "integer", "default": 3}},
        "required": ["city"],
    }
    assert translate["inputSchema"]["properties"]["text"]["description"] == "What to translate."
    assert "still loading" in result.stderr


def test_a_module_of_a_package_with_a_member_that_is_no_tool(shell):
    files = {"__init__.py": "", "parts.py": shell.marked("sweep"), "kit.py": "from .parts import *\nT = [sweep, 3]"}
    shell.write({f"pkg/{name}": text for name, text in files.items()})
    report = shell.report("tools", "pkg/kit.py:T")
    assert [row["origin"] for row in report["listing"]] == ["pkg/parts.py:3"]
    assert [(error["check"], error["tools"]) for error in report["errors"]] == [("unresolved", ["T[1]"])]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("\nimport absent_module", "agent.py:2: importing it raised ModuleNotFoundError"),
        ("\ndef (", "agent.py:2: importing it raised SyntaxError"),
        ("raise SystemExit(0)", "agent.py:1: importing it raised SystemExit"),
        ("import os; os._exit(0)", "ended with status 0"),
        ("OTHER = []", "defines no 'TOOLS'"),
    ],
)
def test_an_import_failure_is_one_line(shell, code, message):
    shell.write({"agent.py": code})
    result = shell.run("tools", "agent.py:TOOLS")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_named_server_is_listed_and_its_failure_is_one_line(shell):
    server = """from contextlib import asynccontextmanager
from mcp.server import MCPServer

@asynccontextmanager
async def lifespan(app):
    raise KeyError("SHED_URL")
    yield

good, bad = MCPServer("good"), MCPServer("bad", lifespan=lifespan)

@good.tool()
def dig(): "Dig a bed."
"""
    shell.write({"shed.py": server})
    assert [row["origin"] for row in shell.report("tools", "shed.py:good")["listing"]] == ["shed.py:11"]
    result = shell.run("tools", "shed.py:bad")
    assert result.exit_code == 2
    assert "shed.py:6: listing bad raised KeyError: 'SHED_URL'" in result.stderr


def test_a_named_function_is_a_tool_and_is_not_called(shell):
    shell.write({"agent.py": "def reset():\n    'Reset it.'\n    raise SystemExit"})
    assert list(shell.exported("agent.py:reset")) == ["reset"]


def test_dicts_and_tool_sources_are_named(shell):
    code = """import toollint
class Source:
    def tools(self):
        return [toollint.ToolSpec("sow")]
T = {"a": {"name": "dig", "parameters": [{"name": "bed", "type": "str"}]}, "b": Source()}
"""
    shell.write({"agent.py": code})
    exported = shell.exported("agent.py:T")
    assert list(exported) == ["dig", "sow"]
    assert exported["dig"]["inputSchema"]["properties"] == {"bed": {"type": "string"}}
