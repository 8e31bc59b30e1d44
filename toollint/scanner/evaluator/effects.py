"""What code that the scanner does not follow may do: change all that it can reach, unless it is known to be pure."""

from __future__ import annotations

import ast
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.uses import COPY, ITEM, MADE, MUTATORS, Path, uses_of
from toollint.scanner.evaluator.values import (
    BUILTINS,
    SCALAR_TYPES,
    SEQUENCES,
    Bound,
    Call,
    Class,
    Deferred,
    External,
    Function,
    Handle,
    Instance,
    Keywords,
    Module,
    Native,
    OneShot,
    Part,
    Scope,
    Site,
    Unknown,
    Value,
    alternatives,
    force,
    gap_in,
    namespace,
)
from toollint.scanner.evaluator.widening import spoil, widen_entry

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

OPAQUE = "<opaque>"
"""The attribute of a function that holds why its signature may not be what it declares."""
_PURE = re.compile(
    r"builtins\.(?!(exec|eval|setattr|delattr|vars|a?next|a?iter|map|filter)$)\w+"
    r"|(typing|types|logging|warnings|json|re|string|textwrap|math|enum|abc|inspect|pprint|os|pathlib|urllib|datetime"
    r"|hashlib|base64|shlex|subprocess|pydantic|pydantic_core|annotated_types|loguru|structlog|google\.genai\.types)\..+"
    r"|dataclasses\.(dataclass|field|fields|asdict|astuple|is_dataclass)|collections\.Counter|yaml\.(safe_)?dump"
    r"|functools\.(cache|lru_cache|wraps)|contextlib\.(suppress|(async)?contextmanager)"
)
_CALLS_BACK = re.compile(r"builtins\.(max|min)|(json|re)\..+")
_READERS = frozenset(
    {name for kind in (str, bytes, list, dict, set) for name in dir(kind) if name[0] != "_"} - MUTATORS
    | {"debug", "info", "warning", "error", "exception", "critical", "log", "print", "write", "match", "search"}
    | {"model_dump", "model_dump_json", "model_copy", "model_validate", "dict", "json", "_asdict", "add_argument"}
)
"""Methods that are taken to change nothing, whatever object has them."""
_CONTAINERS = (dict, *SEQUENCES)
_CHANGEABLE = (Instance, Function, *_CONTAINERS)
_HOOKS = re.compile(r"__(bool|len|str|repr|format|hash|eq|ne|[lg][te]|contains|neg|pos|invert|abs|int|float|index)__")
_TABLES = re.compile(r"__(dict|annotations|kwdefaults|\w*fields)__|model_(fields|config)")
UNFOLLOWED = "may change what it is given, and the scan does not follow it"


def is_pure(machine: Machine, callee: Value, method: str = "") -> bool:
    if isinstance(callee, (External, Call)):
        is_reader = method in _READERS and not callee.name.endswith("patch.dict")
        return bool(_PURE.fullmatch(callee.name)) or machine.host.is_framework(callee.name) or is_reader
    return method in _READERS


def calls_back(callee: Value) -> bool:
    return isinstance(callee, External) and bool(_CALLS_BACK.fullmatch(callee.name))


def call_outside(machine: Machine, callee: Value, arguments: list[Value], site: Site) -> None:
    """Account for a call of something that has no source here and no model."""
    if is_pure(machine, callee, getattr(getattr(site.node, "func", None), "attr", "")):
        run_hooks(arguments, site)
        kinds = (OneShot, Function, Bound, Native) if calls_back(callee) else OneShot
        arguments = [each for each in arguments if isinstance(each, kinds)]
    elif site.module.lines[getattr(site.node, "lineno", 1) - 1].lstrip().startswith("@"):
        # Assume that a decorator neither calls nor changes what it decorates.
        arguments = [each for each in arguments if isinstance(each, _CONTAINERS)]
    elif isinstance(callee, External) and callee.name.partition(".")[0] not in sys.stdlib_module_names:
        arguments = [_edited(machine, each, Unknown(site, UNFOLLOWED)) for each in arguments]
    if arguments:
        escape(machine, arguments, Unknown(site, UNFOLLOWED))


def run_hooks(values: Iterable[Value], site: Site) -> None:
    """Account for the special methods that printing, comparing or testing the package's own objects may run."""
    for value in (each for each in values if isinstance(each, Instance)):
        machine, names = value.cls.machine, [str(name) for base in value.cls.own_lineage for name in base.attrs]
        for hook in map(value.cls.find, filter(_HOOKS.fullmatch, names)):
            if isinstance(hook, Function) and machine.host.matters(hook) and hook not in machine.stack:
                machine.branches.choose([partial(machine.call, hook, [value], {}, site), lambda: None], site)
            escape(machine, [Bound(hook, [value])], Unknown(site, UNFOLLOWED))


