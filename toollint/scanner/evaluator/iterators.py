"""Run an iterator only when it is read, and in turn with its reader, as Python does."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import effects, operators
from toollint.scanner.evaluator.values import Function, OneShot, Site, Take, Unknown, Value, gap, gap_in

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine


class _EnoughError(Exception):
    """An iterator's reader wants no more items."""


def feed(iterable: Value, take: Take, site: Site) -> None:
    if isinstance(iterable, OneShot) and iterable.feed:
        iterable.feed(take)
        return
    # The reader may change the list that it loops over.
    for item in iterable if type(iterable) is list and not gap_in(iterable) else operators.items(iterable, site):
        if take(item):
            return


def read_partly(iterable: Value, site: Site) -> list[Value]:
    """Return the items for a reader that may stop early. What that leaves in an iterator is not known."""
    items = operators.items(iterable, site)
    if isinstance(iterable, OneShot):
        rest = gap(Unknown(site, "reads part of an iterator"), site)
        iterable.feed = lambda take: feed((rest,), take, site)
    return items


def lazily(machine: Machine, source: Callable[[Take], object], maker: Value, site: Site) -> OneShot:
    """Return an iterator over what `source` emits. `maker` is spoilt whenever the turns cannot be kept."""
    cause = Unknown(site, "is an iterator that the scan cannot follow item by item")
    made, branches = OneShot([gap(cause, site)]), machine.branches

    is_paused = False

    def resume(take: Take) -> None:
        function = getattr(maker, "function", None)
        if is_paused and isinstance(function, Function) and machine.host.matters(function):
            machine.modules.abandoned.append(function.site)  # The rest of its body may register tools.
        effects.escape(machine, [maker], cause)
        take(gap(cause, site))

    def start(take: Take) -> None:
        nonlocal is_paused
        made.feed, depth, stack = resume, branches.depth, machine.stack[:]
        late: list[Value] = branches.created([])

        def emit(item: Value) -> None:
            # The reader cannot run inside one of the source's branches, so from there on the items wait.
            if late or branches.depth > depth:
                branches.changing(late).append(item)
                return
            own, machine.stack = machine.stack, stack
            try:
                if take(item):
                    raise _EnoughError(made)
            finally:
                machine.stack = own

        try:
            source(emit)
        except _EnoughError as stop:
            if stop.args[0] is not made:
                raise
            is_paused = True
            return
        effects.escape(machine, [maker] if late else [], cause)
        if not any(map(take, late)) and not branches.in_doubt:
            made.feed = lambda _: None

    made.feed, made.maker = start, maker
    return made
