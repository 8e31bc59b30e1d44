"""Find a short text on which a backtracking matcher needs exponential time.

That takes a loop which can read the same text in two ways. An automaton proposes such texts, and a count of a
backtracking matcher's steps confirms them. So a lookahead or an anchor that rules one out raises no alarm, and no
verdict depends on the clock.
"""

import math
import re
import string
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import compress, islice, product

from toollint.runtime.patterns.backtracker import Backtracker
from toollint.runtime.patterns.engine import marks
from toollint.runtime.patterns.syntax import PatternSyntaxError, parse
from toollint.runtime.patterns.tree import Character, Group, Part, Repeat, parts

_LOOP_TURNS = 10
"""A counted repeat that can turn this often is as bad as an endless one."""
_TURNS_TRIED = 30
_MOST_STEPS = 30_000
_MOST_STATES = 1_000
_MOST_PAIRS = 100_000
_MOST_CANDIDATES = 12
_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \t\n\réÉжЖλ中あア٣€"
_ENDINGS = ("!", "\n", "", "\0", "a", " ", "\n!\n")
_START = 0


@dataclass(frozen=True)
class Staller:
    """The text `prefix + piece * n + ending` takes a time that is exponential in n."""

    repeat: str
    prefix: str
    piece: str
    ending: str


class _TooLargeError(Exception):
    pass


def staller(pattern: str) -> Staller | None:
    """Return a text that stalls the pattern. None means that none was found, which is no proof."""
    try:
        tree = parse(pattern, ascii_classes=True).tree
        if not _has_group_loop(tree):
            return None
        source = "".join(part.source for part in parts(tree) if isinstance(part, Character))
        escaped = "".join(chr(int(code, 16)) for code in re.findall(r"\\U([0-9a-f]{8})", source))
        automaton = _Automaton(tree, "".join(dict.fromkeys(_ALPHABET + source + escaped)))
        for repeat, prefix, piece in islice(automaton.ambiguities(), _MOST_CANDIDATES):
            for ending in _ENDINGS:
                if _stalls(tree, prefix + piece * _TURNS_TRIED + ending):
                    return Staller(repeat, prefix, piece, ending)
    except (PatternSyntaxError, RecursionError, _TooLargeError):
        pass
    return None


def _stalls(tree: Group, text: str) -> bool:
    try:
        Backtracker(text, math.inf, steps=max(_MOST_STEPS, 10 * len(text) ** 2)).search(tree)
    except TimeoutError:
        return True
    return False


def _is_loop(repeat: Repeat) -> bool:
    fixed_turns = repeat.least if isinstance(repeat.body, Character) else 0
    return repeat.most is None or repeat.most - fixed_turns >= _LOOP_TURNS


def _has_group_loop(part: Part) -> bool:
    if isinstance(part, Repeat):
        return isinstance(part.body, Group) and (_is_loop(part) or _has_group_loop(part.body))
    return isinstance(part, Group) and any(_has_group_loop(each) for branch in part.branches for each in branch)


@dataclass
class _Fragment:
    """The states at which a part of a pattern can begin and end, and whether it can be empty."""

    first: list[int] = field(default_factory=list)
    last: list[int] = field(default_factory=list)
    can_be_empty: bool = True


class _Automaton:
    """Has a state for each character of the pattern, and counts the ways from one state to the next."""

    def __init__(self, tree: Group, alphabet: str) -> None:
        self._reads = [""]
        self._readable = cache(lambda part: "".join(compress(alphabet, map(int, marks(part, alphabet)))))
        self._ways: dict[int, Counter[int]] = defaultdict(Counter)
        self._loops: list[tuple[Repeat, list[int], range]] = []
        self._work = 0
        self._link([_START], self._fragment(tree).first)

    def ambiguities(self) -> Iterator[tuple[str, str, str]]:
        """Yield a loop, a text that leads into it, and a text that it can read in two ways."""
        prefixes, pending = {_START: ""}, deque([_START])
        while pending:
            for state in self._ways[before := pending.popleft()]:
                if state not in prefixes and self._reads[state]:
                    prefixes[state] = prefixes[before] + self._reads[state][0]
                    pending.append(state)
        for repeat, firsts, states in self._loops:
            for state in firsts:
                if state in prefixes and (piece := self._read_twice(state, states)):
                    yield repeat.text, prefixes[state], piece

    def _read_twice(self, home: int, states: range) -> str | None:
        """Walk two paths over one text, until both are home again and have parted on the way."""
        texts = {(home, home, False): ""}
        pending = deque(texts)
        while pending:
            one, other, has_parted = pair = pending.popleft()
            self._spend(len(self._ways[one]) * len(self._ways[other]))
            for left, right in product(self._ways[one], self._ways[other]):
                after = left, right, has_parted or left != right or self._ways[one][left] > 1
                if after in texts or left not in states or right not in states:
                    continue
                if shared := next(filter(self._reads[right].__contains__, self._reads[left]), None):
                    texts[after] = texts[pair] + shared
                    pending.append(after)
            if (home, home, True) in texts:
                return texts[home, home, True]
        return None

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_PAIRS or len(self._reads) > _MOST_STATES:
            raise _TooLargeError

    def _link(self, ends: list[int], starts: list[int]) -> None:
        self._spend(1 + len(ends) * len(starts))
        for end in ends:
            self._ways[end].update(starts)

    def _joined(self, head: _Fragment, tail: _Fragment) -> _Fragment:
        self._link(head.last, tail.first)
        first, last = head.first + tail.first * head.can_be_empty, tail.last + head.last * tail.can_be_empty
        return _Fragment(first, last, head.can_be_empty and tail.can_be_empty)

    def _fragment(self, part: Part) -> _Fragment:
        if isinstance(part, Character):
            self._reads.append(self._readable(part))
            return _Fragment([len(self._reads) - 1], [len(self._reads) - 1], can_be_empty=False)
        if isinstance(part, Repeat):
            return self._repeated(part)
        if not isinstance(part, Group) or part.opener in ("(?<=", "(?<!"):
            return _Fragment()
        whole = _Fragment(can_be_empty=False)
        for branch in part.branches:
            joined = _Fragment()
            for each in branch:
                joined = self._joined(joined, self._fragment(each))
            whole = _Fragment(
                whole.first + joined.first, whole.last + joined.last, whole.can_be_empty or joined.can_be_empty
            )
        # A lookahead is a dead end, beside which the match goes on.
        return _Fragment(whole.first) if part.opener in ("(?=", "(?!") else whole

    def _repeated(self, repeat: Repeat) -> _Fragment:
        whole, is_loop = _Fragment(), _is_loop(repeat)
        copies = repeat.least - 1 if is_loop else repeat.least
        for _ in range(0 if isinstance(repeat.body, Group) and copies >= _LOOP_TURNS - 1 else copies):
            whole = self._joined(whole, self._fragment(repeat.body))
        rest, start = _Fragment(), len(self._reads)
        if is_loop:
            rest = self._fragment(repeat.body)
            self._link(rest.last, rest.first)
            rest.can_be_empty |= not repeat.least
            if isinstance(repeat.body, Group):
                self._loops.append((repeat, rest.first, range(start, len(self._reads))))
        else:
            for _ in range((repeat.most or 0) - repeat.least):
                rest = self._joined(self._fragment(repeat.body), rest)
                rest.can_be_empty = True
        return self._joined(whole, rest)
