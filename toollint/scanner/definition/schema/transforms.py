"""Rewrites that frameworks apply to a finished JSON Schema. None changes its argument."""

from collections.abc import Callable
from typing import Any

from toollint.runtime.schema import HOLDERS, Schema, map_children, reached

Json = dict[str, Any]

_DEFINITIONS = "#/$defs/"
_MAX_INLINED = 50_000


def _map_direct(schema: Json, change: Callable[[Json], Json]) -> Json:
    """Return a copy with each direct subschema changed. Data, such as a default, is left alone."""
    return schema | {
        key: map_children(key, schema[key], lambda _, each: change(each) if isinstance(each, dict) else each)
        for key in schema
        if key in HOLDERS
    }


def map_schemas(schema: Json, change: Callable[[Json], Json]) -> Json:
    """Change a schema and all its subschemas, innermost first."""
    return change(_map_direct(schema, lambda child: map_schemas(child, change)))


def without(schema: Json, *keywords: str) -> Json:
    rest = dict(schema)
    for keyword in keywords:
        rest.pop(keyword, None)
    return rest


def drop_properties(schema: Json, names: frozenset[str] | set[str]) -> Json:
    if names.isdisjoint(schema.get("properties", ())):
        return schema
    required = [name for name in schema.get("required", ()) if name not in names]
    kept = {**schema, "properties": without(schema["properties"], *names), "required": required}
    return drop_unused_definitions(kept if required else without(kept, "required"))


def definition_name(schema: Schema) -> str | None:
    """Return the entry of `$defs` that a schema refers to."""
    reference = schema.get("$ref")
    is_local = isinstance(reference, str) and reference.startswith(_DEFINITIONS)
    return str(reference).removeprefix(_DEFINITIONS) if is_local else None


def drop_unused_definitions(schema: Json) -> Json:
    definitions = schema.get("$defs", {})
    starts = [without(schema, "$defs")] if definitions else []
    used = set(map(definition_name, reached(schema, starts, HOLDERS, seen=[id(schema)])))
    kept = {name: each for name, each in definitions.items() if name in used}
    return {**schema, "$defs": kept} if kept else without(schema, "$defs")


def inline_root(schema: Json) -> Json:
    """Replace a `$ref` at the root, as a recursive model has, with its target."""
    target = schema.get("$defs", {}).get(definition_name(schema))
    return schema if target is None else {**target, **without(schema, "$ref")}


class _CannotInlineError(Exception):
    pass


def inline_refs(schema: Json, at_cycle: Json | None = None) -> Json:
    """Replace each `$ref` with its target, over which its siblings win.

    Where a definition refers to itself, `at_cycle` stands in. Without one, such a schema keeps its references, as
    does one that would grow huge.
    """
    definitions, size = schema.get("$defs"), 0
    if not definitions:
        return schema

    def expand(each: Json, within: tuple[str, ...]) -> Json:
        nonlocal size
        size += 1
        name = definition_name(each)
        if size > _MAX_INLINED or (name in within and at_cycle is None):
            raise _CannotInlineError
        expanded = _map_direct(each, lambda child: expand(child, within))
        if name is None or name not in definitions:
            return expanded
        target = at_cycle if name in within else expand(definitions[name], (*within, name))
        return {**(target or {}), **without(expanded, "$ref")}

    try:
        return expand(without(schema, "$defs"), ())
    except (_CannotInlineError, RecursionError):
        return inline_root(schema)
