"""Calling: the package's own functions are walked; everything else is modelled or stays symbolic."""

from __future__ import annotations

import ast
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import dataclass_fields, effects, iterators, operators
from toollint.scanner.evaluator.branches import Flow
from toollint.scanner.evaluator.operators import unmodelled
from toollint.scanner.evaluator.values import (
    CLASS_HOOKS,
    MISSING,
    SCALARS,
    TOO_LONG,
    Bound,
    Call,
    Class,
    External,
    Function,
    Gap,
    Handle,
    Instance,
    Keywords,
    Member,
    Module,
    Native,
    Scope,
    Site,
    Subscript,
    Take,
    Unknown,
    Value,
    as_unknown,
    either,
    gap,
    gap_in,
    origin,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

MAX_CALL_DEPTH = 16
MAX_SIDE_STEPS = 30_000
"""The step budget of a call that seems to have nothing to do with tools."""
_CLASS_FACTORIES = ("builtins.type", "types.new_class", "pydantic.create_model", "dataclasses.make_dataclass")
_CACHES = ("functools.cache", "functools.lru_cache")


class ExhaustedError(Exception):
    """The evaluator has used up its steps."""


def call(machine: Machine, callee: Value, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    machine.tick(1 + (len(args) + len(kwargs)) // 16)
    if isinstance(callee, Function):
        if any(getattr(each, "name", "") in _CACHES for each in callee.decorators):
            return _call_cached(machine, callee, args, kwargs, site)
        if others := machine.overloads.get(callee.node):
            paths = [partial(call, machine, each, args, kwargs, site) for each in others]
            return machine.branches.choose([partial(_call_function, machine, callee, args, kwargs, site), *paths], site)
        return _call_function(machine, callee, args, kwargs, site)
    if isinstance(callee, Bound):
        return call(machine, callee.function, [*callee.args, *args], {**callee.kwargs, **kwargs}, site)
    if isinstance(callee, Native):
        return callee.run(args, kwargs, site)
    if isinstance(callee, Subscript):
        return call(machine, callee.base, args, kwargs, site)
    if isinstance(callee, Class):
        return _instantiate(machine, callee, args, kwargs, site)
    if isinstance(callee, Instance):
        return call(machine, machine.attribute(callee, "__call__", site), args, kwargs, site)
    if isinstance(callee, External):
        if callee.name in _CLASS_FACTORIES:
            _derive(machine, [*args[1:2], *map(kwargs.get, ("__base__", "bases"))], site)
        model = machine.models.get(callee.name)
        if model and callee.name != "functools.partial" and (doubt := gap_in(args)):
            effects.call_outside(machine, callee, [*args, *kwargs.values()], site)
            return as_unknown(doubt, site)
        result = (
            model(machine, args, kwargs, site) if model else machine.host.call_external(callee.name, args, kwargs, site)
        )
        if result is not MISSING and not (isinstance(result, Unknown) and effects.calls_back(callee)):
            return result
        effects.call_outside(machine, callee, [*args, *kwargs.values()], site)
        if not machine.host.is_framework(callee.name) and not callee.name.startswith(("typing.", "pydantic.Field")):
            machine.branches.may_raise()
        return Call(callee.name, args, kwargs, site) if result is MISSING else result
    if isinstance(callee, Unknown) and (options := [each for each in callee.options if each is not None]):
        return machine.branches.choose([partial(call, machine, each, args, kwargs, site) for each in options], site)
    effects.call_outside(machine, callee, [*args, *kwargs.values()], site)
    machine.branches.may_raise()
    if isinstance(callee, Call) and len(args) == 1 and not kwargs and isinstance(args[0], (Function, Bound)):
        return Call(callee.name, args, kwargs, site)
    return as_unknown(callee, site)


def _derive(machine: Machine, given: list[Value], site: Site) -> None:
    """Tell the bases of a class that a call makes that they have a subclass, of which nothing is known."""
    heir = Unknown(site, "makes a class at run time")
    for base in (origin(each) for one in given for each in (one if isinstance(one, tuple) else (one,))):
        if isinstance(base, Class):
            base.unseen_subclasses.append(gap(heir, site))
            for name in filter(base.defines, CLASS_HOOKS):
                call(machine, base.find(name), [heir], {}, site)


def dispatches(function: Function) -> bool:
    return any(getattr(each, "name", "").startswith("functools.singledispatch") for each in function.decorators)


def _call_cached(machine: Machine, function: Function, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    """Return the same object for the same arguments, since its callers may change it."""
    cache = machine.caches.setdefault(function, {})
    if not operators.is_key(key := (*args, *kwargs.items())):
        return _call_function(machine, function, args, kwargs, site)
    if key not in cache or isinstance(cache[key], Gap):
        made = _call_function(machine, function, args, kwargs, site)
        machine.branches.changing(cache)[key] = either([cache[key], made], site) if key in cache else made
    return cache[key]


def _call_function(machine: Machine, function: Function, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    matters = machine.host.matters(function) and machine.wasted[function.node] < MAX_SIDE_STEPS // 10
    found = machine.host.tools_found()
    is_too_deep = _is_too_deep(machine, function, args)
    budget = _side_budget(machine, function, [*args, *kwargs.values()])
    is_hopeless = machine.unfinished[function.node] > MAX_SIDE_STEPS and site.node is not function.node
    if is_too_deep or is_hopeless or ((function.node, budget) in machine.too_slow and not matters):
        return _give_up(machine, function, args, kwargs, site)
    if not isinstance(function.node, ast.Lambda) and _is_generator(function.node, function.scope.module):
        scope = _scope(machine, function, args, kwargs, site)
        maker = Bound(function, args, kwargs)
        made = iterators.lazily(machine, partial(_generate, machine, function, scope), maker, site)
        # A function that is explored has no caller to read it.
        return operators.items(made, site) if site.node is function.node else made
    saved = machine.limit
    machine.limit = machine.outer_limit if matters else min(saved, machine.steps + budget)
    started, was_called = machine.steps, function.node in machine.called
    machine.called.add(function.node)
    machine.stack.append(function)
    try:
        return _run(machine, function, _scope(machine, function, args, kwargs, site), site)
    except ExhaustedError:
        machine.unfinished[function.node] += min(machine.steps - started, MAX_SIDE_STEPS)
        if not was_called:
            machine.called.discard(function.node)
        if machine.limit >= saved:
            raise
        machine.too_slow.add((function.node, budget))
        machine.limit = saved
        return _give_up(machine, function, args, kwargs, site)
    finally:
        machine.stack.pop()
        if machine.host.tools_found() != found and machine.host.matters(function):
            machine.registering.add(function.node)
            _admit_lost_tools(machine, function)
        if matters and machine.host.tools_found() == found:
            machine.wasted[function.node] += machine.steps - started
            matters = False
        # Steps that were spent on registering tools do not count against the caller's smaller budget.
        machine.limit = min(machine.outer_limit, saved + machine.steps - started) if matters else saved


def _is_too_deep(machine: Machine, function: Function, args: list[Value]) -> bool:
    """Limit the depth of calls. Recursion over known data, such as a schema, will end, so it may go deeper."""
    data = [each for each in args if not isinstance(each, (Instance, Class))]
    if data and all(
        isinstance(each, SCALARS) or (isinstance(each, (dict, list)) and not gap_in(each)) for each in data
    ):
        return len(machine.stack) >= 2 * MAX_CALL_DEPTH
    return len(machine.stack) >= MAX_CALL_DEPTH or sum(each.node is function.node for each in machine.stack) > 5


def _side_budget(machine: Machine, function: Function, arguments: list[Value]) -> int:
    """Return a call's budget. It is small if an argument is unknown, unless the call may build a tool or object."""
    is_futile = any(isinstance(each, Unknown) for each in arguments) or isinstance(function.node, ast.AsyncFunctionDef)
    may_build = function.qualname.endswith("__init__") or any(
        isinstance(each, (Function, Bound)) or _is_framework_object(each) for each in arguments
    )
    return MAX_SIDE_STEPS // 30 if is_futile and not may_build and machine.stack else MAX_SIDE_STEPS


def _is_framework_object(value: Value) -> bool:
    return isinstance(value, Handle) or (isinstance(value, Instance) and value.handle is not None)


def _give_up(machine: Machine, function: Function, args: list[Value], kwargs: Keywords, site: Site) -> Unknown:
    result = Unknown(site, TOO_LONG)
    effects.escape(machine, [Bound(function, args, kwargs)], result)
    machine.given_up.add(function.node)
    _admit_lost_tools(machine, function)
    return result


def _admit_lost_tools(machine: Machine, function: Function) -> None:
    """A function that made tools on one call may make more on a call that is not followed."""
    if function.node in machine.given_up and function.node in machine.registering:
        machine.modules.abandoned.append(function.site)


def _scope(machine: Machine, function: Function, args: list[Value], kwargs: Keywords, site: Site) -> Scope:
    names = machine.branches.created(_bind(machine, function, args, kwargs, site))
    return function.scope.child(names=names, prefix=f"{function.qualname}.<locals>.", owner=function)


def _generate(machine: Machine, function: Function, scope: Scope, emit: Take) -> None:
    assert not isinstance(function.node, ast.Lambda)
    machine.called.add(function.node)
    machine.stack.append(function)
    scope.emit = emit
    try:
        machine.run(function.node.body, scope)
    finally:
        scope.emit = None
        machine.stack.pop()


def _run(machine: Machine, function: Function, scope: Scope, site: Site) -> Value:
    if isinstance(node := function.node, ast.Lambda):
        return machine.evaluate(node.body, scope)
    flow = machine.run(node.body, scope)
    results = [*scope.returns, None] if Flow.NEXT in flow else scope.returns
    if not results:
        return Unknown(site, "raises an error")
    return results[0] if len(results) == 1 else either(results, site)


def _is_generator(node: ast.FunctionDef | ast.AsyncFunctionDef, module: Module) -> bool:
    lines = module.lines[node.lineno - 1 : node.end_lineno]
    return "yield" in "".join(lines) and _yields(node)


@lru_cache(maxsize=4096)
def _yields(node: ast.AST) -> bool:
    return any(
        isinstance(child, (ast.Yield, ast.YieldFrom))
        or (not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)) and _yields(child))
        for child in ast.iter_child_nodes(node)
    )


def _bind(machine: Machine, function: Function, args: list[Value], given: Keywords, site: Site) -> Keywords:
    arguments, kwargs = function.node.args, dict(given)
    doubt = gap_in(args) or next((key for key in kwargs if isinstance(key, Gap)), None)
    certain = args[: next((index for index, each in enumerate(args) if isinstance(each, Gap)), len(args))]
    positional = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    names = dict(zip(positional, certain, strict=False))
    for name in [*positional[len(certain) :], *(each.arg for each in arguments.kwonlyargs)]:
        if name in kwargs:
            value = kwargs.pop(name)
            is_maybe = isinstance(value, Gap)
            names[name] = either([value, doubt or function.defaults.get(name, value)], site) if is_maybe else value
        else:
            names[name] = as_unknown(doubt, site) if doubt else function.defaults.get(name, Unknown(site))
    is_missing = any(name not in function.defaults and name not in given for name in positional[len(args) :])
    if is_missing or (kwargs and not arguments.kwarg) or (len(args) > len(positional) and not arguments.vararg):
        machine.branches.may_raise()
    if arguments.vararg:
        names[arguments.vararg.arg] = tuple(args[min(len(positional), len(certain)) :])
    if arguments.kwarg:
        names[arguments.kwarg.arg] = machine.branches.created(kwargs)
    return names


def _instantiate(machine: Machine, cls: Class, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    if cls.is_enum:
        members = [each for each in cls.attrs.values() if isinstance(each, Member)]
        matching = (each for each in members if args and isinstance(args[0], (str, int)) and each.value == args[0])
        return next(matching, Unknown(site))
    if "typing.TypedDict" in cls.external_bases:
        return call(machine, External("builtins.dict"), args, kwargs, site)
    if isinstance(cls.metaclass, Class) and cls.metaclass.defines("__call__"):
        return unmodelled(cls.metaclass, site, cls, args, kwargs)
    if cls.defines("__new__", "__setattr__", "__getattribute__"):
        return unmodelled(cls, site, args, kwargs)
    if machine.branches.guards and (cls.is_model or _is_abstract(cls)):
        machine.branches.may_raise()
        if not cls.is_model:
            return Unknown(site, "raises an error")
    machine.instantiated.add(cls)
    instance = Instance(cls, machine.branches.created({}))
    if isinstance(initialiser := dataclass_fields.initialiser(cls.own_lineage), Function):
        call(machine, initialiser, [instance, *args], kwargs, site)
    else:
        initialise_fields(machine, instance, args, kwargs, site)
    return instance


def _is_abstract(cls: Class) -> bool:
    methods = (cls.find(name) for base in cls.own_lineage for name in base.attrs)
    return any(isinstance(each, Function) and External("abc.abstractmethod") in each.decorators for each in methods)


def initialise_fields(machine: Machine, instance: Instance, args: list[Value], kwargs: Keywords, site: Site) -> None:
    """Do what the constructor of a dataclass, a model or a framework's class does."""
    cls = instance.cls
    if cls.is_container:
        effects.escape(machine, [*args, *kwargs.values()], Unknown(site))
    known = {} if cls.is_model else dataclass_fields.fields_of(cls)
    fields = known or dict.fromkeys(name for base in reversed(cls.own_lineage) for name in base.annotations)
    positional = (name for name in fields if not known or known[name].is_positional)
    given = {**dict(zip(positional, args, strict=False)), **kwargs}
    doubt = gap_in(args) or next((key for key in kwargs if isinstance(key, Gap)), None)
    if any(name.startswith("pydantic_settings.") for name in cls.external_bases):
        doubt = Gap(site, "is read from the environment")
    attrs = machine.branches.changing(instance.attrs)
    for name in fields:
        if name not in given and name not in attrs:
            declared = (known[name].owner if known else cls).find(name)
            default = as_unknown(doubt, site) if doubt else field_default(machine, declared, site)
            if cls.is_model and isinstance(default, (list, dict, set)):
                default = call(machine, External("copy.deepcopy"), [default], {}, site)
            if default is not MISSING:
                attrs[name] = default
    attrs.update({name: value for name, value in given.items() if isinstance(name, str)})
    machine.host.initialise(instance, args, kwargs, site)
    effects.run_validators(cls, site)
    for hook, extra in (("__post_init__", []), ("model_post_init", [None])):
        if isinstance(function := cls.find(hook), Function):
            call(machine, function, [instance, *extra], {}, site)


def field_default(machine: Machine, declared: Value, site: Site) -> Value:
    """Return the value of a field that was declared as `x = 1`, `x = Field(1)` or `x = field(default=1)`."""
    if not isinstance(declared, Call) or declared.name.rpartition(".")[2] not in ("Field", "field", "PrivateAttr"):
        return declared
    if factory := declared.kwargs.get("default_factory"):
        return call(machine, factory, [], {}, site)
    default = declared.args[0] if declared.args else declared.kwargs.get("default", ...)
    return MISSING if default is ... else default
