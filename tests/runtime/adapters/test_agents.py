"""Agents against a loopback model. tests/frameworks/test_adapters.py has those that this environment lacks."""

import asyncio
import sys
import threading

import pytest

import toollint
from tests.runtime.adapters import nursery
from tests.runtime.adapters.nursery import CALLS, GOOD
from toollint import Contract, ContractError, ToolNotResolvable, ToolSpec
from toollint.runtime.adapters import loops

pydantic_ai = pytest.importorskip("pydantic_ai")
types = pytest.importorskip("mcp.types")
pytest.importorskip("langchain_core")

SCHEMA = {"type": "object", "properties": {name: {"type": "integer"} for name in ("config", "run_manager", "self")}}


def elsewhere(run, name="count"):
    (tool,) = Contract("far", [ToolSpec(name, "Count.", SCHEMA)], "").adapt("langchain", run=run)
    return tool


def call(tool, arguments=None):
    return {"type": "tool_call", "id": "1", "name": tool.name, "args": arguments or {}}


def test_the_code_that_uses_the_contract_adds_nothing_to_it(shop):
    assert [spec.name for spec in toollint.load("shop")] == ["sow", "water"]


@pytest.mark.parametrize("model", ["openai-chat:tiny", "openai-responses:tiny", "anthropic:tiny"])
def test_pydantic_ai(shop, monkeypatch, model):
    with nursery.model(monkeypatch, CALLS) as provider:
        result = asyncio.run(shop.with_pydantic_ai(model).run("Sow and water."))
    nursery.assert_typed_and_as_contracted(provider)
    answers = [message.parts[0] for message in result.all_messages()[2::2]]
    assert [getattr(part, "outcome", None) == "success" for part in answers] == [False, True, True]


def test_pydantic_ai_is_asked_again_for_arguments_that_are_no_object(shop, monkeypatch):
    with nursery.model(monkeypatch, [("sow", [1]), *CALLS[1:]]) as provider:
        asyncio.run(shop.with_pydantic_ai("openai-chat:tiny").run("Sow and water."))
    nursery.assert_typed_and_as_contracted(provider, answers=False)


@pytest.mark.parametrize(("sdk", "client"), [("openai", "OpenAI"), ("anthropic", "Anthropic")])
def test_the_plain_sdks(shop, monkeypatch, sdk, client):
    with nursery.model(monkeypatch, CALLS) as provider, getattr(pytest.importorskip(sdk), client)() as opened:
        ask = getattr(shop, f"with_{sdk}")
        replies = [reply for _ in CALLS for reply in ask(opened, [{"role": "user", "content": "Sow and water."}])]
    nursery.assert_typed_and_as_contracted(provider, answers=False)
    assert [reply.is_error for reply in replies] == [True, False, False]


def test_langchains_tools_run_sync_and_async_and_mark_a_bad_call(shop):
    sow, water = toollint.load("shop").adapt("langchain")
    for invoke in (lambda tool, args: tool.invoke(args), lambda tool, args: asyncio.run(tool.ainvoke(args))):
        assert "12 on Monday" in invoke(sow, GOOD)
        assert "SHADE row 3" in invoke(water, GOOD)
        refusal = invoke(sow, call(sow, GOOD | {"light": "dark"}))
        assert (refusal.status, "light" in refusal.content) == ("error", True)


def test_run_gets_only_valid_calls_with_every_argument_and_the_contracts_name():
    seen = []
    tool = elsewhere(lambda name, arguments: seen.append((name, arguments)) or {"n": 1}, "far.count")
    assert tool.name == "far_count"
    assert tool.invoke(call(tool, {"self": "x"})).status == "error"
    arguments = {"config": 1, "run_manager": 2, "self": 3}
    assert tool.invoke(arguments).replace(" ", "") == asyncio.run(tool.ainvoke(arguments)).replace(" ", "") == '{"n":1}'
    assert seen == [("far.count", arguments)] * 2


@pytest.mark.parametrize(
    ("result", "text", "status"),
    [
        ({"content": [{"type": "text", "text": "a"}, {"type": "text", "text": "é"}]}, "a\né", "success"),
        ({"content": [{"type": "text", "text": "No such bed."}], "isError": True}, "No such bed.", "error"),
        ({"content": [], "structuredContent": {"n": "é"}}, '{"n": "é"}', "success"),
        ({"content": [{"type": "resource", "resource": {"uri": "file:///a", "text": "b"}}]}, "b", "success"),
        (
            {"content": [{"type": "resource_link", "uri": "file:///a", "name": "a"}]},
            "[resource_link: file:///a]",
            "success",
        ),
        ({"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}, "[image: image/png]", "success"),
    ],
)
def test_an_mcp_result_becomes_text_or_an_error(result, text, status):
    tool = elsewhere(lambda *_: types.CallToolResult.model_validate(result))
    message = tool.invoke(call(tool))
    assert (message.content, message.status) == (text, status)


async def thread_name(_name, _arguments):
    await asyncio.sleep(0)
    return threading.current_thread().name


def test_an_async_run_needs_no_loop_of_the_callers():
    tool = elsewhere(thread_name)

    async def blocking():
        return tool.invoke({})

    assert tool.invoke({}) and asyncio.run(blocking())


def test_an_async_run_stays_on_the_loop_in_which_it_was_adapted():
    async def main():
        tool = elsewhere(thread_name)
        in_another_loop = asyncio.to_thread(lambda: asyncio.run(tool.ainvoke({})))
        return {await tool.ainvoke({}), await asyncio.to_thread(tool.invoke, {}), await in_another_loop}

    assert asyncio.run(main()) == {threading.current_thread().name}


@pytest.mark.parametrize("invoke", [lambda tool: tool.invoke({}), lambda tool: tool.batch([{}, {}])])
def test_a_sync_agent_that_blocks_that_loop_gets_an_error_and_the_call_is_never_made(monkeypatch, invoke):
    monkeypatch.setattr(loops, "PATIENCE_SECONDS", 0.01)
    made = []

    async def run(name, _arguments):
        made.append(name)

    async def main():
        with pytest.raises(ContractError, match=r"asyncio\.to_thread"):
            invoke(elsewhere(run))
        for _ in range(5):
            await asyncio.sleep(0)

    asyncio.run(main())
    assert made == []


def test_tools_that_cannot_run_are_refused_at_once():
    with pytest.raises(ToolNotResolvable, match=r"(?s)'a'.*'b'.*run="):
        Contract("far", [ToolSpec("a"), ToolSpec("b")], "").adapt("langchain")


def test_an_unknown_or_missing_framework(monkeypatch):
    contract = Contract("far", [], "")
    with pytest.raises(ValueError, match="Did you mean 'pydantic-ai'"):
        contract.adapt("pydantic_ai")
    monkeypatch.setitem(sys.modules, "agents", None)
    monkeypatch.delitem(sys.modules, "toollint.runtime.adapters.openai_agents", raising=False)
    with pytest.raises(ContractError, match="pip install --upgrade 'openai-agents'"):
        contract.adapt("openai-agents")
