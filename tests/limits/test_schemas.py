"""Schemas that fit the parser's limits, and would still take for ever if they were walked naively."""

import json

import pytest

from tests.limits.capped import run_capped
from tests.limits.documents import TOOL, write
from toollint import Contract, InvalidArguments, ToolSpec
from toollint.diff import Grade
from toollint.diff.schemas import schema_changes
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools
from toollint.runtime.schema import canonical

NULL = {"type": "null"}


def fields(**properties):
    return {"type": "object", "properties": properties}


def ref(name, home="#/$defs"):
    return {"$ref": f"{home}/{name}"}


def levels(link, leaf, count=40, home="#/$defs"):
    """Return definitions of which each refers to the next in the way that `link` says."""
    return {f"L{n}": link(ref(f"L{n + 1}", home)) for n in range(count)} | {f"L{count}": {"type": leaf}}


def nested(wrap, leaf, count):
    schema = {"type": leaf}
    for _ in range(count):
        schema = wrap(schema)
    return schema


FAN_OUTS = {
    "properties": lambda below: fields(a=below, b=dict(below)),
    "any_of": lambda below: {"anyOf": [below, dict(below)]},
    "all_of": lambda below: {"allOf": [below, dict(below)]},
    "one_of": lambda below: {"oneOf": [below, {"type": "array", "items": dict(below)}]},
}


def tangled(leaf):
    """Return schemas by name, each of which allows the type `leaf` somewhere."""
    definitions = {name: levels(link, leaf) for name, link in FAN_OUTS.items()} | {
        "cycle": {"L0": {"anyOf": [{"allOf": [ref("L0")]}, {"type": leaf}]}},
        "chain": levels(lambda below: fields(a=below), leaf, 1_500),
        "arrays": {"L0": nested(lambda below: {"type": "array", "items": below}, leaf, 120)},
        "tuples": {
            "L0": nested(lambda below: {"type": "array", "prefixItems": [below, NULL], "maxItems": 2}, leaf, 40)
        },
        "objects": {"L0": nested(lambda below: fields(a=below), leaf, 60)},
    }
    return {name: fields(x=ref("L0") | {"default": [1.5]}) | {"$defs": each} for name, each in definitions.items()}


NAMES = set(tangled("string"))


@pytest.fixture
def folder(tmp_path):
    for leaf in ("string", "integer"):
        tools = [TOOL | {"name": name, "inputSchema": schema} for name, schema in tangled(leaf).items()]
        write(tmp_path, {f"{leaf}.json": tools})
    return tmp_path


def test_tangled_schemas_are_linted_and_listed(folder):
    report = json.loads(run_capped("tools", "string.json", "--format", "json", cwd=folder).stdout)
    assert {row["name"] for row in report["listing"]} == NAMES
    assert ["objects"] in [each["tools"] for each in report["errors"] if each["check"] == "invalid_default"]


def test_tangled_schemas_are_compared(folder):
    report = json.loads(run_capped("diff", "string.json", "integer.json", "--format", "json", cwd=folder).stdout)
    assert {name for finding in report["errors"] for name in finding["tools"]} == NAMES


def test_tangled_schemas_are_ranked_and_built(folder):
    assert "one_of" in run_capped("pick", "string.json", "one of", "--embedder", "none", cwd=folder).stdout
    assert run_capped("build", "string.json", cwd=folder).returncode == 0
    assert {tool["name"] for tool in json.loads((folder / "_build/tools.json").read_text())} == NAMES


@pytest.mark.parametrize("target", EXPORT_TARGETS)
def test_tangled_schemas_are_exported_or_refused_by_name(target):
    export = export_tools([ToolSpec(name, "Mow.", schema) for name, schema in tangled("string").items()], target)
    text = json.dumps(export.tools)
    refused = {refusal.tool.name for refusal in export.refusals}
    assert {name for name in NAMES if f'"name": "{name}"' in text} == NAMES - refused != set()
    assert len(text) < 500_000


def test_fan_out_in_openapi_is_linted(tmp_path):
    home = "#/components/schemas"
    body = {"content": {"application/json": {"schema": ref("L0", home)}}}
    for name, link in FAN_OUTS.items():
        api = {"openapi": "3.1.0", "paths": {f"/{name}": {"post": {"requestBody": body}}}}
        write(tmp_path, {name: api | {"components": {"schemas": levels(link, "string", home=home)}}})
    assert json.loads(run_capped("check", *FAN_OUTS, "--format", "json", cwd=tmp_path).stdout)["tools"] == 4


