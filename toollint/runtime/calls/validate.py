"""Check a model's arguments against a tool's schema."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from jsonschema import ValidationError, validators
from referencing.exceptions import Unresolvable

from ..errors import ContractError, InvalidArguments
from ..schema import JSON_TYPES
from ..spec import Json, ToolSpec
from ..varying import without_varying_limits
from .faults import Fault, explain, path_text, shown
from .nulls import drop_strict_nulls
from .validators import dialect_of, validator_of

_MOST_FAULTS_SHOWN = 100
_PATTERN_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|\$", re.DOTALL)
# Python's `$` also matches before a final newline, and it spells a named group differently.
_IN_PYTHON = {"$": r"\Z", r"\z": r"\Z", "(?<": "(?P<"}


def validate(spec: ToolSpec, arguments: object, called: str) -> Json:
    """Return the arguments as plain data. `called` is the name by which the model knows the tool."""
    faults: list[Fault] = []
    try:
        data = _plain(_parsed(arguments, called), (), faults)
        if not isinstance(data, dict):
            raise _invalid(called, [((), f"must be a JSON object of named parameters, not {shown(data)}")])
        checked, misfits = _applied(spec, data)
        faults += misfits
    except RecursionError:
        raise _invalid(called, [((), "are nested too deeply")]) from None
    if faults:
        raise _invalid(called, faults)
    return checked


def _parsed(arguments: object, called: str) -> object:
    if not isinstance(arguments, str | bytes | bytearray):
        return {} if arguments is None else arguments
    try:
        text = (arguments if isinstance(arguments, str) else arguments.decode()).removeprefix("\ufeff")
        # Providers send no text at all for a call without arguments.
        return json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise _invalid(called, [((), f"are not valid JSON ({error}); send one JSON object")]) from None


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


def _without_strict_nulls(arguments: Json, schema: Json) -> Json:
    def without_patterns(node: Json) -> Json:
        return {key: value for key, value in node.items() if key != "pattern" or not isinstance(value, str)}

    try:
        kept: Json = drop_strict_nulls(arguments, schema)
    except re.error:  # The choice of a union's member met a pattern that `re` cannot read.
        kept = drop_strict_nulls(arguments, json.loads(json.dumps(schema), object_hook=without_patterns))
    return kept


def _applied(spec: ToolSpec, arguments: Json) -> tuple[Json, list[Fault]]:
    """Return the arguments to pass on, and their faults."""
    try:
        schema = without_varying_limits(spec)
        checked = _without_strict_nulls(arguments, schema)
        with validator_of(schema, _validator_class(dialect_of(schema))) as validator:
            return checked, [fault for error in validator.iter_errors(checked) for fault in explain(error)]
    except Unresolvable as error:
        raise ContractError(
            f"The schema of {spec.name!r} refers to {error.ref!r}, which is not in it, and nothing is fetched. "
            "Put that definition under $defs and build the package again."
        ) from None
    except (re.error, TypeError, AttributeError, ValueError, ArithmeticError, LookupError) as error:
        raise ContractError(
            f"The schema of {spec.name!r} cannot be applied ({error}). Run `toollint check` on its package."
        ) from error


def _invalid(called: str, faults: list[Fault]) -> InvalidArguments:
    unique = list(dict.fromkeys(faults))
    lines = [f"- {path_text(path)}: {text}" if path else f"- the arguments {text}" for path, text in unique]
    if len(lines) > _MOST_FAULTS_SHOWN:
        lines[_MOST_FAULTS_SHOWN:] = [f"- and {len(lines) - _MOST_FAULTS_SHOWN} more"]
    return InvalidArguments("\n".join([f"Invalid arguments for {called}:", *lines, "Correct the call."]), unique)


@cache
def _validator_class(base: Any) -> Any:
    keywords = {**base.VALIDATORS, "type": _type, "pattern": _pattern, "multipleOf": _multiple_of}
    lenient = {keyword: _unless_nullable(check) for keyword, check in keywords.items()}
    return validators.extend(base, lenient)  # type: ignore[no-untyped-call]


def _unless_nullable(check: Any) -> Any:
    """Honour `nullable`, by which smolagents, OpenAPI 3.0 and Gemini allow null."""

    def lenient(validator: Any, argument: Any, instance: Any, schema: Json) -> Any:
        if instance is None and schema.get("nullable") is True:
            return None
        return check(validator, argument, instance, schema)

    return lenient


def _type(validator: Any, types: Any, instance: Any, _schema: Json) -> Iterator[ValidationError]:
    """Check `type`, but accept any value for a framework's own type name, such as `audio` or `any`."""
    names = types if isinstance(types, list) else [types]
    if not any(name not in JSON_TYPES or validator.is_type(instance, name) for name in names):
        yield ValidationError("has the wrong type")


def _pattern(_validator: Any, pattern: str, instance: Any, _schema: Json) -> Iterator[ValidationError]:
    if isinstance(instance, str) and (compiled := _compiled(pattern)) and not compiled.search(instance):
        yield ValidationError("does not match")


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> re.Pattern[str] | None:
    r"""Return None for syntax that `re` lacks, such as `\p{L}`: refusing every call would be worse than no check."""
    if "[:" in pattern and re.search(r"\[:\^?[a-z]+:\]", pattern):
        return None  # `re` would misread a POSIX class rather than refuse it.
    spelled = pattern if "(?m" in pattern else _PATTERN_TOKEN.sub(lambda hit: _IN_PYTHON.get(hit[0], hit[0]), pattern)
    try:
        return re.compile(spelled)
    except re.error:
        return None


def _multiple_of(_validator: Any, step: float, instance: Any, _schema: Json) -> Iterator[ValidationError]:
    """Divide the numbers as they were written: in binary, 0.3 is no multiple of 0.1."""
    is_finite = type(instance) is int or (type(instance) is float and math.isfinite(instance))
    if is_finite and Fraction(str(instance)) % Fraction(str(step)):
        yield ValidationError("is not a multiple")
