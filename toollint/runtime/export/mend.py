"""Rewrite an input schema as the plain JSON Schema 2020-12 that providers read."""

import copy
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, cast

from ..schema import (
    COMBINATORS,
    DEFINITIONS,
    SCALAR_TYPES,
    Subschema,
    dotted,
    holds_schemas,
    map_children,
    nodes_of,
    resolve,
)
from ..spec import Json
from .constructs import constants

ANNOTATIONS = frozenset({"title", "description", "default", "examples", "deprecated", "readOnly", "writeOnly"})
OBJECT_KEYWORDS = frozenset({"properties", "patternProperties", "additionalProperties", "unevaluatedProperties"})
# Within each group, a keyword's meaning depends on its neighbours.
_INTERACTING = (
    OBJECT_KEYWORDS,
    {"items", "prefixItems", "unevaluatedItems", "contains", "minContains", "maxContains"},
    {"if", "then", "else"},
)
_DROPPED = frozenset({"$schema", "$id", "$anchor", *DEFINITIONS})
_MOST_TUPLES = 4


class Unfit(Exception):
    """A tool cannot be exported. Each argument is a reason."""


def place(parameter: str | None) -> str:
    return "the input schema" if parameter is None else f"parameter '{parameter}'"


def editable(node: Subschema) -> Json:
    """Return a subschema as a dict to edit. Use it only on the copy that `mended` returns."""
    return cast(Json, node.schema)


def mended(root: Json, *, strict: bool) -> Json:
    """Return a copy with an object at its root, implied types spelled out and every `$ref` aimed at `$defs`."""
    copier = _Copier(root, strict)
    schema = copier.copy(root, None)
    if isinstance(target := copier.definitions.get(schema.get("$ref", "").removeprefix("#/$defs/")), dict):
        schema = _merged({key: schema[key] for key in schema if key != "$ref"}, copy.deepcopy(target)) or schema
    schema = object_rooted(schema)
    schema.setdefault("properties", {})
    schema["$defs"] = copier.definitions
    nodes = nodes_of(schema)
    for node in nodes:
        if not node.is_test:
            _spell_out(node)
    used = {node.schema.get("$ref") for node in nodes}
    schema["$defs"] = {name: each for name, each in copier.definitions.items() if f"#/$defs/{name}" in used}
    if not schema["$defs"]:
        del schema["$defs"]
    return schema


def object_rooted(schema: Json) -> Json:
    """Return the schema with `"type": "object"`. That changes no meaning, since arguments are always an object."""
    declared = schema.get("type", "object")
    if "object" not in (declared if isinstance(declared, list) else [declared]):
        raise Unfit(f"the input schema has the type {declared!r}, but arguments are an object")
    return {**schema, "type": "object"}


def with_object_properties(schema: Json) -> Json:
    """Return the schema with each top-level `true` or `false` property as the object that means the same."""
    if not isinstance(properties := schema.get("properties"), dict):
        return schema
    spelled: Json = {
        name: {} if each is True else {"not": {}} if each is False else each for name, each in properties.items()
    }
    return {**schema, "properties": spelled}


def or_null(schema: Json) -> Json:
    """Return a schema that also takes null."""
    notes = {key: value for key, value in schema.items() if key in ANNOTATIONS}
    rules = {key: value for key, value in schema.items() if key not in ANNOTATIONS}
    if "type" in rules and rules.keys().isdisjoint({"enum", "const", "$ref", "not", "if", *COMBINATORS}):
        types = rules["type"] if isinstance(rules["type"], list) else [rules["type"]]
        if "null" in types:
            return schema
        if "object" not in types and "array" not in types:
            return {**schema, "type": [*types, "null"]}
    members = rules["anyOf"] if rules.keys() == {"anyOf"} else [rules]
    if not rules or {"type": "null"} in members:
        return schema
    return {"anyOf": [*members, {"type": "null"}], **notes}


