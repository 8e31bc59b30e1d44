"""OpenAI's strict form of a JSON Schema: closed objects, with every property required."""

import json
from typing import Any

from toollint.runtime.schema import DEFINITIONS, children, pointer_steps
from toollint.scanner.definition.record import Json
from toollint.scanner.definition.schema import UnprovedError

_MAX_PARTS = 100_000
_MAX_DEPTH = 100
_BESIDE_REFERENCE = frozenset(
    {"$ref", "$anchor", "$comment", "$id", "$schema", *DEFINITIONS, "contentEncoding", "contentMediaType"}
    | {"contentSchema", "default", "deprecated", "description", "examples", "readOnly", "title", "writeOnly"}
)


def make_strict(schema: Json) -> Json:
    """Raise `ValueError` for a schema that has no strict form."""
    # The round trip also separates subschemas that are one object.
    root: Json = json.loads(json.dumps(schema or {"type": "object", "properties": {}}))
    _Tightener(root).visit(root, "#", frozenset(), 0)
    if "anyOf" in root or root.get("type") not in (None, "object"):
        raise ValueError("the root of a strict schema must be a plain object")
    return root


class _Tightener:
    """Edits the schema in place, as OpenAI's SDK does, so an inlined definition includes the edits made so far."""

    def __init__(self, root: Json) -> None:
        self._root, self._parts = root, 0

    def visit(self, schema: Any, pointer: str, within: frozenset[str], depth: int) -> None:
        self._parts += 1
        if self._parts > _MAX_PARTS or depth > _MAX_DEPTH:
            raise UnprovedError("its schema is too large or too deep for strict mode")
        if not isinstance(schema, dict):
            raise ValueError(f"strict mode needs a schema object at {pointer}")
        if "$ref" in schema and (others := schema.keys() - _BESIDE_REFERENCE):
            raise ValueError(f"strict mode does not allow `{min(others)}` on a reference to a model or enum")
        within |= {pointer}
        _close(schema)
        if len(parts := schema.get("allOf", ())) == 1 and isinstance(parts[0], dict):
            del schema["allOf"]
            schema.update(parts[0] | schema)
            _close(schema)
        if "oneOf" in schema:
            schema["anyOf"] = [*schema.get("anyOf", ()), *schema.pop("oneOf")]
        for key in (*DEFINITIONS, "properties", "anyOf", "allOf"):
            for name, child in children(key, schema.get(key)):
                self.visit(child, f"{pointer}/{key}/{name}", within, depth + 1)
        if isinstance(schema.get("items"), dict):
            self.visit(schema["items"], f"{pointer}/items", within, depth + 1)
        if schema.get("default", True) is None:
            del schema["default"]
        if "$ref" in schema and len(schema) > 1:
            reference = str(schema.pop("$ref"))
            if reference in within:
                schema["anyOf"] = [{"$ref": reference}]
            else:
                schema.update(self._target(reference) | schema)
                self.visit(schema, reference, within, depth + 1)

    def _target(self, reference: str) -> Json:
        found: Any = {"#": self._root}
        for key in pointer_steps(f"/{reference}"):
            found = found.get(key)
            if not isinstance(found, dict):
                raise ValueError(f"its reference {reference} leads to no schema")
        return dict(found)


def _close(schema: Json) -> None:
    if isinstance(schema.get("properties"), dict):
        schema.setdefault("type", "object")
        schema["required"] = list(schema["properties"])
    kind = schema.get("type")
    if kind == "object" or (isinstance(kind, list) and "object" in kind):
        schema.setdefault("additionalProperties", False)
    if schema.get("additionalProperties", False) is not False:
        raise ValueError("strict mode allows no dict or other object with open keys")
