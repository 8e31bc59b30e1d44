"""Write the schemas of the commonest parameter types without loading Pydantic. A test checks that the two agree."""

import math
import typing
from types import GenericAlias, NoneType, UnionType
from typing import Any

from toollint.scanner.evaluator.values import External, Subscript, Value

_JSON_TYPES: dict[type, str] = {str: "string", int: "integer", float: "number", bool: "boolean"}
_BARE = {f"builtins.{each.__name__}": each for each in (*_JSON_TYPES, dict)}
_OF_ANY_OBJECT = (External("builtins.str"), External("typing.Any"))
_MAX_PARTS, _MAX_DEPTH, _MAX_TEXT = 500, 16, 2_000


def real_type(value: Value) -> Any:
    """Return a scalar type or a dict of anything, a list or an optional one of those, or a literal of strings."""
    if isinstance(value, External):
        return _BARE.get(value.name)
    if not isinstance(value, Subscript) or not isinstance(value.base, External) or not value.args:
        return None
    name, (first, *rest) = value.base.name, value.args
    if name == "typing.Literal":
        literal: Any = typing.Literal
        return literal[value.args] if all(type(each) is str for each in value.args) else None
    if name == "builtins.dict" and value.args == _OF_ANY_OBJECT:
        return dict[str, Any]
    if name == "builtins.list" and not rest and isinstance(first, External) and (item := real_type(first)):
        return GenericAlias(list, item)
    is_optional = (name == "typing.Optional" and not rest) or (name == "typing.Union" and rest == [None])
    # An optional literal is left out: typing's cache would give it the order of an earlier one.
    if is_optional and isinstance(inner := real_type(first), type | GenericAlias):
        return inner | None
    return None


def is_scalar(value: object) -> bool:
    return value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value))


def schema_of(annotation: Any) -> dict[str, Any] | None:
    """Return the schema of a type such as `real_type` gives, or None for any other."""
    if annotation is dict or annotation == dict[str, Any]:
        return {"additionalProperties": True, "type": "object"}
    if type(annotation) is type:
        return {"type": _JSON_TYPES[annotation]} if annotation in _JSON_TYPES else None
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal and all(type(each) is str for each in arguments):
        return {**({"enum": list(arguments)} if arguments[1:] else {"const": arguments[0]}), "type": "string"}
    if origin is list and len(arguments) == 1 and (items := schema_of(arguments[0])):
        return {"items": items, "type": "array"}
    if origin is UnionType and arguments[1:] == (NoneType,) and (inner := schema_of(arguments[0])):
        return {"anyOf": [inner, {"type": "null"}]}
    return None


def json_copy(value: Value) -> Any:
    """Return a copy of JSON data of modest size and depth. Raise `TypeError` for any other value."""
    room = iter(range(_MAX_PARTS))

    def copy(part: Value, depth: int) -> Any:
        if next(room, None) is None or depth > _MAX_DEPTH:
            raise TypeError
        if type(part) is list:
            return [copy(each, depth + 1) for each in part]
        if type(part) is dict and all(type(key) is str for key in part):
            return {copy(key, depth): copy(each, depth + 1) for key, each in part.items()}
        if not is_scalar(part) or (
            type(part) is str and (len(part) > _MAX_TEXT or not part.replace("\n", "").isprintable())
        ):
            raise TypeError
        return part

    return copy(value, 0)
