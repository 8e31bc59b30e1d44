"""Turn a table of settings into a dataclass, strictly, with a message for every mistake in it."""

import dataclasses
import difflib
import json
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar, get_origin

import cattrs
from cattrs.cols import mapping_structure_factory
from cattrs.gen import make_dict_structure_fn, override

from toollint.core.errors import InputError

_Table = TypeVar("_Table")
_Hook = Callable[[Any, Any], Any]


def structure_table(table: object, shape: type[_Table], *, file: str, key: str) -> _Table:
    """Return `table` as a `shape`, whose field names it spells with hyphens.

    A number field may give its bounds as `metadata={"range": (low, high)}`, a whole number its `"minimum"`, and an
    array of strings its `"choices"`.
    """
    try:
        return _converter().structure(table, shape)
    except (cattrs.BaseValidationError, ValueError) as error:
        raise InputError("\n".join(f"{file}: {mistake}" for mistake in _mistakes(error, key))) from error


def _mistakes(error: BaseException, key: str) -> Iterator[str]:
    if isinstance(error, cattrs.ClassValidationError):
        by_field, others = error.group_exceptions()
        for other in others:
            yield from _mistakes(other, key)
        for cause, field in by_field:
            yield from _mistakes(cause, f"{key}.{_spelled(field.name)}")
    elif isinstance(error, cattrs.IterableValidationError):
        for cause, item in error.group_exceptions()[0]:
            yield from _mistakes(cause, f"{key}[{json.dumps(item.index, ensure_ascii=False)}]")
    elif isinstance(error, cattrs.ForbiddenExtraKeysError):
        known = [_spelled(field.name) for field in dataclasses.fields(error.cl)]
        for unknown in sorted(error.extra_fields):
            nearest = difflib.get_close_matches(_spelled(unknown).lower(), known, n=1)
            advice = f"Did you mean '{nearest[0]}'?" if nearest else f"The settings are {', '.join(sorted(known))}."
            yield f"{key}.{unknown} is not a setting. {advice}"
    else:
        yield f"{key} {error}."


def _converter() -> cattrs.Converter:
    """Return a converter that never coerces: by default cattrs would read "src" as ("s", "r", "c")."""
    converter = cattrs.Converter()
    converter.register_structure_hook(str, _only((str,), "a string in quotes", lambda value, _: value))
    converter.register_structure_hook(bool, _only((bool,), "true or false", lambda value, _: value))
    converter.register_structure_hook(int, _only((int,), "a whole number", lambda value, _: value))
    converter.register_structure_hook(float, _only((int, float), "a number", lambda value, _: value))

    def array(shape: Any) -> _Hook:
        items = converter.get_structure_hook(list[shape.__args__[0]])
        return _only((list,), "an array in square brackets", lambda value, _: tuple(items(value, list)))

    def mapping(shape: Any) -> _Hook:
        return _only((dict,), "a table", mapping_structure_factory(shape, converter))

    def record(shape: Any) -> _Hook:
        overrides: dict[str, Any] = {
            field.name: override(rename=_spelled(field.name), struct_hook=_bounded(field.metadata))
            for field in dataclasses.fields(shape)
        }
        hook = make_dict_structure_fn(shape, converter, _cattrs_forbid_extra_keys=True, **overrides)
        return _only((dict,), "a table", hook)

    converter.register_structure_hook_factory(_is_a(tuple), array)
    converter.register_structure_hook_factory(_is_a(dict), mapping)
    converter.register_structure_hook_factory(dataclasses.is_dataclass, record)
    return converter


def _is_a(container: type) -> Callable[[object], bool]:
    return lambda shape: get_origin(shape) is container


def _only(kinds: tuple[type, ...], wanted: str, then: _Hook) -> _Hook:
    def hook(value: Any, shape: Any) -> Any:
        if type(value) not in kinds:
            raise ValueError(f"must be {wanted}, not {_quoted(value)}")
        return then(value, shape)

    return hook


def _bounded(metadata: Mapping[str, Any]) -> _Hook | None:
    if "choices" in metadata:
        return _only((list,), "an array in square brackets", lambda value, _: _chosen(value, metadata["choices"]))
    if "minimum" in metadata:
        return _only((int,), "a whole number", lambda value, _: _at_least(value, metadata["minimum"]))
    if "range" not in metadata:
        return None
    low, high = metadata["range"]

    def hook(value: Any, _: Any) -> float:
        if type(value) not in (int, float) or not low <= value <= high:
            raise ValueError(f"must be a number from {low} to {high}, not {_quoted(value)}")
        return float(value)

    return hook


def _chosen(values: list[object], choices: tuple[str, ...]) -> tuple[object, ...]:
    for value in values:
        if value not in choices:
            nearest = difflib.get_close_matches(str(value).lower(), choices, n=1)
            hint = f" (did you mean '{nearest[0]}'?)" if nearest else ""
            raise ValueError(f"cannot hold {_quoted(value)}{hint}. The choices are {', '.join(choices)}")
    return tuple(values)


def _at_least(value: int, minimum: int) -> int:
    if value < minimum:
        raise ValueError(f"must be {minimum} or more, not {value}")
    return value


def _spelled(name: str) -> str:
    return name.replace("_", "-")


def _quoted(value: object) -> str:
    # Only the start is encoded, since a dotted key can nest tables deeper than the stack.
    text = "".join(islice(json.JSONEncoder(ensure_ascii=False, default=str).iterencode(value), 61))
    return text if len(text) <= 60 else f"{text[:57]}..."
