"""Judge a call's arguments against its tool's schema, and against the values that a test message expects."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from toollint.runtime import ToolSpec
from toollint.runtime.calls.faults import Fault, path_text, shown
from toollint.runtime.calls.validate import validate
from toollint.runtime.errors import ContractError, InvalidArguments, suggestion
from toollint.runtime.patterns.matching import Matcher
from toollint.runtime.schema import IN_PLACE, TESTS, Schema, follow_pointer, pointer_to, reached, under
from toollint.runtime.spec import Json

_Path = tuple[str | int, ...]
_SAME_VALUE = sorted(IN_PLACE - TESTS)
_OTHER_KEYS = ("additionalProperties", "unevaluatedProperties")
_PATTERN_SECONDS = 0.5


@dataclass(frozen=True)
class ArgumentFault:
    tool: str
    parameter: str | None
    """A path such as `stops[].name`, or None for the arguments as a whole."""
    problem: str

    @property
    def text(self) -> str:
        return f"{self.parameter or 'the arguments'} {self.problem}"


def argument_faults(tool: ToolSpec, sent: str, expected: Json | None = None) -> list[ArgumentFault] | None:
    """Return the first fault of each parameter in a call's JSON text, or None if the schema cannot be applied."""
    try:
        faults = _schema_faults(tool, sent)
    except ContractError:
        return None
    with suppress(ValueError, RecursionError):  # The validator has reported both.
        if isinstance(arguments := json.loads(sent.strip() or "{}"), dict):
            root, expected = tool.input_schema, expected or {}
            faults += _undeclared_parameters(
                root, {name: arguments[name] for name in arguments if name not in expected}
            )
            faults += _undeclared_below(root, [root], arguments, ())
            faults += _differences(root, [root], arguments, expected, ())
    return _by_parameter(tool, faults)


def impossible_values(tool: ToolSpec, expected: Json) -> list[ArgumentFault]:
    """Return what no valid call could have, among the values that a message expects. Those need not be complete."""
    root, faults = tool.input_schema, []
    with suppress(ContractError, RecursionError):
        for path, problem in _schema_faults(tool, expected):
            with suppress(LookupError):
                if not isinstance(follow_pointer(expected, pointer_to(path)), dict | list):
                    faults.append((path, problem))
        if not _is_free_form(_parts(root, [root])):
            faults += _undeclared_parameters(root, expected)
        faults += _undeclared_below(root, [root], expected, ())
    return _by_parameter(tool, faults)


def _schema_faults(tool: ToolSpec, arguments: object) -> list[Fault]:
    try:
        validate(tool, arguments, tool.name)
    except InvalidArguments as error:
        return error.faults
    return []


def _by_parameter(tool: ToolSpec, faults: Sequence[Fault]) -> list[ArgumentFault]:
    problems: dict[str | None, str] = {}
    for path, problem in faults:
        name = path_text(0 if isinstance(step, int) else step for step in path).replace("[0]", "[]")
        problems.setdefault(name or None, problem)
    return [ArgumentFault(tool.name, name, problem) for name, problem in problems.items()]


def _undeclared_parameters(root: Schema, arguments: Json) -> Iterator[Fault]:
    """Many frameworks leave every tool open to other keys, so only a schema for their values invites them."""
    parts = _parts(root, [root])
    if not any(isinstance(schema, Mapping) and schema for part in parts for schema in map(part.get, _OTHER_KEYS)):
        yield from _undeclared(parts, arguments, ())


def _undeclared_below(root: Schema, schemas: list[Any], value: object, path: _Path) -> Iterator[Fault]:
    parts = _parts(root, schemas)
    if isinstance(value, list):
        items = [item for part in parts for item in under(part, ("items", "prefixItems"))]
        for index, item in enumerate(value):
            yield from _undeclared_below(root, items, item, (*path, index))
    elif isinstance(value, dict):
        if path and not _is_free_form(parts):
            yield from _undeclared(parts, value, path)
        for name, item in value.items():
            yield from _undeclared_below(root, _schemas_of(name, parts), item, (*path, name))


def _undeclared(parts: Sequence[Schema], value: Json, path: _Path) -> Iterator[Fault]:
    known = [name for part in parts for name in _table(part, "properties")]
    known += [name for part in parts if isinstance(part.get("required"), list) for name in map(str, part["required"])]
    patterns = [pattern for part in parts for pattern in _table(part, "patternProperties")]
    matcher = Matcher(_PATTERN_SECONDS)
    for name in value:
        if name not in known and not any(matcher.matches(pattern, name) for pattern in patterns):
            yield (*path, name), f"is not a parameter.{suggestion(name, known)}"


def _is_free_form(parts: Sequence[Schema]) -> bool:
    """Tell whether an object is meant to take any key: it says so, or one of its forms names none."""
    forms = [part for part in parts if "object" in str(part.get("type", "object")) and IN_PLACE.isdisjoint(part)]
    names_none = any("properties" not in part for part in forms) or not any(_table(it, "properties") for it in parts)
    return names_none or any(part.get(keyword, False) is not False for part in parts for keyword in _OTHER_KEYS)


def _differences(root: Schema, schemas: list[Any], value: object, expected: object, path: _Path) -> Iterator[Fault]:
    parts = _parts(root, schemas)
    if isinstance(value, dict) and isinstance(expected, dict):
        for name, wanted in expected.items():
            own, at = _schemas_of(name, parts), (*path, name)
            if name in value:
                yield from _differences(root, own, value[name], wanted, at)
            elif wanted is not None:
                default = next((part["default"] for part in _parts(root, own) if "default" in part), None)
                if any(_differences(root, own, default, wanted, at)):
                    yield at, f"should be {shown(wanted)}, but is missing"
    elif isinstance(value, list) and isinstance(expected, list) and len(value) == len(expected):
        items = [item for part in parts for item in under(part, ("items",))]
        for index, (item, wanted) in enumerate(zip(value, expected, strict=True)):
            yield from _differences(root, items, item, wanted, (*path, index))
    elif value != expected or isinstance(value, bool) != isinstance(expected, bool):  # Python has True == 1.
        yield path, f"should be {'left out' if expected is None else shown(expected)}, not {shown(value)}"


def _parts(root: Schema, schemas: list[Any]) -> list[Schema]:
    """Return every schema that may describe one value."""
    return list(reached(root, schemas, _SAME_VALUE))


def _schemas_of(name: str, parts: Sequence[Schema]) -> list[Any]:
    declared = [part["properties"][name] for part in parts if name in _table(part, "properties")]
    return declared or [schema for part in parts for schema in under(part, _OTHER_KEYS)]


def _table(part: Schema, keyword: str) -> Mapping[str, Any]:
    table = part.get(keyword)
    return table if isinstance(table, Mapping) else {}
