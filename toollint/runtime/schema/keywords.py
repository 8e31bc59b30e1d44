"""The one table of JSON Schema keywords: which hold subschemas, in what shape, and what those describe."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

Schema = Mapping[str, Any]

DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
JSON_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
SCALAR_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}

UNIONS = ("anyOf", "oneOf")
COMBINATORS = ("allOf", *UNIONS)
DEFINITIONS = ("$defs", "definitions")
SCHEMA_LISTS = frozenset({*COMBINATORS, "prefixItems", "items"})
SCHEMA_MAPS = frozenset({*DEFINITIONS, "properties", "patternProperties", "dependentSchemas"})
TESTS = frozenset({"not", "if", "contains", "propertyNames", "contentSchema"})
"""Keywords whose subschema is a condition, and not the description of a value that a model writes."""
SINGLE_SCHEMAS = TESTS | (
    {"items", "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties", "then", "else"}
)
HOLDERS = SCHEMA_LISTS | SCHEMA_MAPS | SINGLE_SCHEMAS
IN_PLACE = frozenset({*COMBINATORS, "$ref", "then", "else", "dependentSchemas", "not", "if"})
"""Keywords whose subschemas apply to the same value as the schema that holds them."""
NOTES = frozenset({"description", "$comment", "examples", "example", "default", "deprecated", "discriminator"})
"""Keywords that do not affect which values are valid."""


def holds_schemas(keyword: str, value: object) -> bool:
    """Tell whether a keyword takes subschemas, and its value is a list or object that can hold them."""
    if isinstance(value, list):
        return keyword in SCHEMA_LISTS
    return (keyword in SCHEMA_MAPS or keyword in SINGLE_SCHEMAS) and isinstance(value, Mapping)


def is_leaf(schema: Schema) -> bool:
    """Tell whether a schema neither holds nor refers to another."""
    return "$ref" not in schema and HOLDERS.isdisjoint(schema)


def children(keyword: str, value: Any) -> Iterable[tuple[Any, Any]]:
    """Return what stands where a keyword expects subschemas, each after its name, its index or None."""
    if isinstance(value, list) and keyword in SCHEMA_LISTS:
        return enumerate(value)
    if keyword in SCHEMA_MAPS and isinstance(value, Mapping):
        return value.items()
    return [(None, value)] if keyword in SINGLE_SCHEMAS else ()


def under(schema: Schema, keywords: Iterable[str]) -> list[Any]:
    """Return the `children` of several keywords, without their names."""
    return [child for keyword in keywords if keyword in schema for _, child in children(keyword, schema[keyword])]


def map_children(keyword: str, value: Any, change: Callable[[Any, Any], Any]) -> Any:
    """Rebuild a keyword's value from `change(name, child)` of each of its `children`. Data is returned as it is."""
    if not holds_schemas(keyword, value):
        return value
    changed = {name: change(name, child) for name, child in children(keyword, value)}
    return list(changed.values()) if isinstance(value, list) else changed if keyword in SCHEMA_MAPS else changed[None]
