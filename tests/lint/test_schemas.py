import random

import pytest
from jsonschema import Draft7Validator, Draft202012Validator

from toollint.lint.metaschema import faults
from toollint.lint.schema_parameters import parameters
from toollint.runtime.schema import subschemas

VALUES = [None, True, 0, -1, 2.5, "string", "x", [], ["a"], ["a", "a"], ["string", "null"], [1], {}, {"a": 1}]
PLAIN = ["type", "required", "enum", "minimum", "exclusiveMinimum", "maxLength", "description", "default", "examples"]
SINGLE = ["items", "not", "additionalProperties", "then", "contains"]
LISTS = ["anyOf", "allOf", "items", "prefixItems"]
MAPS = ["properties", "$defs", "definitions", "patternProperties", "dependencies"]


def random_schema(generator, depth=3):
    schema = {}
    for keyword in generator.sample(PLAIN + SINGLE + LISTS + MAPS, generator.randrange(3)):
        if keyword in PLAIN or not depth or generator.random() < 0.2:
            schema[keyword] = generator.choice(VALUES)
        else:
            child = random_schema(generator, depth - 1)
            schema[keyword] = {"p": child} if keyword in MAPS else [child] if keyword in LISTS else child
    return schema


@pytest.mark.parametrize("validator", [Draft202012Validator, Draft7Validator])
def test_the_verdict_is_that_of_checking_the_whole_schema(validator):
    generator = random.Random(0)
    whole = validator(validator.META_SCHEMA)
    # We also look inside these where draft 7 would not, since a reference can lead there.
    later_keywords = ("prefixItems", "$defs") if validator is Draft7Validator else ()
    verdicts = set()
    for _ in range(1500):
        schema = {"$schema": validator.META_SCHEMA["$id"], **random_schema(generator)}
        if any(keyword in str(schema) for keyword in later_keywords):
            continue
        is_valid = whole.is_valid(schema)
        assert (not list(faults(schema))) == is_valid, schema
        assert all(parameter.name in ("p", "a") for parameter in parameters(schema))
        verdicts.add(is_valid)
    assert verdicts == {True, False}


def test_references_that_fan_out_or_loop_are_entered_once():
    definitions = {
        str(level): {"properties": {side: {"$ref": f"#/$defs/{(level + 1) % 40}"} for side in "ab"}}
        for level in range(40)
    }
    schema = {"$ref": "#/$defs/0", "$defs": definitions, "allOf": [{"$ref": "#"}]}
    assert len(list(parameters(schema))) == 80
    assert list(faults(schema)) == []


def test_depth_is_not_limited_by_the_stack():
    schema = {}
    for _ in range(3000):
        schema = {"properties": {"p": schema}}
    assert len(list(parameters(schema))) == 3000
    assert len(list(subschemas(schema))) == 3001
    assert list(faults(schema)) == []
