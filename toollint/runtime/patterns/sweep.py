"""Match without backtracking, by carrying the set of all the places that a match can have reached.

A set of places in the text is an integer, with one bit for each place. So every way to match is tried at once.
"""

from time import thread_time

import regex

from .tree import LOOKAROUNDS, Anchor, Character, Group, Part, Repeat


class UndecidedError(Exception):
    """The time ran out, or the pattern depends on how it matched, as a backreference does."""


class Sweep:
    """One text. A sweep `backwards` serves lookaheads; its bits count from the text's end."""

    def __init__(self, text: str, deadline: float, *, backwards: bool = False) -> None:
        self._text, self._deadline, self._backwards = text, deadline, backwards
        self._everywhere = (2 << len(text)) - 1
        self._places: dict[object, int] = {}

    def search(self, part: Part) -> int:
        """Return the places where a match ends, wherever it began."""
        return self._after(part, self._everywhere)

    def _after(self, part: Part, places: int) -> int:
        if not places:
            return 0
        if thread_time() > self._deadline:
            raise UndecidedError
        if isinstance(part, Character):
            return (places & self._where(part)) << 1
        if isinstance(part, Repeat):
            return self._after_repeat(part, places)
        if isinstance(part, Anchor) or (isinstance(part, Group) and part.opener in LOOKAROUNDS):
            return places & self._where(part)
        if not (isinstance(part, Group) and part.is_plain):
            raise UndecidedError
        ends = 0
        for branch in part.branches:
            reached = places
            for each in reversed(branch) if self._backwards else branch:
                reached = self._after(each, reached)
            ends |= reached
        return ends

    def _after_repeat(self, repeat: Repeat, places: int) -> int:
        for _ in range(repeat.least):
            before, places = places, self._after(repeat.body, places)
            if places == before:
                break
        if repeat.most is None and isinstance(repeat.body, Character):
            runs = self._where(repeat.body)
            return places | (((places & runs) + runs) ^ runs)  # The carry travels to the end of each run.
        new, count = places, repeat.least
        while new and count != repeat.most:
            new = self._after(repeat.body, new) & ~places
            places |= new
            count += 1
        return places

    def _where(self, part: Character | Anchor | Group) -> int:
        """Return the places where an assertion holds, or from which a character can be read."""
        key = id(part) if isinstance(part, Group) else part
        if key not in self._places:
            self._places[key] = self._lookaround(part) if isinstance(part, Group) else self._leaf(part)
        return self._places[key]

    def _leaf(self, part: Character | Anchor) -> int:
        is_anchor = isinstance(part, Anchor)
        bits = bytearray(b"0" * (len(self._text) + is_anchor))
        for found in regex.finditer(part.source if is_anchor else f"{part.source}++", self._text, regex.V1):
            start, end = found.start(), found.end() + is_anchor
            bits[start:end] = b"1" * (end - start)
        return int(b"0" + (bits if self._backwards else bits[::-1]), 2)

    def _lookaround(self, group: Group) -> int:
        looks_ahead = "<" not in group.opener
        places = Sweep(self._text, self._deadline, backwards=looks_ahead).search(Group("(?:", group.branches))
        if looks_ahead != self._backwards:
            places = int(f"{places:0{len(self._text) + 1}b}"[::-1], 2)
        return places ^ self._everywhere if group.opener.endswith("!") else places
