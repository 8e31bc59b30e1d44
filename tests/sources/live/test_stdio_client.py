import io
import json

import pytest

from toollint.sources.live import stdio_client
from toollint.sources.live.stdio_client import BadAnswer, ServerGone, StdioClient


def message(**members):
    return json.dumps({"jsonrpc": "2.0", **members}) + "\n"


def page(number, *tools, **rest):
    return message(id=number, result={"tools": [{"name": name} for name in tools], **rest})


HELLO = message(id=1, result={"serverInfo": {"name": "shop"}, "instructions": "Be brief."})


def talk(*lines):
    sent = io.BytesIO()
    witness = StdioClient(sent, io.BytesIO("".join(lines).encode())).list_tools()
    return witness, [json.loads(line) for line in sent.getvalue().splitlines()]


def test_every_page_is_read_past_junk_and_pings():
    ping = message(id=2, method="ping")
    first = "{50%} loading..." + page(2, "a", nextCursor="next")
    witness, sent = talk("Welcome\n", '{"id": 1, "level": "info"}\n', HELLO, ping, first, page(3, "b"))
    assert (witness.tools, witness.server, witness.instructions) == (
        [{"name": "a"}, {"name": "b"}],
        "shop",
        "Be brief.",
    )
    assert sent[-2:] == [
        {"jsonrpc": "2.0", "id": 2, "result": {}},
        {"jsonrpc": "2.0", "id": 3, "method": "tools/list", "params": {"cursor": "next"}},
    ]


def test_a_server_without_the_handshake_is_asked_in_the_stateless_way():
    about = {"_meta": {"io.modelcontextprotocol/serverInfo": {"name": "new"}}}
    witness, sent = talk(message(id=1, error={"code": -32601}), message(id=2, result=about), page(3, "a"))
    assert witness.server == "new"
    assert [request["method"] for request in sent] == ["initialize", "server/discover", "tools/list"]
    assert sent[-1]["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] == "2026-07-28"


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ([message(id=1, error={"code": 1, "message": "No key"})], "initialize with an error: No key"),
        ([HELLO, message(id=2, result={"tools": [3]})], "list of named tools"),
        ([HELLO, page(2, "a", nextCursor="x"), page(3, "b", nextCursor="x")], "never ends"),
        ([HELLO, page(2, "a", "b", nextCursor="x"), page(3, "c", "d")], "more than 3 tools"),
        ([HELLO, "x" * 2000], "MB, which is the limit"),
    ],
)
def test_bad_answers(monkeypatch, lines, problem):
    monkeypatch.setattr(stdio_client, "MOST_TOOLS", 3)
    monkeypatch.setattr(stdio_client, "MOST_BYTES", 1000)
    with pytest.raises(BadAnswer, match=problem):
        talk(*lines)


def test_a_list_that_breaks_off_is_not_taken_as_whole():
    with pytest.raises(ServerGone):
        talk(HELLO, page(2, "a", nextCursor="x"))
