"""The real client, against loopback servers."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import threading
import traceback
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import BaseModel

from tests.confusion import providers
from tests.confusion.providers import KEY, MALFORMED, MODELS, OUT_OF_QUOTA, Fault, best_match, error, rate_limit, serve
from toollint.confusion.models import (
    Answer,
    Call,
    Estimate,
    ModelError,
    Price,
    QuotaError,
    Turn,
    channel,
    open_models,
    structured,
)
from toollint.confusion.settings import EvalSettings
from toollint.core.errors import InputError
from toollint.runtime import ToolSpec

CHAT = MODELS[0]
TOOLS = [ToolSpec("sky.weather", "Forecast rain."), ToolSpec("póst/mail", "Send letters.")]
MESSAGES = ["Will it rain?", "Post these letters", "Hello"]
ANSWERS = [Answer((Call("sky.weather", "{}"),)), Answer((Call("póst/mail", "{}"),)), Answer()]
TURNS = list(map(Turn, MESSAGES))


class Names(BaseModel):
    names: list[str]


@pytest.fixture
def provider(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(channel, "_backoff", lambda _: 0)
    with serve(monkeypatch) as server:
        yield server


def run(action, progress=None, **settings):
    async def main():
        async with open_models(EvalSettings(**settings), Path("state"), progress) as models:
            result = action(models)
            return await result if asyncio.iscoroutine(result) else result

    return asyncio.run(main())


def choose(model=CHAT, tools=TOOLS, messages=MESSAGES, **settings):
    return run(lambda models: models.choose(model, tools, list(map(Turn, messages))), **settings)


def generate(generator=CHAT, **settings):
    return run(lambda models: models.generate("Name two.", Names), generator=generator, **settings)


@pytest.mark.parametrize(
    "model", [*MODELS, "google_genai:gemini-2.5-flash", "claude-sonnet-4-5", "openai-responses:gpt-6.1-terra"]
)
@pytest.mark.filterwarnings("error::pydantic_ai.exceptions.UnsupportedSettingWarning")
def test_names_map_back_and_a_second_run_is_free(provider, model):
    assert choose(model, messages=MESSAGES * 2) == ANSWERS * 2
    assert choose(model) == ANSWERS
    assert len(provider.requests) == 3
    assert KEY in "".join(provider.requests[0].headers.values())


@pytest.mark.parametrize(
    "change",
    [
        {"tools": [replace(TOOLS[0], description="Predict rain."), TOOLS[1]]},
        {"model": "openai-chat:other"},
        {"system_prompt": "Be brief."},
        {"model_options": {"temperature": 1}},
    ],
)
def test_a_changed_request_is_made_again(provider, change):
    choose()
    choose(**change)
    assert len(provider.requests) == 6


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("fault", [rate_limit(), MALFORMED, Fault(200, "{}"), Fault(200, "[]"), Fault(502, "<html>")])
def test_passing_faults_lose_nothing(provider, model, fault):
    provider.faults += [fault, fault]
    assert choose(model) == ANSWERS
    assert len(provider.requests) == 5


@pytest.mark.parametrize("model", MODELS)
def test_a_lasting_fault_is_retried_in_one_layer_and_not_cached(provider, model):
    provider.choose = lambda request: error(500, "Broken.") if request.text == "Hello" else best_match(request)
    assert choose(model) == [*ANSWERS[:2], Answer(failure="HTTP 500: Broken.")]
    assert len(provider.requests) == 2 + 3
    provider.choose = best_match
    assert choose(model) == ANSWERS
    assert len(provider.requests) == 2 + 3 + 1


@pytest.mark.parametrize(("model", "seconds"), [(CHAT, 1), *((model, 0.3) for model in MODELS)])
def test_retry_after_is_honoured(provider, model, seconds):
    provider.faults.append(rate_limit(seconds))
    assert choose(model, concurrency=1) == ANSWERS
    assert provider.requests[1].at - provider.requests[0].at >= seconds


def test_requests_are_paced(provider):
    async def waited(models):
        await models.choose(CHAT, TOOLS, [Turn("Warm up")])
        start = asyncio.get_running_loop().time()
        await models.choose(CHAT, TOOLS, TURNS)
        return asyncio.get_running_loop().time() - start

    assert run(waited, requests_per_minute=240) >= 0.49


@pytest.mark.parametrize(("fault", "requests"), [(OUT_OF_QUOTA, 1), (rate_limit(86400), 1), (rate_limit(), 64)])
def test_a_spent_quota_stops_the_run(provider, fault, requests):
    provider.choose = lambda _: fault
    with pytest.raises(QuotaError, match="cached"):
        choose(messages=list(map(str, range(30))), concurrency=1)
    assert len(provider.requests) == requests


def test_a_killed_run_resumes(provider):
    reached, killed = threading.Event(), threading.Event()

    def stall(request):
        if request.text == "Hello":
            reached.set()
            killed.wait(120)
        return best_match(request)

    provider.choose = stall
    code = "from tests.confusion.test_models import choose; choose(concurrency=1)"
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as child:
        reached.wait(120)
        child.kill()
    killed.set()
    assert choose() == ANSWERS
    assert [request.text for request in provider.requests] == [*MESSAGES, "Hello"]


@pytest.mark.parametrize("model", MODELS)
def test_an_echoed_key_goes_nowhere(provider, model):
    provider.choose = lambda request: error(400, f"Bad header {KEY}") if request.text == "Hello" else KEY
    provider.generate = lambda _: {"names": [KEY]}
    seen = [repr(choose(model)), repr(generate(model))]
    assert all("[hidden]" in each for each in seen)
    for status in (401, 402, 404):
        provider.choose = lambda _, status=status: error(status, f"Not for {KEY}")
        with pytest.raises(ModelError) as raised:
            choose(model)
        seen += traceback.format_exception(raised.value)
    seen += [path.read_text("latin-1") for path in Path("state").iterdir()]
    assert KEY not in "".join(seen)


def test_keys_come_from_dotenv_unless_the_environment_has_them(provider, monkeypatch):
    Path(".env").write_bytes(b'\xef\xbb\xbfexport OPENAI_API_KEY="from-the-file" # mine\r\n')
    choose(messages=["a"])
    monkeypatch.delenv("OPENAI_API_KEY")
    choose(messages=["b"])
    assert [each.headers["authorization"] for each in provider.requests] == [f"Bearer {KEY}", "Bearer from-the-file"]
    assert "OPENAI_API_KEY" not in os.environ


def test_only_a_hosted_model_needs_a_key(provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert choose() == ANSWERS
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_BASE", raising=False)
    with pytest.raises(ModelError, match="Set OPENAI_API_KEY"):
        run(lambda models: models.require(CHAT))


def test_a_server_that_is_down_is_named(provider):
    provider.shutdown()
    provider.server_close()
    with pytest.raises(ModelError, match=f"does not answer at {provider.url}"):
        choose()


@pytest.mark.parametrize("model", MODELS)
def test_generation_retries_bad_json_and_is_cached(provider, model):
    replies = iter(["Sure!", {"names": 1}, 'Here:\n```json\n{"names": ["a", "b"]}\n```'])
    provider.generate = lambda _: next(replies)
    assert generate(model) == generate(model) == Names(names=["a", "b"])
    assert [request.schema["title"] for request in provider.requests] == ["Names"] * 3


@pytest.mark.parametrize("fault", [OUT_OF_QUOTA, "No JSON here.", error(404, "Retired.")])
def test_a_fallback_takes_over_and_its_answer_is_reused(provider, fault):
    provider.generate = lambda request: fault if request.protocol == "chat" else {"names": ["b"]}

    async def with_notes(models):
        return await models.generate("Name two.", Names), models.notes

    result, notes = run(with_notes, generator=CHAT, generator_fallbacks=("anthropic:tiny",))
    assert result.names == ["b"]
    assert notes[0].startswith("anthropic:tiny took over")
    provider.requests.clear()
    assert generate() == result
    assert not provider.requests


@pytest.mark.parametrize(
    "text", ['<think>{"names": []}</think>{"names": ["a"]}', 'Use {braces}: {"type": "object"} {"names": ["a"]} Bye']
)
def test_json_is_found_among_other_text(text):
    assert structured.parse(text, Names).names == ["a"]


def test_a_fragment_of_a_clipped_reply_is_not_taken():
    with pytest.raises(ValueError, match="cut short"):
        structured.parse('{"all": [{"names": ["a"]}, {"na', Names)


def test_estimates_count_uncached_calls_and_an_unknown_price_is_not_zero(provider):
    def estimate(models):
        return models.estimate(CHAT, TOOLS, TURNS)

    choose(messages=MESSAGES[:1])
    assert run(estimate) == Estimate(2, None)
    assert run(estimate, prices={"tiny": (0, 10)}) == Estimate(2, 0.002)
    assert run(lambda models: models.price("openai:gpt-4o-mini")) == Price(0.15, 0.6)
    choose()
    assert run(estimate) == Estimate(0, 0)


@pytest.mark.filterwarnings("default")
def test_a_retired_model_is_a_note(provider):
    async def notes(models):
        await models.choose("anthropic:claude-3-opus-20240229", TOOLS, TURNS)
        return models.notes

    assert any("deprecated" in note for note in run(notes))


def test_progress_counts_requests(provider):
    steps = []
    choose(progress=lambda *step: steps.append(step))
    assert steps == [(CHAT, done, 3) for done in range(4)]


def test_langchain_options_reach_the_request(provider):
    choose("google_genai:tiny", model_options={"max_output_tokens": 7, "thinking_budget": 64})
    config = provider.requests[0].body["generationConfig"]
    assert config["maxOutputTokens"] == 7
    assert list(config["thinkingConfig"].values()) == [64]
    with pytest.raises(ModelError, match="has no 'api_key'"):
        choose(model_options={"api_key": KEY})


@pytest.mark.parametrize("model", MODELS)
def test_awkward_schemas_do_not_stop_a_run(provider, model):
    tree = {"type": "object", "properties": {"child": {"$ref": "#"}}}
    dangling = {"type": "object", "properties": {"x": {"$ref": "#/$defs/Missing"}}}
    tools = [replace(TOOLS[0], input_schema=tree), replace(TOOLS[1], input_schema=dangling)]
    assert choose(model, tools) == [ANSWERS[0], Answer((Call("póst/mail", None),)), Answer()]
    assert "Missing" not in json.dumps(provider.requests[0].body)


def test_a_damaged_cache_is_named(provider):
    Path("state").mkdir()
    Path("state/cache.sqlite").write_text("not a database" * 20)
    with pytest.raises(InputError, match=r"cache\.sqlite.*delete the file"):
        choose()


def move_addresses_to_dotenv(provider, monkeypatch, more=""):
    addresses = {name: value for name, value in provider.environment.items() if name.endswith("_URL")}
    for name in addresses:
        monkeypatch.delenv(name)
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in addresses.items()) + more)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("more", ["", "OPENAI_API_KEY=${GOOGLE_API_KEY}\nANTHROPIC_API_KEY=${ANTHROPIC_API_KEY}"])
def test_an_address_from_dotenv_is_shown_and_gets_nothing_from_the_shell(provider, monkeypatch, model, more):
    move_addresses_to_dotenv(provider, monkeypatch, more)
    for name in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, KEY)
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Token: {KEY}")
    said = []

    def ask(models):
        models.announce = lambda text: said.append((text, len(provider.requests)))
        return models.choose(model, TOOLS, TURNS)

    assert run(ask) == ANSWERS
    assert KEY not in str(provider.requests)
    [(text, sent_before)] = said
    assert (provider.url in text, "not sent" in text, sent_before) == (True, True, 0)
    assert os.environ["OPENAI_API_KEY"] == KEY


def test_an_address_from_dotenv_gets_the_key_beside_it(provider, monkeypatch):
    move_addresses_to_dotenv(provider, monkeypatch, "MINE=beside\nOPENAI_API_KEY=${MINE}")
    choose()
    assert provider.requests[0].headers["authorization"] == "Bearer beside"
    Path(".env").write_text(f"OPENAI_BASE_URL={provider.url}/${{OPENAI_API_KEY}}")
    with pytest.raises(ModelError, match="from your shell's variables"):
        choose()


@pytest.mark.parametrize("model", MODELS)
def test_a_reply_that_was_cut_off_fails_and_is_not_cached(provider, model):
    def cut_off(request):
        body = json.dumps(providers._REPLIES[request.protocol](request.model, None, "Let me"))
        incomplete = '"incomplete", "incomplete_details": {"reason": "max_output_tokens"}'
        for whole, cut in {
            "stop": '"length"',
            "end_turn": '"max_tokens"',
            "STOP": '"MAX_TOKENS"',
            "completed": incomplete,
        }.items():
            body = body.replace(f'"{whole}"', cut)
        return Fault(200, body)

    provider.choose = cut_off
    assert all("token limit" in answer.failure for answer in choose(model))
    provider.choose = best_match
    assert choose(model) == ANSWERS
    assert len(provider.requests) == 6


@pytest.mark.parametrize(("options", "again"), [({}, 0), ({"max_tokens": 5}, 1)])
def test_an_unmarked_no_call_is_asked_again_only_under_a_token_limit(provider, options, again):
    choose(model_options=options)
    with closing(sqlite3.connect("state/cache.sqlite", isolation_level=None)) as cache:
        cache.execute("DELETE FROM toollint_answers WHERE answer = '[]'")
    assert choose(model_options=options) == choose(model_options=options) == ANSWERS
    assert len(provider.requests) == 3 + again
