import json
import random

import pytest

from toollint.core.catalog import Authoring, Catalog, Entry
from toollint.core.config import Settings, load_settings
from toollint.core.errors import InputError
from toollint.lint import RULES
from toollint.lint.context import Context
from toollint.runtime import ToolSpec
from toollint.runtime.export.providers import export_tools
from toollint.runtime.export.targets import DEFAULT_TARGETS, TARGETS
from toollint.runtime.export.tokens import estimate_tokens
from toollint.sources.lists.parameter_lists import ParameterDef
from toollint.sources.lists.tool_list import ListedEntry

MODULES = ("target_names", "target_schemas", "mcp_fields", "sizes")
CHECKS = [rule.check for rule in RULES.values() if rule.check and rule.check.__module__.endswith(MODULES)]
TEXT = {"type": "string"}
NUMBER = {"type": "integer"}
STRICT = ["openai-strict", "azure-openai-strict", "anthropic-strict"]
OPENAI = ["openai", "azure-openai", "openai-strict", "azure-openai-strict"]


def record(**properties):
    return {"type": "object", "properties": properties}


def tool(schema=None, name="water", description="Water a bed.", **fields):
    return Entry(ToolSpec(name, description, record() if schema is None else schema, **fields))


def found(*entries, targets=DEFAULT_TARGETS, **settings):
    context = Context(Catalog(list(entries)), Settings(targets=tuple(targets), **settings), for_build=True)
    return [finding for check in CHECKS for finding in check(context)]


def verdicts(*entries):
    """Return the targets that find an error, and those that only warn."""
    worst = {name: min((it.severity.value for it in found(*entries, targets=[name])), default="") for name in TARGETS}
    return tuple({name for name in TARGETS if worst[name] == severity} for severity in ("error", "warning"))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda inner: record(value=inner),
        lambda inner: record(rows={"type": "array", "items": record(value=inner)}),
        lambda inner: record(value={"anyOf": [inner, {"type": "null"}]}),
        lambda inner: record(value={"$ref": "#/$defs/It"}) | {"$defs": {"It": inner}},
    ],
    ids=["top", "nested", "union", "reference"],
)
@pytest.mark.parametrize(
    ("schema", "errors", "warnings"),
    [
        (TEXT, [], []),
        ({"type": "integer", "enum": [3, 7]}, [], []),
        ({"type": ["array", "null"]}, [*OPENAI, "gemini", "vscode"], []),
        ({"type": "array", "prefixItems": [TEXT]}, [*OPENAI, "vscode"], ["anthropic-strict"]),
        ({"type": "array", "items": {}}, STRICT, []),
        ({"description": "Anything."}, STRICT, ["gemini", "gemini-cli"]),
        ({"type": "object"}, STRICT, []),
        ({"type": "object", "additionalProperties": TEXT}, STRICT, []),
        ({"type": "object", "additionalProperties": False}, [], []),
        (record(bed=TEXT) | {"required": ["plot"]}, ["gemini"], ["vscode"]),
        (TEXT | {"properties": {}}, ["gemini"], []),
        (record(**{"bed code": TEXT}), [], ["gemini"]),
        (TEXT | {"pattern": "a(?<!b)"}, STRICT, ["openai", "azure-openai"]),
        (TEXT | {"pattern": r"\(?=[(?!\b]\\b"}, ["azure-openai-strict"], []),
        (TEXT | {"pattern": r"(a)\1"}, STRICT[1:], []),
        (TEXT | {"pattern": r"\ba"}, STRICT[1:], []),
        (TEXT | {"pattern": r"^(?!^[-+.]*$)[+-]?0*\d*$"}, STRICT, []),
        (TEXT | {"format": "uri"}, STRICT[:2], []),
        (TEXT | {"maxLength": 3}, STRICT[1:], ["openai-strict"]),
        (NUMBER | {"minimum": 1}, STRICT[1:], []),
        ({"type": "array", "items": TEXT, "minItems": 1}, ["azure-openai-strict"], []),
        ({"type": "array", "items": TEXT, "minItems": 2}, STRICT[1:], []),
        ({"allOf": [TEXT]}, [], []),
        ({"allOf": [TEXT, {"description": "A code."}]}, STRICT[:2], []),
        ({"oneOf": [TEXT, NUMBER]}, [], []),
        ({"oneOf": [record(kind={"const": "a"}), record(kind={"const": "b"})]}, [], []),
        ({"oneOf": [record(a=TEXT), record(b=TEXT)]}, ["anthropic-strict"], STRICT[:2]),
        (record(a=TEXT) | {"anyOf": [{"required": ["a"]}]}, ["anthropic-strict"], []),
        ({"enum": [[1]]}, ["anthropic-strict"], []),
        (TEXT | {"description": "x" * 1025}, [], ["vscode"]),
        ({"enum": list(range(1001))}, STRICT[:2], []),
        ({"enum": [f"{n:060}" for n in range(251)]}, STRICT[:2], []),
    ],
)
def test_a_construct_is_judged_alike_at_any_depth(wrap, schema, errors, warnings):
    assert verdicts(tool(wrap(schema))) == (set(errors), set(warnings))


