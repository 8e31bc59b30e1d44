"""Match without backtracking, by carrying the set of all the places that a match can have reached.

A set of places in the text is an integer, with one bit for each place. So every way to match is tried at once.
"""

from time import thread_time

from .engine import marks
from .tree import LOOKAROUNDS, Anchor, Backreference, Character, Group, Part, Repeat, parts


class Sweep:
    """One text. A sweep `backwards` serves lookaheads; its bits count from the text's end.

    A search raises `TimeoutError` at the deadline.
    """

    def __init__(self, text: str, deadline: float, *, backwards: bool = False) -> None:
        self._text, self._deadline, self._backwards = text, deadline, backwards
        self._everywhere = (2 << len(text)) - 1
        self._places: dict[object, int] = {}

    @staticmethod
    def can_match(tree: Group) -> bool:
        """Whether nothing in a pattern depends on which way it matched."""
        return not any(
            isinstance(part, Backreference) or (isinstance(part, Group) and (part.condition or part.opener == "(?>"))
            for part in parts(tree)
        )

    def search(self, part: Part) -> int:
        """Return the places where a match ends, wherever it began."""
        return self._after(part, self._everywhere)

    def _after(self, part: Part, places: int) -> int:
        if not places:
            return 0
        if thread_time() > self._deadline:
            raise TimeoutError
        if isinstance(part, Character):
            return (places & self._where(part)) << 1
        if isinstance(part, Repeat):
            return self._after_repeat(part, places)
        if isinstance(part, Anchor) or (isinstance(part, Group) and part.opener in LOOKAROUNDS):
            return places & self._where(part)
        assert isinstance(part, Group)
        ends = 0
        for branch in part.branches:
            reached = places
            for each in reversed(branch) if self._backwards else branch:
                reached = self._after(each, reached)
            ends |= reached
        return ends

    def _after_repeat(self, repeat: Repeat, places: int) -> int:
        if width := _width(repeat.body):
            return self._after_even_repeat(repeat, width, places)
        for _ in range(repeat.least):
            before, places = places, self._after(repeat.body, places)
            if places == before:
                break
        new, count = places, repeat.least
        while new and count != repeat.most:
            new = self._after(repeat.body, new) & ~places
            places |= new
            count += 1
        return places

    def _after_even_repeat(self, repeat: Repeat, width: int, places: int) -> int:
        """Where all turns have one width, two leaps make one twice as long, so a long text needs few steps."""
        if (ends := self._places.get(id(repeat))) is None:
            ends = self._places[id(repeat)] = self.search(repeat.body)
        places = _leap(places, ends, width, repeat.least)
        if repeat.most is None and width == 1:
            runs = ends >> 1
            return places | (((places & runs) + runs) ^ runs)  # The carry travels to the end of each run.
        left, turns = len(self._text) if repeat.most is None else repeat.most - repeat.least, 1
        while left and (new := _leap(places, ends, width, min(turns, left)) & ~places):
            places, left, turns = places | new, max(left - turns, 0), turns * 2
        return places

    def _where(self, part: Character | Anchor | Group) -> int:
        """Return the places where an assertion holds, or from which a character can be read."""
        key = id(part) if isinstance(part, Group) else part
        if key not in self._places:
            self._places[key] = self._lookaround(part) if isinstance(part, Group) else self._leaf(part)
        return self._places[key]

    def _leaf(self, part: Character | Anchor) -> int:
        bits = marks(part, self._text, self._deadline)
        return int("0" + (bits if self._backwards else bits[::-1]), 2)

    def _lookaround(self, group: Group) -> int:
        looks_ahead = "<" not in group.opener
        places = Sweep(self._text, self._deadline, backwards=looks_ahead).search(Group("(?:", group.branches))
        if looks_ahead != self._backwards:
            places = int(f"{places:0{len(self._text) + 1}b}"[::-1], 2)
        return places ^ self._everywhere if group.opener.endswith("!") else places


def _leap(places: int, ends: int, width: int, turns: int) -> int:
    """Return the places after exactly so many turns, given all the places where a turn can end."""
    while turns and places:
        if not ends:
            return 0
        if turns & 1:
            places = (places << width) & ends
        ends, width, turns = ends & (ends << width), width * 2, turns >> 1
    return places


def _width(part: Part) -> int | None:
    """Return how many characters a part reads, if that is always the same."""
    if isinstance(part, Repeat):
        width = _width(part.body)
        return width * part.least if width is not None and part.least == part.most else None
    if not isinstance(part, Group) or part.opener in LOOKAROUNDS:
        return int(isinstance(part, Character))
    branches = ([_width(each) for each in branch] for branch in part.branches)
    widths = {None if None in branch else sum(filter(None, branch)) for branch in branches}
    return widths.pop() if len(widths) == 1 else None
