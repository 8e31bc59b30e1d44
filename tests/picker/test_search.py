"""A scripted model is offered the wrong tools, searches, and calls what it found. The loops are the manual's."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from toollint import Contract, Reply, ToolSpec, UnknownTool
from toollint.picker import ToolPicker

TOOLS = [ToolSpec("sky.forecast", "Tell the weather. It covers a week."), ToolSpec("find_coat", "Find a coat.")]
QUESTION = "Do I need a coat?"
SCRIPT = [("search_tools", {"query": "weather"}), ("sky_forecast", {})]
OFFERS = [{"find_coat", "search_tools"}, *[{"find_coat", "search_tools", "sky_forecast"}] * 2]
FOUND = {"found": {"sky_forecast": "Tell the weather"}}


@pytest.fixture
def picker():
    return ToolPicker(TOOLS, embedder=None, search=True)


@pytest.fixture
def manual():
    page, names = (Path(__file__).parents[2] / "docs/picking.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(def .*?)```", page, re.DOTALL)), names)
    return SimpleNamespace(**names)


def adapted(framework):
    return Contract.from_tools(TOOLS).adapt(framework, run=lambda *_: "Rain")


def calling(name, arguments):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def test_the_plain_loop(picker, manual):
    chat = pytest.importorskip("openai.types.chat")
    script, offers, messages = [*(calling(*step) for step in SCRIPT), {"role": "assistant", "content": "Yes"}], [], []

    def create(model, messages, tools):
        offers.append({tool["function"]["name"] for tool in tools})
        return SimpleNamespace(choices=[SimpleNamespace(message=chat.ChatCompletionMessage(**script.pop(0)))])

    client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    contract = SimpleNamespace(reply=lambda *_: Reply("Rain"))
    assert manual.answer(client, "tiny", contract, picker, messages, QUESTION) == "Yes"
    assert offers == OFFERS
    assert [json.loads(messages[2]["content"]), messages[4]["content"]] == [FOUND, "Rain"]


def test_pydantic_ai(picker, manual):
    parts = pytest.importorskip("pydantic_ai.messages")
    from pydantic_ai.models.function import FunctionModel

    script, offers, results = [*(parts.ToolCallPart(*step) for step in SCRIPT), parts.TextPart("Yes")], [], []

    def model(messages, info):
        offers.append({tool.name for tool in info.function_tools})
        results.append(messages[-1].parts[0].content)
        return parts.ModelResponse([script.pop(0)])

    agent = manual.picking_agent(FunctionModel(model), SimpleNamespace(adapt=adapted), picker)
    assert agent.run_sync(QUESTION).output == "Yes"
    assert (offers, json.loads(results[1]), results[2]) == (OFFERS, FOUND, "Rain")


def test_langchain(picker):
    kinds = pytest.importorskip("langchain_core.messages")
    tools, messages = adapted("langchain") + picker.search.adapt("langchain"), [kinds.HumanMessage(QUESTION)]
    for (name, arguments), expected in zip(SCRIPT, OFFERS, strict=False):
        picked = {tool.name for tool in picker.select(QUESTION, history=messages)}
        offered = {tool.name: tool for tool in tools if picker.original_name(tool.name) in picked}
        assert set(offered) == expected
        messages.append(kinds.AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": name}]))
        messages.append(offered[name].invoke(messages[-1].tool_calls[0]))
    assert [json.loads(messages[2].content), messages[4].content] == [FOUND, "Rain"]


def test_what_was_found_is_offered_on_top_of_k_and_then_lapses(picker):
    def offered(history, **limits):
        return [tool.name for tool in picker.select("coat", history=history, **limits)]

    history = [{"role": "user", "content": "Hm"}, calling(*SCRIPT[0]), {"role": "assistant", "content": "Where?"}]
    assert offered(history, k=1) == ["sky.forecast", "find_coat", "search_tools"]
    budget = sum(match.tokens for match in picker.rank("weather"))
    assert offered(history, token_budget=budget) == ["sky.forecast", "search_tools"]
    later = [*history, {"role": "user", "content": "Never mind"}, {"role": "assistant", "content": "Fine."}]
    assert offered(later) == ["find_coat", "search_tools"]


@pytest.mark.parametrize("arguments", [{}, {"query": 3}, [], None])
def test_a_bad_search_is_told_so_and_finds_nothing(picker, arguments):
    assert picker.search.reply("search_tools", json.dumps(arguments)).is_error
    assert picker.select("hm", history=[calling("search_tools", arguments)]) == picker.search.tools


def test_a_search_that_finds_nothing_says_so(picker):
    assert picker.search.call("search_tools", {"query": "zebra"})["advice"].startswith("No tool matches")
    with pytest.raises(UnknownTool):
        picker.search.resolve("find_coat")


def test_the_search_tool_is_asked_for_and_takes_a_free_name():
    tools = [*TOOLS, ToolSpec("search_tools", "Search the hardware shop.")]
    with pytest.raises(AttributeError, match="search=True"):
        _ = ToolPicker(tools, embedder=None).search
    with pytest.raises(ValueError, match='search="find_more_tools"'):
        ToolPicker(tools, embedder=None, search=True)
    picker = ToolPicker(tools, embedder=None, search="find_more_tools")
    assert "search_tools" in picker.search.reply("find_more_tools", {"query": "hardware"}).text
