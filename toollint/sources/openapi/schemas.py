"""Turn OpenAPI's schemas into JSON Schema 2020-12, as they apply to a request.

A `$ref` is never inlined. Its target is converted once and named under `$defs`, so cycles and fan-out stay cheap.
"""

import re
from dataclasses import dataclass
from typing import Any

from toollint.core.errors import InputError
from toollint.runtime.schema import COMBINATORS, DEFINITIONS, HOLDERS, SCHEMA_LISTS, SCHEMA_MAPS, SINGLE_SCHEMAS
from toollint.runtime.spec import Json
from toollint.sources.documents.json_document import DocumentError
from toollint.sources.openapi.description import Description

MAX_SCHEMAS = 2_000_000
MAX_PARTS = 500

ANNOTATIONS = frozenset({"title", "description", "default", "examples", "deprecated", "writeOnly", "$comment"})
_PLAIN = ANNOTATIONS | (
    {"type", "enum", "const", "format", "pattern", "required", "dependentRequired", "uniqueItems", "multipleOf"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "contentEncoding", "contentMediaType"}
    | {end + measure for end in ("min", "max") for measure in ("Length", "Items", "Properties", "Contains")}
)
KEYWORDS = HOLDERS.difference(DEFINITIONS, ["additionalItems"]) | _PLAIN
"""What is kept. The rest, such as `xml`, `discriminator` and extensions, says nothing about the values."""
_MAY_REFUSE_NULL = frozenset({"$ref", *COMBINATORS, "not", "const", "if"})


@dataclass
class _Definition:
    written: Any
    hidden: frozenset[str]
    schema: Any = None
    uses: tuple[str, ...] = ()
    size: int = 0


