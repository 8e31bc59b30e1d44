"""Match as JavaScript and Python do, by trying one way after another, but in steps that can be stopped."""

import sys
from collections.abc import Iterator
from functools import cache
from time import thread_time

from .engine import marks
from .tree import LOOKAROUNDS, Anchor, Backreference, Character, Group, Part, Repeat

_ToDo = tuple[Part, int, int, "_ToDo"] | None
"""What is left to match: a part, its turns so far, the place where the last turn began, and the rest."""
_Captures = dict[str, slice]
_State = tuple[int, _Captures, _ToDo]


class Backtracker:
    """One text. A search raises `TimeoutError` at the deadline, or when it has used its steps."""

    def __init__(self, text: str, deadline: float, steps: int = sys.maxsize) -> None:
        self._text, self._deadline, self._steps_left = text, deadline, steps
        self._marks = cache(lambda leaf: marks(leaf, text, deadline))

    def search(self, tree: Group) -> bool:
        return any(self._first(tree, start, {}, 1) for start in range(len(self._text) + 1))

    def _first(self, group: Group, start: int, captures: _Captures, direction: int) -> _State | None:
        """Return the end of the first match from `start`. A lookbehind reads in the direction -1."""
        choices: list[_State] = [(start, captures, (group, 0, -1, None))]
        while choices:
            self._steps_left -= 1
            if self._steps_left < 0 or (not self._steps_left % 16 and thread_time() > self._deadline):
                raise TimeoutError
            at, captures, to_do = state = choices.pop()
            if to_do is None:
                return state
            choices += reversed(list(self._choices(at, captures, direction, *to_do)))
        return None

    def _choices(
        self, at: int, captures: _Captures, direction: int, part: Part, turns: int, began: int, rest: _ToDo
    ) -> Iterator[_State]:
        if isinstance(part, Character):
            if 0 <= at + direction <= len(self._text) and self._marks(part)[min(at, at + direction)] == "1":
                yield at + direction, captures, rest
        elif isinstance(part, Anchor):
            if self._marks(part)[at] == "1":
                yield at, captures, rest
        elif isinstance(part, Repeat):
            stop = [(at, captures, rest)] if turns >= part.least else []
            is_done = turns == part.most or (at == began and turns > part.least)  # An empty turn is the last.
            again: _ToDo = (part.body, 0, -1, (part, turns + 1, at, rest))
            more = [] if is_done else [(at, captures, again)]
            yield from stop + more if part.is_lazy else more + stop
        elif isinstance(part, Backreference):
            # In JavaScript, a group that took no part matches the empty text.
            wanted = self._text[captures.get(part.group, slice(0))]
            end = at + direction * len(wanted)
            found = self._text[_between(at, max(end, 0))]
            if found == wanted or (part.ignores_case and found.lower() == wanted.lower()):
                yield end, captures, rest
        elif turns:
            yield at, captures | dict.fromkeys(part.names, _between(began, at)), rest
        elif part.opener in (*LOOKAROUNDS, "(?>"):
            way = direction if part.opener == "(?>" else -1 if "<" in part.opener else 1
            inner = self._first(Group("(?:", part.branches), at, captures, way)
            if bool(inner) != part.opener.endswith("!"):
                yield inner[0] if inner and part.opener == "(?>" else at, inner[1] if inner else captures, rest
        else:
            for branch in [part.branches[part.condition not in captures]] if part.condition else part.branches:
                to_do = (part, 1, at, rest) if part.names else rest
                for each in branch[::-direction]:
                    to_do = each, 0, -1, to_do
                yield at, captures, to_do


def _between(one: int, other: int) -> slice:
    return slice(min(one, other), max(one, other))
