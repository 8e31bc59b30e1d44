"""`toollint fix` through the real client, against providers that answer from the descriptions they are sent."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.confusion.providers import MODELS, serve
from tests.marks import needs_3_11
from toollint.cli import main

pytestmark = needs_3_11

CODE = '''from toollint import tool


@tool
def find_invoice(key: str):
    """Look up a record.

    Args:
        key: What to look for.
    """


@tool
def find_parcel(key: str):
    """Look up a record."""
'''
HELPFUL = 'Look up a "shipment" {record}.'
OVERRIDES = Path("toollint.overrides.yaml")


def save_queries(count):
    lines = [
        {"text": f"My {word} record, {split}-{number}", "tool": tool, "split": split}
        for tool, word in (("find_invoice", "billing"), ("find_parcel", "shipment"))
        for split in ("dev", "holdout")
        for number in range(count)
    ]
    Path("q.jsonl").write_text("\n".join(map(json.dumps, lines)))


@pytest.fixture
def provider(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop.py").write_text(CODE)
    save_queries(7)
    with serve(monkeypatch) as provider:
        provider.generate = lambda _: {"first_description": "Look up a record.", "second_description": HELPFUL}
        yield provider


def run(command, *options, source="shop.py", model=MODELS[0], queries=("--queries", "q.jsonl")):
    result = CliRunner().invoke(main, [command, source, "-m", model, "-g", model, "--yes", *queries, *options])
    assert result.exit_code in (0, 1), result.output
    return result


def accuracy(**options):
    return json.loads(run("eval", "--format", "json", **options).stdout)["accuracy"]


def rewriter_saw(provider):
    return [json.dumps(request.body) for request in provider.requests if "first_description" in request.system]


@pytest.mark.parametrize("model", MODELS)
def test_a_helpful_rewrite_is_kept(provider, model):
    assert "fixed 7, broke 0" in run("fix", model=model).stdout
    assert Path("shop.py").read_text() == CODE
    (prompt,) = rewriter_saw(provider)
    assert "dev-0" in prompt
    assert "holdout-" not in prompt

    provider.requests.clear()
    assert accuracy(model=model) == 1
    run("fix", model=model)
    assert provider.requests == []


def test_a_useless_rewrite_is_refused(provider):
    provider.generate = lambda _: {"first_description": "Get a record.", "second_description": "Fetch a record."}
    assert "refused" in run("fix", "--write").stdout
    assert (Path("shop.py").read_text(), OVERRIDES.exists()) == (CODE, False)
    assert ["holdout-" in prompt for prompt in rewriter_saw(provider)] == [False, False]

    provider.requests.clear()
    run("fix")
    assert provider.requests == []


@pytest.mark.parametrize("earlier", [None, "--dry-run", "--no-top-up"])
def test_write_shows_a_diff_and_changes_the_source(provider, earlier):
    if earlier:
        run("fix", earlier)
        assert OVERRIDES.exists() == (earlier != "--dry-run")
    assert f'+    """{HELPFUL}"""' in run("fix", "--write").stdout
    assert Path("shop.py").read_text() == CODE.replace('Look up a record."""', f'{HELPFUL}"""')
    assert not OVERRIDES.exists()
    assert accuracy() == 1


def test_what_the_source_cannot_take_becomes_an_override(provider):
    code = 'TEXT = "Look up a record."\n' + CODE.replace("@tool", "@tool(description=TEXT)")
    Path("shop.py").write_text(code)
    assert "other code uses TEXT" in run("fix", "--write").stdout
    assert (Path("shop.py").read_text(), accuracy()) == (code, 1)


def test_other_peoples_tools_are_overridden_until_they_change(provider):
    listed = CliRunner().invoke(main, ["export", "shop.py", "--to", "openai"]).stdout
    Path("tools.json").write_text(listed)
    run("fix", "--write", source="tools.json")
    assert (Path("tools.json").read_text(), accuracy(source="tools.json")) == (listed, 1)
    Path("tools.json").write_text(listed.replace("Look up", "Find"))
    assert accuracy(source="tools.json") == 0.5


def test_too_few_mistakes_are_topped_up_unless_the_queries_are_given(provider):
    save_queries(2)
    assert "too few" in run("fix").stdout
    assert all(request.tools for request in provider.requests)

    rewrite = provider.generate

    def generate(request):
        if request.schema["title"] == "ContrastMessages":
            sides = (("first", "billing"), ("second", "shipment"))
            return {side: [f"That {word} record, x{number}" for number in range(10)] for side, word in sides}
        if request.schema["title"] == "Labels":
            given = json.loads(request.text.rpartition("\n")[2])["messages"]
            names = ("find_invoice", "find_parcel")
            return {"labels": [{"number": it["number"], "tools": [names["shipment" in it["text"]]]} for it in given]}
        return rewrite(request)

    provider.generate = generate
    saved = Path("q.jsonl").rename(".toollint/queries.jsonl")
    assert "kept" in run("fix", queries=()).stdout
    holdout = [it["text"] for it in map(json.loads, saved.read_text().splitlines()) if it["split"] == "holdout"]
    assert len(holdout) > 4
    (prompt,) = rewriter_saw(provider)
    assert not any(text in prompt for text in holdout)


def test_consent_is_asked_once_the_steps_add_up_and_never_for_cached_ones(provider):
    run("eval")
    provider.generate = lambda _: {"first_description": "Get a record.", "second_description": HELPFUL}
    arguments = ["fix", "shop.py", "-m", MODELS[0], "-g", MODELS[0], "--queries", "q.jsonl", "--dry-run"]
    provider.requests.clear()
    refused = CliRunner().invoke(main, arguments)
    assert (refused.exit_code, "--yes" in refused.stderr) == (2, True)
    assert 0 < len(provider.requests) <= 25
    assert CliRunner().invoke(main, arguments, input="y\n").stderr.count("Go on?") <= 1
    assert CliRunner().invoke(main, arguments).exit_code == 0


def test_json_gives_the_evidence(provider):
    report = json.loads(run("fix", "--write", "--format", "json").stdout)
    (pair,) = report["pairs"]
    (attempt,) = pair["attempts"]
    assert (pair["tools"], attempt["ruling"], attempt["p_value"]) == (["find_invoice", "find_parcel"], "kept", 2**-7)
    assert (report["before"]["accuracy"], report["after"]["accuracy"]) == (0.5, 1)
    assert [edit["tool"] for edit in report["edits"]] == ["find_parcel"]
