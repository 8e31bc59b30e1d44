"""Exports keep a schema's meaning, or refuse."""

import copy

import pytest
from jsonschema import Draft202012Validator

from toollint import AmbiguousTool, Contract, ExportRefused, ExportWarning, ToolSpec
from toollint.runtime.calls.nulls import drop_strict_nulls
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools, original_name
from toollint.runtime.export.sizes import sizes
from toollint.runtime.schema import nodes_of

TEXT, NULL = {"type": "string"}, {"type": "null"}


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def sent(schema, target):
    export = export_tools([ToolSpec("water", "Water.", schema)], target)
    assert not export.refusals
    (entry,) = export.tools
    return entry.get("input_schema") or entry["function"]["parameters"]


def contract(*specs):
    return Contract("garden", specs, "sha256:0")


def test_shapes():
    schema = record("bed", bed=TEXT)
    tools = contract(ToolSpec("water", "Water.", schema))
    named = {"name": "water", "description": "Water."}
    assert tools.export("mcp") == [{**named, "inputSchema": schema}]
    assert tools.export("openai") == [{"type": "function", "function": {**named, "parameters": schema}}]
    assert tools.export("openai-responses") == [{"type": "function", **named, "parameters": schema, "strict": False}]
    assert tools.export("anthropic") == [{**named, "input_schema": schema}]
    assert tools.export("gemini") == [{"functionDeclarations": [{**named, "parametersJsonSchema": schema}]}]
    assert tools.export("bedrock") == [{"toolSpec": {**named, "inputSchema": {"json": schema}}}]


@pytest.mark.parametrize("target", EXPORT_TARGETS)
def test_an_export_leaves_the_tool_alone(target):
    schema = record(bed=record(code={"enum": ["a"]}))
    before = copy.deepcopy(schema)
    assert export_tools([ToolSpec("water", None, schema)], target).tools
    assert schema == before
    assert export_tools([], target).tools == []


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"allOf": [TEXT], "description": "Bed."}, {**TEXT, "description": "Bed."}),
        ({"properties": {}}, {"type": "object", "properties": {}}),
        ({"enum": [1, 2]}, {"type": "integer", "enum": [1, 2]}),
        ({"type": "array"}, {"type": "array", "items": {}}),
        ({"type": "array", "items": [TEXT, TEXT], "maxItems": 2}, {"type": "array", "items": TEXT, "maxItems": 2}),
        ({"type": "any"}, {}),
        ({**TEXT, "nullable": True}, {"type": ["string", "null"]}),
        ({"minimum": 0, "exclusiveMinimum": True}, {"exclusiveMinimum": 0}),
        (record(nullable=TEXT, definitions=TEXT), record(nullable=TEXT, definitions=TEXT)),
    ],
)
def test_mending(given, expected):
    assert sent(record(bed=given), "anthropic") == record(bed=expected)


def test_a_recursive_root_is_unfolded_and_unused_definitions_go():
    bed = record(next={"$ref": "#/$defs/Bed"})
    assert sent({"$ref": "#/$defs/Bed", "$defs": {"Bed": bed, "Spare": TEXT}}, "openai") == {
        **bed,
        "$defs": {"Bed": bed},
    }


def test_a_reference_to_an_optional_property_does_not_become_nullable():
    schema = sent(record("to", start=TEXT, to={"$ref": "#/properties/start"}), "openai-strict")
    assert schema["properties"] == {"start": {"type": ["string", "null"]}, "to": {"$ref": "#/$defs/start"}}
    assert schema["$defs"] == {"start": TEXT}


