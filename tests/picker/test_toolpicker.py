"""Programs written for toolpicker, with only their import changed."""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from toollint import Contract
from toollint.picker import (
    FunctionSchemaSource,
    MCPSource,
    MergedSource,
    OpenAIEmbeddings,
    OpenAPISource,
    Tool,
    ToolPicker,
    ToolSource,
)
from toollint.picker.toolpicker import COUNTERPARTS

BERTH = {"type": "object", "properties": {"berth": {"type": "integer"}}, "required": ["berth"]}
FUNCTIONS = [
    {"name": "moor", "description": "Tie up a boat.", "parameters": BERTH},
    {"type": "function", "function": {"name": "refuel", "description": "Fill a tank.", "parameters": BERTH}},
]
LISTED = [{"name": "tides", "description": "Tell the water's height.", "inputSchema": BERTH}]
SERVICE = {
    "openapi": "3.0.3",
    "info": {"title": "Harbour", "version": "1"},
    "paths": {"/fees": {"get": {"summary": "List the fees.", "responses": {"200": {"description": "The fees."}}}}},
}


class Logbook:
    def tools(self) -> list[Tool]:
        return [Tool(id="7", name="log", description="Note a voyage.", parameters_schema=BERTH, keywords=["diary"])]


@pytest.fixture
def requests(monkeypatch):
    """The bodies that a loopback stand-in for OpenAI's embeddings got. It answers in reverse order, as the API may."""
    pytest.importorskip("openai")
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            vectors = [[float("tank" in text or "diesel" in text), 0.1] for text in bodies[-1]["input"]]
            data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"data": data[::-1]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "loopback")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield bodies
        server.shutdown()


def names(source, query=None):
    return [tool.name for tool in (ToolPicker(source, embedder=None).select(query, k=1) if query else source.tools())]


def test_function_schemas_with_keywords():
    assert names(FunctionSchemaSource(tools=FUNCTIONS, keywords={"refuel": ["MGO"]}), "mgo") == ["refuel"]
    with pytest.raises(ValueError, match="moor"):
        FunctionSchemaSource(FUNCTIONS * 2)


def test_openapi_from_a_dict_or_a_path(tmp_path):
    pytest.importorskip("openapi_spec_validator")
    (tmp_path / "harbour.yaml").write_text(json.dumps(SERVICE))
    assert (
        names(OpenAPISource(SERVICE, validate=True)) == names(OpenAPISource(f"{tmp_path}/harbour.yaml")) == ["get_fees"]
    )


def test_mcp_from_dicts_or_a_session():
    async def list_tools(**_):
        return SimpleNamespace(tools=LISTED)

    listed = asyncio.run(MCPSource.from_client(SimpleNamespace(list_tools=list_tools)))
    assert names(MCPSource(mcp_tools=LISTED)) == names(listed) == ["tides"]


def test_a_source_of_ones_own():
    assert isinstance(Logbook(), ToolSource)
    [tool] = selection = ToolPicker(MergedSource(Logbook(), prefixes=["ship_"]), embedder=None).select("diary")
    assert (tool.id, tool.name, tool.parameters_schema, tool.metadata) == ("7", "ship_log", BERTH, {})
    assert selection.export("openai")[0]["function"]["parameters"] == BERTH
    bare = Tool(name="ping", description="", parameters_schema={}, metadata={"owner": "private"})
    assert Contract.from_tools([bare]).validate("ping", {}) == {}
    assert "private" not in json.dumps(bare.to_mcp())


def test_merged_sources_with_openais_vectors(requests):
    source = MergedSource(FunctionSchemaSource(FUNCTIONS), OpenAPISource(SERVICE), MCPSource(mcp_tools=LISTED))
    for _ in range(2):
        assert ToolPicker(source, embedder=OpenAIEmbeddings()).select("diesel")[0].name == "refuel"
    assert [(body["model"], len(body["input"])) for body in requests] == [
        ("text-embedding-3-small", n) for n in (8, 1, 1)
    ]
    ToolPicker(source, embedder=OpenAIEmbeddings(model="other"))
    assert len(requests[-1]["input"]) == 8


def test_openai_is_sent_no_text_that_it_refuses(requests):
    assert OpenAIEmbeddings().embed([]) == []
    OpenAIEmbeddings().embed(["", "\ud800", "a" + "海" * 5000])
    assert [body["input"] for body in requests] == [[" ", "?", "a" + "海" * 999]]


def test_openai_without_a_key_or_its_sdk(requests, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ValueError, match="Set OPENAI_API_KEY"):
        OpenAIEmbeddings()
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(ValueError, match="pip install openai"):
        OpenAIEmbeddings()


@pytest.mark.parametrize("name", COUNTERPARTS)
def test_a_name_that_we_lack_gives_its_counterpart(name):
    with pytest.raises(ImportError, match=rf"toolpicker's {name}\. .*[Pp]icker"):
        exec(f"from toollint.picker import {name}")


def test_the_top_package_points_to_the_picker():
    with pytest.raises(ImportError, match=r"ToolPicker is in toollint\.picker.*Tool included"):
        exec("from toollint import Tool, ToolPicker")
