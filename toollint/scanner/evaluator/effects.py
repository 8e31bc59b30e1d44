"""Make values unknown when code that the scanner does not follow may have changed them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import step_cost, widening
from toollint.scanner.evaluator.values import Bound, Function, Handle, Instance, Unknown, Value

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine


def escape(machine: Machine, values: Iterable[Value], cause: Unknown) -> None:
    """Spoil all that code which is not followed can reach from these values."""
    pending, seen = list(values), {}
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen[id(value)] = value
        step_cost.visited(2)
        if isinstance(value, Unknown):
            pending += value.options
        elif isinstance(value, dict | list | set | tuple):
            pending += value.values() if isinstance(value, dict) else value
            widening.spoil(machine, value, cause)
        elif isinstance(value, Instance):
            pending += [value.handle, *value.attrs.values()]
            attrs = machine.branches.changing(value.attrs)
            attrs.update({name: widening.widened(each, cause) for name, each in attrs.items()})
        elif isinstance(value, Bound):
            pending += [value.function, *value.args, *value.kwargs.values()]
        elif isinstance(value, Function):
            widening.after_giving_up(machine, value.node, value.scope, cause)
        elif isinstance(value, Handle):
            value.escape(cause)
