import random

import pytest
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from toollint.runtime.schema import cycle_in, follow_pointer, map_children, nodes_of, reached, resolve, subschemas


def test_a_reference_resolves_as_it_does_in_validation():
    chance = random.Random(1)
    spellings = {"a/b": "a~1b", "~1": "~01", "a b": "a%20b", "": "", "0": "0", "50%": "50%25"}
    for _ in range(100):
        root, pointer = {"const": "found"}, ""
        for name in chance.choices(list(spellings), k=3):
            root, pointer = (
                {"anyOf": [{}, {"properties": {name: root}}]},
                f"/anyOf/1/properties/{spellings[name]}{pointer}",
            )
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(root))
        assert resolve(root, f"#{pointer}") == resolver.lookup(f"#{pointer}").contents == {"const": "found"}


@pytest.mark.parametrize("pointer", ["/b", "/a/2", "/a/-1", "/a/01", "/a/0/0", "/a/" + "9" * 5000], ids=lambda p: p[:9])
def test_a_pointer_to_nothing_is_a_lookup_error(pointer):
    with pytest.raises(LookupError):
        follow_pointer({"a": ["x", "y"]}, pointer)


def test_unused_definitions_come_last_and_are_not_sent():
    used, spare = {"type": "string"}, {"type": "integer"}
    root = {"$defs": {"Spare": spare, "Used": used}, "properties": {"a": {"$ref": "#/$defs/Used"}}}
    assert [(node.schema, node.parameter) for node in subschemas(root)[2:]] == [(used, "a"), (spare, None)]
    assert [node.schema for node in nodes_of(root)] == [root, root["properties"]["a"], used]


def test_a_cycle_is_reported_where_it_closes():
    root = {"properties": {"name": {}, "kids": {"items": {"$ref": "#"}}}, "allOf": [{"$ref": "#"}]}
    assert cycle_in(nodes_of(root), lambda *_: True).parameter == "kids"
    assert cycle_in(nodes_of(root), lambda _node, keyword, _name: keyword != "$ref") is None
    assert list(reached(root, [root], ["allOf"])) == [root, {"$ref": "#"}]


def test_data_is_not_taken_for_subschemas():
    values = {"default": {"a": {}}, "enum": [{}], "properties": {"a": {}}, "items": [{}], "not": {}}
    changed = [map_children(keyword, value, lambda *_: True) for keyword, value in values.items()]
    assert changed == [{"a": {}}, [{}], {"a": True}, [True], True]


def test_a_nested_unused_definition_comes_before_one_of_the_root():
    root = {"properties": {"a": {"$defs": {"Inner": {"const": 1}}}}, "$defs": {"Outer": {"const": 2}}}
    assert [node.schema["const"] for node in subschemas(root) if not node.is_used] == [1, 2]
