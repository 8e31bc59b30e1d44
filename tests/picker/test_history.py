import json
import random

import pytest

from toollint import ToolSpec
from toollint.picker import ToolPicker


def spec(name, description, *parameters, toolset=None):
    schema = {"type": "object", "properties": {each: {"type": "string"} for each in parameters}}
    return ToolSpec(name, description, schema, toolset=toolset)


TOOLS = [
    spec("close_valve", "Close a valve.", "valve", toolset="plant"),
    spec("read_valve", "Read a valve.", "valve", toolset="plant"),
    spec("send_email", "Send a message.", "to"),
    spec("shop.sales", "Report the takings of a period.", "period"),
    spec("read_ticket", "Read a ticket.", "ticket_key", toolset="desk"),
    spec("close_ticket", "Close a ticket.", "ticket_key", toolset="desk"),
    spec("book_room", "Reserve a meeting room.", "room"),
    spec("get_forecast", "Tell the weather.", "city"),
    *(spec(f"ticket_{word}", f"Handle a ticket's {word}.", "ticket_key", toolset="desk") for word in "abcefg"),
]


def by_letters(texts):
    return [[text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]


def user(content):
    return {"role": "user", "content": content}


def said(content):
    return {"role": "assistant", "content": content}


def called(name):
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": "{}"}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def picked(query, history, embedder=None, k=5, **options):
    return [tool.name for tool in ToolPicker(TOOLS, embedder=embedder, **options).select(query, k, history=history)]


@pytest.mark.parametrize("embedder", [None, by_letters])
@pytest.mark.parametrize("name", ["shop.sales", "shop_sales"])
def test_an_ellipsis_finds_the_tool_last_called_by_either_of_its_names(embedder, name):
    history = [user("Mail Jo"), called("send_email"), user("How did we do?"), called(name), said("Well.")]
    assert picked("and for last week?", history, embedder)[0] == "shop.sales"


def test_a_pronoun_finds_the_sibling():
    assert picked("now close it", [user("Is V2 open?"), called("read_valve")])[0] == "close_valve"
    assert picked("now close it", [user("Show D-4"), called("read_ticket")])[0] == "close_ticket"


def test_a_new_subject_keeps_a_place():
    assert "get_forecast" in picked("city", [user("Show D-4"), called("read_ticket")], k=3)


def test_an_answer_finds_what_was_asked_for_or_offered():
    assert picked("Friday", [user("Reserve a room"), said("For which day?")])[0] == "book_room"
    assert picked("yes", [said("It is sunny. Shall I send an email to Jo?")])[0] == "send_email"
    assert picked("yes", [said("It is sunny. I sent an email to Jo.")]) == []


def test_old_turns_are_forgotten_but_courtesy_is_no_turn():
    start = [user("How did we do?"), called("shop.sales")]
    assert picked("and today?", start + [user("thanks"), said("Welcome.")] * 3) == ["shop.sales"]
    assert "shop.sales" not in picked("and today?", start + [user("Mail Jo"), called("send_email")] * 3)


def test_results_system_messages_and_unknown_tools_change_nothing():
    history = [{"role": "system", "content": "Send email"}, called("gone"), {"role": "tool", "content": "Send email"}]
    assert picked("weather", history) == picked("weather", None) == ["get_forecast"]


def test_the_query_counts_once_if_the_history_holds_it():
    picker, history = ToolPicker(TOOLS, embedder=None), [user("Show D-4"), called("read_ticket")]
    assert picker.rank("close it", history=[*history, user("close it")]) == picker.rank("close it", history=history)


def openai_objects():
    chat = pytest.importorskip("openai.types.chat")
    parts = [{"type": "image_url", "image_url": {"url": "data:,"}}, {"type": "text", "text": "Reserve a room"}]
    return [user(parts), user("Sums?"), chat.ChatCompletionMessage.model_validate(called("shop_sales"))]


def responses_items():
    call = {"type": "function_call", "name": "shop_sales", "arguments": "{}", "call_id": "1"}
    first = {"type": "message", **user([{"type": "input_text", "text": "Reserve a room"}])}
    return [first, user("Sums?"), {"type": "reasoning"}, call, {"type": "function_call_output", "output": "email"}]


def anthropic_blocks():
    call = {"type": "tool_use", "id": "1", "name": "shop_sales", "input": {}}
    return [user("Reserve a room"), user("Sums?"), said([call]), user([{"type": "tool_result", "content": "email"}])]


def langchain_messages():
    messages = pytest.importorskip("langchain_core.messages")
    return messages.convert_to_messages([user("Reserve a room"), user("Sums?"), called("shop_sales")])


def pydantic_ai_messages():
    messages = pytest.importorskip("pydantic_ai.messages")
    asked = [messages.ModelRequest([messages.UserPromptPart(text)]) for text in ("Reserve a room", ["Sums?"])]
    return [*asked, messages.ModelResponse([messages.ToolCallPart("shop_sales")])]


@pytest.mark.parametrize(
    "history", [openai_objects, responses_items, anthropic_blocks, langchain_messages, pydantic_ai_messages]
)
def test_every_shape_of_history_reads_the_same(history):
    picker = ToolPicker(TOOLS, embedder=None)
    expected = picker.rank("again", history=[user("Reserve a room"), user("Sums?"), called("shop.sales")])
    assert [match.tool.name for match in expected] == ["shop.sales", "book_room"]
    assert picker.rank("again", history=iter(history())) == expected


@pytest.mark.parametrize("history", ["hello", user("hello"), 3, ["hello"], [None], [{"role": "usr", "content": "a"}]])
def test_what_is_no_history_is_refused(history):
    with pytest.raises(TypeError, match="history"):
        picked("weather", history)


@pytest.mark.parametrize("embedder", [None, by_letters])
def test_any_conversation_keeps_the_limits_and_the_promised_places(embedder):
    chance, picker = random.Random(0), ToolPicker(TOOLS, embedder=embedder)
    texts = ["", "close it", "thanks", "weather?", "\ud800", "email the ticket", "again", None, [], [{"type": "file"}]]
    for _ in range(150):
        history = [chance.choice([user, said])(chance.choice(texts)) for _ in range(chance.randint(0, 5))]
        last = chance.choice(TOOLS)
        history += [user("Do that"), called(last.name)]
        query, before = chance.choice(texts[:7]), json.dumps(history)
        whole = picker.select(query, len(TOOLS), history=history)
        assert picker.select(query, k := chance.randint(0, 6), history=history) == whole[:k]
        assert last in whole[:5]
        if query in ("close it", "weather?", "email the ticket"):
            assert picker.select(query)[0] in whole[:3]
        assert json.dumps(history) == before
    assert ToolPicker([], embedder=embedder).select("again", history=history) == []


@pytest.mark.parametrize(
    "text", ["thanks!", "Thank you so much 🙏", "Hi, how are you?", "ok great, that's all", "no thanks", "Merci"]
)
def test_courtesy_gets_only_the_fixed_tools_if_asked(text):
    history = [user("Show D-4"), called("read_ticket"), said("Here it is.")]
    assert picked(text, history, by_letters, skip_small_talk=True, always=["book_room"]) == ["book_room"]
    assert len(picked(text, history, by_letters)) == 5


@pytest.mark.parametrize("text", ["thanks, now close it", "yes", "ok", "again", "great", "ok, thanks", "👍", "42"])
def test_what_may_be_a_request_or_an_assent_gets_tools(text):
    history = [user("Show D-4"), called("read_ticket"), said("Shall I close it? It looks done.")]
    assert "close_ticket" in picked(text, history, skip_small_talk=True)
    assert picked("thanks", history, skip_small_talk=True) == []


@pytest.mark.slow
def test_the_real_model_follows_a_conversation():
    history = [user("What does D-4 say?"), called("read_ticket"), said("A printer is broken. Anything else?")]
    assert set(picked("now shut it", history, "auto", k=2)) == {"read_ticket", "close_ticket"}
    assert picked("and D-5?", history, "auto")[0] == "read_ticket"
    assert "get_forecast" in picked("will I need an umbrella in Oslo tomorrow?", history, "auto", k=3)
