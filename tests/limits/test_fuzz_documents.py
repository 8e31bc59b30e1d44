"""Mutate sound documents, and put whatever still reads through lint, export, diff, pick and validation."""

import contextlib
import copy
import json
import random

import pytest
import yaml

from toollint import Contract, ContractError
from toollint.compat import to_tool_def, tools_to_json
from toollint.core.config import Settings
from toollint.core.errors import InputError
from toollint.diff import Grade, compare
from toollint.lint import run as lint
from toollint.output import changes, github, json_report, listing, sarif, terminal
from toollint.picker.picker import ToolPicker
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools
from toollint.runtime.export.targets import TARGETS
from toollint.runtime.schema import canonical
from toollint.sources.data_file import read_document


def bed(prefix):
    return {
        "type": "object",
        "description": "A bed.",
        "properties": {
            "name": {"type": "string", "pattern": "^B[0-9]$", "default": "B1", "examples": ["B2"]},
            "size": {"type": ["integer", "null"], "minimum": 1, "multipleOf": 2, "default": None},
            "next": {"anyOf": [{"$ref": f"{prefix}/Bed"}, {"type": "null"}]},
            "rows": {"type": "array", "prefixItems": [{"const": 1}], "items": {"enum": ["a", 2]}, "maxItems": 3},
            "kind": {"oneOf": [{"properties": {"is": {"const": each}}, "required": ["is"]} for each in "ab"]},
        },
        "required": ["name"],
        "additionalProperties": False,
    }


TAKES_BED = {"type": "object", "properties": {"bed": {"$ref": "#/$defs/Bed"}}, "$defs": {"Bed": bed("#/$defs")}}
PARAMETER = {"name": "bed", "type": "list[dict] | None", "required": False, "parameters": [{"name": "size"}]}
TOOL_LISTS = [
    {
        "tools": [
            {"name": "mow", "description": "Mow.", "inputSchema": TAKES_BED, "annotations": {"readOnlyHint": True}}
        ]
    },
    [{"name": "mow", "inputSchema": {}, "outputSchema": TAKES_BED, "_meta": {"toollint": {"toolset": "a"}}}],
    [{"type": "function", "function": {"name": "mow", "parameters": bed("#/properties")}, "keywords": ["cut"]}],
    [{"name": "mow", "input_schema": TAKES_BED, "input_examples": [{"bed": {"name": "B1"}}]}],
    [{"functionDeclarations": [{"name": "mow", "parameters": TAKES_BED | {"type": "OBJECT", "nullable": True}}]}],
    [{"name": "mow", "description": "Mow.", "parameters": [PARAMETER], "source_file": "a.py", "source_line": 3}],
]
BODY = {"content": {"application/json": {"schema": {"allOf": [{"$ref": "#/components/schemas/Bed"}]}}}}
OPERATION = {"operationId": "mow", "summary": "Mow.", "tags": ["lawn"], "requestBody": BODY | {"required": False}}
OPENAPI = {
    "openapi": "3.0.3",
    "paths": {"/beds/{bed}": {"parameters": [{"$ref": "#/components/parameters/bed"}], "post": OPERATION, "get": {}}},
    "components": {
        "parameters": {"bed": {"name": "bed", "in": "path", "example": 1, "schema": {"nullable": True, "enum": [1]}}},
        "schemas": {"Bed": bed("#/components/schemas")},
    },
}

KEYWORDS = """
    $anchor $defs $dynamicRef $id $ref $schema additionalItems additionalProperties allOf anyOf const contains default
    definitions dependencies dependentRequired dependentSchemas deprecated description discriminator else enum example
    examples exclusiveMinimum format if items maxItems maxLength minItems minLength minProperties minimum multipleOf
    not nullable oneOf pattern patternProperties prefixItems properties propertyNames readOnly required then title type
    unevaluatedItems unevaluatedProperties uniqueItems x-mcp-header name parameters schema content in _meta
"""
TEXTS = """
    # #/ #a #/$defs/Bed #/properties #/properties/bed #/required/0 #/components/schemas/Bed #/paths a.json ( [ \\ {} %
    object array string integer null any OBJECT query body http://json-schema.org/draft-04/schema# a{99999999999}
    http://json-schema.org/draft-07/schema# http://json-schema.org/draft-03/schema# http://[ Literal[-True] 種 a.b {0}
"""
ODD_VALUES = [None, True, False, 0, -1, 1.5, 10**30, 1e308, "", " ", "\0", "\x1b[2J", [], [[]], [{}], [None], {}]
CALLS = [{}, {"bed": None}, {"bed": {"name": 1, "size": 3, "next": {"rows": [1, None], "kind": {"is": None}}, "x": 1}}]
SETTINGS = Settings(targets=tuple(TARGETS), embedder="none")


