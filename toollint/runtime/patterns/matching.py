"""Say whether a text matches a pattern, within a time limit that works in any thread."""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from time import thread_time

import regex

from .sweep import Sweep, UndecidedError
from .syntax import PatternSyntaxError, parse
from .tree import Group, loosened, spelled, unrolled_size

_BACKTRACKING_SHARE = 0.2
_LEAST_SECONDS = 0.0002
_SECONDS_PER_CHARACTER = 2e-7
_MOST_UNROLLED = 20_000


class Matcher:
    """Matches texts, which share one allowance of this thread's processor time.

    `regex` answers first. Once a pattern has used its share of the time there, a slower method that cannot backtrack
    takes over. After the time is up, a text still gets what a pattern needs that does not backtrack.
    """

    def __init__(self, seconds: float) -> None:
        self._share = seconds * _BACKTRACKING_SHARE
        self._left = seconds
        self._spent: dict[str, float] = defaultdict(float)
        self._answers: dict[tuple[str, str], bool | None] = {}
        self.too_slow: set[str] = set()
        """The patterns for which some text got no answer in time."""
        self.has_overrun = False
        """Whether `regex` had to be stopped."""
        self.has_guessed = False
        self.guess = True
        """The answer where there is none: the time ran out, or no dialect reads the pattern."""

    def matches(self, pattern: str, text: str) -> bool:
        if (pattern, text) not in self._answers:
            # Pydantic's `\w` takes in every script and JavaScript's only ASCII, so a match under either will do.
            answer = self._search(pattern, text, False)
            if answer is False and not text.isascii() and regex.search(r"\\[bBdDsSwW]", pattern):
                answer = self._search(pattern, text, True)
            self._answers[pattern, text] = answer
        answer = self._answers[pattern, text]
        self.has_guessed |= answer is None
        return self.guess if answer is None else answer

    def _search(self, pattern: str, text: str, ascii_classes: bool) -> bool | None:
        tree, compiled = _prepared(pattern, ascii_classes)
        if tree is None or (self._left <= 0 and pattern in self.too_slow):
            return None
        start = thread_time()
        try:
            if compiled:
                seconds = min(self._share - self._spent[pattern], self._left)
                with suppress(TimeoutError, MemoryError):
                    least = _LEAST_SECONDS + _SECONDS_PER_CHARACTER * len(text)
                    return bool(compiled.search(text, timeout=max(seconds, least)))
                self.has_overrun = True
            sweep = Sweep(text, max(start + self._left, thread_time() + 25 * _LEAST_SECONDS))
            # Most such texts fail at one stray character, which the looser pattern finds however long they are.
            return bool(sweep.search(loosened(tree, tree)) and sweep.search(tree))
        except (UndecidedError, regex.error):
            self.too_slow.add(pattern)
            return None
        finally:
            used = thread_time() - start
            self._spent[pattern] += used
            self._left -= used


@lru_cache(maxsize=512)
def _prepared(pattern: str, ascii_classes: bool) -> "tuple[Group | None, regex.Pattern[str] | None]":
    try:
        tree = parse(pattern, ascii_classes=ascii_classes).tree
        # Compiling unrolls counted repeats, and has no time limit.
        return tree, regex.compile(spelled(tree), regex.V1) if unrolled_size(tree) <= _MOST_UNROLLED else None
    except (PatternSyntaxError, RecursionError, regex.error):
        return None, None
