"""Whole LangChain and OpenAI Agents runs on a contract, against a loopback model."""

import asyncio

import pytest

from tests.runtime.adapters import nursery

langchain_openai = pytest.importorskip("langchain_openai")
agents = pytest.importorskip("agents")
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with nursery.imported(nursery.build(tmp_path_factory.mktemp("nursery"))) as module:
        yield module


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain(shop, monkeypatch, is_async):
    question = {"messages": [("user", "Sow and water.")]}
    with nursery.model(monkeypatch, nursery.CALLS) as provider:
        agent = shop.with_langchain(langchain_openai.ChatOpenAI(model="tiny"))
        state = asyncio.run(agent.ainvoke(question)) if is_async else agent.invoke(question)
    nursery.assert_typed_and_as_contracted(provider)
    assert [each.status for each in state["messages"] if each.type == "tool"] == ["error", "success", "success"]


@pytest.mark.parametrize("api", ["OpenAIResponsesModel", "OpenAIChatCompletionsModel"])
def test_openai_agents(shop, monkeypatch, api):
    from openai import AsyncOpenAI

    agents.set_tracing_disabled(True)  # It would send traces to OpenAI.
    with nursery.model(monkeypatch, nursery.CALLS) as provider:
        agent = shop.with_openai_agents(getattr(agents, api)("tiny", AsyncOpenAI()))
        asyncio.run(agents.Runner.run(agent, "Sow and water."))
    nursery.assert_typed_and_as_contracted(provider)
