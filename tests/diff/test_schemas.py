import copy
import random

import pytest
from jsonschema import Draft202012Validator

from toollint.diff import Grade
from toollint.diff.schemas import schema_changes
from toollint.runtime.schema import canonical

STRING, INTEGER, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


def shape(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def tagged(*tags):
    return {"oneOf": [shape("kind", kind={"const": tag}) for tag in tags]}


def grades(old, new, is_input=True):
    return {grade for _, grade, _ in schema_changes(shape(x=old), shape(x=new), is_input=is_input)}


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (STRING, {"anyOf": [STRING, NULL], "default": None}),
        (STRING, {"type": ["string", "null"]}),
        (STRING, {}),
        (False, STRING),
        (INTEGER, NUMBER),
        ({"anyOf": [INTEGER, NUMBER]}, {"type": ["number", "string"]}),
        ({**STRING, "const": "a"}, {"enum": ["a", "b", None]}),
        ({**STRING, "enum": ["a"]}, STRING),
        ({"anyOf": [{"const": "a"}, {"const": "b"}]}, {"enum": ["a", "b", "c"]}),
        ({**NUMBER, "exclusiveMinimum": 0}, {**NUMBER, "minimum": 0}),
        ({**INTEGER, "maximum": 5}, {"anyOf": [{**INTEGER, "maximum": 9}, NULL]}),
        ({**INTEGER, "multipleOf": 4}, {**INTEGER, "multipleOf": 2}),
        ({**STRING, "pattern": "^a"}, STRING),
        ({"type": "array", "items": STRING}, {"type": "array", "items": {"anyOf": [STRING, INTEGER]}}),
        ({"type": "object", "additionalProperties": INTEGER}, {"type": "object", "additionalProperties": True}),
        (shape("a", a=STRING), shape(a=STRING)),
        ({**shape(a=STRING), "description": "A."}, {"anyOf": [{**shape(a=STRING), "description": "A."}, NULL]}),
        (tagged("a"), tagged("b", "a")),
        ({"anyOf": [shape(a=INTEGER), shape(b=STRING)]}, {"anyOf": [shape(b={}), shape(a=NUMBER)]}),
    ],
)
def test_a_widening_suits_an_input_and_a_narrowing_an_output(narrow, wide):
    assert grades(narrow, wide) == grades(wide, narrow, is_input=False) == {Grade.COMPATIBLE}
    assert Grade.BREAKING in grades(wide, narrow) & grades(narrow, wide, is_input=False)


@pytest.mark.parametrize("is_input", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (STRING, {**STRING, "x-units": "cm"}),
        ({"pattern": "a"}, {"pattern": "b"}),
        ({"const": 1}, {"const": True}),
        ({"not": INTEGER}, {"not": NUMBER}),
        ({"oneOf": [INTEGER, STRING]}, {"oneOf": [INTEGER, STRING, NUMBER]}),
        ({"$ref": "other.json#/a"}, {"$ref": "other.json#/b"}),
        ({"minimum": 1}, {"minimum": "1"}),
        (shape(a=STRING), {"properties": ["a"], "required": True, "type": 3}),
        (shape(a=STRING), shape(b=STRING)),
    ],
)
def test_what_is_not_known_to_be_safe_breaks(old, new, is_input):
    assert Grade.BREAKING in grades(old, new, is_input) & grades(new, old, is_input)


def test_a_new_optional_property_breaks_only_where_other_names_were_invited():
    assert grades(shape(), shape(a=STRING)) == {Grade.COMPATIBLE}
    assert Grade.BREAKING in grades({"type": "object"}, shape(a=STRING))
    assert Grade.BREAKING in grades({**shape(), "additionalProperties": INTEGER}, shape(a=STRING))


def test_like_changes_to_sibling_properties_are_each_reported():
    old, new = (shape(x=shape(a={"type": name}, b={"type": name})) for name in ("string", "integer"))
    assert [path for path, _, _ in schema_changes(old, new, is_input=True)] == [(".x", ".a"), (".x", ".b")]


def fan_out(leaf, prefix):
    def link(level):
        return {"anyOf": [{"$ref": f"#/$defs/{prefix}{level}"}, NULL]}

    levels = {f"{prefix}{level}": shape(a=link(level + 1), b=link(level + 1), up=link(0)) for level in range(60)}
    return {**shape(x=link(0)), "$defs": {**levels, f"{prefix}60": leaf}}


