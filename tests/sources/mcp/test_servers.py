"""Commands over running servers."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.marks import needs_3_11

pytestmark = needs_3_11

TOKEN = "tulip-4471-bulb"


def configure(shell, **servers):
    shell.write({"mcp.json": {"mcpServers": servers}})


def export(shell, *arguments):
    result = shell.run("export", *arguments, "--to", "mcp")
    return result, [tool["name"] for tool in json.loads(result.stdout)["tools"]]


def survivors(mode):
    pids = json.loads(Path(f"{mode}.pids").read_text())
    return [pid for pid in pids if psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("mode", "names"),
    [
        ("paging", ["dig", "sow", "reap"]),
        ("empty-is-end", ["dig"]),
        ("modern", ["dig"]),
        ("junk", ["dig"]),
        ("no-tools", []),
    ],
)
def test_every_tool_is_listed(shell, wire, mode, names):
    configure(shell, garden=wire(mode))
    assert list(shell.exported("mcp.json")) == names


def test_each_failure_is_reported_beside_the_servers_that_work(shell, wire):
    failing = {"a": wire("loop"), "b": wire("crash"), "c": {"command": "./absent"}, "d": {}, "e": wire("x", args="y")}
    configure(shell, **failing, good=wire("plain"), off=wire("crash", disabled=True))
    result, names = export(shell, "mcp.json")
    assert (result.exit_code, names) == (1, ["dig"])
    for text in ("repeats a cursor", "status 3", "the soil is frozen", "`./absent` cannot be run", "'off' is disabled"):
        assert text in result.stderr
    assert result.stderr.count("error: mcp.json:") == len(failing)


def test_an_invalid_tool_does_not_hide_the_rest(shell, wire):
    configure(shell, garden=wire("invalid"))
    result, names = export(shell, "mcp.json")
    assert (result.exit_code, names) == (1, ["dig"])
    assert shell.run("tools", "mcp.json").stdout.count("odd") > 1
    assert json.loads(result.stdout)["tools"][0]["annotations"] == {"readOnlyHint": True}
    assert "Tool 'bare' of the server 'garden' cannot be read: it has no \"inputSchema\"" in result.stderr


def test_a_name_that_two_servers_share_is_an_error(shell, wire):
    configure(shell, front=wire("plain"), back=wire("plain"))
    shell.write({"other.py": shell.marked("prune")})
    for sources in (["mcp.json"], ["other.py", "mcp.json"]):
        result = shell.run("check", *sources)
        assert result.exit_code == 1
        assert "'front' and 'back'" in " ".join(result.stdout.split())


def test_no_process_outlives_a_listing_or_a_timeout(shell, wire):
    configure(shell, a=wire("children"), b=wire("hang"))
    result, names = export(shell, "mcp.json", "--timeout", "3")
    assert (result.exit_code, names) == (1, ["dig"])
    assert "did not finish in 3 s. Its stderr: [waiting for a lock]" in result.stderr
    assert survivors("children") == survivors("hang") == []


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_no_process_outlives_a_terminated_run(shell, wire):
    configure(shell, a=wire("hang"))
    with subprocess.Popen([sys.executable, "-m", "toollint", "check", "mcp.json"]) as run:
        while not Path("hang.pids").exists() and run.poll() is None:
            time.sleep(0.05)
        run.send_signal(signal.SIGTERM)
    assert (run.returncode, survivors("hang")) == (130, [])


@pytest.mark.parametrize("form", ["rich", "json", "sarif", "github"])
def test_no_secret_is_printed(shell, wire, monkeypatch, form):
    monkeypatch.setenv("GARDEN_TOKEN", "s3cr3t-inherited")
    args = ["--key", "s3cr3t", "--pin=s3cr3tpin", "s3cr3tword", "db://me:s3cr3t%40x@db/x", "X-Id: s3cr3t-header"]
    env = {"GARDEN_A": "s3cr3t-one\ns3cr3t-two", "GARDEN_B": "s3cr3t'é\\\"x"}
    configure(shell, a=wire("crash", *args, env=env), b=wire("echo", "--token", "s3cr3t-argument"))
    result = shell.run("check", "mcp.json", "--format", form)
    assert "frozen" in result.stdout
    assert "s3cr3t" not in result.output + shell.run("export", "mcp.json", "--to", "mcp").output


def test_a_missing_module_is_named(shell):
    configure(shell, a={"command": sys.executable, "args": ["-m", "garden_server2"]})
    assert "No module named garden_server2" in export(shell, "mcp.json")[0].stderr


def test_a_parameter_named_servers_does_not_make_a_config(shell):
    schema = {"type": "object", "properties": {"servers": {"type": "string"}}}
    lines = [json.dumps({"name": name, "inputSchema": schema}) for name in ("a", "b")]
    shell.write({"one.json": lines[0], "two.json": " \n ".join(lines)})
    assert [list(shell.exported(name)) for name in ("one.json", "two.json")] == [["a"], ["a", "b"]]


def test_http_and_sse(shell, http_server, monkeypatch):
    monkeypatch.setenv("POND", TOKEN)
    for path in ("mcp", "sse"):
        configure(shell, pond={"url": f"{http_server}/{path}", "headers": {"Authorization": "Bearer ${POND}"}})
        assert list(shell.exported("mcp.json")) == ["read_pond_level"]
    result, names = export(shell, f"{http_server}/mcp?key={TOKEN}")
    assert names == ["read_pond_level"]
    assert TOKEN not in result.output


@pytest.mark.parametrize("path", ["mcp", "sse"])
def test_a_refused_url_is_shown_without_its_credentials(shell, http_server, path):
    result = shell.run("check", f"{http_server.replace('//', '//me:s3cr3t@')}/s3cr3t-step/{path}?key=s3cr3t")
    assert result.exit_code == 1
    assert "401" in result.stdout
    assert "s3cr3t" not in result.output


@pytest.mark.parametrize("command", [[], ["build"], ["check"], ["tools"], ["pick", "mcp.json"], ["diff", "mcp.json"]])
def test_every_command_takes_a_timeout(shell, wire, command):
    configure(shell, garden=wire("plain"))
    assert "did not finish in 0.001 s" in shell.run(*command, "mcp.json", "--timeout", "0.001").output


def test_a_config_starts_nothing_unless_it_is_named(shell, wire):
    config = {"mcpServers": {"a": wire("children")}}
    shell.write({"tools/a.json": config, "_build/tools.json": config, ".mcp.json": config})
    assert "MCP config" in shell.run("check").output
    assert "MCP config" in shell.run("check", ".").output
    assert "MCP config" in shell.run("check", "-", stdin=json.dumps(config)).output
    assert not Path("children.pids").exists()


SERVER = '''
import os
from mcp.server.mcpserver import MCPServer

server = MCPServer("garden")

@server.tool()
def read_pond_level():
    """Measure the depth of the fish pond."""

@server.tool(description=os.environ.get("HELP", "Forecast frost for the next five nights."))
def frost_outlook(): ...

@server.tool(name=os.environ.get("NAME", "order_seeds"), description="Buy vegetable seeds from the nursery.")
def order(): ...

if __name__ == "__main__":
    server.run()
'''
PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "garden"
version = "1"
dependencies = ["mcp>=2"]
[tool.hatch.build.hooks.toollint]
[tool.toollint]
omit = ["order"]
"""


def test_a_servers_export_is_a_source_but_no_stand_in(shell):
    shell.write({"garden/__init__.py": SERVER, "pyproject.toml": PROJECT})
    configure(shell, local={"command": sys.executable, "args": ["garden/__init__.py"]})
    before = shell.run("validate")
    assert before.exit_code == 1
    assert "toollint capture" in " ".join(before.stdout.split())
    shell.write({"tools/served.json": export(shell, "mcp.json")[0].stdout})
    after = shell.run("validate")
    assert after.exit_code == 1
    assert "Delete tools/served.json, and run `toollint capture`." in " ".join(after.stdout.split())
    assert export(shell, "tools/served.json")[1] == ["read_pond_level", "frost_outlook", "order_seeds"]
    assert shell.run("diff", "--exact", "tools/served.json", "mcp.json").exit_code == 0
    assert export(shell, "tools/served.json", "--only", "frost_outlook")[1] == ["frost_outlook"]
    misspelt = shell.run("export", "tools/served.json", "--to", "mcp", "--only", "frost_outlok")
    assert "Did you mean 'frost_outlook'" in misspelt.stderr
