"""Methods of strings, lists, dicts and sets."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator import operators, step_cost, text
from toollint.scanner.evaluator.plain_data import MAX_SIZE, checked, too_large, why_not_data
from toollint.scanner.evaluator.uses import MUTATORS
from toollint.scanner.evaluator.values import (
    MISSING,
    SEQUENCES,
    Gap,
    Keywords,
    Member,
    Native,
    Site,
    Unknown,
    Value,
    View,
    as_unknown,
    either,
    force,
    gap,
    gap_in,
)
from toollint.scanner.evaluator.widening import spoil

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_SLOW_SEARCHES = frozenset({"strip", "lstrip", "rstrip", "rfind", "rindex", "rpartition", "rsplit"})


def bound(machine: Machine, owner: Value, name: str) -> Native:
    return Native(partial(call, machine, owner, name), changes=owner if name in MUTATORS else None)


def call(machine: Machine, owner: Value, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    if name in MUTATORS:
        machine.branches.changing(owner)
    try:
        if gap_in(args):
            result: Value = MISSING
        elif isinstance(owner, str):
            result = _of_string(owner, name, args, kwargs, site)
        elif isinstance(owner, dict):
            result = _of_dict(machine, owner, name, args, kwargs, site)
        else:
            result = _of_sequence(machine, owner, name, args, site)
        return _on_plain_data(machine, owner, name, args, kwargs, site) if result is MISSING else result
    except operators.FAILURES:
        return Unknown(site, "raises an error")


def _on_plain_data(machine: Machine, owner: Value, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    is_unbounded = name in ("to_bytes", "translate", "join") or name.startswith("_")
    is_arbitrary = isinstance(owner, set) and name == "pop"
    if doubt := Unknown(site) if is_unbounded or is_arbitrary else why_not_data([owner, args, kwargs], site):
        if name in MUTATORS:
            spoil(machine, owner, doubt)
        return doubt
    # Arguments of the wrong type raise here as they would in the scanned code.
    plain: list[Any] = [each.value if isinstance(each, Member) and each.is_its_value else each for each in args]
    numbers = [each for each in [*plain, *kwargs.values()] if isinstance(each, int)]
    if isinstance(owner, (str, bytes)):
        if name in ("encode", "decode") and not _is_plain_codec(*plain, **kwargs):
            return Unknown(site)
        if name in _SLOW_SEARCHES:
            step_cost.searched(
                len(owner), sum(len(each) for each in (*plain, *kwargs.values()) if isinstance(each, (str, bytes)))
            )
        growth = owner.count(plain[0]) * len(plain[1]) if name == "replace" else max(numbers, default=0)
        if growth * (len(owner) if name == "expandtabs" else 1) > MAX_SIZE:
            return too_large(site)
    return machine.branches.created(checked(getattr(owner, name)(*plain, **kwargs), site))


def _is_plain_codec(encoding: Value = "utf-8", errors: Value = "strict") -> bool:
    """Allow only the common codecs: any other needs an import, and some take quadratic time."""
    return str(encoding).lower().replace("-", "").replace("_", "") in ("utf8", "ascii", "latin1", "unicodeescape")


def _of_string(owner: str, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    if name == "join":
        return text.join(owner, operators.items(args[0], site), site)
    if name == "format":
        return text.format_fields(owner, args, kwargs, site)
    if name == "format_map":
        return text.format_fields(owner, [], args[0], site) if isinstance(args[0], dict) else as_unknown(args[0], site)
    return MISSING


def _of_dict(
    machine: Machine, owner: dict[Value, Value], name: str, args: list[Value], kwargs: Keywords, site: Site
) -> Value:
    if name in ("get", "pop", "setdefault"):
        default = args[1] if len(args) > 1 else Unknown(site, "raises an error") if name == "pop" else None
        value = operators.look_up(owner, args[0], site)
        is_certain = operators.is_key(args[0]) and args[0] in owner and not isinstance(owner[args[0]], Gap)
        if name == "setdefault" and not is_certain:
            stored = default if value is MISSING else either([value, default], site)
            operators.store_item(machine, owner, args[0], stored, site)
        elif name == "pop" and operators.is_key(args[0]):
            owner.pop(args[0], None)
        elif name == "pop":
            spoil(machine, owner, as_unknown(args[0], site))
        if value is MISSING or (not owner and name == "get"):
            return default
        return value if is_certain else either([value, default], site)
    if name == "update":
        for source in (*args, kwargs):
            operators.update(owner, source, site)
        return None
    if name in ("keys", "values", "items"):

        def read() -> list[Value]:
            step_cost.visited(2 * len(owner))
            return [_view(name, key, force(value), site) for key, value in list(owner.items())]

        view = View(read())
        view.read = read
        return view
    if name in ("copy", "clear"):
        step_cost.visited(len(owner))
        result: Value = getattr(owner, name)()
        return machine.branches.created(result)
    return MISSING


def _view(name: str, key: Value, value: Value, site: Site) -> Value:
    def pick(key: Value, value: Value) -> Value:
        return {"keys": key, "values": value, "items": (key, value)}[name]

    if not (doubt := gap_in([key, value])):
        return pick(key, value)
    key = as_unknown(key, site) if isinstance(key, Gap) else key
    values = (value.options or (as_unknown(value, site),)) if isinstance(value, Gap) else (value,)
    return gap(doubt, site, tuple(pick(key, each) for each in values))


def _of_sequence(machine: Machine, owner: Value, name: str, args: list[Value], site: Site) -> Value:
    if isinstance(owner, (list, set)) and name in ("append", "extend", "add", "update"):
        added = args[:1] if name in ("append", "add") else [each for arg in args for each in operators.items(arg, site)]
        if len(owner) + len(added) > MAX_SIZE:
            added = [gap(too_large(site), site)]
        if isinstance(owner, list):
            owner.extend(added)
        else:
            owner.update(operators.to_set(added, site))
        return None
    if not isinstance(owner, SEQUENCES):
        return MISSING
    if name in ("copy", "clear", "reverse") or (
        isinstance(owner, list)
        and name in ("insert", "pop")
        and not gap_in(owner)
        and all(isinstance(each, int) for each in args[:1])
    ):
        (step_cost.copied if name == "copy" else step_cost.scanned)(len(owner))
        result: Value = getattr(owner, name)(*args)
        return machine.branches.created(result) if name == "copy" else result
    return MISSING