def test_cycles_and_fan_out_are_walked_once():
    assert canonical(fan_out(STRING, "A")) == canonical(fan_out(STRING, "B")) != canonical(fan_out(NUMBER, "B"))
    assert schema_changes(fan_out(STRING, "A"), fan_out(STRING, "B"), is_input=True) == []
    changes = schema_changes(fan_out(NUMBER, "A"), fan_out(INTEGER, "B"), is_input=True)
    assert changes[0] == ((".x", *[".a"] * 60), Grade.BREAKING, "changed type from number to integer")


def test_layout_is_no_change_but_a_property_named_title_is():
    linked = {**shape("b", "a", a={"$ref": "#/$defs/A", "description": "An\n  a."}), "$defs": {"A": STRING}}
    inline = {**shape("a", "b", a={**STRING, "title": "A", "description": "An a."}), "title": "Arguments"}
    assert canonical(linked) == canonical(inline)
    assert schema_changes(linked, inline, is_input=True) == []
    assert canonical(shape(title=STRING)) != canonical(shape())


SCALARS = [None, True, False, -1, 0, 1, 2, 3, 4, 1.5, "", "a", "ab", "bcd"]
NAMES = "pqr"


def some_keyword(rng, depth):
    def child():
        return some_schema(rng, depth - 1)

    types = ["string", "integer", "number", "null", "boolean", "array", "object"]
    limits = "minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems maxProperties"
    makers = [
        lambda: {"type": rng.choice(types)},
        lambda: {"type": rng.sample(types, 3)},
        lambda: {"enum": rng.sample(SCALARS, 4)},
        lambda: {"const": rng.choice(SCALARS)},
        lambda: {rng.choice(limits.split()): rng.randrange(4)},
        lambda: {rng.choice(limits.split()): rng.randrange(4)},
        lambda: rng.choice([{"multipleOf": 2}, {"multipleOf": 4}, {"pattern": "^a"}, {"uniqueItems": True}]),
        lambda: {"required": rng.sample(NAMES, 1)},
        lambda: {rng.choice(["anyOf", "anyOf", "oneOf", "allOf", "prefixItems"]): [child(), child()]},
        lambda: {rng.choice(["items", "additionalProperties", "not", "if", "then", "unevaluatedProperties"]): child()},
        lambda: {"properties": {name: child() for name in NAMES}},
        lambda: {"items": {"$ref": rng.choice(["#", "#/$defs/shared"])}},
    ]
    return rng.choice(makers if depth > 0 else makers[:8])()


def some_schema(rng, depth):
    if rng.random() < 0.05:
        return rng.random() < 0.5
    return {key: value for _ in range(rng.choice([1, 1, 2, 3])) for key, value in some_keyword(rng, depth).items()}


def some_value(rng, depth):
    kind = rng.randrange(4) if depth else 0
    if kind == 2:
        return [some_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind == 3:
        return {name: some_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}
    return rng.choice(SCALARS)


def parts(schema):
    if isinstance(schema, dict):
        yield schema
        for key, value in schema.items():
            held = value.values() if key == "properties" else value if isinstance(value, list) else [value]
            yield from (part for each in held for part in parts(each))


def edited(rng, schema):
    schema = copy.deepcopy(schema)
    part = rng.choice([*parts(schema["properties"]["x"]), *parts(schema["$defs"]["shared"])])
    action = rng.randrange(4)
    if action == 0 and part:
        del part[rng.choice(list(part))]
    elif action == 1:
        union = {rng.choice(["anyOf", "oneOf"]): [dict(part), some_schema(rng, 1)]}
        part.clear()
        part.update(union)
    else:
        part.update(some_keyword(rng, 1))
    return schema


@pytest.mark.parametrize("seed", range(4))
def test_a_change_that_is_not_breaking_keeps_valid_values_valid(seed):
    rng = random.Random(seed)
    values = [{"x": value} for value in SCALARS + [some_value(rng, 2) for _ in range(60)]]
    proved = 0
    for _ in range(150):
        old = {**shape(x=some_keyword(rng, 3) | some_keyword(rng, 2)), "$defs": {"shared": some_keyword(rng, 1)}}
        new = edited(rng, old)
        for is_input, narrow, wide in ((True, old, new), (False, new, old)):
            found = {grade for _, grade, _ in schema_changes(old, new, is_input=is_input)}
            if Grade.BREAKING not in found:
                valid = list(filter(Draft202012Validator(narrow).is_valid, values))
                lost = [value for value in valid if not Draft202012Validator(wide).is_valid(value)]
                assert not lost, (is_input, old, new)
                proved += bool(valid) and Grade.COMPATIBLE in found
    assert proved > 20
