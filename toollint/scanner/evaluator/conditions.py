"""What must hold for a piece of code to run, and whether it holds whenever some other code runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from toollint.scanner.evaluator.values import Site


@dataclass(eq=False, repr=False)
class Condition:
    """A branch is taken, a module is imported, or a function is called from outside the walk."""

    origin: Site | None = None
    """The module or the function. None for a branch."""
    sides: list[Condition] = field(default_factory=list)
    """All the sides of a branch, itself included. One of them is taken."""
    is_fatal: bool = False
    """This side raises or exits."""
    ways: list[Route] = field(default_factory=list)
    """The routes by which a module is imported."""


Route = tuple[Condition, ...]
"""An origin, and then the branches that lead from it to some code."""


def sides(count: int) -> list[Condition]:
    made: list[Condition] = []
    made += [Condition(sides=made) for _ in range(count)]
    return made


def implied_by(given: Iterable[Condition], imports: Collection[Condition]) -> set[Condition]:
    """Add what first led to each given import, and every import that is then sure to happen."""
    known, pending = set(), list(given)
    while pending:
        if (each := pending.pop()) not in known:
            known.add(each)
            pending += each.ways[0] if each.ways else ()
    size = 0
    while size < (size := len(known)):
        known.update(each for each in imports if each not in known and is_sure(each.ways, known))
    return known


def is_sure(routes: Iterable[Route], known: Collection[Condition]) -> bool:
    """Tell whether one of these routes is taken on every run that goes on and in which `known` holds."""
    rests = defaultdict(list)
    for route in routes:
        if not (left := tuple(each for each in route if each not in known)):
            return True
        rests[left[0]].append(left[1:])
    covered = {first for first, rest in rests.items() if first.sides and is_sure(rest, known)}
    return any(all(side in covered or (side.is_fatal and side not in known) for side in each.sides) for each in covered)
