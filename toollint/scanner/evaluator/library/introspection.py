"""Functions with which a program looks at its own objects, modules and surroundings."""

from __future__ import annotations

import ast
import inspect
from functools import partial
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import attributes, step_cost, widening
from toollint.scanner.evaluator.library.containers import kept
from toollint.scanner.evaluator.library.registry import models
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALARS,
    SEQUENCES,
    Bound,
    Call,
    Class,
    External,
    Function,
    Handle,
    Instance,
    Lazy,
    Member,
    Module,
    Native,
    Part,
    Site,
    Subscript,
    Undefined,
    Unknown,
    Value,
    alternatives,
    as_unknown,
    gap_in,
    origin,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_OF_A_FUNCTION_OR_TOOL = ("__name__", "__call__", "name", "description")
"""Attributes that tell a function from a tool object."""

models("typing.cast")(lambda machine, site, kind, value: value)
models("os.getenv", "os.environ.get")(lambda machine, site, *_, **__: Unknown(site, "is read from the environment"))
models("sys.exit", "os._exit", "exit", "quit")(lambda machine, site, *_: machine.branches.exits())
models("vars")(lambda machine, site, owner: machine.attribute(owner, "__dict__", site))
models("globals")(lambda machine, site: site.module.scope.names)


@models("getattr")
def _get_attribute(machine: Machine, site: Site, owner: Value, name: Value, default: Value = MISSING) -> Value:
    if not isinstance(name, str):
        return as_unknown(name, site)
    if default is not MISSING and name in _OF_A_FUNCTION_OR_TOOL:
        machine.host.note_probe(owner, site)
    value = attributes.find(machine, owner, name, site)
    return default if value is MISSING or (isinstance(value, Undefined) and default is not MISSING) else value


@models("hasattr")
def _has_attribute(machine: Machine, site: Site, owner: Value, name: str) -> Value:
    if name in _OF_A_FUNCTION_OR_TOOL:
        machine.host.note_probe(owner, site)
    value = attributes.find(machine, owner, name, site) if isinstance(name, str) else Unknown(site)
    return Unknown(site) if isinstance(value, Unknown | External) else value is not MISSING


@models("setattr", "builtins.object.__setattr__")
def _set_attribute(machine: Machine, site: Site, owner: Value, name: Value, value: Value) -> None:
    if isinstance(name, str):
        attributes.store(machine, owner, name, value, site)
    elif isinstance(owner, Handle):
        owner.escape(as_unknown(name, site))
    else:
        widening.spoil(machine, owner.kwargs if isinstance(owner, Call) else owner, as_unknown(name, site))


models("delattr")(lambda machine, site, owner, name: _set_attribute(machine, site, owner, name, Undefined(site)))


@models("callable")
def _callable(machine: Machine, site: Site, value: Value) -> Value:
    machine.host.note_probe(value, site)
    if isinstance(value, (dict, *SCALARS, *SEQUENCES)):
        return False
    return all(isinstance(each, Function | Bound | Class | Native) for each in alternatives(value)) or Unknown(site)


@models("type")
def _type(machine: Machine, site: Site, value: Value) -> Value:
    if isinstance(value, Instance | Member):
        return value.cls
    if isinstance(value, Handle):
        return Part(site, value)
    if isinstance(value, Lazy):
        return Unknown(site)
    return External(f"builtins.{type(value).__name__}") if isinstance(value, (dict, *SCALARS, *SEQUENCES)) else MISSING


@models("isinstance")
def _is_instance(machine: Machine, site: Site, value: Value, kinds: Value) -> Value:
    def is_one(kind: Value) -> bool | None:
        if isinstance(kind, tuple | Subscript):
            step_cost.visited(2 * len(members := kind if isinstance(kind, tuple) else kind.args))
            verdicts = [is_one(each) for each in members]
            return True if True in verdicts else None if None in verdicts else False
        if isinstance(kind, Class) and _decides_its_instances(kind):
            return (isinstance(value, (Instance, Member)) and kind in value.cls.lineage) or None
        is_builtin = isinstance(kind, External) and kind.name.startswith("builtins.")
        if isinstance(value, Instance | Member):
            is_decided = isinstance(kind, Class) or (
                is_builtin and len(value.cls.lineage) == len(value.cls.own_lineage)
            )
            return kind in [*value.cls.lineage, External("builtins.object")] or (False if is_decided else None)
        if isinstance(value, (dict, *SCALARS, *SEQUENCES, Function, Bound)) and (is_builtin or isinstance(kind, Class)):
            return kind in [External(f"builtins.{each.__name__}") for each in type(value).__mro__]
        return None

    verdict = None if isinstance(value, Lazy) else is_one(kinds)
    return as_unknown(value, site) if verdict is None else verdict


