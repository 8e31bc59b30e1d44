"""Match validated arguments, and what the program has bound, to a function's parameters."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from types import MethodType
from typing import TYPE_CHECKING, Any, get_args

from ..errors import ToolNotResolvable
from ..spec import Json, ToolSpec
from .hints import evaluated, is_already
from .validate import invalid

if TYPE_CHECKING:
    from pydantic import TypeAdapter
    from pydantic.fields import FieldInfo

    from .convert import Converter

_Parameter = inspect.Parameter


class Parameters:
    """One function's parameters: those that the contract shows to the model, and the hidden rest."""

    def __init__(self, spec: ToolSpec, function: Callable[..., Any]) -> None:
        self._tool = spec.name
        declaring = _declaring(function)
        self._is_wrapped = declaring is not function or hasattr(function, "__wrapped__")
        self._function = getattr(declaring, "__func__", declaring)
        signature = inspect.signature(declaring)
        self._returns = signature.return_annotation
        declared = signature.parameters.values()
        self._positional = [each for each in declared if each.kind is each.POSITIONAL_ONLY]
        self._names = {*signature.parameters, *inspect.signature(self._function).parameters}
        self._names -= {each.name for each in declared if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)}
        self._rest = next((self._typed(each) for each in declared if each.kind is each.VAR_KEYWORD), None)
        self._fields: dict[str, FieldInfo] = {}
        self._shown: dict[str, _Parameter] = {}
        """By the name that the model uses."""
        properties = spec.input_schema.get("properties", {})
        named = [each for each in declared if each.name in self._names]
        # A parameter that is no property is hidden or has an alias. Only the second kind leaves a property over.
        has_aliases = not properties.keys() <= self._names
        for parameter in named:
            if parameter.name in properties:
                self._read(self._typed(parameter), properties)
            elif has_aliases or _is_field(parameter.default):
                try:
                    typed = self._typed(parameter)
                except ToolNotResolvable:
                    typed = parameter.replace(annotation=Any)
                self._read(typed, properties)
        shown = {each.name for each in self._shown.values()}
        self._hidden = [each for each in named if each.name not in shown]
        self._required = {key for key, each in self._shown.items() if each.default is each.empty}
        if lost := properties.keys() - self._shown.keys():
            remedy = "Use functools.wraps in its decorators or, if the source changed, install the package again"
            raise self._refusal(f"its function has no parameter `{min(lost)}`. {remedy}")

    def _typed(self, parameter: _Parameter) -> _Parameter:
        try:
            return parameter.replace(annotation=evaluated(parameter.annotation, self._function))
        except Exception as error:
            cause = f"the type of `{parameter.name}` is unknown at run time ({error}). Import it in the tool's module"
            raise self._refusal(cause) from error

    def _read(self, parameter: _Parameter, properties: Mapping[str, Any]) -> None:
        key = parameter.name
        if any(map(_is_field, (parameter.default, *get_args(parameter.annotation)))):
            from .convert import field_of

            field = self._fields[parameter.name] = field_of(parameter)
            aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
            key = next((each for each in aliases if isinstance(each, str) and each in properties), key)
        if key in properties and (key not in self._shown or key != parameter.name):
            self._shown[key] = parameter.replace(kind=parameter.KEYWORD_ONLY)

    def fill(self, arguments: Json, bound: Mapping[str, object], called: str) -> tuple[list[Any], Json]:
        """Return the positional and the keyword arguments of a call."""
        hidden = self._supplied(bound)
        # Through `**kwargs` a model could otherwise set a hidden parameter, or go round an alias's checks.
        if taken := [key for key in arguments if key not in self._shown and (key in self._names or not self._rest)]:
            raise invalid(called, [((key,), "is not accepted. Leave it out.") for key in taken])
        values = self._converted(arguments, called) | hidden
        positional = (values.pop(each.name, each.default) for each in self._positional)
        return [each for each in positional if each is not _Parameter.empty], values

    def _supplied(self, bound: Mapping[str, object]) -> Json:
        values = {}
        for parameter in self._hidden:
            name, field = parameter.name, self._fields.get(parameter.name)
            if name in bound:
                values[name] = bound[name]
            elif field and not field.is_required():
                values[name] = field.get_default(call_default_factory=True, validated_data={})
            elif (field or parameter.default is parameter.empty) and not self._is_wrapped:  # A wrapper may supply it.
                raise self._refusal(f"`{name}` is hidden from the model. Give it with contract.bind({name}=...)")
        return values

    def _converted(self, arguments: Json, called: str) -> Json:
        shown, rest = self._shown, self._rest and self._rest.annotation
        if (
            not self._fields
            and self._required <= arguments.keys()
            and all(
                is_already(each, shown[key].annotation if key in shown else rest) for key, each in arguments.items()
            )
        ):
            return arguments
        values = self._converter.convert(arguments, called)
        for key, each in shown.items():
            if key not in arguments and each.name not in self._fields and each.default is not each.empty:
                del values[each.name]  # Pydantic made a copy of the default, and Python gives the very object.
        return values

    @cached_property
    def _converter(self) -> "Converter":
        from .convert import Converter

        try:
            return Converter([*self._shown.values(), *([self._rest] if self._rest else [])])
        except Exception as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise self._refusal(f"Pydantic cannot convert to its types: {cause}") from error

    def as_json(self, result: object) -> str:
        """Write a result as its return type says, which is what the output schema describes."""
        if is_already(result, self._return_type):
            with suppress(TypeError, ValueError):
                return json.dumps(result, ensure_ascii=False, allow_nan=False)
        # Pydantic's own text may hold NaN, which is no JSON.
        data = self._serializer.dump_json(result, by_alias=True, warnings=False)
        return json.dumps(json.loads(data, parse_constant=lambda _: None), ensure_ascii=False)

    @cached_property
    def _return_type(self) -> Any:
        try:
            return evaluated(self._returns, self._function)
        except Exception:
            return Any

    @cached_property
    def _serializer(self) -> "TypeAdapter[Any]":
        from .convert import adapter_of

        try:
            return adapter_of(self._return_type)
        except Exception:
            return adapter_of(Any)

    def _refusal(self, cause: str) -> ToolNotResolvable:
        return ToolNotResolvable(f"Cannot call {self._tool!r}: {cause}.")


def _declaring(function: Any) -> Any:
    """Look inside a decorator that passes on `*args` and `**kwargs` without `functools.wraps`."""
    kinds = {each.kind for each in inspect.signature(function).parameters.values()}
    if _Parameter.VAR_KEYWORD not in kinds or kinds - {_Parameter.VAR_POSITIONAL, _Parameter.VAR_KEYWORD}:
        return function
    wrapper = inspect.unwrap(getattr(function, "__func__", function))
    held = inspect.getclosurevars(wrapper).nonlocals.values() if inspect.isfunction(wrapper) else ()
    inner = [each for each in held if inspect.isfunction(each) and each is not wrapper]
    if len(inner) != 1:
        return function
    return _declaring(MethodType(inner[0], function.__self__) if inspect.ismethod(function) else inner[0])


def _is_field(value: object) -> bool:
    return any(base.__module__ == "pydantic.fields" and base.__name__ == "FieldInfo" for base in type(value).__mro__)
