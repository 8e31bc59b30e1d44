"""Remove the nulls that a model in strict mode sends for the optional properties that it means to leave out."""

from collections.abc import Iterator, Mapping
from operator import is_
from typing import Any

from jsonschema.exceptions import UnknownType
from referencing.exceptions import Unresolvable

from ..schema import UNIONS, reached


def drop_strict_nulls(arguments: Any, schema: Mapping[str, Any], validator: Any) -> Any:
    """Return the arguments without each null that stands for an optional property which does not take null."""
    return _NullDropper(schema, validator).drop(arguments, [schema])


def _holds_null(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(each is None or _holds_null(each) for each in value.values())
    return isinstance(value, list) and any(map(_holds_null, value))


class _NullDropper:
    def __init__(self, root: Mapping[str, Any], validator: Any) -> None:
        self._root = root
        self._validator = validator
        self._dropped: dict[tuple[int, ...], tuple[Any, Any]] = {}
        """Results by `id`. Each keeps its value alive, so that Python cannot reuse that `id`."""

    def drop(self, value: Any, schemas: list[Any], entered: frozenset[int] = frozenset()) -> Any:
        """Return the value without those nulls. It is cached, as each union member revisits the same parts."""
        if not _holds_null(value):
            return value
        key = id(value), *map(id, schemas)
        if key not in self._dropped:
            self._dropped[key] = value, self._drop(value, schemas, entered)
        return self._dropped[key][1]

    def _drop(self, value: Any, schemas: list[Any], entered: frozenset[int]) -> Any:
        parts = list(reached(self._root, schemas, ["allOf"], entered))
        if isinstance(value, list):
            items = [self.drop(item, [_slot(part, index) for part in parts]) for index, item in enumerate(value)]
            value = value if all(map(is_, items, value)) else items
        else:
            kept = dict(self._kept(value, parts))
            value = value if len(kept) == len(value) and all(map(is_, kept.values(), value.values())) else kept
        entered |= {id(part) for part in parts}
        for members in (part[keyword] for part in parts for keyword in UNIONS if keyword in part):
            if not any(self._fits(value, member) for member in members):
                readings = [(self.drop(value, [member], entered), member) for member in members]
                fitting = (reading for reading, member in readings if self._fits(reading, member))
                # If none fits, take the one with the fewest keys, so that the error does not blame these nulls.
                value = next(fitting, min((reading for reading, _ in readings), key=len, default=value))
        return value

    def _kept(self, value: Mapping[str, Any], parts: list[Mapping[str, Any]]) -> Iterator[tuple[str, Any]]:
        required = {name for part in parts if isinstance(part.get("required"), list) for name in part["required"]}
        for name, item in value.items():
            declared = [part["properties"][name] for part in parts if name in part.get("properties", ())]
            if item is not None or name in required or all(self._fits(None, each) for each in declared):
                yield name, self.drop(item, declared)

    def _fits(self, value: Any, schema: Any) -> bool:
        try:
            return bool(self._validator.evolve(schema=schema).is_valid(value))
        except (UnknownType, Unresolvable):
            return False


def _slot(schema: Mapping[str, Any], index: int) -> object:
    slots, rest = schema.get("prefixItems", []), schema.get("items")
    if isinstance(rest, list):
        slots, rest = rest, schema.get("additionalItems")
    return slots[index] if index < len(slots) else rest