def test_patterns_that_backtrack_on_their_defaults_are_all_reported(tmp_path):
    slow = {f"p{n}": {"type": "string", "pattern": "^(a|aa)+$", "default": "a" * n + "!"} for n in range(90, 490)}
    write(tmp_path, {"list.json": TOOL | {"inputSchema": fields(**slow)}})
    report = json.loads(run_capped("check", "list.json", "--format", "json", cwd=tmp_path).stdout)
    checks = [finding["check"] for finding in report["errors"] + report["warnings"]]
    assert checks.count("invalid_default") == checks.count("backtracking_pattern") == len(slow)


def test_a_default_that_is_too_costly_to_check_is_let_through(tmp_path):
    closed = nested(lambda below: {"allOf": [below], "unevaluatedProperties": False}, "object", 40) | {"default": {}}
    unique = {"uniqueItems": True, "default": [{"bed": number} for number in range(20_000)]}
    write(tmp_path, {"list.json": TOOL | {"inputSchema": fields(closed=closed, unique=unique)}})
    report = json.loads(run_capped("check", "list.json", "--format", "json", cwd=tmp_path).stdout)
    assert (report["tools"], report["errors"]) == (1, [])


def test_a_long_name_is_not_repeated_in_full_for_all_that_lies_below_it(tmp_path):
    below = fields(**{f"p{number}": {"type": "string"} for number in range(3_000)})
    write(tmp_path, {"list.json": TOOL | {"inputSchema": fields(**{"a" * 10**6: below})}})
    assert run_capped("check", "list.json", cwd=tmp_path).stdout.startswith("1 tool")


def test_a_long_chain_has_one_spelling_however_much_of_it_is_written_twice():
    shared = levels(lambda below: fields(a=below), "string", 3_000)
    once = {"anyOf": [ref("L0"), ref("L1")], "$defs": shared}
    twice = {"anyOf": [fields(a=ref("L2")), fields(a=fields(a=ref("L2")))], "$defs": shared}
    assert canonical(once) == canonical(twice)


def tagged(number, kind="string"):
    return fields(tag={"const": number}, value={"type": kind}) | {"required": ["tag"]}


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
@pytest.mark.parametrize("member", [tagged, lambda number: {"const": number, "description": "A bed."}])
def test_a_wide_union_may_grow_but_not_shrink(keyword, member):
    few, more = (fields(x={keyword: [NULL, *map(member, range(count))]}) for count in (1_000, 1_001))
    assert {grade for _, grade, _ in schema_changes(few, more, is_input=True)} == {Grade.COMPATIBLE}
    assert Grade.BREAKING in {grade for _, grade, _ in schema_changes(more, few, is_input=True)}


def test_the_members_of_a_wide_union_are_paired_by_their_tags():
    old = fields(x={"oneOf": [tagged(number, "integer") for number in range(1_000)]})
    new = fields(x={"oneOf": [tagged(number, "number") for number in reversed(range(1_000))]})
    expected = [((".x", ".value"), Grade.COMPATIBLE, "changed type from integer to number")]
    assert schema_changes(old, new, is_input=True) == expected


def test_a_wide_one_of_whose_members_overlap_is_not_taken_for_any_of():
    old, new = (fields(x={"oneOf": [tagged(number % 100) for number in range(count)]}) for count in (100, 101))
    assert ((".x",), Grade.BREAKING, "gained oneOf") in schema_changes(old, new, is_input=True)


def validate(schema, arguments):
    return Contract("lawn", [ToolSpec("mow", "Mow.", schema)], "").validate("mow", arguments)


@pytest.mark.parametrize("name", ["any_of", "all_of"])
@pytest.mark.parametrize("value", [1, {"a": None}])
def test_a_call_is_validated_against_fan_out(name, value):
    assert validate(tangled("string")[name], {"x": "B4"}) == {"x": "B4"}
    with pytest.raises(InvalidArguments, match="must be a string") as raised:
        validate(tangled("string")[name], {"x": value})
    assert len(str(raised.value)) < 5_000


def test_a_deep_call_is_validated_against_a_recursive_union():
    operators = [
        fields(op={"const": op}, of=ref("Filter"), note={"type": "string"}) | {"required": ["op", "of"]}
        for op in ("all", "any", "not")
    ]
    schema = fields(x=ref("Filter")) | {"$defs": {"Filter": {"anyOf": [*operators, {"type": "string"}]}}}

    def call(leaf, **more):
        for _ in range(30):
            leaf = {"op": "not", "of": leaf, **more}
        return {"x": leaf}

    assert validate(schema, call("wet")) == validate(schema, call("wet", note=None)) == call("wet")
    with pytest.raises(InvalidArguments, match=r"x(\.of){30}: must be an object or a string, not 1"):
        validate(schema, call(1, note=None))


def test_arguments_that_are_nested_without_end_are_a_bad_call():
    deep, circular = [], {}
    circular["x"] = circular
    for _ in range(5_000):
        deep = [deep]
    for arguments in ({"x": deep}, circular):
        with pytest.raises(InvalidArguments, match="nested too deeply"):
            validate(fields(), arguments)