ANTHROPIC = ["anthropic", "anthropic-strict"]
PROVIDERS = [*OPENAI, *ANTHROPIC, "gemini", "bedrock"]
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


@pytest.mark.parametrize(
    ("entry", "errors", "warnings"),
    [
        (tool(name="beds.inspect"), [*OPENAI, *ANTHROPIC, "bedrock"], []),
        (tool(name="water\n"), PROVIDERS, ["mcp"]),
        (tool(name="3d_view"), ["gemini"], []),
        (tool(name="a" * 65), [*OPENAI, "bedrock", "cursor"], ANTHROPIC),
        (tool(name="a" * 39, toolset="s" * 21), [], []),
        (tool(name="a" * 39, toolset="s" * 22), [], ["cursor"]),
        (tool(name="a" * 39, toolset="s" * 83), [], ["cursor", "claude-code"]),
        (tool(record(**{"ids[]": TEXT})), [*ANTHROPIC, "bedrock", "claude-code"], ["gemini"]),
        (tool(record(oneOf=TEXT, items=TEXT, pattern=TEXT)), [], []),
        (tool({}), [*PROVIDERS, "mcp"], []),
        (tool({"type": "object", "additionalProperties": False}), [], []),
        (tool(record() | {"$defs": {"Unused": {"type": "array"}}}), [], []),
        (
            tool(record(a=TEXT) | {"anyOf": [{"required": ["a"]}]}),
            OPENAI + ANTHROPIC,
            ["bedrock", "vscode", "claude-code"],
        ),
        (tool(record(a={"$ref": "#"})), ["anthropic-strict"], []),
        (tool(record(a={"$ref": "#"}) | {"required": ["a"]}), ["anthropic-strict"], ["gemini"]),
        (tool(record(a={"type": "array", "items": [TEXT]}) | DRAFT_7), [*ANTHROPIC, "claude-code"], []),
        (tool(description="x" * 1024), [], []),
        (tool(description="x" * 2049), OPENAI[1::2], [*OPENAI[::2], "claude-code"]),
        (tool(output_schema={"type": "array"}), ["mcp"], []),
        (tool(output_schema={"$ref": "#/$defs/It", "$defs": {"It": record()}}, file="garden.py"), [], []),
        (tool(annotations={"readOnlyHint": 2}), ["mcp"], []),
        (tool(meta={"com.example.mcp/a": 1, "openai/outputTemplate": 1, "_fastmcp": {}}), [], []),
        (tool(meta={"dev.mcp/a": 1}), [], ["mcp"]),
        (tool(meta={"my key": 1}), [], ["mcp"]),
        (tool(record(a=TEXT | {"x-mcp-header": "Site"})), [], []),
        (tool(record(a=TEXT | {"x-mcp-header": "Site"}, b=TEXT | {"x-mcp-header": "SITE"})), ["mcp"], []),
        (tool(record(a={"type": "number", "x-mcp-header": "Site"})), ["mcp"], []),
        (tool(record(**{f"p{n}": dict(TEXT) for n in range(25)})), ["anthropic-strict"], []),
        (tool(record(**{f"p{n}": {"type": ["string", "null"]} for n in range(17)})), ["anthropic-strict"], []),
    ],
)
def test_each_target_minds_its_own_rules(entry, errors, warnings):
    assert verdicts(entry) == (set(errors), set(warnings))


@pytest.mark.parametrize(("levels", "errors"), [(5, []), (6, STRICT[1:2]), (10, STRICT[1:2]), (11, STRICT[:2])])
def test_levels_are_counted_in_objects(levels, errors):
    schema = TEXT
    for _ in range(levels):
        schema = record(inner={"type": "array", "items": schema})
    assert verdicts(tool(schema))[0] == set(errors)


def test_one_finding_names_every_target():
    [finding] = found(tool(name="beds.inspect"))
    assert finding.message == "Tool name 'beds.inspect' contains '.': refused by openai, anthropic, bedrock."
    assert "'beds_inspect'" in finding.remedy


def test_tools_are_counted_where_they_are_offered_together():
    def many(count, source=0, **fields):
        return [Entry(ToolSpec(f"t{source}_{n}", **fields), source=source) for n in range(count)]

    assert not found(*many(128, toolset="a"), *many(128, toolset="b"), *many(129, file="tools.py"))
    for entries in (many(129), many(100) + many(29, source=1)):
        [finding] = found(*entries)
        assert "129 tools, too many for one request: refused by openai (limit 128)." in finding.message


