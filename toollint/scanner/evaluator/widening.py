"""Make values unknown when code that was not fully followed, such as an endless loop, may have changed them."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.branches import refill
from toollint.scanner.evaluator.uses import ITEM, uses_of
from toollint.scanner.evaluator.values import (
    SCALARS,
    SEQUENCES,
    Class,
    Container,
    Function,
    Gap,
    Instance,
    Keywords,
    Member,
    Module,
    Part,
    Scope,
    Unknown,
    Value,
    alternatives,
    gap,
    maybe,
    namespace,
    one_of,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_MAX_KEPT = 10_000
_DATA = (dict, Unknown, Member, *SCALARS, *SEQUENCES)


def spoil(machine: Machine, value: Value, cause: Unknown) -> None:
    """Mark a container or an object as uncertain: it may have gained, lost or changed any item or attribute."""
    site = cause.site
    for container in alternatives(value):
        if isinstance(container, (Instance, Class, Module)):
            _spoil_attributes(machine, container, cause)
        if isinstance(container, Part):
            container.whole.escape(cause)
        if not isinstance(container, (dict, list, set)):
            continue
        step_cost.visited(len(container))
        content: Container
        if isinstance(container, dict):
            content = {key: maybe(widened(each, cause), cause, site) for key, each in container.items()}
            if not any(isinstance(key, Gap) and key.given == cause.given for key in content):
                content[gap(cause, site)] = gap(cause, site)
        else:
            content = [maybe(each, cause, site) for each in container] if len(container) <= _MAX_KEPT else []
            if all(each.options or each.given != cause.given for each in content):
                content.append(gap(cause, site))
        if content != container:
            refill(machine.branches.changing(container), content)


def _spoil_attributes(machine: Machine, owner: Instance | Class | Module, cause: Unknown) -> None:
    names = machine.branches.changing(namespace(owner))
    if (
        isinstance(owner, Instance)
        and names is not owner.cls.attrs
        and not any(isinstance(name, Gap) for name in names)
    ):
        inherited = {name: owner.cls.find(name) for base in owner.cls.own_lineage for name in base.attrs}
        names |= {name: each for name, each in inherited.items() if name not in names and isinstance(each, _DATA)}
        names[gap(cause, cause.site)] = gap(cause, cause.site)
    step_cost.visited(len(names))
    for name in [each for each in names if isinstance(each, str) and each[:2] != "__"]:
        widen_entry(machine, names, name, cause)


def widen_entry(machine: Machine, names: Keywords, name: str, cause: Unknown) -> None:
    if name in names and (wider := widened(names[name], cause)) is not names[name]:
        machine.branches.changing(names)[name] = wider


def widened(value: Value, cause: Unknown) -> Value:
    """Return "this value or some other" for data. Functions, classes and framework objects are left as they are."""
    if type(value) is Function or (type(value) is Unknown and not value.options) or not isinstance(value, _DATA):
        return value
    if any(isinstance(each, Unknown) for each in alternatives(value)):
        return value
    result = one_of([value, Unknown(cause.site, cause.reason)], cause, cause.site)
    return gap(cause, cause.site, result.options) if isinstance(value, Gap) else result


def before_any_turn(machine: Machine, loop: Sequence[ast.AST], scope: Scope, cause: Unknown) -> None:
    """Forget the variables that a loop both reads and changes, so that one pass can stand for every iteration."""
    uses = uses_of(*loop)
    step_cost.visited(len(uses.assigned) + len(uses.mutated))
    for path in uses.assigned | uses.mutated:
        if path not in uses.read or ITEM in path:
            continue
        names = scope.holder(path[0])
        for name in path[:-1]:
            names = namespace(owner) if isinstance(owner := names.get(name), (Instance, Class, Function)) else {}
        if path in uses.mutated and not isinstance(changed := names.get(path[-1]), (Instance, Class, Module)):
            spoil(machine, changed, cause)
        if path in uses.assigned:
            widen_entry(machine, names, path[-1], cause)
