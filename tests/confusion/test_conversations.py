"""Arguments, histories and `--pick`, through the real client, against loopback providers."""

import json
from pathlib import Path

import pytest

from tests.confusion.providers import KEY, MODELS, Call, best_match, error, serve
from tests.confusion.test_eval_command import run
from tests.marks import needs_3_11

pytestmark = needs_3_11

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [
    {"name": "sky/weather", "description": "Forecast rain.", "inputSchema": CITY},
    {"name": "list_letters", "description": "Show unread letters.", "inputSchema": {"type": "object"}},
    {"name": "burn", "description": "Destroy everything.", "inputSchema": {"type": "object"}},
]
LINES = [{"text": f"rain {n}", "tool": "sky/weather", "arguments": {"city": "Oslo"}} for n in range(4)]
LINES += [{"text": "unread letters", "tool": "list_letters"}]


def save(lines, tools=TOOLS):
    Path("tools.json").write_text(json.dumps({"tools": tools}))
    Path("q.jsonl").write_text("\n".join(map(json.dumps, lines)))


@pytest.fixture
def provider(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("toollint.confusion.picking.AUTO", "none")
    save(LINES)
    with serve(monkeypatch) as provider:
        provider.choose = sensible
        yield provider


def sensible(request):
    name = best_match(request)
    return name and Call(name, {"city": "Oslo"} if "weather" in name else {})


def nonsense(request):
    return Call(best_match(request), {"nonsense": 1})


def measure(*options, command="eval", models=MODELS[:1]):
    return run(command, "tools.json", "--queries", "q.jsonl", *(f"--model={each}" for each in models), *options)


def report(*options, **keywords):
    return json.loads(measure("--format", "json", *options, **keywords).stdout)


@pytest.mark.parametrize("model", MODELS)
def test_nonsense_gets_an_argument_accuracy_of_0_in_every_format(provider, model):
    provider.choose = nonsense
    document = report(models=[model])
    assert (document["ok"], document["accuracy"], document["argument_accuracy"]) == (False, 1, 0)
    worst = [(it["tool"], it["parameter"], it["count"], it["total"]) for it in document["wrong_parameters"]]
    assert worst == [
        ("sky/weather", "city", 4, 4),
        ("sky/weather", "nonsense", 4, 4),
        ("list_letters", "nonsense", 1, 1),
    ]
    text, page = measure(models=[model]).stdout, Path(".toollint/report.html").read_text(encoding="utf-8")
    assert "argument accuracy 0.00" in text and "0%</span> argument accuracy" in page
    assert "city is required, but missing" in text and "city is required, but missing" in page
    assert len(provider.requests) == len(LINES)


@pytest.mark.parametrize("model", MODELS)
def test_a_second_call_is_read_and_an_echoed_key_is_not_kept(provider, model):
    provider.choose = lambda request: [sensible(request), Call("burn", {"token": KEY})]
    document = report(models=[model])
    assert (document["accuracy"], document["argument_accuracy"]) == (1, 1)
    assert [(it["called"], it["count"]) for it in document["extra_calls"]] == [("burn", 4), ("burn", 1)]
    assert not any(KEY.encode() in file.read_bytes() for file in Path(".toollint").iterdir())


@pytest.mark.parametrize("model", MODELS[:2])
def test_arguments_that_do_not_parse_are_invalid(provider, model):
    provider.choose = lambda request: Call(best_match(request), raw='{"city": "Oslo"')
    document = report(models=[model])
    assert (document["failed"], document["argument_accuracy"]) == (0, 0)
    assert "not valid JSON" in document["wrong_parameters"][0]["problem"]


def test_a_slip_in_a_lines_arguments_stops_the_run_before_any_request(provider):
    save([{"text": "rain", "tool": "sky/weather", "arguments": {"cty": "Oslo"}}])
    result = measure()
    assert (result.exit_code, provider.requests) == (2, [])
    assert "cty is not a parameter. Did you mean 'city'?" in result.stderr


def test_compare_never_recommends_nonsense(provider):
    Path("tooltangle.toml").write_text("[prices]\ngood = [5, 9]\nbad = [0.1, 0.1]\n")
    provider.choose = lambda request: (sensible if request.model == "good" else nonsense)(request)
    document = report(command="compare", models=["openai-chat:bad", "openai-chat:good"])
    assert document["recommended"] == document["best"] == "openai-chat:good"
    assert [(it["accuracy"], it["pick_accuracy"]) for it in document["models"]] == [(1, 1), (0, 1)]
    both_bad = {"command": "compare", "models": ["openai-chat:bad", "openai-chat:worse"]}
    result = measure(**both_bad)
    assert (result.exit_code, report(**both_bad)["recommended"]) == (1, None)
    assert "No model is recommended" in result.stdout


def asked(city):
    calls = [
        {"id": "an id/that no provider takes", "function": {"name": "sky/weather", "arguments": {"city": city}}},
        {"function": {"name": "since gone"}},
    ]
    return [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Any rain?"},
        {"role": "assistant", "content": None, "tool_calls": calls},
        {"role": "tool", "tool_call_id": calls[0]["id"], "content": "Drizzle"},
        {"role": "assistant", "content": "A little."},
    ]


def exchange(request):
    """Return the calls and the results in a request, each by its id, read in the protocol's own shape."""
    body = request.body
    if request.protocol == "chat":
        calls = {it["id"]: it["function"] for turn in body["messages"] for it in turn.get("tool_calls", ())}
        results = {it["tool_call_id"]: it["content"] for it in body["messages"] if it["role"] == "tool"}
    elif request.protocol == "responses":
        calls = {it["call_id"]: it for it in body["input"] if it.get("type") == "function_call"}
        results = {it["call_id"]: it["output"] for it in body["input"] if it.get("type") == "function_call_output"}
    elif request.protocol == "anthropic":
        blocks = [block for turn in body["messages"] for block in turn["content"]]
        calls = {it["id"]: it for it in blocks if it["type"] == "tool_use"}
        results = {it["tool_use_id"]: it["content"] for it in blocks if it["type"] == "tool_result"}
    else:
        parts = [part for turn in body["contents"] for part in turn["parts"]]
        calls = {it["functionCall"]["id"]: it["functionCall"] for it in parts if "functionCall" in it}
        results = {it["functionResponse"]["id"]: it["functionResponse"] for it in parts if "functionResponse" in it}
    return calls, results


@pytest.mark.parametrize("model", MODELS)
def test_a_history_is_sent_in_each_protocol_and_is_part_of_the_key(provider, model):
    line = {"text": "And tomorrow?", "tool": "sky/weather"}
    save([line | {"history": asked("Oslo")}])
    assert report(models=[model])["accuracy"] == 1
    [request] = provider.requests
    calls, results = exchange(request)
    assert calls.keys() == results.keys() and all(each.isalnum() for each in calls)
    assert [it["name"] for it in calls.values()] == [next(iter(request.tools)), "since_gone"]
    assert "Oslo" in str(next(iter(calls.values()))) and "Drizzle" in str(results[next(iter(calls))])
    sent = json.dumps(request.body)
    assert sent.index("Any rain?") < sent.index("Drizzle") < sent.index("A little.") < sent.index("And tomorrow?")
    assert "Be brief." in request.system
    save([line, line | {"history": asked("Oslo")}, line | {"history": asked("Lima")}])
    assert [it["called"] for it in report(models=[model])["queries"]] == [None, "sky/weather", "sky/weather"]
    assert len(provider.requests) == 3


def crowd(count):
    return [{"name": f"other_{n}", "description": f"Polish item{n}.", "inputSchema": CITY} for n in range(count)]


def test_pick_tells_the_pickers_misses_from_the_models(provider):
    lines = [
        {"text": "rain", "tool": "sky/weather"},
        {"text": "And Lima?", "tool": "sky/weather", "history": asked("Oslo")},
        {"text": "Polish my umbrella", "tool": "sky/weather"},
        {"text": "Umbrella?", "tool": "sky/weather"},
        {"text": "letters on the rain forecast", "tool": "list_letters"},
    ]
    save(lines, TOOLS + crowd(200))
    document = report("--pick", "2")
    verdicts = ["correct", "correct", "picker_miss", "picker_miss", "confusion"]
    assert [it["verdict"] for it in document["queries"]] == verdicts
    picker = document["picker"]
    assert (document["accuracy"], picker["recall"], picker["model_accuracy"]) == (0.4, 0.6, 2 / 3)
    assert (picker["misses"][0]["count"], document["missed_calls"]) == (2, [])
    assert all(1 <= len(request.tools) <= 2 for request in provider.requests)
    assert "in its top 2 for 60% (3 of 5)" in measure("--pick", "2").stdout
    assert "in its top 2 for 3 of 5" in Path(".toollint/report.html").read_text(encoding="utf-8")
    compared = report("--pick", "2", command="compare", models=MODELS[:2])
    assert [it["evaluated"] for it in compared["models"]] == [3, 3]


def test_a_message_that_was_never_sent_does_not_hide_that_every_request_failed(provider):
    save([{"text": "rain", "tool": "sky/weather"}, {"text": "Hi", "tool": None}])
    provider.choose = lambda _: error(400, "No.")
    assert measure("--pick", "1").exit_code == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["eval", "-m", MODELS[0], "-g", MODELS[2]],
        ["eval", "-m", MODELS[1], "--queries", "q.jsonl", "--pick", "129"],
        ["fix", "-m", MODELS[0], "--queries", "q.jsonl"],
        ["compare", "-m", MODELS[2], "-m", MODELS[0], "--queries", "q.jsonl"],
    ],
)
def test_more_tools_than_the_provider_takes_are_refused_before_any_request(provider, arguments):
    save([{"text": "Polish it", "tool": "other_0"}], crowd(129))
    result = run(*arguments, "tools.json", "--yes")
    assert (result.exit_code, provider.requests) == (2, [])
    assert "at most 128 tools" in result.stderr and "--pick" in result.stderr


def test_a_server_that_takes_more_tools_can_say_so(provider):
    save(LINES, TOOLS + crowd(200))
    Path("pyproject.toml").write_text("[tool.toollint.eval]\nmax-tools = 203\n")
    assert report()["accuracy"] == 1


def test_fix_picks_again_with_the_rewritten_descriptions(provider):
    line = {"tool": "list_letters"}
    halves = [(n, half) for n in "uvwxyz" for half in ("dev", "holdout")]
    save(
        [line | {"text": f"forecast rain unread mail {n}{half}", "split": half} for n, half in halves],
        TOOLS + crowd(200),
    )
    provider.choose = lambda request: next(iter(request.tools))
    provider.generate = lambda _: {"first_description": "Show unread mail, rain or shine.", "second_description": ""}
    document = report("--pick", "2", "-g", MODELS[0], command="fix")
    assert (document["before"]["accuracy"], document["after"]["accuracy"]) == (0, 1)
