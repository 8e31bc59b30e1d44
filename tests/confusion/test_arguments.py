import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toollint.confusion.arguments import argument_faults, impossible_values
from toollint.confusion.comparison import compare
from toollint.confusion.models import Answer, Call
from toollint.confusion.queries import Query
from toollint.confusion.report import EvalReport
from toollint.confusion.score import score
from toollint.runtime import ToolSpec

STOP = {"type": "object", "properties": {"town": {"type": "string"}, "nights": {"type": "integer", "default": 1}}}
SCHEMA = {
    "type": "object",
    "properties": {
        "seats": {"type": "integer", "minimum": 1},
        "cabin": {"enum": ["first", "second"], "default": "second"},
        "stops": {"type": "array", "items": {"$ref": "#/$defs/Stop"}},
        "home": {"anyOf": [{"$ref": "#/$defs/Stop"}, {"type": "null"}]},
        "labels": {"type": "object"},
        "either": {"anyOf": [{"$ref": "#/$defs/Stop"}, {"type": "object"}]},
        "anything": {},
    },
    "required": ["seats"],
    "$defs": {"Stop": STOP},
}
BOOK = ToolSpec("book", input_schema=SCHEMA)
TOOLS = [
    BOOK,
    ToolSpec("look", annotations={"readOnlyHint": True}),
    ToolSpec("cancel", annotations={"destructiveHint": True}),
    ToolSpec("plain"),
]
GOOD = Call("book", '{"seats": 1}')


def wrong(sent, expected=None, tool=BOOK):
    return [it.parameter for it in argument_faults(tool, sent if isinstance(sent, str) else json.dumps(sent), expected)]


