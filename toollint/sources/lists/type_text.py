"""Turn a type as toollint 0.1.2 spells it, such as `Optional[list[str]]`, into JSON Schema. Nothing is evaluated."""

import ast
from itertools import accumulate
from typing import Any

from toollint.core.backports import ignoring_warnings

Json = dict[str, Any]

MAX_LENGTH = 100_000
MAX_BRACKETS = 16

_PLAIN: dict[str, Json] = {
    name: schema
    for names, schema in (
        ("any", {}),
        ("str string text", {"type": "string"}),
        ("int integer", {"type": "integer"}),
        ("float number double", {"type": "number"}),
        ("bool boolean", {"type": "boolean"}),
        ("none nonetype null", {"type": "null"}),
        ("bytes", {"type": "string", "format": "binary"}),
        ("datetime", {"type": "string", "format": "date-time"}),
        ("date", {"type": "string", "format": "date"}),
        ("time", {"type": "string", "format": "time"}),
        ("timedelta", {"type": "string", "format": "duration"}),
        ("uuid", {"type": "string", "format": "uuid"}),
        ("path", {"type": "string", "format": "path"}),
    )
    for name in names.split()
}
_ARRAYS = {"list", "array", "sequence", "mutablesequence", "iterable", "collection", "deque"}
_SETS = {"set", "frozenset", "abstractset", "mutableset"}
_OBJECTS = {"dict", "object", "mapping", "mutablemapping", "ordereddict", "defaultdict"}
_WRAPPERS = {"annotated", "required", "notrequired", "readonly", "final"}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def type_schema(text: str, fields: Json | None = None) -> tuple[Json, list[str]]:
    """Return the schema, and the parts of `text` that are not understood and so accept any value.

    `fields` is the object schema of a parameter's nested parameters. It takes the place of the object in the type.
    """
    reader = _TypeReader(fields)
    try:
        schema = reader.read(_parse(text.strip() or "Any"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return (fields, []) if fields else ({}, [text])
    if fields and not reader.placed_fields:
        schema |= {key: value for key, value in fields.items() if key != "type"}
    return schema, reader.unknown


def _parse(text: str) -> ast.expr:
    if (
        len(text) > MAX_LENGTH
        or max(accumulate((mark == "[") - (mark == "]") for mark in text), default=0) > MAX_BRACKETS
    ):
        raise ValueError("too large to be a type")
    with ignoring_warnings():
        return ast.parse(text, mode="eval").body


class _TypeReader:
    def __init__(self, fields: Json | None) -> None:
        self.fields = fields
        self.placed_fields = False
        self.unknown: list[str] = []

    def read(self, node: ast.expr) -> Json:
        match node:
            case ast.Constant(None):
                return {"type": "null"}
            case ast.Constant(str(quoted)):
                return self.read(_parse(quoted.strip()))
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([self.read(left), self.read(right)])
            case ast.Subscript(generic, ast.Tuple(arguments)):
                return self._named(node, _last_name(generic), arguments)
            case ast.Subscript(generic, argument):
                return self._named(node, _last_name(generic), [argument])
        return self._named(node, _last_name(node), [])

    def _named(self, node: ast.expr, name: str, arguments: list[ast.expr]) -> Json:
        if name in _ARRAYS | _SETS:
            items = self.read(arguments[0]) if arguments else self._take_fields() or {}
            return {"type": "array", "items": items} | ({"uniqueItems": True} if name in _SETS else {})
        if name == "tuple":
            return self._tuple(arguments)
        if name in _OBJECTS:
            return self._object(arguments)
        if arguments and name in ("optional", "union"):
            return _union([*map(self.read, arguments), *([{"type": "null"}] if name == "optional" else [])])
        if arguments and name in _WRAPPERS:
            return self.read(arguments[0])
        if arguments and name == "literal" and (choices := _choices(arguments)):
            return choices
        if name in _PLAIN and name != "any":
            return dict(_PLAIN[name])
        if not self.fields and name != "any":
            self.unknown.append(ast.unparse(node))
        return self._take_fields() or {}

    def _tuple(self, arguments: list[ast.expr]) -> Json:
        match arguments:
            case []:
                return {"type": "array", "items": self._take_fields() or {}}
            case [item, ast.Constant(value)] if value is Ellipsis:
                return {"type": "array", "items": self.read(item)}
        count = len(arguments)
        return {"type": "array", "prefixItems": [*map(self.read, arguments)], "minItems": count, "maxItems": count}

    def _object(self, arguments: list[ast.expr]) -> Json:
        if fields := self._take_fields():
            return fields
        values = self.read(arguments[1]) if len(arguments) == 2 else {}
        return {"type": "object", "additionalProperties": values or True}

    def _take_fields(self) -> Json | None:
        # Only the first object gets them: a copy in each arm of a union would double the schema at every level.
        if self.placed_fields or not self.fields:
            return None
        self.placed_fields = True
        return dict(self.fields)


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name.lower()
    return ""


def _choices(arguments: list[ast.expr]) -> Json | None:
    values: list[Any] = []
    for argument in arguments:
        match argument:
            case ast.Constant(str() | int() | None as value):
                values.append(value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                values.append(-number)
            case _:
                return None
    kinds = {_JSON_TYPES[type(value)] for value in values}
    return ({"type": kinds.pop()} if len(kinds) == 1 else {}) | {"enum": values}


def _union(members: list[Json]) -> Json:
    arms: list[Json] = []
    for member in members:
        for arm in member.get("anyOf", [member]):
            if arm not in arms:
                arms.append(arm)
    return arms[0] if len(arms) == 1 else {"anyOf": arms}
