"""Truth, iteration and subscripts over values that may be partly unknown."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import effects, step_cost, widening
from toollint.scanner.evaluator.plain_data import leaves
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALAR_TYPES,
    SCALARS,
    SEQUENCES,
    Call,
    Class,
    DefaultDict,
    External,
    Gap,
    Instance,
    Lazy,
    Member,
    Module,
    OneShot,
    Part,
    Scope,
    Site,
    Subscript,
    Unknown,
    Unordered,
    Value,
    alternatives,
    as_unknown,
    either,
    force,
    gap,
    gap_in,
    maybe,
    one_of,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
"""What an operation on plain data raises when the scanned code would raise too."""
MAX_TYPE_PARTS = 50_000
_UNORDERED = "takes its order from a set, which differs from run to run"


def truth(value: Value) -> bool | None:
    """Return None if only a running program can tell."""
    if type(value) is Unknown and not value.options:
        return None
    if type(value) in SCALAR_TYPES or isinstance(value, OneShot):
        return isinstance(value, OneShot) or bool(value)
    if isinstance(value, (dict, *SEQUENCES)):
        entries = value.items() if isinstance(value, dict) else ((each, None) for each in value)
        for key, each in entries:
            if not isinstance(key, Gap) and not isinstance(each, Gap):
                return True
            step_cost.visited(2)
        return None if value else False
    if isinstance(value, Unknown):
        verdicts = {truth(option) for option in value.options} if not isinstance(value, Gap) else set()
        return verdicts.pop() if len(verdicts) == 1 else None
    if isinstance(value, (Instance, Member)) and value.cls.defines("__len__", "__bool__"):
        effects.run_hooks([value], value.cls.site)
        return None
    if isinstance(value, Member) and (value.is_its_value or any("Flag" in each for each in value.cls.external_bases)):
        return truth(value.value)
    if isinstance(value, Instance) and value.cls.is_container:
        return None
    if isinstance(value, Call) and value.name.rpartition(".")[2][:1].isupper() and not value.args:
        # A class called with keywords alone is taken to be a record, which is truthy.
        return truth(value.kwargs) or None
    return None if isinstance(value, (External, Call)) else True


def items(value: Value, site: Site) -> list[Value]:
    """Return what iterating gives; a `Gap` stands for the part that is not known."""
    if isinstance(value, OneShot) and value.feed:
        made: list[Value] = []
        value.feed(made.append)
        return made
    if isinstance(value, OneShot):
        step_cost.copied(len(value))
        was_used, value.is_used = value.is_used, True
        return [maybe(each, Unknown(site, "reads an iterator again"), site) if was_used else each for each in value]
    if isinstance(value, (list, tuple, str)):
        (step_cost.visited if isinstance(value, str) else step_cost.copied)(len(value))
        return list(value)
    if isinstance(value, dict):
        step_cost.visited(len(value))
        return [
            gap(each, site, (key,)) if isinstance(each, Gap) and not isinstance(key, Gap) else key
            for key, each in value.items()
        ]
    if isinstance(value, (set, frozenset)):
        step_cost.visited(2 * len(value))
        ordered = sorted(
            value, key=lambda each: repr(each) if isinstance(each, SCALARS) else getattr(each, "qualname", "")
        )
        if len(value) < 2:
            return ordered
        return [each if isinstance(each, Gap) else Unordered(site, _UNORDERED, (each,)) for each in ordered]
    if isinstance(value, Part):
        return [gap(value, site, (value,))]
    if isinstance(value, Instance) and _is_named_tuple(value):
        return [value.attrs.get(name, Unknown(site)) for name in value.cls.own_lineage[-1].annotations]
    if isinstance(value, Class) and value.is_enum:
        return [each for name, each in value.attrs.items() if isinstance(each, Member) and each.name == name]
    if isinstance(value, Unknown) and value.options:
        possible = {id(each): each for option in value.options if option is not None for each in items(option, site)}
        return [maybe(each, value, site) for each in possible.values()]
    if isinstance(value, Instance) and not value.cls.defines("__len__", "__reversed__"):
        iterator = special(value, "__iter__", [], site)
        return items(iterator if isinstance(iterator, OneShot) else unmodelled(value, site), site)
    return [gap(unmodelled(value, site) if isinstance(value, Instance) else value, site)]


def special(owner: Value, name: str, args: list[Value], site: Site) -> Value:
    """Call a special method such as `__iter__`, or return `MISSING` if the package does not define it for the owner."""
    if not isinstance(owner, Instance) or not owner.cls.defines(name):
        return MISSING
    return owner.cls.machine.call(owner.cls.find(name), [owner, *args], {}, site)


def unmodelled(owner: Value, site: Site, *operands: Value) -> Unknown:
    """Give up on a protocol of an object or a class. Its methods may do anything to it and to the operands."""
    cause, cls = Unknown(site, "runs special methods that the scanner does not follow"), getattr(owner, "cls", owner)
    if isinstance(cls, Class):
        classes = [base for each in (cls, *operands) if isinstance(each, Class) for base in each.own_lineage]
        # As an instance of its own attributes, a class has its data spoilt as well as what its methods change.
        effects.escape(cls.machine, [owner, *operands, *(Instance(each, each.attrs) for each in classes)], cause)
    return cause


def _is_named_tuple(value: Value) -> bool:
    if not isinstance(value, Instance) or "typing.NamedTuple" not in value.cls.external_bases:
        return False
    is_changed = value.cls.defines("__iter__", "__getitem__")
    return not is_changed and External("typing.NamedTuple") in value.cls.own_lineage[-1].bases


def is_key(value: Value) -> bool:
    """Tell whether it is certain which entry of a dict or set a value names."""
    if isinstance(value, (tuple, frozenset)) and MISSING in leaves(value):
        return False
    return type(value) is str or _is_hashable(value)


def _is_hashable(value: Value) -> bool:
    if isinstance(value, (tuple, frozenset)):
        return all(map(_is_hashable, value))
    if isinstance(value, External):
        return value.is_definition
    if isinstance(value, Instance):  # Another object may be equal to it.
        effects.run_hooks([value], value.cls.site)
        return (
            value.cls.is_closed
            and not value.cls.defines("__eq__")
            and not any(each.decorators for each in value.cls.own_lineage)
        )
    return not isinstance(value, (list, dict, set, slice, Unknown, Call))


def to_set(values: list[Value], site: Site) -> set[Value]:
    step_cost.visited(2 * len(values))
    return {each if is_key(each) else maybe(each, each, site) for each in in_any_order(values)}


def in_any_order(values: list[Value]) -> list[Value]:
    """Replace each `Unordered` item by its value, for uses in which order does not matter."""
    step_cost.copied(len(values))
    return [each.options[0] if isinstance(each, Unordered) else each for each in values]


def update(target: dict[Value, Value], source: Value, site: Site) -> dict[Value, Value]:
    """Do `target.update(source)`, from a dict or from pairs."""
    pairs = list(source.items()) if isinstance(source, dict) else items(source, site)
    step_cost.visited(2 * len(pairs))
    for pair in pairs:
        for each in alternatives(pair):
            if isinstance(each, (tuple, list)) and len(each) == 2 and (isinstance(pair, Gap) or each is pair):
                _put(target, each[0], maybe(each[1], pair, site) if isinstance(pair, Gap) else each[1], site)
            else:
                value = each if isinstance(each, Part) else Unknown(site)
                _put(target, as_unknown(source if isinstance(source, Unknown) else pair, site), value, site)
    return target


def _put(target: dict[Value, Value], key: Value, value: Value, site: Site) -> None:
    if not is_key(key):
        step_cost.copied(len(target))
        cause = as_unknown(key, site)
        # An unknown key may overwrite any entry. Names that start with `__` are assumed to be safe.
        known = [
            each for each in target if not isinstance(each, Gap) and not (isinstance(each, str) and each[:2] == "__")
        ]
        step_cost.visited(len(known))
        target.update({each: widening.widened(target[each], cause) for each in known})
        entry, last = maybe(value, key, site), next(reversed(target), None)
        # One gap already stands for any number of unknown entries, so do not add a second.
        if not (isinstance(last, Gap) and last.given == cause.given and _are_equally_blank(target[last], entry)):
            target[gap(key, site)] = entry
    elif isinstance(value, Gap) and key in target:
        merged = either([target[key], value], site)
        target[key] = gap(value, site, alternatives(merged)) if isinstance(target[key], Gap) else merged
    else:
        target[key] = value


def _are_equally_blank(one: Value, other: Value) -> bool:
    options = [*alternatives(one), *alternatives(other)]
    kinds = {each.given if isinstance(each, Unknown) and not each.options else None for each in options}
    return len(kinds) == 1 and None not in kinds


def store_item(machine: Machine, container: Value, key: Value, value: Value, site: Site) -> None:
    if isinstance(container, dict):
        _put(machine.branches.changing(container), key, value, site)
        return
    if (
        isinstance(container, list)
        and isinstance(key, int)
        and -len(container) <= key < len(container)
        and not gap_in(container)
    ):
        machine.branches.changing(container)[key] = value
        return
    machine.branches.may_raise()
    if isinstance(container, External):
        machine.host.note_patch(container.name, site)
        is_other = isinstance(value, (Module, Instance, Class)) and getattr(value, "name", None) != key
        if container.name == "sys.modules" and isinstance(key, str) and is_other:
            machine.modules.replaced[key] = site
    elif isinstance(container, Instance):
        if special(container, "__setitem__", [key, value], site) is MISSING:
            unmodelled(container, site, value)
    elif isinstance(container, Unknown) and container.options:
        machine.branches.choose(
            [partial(store_item, machine, each, key, value, site) for each in container.options], site
        )
    else:
        widening.spoil(machine, container, as_unknown(key, site))


def look_up(container: dict[Value, Value], key: Value, site: Site) -> Value:
    """Return the entry, or `MISSING` if there is certainly none."""
    if not is_key(key):
        return one_of([force(each) for each in container.values()], key, site)
    value = force(container.get(key, MISSING))
    if value is not MISSING and not isinstance(value, Gap):
        return value
    possible = [each for name, each in container.items() if isinstance(name, Gap)] if gap_in(container.keys()) else []
    possible += [] if value is MISSING else [value]
    return one_of(possible, possible[-1], site) if possible else MISSING


def generic(base: Value, args: tuple[Value, ...], scope: Scope, site: Site, *, is_operator: bool = False) -> Value:
    """Return `base[args]`, or an `Unknown` if nested aliases have made the type too large to walk."""
    step_cost.copied(len(args))
    parts = sum(each.parts if isinstance(each, Subscript) else 1 for each in (base, *args))
    if parts > MAX_TYPE_PARTS:
        return Unknown(site, f"is too large a type, with more than {MAX_TYPE_PARTS:,} parts")
    return Subscript(base, args, scope, is_operator, parts)


def item(machine: Machine, owner: Value, key: Value, scope: Scope, site: Site) -> Value:
    if isinstance(owner, Part):
        return owner
    if (own := special(owner, "__getitem__", [key], site)) is not MISSING:
        return own
    if isinstance(owner, Class) and owner.defines("__class_getitem__"):
        return machine.call(owner.find("__class_getitem__"), [owner, key], {}, site)
    if isinstance(owner, Class) and owner.is_enum and isinstance(key, str):
        return machine.attribute(owner, key, site)
    if isinstance(owner, (External, Class, Subscript)) or (isinstance(owner, Call) and "alias" in owner.name.lower()):
        if owner == External("os.environ"):
            machine.modules.may_abort(machine)
            return Unknown(site, "is read from the environment")
        if owner == External("sys.modules") and isinstance(key, str) and key in machine.modules:
            return machine.modules.get(machine, key)
        if isinstance(owner, External) and not owner.is_definition and isinstance(key, (slice, Unknown, *SCALARS)):
            return as_unknown(owner, site)
        return generic(owner, key if isinstance(key, tuple) else (key,), scope, site)
    if _is_named_tuple(owner):
        owner = tuple(items(owner, site))
    if isinstance(owner, DefaultDict) and (not is_key(key) or key not in owner or isinstance(owner[key], Gap)):
        known, made = look_up(owner, key, site), machine.call(owner.factory, [], {}, site)
        store_item(machine, owner, key, made if known is MISSING else either([known, made], site), site)
    if isinstance(owner, dict) and (value := look_up(owner, key, site)) is not MISSING:
        return value
    if isinstance(owner, Unknown) and owner.options and not isinstance(key, slice):
        return one_of([item(machine, each, key, scope, site) for each in owner.options], owner, site)
    if isinstance(owner, (list, tuple)) and (doubt := key if isinstance(key, Unknown) else gap_in(owner)):
        return as_unknown(doubt, site) if isinstance(key, slice) else one_of(list(owner), doubt, site)
    if isinstance(owner, (str, list, tuple)) and isinstance(key, (int, slice)):
        with suppress(*FAILURES):
            part = Lazy(owner[key]) if isinstance(owner, Lazy) and isinstance(key, slice) else owner[key]
            if not isinstance(key, slice):
                return part
            (step_cost.scanned if isinstance(part, str) else step_cost.copied)(len(part))
            return machine.branches.created(part)
    return as_unknown(key if isinstance(key, Unknown) else owner, site)
