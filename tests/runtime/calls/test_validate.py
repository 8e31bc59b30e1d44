import pickle
from types import MappingProxyType

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toollint import Contract, ContractError, InvalidArguments, ToolSpec, UnknownTool

TEXT, NULL = {"type": "string"}, {"type": "null"}
STOP = {"type": "object", "properties": {"name": TEXT}, "required": ["name"], "additionalProperties": False}
PETS = [
    {"type": "object", "properties": {"kind": {"const": kind}}, "required": ["kind", trait]}
    for kind, trait in (("cat", "lives"), ("dog", "breed"))
]


def taking(schema, **root):
    whole = {"type": "object", "properties": {"x": schema}, "required": ["x"], "$defs": {"Stop": STOP}, **root}
    return Contract("acme", [ToolSpec("plan_trip", "Plan.", whole)], "")


def lines(contract, arguments):
    with pytest.raises(InvalidArguments) as raised:
        contract.validate("plan_trip", arguments)
    return str(raised.value).splitlines()[1:-1]


def test_every_fault_is_reported_with_its_path():
    contract = taking({"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/Stop"}}, NULL]})
    assert lines(contract, '{"x": [{"name": true}, {"nme": "a"}]}') == [
        "- x[0].name: must be a string, not true",
        "- x[1].name: is required, but missing",
        "- x[1].nme: is not accepted. Did you mean 'name'?",
    ]


@pytest.mark.parametrize(
    ("schema", "value", "line"),
    [
        ({"anyOf": [TEXT, NULL]}, 1, "x: must be a string or null, not 1"),
        ({"anyOf": [{"enum": ["a", "b"]}, NULL]}, "c", 'x: must be "a", "b" or null, not "c"'),
        ({"oneOf": PETS}, {"kind": "dog"}, "x.breed: is required, but missing"),
        ({"oneOf": PETS}, {"kind": "cow"}, 'x.kind: must be "cat" or "dog", not "cow"'),
        ({"maxItems": 1}, (1, 2), "x: must have at most 1 item, not 2"),
        ({"exclusiveMinimum": 0}, 0, "x: must be greater than 0, not 0"),
        ({"pattern": "^(?<n>[a$])$"}, "a\n", 'x: must match the pattern "^(?<n>[a$])$", which "a\\n" does not'),
        ({"type": "number"}, float("nan"), "x: must be a finite number, not NaN"),
        ({"type": "integer", "nullable": True}, "\ud800", 'x: must be an integer, not "\\ud800"'),
        (TEXT, None, "x: must be a string, not null"),
    ],
)
def test_wording(schema, value, line):
    assert lines(taking(schema), {"x": value}) == [f"- {line}"]


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "audio"}, "a.wav"),
        ({"type": "array", "items": {"type": ["any", "integer"]}}, [{}]),
        ({"type": "string", "enum": ["a"], "nullable": True}, None),
        ({"anyOf": [{"items": {"pattern": r"\p{L}"}}]}, ["é", None]),
        ({"multipleOf": 0.1}, 0.3),
        ({"pattern": r"^\p{L}+$"}, "é"),
    ],
)
def test_a_frameworks_own_notation_is_accepted(schema, value):
    assert taking(schema).validate("plan_trip", MappingProxyType({"x": value})) == {"x": value}


@pytest.mark.parametrize("nothing", ["", " ", None, b"{}", "\ufeff{}\r\n", '{"x": null}'])
def test_ways_to_pass_nothing(nothing):
    assert taking(TEXT, required=[]).validate("plan_trip", nothing) == {}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [('{"x": ', "not valid JSON"), (b"\xff", "not valid JSON"), ("[]", "JSON object"), ("[" * 100_000, "too deeply")],
    ids=["cut", "bytes", "array", "deep"],
)
def test_text_that_is_no_object(text, phrase):
    assert phrase in lines(taking(TEXT), text)[0]


def test_an_unknown_tool_is_a_bad_call_too():
    with pytest.raises(InvalidArguments, match=r"Did you mean 'plan_trip'\?$") as raised:
        taking(TEXT).validate("PlanTrip", {})
    assert isinstance(raised.value, UnknownTool)
    assert pickle.loads(pickle.dumps(raised.value)).faults == raised.value.faults


def test_an_exported_name_maps_back():
    contract = Contract("acme", [ToolSpec("trips.plan")], "")
    name = contract.export("anthropic")[0]["name"]
    assert name != "trips.plan"
    assert contract.validate(name, "{}") == {}


def test_a_reference_is_never_fetched(tmp_path):
    (tmp_path / "any.json").write_text("{}")
    with pytest.raises(ContractError, match="nothing is fetched"):
        taking({"$ref": (tmp_path / "any.json").as_uri()}).validate("plan_trip", {"x": 1})


SCHEMAS = st.recursive(
    st.sampled_from([TEXT, NULL, STOP, True, False, {"enum": [1, "a"]}, {"const": 1}, {"minimum": 1}, *PETS]),
    lambda inner: (
        st.dictionaries(st.sampled_from(["anyOf", "oneOf", "allOf"]), st.lists(inner, min_size=1, max_size=3))
        | st.dictionaries(st.sampled_from(["items", "not", "contains", "additionalProperties", "propertyNames"]), inner)
    ),
    max_leaves=6,
)
VALUES = st.recursive(
    st.sampled_from([0, 1, True, "a", "cat"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "kind", "lives"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(SCHEMAS, VALUES)
def test_the_verdict_on_a_standard_schema_is_jsonschemas(schema, value):
    if jsonschema.Draft202012Validator(schema).is_valid(value):
        assert taking(schema).validate("plan_trip", {"x": value}) == {"x": value}
    else:
        assert lines(taking(schema), {"x": value})
