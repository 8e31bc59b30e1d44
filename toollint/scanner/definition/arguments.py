"""Make the object schema of a list of parameters, with Pydantic."""

from __future__ import annotations

import inspect
import json
import types
import typing
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from toollint.scanner.definition.record import Json
from toollint.scanner.definition.schema import RefusedError, UnprovedError, plain_parameters
from toollint.scanner.evaluator.values import MISSING, Site

if TYPE_CHECKING:
    from pydantic.json_schema import GenerateJsonSchema

    Generator = type[GenerateJsonSchema]

_PLAIN_TYPES = (str, int, float, bool, list, dict, type(None), Any)
_PLAIN_ORIGINS = (list, dict, typing.Union, types.UnionType)
_ANNOTATED = type(Annotated[int, ""])
_PLAIN_VALUES = (str, int, float, bool, type(None))
_NO_SCHEMA = ("PydanticUserError", "Use a model, a dataclass or a JSON type there.")
_NO_VALIDATOR = ("SchemaError", "Correct the constraint. A `pattern` may have no look-around or backreference.")
_REFUSALS = {
    "PydanticInvalidForJsonSchema": _NO_SCHEMA,
    "PydanticSchemaGenerationError": _NO_SCHEMA,
    "SchemaError": _NO_VALIDATOR,
}
_known: dict[tuple[object, ...], str] = {}
"""A cache: the schema, as JSON text, of each plain type and default seen so far."""


class RealParameter(NamedTuple):
    """A parameter with its real type and default."""

    name: str
    type: Any
    default: Any = MISSING
    """May be a `FieldInfo`."""

    @property
    def is_bare(self) -> bool:
        """Nothing in its type or its default could be a `Field(...)`."""
        has_plain_default = self.default is MISSING or plain_parameters.is_scalar(self.default)
        return has_plain_default and type(self.type) is not _ANNOTATED

    @property
    def fields(self) -> list[Any]:
        """Its `Field(...)` objects. Later ones override earlier ones."""
        if self.is_bare:
            return []
        from pydantic.fields import FieldInfo

        return [each for each in (*getattr(self.type, "__metadata__", ()), self.default) if isinstance(each, FieldInfo)]

    @property
    def key(self) -> str:
        """The name of its property."""
        for info in reversed(self.fields):
            alias = info.validation_alias or info.alias
            for choice in getattr(alias, "choices", [alias]):
                if isinstance(choice, str):
                    return choice
        return self.name