class _Copier:
    def __init__(self, root: Json, strict: bool) -> None:
        self._root = root
        self._strict = strict
        self._is_old_draft = re.search(r"draft-0\d", str(root.get("$schema"))) is not None
        self._names: dict[str, str] = {}
        self.definitions: Json = {}

    def copy(self, source: Mapping[str, Any], parameter: str | None) -> Json:
        has_own_base = "$id" in source and source is not self._root and '"$ref"' in json.dumps(source)
        if has_own_base or "$dynamicRef" in source or "$recursiveRef" in source:
            raise Unfit(f"{place(parameter)} has references that depend on their scope; aim them at '#/$defs'")
        if self._is_old_draft and "$ref" in source:
            # Those drafts ignore whatever stands beside a reference.
            source = {key: value for key, value in source.items() if key == "$ref" or key in ANNOTATIONS}
        schema = {key: self._value(key, value, parameter) for key, value in _modernised(source).items()}
        # A strict export offers null only where validation is sure to take it.
        if schema.pop("nullable", None) is True and not self._strict and source is not self._root:
            schema = or_null(schema)
        for keyword in ("allOf", "oneOf"):
            if len(members := schema.get(keyword, ())) == 1 and isinstance(members[0], dict):
                schema = _merged({key: schema[key] for key in schema if key != keyword}, members[0]) or schema
        return schema

    def _value(self, keyword: str, value: Any, parameter: str | None) -> Any:
        if keyword == "$ref":
            return self._reference(value, parameter)
        if value == [] or not holds_schemas(keyword, value):
            is_free = keyword in ("default", "const") or (keyword in ("title", "description") and type(value) is str)
            if not is_free and (fault := _fault(json.dumps({keyword: value}))):
                raise Unfit(f'{place(parameter)} has a "{keyword}" that is not valid JSON Schema: {fault}')
            return copy.deepcopy(value)
        if keyword == "properties":
            members: Json = {name: {} if each is True else each for name, each in value.items()}
            return {name: self._member(each, dotted(parameter, name)) for name, each in members.items()}
        return map_children(keyword, value, lambda _, each: self._member(each, parameter))

    def _member(self, value: object, parameter: str | None) -> Json | bool:
        if not isinstance(value, Mapping | bool):
            raise Unfit(f"{place(parameter)} has {value!r} where a schema belongs")
        return value if isinstance(value, bool) else self.copy(value, parameter)

    def _reference(self, reference: Any, parameter: str | None) -> str:
        target = resolve(self._root, reference)
        if target is None:
            raise Unfit(f"{place(parameter)} refers to {reference!r}, which is not a path within the schema")
        if reference == "#":
            return "#"
        if reference not in self._names:
            name = re.sub(r"[^\w.-]", "_", reference.rpartition("/")[2], flags=re.ASCII) or "_"
            while name in self.definitions:
                name += "_"
            self._names[reference] = name
            self.definitions[name] = {}  # Holds the name while a recursive definition is copied.
            self.definitions[name] = self._member(target, parameter)
        return f"#/$defs/{self._names[reference]}"


def _modernised(source: Mapping[str, Any]) -> Json:
    """Rewrite the keywords of older drafts and of frameworks in their 2020-12 form."""
    schema = {key: value for key, value in source.items() if key not in _DROPPED}
    declared = schema.get("type")
    if "any" in (declared if isinstance(declared, list) else [declared]):
        del schema["type"]
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
        if "additionalItems" in schema:
            schema["items"] = schema.pop("additionalItems")
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and bound in schema and schema.pop(exclusive):
            schema[exclusive] = schema.pop(bound)
    if isinstance(schema.get("dependencies"), dict):
        for name, needs in schema.pop("dependencies").items():
            keyword = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            schema[keyword] = {**schema.get(keyword, {}), name: needs}
    return schema


def _merged(outer: Json, inner: Json) -> Json | None:
    """Return one schema that means both, if their keywords can stand side by side."""
    if any(outer[key] != inner[key] for key in (outer.keys() & inner.keys()) - ANNOTATIONS):
        return None
    if any(outer.keys() & group and inner.keys() & group for group in _INTERACTING):
        return None
    return {**inner, **outer}


def _spell_out(node: Subschema) -> None:
    schema = editable(node)
    if "type" not in schema and not any(each.types for each in node.family()):
        kinds = {SCALAR_TYPES.get(type(value)) for value in constants(node)}
        if not kinds and ("properties" in schema) != ("items" in schema):
            kinds = {"object" if "properties" in schema else "array"}
        if kinds and None not in kinds:
            schema["type"] = kinds.pop() if len(kinds) == 1 else sorted(map(str, kinds))
    if "array" in node.types and not any({"items", "unevaluatedItems"} & each.schema.keys() for each in node.family()):
        slots = schema.get("prefixItems", [])
        if not slots or schema.get("maxItems", len(slots) + 1) > len(slots):
            schema["items"] = {}
        elif all(slot == slots[0] for slot in slots):
            schema["items"] = schema.pop("prefixItems")[0]
        elif _tuples_around(node) >= _MOST_TUPLES:
            schema["items"] = {}  # Each level that repeats its slots doubles the text of those within it.
        else:
            # No item can follow the last slot, so this only satisfies providers that insist on `items`.
            schema["items"] = {"anyOf": list(slots)}


def _tuples_around(node: Subschema) -> int:
    count = 0
    while node.parent:
        count, node = count + (node.keyword == "prefixItems"), node.parent
    return count


@lru_cache(maxsize=4096)
def _fault(fragment: str) -> str | None:
    """Say why a keyword is not valid JSON Schema. The answer is cached, since tools repeat the same keywords."""
    from jsonschema import Draft202012Validator

    error = next(Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(json.loads(fragment)), None)
    return None if error is None else (error.context or [error])[0].message