class Schemas:
    """Converts the schemas of one tool after another."""

    def __init__(self, description: Description) -> None:
        self._description = description
        self._names: dict[tuple[int, frozenset[str]], str] = {}
        self._definitions: dict[str, _Definition] = {}
        self._name_counts: dict[str, int] = {}
        self._used: dict[str, None] = {}
        self._read_only: dict[int, list[str]] = {}
        self._size = 0
        self.origins: dict[int, tuple[Json, Json]] = {}
        """By its `id`, each converted schema with the object that it was made from."""

    def start_tool(self) -> None:
        self._used = {}

    def definitions(self) -> Json:
        """Return the `$defs` that the schemas converted since `start_tool` need."""
        needed = list(self._used)
        found: Json = {}
        for name in needed:
            if name in found:
                continue
            definition = self._definitions[name]
            if definition.schema is None:
                self._used, size_before = {}, self._size
                definition.schema = self.convert(definition.written, definition.hidden)
                definition.uses, definition.size = tuple(self._used), self._size - size_before
            else:
                self._count(definition.size)
            found[name] = definition.schema
            needed += definition.uses
        return found

    def parts(self, node: Any) -> list[Json]:
        """Return the schema and all that it takes in through `$ref` and `allOf`, with bases first."""
        parts = []
        seen: set[int] = set()
        pending = [(node, False)]
        while pending:
            part, is_expanded = pending.pop()
            if is_expanded:
                if self._description.in_force(part) is part:
                    parts.append(part)
            elif isinstance(part, dict) and id(part) not in seen:
                seen.add(id(part))
                if len(seen) > MAX_PARTS:
                    reason = f"a schema takes in more than the limit of {MAX_PARTS} others through allOf and $ref"
                    raise DocumentError(self._description.place(node), reason, "Merge some of them.")
                bases = self._description.field(self._description.in_force(part), "allOf", list)
                if "$ref" in part:
                    self._description.followed(part)  # Refuses a circle.
                    bases = [self._description.target(part), *bases]
                pending += [(part, True), *((base, False) for base in reversed(bases))]
        self._count(max(len(seen) - 1, 0))
        return parts

    def read_only(self, parts: list[Json]) -> set[str]:
        """Return the properties that only a response has."""
        for part in parts:
            if id(part) not in self._read_only:
                self._read_only[id(part)] = [
                    name
                    for name, child in self._description.field(part, "properties", dict).items()
                    if any(each.get("readOnly") is True for each in self.parts(child))
                ]
        return {name for part in parts for name in self._read_only[id(part)]}

    def convert(self, node: Any, hidden: frozenset[str] = frozenset()) -> Any:
        """Convert one schema. `hidden` names the read-only properties of the schema that it is a part of."""
        self._count(1)
        if not isinstance(node, dict):
            return {} if node is None else node
        written, node = node, self._description.in_force(node)
        if node.keys() & {"properties", "required", "allOf"}:
            hidden |= self.read_only(self.parts(node))
        schema: Json = {}
        for keyword, value in node.items():
            if keyword in ("$ref", "$dynamicRef"):
                schema["$ref"] = f"#/$defs/{self._name(written, keyword, hidden)}"
            elif keyword in SCHEMA_LISTS and isinstance(value, list):
                inherited = hidden if keyword in COMBINATORS else frozenset()
                if value:
                    schema[keyword.replace("items", "prefixItems")] = [self.convert(each, inherited) for each in value]
            elif keyword in SCHEMA_MAPS and keyword in KEYWORDS and isinstance(value, dict):
                schema[keyword] = {name: self.convert(each) for name, each in value.items() if name not in hidden}
            elif keyword in KEYWORDS and (value is not None or keyword in ("const", "default")):
                schema[keyword] = self.convert(value) if keyword in SINGLE_SCHEMAS else value
        schema.pop("required", None)
        if required := [name for name in required_names(node) if name not in hidden]:
            schema["required"] = required
        _modernise(schema, node)
        if node.get("nullable") is True:
            schema = _with_null(schema)
        self.origins[id(schema)] = (schema, written)
        return schema

    def _name(self, node: Json, keyword: str, hidden: frozenset[str]) -> str:
        """Name a target. Where its user makes some of its properties read-only, it gets a copy without them."""
        self._description.followed(node)  # Refuses a circle.
        target = self._description.target(node, keyword)
        if not isinstance(target, dict | bool):
            reason = f"the $ref {node[keyword]!r} points at something that is not a schema"
            raise DocumentError(self._description.place(node), reason, "Correct it.")
        if hidden:
            parts = self.parts(target)
            if not any(part.keys() & {"anyOf", "oneOf"} for part in parts):
                declared = (self._description.field(part, "properties", dict) for part in parts)
                hidden &= {name for names in (*declared, *map(required_names, parts)) for name in names}
            hidden -= self.read_only(parts)
        key = id(target), hidden
        if key not in self._names:
            last_step = re.sub(r"\.(json|ya?ml)$", "", re.split("[/#]", node[keyword])[-1])
            name = stem = re.sub(r"[^A-Za-z0-9_.-]", "_", last_step) or "schema"
            while name in self._definitions:
                self._name_counts[stem] = self._name_counts.get(stem, 1) + 1
                name = f"{stem}_{self._name_counts[stem]}"
            self._names[key] = name
            self._definitions[name] = _Definition(target, hidden)
        self._used[self._names[key]] = None
        return self._names[key]

    def _count(self, schemas: int) -> None:
        self._size += schemas
        if self._size > MAX_SCHEMAS:
            raise InputError(
                f"{self._description.place(None)}: its operations take more than the limit of {MAX_SCHEMAS:,} schemas, "
                "counting a shared one at each use. Split the description, or remove paths."
            )


def required_names(node: Json) -> list[str]:
    """Return the required properties, including any with the common mistake of `required: true` on itself."""
    listed, properties = node.get("required"), node.get("properties")
    names = [str(name) for name in listed] if isinstance(listed, list) else []
    if isinstance(properties, dict):
        names += [name for name, each in properties.items() if isinstance(each, dict) and each.get("required") is True]
    return list(dict.fromkeys(names))


def _modernise(schema: Json, written: Json) -> None:
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if not isinstance(schema.get("examples", []), list):
        del schema["examples"]
    if "example" in written:
        schema.setdefault("examples", [written["example"]])
    if schema.get("type") == "file":
        schema |= {"type": "string", "format": "binary"}
    elif isinstance(schema.get("type"), list):  # YAML reads an unquoted `null` as no value.
        schema["type"] = ["null" if kind is None else kind for kind in schema["type"]]
    elif written.get("type", "") is None:
        schema["type"] = "null"
    for keyword in ("title", "description", "pattern"):
        if isinstance(schema.get(keyword), int | float):
            schema[keyword] = str(schema[keyword])


def _with_null(schema: Json) -> Json:
    if schema.keys() & _MAY_REFUSE_NULL:
        constraints = {keyword: value for keyword, value in schema.items() if keyword not in ANNOTATIONS}
        notes = {keyword: value for keyword, value in schema.items() if keyword in ANNOTATIONS}
        return {"anyOf": [constraints, {"type": "null"}], **notes}
    if "type" in schema:
        kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        schema["type"] = kinds if "null" in kinds else [*kinds, "null"]
    if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    return schema
