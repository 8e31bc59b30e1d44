"""Read the OpenAPI-like dialect of a Gemini declaration's `parameters` as JSON Schema."""

import re
from typing import Any

from ..schema import map_children

_COUNTS = {f"{bound}{what}" for bound in ("min", "max") for what in ("Items", "Length", "Properties")}
_NESTING = ("properties", "$defs", "items", "anyOf", "additionalProperties")
_CARRIED = _COUNTS | {
    *("type", "description", "default", "enum", "format", "pattern", "minimum", "maximum"),
    *("properties", "required", "items", "anyOf", "$ref", "$defs"),
}


def from_gemini(node: Any) -> Any:
    """Return the JSON Schema that means the same. Anything malformed is kept, for the linter to report."""
    if not isinstance(node, dict):
        return node
    schema: dict[str, Any] = {}
    for spelled, value in node.items():
        # Google's Python SDK dumps snake_case keys and writes unset ones as null.
        key = re.sub(r"_([a-z])", lambda match: match[1].upper(), spelled)
        key = f"${key}" if key in ("ref", "defs") else key
        if (value is None and key != "const") or key in ("nullable", "propertyOrdering"):
            continue
        if key == "type" and isinstance(value, str):
            if value != "TYPE_UNSPECIFIED":
                schema[key] = value.lower()
        elif key in _NESTING:
            schema[key] = map_children(key, value, lambda _, child: from_gemini(child))
        elif key == "$ref" and isinstance(value, str):
            schema[key] = value.replace("#/defs/", "#/$defs/")
        elif key in _COUNTS and isinstance(value, str) and re.fullmatch(r"[0-9]{1,19}", value):
            schema[key] = int(value)
        else:
            schema[key] = value
    if schema.get("type") == "integer" and isinstance(schema.get("enum"), list):
        schema["enum"] = [int(item) if re.fullmatch(r"-?[0-9]{1,19}", str(item)) else item for item in schema["enum"]]
    return _or_null(schema) if node.get("nullable") is True else schema


def as_gemini_carries(node: Any) -> Any:
    """Return as much of a JSON Schema as the dialect can say, with "or null" spelled as `from_gemini` spells it."""
    if not isinstance(node, dict):
        return node
    given = {**node, "enum": [node["const"]]} if "const" in node else node
    schema = {
        key: map_children(key, value, lambda _, child: as_gemini_carries(child)) if key in _NESTING else value
        for key, value in given.items()
        if key in _CARRIED and value is not None
    }
    union = schema.get("anyOf")
    if isinstance(union, list) and len(union) == 2 and {"type": "null"} in union:
        other = union[1 - union.index({"type": "null"})]
        if isinstance(other, dict) and "type" in other:
            return _or_null(other | {key: value for key, value in schema.items() if key != "anyOf"})
    return schema


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    if isinstance(schema.get("type"), str):
        schema["type"] = list(dict.fromkeys([schema["type"], "null"]))
    if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    if isinstance(schema.get("anyOf"), list):
        schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
    return schema
