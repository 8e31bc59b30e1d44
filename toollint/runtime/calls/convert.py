"""Turn JSON data into annotated types, and back. This is the runtime's only use of Pydantic."""

import dataclasses
import inspect
import json
import sys
import types
import typing
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, get_args, get_origin

import typing_extensions
from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from ..spec import Json
from .faults import Fault
from .validate import invalid


def field_of(parameter: inspect.Parameter) -> FieldInfo:
    """Merge what `Field` says in a parameter's annotation and in its default."""
    if parameter.default is parameter.empty:
        return FieldInfo.from_annotation(parameter.annotation)
    return FieldInfo.from_annotated_attribute(parameter.annotation, parameter.default)


def adapter_of(hint: Any, parts: Iterable[Any] = ()) -> TypeAdapter[Any]:
    """Return a finished adapter, or raise. `parts` are the types within `hint`, if it is a function."""
    if sys.version_info < (3, 12):
        _admit_typed_dicts([hint, *parts], set())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about the author's types, which the build has judged.
        adapter = TypeAdapter(hint)
        adapter.rebuild(raise_errors=True)
    return adapter


class Converter:
    """Converts the arguments of one function."""

    def __init__(self, parameters: Sequence[inspect.Parameter]) -> None:
        def collect(**arguments: Any) -> Json:
            return arguments

        vars(collect)["__signature__"] = inspect.Signature(parameters)
        collect.__annotations__ = {each.name: each.annotation for each in parameters}
        self._adapter = adapter_of(collect, collect.__annotations__.values())

    def convert(self, arguments: Json, called: str) -> Json:
        """Return the values by the function's own names, with the defaults."""
        try:
            text = json.dumps(arguments)
        except (TypeError, ValueError, RecursionError):
            raise invalid(called, [((), "must hold only JSON values")]) from None
        try:
            return self._from_json(text)
        except ValidationError as error:
            raise invalid(called, [_fault(each, arguments) for each in error.errors()]) from None
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError, RecursionError) as error:
            # A validator tripped over a value. It did not write this error for the model, so its text stays here.
            raise invalid(called, [((), "hold a value that the tool's types cannot take")]) from error

    def _from_json(self, text: str) -> Json:
        """Convert from text, since a strict model takes a date or an enum's value only from JSON."""
        try:
            return dict(self._adapter.validate_json(text))
        except ValidationError:
            # To JSON Schema 2.0 is an integer, but not to a strict `int`.
            if (whole := json.dumps(json.loads(text, parse_float=_whole))) == text:
                raise
            return dict(self._adapter.validate_json(whole))


def _whole(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number


def _fault(error: Mapping[str, Any], arguments: Json) -> Fault:
    if error["type"] == "json_invalid":
        return (), "must not be nested so deeply, or hold half of a surrogate pair"
    text = error["msg"].removeprefix("Value error, ").removeprefix("Assertion failed, ")
    path = tuple(_steps(error["loc"], arguments))
    if error["type"].startswith("missing"):
        return (*path, *error["loc"][-1:]), "is required, but missing"
    if text.startswith("Input should "):
        return path, text.replace("Input should", "must", 1)
    return path, text if path else f"are refused: {text}"


def _steps(location: Iterable[str | int], value: Any) -> Iterator[str | int]:
    """Keep the steps that lead through the arguments: Pydantic also names the members of a union."""
    for step in location:
        if step in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            value = value[step]
            yield step


def _admit_typed_dicts(hints: Iterable[Any], seen: set[object]) -> None:
    """Before Python 3.12, Pydantic refuses `typing.TypedDict`. Point it from each one to a twin that it takes."""
    for hint in hints:
        _admit_typed_dicts(get_args(hint), seen)
        cls = get_origin(hint) or hint
        if isinstance(cls, typing_extensions.TypeAliasType) and cls not in seen:
            seen.add(cls)
            _admit_typed_dicts([cls.__value__], seen)
        if not isinstance(cls, type) or cls in seen or hasattr(cls, "__get_pydantic_core_schema__"):
            continue
        seen.add(cls)
        if dataclasses.is_dataclass(cls) or issubclass(cls, dict | tuple):
            fields = typing_extensions.get_type_hints(cls, include_extras=True)
            _admit_typed_dicts(fields.values(), seen)
            if typing.is_typeddict(cls):
                _give_twin(cls, fields)


def _give_twin(cls: Any, fields: dict[str, Any]) -> None:
    optional: Any = typing_extensions.NotRequired
    generic: Any = typing.Generic
    annotations = {
        name: optional[hint]
        if name in cls.__optional_keys__ and get_origin(hint) is not typing_extensions.Required
        else hint
        for name, hint in fields.items()
    }
    body = {key: value for key, value in vars(cls).items() if key in ("__module__", "__doc__", "__pydantic_config__")}
    variables = getattr(cls, "__parameters__", ())
    bases = (typing_extensions.TypedDict, *([generic[variables]] if variables else []))
    twin: Any = types.new_class(cls.__name__, bases, None, lambda it: it.update(body, __annotations__=annotations))
    cls.__get_pydantic_core_schema__ = lambda source, handler: handler.generate_schema(
        twin[get_args(source)] if get_args(source) else twin
    )
