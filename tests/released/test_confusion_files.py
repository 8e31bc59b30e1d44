"""The messages, overrides and answer cache in `confusion/` still open whole.

Release 0.2.0 wrote them in a run of `eval`, `fix` and `eval` against a loopback model that sent nonsense arguments.
"""

import json
import shutil
from pathlib import Path

import pytest

import toollint
from tests.confusion.providers import Call, best_match, serve
from tests.confusion.test_eval_command import run
from tests.marks import needs_3_11
from toollint.confusion.models.endpoints import Endpoint
from toollint.confusion.queries import as_json, read_queries

pytestmark = needs_3_11

QUERIES = Path(".toollint/queries.jsonl")
MODEL = ("-m", "openai-chat:tiny")
RECORDED_ADDRESS = "http://127.0.0.1:41633/v1"


@pytest.fixture(autouse=True)
def provider(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "confusion", tmp_path / "project"))
    # The address is part of a cache key. Requests still go to this test's own server.
    monkeypatch.setattr(Endpoint, "address", RECORDED_ADDRESS)
    with serve(monkeypatch) as provider:
        provider.choose = lambda request: (name := best_match(request)) and Call(name, {"key": "7"})
        yield provider


def report(command, *options):
    return json.loads(run(command, "tools.json", *MODEL, "--format", "json", "--yes", *options).stdout)


def test_every_key_of_every_message_is_kept():
    lines = QUERIES.read_text(encoding="utf-8").splitlines()
    assert [json.dumps(as_json(query), ensure_ascii=False) for query in read_queries(QUERIES)] == lines


def test_the_override_applies():
    tools = toollint.apply_overrides(json.loads(Path("tools.json").read_bytes())["tools"])
    assert [tool["description"] for tool in tools] == ["Look up a record.", "Look up the record of a shipment."]


@pytest.mark.parametrize(("option", "right", "picks"), [("--overrides", 28, 26), ("--no-overrides", 15, 13)])
def test_cached_picks_are_used_and_their_unknown_arguments_are_not_scored(provider, option, right, picks):
    document = report("eval", option)
    assert (provider.requests, document["accuracy"]) == ([], right / 28)
    assert (document["argument_accuracy"], document["arguments_unjudged"]) == (None, picks)
    assert "unjudged_arguments" in [finding["check"] for finding in document["findings"]]


def test_the_generators_cached_answers_are_used(provider):
    first_eight = read_queries(QUERIES)[:8]
    QUERIES.unlink()
    settings = '[tool.toollint.eval]\ngenerator = "openai-chat:writer"\nqueries-per-tool = 2\nqueries-per-contrast = 2'
    Path("pyproject.toml").write_text(settings)
    report("eval", "--no-overrides")
    assert (provider.requests, read_queries(QUERIES)) == ([], first_eight)


def test_a_line_that_expects_arguments_is_asked_again(provider):
    first, *others = QUERIES.read_text(encoding="utf-8").splitlines()
    QUERIES.write_text("\n".join([json.dumps(json.loads(first) | {"arguments": {"key": "1"}}), *others]), "utf-8")
    document = report("eval")
    assert (len(provider.requests), document["argument_accuracy"], document["arguments_judged"]) == (1, 0, 1)


def test_compare_asks_again_for_the_arguments(provider):
    document = report("compare", "-m", "openai-chat:other")
    assert [(it["evaluated"], it["argument_accuracy"]) for it in document["models"]] == [(28, 1), (28, 1)]
    assert sum(request.model == "tiny" for request in provider.requests) == 26
