import json

import pytest

from toollint import ToolSpec

TOOLS = [
    {"name": "get_forecast", "description": "Get the weather for a city.", "keywords": ["umbrella"]},
    {"name": "send\x1b[31m_email", "description": "Send a message."},
]


@pytest.fixture
def pick(shell):
    shell.write({"tools.json": TOOLS})
    return lambda *arguments: shell.run("pick", "--embedder", "none", "tools.json", *arguments)


def test_the_ranking_is_a_table_of_plain_text(pick):
    result = pick("send the weather by email")
    heading, first, second, _, total = result.stdout.splitlines()
    assert heading.split() == ["#", "score", "tokens", "tool"]
    assert [first.split()[-1], second.split()[-1]] == ["send\\x1b[31m_email", "get_forecast"]
    assert float(first.split()[1]) > float(second.split()[1]) > 0
    assert total.startswith("2 of 2 tools")
    assert result.exit_code == 0


def test_keywords_examples_and_several_sources(pick, shell):
    shell.write({"more.json": [{"name": "pay"}], "examples.json": b'\xef\xbb\xbf{"pay": ["settle my bill"]}\r\n'})
    result = pick("more.json", "umbrella bill", "--examples", "examples.json", "--format", "json")
    assert {tool["name"] for tool in json.loads(result.stdout)["tools"]} == {"get_forecast", "pay"}
    assert "umbrella" not in shell.run("export", "tools.json", "--to", "contract").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["zebra"], 0, "No tool has a word"),
        (["weather", "--token-budget", "3"], 0, "The best, 'get_forecast', needs"),
        ([" "], 2, "blank"),
        (["weather", "--examples", "tools.json"], 2, "tools.json: not one JSON object"),
        (["weather", "--examples", "absent.json"], 2, "absent.json"),
    ],
)
def test_an_empty_answer_says_why(pick, arguments, status, message):
    result = pick(*arguments)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


def test_recall_on_the_users_own_messages(pick, shell):
    call = {"id": "1", "type": "function", "function": {"name": "get_forecast", "arguments": "{}"}}
    history = [
        {"role": "user", "content": "Rain?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "No"},
    ]
    lines = [
        {"text": "weather in Oslo", "tool": "get_forecast"},
        {"text": "and tomorrow?", "tool": "get_forecast", "history": history},
        {"text": "send an email about the city", "tool": "get_forecast"},
        {"text": "zebra\x07", "tool": "get_forecast"},
        {"text": "thanks", "tool": None},
        {"text": "pay", "tool": "gone"},
    ]
    shell.write({"q.jsonl": b"\xef\xbb\xbf" + "\r\n".join(map(json.dumps, lines)).encode()})
    result = pick("--queries", "q.jsonl", "-k", "1")
    assert result.exit_code == 0
    assert "get_forecast is at place 2; picked: send\\x1b[31m_email\nmiss  zebra\\x07\n" in result.stdout
    assert result.stdout.endswith("4 messages: recall@1 0.50\n1 follow-up: recall@1 1.00\n")
    assert "not here: 'gone'" in result.stderr and "1 message needing no tool" in result.stderr
    document = json.loads(pick("--queries", "q.jsonl", "--format", "json").stdout)
    assert (document["recall_at_1"], document["recall"], document["follow_ups"]["messages"]) == (0.5, 0.75, 1)
    assert document["misses"] == [{"text": "zebra\x07", "tool": "get_forecast", "place": None, "picked": []}]
    assert "does not fit the token budget" in pick("--queries", "q.jsonl", "--token-budget", "1").stdout


def test_recall_tells_apart_one_name_on_two_servers(shell):
    for server, things in (("mail", "letters"), ("shop", "goods")):
        tool = ToolSpec("search", f"Search {things}.", toolset=server)
        shell.write({f"{server}.json": {"tools": [tool.to_mcp()]}})
    shell.write({"q.jsonl": json.dumps({"text": "letters", "tool": "shop.search"}).encode()})
    result = shell.run("pick", "mail.json", "shop.json", "--embedder", "none", "--queries", "q.jsonl")
    assert "shop.search is not ranked; picked: mail.search" in result.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [(b"", "no message needs"), (b'{"text": "a", "tool": "gone"}', "no message"), (b"{", "q.jsonl:1")],
)
def test_recall_needs_messages(pick, shell, text, message):
    shell.write({"q.jsonl": text})
    result = pick("--queries", "q.jsonl")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert "QUERY or --queries" in pick().stderr
