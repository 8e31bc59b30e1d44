"""Convert between JSON Schema and toollint 0.1.2's ordered parameter lists."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from toollint.core.errors import InputError
from toollint.runtime.schema import dotted, is_leaf, resolve
from toollint.sources.lists.type_text import Json, type_schema

MAX_DEPTH = 64
MAX_NESTED = 2_000
"""How many nested parameters one tool's list spells out; shared `$ref`s can multiply them without end."""

_PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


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


def from_schema(schema: Json, type_texts: Mapping[str, str] | None = None) -> list[ParameterDef]:
    """List a schema's properties, required ones first. `type_texts` spells the top-level types, if given."""
    parameters = _SchemaLister(schema).parameters(schema, ())
    if type_texts is not None:
        for parameter in parameters:
            parameter.type = type_texts.get(parameter.name, "Any")
    return parameters


def property_schemas(schema: Json) -> Iterator[tuple[str, Json]]:
    """Yield the dotted path and schema of each property, at any depth."""
    lister = _SchemaLister(schema)
    pending: list[tuple[str | None, Json]] = [(None, schema)]
    seen: set[int] = set()
    for path, node in pending:
        for holder in lister.alternatives(node, into_items=True):
            if id(holder) not in seen:
                seen.add(id(holder))
                for name, child in _properties(holder).items():
                    if isinstance(child, dict):
                        yield (below := dotted(path, name)), child
                        pending.append((below, child))


class _SchemaLister:
    """Walks a schema that may be invalid or cyclic; reporting that is the linter's job."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self.room = MAX_NESTED

    def parameters(self, node: object, ancestors: tuple[int, ...]) -> list[ParameterDef]:
        if isinstance(node, dict) and is_leaf(node):
            return []
        found: dict[str, ParameterDef] = {}
        for holder in self.alternatives(node, into_items=True):
            if id(holder) in ancestors or len(ancestors) >= MAX_DEPTH - 2:
                continue
            required = {name for name in _listed(holder, "required") if isinstance(name, str)}
            for name, child in _properties(holder).items():
                if name in found or (ancestors and self.room <= 0):
                    continue
                self.room -= bool(ancestors)
                found[name] = ParameterDef(
                    name,
                    self._spell(child, 0),
                    self._description(child),
                    name in required,
                    self.parameters(child, (*ancestors, id(holder))),
                )
        return sorted(found.values(), key=lambda parameter: not parameter.required)

    def alternatives(self, node: object, *, into_items: bool) -> Iterator[Json]:
        """Yield a schema and those it reaches without a step in the dotted path."""
        pending = [node]
        seen: set[int] = set()
        for current in pending:
            if isinstance(current, dict) and id(current) not in seen:
                seen.add(id(current))
                yield current
                pending.append(resolve(self.root, current.get("$ref")))
                pending += [arm for key in ("anyOf", "oneOf", "allOf") for arm in _listed(current, key)]
                if into_items:
                    pending += [current.get("items"), current.get("additionalProperties")]
                    pending += _listed(current, "prefixItems")

    def _description(self, node: object) -> str | None:
        if isinstance(node, dict) and isinstance(own := node.get("description"), str):
            return own
        texts = (schema.get("description") for schema in self.alternatives(node, into_items=False))
        return next((text for text in texts if isinstance(text, str)), None)

    def _spell(self, node: object, depth: int) -> str:
        if not isinstance(node, dict) or depth > 4:
            return "Any"
        if target := resolve(self.root, node.get("$ref")):
            return self._spell(target, depth + 1)
        values = [node["const"]] if "const" in node else _listed(node, "enum")
        if values and all(isinstance(value, str | int | None) for value in values):
            return f"Literal[{', '.join(map(repr, values))}]"
        kinds = node.get("type")
        if isinstance(kinds, str):
            if kinds == "array":
                items = self._spell(node.get("items"), depth + 1)
                return "list" if items == "Any" else f"list[{items}]"
            return "dict" if kinds == "object" else _PYTHON_TYPES.get(kinds, "Any")
        arms = [{**node, "type": kind} for kind in _listed(node, "type")]
        arms = arms or _listed(node, "anyOf") or _listed(node, "oneOf") or _listed(node, "allOf")[:1]
        if not 0 < len(arms) <= 8:
            return "Any"
        return " | ".join(dict.fromkeys(self._spell(arm, depth + 1) for arm in arms))


def _properties(node: Json) -> Json:
    properties = node.get("properties")
    return properties if isinstance(properties, dict) else {}


def _listed(node: Json, key: str) -> list[Any]:
    value = node.get(key)
    return value if isinstance(value, list) else []
