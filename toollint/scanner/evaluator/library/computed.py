"""Functions of plain data. The real function is called, after a check that its result will not be too large."""

from __future__ import annotations

import inspect
import json
import re
import textwrap
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator import operators, step_cost, text
from toollint.scanner.evaluator.library.registry import models
from toollint.scanner.evaluator.plain_data import MAX_SIZE, checked, too_large, why_not_data
from toollint.scanner.evaluator.values import MISSING, Lazy, Site, Value

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_MAX_WIDTH = 1000
"""The largest indent or number of digits allowed, since these multiply the work."""


class _TooLargeError(Exception):
    pass


def _require(is_small: bool) -> None:
    if not is_small:
        raise _TooLargeError


def _on_data(function: Callable[..., Value], machine: Machine, site: Site, /, *args: Value, **kwargs: Value) -> Value:
    args = tuple(operators.items(each, site) if isinstance(each, Lazy) else each for each in args)
    if doubt := why_not_data([args, kwargs], site):
        return doubt
    try:
        result = checked(function(*args, **kwargs), site)
    except _TooLargeError:
        return too_large(site)
    return machine.branches.created(result) if function is _loads else result


def _round(number: float, ndigits: int | None = None) -> float:
    _require(abs(ndigits or 0) <= _MAX_WIDTH)
    return round(number, ndigits)


def _sum(values: Any, /, start: Any = 0) -> Any:
    if isinstance(start, list | tuple):  # Each addition copies the sum so far.
        step_cost.scanned(len(values) * (len(start) + sum(map(len, values))))
    return sum(values, start)


def _loads(s: str | bytes, *, strict: bool = True) -> Any:
    step_cost.copied(len(s))
    return json.loads(s, strict=strict)


def _dumps(obj: Value, *, indent: int | str | None = None, **options: Any) -> str:
    _require((len(indent) if isinstance(indent, str) else indent or 0) <= _MAX_WIDTH)
    pieces, size = [], 0
    for piece in json.JSONEncoder(indent=indent, **options).iterencode(obj):
        pieces.append(piece)
        _require((size := size + len(piece)) <= MAX_SIZE)
    return "".join(pieces)


def _by_line(function: Callable[[str], str], text: str) -> str:
    step_cost.visited(lines := text.count("\n"))
    step_cost.searched(lines, lines)
    return function(text)


def _indent(text: str, prefix: str) -> str:
    step_cost.visited(lines := len(text.splitlines()))
    _require(lines * len(prefix) <= MAX_SIZE)
    return textwrap.indent(text, prefix)


def _fill(text: str, width: int = 70, **options: Any) -> Value:
    wrapper = textwrap.TextWrapper(width, **options)
    indent = max(len(wrapper.initial_indent), len(wrapper.subsequent_indent))
    if indent >= width:  # On some Python versions, `fill` would loop forever.
        return MISSING
    size = len(text) + text.count("\t") * max(wrapper.tabsize, 0)
    _require(size * indent // (width - indent) <= MAX_SIZE)
    step_cost.visited(size)
    step_cost.searched(size, size // width)  # What is left of a long word is copied for each line.
    return wrapper.fill(text)


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{each.__name__: each for each in (abs, chr, float, int, max, min, ord)},
    "round": _round,
    "sum": _sum,
    "json.loads": _loads,
    "json.dumps": _dumps,
    "re.escape": re.escape,
    "inspect.cleandoc": partial(_by_line, inspect.cleandoc),
    "textwrap.dedent": partial(_by_line, textwrap.dedent),
    "textwrap.indent": _indent,
    "textwrap.fill": _fill,
}
for _name, _function in _FUNCTIONS.items():
    models(_name)(partial(_on_data, _function))

models("str")(lambda machine, site, value="": text.formatted(value, "s", "", site))
models("repr")(lambda machine, site, value: text.formatted(value, "r", "", site))
models("format")(lambda machine, site, value, spec="": text.formatted(value, None, spec, site))
