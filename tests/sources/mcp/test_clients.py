"""Each client's files, precedence and variables."""

import json
from pathlib import Path

import pytest

from tests.marks import needs_3_11
from toollint.core.errors import InputError
from toollint.sources.mcp import clients
from toollint.sources.resolve import resolve

DESKTOP = "claude_desktop_config.json"


def servers(key="mcpServers", **commands):
    return {key: {name: {"command": command} for name, command in commands.items()}}


def enabled(client):
    return {each.name: each.server().command for each in clients.declared_by_client(client) if not each.is_disabled}


@pytest.mark.parametrize(
    ("client", "platform", "path"),
    [
        ("claude-desktop", "darwin", f"Library/Application Support/Claude/{DESKTOP}"),
        ("claude-desktop", "linux", f".config/Claude/{DESKTOP}"),
        ("claude-desktop", "win32", f"AppData/Roaming/Claude/{DESKTOP}"),
        ("claude-desktop", "win32", f"AppData/Local/Packages/Claude_x/LocalCache/Roaming/Claude/{DESKTOP}"),
        ("claude-code", "linux", ".claude.json"),
        ("cursor", "darwin", ".cursor/mcp.json"),
        ("vscode", "darwin", "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "linux", ".config/Code/User/mcp.json"),
        ("vscode", "win32", "AppData/Roaming/Code/User/mcp.json"),
    ],
)
def test_locations(shell, monkeypatch, client, platform, path):
    monkeypatch.setattr(clients, "_platform", lambda: platform)
    with pytest.raises(InputError, match="No MCP servers"):
        enabled(client)
    shell.write({Path.home() / path: servers("servers" if client == "vscode" else "mcpServers", a="run")})
    assert enabled(client) == {"a": "run"}


def test_claude_code_scopes_and_switches(shell):
    local = servers(a="local") | {"disabledMcpServers": ["d"], "disabledMcpjsonServers": ["c"]}
    projects = {Path.cwd().as_posix(): local, "/elsewhere": servers(z="other")}
    user = servers(a="user", b="user", c="user", d="user") | {"projects": projects, "history": ["cut \ud83d"]}
    shell.write(
        {
            Path.home() / ".claude.json": user,
            ".mcp.json": servers(a="project", b="project", c="project", e="project"),
            ".claude/settings.local.json": {"disabledMcpjsonServers": ["e"]},
        }
    )
    assert enabled("claude-code") == {"a": "local", "b": "project", "c": "user"}


def test_the_project_wins_in_cursor(shell):
    shell.write({Path.home() / ".cursor/mcp.json": servers(a="user", b="user"), ".cursor/mcp.json": servers(a="own")})
    assert enabled("cursor") == {"a": "own", "b": "user"}


def test_variables_are_those_of_the_client(shell, monkeypatch):
    monkeypatch.setattr(clients, "_platform", lambda: "linux")
    monkeypatch.setenv("BED", "rose")
    text = "${BED} ${PROBE:-weed} ${env:BED}"
    for path in (Path.home() / ".config/Claude" / DESKTOP, ".mcp.json", ".cursor/mcp.json"):
        shell.write({path: servers(a=text)})
    assert enabled("claude-desktop") == {"a": text}
    assert enabled("claude-code") == {"a": "rose weed ${env:BED}"}
    assert enabled("cursor") == {"a": "${BED} ${PROBE:-weed} rose"}


@needs_3_11
def test_claude_code_sets_the_project_and_loads_with_an_unset_variable(shell, wire, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    shell.write({"app/.mcp.json": {"mcpServers": {"a": wire("echo", "${PROBE}", "${CLAUDE_PROJECT_DIR}")}}})
    result = shell.run("export", "app/.mcp.json", "--to", "mcp")
    seen, project = json.loads(json.loads(result.stdout)["tools"][0]["title"][::-1]), str(Path.cwd() / "app")
    assert (result.exit_code, seen["project"], seen["args"]) == (0, project, ["${PROBE}", project])
    assert "variable PROBE is not set" in result.stderr


def test_claude_codes_own_credentials_reach_no_remote_server(shell, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    shell.write({".mcp.json": {"mcpServers": {"a": {"url": "x", "headers": {"Key": "${ANTHROPIC_API_KEY}"}}}}})
    assert clients.declared_by_client("claude-code")[0].server().headers == {"Key": ""}


def test_vscode_reads_the_portable_file_too(shell):
    shell.write({".mcp.json": servers(a="portable", b="portable"), ".vscode/mcp.json": servers("servers", a="own")})
    assert enabled("vscode") == {"a": "own", "b": "portable"}


@needs_3_11
def test_a_servers_instructions_are_kept(shell, wire):
    shell.write({"mcp.json": {"mcpServers": {"a": wire("plain", env={"GUIDE": "Dig."})}}})
    assert resolve(["mcp.json"]).catalog.instructions["a"].text == "Dig."


@needs_3_11
def test_an_input_without_a_value_fails_its_server(shell):
    shell.write({"mcp.json": servers(a="${input:a-b}")})
    result = shell.run("export", "mcp.json", "--to", "mcp")
    assert result.exit_code == 1
    assert "TOOLLINT_INPUT_A_B" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("source", ["vscode", ".vscode/mcp.json"])
@needs_3_11
def test_a_config_as_people_save_it(shell, wire, source, encoding):
    server = json.dumps(wire("echo", "a//b,]", "${input:bed}", "${workspaceFolderBasename}", 80, envFile=".env"))
    inputs = '"inputs": [{"id": "bed", "default": "роза"},]'
    text = f'// mine\r\n{{ /* "x" */ "servers": {{"a": {server}, // it\'s on\r\n}}, {inputs},}}'
    shell.write({".vscode/mcp.json": text.encode(encoding), ".env": "PROBE='from file'"})
    seen = json.loads(shell.exported(source)["echo"]["title"][::-1])
    del seen["project"]
    assert seen == {"args": ["a//b,]", "роза", "project", "80"], "probe": "from file", "cwd": "project"}


def test_a_comment_is_refused_where_the_client_refuses_it(shell):
    shell.write({".mcp.json": '{\n// mine\n"mcpServers": {}}'})
    with pytest.raises(InputError, match=r"\.mcp\.json:2: .*no comments"):
        enabled("claude-code")
