"""Say whether a text matches a pattern, within a time limit that works in any thread."""

import re
from collections.abc import Callable
from functools import lru_cache
from time import thread_time
from typing import NamedTuple

from .backtracker import Backtracker
from .engine import searcher
from .sweep import Sweep
from .syntax import PatternSyntaxError, parse
from .tree import Character, Group, loosened, parts, spelled

_LEAST_SECONDS = 0.005
_SECONDS_PER_CHARACTER = 2e-7


class Matcher:
    """Matches texts, which share one allowance of this thread's processor time.

    Rust answers first, in linear time. Where it has only a looser form of the pattern and finds a match, a slower
    method has the last word. After the time is up, a text still gets what an ordinary pattern needs.
    """

    def __init__(self, seconds: float) -> None:
        self._left = seconds
        self._answers: dict[tuple[str, str], bool | None] = {}
        self.too_slow: set[str] = set()
        """The patterns for which some text got no answer in time."""
        self.has_guessed = False
        self.guess = True
        """The answer where there is none: the time ran out, or no dialect reads the pattern."""

    @property
    def has_overrun(self) -> bool:
        return bool(self.too_slow)

    def matches(self, pattern: str, text: str) -> bool:
        if (pattern, text) not in self._answers:
            # Pydantic's `\w` takes in every script and JavaScript's only ASCII, so a match under either will do.
            answer = self._search(pattern, text, False)
            if answer is False and not text.isascii() and re.search(r"\\[bBdDsSwW]", pattern):
                answer = self._search(pattern, text, True)
            self._answers[pattern, text] = answer
        answer = self._answers[pattern, text]
        self.has_guessed |= answer is None
        return self.guess if answer is None else answer

    def _search(self, pattern: str, text: str, ascii_classes: bool) -> bool | None:
        if not (prepared := _prepared(pattern, ascii_classes)):
            return None
        if prepared.may_match and not prepared.may_match(text):
            return False
        if prepared.is_exact:
            return True
        if self._left <= 0 and pattern in self.too_slow:
            return None
        start = thread_time()
        deadline = start + max(self._left, _LEAST_SECONDS + _SECONDS_PER_CHARACTER * len(text))
        try:
            return bool(prepared.method(text, deadline).search(prepared.tree))
        except TimeoutError:
            self.too_slow.add(pattern)
            return None
        finally:
            self._left -= thread_time() - start


class _Prepared(NamedTuple):
    tree: Group
    may_match: Callable[[str], bool] | None
    is_exact: bool
    """Whether `may_match` is the whole answer."""
    method: type[Sweep] | type[Backtracker]


@lru_cache(maxsize=512)
def _prepared(pattern: str, ascii_classes: bool) -> _Prepared | None:
    try:
        tree = parse(pattern, ascii_classes=ascii_classes).tree
    except (PatternSyntaxError, RecursionError):
        return None
    looser = loosened(tree, tree)
    may_match = searcher(spelled(looser))
    is_exact = may_match is not None and looser == tree
    if not (is_exact or all(searcher(part.source) for part in parts(tree) if isinstance(part, Character))):
        return None
    return _Prepared(tree, may_match, is_exact, Sweep if Sweep.can_match(tree) else Backtracker)
