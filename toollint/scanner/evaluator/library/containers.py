"""Functions that build, copy and iterate over containers."""

from __future__ import annotations

import ast
import collections
import copy
from collections.abc import Callable, Collection, Iterable, Sequence, Sized
from dataclasses import replace
from functools import partial
from itertools import count, pairwise
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator import definitions, effects, iterators, operators, step_cost
from toollint.scanner.evaluator.library.registry import models
from toollint.scanner.evaluator.plain_data import MAX_SIZE, checked, leaves, too_large, why_not_data
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    DefaultDict,
    External,
    Gap,
    Handle,
    Instance,
    Lazy,
    Member,
    OneShot,
    Scope,
    Site,
    Take,
    Unknown,
    Value,
    alternatives,
    as_unknown,
    gap,
    gap_in,
    maybe,
    one_of,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_MAX_BOUND = 2**60
_COPY_HOOKS = ("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")


def _each(
    machine: Machine, site: Site, source: Value, change: Callable[[Value], Iterable[Value]], maker: Value = None
) -> Value:
    """Return an iterator that makes its items from each item of `source`, as they are read."""

    def run(emit: Take) -> None:
        iterators.feed(source, lambda item: any(map(emit, change(item))), site)

    return iterators.lazily(machine, run, (maker, getattr(source, "maker", None)), site)


models("iter")(lambda machine, site, value: _each(machine, site, value, lambda item: [item]))
models("frozenset")(lambda machine, site, value=(): frozenset(operators.to_set(operators.items(value, site), site)))
models("list")(lambda machine, site, value=(): machine.branches.created(operators.items(value, site)))
models("tuple")(lambda machine, site, value=(): tuple(operators.items(value, site)))
models("reversed")(lambda machine, site, value: OneShot(operators.items(value, site)[::-1]))
models("types.MappingProxyType")(lambda machine, site, value: value)


@models("set")
def _set(machine: Machine, site: Site, value: Value = ()) -> Value:
    return machine.branches.created(operators.to_set(operators.items(value, site), site))


@models("dict", "collections.OrderedDict", "pydantic.ConfigDict", "pydantic.config.ConfigDict")
def _dict(machine: Machine, site: Site, source: Value = (), /, **entries: Value) -> Value:
    return machine.branches.created(operators.update({}, source, site) | entries)


@models("builtins.dict.fromkeys")
def _from_keys(machine: Machine, site: Site, keys: Value, value: Value = None) -> Value:
    pairs = [gap(each, site) if isinstance(each, Gap) else (each, value) for each in operators.items(keys, site)]
    return _dict(machine, site, pairs)


@models("collections.defaultdict")
def _default_dict(machine: Machine, site: Site, factory: Value) -> Value:
    made = DefaultDict()
    made.factory = factory
    return machine.branches.created(made)


@models("collections.namedtuple")
def _named_tuple(machine: Machine, site: Site, typename: Value, field_names: Value, *, defaults: Value = None) -> Value:
    """Model `namedtuple(...)` by defining the equivalent `typing.NamedTuple` class."""
    given = [] if defaults is None else operators.items(defaults, site)
    if why_not_data([typename, field_names], site) or gap_in(given) or not isinstance(field_names, Sized):
        return MISSING
    step_cost.visited(200 + 20 * len(field_names))
    make: Any = collections.namedtuple
    real = make(typename, field_names, defaults=given)
    values: dict[str, Value] = real._field_defaults
    lines = [f"{name}: __Any = _{name}" if name in values else f"{name}: __Any" for name in real._fields]
    node: Any = ast.parse(f"class {real.__name__}(__Base): {'; '.join(lines) or 'pass'}").body[0]
    for part in ast.walk(node):
        ast.copy_location(part, site.node)
    names = {f"_{name}": value for name, value in values.items()}
    names |= {"__Base": External("typing.NamedTuple"), "__Any": External("typing.Any")}
    definitions.define_class(machine, node, Scope(site.module, site.module.scope, machine.branches.created(names)))
    return names[node.name]


@models("bool")
def _bool(machine: Machine, site: Site, value: Value = False) -> Value:
    verdict = operators.truth(value)
    return as_unknown(value, site) if verdict is None else verdict


@models("len")
def _length(machine: Machine, site: Site, value: Value) -> Value:
    is_plain = type(value) in (list, tuple, dict)
    if isinstance(value, str | bytes) or (isinstance(value, Collection) and is_plain and not gap_in(value)):
        return len(value)
    counted = operators.in_any_order(operators.items(value, site))
    return as_unknown(doubt, site) if (doubt := gap_in(counted)) else len(counted)


@models("range")
def _range(machine: Machine, site: Site, *bounds: Value) -> Value:
    whole = [each for each in bounds if isinstance(each, int)]
    if len(whole) < len(bounds):
        return as_unknown(next(each for each in bounds if not isinstance(each, int)), site)
    numbers = range(*whole)
    if max(map(abs, whole)) > _MAX_BOUND or len(numbers) > MAX_SIZE:
        return too_large(site)
    step_cost.copied(3 * len(numbers))
    return Lazy(numbers)


@models("sorted")
def _sorted(machine: Machine, site: Site, value: Value, key: Value = None, reverse: Value = False) -> Value:
    given = operators.items(value, site)
    values = operators.in_any_order(given)
    keys: list[Any] = [
        each if key is None or isinstance(each, Gap) else machine.call(key, [each], {}, site) for each in values
    ]
    ties_matter = key is not None and gap_in(given) is not None
    if why_not_data(keys, site) and all(isinstance(each, tuple) and each for each in keys):
        # Pairs such as a name and a function are ordered by their first items.
        keys, ties_matter = [each[0] for each in keys], True
    if not (doubt := why_not_data([keys, reverse], site)):
        keys = [each.value if isinstance(each, Member) else each for each in keys]
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(reverse))
        if not ties_matter or all(keys[one] != keys[other] for one, other in pairwise(order)):
            return machine.branches.created([values[index] for index in order])
    return [maybe(each, doubt, site) for each in values]


