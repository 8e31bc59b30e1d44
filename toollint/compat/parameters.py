"""List a JSON Schema's properties as toollint 0.1.2's parameters."""

from collections.abc import Mapping
from typing import Any

from toollint.runtime.schema import is_leaf, resolve
from toollint.sources.lists.parameter_lists import MAX_DEPTH, ParameterDef, alternatives, properties_in
from toollint.sources.lists.type_text import Json

MAX_NESTED = 2_000
"""How many nested parameters one tool's list spells out; shared `$ref`s can multiply them without end."""

_PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


def from_schema(schema: Json, type_texts: Mapping[str, str] | None = None) -> list[ParameterDef]:
    """List a schema's properties, required ones first. `type_texts` spells the top-level types, if given."""
    parameters = _SchemaLister(schema).parameters(schema, ())
    if type_texts is not None:
        for parameter in parameters:
            parameter.type = type_texts.get(parameter.name, "Any")
    return parameters


class _SchemaLister:
    """Walks a schema that may be invalid or cyclic; reporting that is the linter's job."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self.room = MAX_NESTED

    def parameters(self, node: object, ancestors: tuple[int, ...]) -> list[ParameterDef]:
        if isinstance(node, dict) and is_leaf(node):
            return []
        found: dict[str, ParameterDef] = {}
        for holder in alternatives(self.root, node, into_items=True):
            if id(holder) in ancestors or len(ancestors) >= MAX_DEPTH - 2:
                continue
            required = {name for name in _listed(holder, "required") if isinstance(name, str)}
            for name, child in properties_in(holder).items():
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

    def _description(self, node: object) -> str | None:
        if isinstance(node, dict) and isinstance(own := node.get("description"), str):
            return own
        texts = (schema.get("description") for schema in alternatives(self.root, node, into_items=False))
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


def _listed(node: Json, key: str) -> list[Any]:
    value = node.get(key)
    return value if isinstance(value, list) else []
