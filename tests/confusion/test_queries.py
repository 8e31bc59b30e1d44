import json

import pytest

from toollint.confusion.generate import similar_pairs, usable
from toollint.confusion.queries import Query, append_queries, match_tools, read_queries, split_evenly
from toollint.core.errors import InputError
from toollint.runtime import ToolSpec

LINES = (
    '{"text": "Wie spät ist es\u2028in 東京?", "tool": "now"}\n'
    '{"id": "0", "text": "Hello", "accepted": [], "kind": "no_tool", "split": "holdout"}\n'
    '{"id": "1", "text": "9 in Dubai?", "tool": "time.convert", "accepted": ["time.convert", "time.now"], '
    '"kind": "contrast", "split": "dev", "against": "time.now"}\n'
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "queries.jsonl"


def test_reads_bare_and_tooltangle_lines_however_they_were_saved(path):
    path.write_bytes(LINES.encode())
    clean = read_queries(path)
    assert clean[1:] == [
        Query("Hello", None, (), "no_tool", "holdout"),
        Query("9 in Dubai?", "time.convert", ("time.now",), "contrast", "dev", "time.now"),
    ]
    path.write_bytes(("\ufeff# mine\n" + LINES).replace("\n", "\r\n \r\n").encode())
    assert read_queries(path) == clean


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("{", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"tool": "a"}', '"text" must'),
        ('{"text": "a", "kind": "plain"}', '"tool" is missing'),
        ('{"text": "a", "tol": "b"}', "there is no key 'tol'. Did you mean 'tool'"),
        ('{"text": "a", "tool": "b", "zzz": 1}', "there is no key 'zzz'. The keys are: text, tool"),
        ('{"text": "a", "tool": "b", "arguments": [1]}', '"arguments" must'),
        ('{"text": "a", "tool": null, "arguments": {"n": 1}}', '"arguments" must'),
        ('{"text": "a", "tool": "b", "history": "Hello"}', '"history" must'),
        ('{"text": "a", "tool": ["b"]}', '"tool" and'),
        ('{"text": "a", "tool": "b", "accepted": "c"}', '"accepted" must'),
        ('{"text": "a", "tool": "b", "split": "test"}', '"split" must'),
    ],
)
def test_a_bad_line_is_named(path, line, fault):
    path.write_text(f"\n{line}\n")
    with pytest.raises(InputError, match=f"queries.jsonl:2: {fault}"):
        read_queries(path)


CALL = {"id": "c1", "type": "function", "function": {"name": "time.now", "arguments": '{"city": "Oslo"}'}}


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        ("Hello", "must be an object"),
        ({"role": "human", "content": "Hi"}, '"role" must'),
        ({"role": "user"}, '"content" must'),
        ({"role": "user", "content": [{"type": "image_url"}]}, '"content" must'),
        ({"role": "assistant", "tool_call": [CALL]}, "Did you mean 'tool_calls'"),
        ({"role": "user", "tool_calls": [CALL]}, "calls go into"),
        ({"role": "assistant", "tool_calls": [{"name": "now"}]}, "write each call"),
        ({"role": "assistant", "tool_calls": [{"function": {"name": "now", "arguments": "{"}}]}, "must be an object"),
        ({"role": "tool", "tool_call_id": "c2", "content": "9"}, "must follow its call"),
    ],
)
def test_a_bad_message_in_a_history_is_named(path, message, fault):
    history = [{"role": "assistant", "tool_calls": [CALL]}, message]
    path.write_text(json.dumps({"text": "a", "tool": "b", "history": history}))
    with pytest.raises(InputError, match=rf"queries.jsonl:1: history\[1\]: .*{fault}"):
        read_queries(path)


def test_a_history_is_read_as_logged_or_in_short_and_its_names_are_matched(path):
    history = [
        {"role": "user", "content": [{"type": "text", "text": "Oslo?"}]},
        {"role": "assistant", "content": None, "refusal": None, "tool_calls": [CALL]},
        {"role": "assistant", "tool_calls": [{"function": {"name": "gone", "arguments": {"n": 1}}}]},
        {"role": "tool", "content": "9"},
    ]
    path.write_text(json.dumps({"text": "And Lima?", "tool": "now", "history": history}))
    [query], _ = match_tools(read_queries(path), [ToolSpec("now", toolset="time")])
    user, logged, short, result = query.history
    assert user == {"role": "user", "content": "Oslo?"}
    assert logged["tool_calls"] == [CALL | {"function": {"name": "now", "arguments": '{"city": "Oslo"}'}}]
    assert short["tool_calls"][0]["function"] == {"name": "gone", "arguments": '{"n": 1}'}
    assert result["tool_call_id"] == short["tool_calls"][0]["id"]
    assert query.id != Query("And Lima?", "now").id


def test_appending_keeps_every_byte(path):
    edited = b'\xef\xbb\xbf# mine\r\n{"text":"a",  "tool":"b" }'
    path.write_bytes(edited)
    new = Query("c", "d", ("e",), "contrast", "holdout", "e", ({"role": "user", "content": "Hi"},), {"n": 1})
    append_queries(path, [new])
    assert path.read_bytes().startswith(edited + b"\r\n")
    assert read_queries(path)[1:] == [new]


def test_tools_are_matched_with_or_without_their_server():
    tools = [ToolSpec("git.log", toolset="git"), ToolSpec("hg.log", toolset="hg"), ToolSpec("push", toolset="git")]
    written = ["hg.log", "git.push", "push", "python.push", None, "hg.push", "gone"]
    matched, orphans = match_tools([Query("text", name) for name in written], tools)
    assert [query.tool for query in matched] == ["hg.log", "push", "push", "push", None]
    assert [query.tool for query in orphans] == ["hg.push", "gone"]
    with pytest.raises(InputError, match=r"'git\.log', 'hg\.log'"):
        match_tools([Query("text", "log")], tools)


def test_each_tool_is_split_in_halves():
    queries = split_evenly(Query(f"message {number}", tool) for tool in "ab" for number in range(10))
    assert [sum(it.tool == tool and it.split == "dev" for it in queries) for tool in "ab"] == [5, 5]


def test_messages_that_give_the_answer_away_are_dropped():
    tools = [ToolSpec("get_time", "Get the current time in a given time zone."), ToolSpec("search", "Find pages.")]
    kept = [Query("Is it late in Oslo?", "get_time"), Query("Search for otters", "search")]
    dropped = [
        Query("Run GET_TIME for Oslo", "get_time"),
        Query("Please get the current time in a given zone, for Oslo", "get_time"),
        Query("Use the search tool on voles", "search"),
        Query("is it late in Oslo", "get_time"),
        Query(" ", None),
    ]
    assert usable(kept + dropped, tools) == kept


def test_overlapping_tools_are_paired_first():
    tools = [
        ToolSpec("send_mail", "Send an email."),
        ToolSpec("get_forecast", "Get the weather forecast for a garden."),
        ToolSpec("fetch_forecast", "Fetch the weather forecast for a garden."),
    ]
    assert similar_pairs(tools, 8) == [("get_forecast", "fetch_forecast")]
    assert similar_pairs(tools[:1], 8) == []
