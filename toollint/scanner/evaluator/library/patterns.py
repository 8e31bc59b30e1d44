"""Run regular expressions on constants, unless the pattern's worst case would take too long."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toollint.core.backports import ignoring_warnings, re_compiler, re_parser
from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.library.registry import models
from toollint.scanner.evaluator.plain_data import checked, why_not_data
from toollint.scanner.evaluator.values import Call, External, Site, Subscript, Unknown, Value

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

MAX_COMPARISONS = 200_000_000
_FLAGS = {f"re.{name}": int(flag) for name, flag in re.RegexFlag.__members__.items() if name != "DEBUG"}
_ONE_CHARACTER = ("ANY", "IN", "LITERAL", "NOT_LITERAL")
_Use = Callable[[re.Pattern[str]], Value]


def _ways(parsed: Any, text: str, has_own_flags: bool = False) -> int:
    """Return at most how many ways there are to try a pattern at one position."""
    ways = 1
    for kind, details in parsed:
        if kind.name == "BRANCH":
            ways *= sum(_ways(each, text, has_own_flags) for each in details[1])
        elif kind.name == "SUBPATTERN":
            ways *= _ways(details[3], text, has_own_flags or any(details[1:3]))
        elif kind.name in ("ASSERT", "ASSERT_NOT"):
            ways *= _ways(details[1], text, has_own_flags)
        elif kind.name.endswith("_REPEAT"):
            least, most, body = details
            ways *= _repeated(least, most, body, text, has_own_flags)
        elif kind.name not in (*_ONE_CHARACTER, "AT"):
            ways *= len(text) + 1 if kind.name == "GROUPREF" else MAX_COMPARISONS
        ways = min(ways, MAX_COMPARISONS)
    return ways


def _repeated(least: int, most: int, body: Any, text: str, has_own_flags: bool) -> int:
    turns = min(most, max(len(text), least))
    if len(body) == 1 and body[0][0].name in _ONE_CHARACTER and not has_own_flags:
        step_cost.visited(100 + len(text) // 4)
        once_or_more: Any = (1, re_parser.MAXREPEAT, body)  # The type stubs lack this shape.
        run = re_parser.SubPattern(body.state, [(re_parser.MAX_REPEAT, once_or_more)])
        turns = min(most, max((len(each[0]) for each in re_compiler.compile(run).finditer(text)), default=0))
    return int((turns + 1) * _ways(body, text, has_own_flags) ** min(turns, MAX_COMPARISONS.bit_length()))


def _flags(value: Value) -> Value:
    if isinstance(value, Subscript) and value.is_operator:
        one, other = map(_flags, value.args)
        return one | other if isinstance(one, int) and isinstance(other, int) else value
    return _FLAGS.get(value.name, value) if isinstance(value, External) else value


def _compiled_from(pattern: Value, flags: Value = 0) -> tuple[Value, Value]:
    return pattern, flags


def _run(pattern: Value, flags: Value, string: Value, others: list[Value], use: _Use, site: Site) -> Value:
    if isinstance(pattern, Call) and pattern.name == "re.compile" and flags == 0:
        pattern, flags = _compiled_from(*pattern.args, **pattern.kwargs)
    flags = _flags(flags)
    if doubt := why_not_data([pattern, flags, string, others], site):
        return doubt
    if not isinstance(pattern, str) or not isinstance(string, str) or not isinstance(flags, int) or flags & re.DEBUG:
        return Unknown(site)
    step_cost.visited(20 * len(pattern))
    try:
        with ignoring_warnings():
            comparisons = (len(string) + 1) * len(pattern) * _ways(re_parser.parse(pattern, flags), string)
            if comparisons >= MAX_COMPARISONS:
                return Unknown(site, "has a pattern that may backtrack for too long")
            step_cost.scanned(comparisons // 32)
            return checked(use(re.compile(pattern, flags)), site)
    except re.error:
        return Unknown(site, "raises an error")


@models("re.sub")
def _sub(
    machine: Machine, site: Site, pattern: Value, repl: Value, string: Value, count: Value = 0, flags: Value = 0
) -> Value:
    if not (isinstance(repl, str) and isinstance(string, str) and isinstance(count, int)):
        return why_not_data([repl, string, count], site) or Unknown(site)

    def expand(found: re.Match[str]) -> str:
        step_cost.visited(2 + len(repl) // 8)
        step_cost.scanned(repl.count("\\") * max(end - start for start, end in found.regs))
        return found.expand(repl)

    return _run(pattern, flags, string, [repl, count], lambda real: real.sub(expand, string, count), site)


@models("re.split")
def _split(machine: Machine, site: Site, pattern: Value, string: Value, maxsplit: Value = 0, flags: Value = 0) -> Value:
    if not (isinstance(string, str) and isinstance(maxsplit, int)):
        return why_not_data([string, maxsplit], site) or Unknown(site)
    parts = _run(pattern, flags, string, [maxsplit], lambda real: real.split(string, maxsplit), site)
    return machine.branches.created(parts)
