"""Read the parameters of a listed tool: toollint 0.1.2's ordered list as a schema, or a schema's properties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from toollint.core.errors import InputError
from toollint.runtime.schema import dotted, resolve, under
from toollint.sources.lists.type_text import Json, type_schema

MAX_DEPTH = 64


@dataclass
class ParameterDef:
    """A parameter in toollint 0.1.2's format, whose `type` is the annotation as spelled in the source."""

    name: str
    type: str = "Any"
    description: str | None = None
    required: bool = True
    parameters: list["ParameterDef"] = field(default_factory=list)


def to_schema(parameters: Sequence[ParameterDef], path: str = "", depth: int = 1) -> tuple[Json, dict[str, str]]:
    """Return the object schema, and by dotted path each type that was not understood."""
    if depth > MAX_DEPTH:
        raise InputError(f"Parameter '{path[:60]}...' nests deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
    properties = {}
    unknown: dict[str, str] = {}
    for parameter in parameters:
        fields = None
        if parameter.parameters:
            fields, unknown_below = to_schema(parameter.parameters, f"{path}{parameter.name}.", depth + 1)
            unknown |= unknown_below
        schema, unknown_here = type_schema(parameter.type, fields)
        if unknown_here:
            unknown[path + parameter.name] = unknown_here[0]
        if parameter.description is not None:
            schema["description"] = parameter.description
        properties[parameter.name] = schema
    required = list(dict.fromkeys(parameter.name for parameter in parameters if parameter.required))
    return {"type": "object", "properties": properties} | ({"required": required} if required else {}), unknown


def property_schemas(schema: Json) -> Iterator[tuple[str, Json]]:
    """Yield the dotted path and schema of each property, at any depth."""
    pending: list[tuple[str | None, Json]] = [(None, schema)]
    seen: set[int] = set()
    for path, node in pending:
        for holder in alternatives(schema, node, into_items=True):
            if id(holder) not in seen:
                seen.add(id(holder))
                for name, child in properties_in(holder).items():
                    if isinstance(child, dict):
                        yield (below := dotted(path, name)), child
                        pending.append((below, child))


def alternatives(root: Json, node: object, *, into_items: bool) -> Iterator[Json]:
    """Yield a schema and those that share its dotted path, nearest first: `$ref` targets, branches and items."""
    pending = [node]
    seen: set[int] = set()
    for current in pending:
        if isinstance(current, dict) and id(current) not in seen:
            seen.add(id(current))
            yield current
            pending += [resolve(root, current.get("$ref")), *under(current, ("anyOf", "oneOf", "allOf"))]
            if into_items:
                pending += [current.get("items"), current.get("additionalProperties"), *under(current, ["prefixItems"])]


def properties_in(node: Json) -> Json:
    properties = node.get("properties")
    return properties if isinstance(properties, dict) else {}