def test_what_the_author_did_not_write_is_not_blamed():
    spec = ToolSpec("water", input_schema=record(input={}))
    generated = Authoring("acme", "", "", generated_parameters=frozenset({"input"}))
    assert found(Entry(spec))
    assert not found(Entry(spec, authoring=generated), ListedEntry(spec, ordered_parameters=(ParameterDef("input"),)))


@pytest.mark.parametrize("setting", ["token_budget", "tool_token_budget"])
def test_a_token_budget_names_the_cause(setting):
    entry = tool(record(lot={"enum": [f"heritage-seed-lot-{n}" for n in range(100)]}))
    [finding] = found(entry, **{setting: 500})
    assert "estimated" in finding.message
    assert finding.message.endswith("over the budget of 500, mostly from the enum on 'lot'.")
    assert not found(entry, **{setting: 0})


def test_other_scripts_cost_more_tokens():
    assert (estimate_tokens("a" * 10), estimate_tokens("水" * 10)) == (3, 11)


def test_mistakes_in_the_settings_are_named(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.toollint]\ntargets = ["opnai"]\ntoken-budget = -1\n')
    with pytest.raises(InputError, match=r"(?s)did you mean 'openai'.*token-budget must be 0 or more"):
        load_settings(tmp_path)


def test_malformed_schemas_never_crash_a_rule():
    rng = random.Random(4)
    keywords = "type properties items required enum const oneOf anyOf allOf $ref pattern format minItems not"
    keywords += " patternProperties x-mcp-header $defs description prefixItems additionalProperties $schema"

    def value(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([None, True, False, 2, "#", "#/items", "array", "object", "[", [], {}])
        if rng.random() < 0.3:
            return [value(depth - 1) for _ in range(2)]
        return {keyword: value(depth - 1) for keyword in rng.sample(keywords.split(), 4)}

    for _ in range(150):
        schema = record(a=value(3))
        before = json.dumps(schema)
        assert all(finding.remedy for finding in found(tool(schema), targets=TARGETS))
        assert json.dumps(schema) == before


@pytest.mark.parametrize("schema", [True, False])
def test_mcp_refuses_a_boolean_for_a_top_level_property(schema):
    entry = tool(record(note=schema, bed=record(note=schema)), output_schema=record(one=schema, two=schema))
    assert [each.check for each in found(entry, targets=["mcp"])] == ["boolean_property"] * 3


def test_an_array_output_names_the_revisions_that_refuse_it():
    (finding,) = found(tool(output_schema={"type": "array"}))
    assert "2025-06-18 and 2025-11-25" in finding.message


SITE = TEXT | {"x-mcp-header": "Site"}


@pytest.mark.parametrize(
    ("schema", "is_refused"),
    [
        (record(bed=record(site=SITE)), False),
        (record(alias={"$ref": "#/properties/site"}, site=SITE), False),
        (record(bed={"$ref": "#/$defs/Bed"}) | {"$defs": {"Bed": record(site=SITE)}}, True),
        (record() | {"$defs": {"Unused": record(site=SITE)}}, True),
        (record(beds={"type": "array", "items": record(site=SITE)}), True),
        (record(bed={"anyOf": [record(site=SITE), TEXT]}), True),
        (record(site=SITE | {"type": ["string", "null"]}), True),
        (record(site={"anyOf": [TEXT], "x-mcp-header": "Site"}), True),
    ],
)
def test_a_header_needs_a_chain_of_properties_and_one_type(schema, is_refused):
    assert [each.check for each in found(tool(schema), targets=["mcp"])] == ["invalid_header"] * is_refused


@pytest.mark.parametrize(
    ("members", "is_refused"),
    [
        ([{"$ref": "#/$defs/Tag"}, TEXT], True),
        ([{"anyOf": [TEXT, NUMBER]}, TEXT], True),
        ([NUMBER, TEXT], True),
        ([{"$ref": "#/$defs/Tag"}], False),
        ([TEXT, {"pattern": "^B"}], False),
    ],
)
def test_anthropics_strict_mode_takes_only_a_simple_all_of(members, is_refused):
    entry = tool(record(tag={"allOf": members}) | {"$defs": {"Tag": TEXT}})
    assert bool(found(entry, targets=["anthropic-strict"])) == is_refused
    assert bool(export_tools([entry.spec], "anthropic-strict").refusals) == is_refused


def test_an_empty_choice_is_no_error():
    assert not verdicts(tool(record(soil=TEXT | {"enum": ["", "clay"], "default": ""})))[0]


@pytest.mark.parametrize("fields", [{"icons": ["can.png"]}, {"execution": {"taskSupport": "always"}}])
def test_icons_and_execution_are_checked(fields):
    assert verdicts(tool(**fields)) == ({"mcp"}, set())
