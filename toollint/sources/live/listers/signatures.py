"""The input and output schemas of a function. Pydantic makes them, but plain types need no Pydantic."""

import inspect
import json
import types
import typing
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any, Literal, get_args, get_origin

from .listing import Json, NotListable, is_a

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_UNIONS = (typing.Union, types.UnionType)
_SCHEMA_MAPS = ("properties", "patternProperties", "$defs")
_SUBSCHEMAS = (
    *("items", "prefixItems", "additionalProperties", "propertyNames", "contentSchema", "contains"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
)
_EMPTY = inspect.Parameter.empty


class _NeedsPydanticError(Exception):
    pass


def input_schema(
    parameters: Sequence[inspect.Parameter], function: Any, documented: Mapping[str, str], *, is_closed: bool
) -> Json:
    typed = [_resolved(each, function) for each in parameters if each.kind is not each.VAR_POSITIONAL]
    named = [each for each in typed if each.kind is not each.VAR_KEYWORD]
    schema = _object_schema(named)
    for parameter, child in zip(named, schema["properties"].values(), strict=False):
        text = child.get("description", _note(parameter.annotation) or documented.get(parameter.name))
        if text is not None:
            child["description"] = text
    if is_closed:
        schema["additionalProperties"] = False
        for each in typed:
            if each.kind is each.VAR_KEYWORD:
                rest = _object_schema([each.replace(kind=each.KEYWORD_ONLY)])
                values = {key: value for key, value in rest["properties"][each.name].items() if key != "title"}
                schema["additionalProperties"] = ("$defs" not in rest and values) or True
    return dict(_tidied(schema))


def output_schema(annotation: Any, function: Any) -> Json | None:
    """Describe a result, if its type can be described. MCP wants an object, so any other stands under `result`."""
    result = inspect.Parameter("result", inspect.Parameter.KEYWORD_ONLY, annotation=annotation)
    try:
        schema = _tidied(_serialized(_resolved(result, function).annotation))
        json.dumps(schema, allow_nan=False)
    except Exception:  # Pydantic may be absent, and raises many unrelated classes.
        return None
    if {key: value for key, value in schema.items() if key != "description"} in ({}, {"type": "null"}):
        return None
    if schema.get("type") == "object":
        return dict(schema)
    shared = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    return {**shared, "properties": {"result": schema}, "required": ["result"], "type": "object"}


def _serialized(hint: Any) -> Json:
    with suppress(_NeedsPydanticError):
        return _plain(hint)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        adapter = import_module("pydantic").TypeAdapter(_noted(hint))
        schema: Json = adapter.json_schema(mode="serialization", schema_generator=_generator())
    # The root of a recursive class is only a reference.
    root = schema["$defs"][schema.pop("$ref").rpartition("/")[2]] if "$ref" in schema else {}
    return {**root, **schema}


def _resolved(parameter: inspect.Parameter, function: Any) -> inspect.Parameter:
    """Evaluate one annotation at a time, since the return type may name what only a type checker imports."""
    annotation = Any if parameter.annotation is _EMPTY else parameter.annotation
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    names = getattr(function, "__globals__", {})
    try:
        hints = typing.get_type_hints(holder, names, _enclosing_class(function, names), include_extras=True)
    except NameError as error:
        raise NotListable(f"its parameter `{parameter.name}` has a type that is unknown at run time: {error}") from None
    return parameter.replace(annotation=hints["it"])


def _enclosing_class(function: Any, names: Mapping[str, Any]) -> dict[str, Any]:
    scope = names
    for step in getattr(function, "__qualname__", "").split(".")[:-1]:
        scope = getattr(scope.get(step), "__dict__", {})
    return {name: each for name, each in scope.items() if scope is not names and isinstance(each, type)}


def _own_note(metadata: Sequence[Any]) -> str | None:
    texts = (each.documentation if is_a(each, "typing_extensions:Doc") else each for each in metadata)
    return next((each for each in texts if isinstance(each, str)), None)


def _note(hint: Any) -> str | None:
    """Return the text of `Annotated[T, "text"]`, which may be a member of a union."""
    if get_origin(hint) is Annotated:
        return _own_note(hint.__metadata__) or _note(hint.__origin__)
    return next(filter(None, map(_note, get_args(hint))), None) if get_origin(hint) in _UNIONS else None


def _object_schema(parameters: Sequence[inspect.Parameter]) -> Json:
    properties = {}
    for each in parameters:
        try:
            properties[each.name] = _plain(each.annotation) | _plain_default(each.default)
        except _NeedsPydanticError:
            return _from_pydantic(parameters, each.name)
    required = [each.name for each in parameters if each.default is _EMPTY]
    return {"properties": properties, **({"required": required} if required else {}), "type": "object"}


def _plain_default(default: Any) -> Json:
    if default is _EMPTY:
        return {}
    if type(default) not in _SCALARS and not (type(default) in (list, tuple, dict) and not default):
        raise _NeedsPydanticError
    return {"default": json.loads(json.dumps(default))}


def _plain(hint: Any) -> Json:
    """Write what Pydantic would for scalars, literals, and their lists, dicts and unions."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if hint is Any:
        return {}
    if origin is Annotated and all(isinstance(each, str) for each in arguments[1:]):
        return _plain(arguments[0]) | {"description": arguments[1]}
    if type(hint) is type and hint in _SCALARS:
        return {"type": _SCALARS[hint]}
    if origin is list:
        return {"items": _plain(arguments[0]) if arguments else {}, "type": "array"}
    if origin is dict and arguments[:1] in ((), (str,)):
        return {"additionalProperties": (arguments and _plain(arguments[1])) or True, "type": "object"}
    if origin is Literal and len(kinds := {type(each) for each in arguments}) == 1 and kinds <= {str, int}:
        values = {"const": arguments[0]} if len(arguments) == 1 else {"enum": list(arguments)}
        return values | {"type": _SCALARS[kinds.pop()]}
    if origin in _UNIONS and Any not in arguments:
        return {"anyOf": [_plain(each) for each in sorted(arguments, key=lambda each: each is type(None))]}
    raise _NeedsPydanticError


def _from_pydantic(parameters: Sequence[inspect.Parameter], cause: str) -> Json:
    try:
        adapter = import_module("pydantic").TypeAdapter
    except (ImportError, AttributeError):
        raise NotListable(
            f"its parameter `{cause}` can be described only with Pydantic 2, which this environment lacks. "
            "Install pydantic there"
        ) from None

    def function() -> None: ...

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        shown = [each.replace(kind=each.KEYWORD_ONLY, annotation=_noted(each.annotation)) for each in parameters]
        vars(function)["__signature__"] = inspect.Signature(shown)
        function.__annotations__ = {each.name: each.annotation for each in shown}
        schema = adapter(function).json_schema(schema_generator=_generator())
    return {key: value for key, value in schema.items() if key != "additionalProperties"}


def _generator() -> Any:
    """Return a schema generator that also reads `Annotated[T, "text"]` on the fields of classes."""
    from pydantic.json_schema import GenerateJsonSchema

    class WithNotes(GenerateJsonSchema):
        def model_schema(self, schema: Any) -> Json:
            return _with_field_notes(super().model_schema(schema), schema.get("cls"))

        def dataclass_schema(self, schema: Any) -> Json:
            return _with_field_notes(super().dataclass_schema(schema), schema.get("cls"))

        def typed_dict_schema(self, schema: Any) -> Json:
            return _with_field_notes(super().typed_dict_schema(schema), schema.get("cls"))

    return WithNotes


def _with_field_notes(schema: Json, cls: Any) -> Json:
    if fields := getattr(cls, "__pydantic_fields__", None) or getattr(cls, "model_fields", None):
        hints = {
            alias if isinstance(alias, str) else name: each.rebuild_annotation()
            for name, each in fields.items()
            for alias in (each.serialization_alias, each.validation_alias)
        }
    else:
        try:
            hints = typing.get_type_hints(cls, include_extras=True)
        except (NameError, TypeError):
            return schema
    for name, child in schema.get("properties", {}).items():
        _write_notes(child, hints.get(name))
    return schema


def _write_notes(schema: Any, hint: Any) -> None:
    """Follow a field's type and its schema side by side."""
    origin, arguments = get_origin(hint), get_args(hint)
    if not isinstance(schema, dict) or not arguments:
        return
    if origin is Annotated and (text := _own_note(arguments[1:])):
        schema.setdefault("description", text)
    if origin is Annotated or getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly"):
        _write_notes(schema, arguments[0])
    elif origin in _UNIONS or "prefixItems" in schema:
        members = [each for each in arguments if each is not type(None) or origin not in _UNIONS]
        for branch, member in zip(schema.get("anyOf") or schema.get("prefixItems", ()), members, strict=False):
            _write_notes(branch, member)
    else:
        _write_notes(schema.get("items"), arguments[0])
        _write_notes(schema.get("additionalProperties"), arguments[-1])


def _noted(hint: Any) -> Any:
    """Turn the text of each `Annotated[T, "text"]` into a description, since Pydantic passes over it."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        text = _own_note(hint.__metadata__)
        described = [] if text is None else [import_module("pydantic").Field(description=text)]
        parts = (_noted(hint.__origin__), *described, *hint.__metadata__)
        return Annotated[parts]
    if origin is None or origin is Literal:
        return hint
    noted = tuple(_noted(each) for each in arguments)
    if all(new is old for new, old in zip(noted, arguments, strict=True)):
        return hint
    return (typing.Union if origin in _UNIONS else origin)[noted]


def _tidied(schema: Any) -> Any:
    """Drop titles, and move the description of `Annotated[T, "text"] | None` from its branch to the property."""
    if isinstance(schema, list):
        return [_tidied(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    tidy = {key: _tidied(each) if key in _SUBSCHEMAS else each for key, each in schema.items() if key != "title"}
    tidy |= {key: {name: _tidied(each) for name, each in tidy[key].items()} for key in _SCHEMA_MAPS if key in tidy}
    described = [branch for branch in tidy.get("anyOf", ()) if "description" in branch]
    if len(described) == 1 and tidy.get("description") in (None, described[0]["description"]):
        tidy["description"] = described[0].pop("description")
    return dict(sorted(tidy.items()))
