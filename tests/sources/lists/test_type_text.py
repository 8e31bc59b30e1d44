import pytest

from toollint.sources.lists.type_text import type_schema

STRING, INTEGER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
STRINGS = {"type": "array", "items": STRING}
FIELDS = {"type": "object", "properties": {"a": STRING}}


@pytest.mark.parametrize(
    ("text", "schema"),
    [
        ("Any", {}),
        (" string ", STRING),
        ("Optional[list[str]]", {"anyOf": [STRINGS, NULL]}),
        ("'typing.List[str]' | None", {"anyOf": [STRINGS, NULL]}),
        ("Union[int, str | None, int]", {"anyOf": [INTEGER, STRING, NULL]}),
        ("Literal['a', 'b']", {"type": "string", "enum": ["a", "b"]}),
        ("Literal[-1, True, None]", {"enum": [-1, True, None]}),
        ("Annotated[int, Field(gt=0)]", INTEGER),
        ("dict[str, int]", {"type": "object", "additionalProperties": INTEGER}),
        ("dict", {"type": "object", "additionalProperties": True}),
        ("set[str]", STRINGS | {"uniqueItems": True}),
        ("tuple[str, ...]", STRINGS),
        ("tuple[str, int]", {"type": "array", "prefixItems": [STRING, INTEGER], "minItems": 2, "maxItems": 2}),
        ("datetime.date", {"type": "string", "format": "date"}),
    ],
)
def test_known_types(text, schema):
    assert type_schema(text) == (schema, [])


@pytest.mark.parametrize(
    "text",
    ["Order", "list of str", "Literal[Colour.RED]", "exit(1)", "\0", "list[" * 99 + "]" * 99, "int|" * 20_000 + "int"],
    ids=lambda text: ascii(text[:20]),
)
def test_other_text_is_named_as_unknown(text):
    assert type_schema(text) == ({}, [text])


@pytest.mark.parametrize(
    ("text", "schema"),
    [
        ("Any", FIELDS),
        ("dict", FIELDS),
        ("Order", FIELDS),
        ("list", {"type": "array", "items": FIELDS}),
        ("list[Order] | None", {"anyOf": [{"type": "array", "items": FIELDS}, NULL]}),
    ],
)
def test_nested_parameters_describe_the_object_in_the_type(text, schema):
    assert type_schema(text, dict(FIELDS)) == (schema, [])
