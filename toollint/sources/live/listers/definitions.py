"""Tools that are written as dicts, in MCP's shape or a provider's."""

from collections.abc import Mapping
from typing import Any

from .listing import Listing, NotListable

_ENVELOPES = ("function", "custom", "toolSpec")
_LISTS = ("functionDeclarations", "function_declarations")
_SCHEMAS = ("inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "parameters")
_KEPT = ("title", "description", "outputSchema", "annotations", "icons", "execution", "_meta")


def is_definition(value: Mapping[Any, Any]) -> bool:
    """Tell one tool's dict from a dict of tools by name."""
    is_wrapped = isinstance(value.get("toolSpec"), Mapping) or any(isinstance(value.get(key), list) for key in _LISTS)
    return is_wrapped or isinstance(value.get("name", value.get("type")), str)


def read_definition(definition: Mapping[str, Any], listing: Listing) -> Any:
    schema = next((definition[key] for key in _SCHEMAS if definition.get(key) is not None), None)
    if "name" not in definition:
        inner = [definition[key] for key in (*_ENVELOPES, *_LISTS) if key in definition]
        if not inner and (schema is not None or "description" in definition):
            raise NotListable("it has no name")
        return inner  # With none, it is a tool that the provider hosts.
    if schema is None and "description" not in definition and definition.get("type", "function") != "function":
        return None
    if isinstance(schema, Mapping) and list(schema) == ["json"]:
        schema = schema["json"]
    if not isinstance(schema, Mapping | None) or (schema and schema.get("type") == "OBJECT"):
        raise NotListable("its parameters are not a JSON Schema")
    kept = {key: definition[key] for key in _KEPT if definition.get(key) is not None}
    schema = dict(schema or {"type": "object", "properties": {}})
    listing.add_entry({"name": definition["name"], **kept, "inputSchema": schema})
    return None