def run_validators(cls: Class, site: Site, *hooks: str) -> None:
    """Account for what a model's validators, and these other methods, may change outside the model."""
    methods = [
        each
        for base in (cls.own_lineage if cls.is_model else ())
        for name, each in base.attrs.items()
        if isinstance(each, Function) and (name in hooks or each.is_validator)
    ]
    if methods:
        escape(cls.machine, methods, Unknown(site, "runs validators that the scan does not follow"), is_direct=False)


def _edited(machine: Machine, value: Value, cause: Unknown) -> Value:
    """Forget what a function, a class or a `Field` declares. Return what is left to spoil."""
    if isinstance(value, Function):
        machine.branches.changing(value.attrs)[OPAQUE] = cause
    elif isinstance(value, Class):
        value.as_defined = []
    return value.kwargs if isinstance(value, Call) else value


def call_on(machine: Machine, receiver: Value, method: str, site: Site) -> None:
    """Account for a method that is not known. A framework's objects answer for their own methods."""
    objects = [
        each
        for each in alternatives(getattr(receiver, "receiver", receiver))
        if isinstance(each, (Call, *_CONTAINERS))
        or (
            isinstance(each, Instance)
            and method not in each.attrs
            and not any(map(machine.host.is_framework, each.cls.external_bases))
        )
    ]
    if objects and method not in _READERS:
        escape(machine, objects, Unknown(site, UNFOLLOWED), is_direct=False)


def after_giving_up(machine: Machine, node: ast.AST, scope: Scope, cause: Unknown) -> None:
    """Spoil what a statement or an expression, and the functions that it calls, may have changed."""
    escape(machine, list(_changed_by(machine, node, scope, {}, cause)), cause, is_direct=False)


def escape(machine: Machine, values: Iterable[Value], cause: Unknown, *, is_direct: bool = True) -> None:
    """Spoil all that unfollowed code can reach, but no server that only a function names: that one is explored."""
    pending = deque((each, is_direct) for each in values)
    seen: dict[object, Value] = {}
    while pending:
        value, is_direct = pending.pop()
        if type(value) in SCALAR_TYPES or (key := _identity(value)) in seen:
            continue
        seen[key] = value
        step_cost.visited(4)
        if isinstance(value, (Function, Bound)):
            # What an inner call may change is spoilt only once: a large package has thousands of them.
            if is_direct or key not in machine.spoilt_calls:
                machine.spoilt_calls[key] = value
                pending.extendleft((each, False) for each in _changed_by_call(machine, value, cause))
        elif isinstance(value, Handle) and is_direct:
            value.escape(cause)
        elif isinstance(value, Native) and value.registers and is_direct:
            machine.call(value, [cause], {}, cause.site)
        else:
            pending.extend((each, is_direct) for each in _spoil_one(machine, value, cause))


def _identity(value: Value) -> object:
    if not isinstance(value, Bound):
        return id(value)
    given = (each for argument in (*value.args, *value.kwargs.values()) for each in alternatives(argument))
    return _identity(value.function), *(id(each) for each in given if isinstance(each, _CHANGEABLE))


def _spoil_one(machine: Machine, value: Value, cause: Unknown) -> list[Value]:
    """Spoil one value, and return what it holds."""
    held: list[Value] = []
    if isinstance(value, Part):
        spoil(machine, value, cause)
    if isinstance(value, Unknown):
        return list(value.options)
    if isinstance(value, Native):
        return [value.changes]
    if isinstance(value, OneShot) and (feed := value.feed):
        machine.branches.choose([lambda: feed(held.append), lambda: None], cause.site)
        return [*held, value.maker]
    if isinstance(value, Call) and value.name == "types.SimpleNamespace":
        return [value.kwargs]
    if isinstance(value, _CONTAINERS):
        held += value.values() if isinstance(value, dict) else value
    elif isinstance(value, Instance):
        # Its methods may be called too. Once is enough, which the gap among its attributes shows.
        inherited = (
            [] if gap_in(value.attrs) else [each for cls in value.cls.own_lineage for each in cls.attrs.values()]
        )
        held += [value.handle, *value.attrs.values(), *inherited]
    elif isinstance(value, Module) or (isinstance(value, Class) and value.is_closed and not value.decorators):
        held += namespace(value).values()
    else:
        return held
    spoil(machine, value, cause)
    return held