@pytest.mark.parametrize(
    ("target", "schema", "reason"),
    [
        ("openai-strict", record(bed={"type": "object"}), "'bed' takes arbitrary keys"),
        ("anthropic-strict", record(bed={**record(a=TEXT), "additionalProperties": TEXT}), "arbitrary keys"),
        ("openai-strict", record(bed={"type": "any"}), "'bed' has no type"),
        ("anthropic-strict", record(bed={"type": "integer", "minimum": 1}), '"minimum"'),
        ("anthropic-strict", record(bed={"$ref": "#"}), "recursion"),
        ("anthropic-strict", record(bed={"allOf": [record(a=TEXT), record(b=TEXT)]}), "several parts"),
        ("openai-strict", record(bed={"oneOf": [record(a=TEXT), record(b=TEXT)]}), "may overlap"),
        ("openai-strict", {**record(bed=TEXT), "minProperties": 1}, "left-out"),
        ("openai-strict", record("bed"), "does not define"),
        ("openai-strict", record(bed={"enum": list(range(1001))}), "1,001 enum values"),
        ("anthropic", {**record(), "oneOf": [record("a"), record("b")]}, '"oneOf" at its root'),
        ("bedrock", record(**{"bed[]": TEXT}), "needs a name"),
        ("gemini", record(bed={"type": "audio"}), "'audio'"),
        ("gemini", record(bed={"$ref": "bed.json"}), "'bed.json'"),
        ("openai", record(bed={"required": True}), '"required"'),
        ("openai", record(bed="string"), "where a schema belongs"),
        ("mcp", {"type": "array"}, "arguments are an object"),
    ],
)
def test_refusals(target, schema, reason):
    with pytest.raises(ExportRefused) as caught:
        contract(ToolSpec("water", "Water.", schema), ToolSpec("rest")).export(target)
    assert reason in str(caught.value)
    assert "'rest'" not in str(caught.value)


def test_closing_is_announced():
    tools = contract(ToolSpec("water", "Water.", record(bed=record(code=TEXT))))
    with pytest.warns(ExportWarning, match=r"in: water, water\.bed\."):
        (entry,) = tools.export("openai-responses", strict=True)
    bed = {**record("code", code={"type": ["string", "null"]}), "additionalProperties": False}
    assert entry["strict"] is True
    assert entry["parameters"] == {**record("bed", bed={"anyOf": [bed, NULL]}), "additionalProperties": False}


def test_too_many_for_one_request():
    with pytest.warns(ExportWarning, match="129 tools, over the limit of 128"):
        contract(*(ToolSpec(f"tool_{number}") for number in range(129))).export("openai")


def test_names_map_back_even_from_a_selection():
    names = ["bed.look", "bed/look", "bed_look", "pot.fill", "x" * 70, "x" * 71, "水", "土", "", "ok\n", "3d"]
    tools = contract(*map(ToolSpec, names))
    exported = [tools.export("bedrock", only=[name])[0]["toolSpec"]["name"] for name in names]
    assert [original_name(name, names) for name in exported] == names
    assert all(name.isascii() and name.replace("_", "a").isalnum() and len(name) <= 64 for name in exported)
    assert {"bed_look", "pot_fill", "3d"} < set(exported)
    assert original_name("pot_fil", names) is None


def test_repeated_names_and_unknown_targets():
    tools = contract(ToolSpec("level", toolset="pond"), ToolSpec("level", toolset="tank"))
    assert len(tools.export("mcp")) == 2
    with pytest.raises(AmbiguousTool, match="toolset="):
        tools.export("openai")
    with pytest.raises(ValueError, match="Choose from"):
        contract().export("claude")
    with pytest.raises(ValueError, match="no strict"):
        contract().export("gemini", strict=True)


def test_only_nulls_that_mean_left_out_are_dropped():
    schema = record("bed", bed=TEXT, note={"anyOf": [TEXT, NULL]}, can=TEXT)
    arguments = dict.fromkeys(["bed", "note", "can", "other"])
    assert list(drop_strict_nulls(arguments, schema, Draft202012Validator(schema))) == ["bed", "note", "other"]
    assert "can" in arguments


def test_a_parameter_counts_as_one_union_however_it_is_written():
    either = {"anyOf": [{"type": "string"}, {"type": ["integer", "null"]}]}
    properties = {"written": either, "referred": {"$ref": "#/$defs/Either"}, "plain": {"type": "string"}}
    assert sizes(nodes_of({"properties": properties, "$defs": {"Either": dict(either)}}))["request_unions"] == 2
