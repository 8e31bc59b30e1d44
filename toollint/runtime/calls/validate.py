"""Check a model's arguments against a tool's schema."""

import json
import math
from collections.abc import Mapping
from typing import Any

from referencing.exceptions import Unresolvable

from ..errors import ContractError, InvalidArguments
from ..patterns.matching import Matcher
from ..spec import Json, ToolSpec
from ..varying import without_varying_limits
from .faults import Fault, explain, path_text, shown
from .nulls import drop_strict_nulls
from .per_tool import per_tool
from .validators import dialect_of, in_one_dialect, one_call, validator_of

_MOST_FAULTS_SHOWN = 100
_PATTERN_SECONDS = 0.5


def validate(spec: ToolSpec, arguments: object, called: str) -> Json:
    """Return the arguments as plain data. `called` is the name by which the model knows the tool."""
    faults: list[Fault] = []
    try:
        data = _plain(_parsed(arguments, called), (), faults)
        if not isinstance(data, dict):
            raise invalid(called, [((), f"must be a JSON object of named parameters, not {shown(data)}")])
        checked, misfits = _applied(spec, data)
        faults += misfits
    except RecursionError:
        raise invalid(called, [((), "are nested too deeply")]) from None
    if faults:
        raise invalid(called, faults)
    return checked


def _parsed(arguments: object, called: str) -> object:
    if not isinstance(arguments, str | bytes | bytearray):
        return {} if arguments is None else arguments
    try:
        text = (arguments if isinstance(arguments, str) else arguments.decode()).removeprefix("\ufeff")
        # Providers send no text at all for a call without arguments.
        return json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise invalid(called, [((), f"are not valid JSON ({error}); send one JSON object")]) from None


def _plain(value: object, path: tuple[str | int, ...], faults: list[Fault]) -> Any:
    """Copy a value as dicts and lists, which are the only containers that jsonschema knows."""
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            faults.append((path, "must have only strings as keys"))
        return {str(key): _plain(each, (*path, str(key)), faults) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, (*path, index), faults) for index, each in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        faults.append((path, f"must be a finite number, not {shown(value)}"))
    return value


def _applied(spec: ToolSpec, arguments: Json) -> tuple[Json, list[Fault]]:
    """Return the arguments to pass on, and their faults."""
    matcher = Matcher(_PATTERN_SECONDS)
    checked, faults = _judged(spec, arguments, matcher)
    if faults and matcher.has_guessed:
        # Under `not` or `oneOf`, it is the guess of a match that refuses a call.
        matcher.guess = False
        other, other_faults = _judged(spec, arguments, matcher)
        if not other_faults:
            return other, []
    return checked, faults


@per_tool
def _validator(spec: ToolSpec) -> Any:
    return validator_of(in_one_dialect(without_varying_limits(spec)), dialect_of(spec.input_schema))


def _judged(spec: ToolSpec, arguments: Json, matcher: Matcher) -> tuple[Json, list[Fault]]:
    try:
        validator = _validator(spec)
        with one_call(validator, matcher):
            checked = drop_strict_nulls(arguments, validator.schema, validator)
            return checked, [fault for error in validator.iter_errors(checked) for fault in explain(error)]
    except Unresolvable as error:
        raise ContractError(
            f"The schema of {spec.name!r} refers to {error.ref!r}, which is not in it, and nothing is fetched. "
            "Put that definition under $defs and build the package again."
        ) from None
    except (TypeError, AttributeError, ValueError, ArithmeticError, LookupError) as error:
        raise ContractError(
            f"The schema of {spec.name!r} cannot be applied ({error}). Run `toollint check` on its package."
        ) from error


def invalid(called: str, faults: list[Fault]) -> InvalidArguments:
    """Return the error that lists these faults for the model."""
    unique = list(dict.fromkeys(faults))
    lines = [f"- {path_text(path)}: {text}" if path else f"- the arguments {text}" for path, text in unique]
    if len(lines) > _MOST_FAULTS_SHOWN:
        lines[_MOST_FAULTS_SHOWN:] = [f"- and {len(lines) - _MOST_FAULTS_SHOWN} more"]
    return InvalidArguments("\n".join([f"Invalid arguments for {called}:", *lines, "Correct the call."]), unique)