def mutated(document, draw):
    """Replace, add, remove or move a few values. Parts of the document itself are among the new values."""
    document = json.loads(json.dumps(document))
    for _ in range(draw.randint(1, 5)):
        holders = [document]
        for holder in holders:
            members = holder.values() if isinstance(holder, dict) else holder
            holders += [member for member in members if isinstance(member, dict | list)]
        value = copy.deepcopy(draw.choice(draw.choice([ODD_VALUES, TEXTS.split(), holders])))
        value = draw.choice([value, value, value, [value], {draw.choice(KEYWORDS.split()): value}])
        holder = draw.choice(holders)
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        if keys and draw.random() < 0.1:
            del holder[draw.choice(keys)]
        elif keys and draw.random() < 0.4:
            holder[draw.choice(keys)] = value
        elif isinstance(holder, dict):
            holder[draw.choice(draw.choice([KEYWORDS, KEYWORDS, KEYWORDS, TEXTS]).split())] = value
        else:
            holder.append(value)
    return document


def exercise(original, data, shown="input.json"):
    """Tell whether the data could be read. If not, the refusal must name the file."""
    try:
        catalog = read_document(data, shown).catalog
    except InputError as error:
        assert str(error).startswith(shown)
        return False
    specs = [entry.spec for entry in catalog.entries]
    untouched = copy.deepcopy(specs)
    report = lint(catalog, SETTINGS, for_build=True)
    before = read_document(json.dumps(original).encode(), "old.json").catalog
    texts = [terminal.render(report), github.render(report), listing.render(report.entries)]
    texts += [changes.markdown(compare(before, catalog)), changes.text(compare(catalog, before))]
    assert "".join(texts).replace("\n", "").isprintable()
    assert json.loads(json_report.render(report))["ok"] == report.ok
    assert len(json.loads(sarif.render(report))["runs"][0]["results"]) == len(report.findings)
    assert not any(map(compare(catalog, read_document(data, shown).catalog).graded, Grade))
    assert len(json.loads(tools_to_json(map(to_tool_def, catalog.entries)))) == len(specs)
    assert len(ToolPicker(specs, embedder="none").rank("mow the bed", 1)) <= 1
    for target in EXPORT_TARGETS:
        export = export_tools(specs, target)
        assert bool(json.loads(json.dumps(export.tools)) or export.refusals) == bool(specs)
    for spec in specs:
        assert isinstance(canonical(spec.input_schema), dict)
        for call in CALLS:
            with contextlib.suppress(ContractError):
                assert Contract("lawn", [spec], "").validate(spec.name, call).keys() <= call.keys()
    assert specs == untouched
    return True


def try_tool_list(draw):
    original = draw.choice(TOOL_LISTS)
    return exercise(original, json.dumps(mutated(original, draw)).encode())


def try_openapi(draw):
    return exercise(OPENAPI, json.dumps(mutated(OPENAPI, draw)).encode())


def try_damaged_text(draw):
    shown, text = draw.choice([("input.json", json.dumps(OPENAPI, indent=1)), ("input.yaml", yaml.dump(OPENAPI))])
    data = bytearray(text.encode())
    for _ in range(draw.randint(1, 2)):
        at = draw.randrange(len(data))
        pieces = [b"", b"\n", b"\t", b"\0", b"\xff", *b'{ } [ ] " \\ : , ? - &a *a <<: !!set --- \\ud800 1e999'.split()]
        data[at : at + draw.randrange(4)] = draw.choice(pieces)
    return exercise(OPENAPI, bytes(data), shown)


@pytest.mark.parametrize("attempt", [try_tool_list, try_openapi, try_damaged_text])
def test_a_mutated_document_is_refused_by_name_or_works_everywhere(attempt):
    assert sum(attempt(random.Random(seed)) for seed in range(50)) >= 5
