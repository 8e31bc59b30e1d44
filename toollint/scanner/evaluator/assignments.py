"""Statements that bind, rebind or delete names, attributes and items."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator import arithmetic, attributes, effects, operators, widening
from toollint.scanner.evaluator.branches import refill
from toollint.scanner.evaluator.values import (
    MISSING,
    Class,
    Part,
    Scope,
    Site,
    Undefined,
    Unknown,
    Value,
    alternatives,
    as_unknown,
    either,
    gap_in,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_IN_PLACE: dict[tuple[type, type], str] = {
    (list, ast.Add): "extend",
    (dict, ast.BitOr): "update",
    (set, ast.BitOr): "update",
}


def assign(machine: Machine, target: ast.expr, value: Value, scope: Scope) -> None:
    site = Site(target, scope.module)
    if isinstance(target, ast.Name):
        machine.bind(target.id, value, scope)
        if scope.parent is None:
            scope.module.assignments[target.id] = site
    elif isinstance(target, ast.Attribute):
        attributes.store(machine, machine.evaluate(target.value, scope), target.attr, value, site)
    elif isinstance(target, ast.Subscript):
        container, key = machine.evaluate(target.value, scope), machine.evaluate(target.slice, scope)
        operators.store_item(machine, container, key, value, site)
    elif isinstance(target, ast.Starred):
        assign(machine, target.value, value, scope)
    elif isinstance(target, (ast.Tuple, ast.List)):
        for part, item in zip(target.elts, _unpack(machine, target.elts, value, site), strict=True):
            assign(machine, part, item, scope)


def _unpack(machine: Machine, targets: list[ast.expr], value: Value, site: Site) -> list[Value]:
    if not gap_in(items := operators.items(value, site)):
        star = next((index for index, part in enumerate(targets) if isinstance(part, ast.Starred)), None)
        if star is not None and (end := len(items) - (len(targets) - star - 1)) >= star:
            items[star:end] = [machine.branches.created(items[star:end])]
        if len(items) == len(targets):
            return items
    machine.branches.may_raise()
    return [value if isinstance(value, Part) else as_unknown(value, site) for _ in targets]


def _assign(machine: Machine, node: ast.Assign, scope: Scope) -> None:
    value = machine.evaluate(node.value, scope)
    for target in node.targets:
        assign(machine, target, value, scope)


def _annotated_assign(machine: Machine, node: ast.AnnAssign, scope: Scope) -> None:
    if isinstance(scope.owner, Class) and isinstance(node.target, ast.Name):
        scope.owner.annotations[node.target.id] = node
    if node.value:
        assign(machine, node.target, machine.evaluate(node.value, scope), scope)


def _augmented_assign(machine: Machine, node: ast.AugAssign, scope: Scope) -> None:
    site = Site(node, scope.module)
    old, operand = machine.evaluate(node.target, scope), machine.evaluate(node.value, scope)
    if method := _IN_PLACE.get((type(old), type(node.op))):
        machine.call(machine.attribute(old, method, site), [operand], {}, site)
        return
    if (own := arithmetic.overloaded(node.op, old, operand, site, is_in_place=True)) is not MISSING:
        assign(machine, node.target, own, scope)
        return
    new = arithmetic.binary(machine, node.op, old, operand, scope, site)
    if isinstance(old, (list, set)) and type(new) is type(old):
        refill(machine.branches.changing(old), new)
        return
    if isinstance(new, Unknown):
        machine.branches.may_raise()
    widening.spoil(machine, old, as_unknown(old, site))
    shared = [each for each in alternatives(old) if isinstance(each, (list, set, dict))]
    assign(machine, node.target, either([*shared, new], site) if shared else new, scope)


def _delete(machine: Machine, node: ast.Delete | ast.Tuple | ast.List, scope: Scope) -> None:
    for target in node.targets if isinstance(node, ast.Delete) else node.elts:
        site = Site(target, scope.module)
        if isinstance(target, ast.Subscript):
            owner, key = machine.evaluate(target.value, scope), machine.evaluate(target.slice, scope)
            name = "pop" if isinstance(owner, (dict, list)) and not isinstance(key, slice) else "__delitem__"
            if isinstance(method := machine.attribute(owner, name, site), Unknown):
                effects.call_on(machine, owner, name, site)
            if isinstance(machine.call(method, [key], {}, site), Unknown):
                machine.branches.may_raise()
        elif isinstance(target, (ast.Tuple, ast.List)):
            _delete(machine, target, scope)
        elif isinstance(target, ast.Name):
            machine.branches.changing(scope.rebinds.get(target.id, scope).names).pop(target.id, None)
        else:
            assign(machine, target, Undefined(site, "is deleted"), scope)


def _global(machine: Machine, node: ast.Global, scope: Scope) -> None:
    scope.rebinds.update(dict.fromkeys(node.names, scope.module.scope))


def _nonlocal(machine: Machine, node: ast.Nonlocal, scope: Scope) -> None:
    for name in node.names:
        outer = scope.parent
        while outer and name not in outer.names:
            outer = outer.parent
        scope.rebinds[name] = outer or scope


HANDLERS: dict[type, Callable[[Machine, Any, Scope], None]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _annotated_assign,
    ast.AugAssign: _augmented_assign,
    ast.Delete: _delete,
    ast.Global: _global,
    ast.Nonlocal: _nonlocal,
}