def _decides_its_instances(cls: Class) -> bool:
    is_protocol = External("typing.Protocol") in map(origin, cls.bases)
    has_check = isinstance(cls.metaclass, Class) and cls.metaclass.defines("__instancecheck__", "__subclasscheck__")
    return is_protocol or has_check or cls.defines("__subclasshook__")


@models("inspect.iscoroutinefunction", "asyncio.iscoroutinefunction")
def _is_coroutine(machine: Machine, site: Site, value: Value) -> Value:
    while isinstance(value, Bound):
        value = value.function
    return isinstance(value.node, ast.AsyncFunctionDef) if isinstance(value, Function) else as_unknown(value, site)


@models("inspect.getdoc")
def _get_doc(machine: Machine, site: Site, value: Value) -> Value:
    doc = machine.attribute(value, "__doc__", site)
    function = value.function if isinstance(value, Bound) else value
    cls = function.scope.owner if isinstance(function, Function) else getattr(value, "cls", value)
    if doc is None and isinstance(cls, Class) and cls.bases:
        return Unknown(site, "may inherit a docstring")
    return inspect.cleandoc(doc) if isinstance(doc, str) else doc


@models("typing.get_args")
def _get_args(machine: Machine, site: Site, value: Value) -> Value:
    if not isinstance(value, Subscript) or value.base != External("typing.Literal"):
        return MISSING
    nested = [_get_args(machine, site, each) if isinstance(each, Subscript) else (each,) for each in value.args]
    flat = {(type(each), each): each for part in nested if isinstance(part, tuple) for each in part}
    return MISSING if MISSING in nested else tuple(flat.values())


@models("dir")
def _names(machine: Machine, site: Site, owner: Value) -> Value:
    """Return what `dir` does, without the special names that every object has."""
    if isinstance(owner, Module) and not owner.scope.stars:
        tables = [owner.scope.names]
    elif isinstance(owner, Instance | Class):
        cls = owner if isinstance(owner, Class) else owner.cls
        if not cls.is_closed:
            return MISSING
        tables = [owner.attrs, *(each.attrs for each in cls.own_lineage)]
    else:
        return MISSING
    step_cost.visited(sum(map(len, tables)))
    names = {name for table in tables for name in table}
    return MISSING if gap_in(names) else machine.branches.created(sorted(each for each in names if each[0] != "<"))


@models("inspect.getmembers")
def _members(machine: Machine, site: Site, owner: Value, predicate: Value = None) -> Value:
    if not isinstance(names := _names(machine, site, owner), list):
        return MISSING
    pairs = [(name, machine.attribute(owner, name, site)) for name in names]
    verdicts = [predicate is None or machine.call(predicate, [value], {}, site) for _, value in pairs]
    return machine.branches.created(kept(pairs, verdicts, site))


def _is_kind(kinds: tuple[type, ...], machine: Machine, site: Site, value: Value) -> Value:
    if Function in kinds:
        machine.host.note_probe(value, site)
    if not isinstance(value, (Function, Bound, Class, Instance, Module, dict, *SCALARS, *SEQUENCES)):
        return as_unknown(value, site)
    return isinstance(value, kinds) and not (isinstance(value, Bound) and value.is_partial)


models("inspect.isclass")(partial(_is_kind, (Class,)))
models("inspect.isfunction")(partial(_is_kind, (Function,)))
models("inspect.ismethod")(partial(_is_kind, (Bound,)))
models("inspect.isroutine")(partial(_is_kind, (Function, Bound)))