def _changed_by_call(machine: Machine, callee: Value, cause: Unknown) -> Iterable[Value]:
    args: list[Value] = []
    kwargs: Keywords = {}
    while isinstance(callee, Bound):
        args, kwargs = [*callee.args, *args], callee.kwargs | kwargs
        callee = callee.function
    if isinstance(callee, Class):
        callee, args = callee.find("__init__"), [None, *args]
    if not isinstance(callee, Function):
        return [] if is_pure(machine, callee) else [callee, *args, *kwargs.values()]
    parameters = callee.node.args
    names = [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
    given = callee.defaults | dict(zip(names, args, strict=False)) | kwargs
    rest = ((parameters.vararg, args[len(names) :]), (parameters.kwarg, kwargs.values()))
    given |= {parameter.arg: tuple(values) for parameter, values in rest if parameter}
    return _changed_by(machine, callee.node, callee.scope.child(), given, cause)


def _changed_by(machine: Machine, node: ast.AST, scope: Scope, given: Keywords, cause: Unknown) -> Iterator[Value]:
    """Forget what a piece of code assigns, and yield what it may change in place and the calls that it makes."""
    uses = uses_of(node)
    step_cost.visited(2 * (len(uses.assigned) + len(uses.mutated) + len(uses.calls)))

    def named(paths: tuple[Path, ...], *, loads: bool = True, edits: bool = False) -> list[Value]:
        found: list[Value] = []
        for path in uses.with_aliases(paths):
            if (MADE in path and not edits) or path[-1] == COPY or not (name := path[0]):
                continue
            start = given.get(name) if name in uses.local else scope.holder(name).get(name)
            if start is None or (isinstance(start, Unknown) and not start.options and len(path) > 1 and not edits):
                continue
            values: list[Value] = [start]
            for step in (*path[1:], None):
                if not values:
                    break
                # Loading a module only to see what its functions do would make most scans read every file.
                values = [force(each) if loads else each for each in values]
                values = [each for value in values for each in alternatives(value) if type(each) not in SCALAR_TYPES]
                if edits and step:  # Where the path cannot be followed, the edit may be to any part.
                    hiding = [each for each in values if step == MADE or _TABLES.match(step) or type(each) is Call]
                    found += (each if step == MADE else _edited(machine, each, cause) for each in hiding)
                values = [each for value in values for each in _parts(value, step, cause.site)] if step else values
            found += values
        return found

    for *owner, name in uses.assigned:
        if not owner and name not in uses.local:
            widen_entry(machine, scope.holder(name), name, cause)
        for each in named((tuple(owner),), edits=True) if owner else ():
            if isinstance(each, Call) or (isinstance(each, Function) and name.startswith("__")):
                yield _edited(machine, each, cause)
            if isinstance(each, Part):
                yield each
            if isinstance(each, Handle):
                each.may_assign(name, cause)
            if isinstance(each, (Instance, Class, Function, Module)):
                machine.branches.changing(namespace(each)).setdefault(name, Unknown(cause.site, cause.reason))
                widen_entry(machine, namespace(each), name, cause)
    yield from named(tuple(uses.mutated), edits=True)
    for path, arguments in uses.calls:
        if path[1:] and path[-1] in _READERS and not named((path,), loads=False):
            continue
        values = {key: named(paths, loads=False) if paths else [] for key, paths in arguments}
        has_any = any(isinstance(each, (Instance, *_CONTAINERS)) for found in values.values() for each in found)
        for callee in named((path,), loads=has_any) or [
            External(".".join(("builtins", *path))) if path[0] in BUILTINS else None
        ]:
            if isinstance(callee, (Function, Bound, Class)):
                passed = {key: Unknown(cause.site, options=tuple(found)) for key, found in values.items()}
                keywords: Keywords = {key: passed.pop(key) for key in values if isinstance(key, str)}
                yield Bound(callee, list(passed.values()), keywords)
            elif not isinstance(callee, Deferred) and not is_pure(machine, callee, path[-1] if path[1:] else ""):
                if path[-1].strip("_") in ("setattr", "delattr"):
                    yield from (_edited(machine, each, cause) for each in values.get(0, ()))
                yield from (each for found in values.values() for each in found)
                receivers = named((path[:-1],), loads=path[-1] in MUTATORS) if path[1:] else []
                yield from (each for each in receivers if isinstance(each, _CONTAINERS))


def _parts(value: Value, step: str, site: Site) -> Iterable[Value]:
    if step == COPY or isinstance(value, Part):
        return [value]
    if isinstance(value, Handle):
        return [value.part(step, site)]
    if step == ITEM:
        step_cost.copied(4 * len(value) if isinstance(value, _CONTAINERS) else 0)
        return value.values() if isinstance(value, dict) else value if isinstance(value, SEQUENCES) else ()
    if isinstance(value, External):
        return [External(f"{value.name}.{step}")]
    if not isinstance(value, (Instance, Class, Function, Module)):
        return ()
    cls = value.cls if isinstance(value, Instance) else value
    if step in (names := namespace(value)) and not isinstance(value, Class):
        return [names[step]]
    found = cls.find(step) if isinstance(cls, Class) else None
    is_unbound = not isinstance(found, Function) or found.binding == "staticmethod"
    return [
        found if is_unbound or (cls is value and getattr(found, "binding", "") == "method") else Bound(found, [value])
    ]
