"""Seeded properties of exports, over generated schemas and arguments."""

import random

import pytest
from jsonschema import Draft202012Validator

from toollint import Contract, ToolSpec
from toollint.runtime.export.providers import export_tools

LEAVES = [
    {"type": "string"},
    {"type": "integer", "minimum": 1},
    {"type": "boolean", "default": True},
    {"type": ["string", "null"]},
    {"enum": ["a", "b"]},
    {"type": "string", "const": "a"},
    {"$ref": "#/$defs/Shared", "description": "Shared."},
]
SCALARS = {"string": ["a", "c"], "integer": [1, 7], "boolean": [True, False], "null": [None]}


def any_object(rng, depth, **fixed):
    properties = {name: any_schema(rng, depth - 1) for name in rng.sample("pqrs", rng.randint(1, 3))} | fixed
    return {"type": "object", "properties": properties, "required": [name for name in properties if rng.random() < 0.4]}


def any_schema(rng, depth):
    makers = [
        lambda: any_object(rng, depth),
        lambda: {"type": "array", "items": any_schema(rng, depth - 1)},
        lambda: {"anyOf": [any_schema(rng, depth - 1), any_schema(rng, depth - 1)]},
        lambda: {"anyOf": [any_object(rng, depth), any_object(rng, depth), {"type": "null"}]},
        lambda: {"allOf": [any_schema(rng, depth - 1)], "description": "Wrapped."},
        lambda: {"oneOf": [any_object(rng, depth, kind={"const": kind}) for kind in "xy"]},
    ]
    return rng.choice(makers)() if depth > 0 and rng.random() < 0.6 else dict(rng.choice(LEAVES))


def any_tool(rng):
    shared = {"type": "object", "properties": {"p": {"type": "string"}, "q": {"type": ["integer", "null"]}}}
    if rng.random() < 0.3:
        shared["properties"]["next"] = {"$ref": "#/$defs/Shared"}
    return ToolSpec("beds.water", "Water.", {**any_object(rng, 3), "$defs": {"Shared": shared}})


def any_value(rng, schema, root):
    if "$ref" in schema:
        return any_value(rng, root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    if members := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return any_value(rng, rng.choice(members), root)
    if "const" in schema or "enum" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    kind = rng.choice(schema["type"]) if isinstance(schema["type"], list) else schema["type"]
    if kind == "array":
        return [any_value(rng, schema["items"], root) for _ in range(rng.randint(0, 2))]
    if kind == "object":
        names = [name for name in schema["properties"] if name in schema.get("required", ()) or rng.random() < 0.5]
        return {name: any_value(rng, schema["properties"][name], root) for name in names}
    return rng.choice(SCALARS[kind])


def objects_in(value):
    if isinstance(value, dict) and "properties" in value:
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(each)


@pytest.mark.parametrize("target", ["openai-responses-strict", "anthropic-strict"])
def test_arguments_valid_under_a_strict_export_validate(target):
    exported = 0
    for seed in range(150):
        rng = random.Random(seed)
        spec = any_tool(rng)
        for entry in export_tools([spec], target).tools:
            exported += 1
            schema = entry.get("parameters") or entry["input_schema"]
            for each in objects_in(schema):
                assert each["additionalProperties"] is False, seed
                assert target == "anthropic-strict" or each["required"] == list(each["properties"]), seed
            for _ in range(4):
                arguments = any_value(rng, schema, schema)
                assert Draft202012Validator(schema).is_valid(arguments), seed
                passed_on = Contract("garden", [spec], "").validate(entry["name"], arguments)
                assert Draft202012Validator(spec.input_schema).is_valid(passed_on), seed
    assert exported >= 50


def test_an_ordinary_export_gives_the_same_verdicts():
    verdicts = set()
    for seed in range(100):
        rng = random.Random(seed)
        spec, other = any_tool(rng), any_tool(rng)
        (entry,) = export_tools([spec], "anthropic").tools
        for source in (spec.input_schema, spec.input_schema, other.input_schema):
            arguments = any_value(rng, source, source)
            verdict = Draft202012Validator(spec.input_schema).is_valid(arguments)
            assert Draft202012Validator(entry["input_schema"]).is_valid(arguments) == verdict, seed
            verdicts.add(verdict)
    assert verdicts == {True, False}
