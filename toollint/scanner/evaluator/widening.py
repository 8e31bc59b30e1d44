"""Make values unknown when code that was not fully followed, such as an endless loop, may have changed them."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.branches import refill
from toollint.scanner.evaluator.values import (
    SCALARS,
    SEQUENCES,
    Class,
    Container,
    Function,
    Gap,
    Instance,
    Member,
    Scope,
    Unknown,
    Value,
    alternatives,
    gap,
    maybe,
    one_of,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

MUTATORS = frozenset(
    {"add", "append", "extend", "insert", "setdefault", "update", "reverse", "sort"}
    | {"clear", "discard", "pop", "popitem", "remove", "__setitem__", "__delitem__"}
    | {"difference_update", "intersection_update", "symmetric_difference_update"}
)
_MAX_KEPT = 10_000
_Path = tuple[str, ...]
"""A name and the attributes that follow it."""


@dataclass
class _PathUses:
    read: set[_Path] = field(default_factory=set)
    assigned: set[_Path] = field(default_factory=set)
    mutated: set[_Path] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    """Names that are declared `global` or `nonlocal`."""


def spoil(machine: Machine, value: Value, cause: Unknown) -> None:
    """Mark a container as uncertain: it may have gained, lost or changed any item."""
    site = cause.site
    for container in alternatives(value):
        if not isinstance(container, dict | list | set):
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


def widened(value: Value, cause: Unknown) -> Value:
    """Return "this value or some other" for data. Functions, classes and framework objects are left as they are."""
    if not isinstance(value, (dict, Unknown, Member, *SCALARS, *SEQUENCES)):
        return value
    if any(isinstance(each, Unknown) for each in alternatives(value)):
        return value
    result = one_of([value, Unknown(cause.site, cause.reason)], cause, cause.site)
    return gap(cause, cause.site, result.options) if isinstance(value, Gap) else result


def before_any_turn(machine: Machine, loop: ast.AST, scope: Scope, cause: Unknown) -> None:
    """Forget the variables that a loop both reads and changes, so that one pass can stand for every iteration."""
    uses = _uses(loop)
    _forget(machine, uses.assigned & uses.read, uses.mutated & uses.read, scope, cause)


def after_giving_up(machine: Machine, node: ast.AST, scope: Scope, cause: Unknown) -> None:
    """Forget what a statement or a function, and the functions that it names, may have changed."""
    pending, seen = [(node, scope)], {node}
    while pending:
        node, scope = pending.pop()
        uses = _uses(node)
        step_cost.copied(len(uses.read))
        own = set()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            own = {path[0] for path in uses.assigned if len(path) == 1} - uses.shared
            own |= {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
        read, assigned, mutated = (
            {path for path in paths if path[0] not in own} for paths in (uses.read, uses.assigned, uses.mutated)
        )
        _forget(machine, assigned, mutated, scope, cause)
        for path in sorted(read):
            if isinstance(named := _holder(path, scope).get(path[-1]), Function) and named.node not in seen:
                seen.add(named.node)
                pending.append((named.node, named.scope))


def _forget(machine: Machine, assigned: set[_Path], mutated: set[_Path], scope: Scope, cause: Unknown) -> None:
    step_cost.visited(len(assigned) + len(mutated))
    for path in sorted(assigned | mutated):
        holder, name = _holder(path, scope), path[-1]
        if path in mutated:
            spoil(machine, holder.get(name), cause)
        if path in assigned and name in holder:
            machine.branches.changing(holder)[name] = widened(holder[name], cause)


def _holder(path: _Path, scope: Scope) -> dict[str, Value]:
    """Return the dict of names or attributes that holds the last part of a path."""
    scope = scope.rebinds.get(path[0], scope)
    while path[0] not in scope.names and scope.parent:
        scope = scope.parent
    names = scope.names
    for name in path[:-1]:
        names = owner.attrs if isinstance(owner := names.get(name), Instance | Class | Function) else {}
    return names


@lru_cache(maxsize=256)
def _uses(root: ast.AST) -> _PathUses:
    uses, only_changed = _PathUses(), set()
    for node in ast.walk(root):
        changed = None
        if isinstance(node, ast.Global | ast.Nonlocal):
            uses.shared.update(node.names)
        elif isinstance(node, ast.AugAssign) and (path := _path(node.target)):
            uses.read.add(path)
            uses.mutated.add(path)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript):
            uses.read.update(filter(None, [_path(node.target.value)]))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if isinstance(method := node.value.func, ast.Attribute) and method.attr in ("add", "append", "extend"):
                only_changed.add(method.value)
        elif isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
            only_changed.add(changed := node.value)
        elif isinstance(node, ast.Attribute) and node.attr in MUTATORS:
            changed = node.value
        elif isinstance(node, ast.Name | ast.Attribute) and node not in only_changed and (path := _path(node)):
            (uses.read if isinstance(node.ctx, ast.Load) else uses.assigned).add(path)
        if changed and (path := _path(changed)):
            uses.mutated.add(path)
    return uses


def _path(node: ast.AST) -> _Path:
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    return (node.id, *attributes) if isinstance(node, ast.Name) else ()
