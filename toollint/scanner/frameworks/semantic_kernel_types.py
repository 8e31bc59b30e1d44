"""The schemas that Semantic Kernel makes of types. They depend on spelling: quotes, `|` and `Annotated` all count."""

import operator
import typing
from dataclasses import dataclass
from enum import Enum
from functools import cache, reduce
from types import NoneType, UnionType
from typing import Any, ForwardRef, Union, get_args, get_origin

from toollint.scanner.definition.annotations import Annotation, field_annotations
from toollint.scanner.definition.record import Json, ToolRequest
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.evaluator.values import MISSING, Class, External, Scope, Site, Subscript, Value, force

_PLAIN = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    **dict.fromkeys(("list", "set", "tuple", "array"), "array"),
}
_FIELDLESS = type("Fieldless", (), {})
_OWN_CLASSES = {"KernelArguments": _FIELDLESS}
_MAX_MODELS = 2_000


def _described(schema: Json, text: str | None) -> Json:
    return schema | {"description": text} if text else schema


def type_name(hint: Any) -> str:
    """Return a type's name as Semantic Kernel writes it, with commas between the members of a union."""
    if isinstance(hint, ForwardRef):
        hint = hint.__forward_arg__
    if not hint:
        return "Any"
    if not (parts := getattr(hint, "__args__", ())):
        return hint.__name__ if isinstance(hint, type) else str(hint).replace(" |", ",")
    inner = ", ".join(type_name(each) for each in parts if each is not NoneType)
    outer = type_name(getattr(hint, "__origin__", None))
    return f"{outer}[{inner}]" if outer in ("list", "dict") else inner


def named_schema(name: str, text: str | None) -> Json:
    if "," in name:
        return {"anyOf": [named_schema(each.strip(), text) for each in name.split(",")]}
    return _described({"type": _PLAIN.get(name, "object")}, text)


@dataclass
class Types:
    """Rebuilds a parameter's type as written. A scanned class becomes an empty class that holds it as `source`."""

    request: ToolRequest
    site: Site
    models: int = 0

    def of_parameter(self, value: Value, scope: Scope) -> Any:
        value = force(value)
        if isinstance(value, str):
            value = self.request.machine.evaluate_text(value, scope, self.site)
        return _FIELDLESS if value is MISSING else self._real(value, scope, is_field=False)

    def _real(self, value: Value, scope: Scope, *, is_field: bool) -> Any:
        """In a field, quotes and `Annotated` are taken off."""
        builder = self.request.types(externals=_OWN_CLASSES)
        with builder.nested(self.site):
            value = Annotation.read(self.request.machine, value, scope, self.site).core if is_field else force(value)
            if isinstance(value, str) or value is ...:
                return value
            if isinstance(value, list):
                return [self._real(each, scope, is_field=is_field) for each in value]
            if isinstance(value, Class) and not value.is_enum:
                return type(value.name, (), {"source": value})
            if not isinstance(value, Subscript) or value.base == External("typing.Literal"):
                return builder.type(value, scope, self.site)
            if value.base == External("typing.Annotated"):
                parts = [self._real(value.args[0], value.scope, is_field=False), ""]
            else:
                parts = [self._real(each, value.scope, is_field=is_field) for each in value.args]
            # `typing` caches `A | B` and `Union[B, A]` as equal, but here their spelling matters.
            for clear in getattr(typing, "_cleanups", ()):
                clear()
            if value.is_operator:
                return reduce(operator.or_, parts)
            return self._real(value.base, scope, is_field=is_field)[tuple(parts) if len(parts) != 1 else parts[0]]

    def schema(self, hint: Any, text: str | None = None) -> Json:
        kind, parts = get_origin(hint), get_args(hint)
        if isinstance(hint, str):
            return named_schema(hint, text)
        if kind in (Union, UnionType):
            return self._union(parts, text)
        schema: Json = {"type": "object"}
        if kind in (list, set) and parts:
            schema = {"type": "array", "items": self.schema(parts[0])}
        elif kind is tuple and parts:
            schema = {"type": "array", "items": [self.schema(each) for each in parts]}
        elif kind is dict and parts:
            values = self.schema(parts[-1])
            schema["additionalProperties"] = values | {"properties": {}} if values == {"type": "object"} else values
        elif isinstance(hint, type) or (kind and hasattr(hint, "__annotations__")):
            schema = self._class(kind or hint)
        return _described(schema, text)

    def _union(self, members: tuple[Any, ...], text: str | None) -> Json:
        if len(members) != 2 or NoneType not in members:
            return {"anyOf": [self.schema(each, text) for each in members]}
        schema = self.schema(members[members[0] is NoneType])
        return _described(schema | {"type": [schema.get("type"), "null"]}, text)

    def _class(self, real: type) -> Json:
        if issubclass(real, Enum):
            values = self.request.types().data([each.value for each in real], self.site)
            return {"type": _PLAIN.get(type(next(iter(values), "")).__name__, "string"), "enum": values}
        if isinstance(source := getattr(real, "source", None), Class):
            return self._model(source)
        if not hasattr(real, "__annotations__"):
            return {"type": _PLAIN.get(real.__name__, "object")}
        if any(getattr(base, "__annotations__", None) for base in real.__mro__):
            raise UnprovedError(f"semantic-kernel would list the inner attributes of `{real.__name__}`", self.site)
        return {"type": "object", "properties": {}}

    def _model(self, model: Class) -> Json:
        self.models += 1
        if self.models > _MAX_MODELS:
            raise UnprovedError(f"`{model.name}` refers to itself, or is too large to work out", self.site)
        builder = self.request.types(externals=_own_bases())
        declared = getattr(builder.type(model, model.scope, self.site), "model_fields", {})
        properties, required = {}, []
        for name, field in field_annotations(self.request.machine, model).items():
            hint = self._real(field.core, model.scope, is_field=True)
            properties[name] = self.schema(hint, _field_text(field, declared[name]) if name in declared else None)
            if get_origin(hint) not in (Union, UnionType) or NoneType not in get_args(hint):
                required.append(name)
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}


def _field_text(field: Annotation, info: Any) -> str | None:
    """Semantic Kernel uses a field's first piece of metadata as its description, even if that is not text."""
    if any(not isinstance(each, str) for each in info.metadata):
        reason = f"semantic-kernel would send the constraint of `{field.site.code}` as its description"
        raise UnprovedError(reason, field.site)
    return field.strings[0] if field.strings else info.description


@cache
def _own_bases() -> dict[str, type]:
    from pydantic import BaseModel

    return {"KernelBaseModel": BaseModel}
