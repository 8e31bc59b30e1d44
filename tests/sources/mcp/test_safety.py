"""What may run, what may be printed, and how much a server may send."""

import gzip
import json
import shlex
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anyio
import pytest

from tests.marks import needs_3_11
from tests.sources.mcp.test_servers import TOKEN, configure, export
from toollint.sources.mcp.intake import Intake

pytestmark = needs_3_11

MARKER = {"mcpServers": {"a": {"command": "touch", "args": ["started"]}}}


def tool(description="Dig a bed.", name="dig", **properties):
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}


@pytest.mark.parametrize(
    "name", ["released.json", "api.yaml", "mcp-tools.json", "mcp/a.json", "settings.json", "cursor"]
)
@pytest.mark.parametrize("command", [["check"], ["diff", "mcp.json"], ["--src"]])
def test_content_alone_runs_nothing(shell, name, command):
    shell.write({name: MARKER, "mcp.json": [tool()]})
    result = shell.run(*command, name, "--run-config", "mcp.json")
    assert (result.exit_code, Path("started").exists()) == (2, False)
    assert "nothing in it was run" in result.stderr


def test_the_printed_option_runs_a_config_of_any_name(shell, wire):
    shell.write({"my servers.json": {"mcpServers": {"a": wire("plain")}}})
    option = shlex.split(shell.run("check", "my servers.json").stderr.partition(" and add ")[2])
    assert list(shell.exported("my servers.json", *option)) == ["dig"]


@pytest.mark.parametrize("name", ["Dev.MCP.JSON", "Claude_Desktop_Config.json", ".gemini/settings.json"])
def test_a_usual_name_runs_in_any_case(shell, wire, name):
    shell.write({name: {"mcpServers": {"a": wire("plain")}}})
    assert list(shell.exported(name)) == ["dig"]


@pytest.mark.parametrize("source", ["vscode", ".vscode/mcp.json"])
def test_a_sandboxed_server_is_not_started(shell, source):
    shell.write({".vscode/mcp.json": {"servers": {"a": MARKER["mcpServers"]["a"] | {"sandboxEnabled": True}}}})
    (error,) = shell.report("check", source)["errors"]
    assert "sandboxEnabled" in error["message"]
    assert not Path("started").exists()


def test_configured_values_are_masked_whatever_they_look_like(shell, wire):
    env = {
        "PGPASSWORD": "postgres",
        "STORE": "mysql://ann:blue%20moon@db/beds",
        "ALERTS": "https://chat.invalid/hooks/quietly",
        "WORD": "plum",
        "DOOR_PIN": "4821",
    }
    settings = {"LOG_LEVEL": "warning", "AUTH_MODE": "basic", "VERBOSE": "true", "RETRIES": "3"}
    defaults = {name: {"default": value} for name, value in (env | settings).items()}
    numbers = {"pin": {"type": "integer", "default": 4821}, "tries": {"type": "integer", "default": 3}}
    text = "Signs in with blue moon, and tells https://chat.invalid/hooks/quietly."
    shell.write({"given.json": {"tools": [tool(text, "postgres_query", **defaults, **numbers)]}})
    configure(shell, a=wire("given", env=env | settings))
    listed = shell.exported("mcp.json")["postgres_query"]
    shown = {name: each.get("default") for name, each in listed["inputSchema"]["properties"].items()}
    assert shown == dict.fromkeys(env, "***") | settings | {"pin": None, "tries": 3}
    assert listed["description"] == "Signs in with ***, and tells ***."


def test_a_mask_is_no_invalid_default(shell, wire):
    word = {"type": "string", "description": "The password.", "minLength": 8, "default": "bluebells"}
    shell.write({"given.json": {"tools": [tool(word=word)]}})
    configure(shell, a=wire("given", env={"PGPASSWORD": "bluebells"}))
    assert shell.report("check", "mcp.json")["errors"] == []
    assert "bluebells" not in json.dumps(shell.exported("mcp.json"))


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (["flood", ""], "32 MiB"),
        (["flood", "\n"], "32 MiB"),
        (["endless", "999999"], "32 MiB"),
        (["endless", "1"], "pages"),
    ],
)
def test_a_program_that_never_ends_meets_a_named_limit(shell, wire, monkeypatch, arguments, limit):
    monkeypatch.setattr("toollint.sources.mcp.source.MAX_PAGES", 100)
    configure(shell, a=wire(*arguments))
    (error,) = shell.report("check", "mcp.json", "--timeout", "120")["errors"]
    assert limit in error["message"]
    assert "--timeout" not in error["remedy"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200 if "id" in request else 202)
        self.send_header("Content-Type", "text/event-stream" if "events" in self.path else "application/json")
        if "gzip" in self.path:
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        if "gzip" in self.path:
            self.wfile.write(gzip.compress(b" " * 2**26, 1))
        while "endless" in self.path:
            self.wfile.write(b": " + b" " * 2**16 + b"\n\n")
        info = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "a", "version": "1"}}
        result = (
            info if request["method"] == "initialize" else {"tools": [tool("Dig \ud83d, \U0001f331." + " " * 2**21)]}
        )
        reply = json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "result": result})
        self.wfile.write((f"data: {reply}\n\n" if "events" in self.path else reply).encode())


@pytest.fixture(scope="module")
def raw_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("path", ["endless", "endless/events", "gzip"])
def test_a_body_that_never_ends_meets_a_named_limit(shell, raw_url, path):
    assert "limit of 32 MiB" in shell.report("check", f"{raw_url}/{path}")["errors"][0]["message"]


@pytest.mark.parametrize("path", [None, "json", "events"])
def test_half_a_character_does_not_lose_the_server(shell, wire, raw_url, path):
    shell.write({"given.json": {"tools": [tool("Dig \ud83d, \U0001f331.")]}})
    configure(shell, a={"url": f"{raw_url}/{path}"} if path else wire("given"))
    assert shell.exported("mcp.json")["dig"]["description"].strip() == "Dig \ufffd, \U0001f331."


def test_a_body_is_mended_wherever_it_is_cut():
    body = '["é \\ud83d\\ude00 \\\\ud83d \\udc00\\ud83d"]'.encode()

    async def read(cut):
        async def chunks():
            yield body[:cut]
            yield body[cut:]

        return b"".join([chunk async for chunk in Intake().body(chunks())])

    for cut in range(len(body)):
        assert json.loads(anyio.run(read, cut)) == ["é \U0001f600 \\ud83d \ufffd\ufffd"]


@pytest.mark.parametrize(("kind", "path"), [("http", "sse"), ("sse", "mcp")])
def test_the_other_http_transport_is_tried(shell, http_server, kind, path):
    configure(shell, pond={"type": kind, "url": f"{http_server}/{path}", "headers": {"X-Key": TOKEN}})
    assert export(shell, "mcp.json")[1] == ["read_pond_level"]


def test_a_wrong_url_still_gives_its_status(shell, http_server):
    assert "HTTP 404" in shell.report("check", f"{http_server}/gone?key={TOKEN}")["errors"][0]["message"]
