"""Read the OpenAPI-like dialect of a Gemini declaration's `parameters` as JSON Schema."""

import re
from typing import Any

from toollint.runtime.schema import map_children

_COUNTS = {f"{bound}{what}" for bound in ("min", "max") for what in ("Items", "Length", "Properties")}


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
        elif key in ("properties", "$defs", "items", "anyOf", "additionalProperties"):  # All that Gemini nests.
            schema[key] = map_children(key, value, lambda _, child: from_gemini(child))
        elif key == "$ref" and isinstance(value, str):
            schema[key] = value.replace("#/defs/", "#/$defs/")
        elif key in _COUNTS and isinstance(value, str) and re.fullmatch(r"[0-9]{1,19}", value):
            schema[key] = int(value)
        else:
            schema[key] = value
    if schema.get("type") == "integer" and isinstance(schema.get("enum"), list):
        schema["enum"] = [int(item) if re.fullmatch(r"-?[0-9]{1,19}", str(item)) else item for item in schema["enum"]]
    if node.get("nullable") is True:
        if isinstance(schema.get("type"), str):
            schema["type"] = list(dict.fromkeys([schema["type"], "null"]))
        if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
            schema["enum"] = [*schema["enum"], None]
        if isinstance(schema.get("anyOf"), list):
            schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
    return schema