@contextmanager
def pydantic_errors(site: Site | None, *, is_real: bool = False) -> Iterator[None]:
    """Silence Pydantic's warnings, and convert its errors. With `is_real`, the framework makes the same request."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except UnprovedError:
        raise
    except Exception as error:  # Pydantic and its core raise many unrelated classes for a type they cannot describe.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0][:200] or type(error).__name__
        if is_real and (refusal := _REFUSALS.get(type(error).__name__)):
            raise RefusedError(
                refusal[0], f"Pydantic cannot make a schema of it ({cause})", refusal[1], site
            ) from error
        raise UnprovedError(f"Pydantic cannot make a schema of it ({cause})", site) from error


@lru_cache(maxsize=4096)
def title_of(name: str) -> str:
    """Return the title that Pydantic gives a field."""
    return name.title().replace("_", " ").strip()


def object_schema(arguments: Sequence[RealParameter], mode: str, generator: Generator | None) -> Json:
    """Return the schema, with no title or `additionalProperties` at its root."""
    plain = [found for each in arguments if (found := _plain(each))]
    if len(plain) < len(arguments):
        return _generate(arguments, mode, generator)
    properties = {}
    for argument, description in plain:
        schema = _property(argument, mode, generator) | ({} if description is None else {"description": description})
        if "title" in schema:
            schema["title"] = title_of(argument.name)
        properties[argument.name] = dict(sorted(schema.items()))
    required = [each.name for each, _ in plain if each.default is MISSING]
    return {"properties": properties, **({"required": required} if required else {}), "type": "object"}


def _property(argument: RealParameter, mode: str, generator: Generator | None) -> Json:
    """Return the schema of a plain parameter, with any title."""
    if generator is None and argument.is_bare and (schema := plain_parameters.schema_of(argument.type)):
        return schema | {"title": ""} | ({} if argument.default is MISSING else {"default": argument.default})
    # The key uses `repr` because `int | str` equals `str | int`, although their schemas differ in order.
    key = (repr(argument.type), repr(argument.default), mode, generator)
    if key not in _known:
        _known[key] = json.dumps(_generate([argument._replace(name="it")], mode, generator)["properties"]["it"])
    return dict(json.loads(_known[key]))


def _plain(argument: RealParameter) -> tuple[RealParameter, str | None] | None:
    """Split a parameter from its description. Return None unless its type and default are plain."""
    if argument.is_bare:
        return (argument, None) if is_plain_type(argument.type) else None
    from pydantic_core import PydanticUndefined

    annotation, default, description = argument.type, argument.default, None
    fields = argument.fields
    extras = [each for each in getattr(annotation, "__metadata__", ()) if not isinstance(each, str)]
    if len(fields) > 1 or any(each not in fields for each in extras):
        return None
    if fields:
        info = fields[0].asdict()
        given = {
            name for name, value in info["attributes"].items() if value is not None and value is not PydanticUndefined
        }
        has_default = fields[0].default is not PydanticUndefined
        if info["metadata"] or given - {"description", "default", "repr"} or (has_default and extras):
            return None
        description = fields[0].description
        if default is fields[0]:
            default = default.default if has_default else MISSING
    if typing.get_origin(annotation) is Annotated:
        annotation = annotation.__origin__
    is_plain = is_plain_type(annotation) and (default is MISSING or type(default) in _PLAIN_VALUES)
    return (RealParameter(argument.name, annotation, default), description) if is_plain else None


def is_plain_type(annotation: Any) -> bool:
    """Tell whether a type is fully identified by its `repr`, so that its schema can be cached under that."""
    if type(annotation) is type:
        return annotation in _PLAIN_TYPES
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return all(type(each) in _PLAIN_VALUES for each in arguments)
    if origin is None:
        return annotation is None or annotation in _PLAIN_TYPES
    return origin in _PLAIN_ORIGINS and all(map(is_plain_type, arguments))


def _generate(arguments: Sequence[RealParameter], mode: str, generator: Generator | None) -> Json:
    from pydantic import TypeAdapter
    from pydantic.json_schema import GenerateJsonSchema

    subject = _as_function(arguments) if mode == "call" else _as_model(arguments)
    schema = TypeAdapter(subject).json_schema(schema_generator=generator or GenerateJsonSchema)
    return {key: value for key, value in schema.items() if key not in ("title", "additionalProperties")}


def _as_function(arguments: Sequence[RealParameter]) -> Any:
    def function() -> None: ...

    kind, empty = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
    parameters = [
        inspect.Parameter(
            each.name, kind, annotation=each.type, default=empty if each.default is MISSING else each.default
        )
        for each in arguments
    ]
    vars(function)["__signature__"] = inspect.Signature(parameters)
    function.__annotations__ = {each.name: each.type for each in arguments}
    return function


def _as_model(arguments: Sequence[RealParameter]) -> Any:
    from pydantic import BaseModel, ConfigDict, Field, create_model

    fields: dict[str, Any] = {}
    for each in arguments:
        name, annotation = each.name, each.type
        if name.startswith("_") or hasattr(BaseModel, name):
            name, annotation = f"field {name}", Annotated[annotation, Field(alias=each.key)]
        fields[name] = annotation if each.default is MISSING else (annotation, each.default)
    config = ConfigDict(arbitrary_types_allowed=True, protected_namespaces=())
    return create_model("ToolArguments", __config__=config, **fields)
