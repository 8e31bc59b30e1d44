"""Pass over the parts of a tool that differ from one run to the next, which its `varies` pointers name."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .schema import (
    COMBINATORS,
    DEFINITIONS,
    HOLDERS,
    follow_pointer,
    pointer_steps,
    pointer_to,
    reached,
    resolve,
    spelled,
    subschemas,
)
from .spec import Json, ToolSpec

_UNORDERED = ("enum", "required", "type")
_LIMITS = frozenset(
    {"enum", "const", "pattern", "multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}
    | {end + measure for end in ("min", "max") for measure in ("Length", "Items", "Properties")}
)


def reconciled(first: ToolSpec, second: ToolSpec) -> tuple[ToolSpec, ToolSpec]:
    """Return two definitions of a tool, made to agree wherever either says that it varies."""
    if not (first.varies or second.varies):
        return first, second
    one, other = _copied(first.to_mcp()), _copied(second.to_mcp())
    _Overlay(one, first.varies).apply_to(other)
    _Overlay(other, second.varies).apply_to(one)
    return _rebuilt(first, one), _rebuilt(second, other)


def without_varying_limits(spec: ToolSpec) -> Json:
    """Return the input schema without the enums, constants and bounds that may be different on this machine."""
    paths = [steps[1:] for steps in map(pointer_steps, spec.varies) if steps[:1] == ["inputSchema"]]
    if not paths:
        return spec.input_schema
    root: Json = _copied(spec.input_schema)
    schemas: dict[int, Any] = {id(node.schema): node.schema for node in subschemas(root)}
    loosened = set()
    for schema, keywords in [found for path in paths for found in _limits_at(root, path, schemas)]:
        for keyword in keywords & schema.keys():
            del schema[keyword]
            loosened.add(id(schema))
    # Under these keywords, a subschema that takes more values can make the whole take fewer.
    for schema, keyword in [(each, key) for each in schemas.values() for key in ("oneOf", "not", "if") if key in each]:
        members = schema[keyword] if isinstance(schema[keyword], list) else [schema[keyword]]
        if loosened.intersection(map(id, _below(root, members))):
            del schema[keyword]
            if keyword == "oneOf":
                schema.setdefault("allOf", []).append({"anyOf": members})
    return root


def _limits_at(root: Json, path: list[str], schemas: dict[int, Any]) -> Iterator[tuple[Any, frozenset[str]]]:
    """Yield the limit that a path leads into, or all the limits below the place where it ends."""
    value: Any = root
    for step in path:
        if id(value) in schemas and step not in HOLDERS:
            yield value, _LIMITS & {step}
            return
        try:
            value = follow_pointer(value, pointer_to([step]))
        except LookupError:
            return
    if isinstance(value, dict):
        value = [value] if id(value) in schemas else list(value.values())
    yield from ((schema, _LIMITS) for schema in _below(root, value if isinstance(value, list) else []))


def _below(root: Json, starts: list[Any]) -> Iterator[Any]:
    return reached(root, starts, HOLDERS.difference(DEFINITIONS))


def _copied(value: Json) -> Any:
    """Unlike `deepcopy`, this separates parts that are one object, so that a change to one leaves the others."""
    return json.loads(json.dumps(value, default=str))


def _rebuilt(spec: ToolSpec, entry: Json) -> ToolSpec:
    return replace(ToolSpec.from_mcp(entry), name=spec.name, keywords=spec.keywords)


class _Overlay:
    """Copies the varying parts of one MCP entry into another.

    The two are walked side by side, since the other may write in place what this one has under `$defs`, or the reverse.
    """

    def __init__(self, entry: Json, pointers: tuple[str, ...]) -> None:
        self._entry = entry
        self._steps: dict[int, set[str]] = {}
        """By the `id` of an object or array, the keys or indexes in it that vary."""
        self._wholes: set[int] = set()
        for pointer in pointers:
            with suppress(LookupError):
                holder = follow_pointer(entry, pointer.rpartition("/")[0])
                self._steps.setdefault(id(holder), set()).add(pointer_steps(pointer)[-1])
                self._wholes.add(id(follow_pointer(entry, pointer)))

    def apply_to(self, other: Json) -> None:
        for key, ours, theirs in list(self._in_objects([self._entry], [other])) if self._steps else ():
            pending, seen = [(key, ours, theirs)], {}
            while pending:
                keyword, own, its = pending.pop()
                if (id(own), id(its)) in seen:
                    continue
                seen[id(own), id(its)] = own, its  # Kept alive, so that Python cannot reuse an `id`.
                if isinstance(own, list) and isinstance(its, list):
                    pending += self._in_arrays(keyword, own, its)
                elif isinstance(own, dict) and isinstance(its, dict):
                    layers = _layers(ours, own)
                    if self._wholes.intersection(map(id, layers[1:])):
                        own.clear()
                        its.clear()
                    else:
                        pending += self._in_objects(layers, _layers(theirs, its))

    def _in_objects(self, ours: list[Json], theirs: list[Json]) -> Iterator[tuple[str, Any, Any]]:
        """Settle the keys that vary, and yield each other key with both its values."""
        for key in dict.fromkeys(key for layer in (*ours, *theirs) for key in layer):
            depth = next((depth for depth, layer in enumerate(ours) if key in layer), len(ours) - 1)
            own, its = ours[depth], next((layer for layer in theirs if key in layer), theirs[0])
            if not any(key in self._steps.get(id(layer), ()) for layer in ours[: depth + 1]):
                if key in own and key in its:
                    yield key, own[key], its[key]
            elif key in own:
                own[key] = its[key] = _portable(own[key])
            else:
                for layer in theirs:
                    layer.pop(key, None)

    def _in_arrays(self, keyword: str, ours: list[Any], theirs: list[Any]) -> Iterator[tuple[str, Any, Any]]:
        varying = self._steps.get(id(ours), set())
        if keyword in _UNORDERED:
            fixed = {spelled(member) for index, member in enumerate(ours) if str(index) not in varying}
            if varying and len(ours) == len(theirs) and fixed <= set(map(spelled, theirs)):
                theirs[:] = ours
            return
        places = list(range(len(theirs)))
        for index, member in enumerate(ours[: len(theirs)]):
            # The members of a union may come in another order.
            alike = (place for place in places if keyword in COMBINATORS and _kind(theirs[place]) == _kind(member))
            places.remove(place := next(alike, places[0]))
            if str(index) in varying:
                ours[index] = theirs[place] = _portable(member)
            else:
                yield "", member, theirs[place]


def _layers(root: Json, schema: Json) -> list[Json]:
    """Return a schema, then each that it points to or merely wraps."""
    layers = [schema]
    while True:
        wrapped = layers[-1].get("allOf")
        inner = resolve(root, layers[-1].get("$ref")) if isinstance(root, dict) else None
        inner = wrapped[0] if inner is None and isinstance(wrapped, list) and len(wrapped) == 1 else inner
        if not isinstance(inner, dict) or any(inner is layer for layer in layers):
            return layers
        layers.append(inner)


def _kind(schema: Any) -> object:
    return schema.get("type", "object") if isinstance(schema, dict) else schema


def _portable(value: Any) -> Any:
    """Return a value to put on both sides. One with a `$ref` is emptied, since that may mean nothing on the other."""
    return type(value)() if isinstance(value, dict | list) and '"$ref"' in json.dumps(value) else value
