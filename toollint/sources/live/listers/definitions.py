"""Tools that are written as dicts, in MCP's shape or a provider's."""

from collections.abc import Mapping
from typing import Any

from .listing import Listing, NotListable
from .shared import TOOL_SHAPES, names_in

_KEPT = ("title", "description", "outputSchema", "annotations", "icons", "execution", "_meta")


def is_definition(value: Mapping[Any, Any]) -> bool:
    return bool(names_in(TOOL_SHAPES)["is_definition"](value))


def read_definition(definition: Mapping[str, Any], listing: Listing) -> Any:
    shapes = names_in(TOOL_SHAPES)
    if keys := shapes["holders"](definition):
        return [definition[key] for key in keys]
    schema = definition.get(shapes["schema_key"](definition))
    if "name" not in definition:
        if schema is not None or "description" in definition:
            raise NotListable("it has no name")
        return None  # The provider hosts it.
    if schema is None and "description" not in definition and definition.get("type", "function") != "function":
        return None
    if schema and shapes["is_bedrock_wrapper"](schema):
        schema = schema["json"]
    if not isinstance(schema, Mapping | None) or (schema and schema.get("type") == "OBJECT"):
        raise NotListable("its parameters are not a JSON Schema")
    kept = {key: definition[key] for key in _KEPT if definition.get(key) is not None}
    schema = dict(schema or {"type": "object", "properties": {}})
    listing.add_entry({"name": definition["name"], **kept, "inputSchema": schema})
    return None
