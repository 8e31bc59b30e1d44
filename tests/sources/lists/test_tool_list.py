import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toollint import ToolSpec, tools_to_json
from toollint.compat import to_tool_def
from toollint.core.errors import InputError
from toollint.core.files import MAX_BYTES
from toollint.sources.documents.json_document import JsonDocument
from toollint.sources.lists.tool_list import tools_in
from toollint.sources.resolve import resolve

SCHEMA = {"type": "object", "properties": {"bed": {"type": "string", "description": "Où."}}, "required": ["bed"]}
HEAD = {"name": "sow", "description": 'Sow {"seeds"] \\'}
MCP = HEAD | {"inputSchema": SCHEMA}
OPENAI = HEAD | {"parameters": SCHEMA}
UPPER = json.loads(json.dumps(SCHEMA).replace('"object"', '"OBJECT"').replace('"string"', '"STRING"'))
TEXT = json.dumps([MCP], indent=2, ensure_ascii=False)


def read(content):
    data = (
        content
        if isinstance(content, bytes)
        else (content if isinstance(content, str) else json.dumps(content)).encode()
    )
    return tools_in(JsonDocument(data, "list.json"))


@pytest.mark.parametrize(
    "content",
    [
        MCP,
        [MCP],
        {"tools": [MCP], "nextCursor": None},
        {"name": "garden-server", "tools": [MCP]},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
        [HEAD | {"parameters": [{"name": "bed", "type": "str", "description": "Où."}], "tools": ["trowel"]}],
        [OPENAI],
        {"model": "any", "functions": [OPENAI]},
        [{"type": "function", "function": OPENAI}],
        [{"type": "function", "strict": True, **OPENAI}, {"type": "web_search"}],
        [HEAD | {"input_schema": SCHEMA}, {"type": "web_search_20250305", "name": "web_search"}],
        [{"functionDeclarations": [HEAD | {"parameters": UPPER}]}, {"googleSearch": {}}],
        {"tools": [{"function_declarations": [HEAD | {"parameters_json_schema": SCHEMA, "parameters": None}]}]},
        {"toolConfig": {"tools": [{"toolSpec": HEAD | {"inputSchema": {"json": SCHEMA}}}, {"cachePoint": {}}]}},
        f"\n{json.dumps(MCP)}\n\n",
        TEXT.replace("\n", "\r\n"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
    ],
)
def test_every_shape_gives_the_same_tool(content):
    assert [entry.spec for entry in read(content)] == [ToolSpec("sow", HEAD["description"], SCHEMA)]


def test_mcp_fields_survive():
    ours = {"toolset": "garden", "file": "a.py", "qualname": "sow"}
    full = MCP | {
        "title": "Sow",
        "outputSchema": SCHEMA,
        "annotations": {"a": True},
        "_meta": {"x": 1, "toollint": ours},
    }
    assert read(full)[0].spec.to_mcp() == full


def test_the_gemini_dialect_becomes_json_schema():
    pots = {"type": "ARRAY", "min_items": "1", "nullable": True, "items": {"type": "INTEGER", "enum": ["1", "5"]}}
    [entry] = read(HEAD | {"parameters": {"type": "OBJECT", "properties": {"pot_sizes": pots}, "title": None}})
    expected = {"type": ["array", "null"], "minItems": 1, "items": {"type": "integer", "enum": [1, 5]}}
    assert entry.spec.input_schema == {"type": "object", "properties": {"pot_sizes": expected}}


def test_places():
    text = """{"name": "a"}

{"name": "b", "description": "}{", "parameters": [
  {"name": "x", "parameters": [
    {"name": "y"}]}]}
{"name": "c", "inputSchema": {"properties": {
  "x": {"items": {"$ref": "#/$defs/X"}}}, "$defs": {"X": {"properties": {
    "y": {"$ref": "#/$defs/X"}}}}}}"""
    places = [(one.place.line, {path: at.line for path, at in one.parameter_places.items()}) for one in read(text)]
    assert places == [(1, {}), (3, {"x": 4, "x.y": 5}), (6, {"x": 7, "x.y": 8})]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"name": "a",}]', "Remove the comma"),
        ("\n```json\n[]\n```", "code fence"),
        ("[\n\u00a0]", "00A0"),
        ('{"name": "a"}\n"name": "b"', "outside any object"),
        ("[\n// first\n]", "no comments"),
        ("[\n{'name': 'a'}]", "double quotes"),
        ('[\n{"name": "a"}', "ends too soon"),
        ('\n{"name": "a", "name": "b"}', "'name' twice"),
        ('{"name": "a",\n"limit": NaN}', "not finite"),
        ('{"name": "a",\n"limit": 1e999}', "not finite"),
        pytest.param('{"name": "a",\n"limit": ' + "9" * 5000 + "}", "too large", id="digits"),
        ('{"name":\n"\\ud83d"}', "half of a character"),
        (b'\n{"name": "caf\xe9"}', "Save the file as UTF-8"),
        pytest.param("\n" + "[" * 100_000, "limit of 128", id="deep"),
        ('[\n{"description": "A."}]', "no name"),
        ('\n{"type": "object", "properties": {}}', "no name"),
        ('[\n{"name": 3}]', "a string"),
        ('[\n{"name": "a", "description": ["A."]}]', "a string"),
        ('[\n{"name": "a", "inputSchema": []}]', "an object"),
        ('[\n{"name": "a", "parameters": ["b"]}]', "not a parameter"),
        ('{"name": "a", "parameters": [\n{"name": "b", "required": "false"}]}', "true or false"),
        ('{"name": "a", "parameters": [{"name": "b"},\n{"name": "b"}]}', "listed twice"),
        ('{"name": "a", "parameters":\n{"b": {"type": "string"}}}', "Wrap it"),
    ],
)
def test_a_mistake_is_refused_with_its_line(text, cause):
    with pytest.raises(InputError, match=f"^list.json:2: .*{cause}"):
        read(text)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 32 MiB"):
        resolve([str(tmp_path / "big.json")])


def test_a_flood_of_objects_is_refused():
    with pytest.raises(InputError, match="limit of 1,000,000"):
        read("{}" * 1_000_001)


def test_shared_references_do_not_multiply_without_end():
    levels = {f"L{n}": {"properties": {key: {"$ref": f"#/$defs/L{n + 1}"} for key in "ab"}} for n in range(40)}
    [entry] = read({"name": "a", "inputSchema": {"$ref": "#/$defs/L0", "$defs": levels}})
    assert [parameter.name for parameter in to_tool_def(entry).parameters] == ["a", "b"]


KEYS = "name type tools function parameters inputSchema properties items anyOf enum $ref required _meta toollint json"
WORDS = st.sampled_from([*KEYS.split(), "#", "OBJECT", "list[", "integer", ""])
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(VALUES, st.sampled_from(["parameters", "inputSchema", "_meta"]))
def test_any_json_is_refused_or_gives_a_list_that_reads_back(value, key):
    for content in ([value], {"functionDeclarations": [{"name": "a", key: value}]}):
        entries = []
        with contextlib.suppress(InputError):
            entries = read(content)
        assert [entry.spec.name for entry in read(tools_to_json(map(to_tool_def, entries)))] == [
            entry.spec.name for entry in entries
        ]


def test_an_object_has_its_place_after_many_strings_with_brackets_and_escapes():
    document = JsonDocument(json.dumps([*['}"{\\'] * 2500, {}], indent=0).encode(), "tools.json")
    assert document.place(document.values[0][-1]).line == 2502