@models("next")
def _next(machine: Machine, site: Site, iterator: Value, default: Value = MISSING) -> Value:
    values: list[Value] = []

    def take(item: Value) -> bool:
        values.append(item)
        return not isinstance(item, Gap)

    iterators.feed(iterator, take, site)
    if not values:
        return default
    return one_of([*values, Unknown(site)], values[0], site) if isinstance(values[0], Gap) else values[0]


@models("enumerate")
def _enumerate(machine: Machine, site: Site, value: Value, start: int = 0) -> Value:
    numbers, is_counted = count(start), True

    def number(item: Value) -> list[Value]:
        nonlocal is_counted
        step_cost.visited(2)
        if isinstance(item, Gap):
            is_counted = False
            return [gap(item, site, ((Unknown(site), option),)) for option in alternatives(item)]
        return [(next(numbers) if is_counted else Unknown(site), item)]

    return _each(machine, site, value, number)


@models("zip")
def _zip(machine: Machine, site: Site, *values: Value, strict: Value = False) -> Value:
    generators = [each for each in values if isinstance(getattr(each, "maker", None), Bound)]
    effects.escape(machine, generators, Unknown(site, "reads a generator in turn with something else"))
    columns = [iterators.read_partly(value, site) for value in values]
    step_cost.visited(min(map(len, columns), default=0))
    doubt = next(filter(None, map(gap_in, columns)), None)
    return OneShot([gap(doubt, site)] if doubt else zip(*columns, strict=False))


@models("map")
def _map(machine: Machine, site: Site, function: Value, value: Value) -> Value:
    def apply(item: Value) -> list[Value]:
        if not isinstance(item, Gap):
            return [machine.call(function, [item], {}, site)]
        paths = [partial(machine.call, function, [each], {}, site) for each in item.options or [as_unknown(item, site)]]
        machine.branches.choose([*paths, lambda: None], site)
        return [gap(item, site)]

    return _each(machine, site, value, apply, function)


@models("filter")
def _filter(machine: Machine, site: Site, predicate: Value, source: Value) -> Value:
    def keep(item: Value) -> list[Value]:
        verdict = item if predicate is None or isinstance(item, Gap) else machine.call(predicate, [item], {}, site)
        return kept([item], [verdict], site)

    return _each(machine, site, source, keep, predicate)


def kept(values: Sequence[Value], verdicts: Sequence[Value], site: Site) -> list[Value]:
    step_cost.visited(2 * len(values))
    return [
        each if is_true else maybe(each, verdict, site)
        for each, verdict in zip(values, verdicts, strict=True)
        if (is_true := operators.truth(verdict)) is not False
    ]


@models("itertools.chain")
def _chain(machine: Machine, site: Site, *values: Value) -> Value:
    chained = [each for value in values for each in operators.items(value, site)]
    return OneShot(chained) if len(chained) <= MAX_SIZE else too_large(site)


def _quantify(decisive: bool, machine: Machine, site: Site, value: Value) -> Value:
    verdicts: set[bool | None] = set()

    def take(item: Value) -> bool:
        step_cost.visited(2)
        verdicts.add(operators.truth(item))
        return decisive in verdicts

    iterators.feed(value, take, site)
    return decisive if decisive in verdicts else Unknown(site) if None in verdicts else not decisive


models("any")(partial(_quantify, True))
models("all")(partial(_quantify, False))


@models("copy.copy")
def _copy(machine: Machine, site: Site, value: Value) -> Value:
    if isinstance(value, Handle):
        return value.copied(site, is_deep=False)
    if isinstance(value, Instance) and value.cls.defines(*_COPY_HOOKS):
        return operators.unmodelled(value, site)
    if isinstance(value, Instance):
        return replace(value, attrs=machine.branches.created(dict(value.attrs)))
    if isinstance(value, Unknown):
        return as_unknown(value, site)
    return machine.branches.created(checked(copy.copy(value), site)) if isinstance(value, list | dict | set) else value


@models("copy.deepcopy")
def _deep_copy(machine: Machine, site: Site, value: Value) -> Value:
    copies: dict[int, Value] = {}

    def duplicate(part: Value) -> Value:
        """Copy each object once, so that parts shared in the original are shared in the copy."""
        if id(part) not in copies:
            copies[id(part)] = rebuild(part)
        return copies[id(part)]

    def rebuild(part: Value) -> Value:
        step_cost.visited(len(part) if isinstance(part, dict | list | tuple) else 0)
        if isinstance(part, dict):
            return machine.branches.created({key: duplicate(each) for key, each in part.items()})
        if type(part) in (list, tuple) and isinstance(part, list | tuple):
            return machine.branches.created(type(part)(map(duplicate, part)))
        if isinstance(part, Instance) and not part.cls.defines(*_COPY_HOOKS):
            return replace(
                part, attrs=machine.branches.created({key: duplicate(each) for key, each in part.attrs.items()})
            )
        if isinstance(part, Handle):
            return part.copied(site, is_deep=True)
        return gap(part, site) if isinstance(part, Gap) else _copy(machine, site, part)

    return too_large(site) if MISSING in leaves(value) else duplicate(value)
