import datetime
import json
import random

import pytest
from jsonschema import Draft202012Validator

from toollint.sources import OpenAPISource, ToolSource

TEXT = {"type": "string"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def api(paths, version="3.0.3", **schemas):
    return {
        "openapi": version,
        "info": {"title": "t", "version": "1"},
        "paths": paths,
        "components": {"schemas": schemas},
    }


def post(schema, media="application/json", required=True, **more):
    body = {"required": required, "content": {media: {"schema": schema}}}
    return {"post": {"requestBody": body, "responses": {"200": {"description": "ok"}}, **more}}


def fields(**properties):
    return {"type": "object", "properties": properties}


def only_schema(description):
    (tool,) = OpenAPISource(description).tools()
    Draft202012Validator.check_schema(tool.input_schema)
    return tool.input_schema


def from_yaml(tmp_path, text):
    (tmp_path / "api.yaml").write_bytes(text.encode())
    return OpenAPISource(tmp_path / "api.yaml").tools()


def test_names_descriptions_and_keywords():
    named = {"operationId": "get_a_b", "summary": "Short", "description": "Long", "tags": ["pets"]}
    source = OpenAPISource(api({"/": {"get": {}}, "/a/{b}": {"get": {}, "summary": "x"}, "/c": {"put": named}}))
    assert isinstance(source, ToolSource)
    assert [tool.name for tool in source.tools()] == ["get_root", "get_a_b_2", "get_a_b"]
    assert (source.tools()[2].description, source.tools()[2].keywords) == ("Short — Long", ("pets",))


def test_a_repeated_operation_id_names_both():
    with pytest.raises(ValueError, match="GET /a and PUT /a"):
        OpenAPISource(api({"/a": {"get": {"operationId": "x"}, "put": {"operationId": "x"}}}))


def test_nothing_is_overwritten():
    shared = [{"name": "id", "in": "path", "schema": TEXT}, {"name": "q", "in": "query", "schema": TEXT}]
    own = [{"name": name, "in": "query", "schema": {"type": "integer"}} for name in ("id", "q")]
    body = fields(id={"type": "boolean"}, body_id={"type": "number"}) | {"required": ["id"]}
    (tool,) = OpenAPISource(api({"/a/{id}": {"parameters": shared, **post(body, parameters=own)}})).tools()
    kinds = {name: each["type"] for name, each in tool.input_schema["properties"].items()}
    assert kinds == {"id": "string", "q": "integer", "query_id": "integer", "body_id_2": "boolean", "body_id": "number"}
    assert tool.input_schema["required"] == ["id", "body_id_2"]
    assert tool.meta["openapi"]["arguments"]["body_id_2"] == {"in": "body", "name": "id"}


@pytest.mark.parametrize("media", ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"])
def test_all_of_is_flattened_without_read_only_fields(media):
    base = fields(id=TEXT | {"readOnly": True}, name=TEXT)
    body = {"allOf": [ref("Base"), fields(name={"maxLength": 3}) | {"required": ["id", "name"]}]}
    assert only_schema(api({"/a": post(body, media)}, Base=base)) == {
        **fields(name={"allOf": [TEXT, {"maxLength": 3}]}),
        "required": ["name"],
    }


@pytest.mark.parametrize(("example", "kept"), [("a,b", None), (["a", "b"], [["a", "b"]])])
def test_an_example_in_its_url_form_is_left_out(example, kept):
    parameter = {"name": "q", "in": "query", "schema": {"type": "array"}, "example": example}
    assert only_schema(api({"/a": {"get": {"parameters": [parameter]}}}))["properties"]["q"].get("examples") == kept


def test_an_optional_body_is_whole_or_absent():
    schema = only_schema(api({"/a": post(fields(a=TEXT, b=TEXT) | {"required": ["a"]}, required=False)}))
    accepts = Draft202012Validator(schema).is_valid
    assert [accepts(each) for each in ({}, {"a": ""}, {"b": ""})] == [True, True, False]


@pytest.mark.parametrize("body", [{"type": "array", "items": TEXT}, {"oneOf": [fields(a=TEXT), TEXT]}])
def test_a_body_that_is_more_than_fields_stays_whole(body):
    assert only_schema(api({"/a": post(body)})) == fields(body=body) | {"required": ["body"]}


@pytest.mark.parametrize(
    ("written", "good", "bad"),
    [
        (TEXT | {"nullable": True, "enum": ["a"]}, None, "b"),
        ({"allOf": [ref("Text")], "nullable": True}, None, 1),
        ({"type": "number", "minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"type": "number", "maximum": 1, "exclusiveMaximum": False}, 1, 2),
        ({"enum": [datetime.date(2020, 1, 2)]}, "2020-01-02", "x"),
        (fields(nullable=TEXT, example=TEXT | {"required": True}), {"example": ""}, {"nullable": ""}),
    ],
)
def test_schemas_keep_their_meaning(written, good, bad):
    validator = Draft202012Validator(only_schema(api({"/a": post(fields(x=written))}, Text=TEXT)))
    assert validator.is_valid({"x": good})
    assert not validator.is_valid({"x": bad})


@pytest.mark.parametrize("seed", range(20))
def test_a_tool_carries_exactly_the_definitions_it_reaches(seed):
    draw = random.Random(seed)
    names = "ABCDEFGH"
    edges = {name: draw.sample(names, draw.randrange(3)) for name in names}
    schemas = {name: fields(**{each: ref(each) for each in edges[name]}) for name in names}
    tools = OpenAPISource(api({f"/{name}": post(fields(x=ref(name))) for name in names}, **schemas)).tools()
    for name, tool in zip(names, tools, strict=True):
        reached = [name]
        for each in reached:
            reached += set(edges[each]) - set(reached)
        assert sorted(tool.input_schema["$defs"]) == sorted(reached)


def test_an_endless_line_of_bases_is_refused():
    schemas = {f"S{n}": {"allOf": [ref(f"S{n + 1}")]} for n in range(5000)} | {"S5000": TEXT}
    with pytest.raises(ValueError, match="limit of 500"):
        OpenAPISource(api({"/a": post(ref("S0"))}, **schemas))


def test_fan_out_and_long_chains_stay_small():
    schemas = {f"S{n}": fields(a=ref(f"S{n + 1}"), b=ref(f"S{n + 1}")) for n in range(2000)} | {"S2000": TEXT}
    (tool,) = OpenAPISource(api({"/a": post(ref("S0"))}, **schemas)).tools()
    assert len(json.dumps(tool.input_schema)) < 300_000


@pytest.mark.parametrize("validate", [False, True])
@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("#/components/schemas/Loop", "back to itself"),
        ("#/components/schemas/Absent", "points at nothing"),
        ("http://127.0.0.1:9/pet.json", "never fetched"),
    ],
)
def test_bad_references(target, message, validate, monkeypatch):
    monkeypatch.setattr("socket.socket", lambda *_, **__: pytest.fail("opened a socket"))
    with pytest.raises(ValueError, match=message):
        OpenAPISource(api({"/a": post({"$ref": target})}, Loop=ref("Loop")), validate=validate)


def test_references_to_files_stay_in_the_folder(tmp_path):
    (tmp_path / "api/parts").mkdir(parents=True)
    (tmp_path / "api/parts/pet.yaml").write_text("properties: {tag: {$ref: '#/Tag'}}\nTag: {type: string}")
    (tmp_path / "outside.json").write_text("{}")
    main = tmp_path / "api/main.json"
    main.write_text(json.dumps(api({"/a": post({"$ref": "parts/pet.yaml"})})))
    assert only_schema(main)["$defs"] == {"Tag": TEXT}
    main.write_text(json.dumps(api({"/a": post({"$ref": "../outside.json"})})))
    with pytest.raises(ValueError, match="leaves the description's folder"):
        OpenAPISource(main)


@pytest.mark.parametrize("version", ["3.0.3", "3.1.0"])
def test_validation_is_optional(version):
    description = api({"/a": post(TEXT)}, version)
    assert OpenAPISource(description, validate=True).tools()
    del description["info"]
    assert OpenAPISource(description).tools()
    with pytest.raises(ValueError, match="'info' is a required property"):
        OpenAPISource(description, validate=True)


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_yaml_scalars_follow_1_2(tmp_path, save):
    text = """openapi: 3.0.3
x-base: &base {in: query, name: other}
paths:
  /a:
    get:
      parameters:
        - <<: *base  # A comment.
          name: on
          schema: {enum: [no, on, 2020-01-02, 12:30, 010, 1e3, 1_000, 0x1F, true, ~, '1', !!str 2, =]}
"""
    (tool,) = from_yaml(tmp_path, save(text))
    expected = ["no", "on", "2020-01-02", "12:30", 10, 1000.0, "1_000", 31, True, None, "1", "2", "="]
    assert tool.input_schema["properties"] == {"on": {"enum": expected}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases expand"),
        ("a: &a [*a]", "no finished anchor"),
        ("a: " + "[" * 500, "nested deeper"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(500)), "nested deeper"),
        ("a: 1\na: 2", "api.yaml:2: .* twice"),
        ("a: b\n\tc: d", "api.yaml:2: not valid YAML.*not tabs"),
        ("a:\xa0b\nc: d", "api.yaml:2: .*no-break space"),
        ("```yaml\na: b\n```", "api.yaml:1: .*code fence"),
        ("a: b\nc: \x07", "api.yaml:2: .*U.0007"),
        ("a: !include b", "the tag"),
        ("swagger: '2.0'", "Swagger 2"),
        ("openapi: 4.0.0", "3.0, 3.1 or 3.2"),
        ("", "not an OpenAPI description"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        from_yaml(tmp_path, text)


@pytest.mark.parametrize("seed", range(10))
def test_a_value_of_the_wrong_kind_never_crashes(seed):
    draw = random.Random(seed)
    parameters = [{"name": "q", "in": "query", "schema": TEXT | {"nullable": True, "enum": ["a"]}}]
    pet = {"allOf": [fields(kin=ref("Pet")) | {"required": ["kin"], "additionalProperties": False}]}
    text = json.dumps(api({"/a/{b}": post(ref("Pet"), parameters=parameters, tags=["t"])}, Pet=pet))
    for _ in range(60):
        nodes = [json.loads(text)]
        slots = []
        for node in nodes:
            keys = list(node) if isinstance(node, dict) else range(len(node))
            slots += [(node, key) for key in keys]
            nodes += [node[key] for key in keys if isinstance(node[key], dict | list)]
        node, key = draw.choice(slots)
        node[key] = draw.choice([None, True, 3, "x", [], [[]], {}, {"$ref": "#"}, {"$ref": 1}])
        try:
            assert len(OpenAPISource(nodes[0]).tools()) <= 1
        except ValueError as error:
            assert str(error).startswith("<dict>: ")


def test_a_body_is_optional_unless_it_says_otherwise():
    item = post({**fields(crop=TEXT, row=TEXT), "required": ["crop"]})
    del item["post"]["requestBody"]["required"]
    fits = Draft202012Validator(only_schema(api({"/": item}))).is_valid
    assert [fits({}), fits({"crop": "kale"}), fits({"row": "a"})] == [True, True, False]


@pytest.mark.parametrize(("version", "fits"), [("3.0.3", True), ("3.1.0", False)])
def test_only_3_0_ignores_the_siblings_of_a_ref(version, fits):
    body = fields(crop={**ref("Crop"), "maxLength": 2, "description": "What to sow."})
    schema = only_schema(api({"/": post(body)}, version, Crop=TEXT))
    assert Draft202012Validator(schema).is_valid({"crop": "kale"}) is fits
    assert schema["properties"]["crop"]["description"] == "What to sow."


def test_read_only_reaches_a_referred_requirement_only_where_it_is_declared():
    body = fields(bed={"allOf": [ref("Outer"), fields(key={**TEXT, "readOnly": True})]}, other=ref("Keyed"))
    description = api({"/": post(body)}, Outer={"allOf": [ref("Keyed")]}, Keyed={"required": ["key", "crop"]})
    fits = Draft202012Validator(only_schema(description)).is_valid
    assert [fits({"bed": {"crop": 1}}), fits({"bed": {}}), fits({"other": {"crop": 1}})] == [True, False, False]


def test_what_3_2_adds():
    form = {"application/x-www-form-urlencoded": {"schema": fields(crop=TEXT)}}
    lines = {"content": {"application/jsonl": {"$ref": "#/components/mediaTypes/Lines"}}}
    item = {
        "query": {"parameters": [{"name": "filter", "in": "querystring", "content": form}]},
        "additionalOperations": {"COPY": {"requestBody": lines}},
    }
    description = api({"/beds": item}, "3.2.0") | {"components": {"mediaTypes": {"Lines": {"itemSchema": TEXT}}}}
    tools = OpenAPISource(description, validate=True).tools()
    assert [(tool.name, tool.meta["openapi"]["method"], tool.input_schema["properties"]) for tool in tools] == [
        ("query_beds", "QUERY", {"filter": fields(crop=TEXT)}),
        ("copy_beds", "COPY", {"body": {"type": "array", "items": TEXT}}),
    ]
