"""Binary operators and comparisons over values that may be partly unknown."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import effects, iterators, step_cost, text
from toollint.scanner.evaluator.operators import FAILURES, generic, is_key, items, special, unmodelled, update
from toollint.scanner.evaluator.plain_data import MAX_BITS, MAX_SIZE, too_large, why_not_data
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALARS,
    SEQUENCES,
    Call,
    Class,
    External,
    Function,
    Gap,
    Instance,
    Member,
    OneShot,
    Scope,
    Site,
    Subscript,
    Unknown,
    Value,
    alternatives,
    as_unknown,
    same,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

UNION = External("typing.Union")
_DECLINED = External("builtins.NotImplemented")
_PLAIN_KEYS = frozenset(SCALARS)
_OPERATIONS: dict[type, Callable[[Value, Value], Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.BitXor: operator.xor,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def overloaded(op: ast.operator, left: Value, right: Value, site: Site, *, is_in_place: bool = False) -> Value:
    """Call the package's own method for an operator. Return `MISSING` unless it is certain which one Python calls."""
    if not isinstance(left, (Instance, Function)):
        return MISSING
    name = _OPERATIONS.get(type(op), operator.matmul).__name__.rstrip("_")
    prefixes = ("i", "") if is_in_place else ("",)
    if isinstance(right, Instance) and right.cls.defines(f"__r{name}__"):
        return special(right, f"__r{name}__", [left], site) if isinstance(left, Function) else MISSING
    for prefix in prefixes if isinstance(left, Instance) and left.cls.is_closed else ():
        if (result := special(left, f"__{prefix}{name}__", [right], site)) is not MISSING:
            return MISSING if _DECLINED in alternatives(result) else result
    return MISSING


def binary(machine: Machine, op: ast.operator, left: Value, right: Value, scope: Scope, site: Site) -> Value:
    if (own := overloaded(op, left, right, site)) is not MISSING:
        return own
    if isinstance(left, Instance) or (isinstance(right, Instance) and not isinstance(left, str)):
        return unmodelled(left, site, right) if isinstance(left, Instance) else unmodelled(right, site, left)
    is_type = any(isinstance(side, (External, Class, Subscript, Call)) for side in (left, right))
    if isinstance(op, ast.BitOr) and is_type and not any(isinstance(side, (dict, set, int)) for side in (left, right)):
        return generic(UNION, (left, right), scope, site, is_operator=True)
    if isinstance(op, ast.Mod) and isinstance(left, str) and isinstance(right, Member):
        right = (right,)  # `%s` shows most members by name, so the value cannot take the member's place.
    left, right = (side.value if isinstance(side, Member) and side.is_its_value else side for side in (left, right))
    if isinstance(op, ast.Add) and any(isinstance(side, (list, tuple)) for side in (left, right)):
        joined = items(left, site) + items(right, site)
        if len(joined) > MAX_SIZE:
            return too_large(site)
        return machine.branches.created(joined) if list in (type(left), type(right)) else tuple(joined)
    if isinstance(op, ast.BitOr) and isinstance(left, dict):
        step_cost.copied(len(left))
        return machine.branches.created(update(dict(left), right, site))
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return text.percent(left, right, site)
    if doubt := why_not_data([left, right], site):
        return doubt
    if _is_too_large(op, left, right) or (isinstance(op, ast.Mod) and isinstance(left, bytes)):
        return too_large(site)
    try:
        result: Value = _OPERATIONS[type(op)](left, right)
    except FAILURES:
        return Unknown(site, "raises an error")
    if isinstance(result, (str, bytes, list, tuple)):
        (step_cost.copied if isinstance(result, (list, tuple)) else step_cost.scanned)(len(result))
    return Unknown(site) if isinstance(result, complex) else machine.branches.created(result)


def _is_too_large(op: ast.operator, left: Value, right: Value) -> bool:
    numbers = [side for side in (left, right) if isinstance(side, int)]
    sizes = [len(side) for side in (left, right) if isinstance(side, (str, bytes, list, tuple))]
    if sizes:
        return (sizes[0] * numbers[0] if numbers and isinstance(op, ast.Mult) else sum(sizes)) > MAX_SIZE
    if len(numbers) == 2 and isinstance(op, (ast.Pow, ast.LShift)):
        return numbers[1] * (numbers[0].bit_length() if isinstance(op, ast.Pow) else 1) > MAX_BITS
    return any(number.bit_length() > MAX_BITS for number in numbers)


def compare(op: ast.cmpop, left: Value, right: Value, site: Site) -> Value:
    if isinstance(op, (ast.In, ast.NotIn)):
        found = _contains(right, left, site)
        return found is isinstance(op, ast.In) if isinstance(found, bool) else found
    if isinstance(op, (ast.Is, ast.IsNot)):
        verdicts = {_is(one, other) for one in alternatives(left) for other in alternatives(right)}
        if len(verdicts) == 1 and None not in verdicts and not any(isinstance(side, Gap) for side in (left, right)):
            return verdicts.pop() is isinstance(op, ast.Is)
        return as_unknown(left, site)
    if doubt := why_not_data([left, right], site):
        return doubt
    try:
        return _OPERATIONS[type(op)](left, right)
    except FAILURES:
        return Unknown(site, "raises an error")


def _is(one: Value, other: Value) -> bool | None:
    if same(one, other):
        return True
    for side, opposite in ((one, other), (other, one)):
        # Calling a class gives an instance, and an import gives something: neither is None.
        makes_object = isinstance(side, Call) and side.name.rpartition(".")[2][:1].isupper()
        is_sentinel = isinstance(side, Call) and side.name == "builtins.object"
        if isinstance(side, External) and not side.is_definition and isinstance(opposite, (Member, *SCALARS)):
            return None
        if isinstance(side, Unknown) or (
            isinstance(side, Call) and not is_sentinel and not (makes_object and opposite is None)
        ):
            return None
    return False


def _contains(container: Value, wanted: Value, site: Site) -> Value:
    if isinstance(container, str) and isinstance(wanted, str):
        step_cost.scanned(len(container))
        return wanted in container
    if not isinstance(container, (dict, *SEQUENCES)):
        effects.run_hooks([container], site)
        return as_unknown(container, site)
    if isinstance(container, OneShot):
        return _contains(iterators.read_partly(container, site), wanted, site)
    if not container:
        return False
    if not is_key(wanted):
        return as_unknown(wanted, site)
    if isinstance(container, (list, tuple)):
        step_cost.searched(len(container), len(wanted) if isinstance(wanted, str) else 0)
    if wanted in container:
        entry = container[wanted] if isinstance(container, dict) else None
        return as_unknown(entry, site) if isinstance(entry, Gap) else True
    step_cost.scanned(len(container))
    if _PLAIN_KEYS.issuperset(map(type, container)):
        return False
    step_cost.visited(len(container))
    unsure = (each for each in container if not is_key(each) and not isinstance(each, (list, dict, set)))
    return next((as_unknown(each, site) for each in unsure), False)