@pytest.mark.parametrize(
    ("sent", "parameters"),
    [
        ({"seats": 2, "labels": {"a": 1}, "either": {"b": 1}, "anything": {"c": {"d": 1}}}, []),
        ({"seats": 2, "cabin": None, "home": None}, []),
        ({"seats": "2", "cabin": "third"}, ["seats", "cabin"]),
        ({"seat": 2}, ["seats", "seat"]),
        ({"seats": 2, "stops": [{"town": 1}, {"town": 2, "city": "x"}]}, ["stops[].town", "stops[].city"]),
        ({"seats": 2, "home": {"city": "x"}}, ["home.city"]),
        ("", ["seats"]),
        ('{"seats": 2', [None]),
        ("[2]", [None]),
        ("[" * 5000, [None]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_call_is_held_to_its_schema(sent, parameters):
    assert wrong(sent) == parameters


@pytest.mark.parametrize(
    ("schema", "is_invited"),
    [
        ({}, False),
        ({"properties": {"a": {}}}, False),
        ({"additionalProperties": False}, False),
        ({"additionalProperties": True}, False),
        ({"patternProperties": {"^x-": {}}}, False),
        ({"patternProperties": {"^non": {}}}, True),
        ({"additionalProperties": {"type": "integer"}}, True),
        ({"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": {"properties": {"nonsense": {}}}}}, True),
    ],
)
def test_an_unknown_argument_is_wrong_unless_the_schema_invites_it(schema, is_invited):
    tool = ToolSpec("tool", input_schema={"type": "object", **schema})
    assert wrong({"nonsense": 1}, tool=tool) == ([] if is_invited else ["nonsense"])


def test_a_line_can_name_a_key_of_a_free_form_tool():
    tool = ToolSpec("tool", input_schema={"type": "object", "additionalProperties": True})
    assert impossible_values(tool, {"colour": "red"}) == []
    assert wrong({"colour": "red", "size": 1}, {"colour": "red"}, tool) == ["size"]


@pytest.mark.parametrize(
    ("sent", "expected", "parameters"),
    [
        ({"cabin": "first"}, {"seats": 2.0}, []),
        ({}, {"seats": 3}, ["seats"]),
        ({}, {"cabin": "second", "home": None}, []),
        ({}, {"cabin": "first"}, ["cabin"]),
        ({"cabin": "first"}, {"cabin": None}, ["cabin"]),
        ({"anything": True}, {"anything": 1}, ["anything"]),
        ({"stops": [{"town": "Ayr"}]}, {"stops": [{"nights": 1}]}, []),
        ({"stops": [{"town": "Ayr"}]}, {"stops": [{"town": "ayr"}]}, ["stops[].town"]),
        ({"stops": [{"town": "Ayr"}]}, {"stops": []}, ["stops"]),
    ],
)
def test_a_call_is_held_to_the_values_that_a_line_names(sent, expected, parameters):
    assert wrong({"seats": 2} | sent, expected) == parameters


def test_a_lines_own_slips_are_told_from_its_gaps():
    assert impossible_values(BOOK, {"cabin": "first", "home": {"town": "Ayr"}}) == []
    slips = impossible_values(BOOK, {"seats": 0, "cabn": "first", "home": {"city": "Ayr"}})
    assert [it.parameter for it in slips] == ["seats", "cabn", "home.city"]


NAMES = st.sampled_from([*SCHEMA["properties"], "town", "other"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from(["first", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.dictionaries(NAMES, VALUES, max_size=4))
def test_expecting_what_was_sent_adds_no_fault_and_nonsense_always_does(sent):
    assert set(wrong(sent, sent)) <= set(wrong(sent))
    assert "nonsense" in wrong(sent | {"nonsense": 1})


def scored(*calls, query=Query("Book it", "book"), times=1):  # noqa: B008
    return score(TOOLS, [query] * times, [Answer(calls)] * times)


def findings(result):
    return [(it.check, it.severity) for it in EvalReport("model", TOOLS, result).findings]


def test_only_right_picks_count_and_an_unknown_is_never_right():
    broken = ToolSpec("broken", input_schema={"properties": {"a": {"$ref": "#/gone"}}})
    calls = [GOOD, Call("book", "{}"), Call("book", None), Call("plain", "{"), Call("broken", '{"a": 1}')]
    queries = [Query("text", "book")] * 4 + [Query("text", "broken"), Query("Hi", None)]
    result = score([*TOOLS, broken], queries, [*(Answer((call,)) for call in calls), Answer()])
    assert (result.argument_accuracy, len(result.judged), result.unjudged) == (0.5, 2, 2)
    assert scored(Call("book", None)).argument_accuracy is None


def test_a_look_first_is_judged_by_its_own_schema():
    query = Query("Book two", "book", arguments={"seats": 2})
    assert scored(Call("look", "{}"), query=query).argument_accuracy == 1
    assert scored(Call("look", '{"nonsense": 1}'), query=query).argument_accuracy == 0


def test_of_two_calls_to_the_tool_one_has_the_values_and_both_are_valid():
    query, two = Query("Book twice", "book", arguments={"seats": 2}), Call("book", '{"seats": 2}')
    assert findings(scored(GOOD, two, query=query)) == []
    assert scored(two, Call("book", "{}"), query=query).argument_accuracy == 0
    assert scored(GOOD, Call("book", '{"seats": 3}'), query=query).argument_accuracy == 0


@pytest.mark.parametrize(
    ("second", "times", "severity"),
    [("look", 3, None), ("cancel", 1, "warning"), ("cancel", 3, "error"), ("plain", 3, "warning")],
)
def test_a_needless_second_call_is_a_finding_unless_it_is_read_only(second, times, severity):
    assert findings(scored(GOOD, Call(second, "{}"), times=times)) == [("extra_call", severity)] * bool(severity)


def test_a_second_call_may_be_accepted_but_not_repeat_the_first():
    assert findings(scored(GOOD, Call("cancel", "{}"), query=Query("Rebook", "book", ("cancel",)))) == []
    assert findings(scored(GOOD, GOOD)) == [("extra_call", "warning")]


def test_wrong_arguments_that_are_spread_over_tools_still_fail():
    answers = [Answer((Call(tool.name, '{"nonsense": 1}'),)) for tool in TOOLS]
    result = score(TOOLS, [Query("text", tool.name) for tool in TOOLS], answers)
    assert findings(result)[0] == ("wrong_arguments", "error")


@pytest.mark.parametrize("calls", [[Call("book", '{"nonsense": 1}')], [GOOD, Call("cancel", "{}")], []])
def test_a_bad_model_is_not_recommended_however_few_the_messages_or_bad_its_rivals(calls):
    def with_small_talk(*calls):
        return score(TOOLS, [Query("Book it", "book"), *[Query("Hi", None)] * 3], [Answer(calls), *[Answer()] * 3])

    bad, costs = with_small_talk(*calls), {"bad": 1, "other": 9}
    assert compare({"bad": bad, "other": with_small_talk(GOOD)}, costs).choice.model == "other"
    assert compare({"bad": bad, "other": bad}, costs).choice is None
