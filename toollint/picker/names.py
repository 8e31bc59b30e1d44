"""Score tools by how much of their name a query says.

A server's tools share their nouns, so by words and by meaning "find the page in Wiki" is near every `wiki_*_page`.
What marks `wiki_search` is that the query says all of it, verb included, and leaves a part of each other name unsaid.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from toollint.picker.lexical import Scores
from toollint.picker.terms import STOP_WORDS, spaced, words
from toollint.runtime import ToolSpec
from toollint.similarity.lexicon import ACTIONS, SAME_VERBS
from toollint.similarity.words import stem

_LOOKING = {"look": "search", "lookup": "search"}
_SAME_VERBS = SAME_VERBS | _LOOKING
_ACTIONS = {verb: action for verb, action in (ACTIONS | _LOOKING).items() if action != "get"}
"""People say "get", "give" or "tell" whatever they want done."""
_PARTICLES = frozenset({"in", "on"})
"""Stop words that count at the end of a name, as in `turn_on`."""
_ACTION_WEIGHT = 0.3
_SHORT_QUERY = 4
"""A query of more words than this counts for less, since a long one says many names by chance."""


class NameIndex:
    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        names = [_name_concepts(tool.name) for tool in tools]
        uses = Counter(word for name in names for word in name)
        rarity = {word: math.log(1 + len(names) / count) for word, count in uses.items()}
        shares: dict[str, dict[int, float]] = defaultdict(dict)
        actions: dict[str, list[int]] = defaultdict(list)
        for row, (tool, name) in enumerate(zip(tools, names, strict=True)):
            whole = sum(map(rarity.__getitem__, name))
            for word in name if len(name) > 1 else ():  # One word is said in full too easily.
                shares[word][row] = rarity[word] / whole
            for action in set(_actions(tool.name)):
                actions[action].append(row)
        self._size = len(tools)
        self._shares = {word: (np.array([*rows]), np.array([*rows.values()])) for word, rows in shares.items()}
        self._actions = {action: np.array(rows) for action, rows in actions.items()}

    def scores(self, query: str) -> Scores:
        """Return about 1 for a name that a short query says in full, a quarter for half a name, and 0 for none."""
        asked = concepts(query)
        particles = _PARTICLES.intersection(words(query))
        said = np.zeros(self._size, dtype=np.float32)
        for rows, shares in (self._shares[word] for word in (*asked, *particles) if word in self._shares):
            said[rows] += shares
        said **= 2
        if (action := next(iter(_actions(query)), None)) in self._actions:
            said[self._actions[action]] += _ACTION_WEIGHT
        said *= _SHORT_QUERY / max(len(asked), _SHORT_QUERY)
        return said


def concepts(text: str) -> list[str]:
    """Return the distinct stems of the words that tell something, with verbs such as find and search made one."""
    return list(dict.fromkeys(stem(_SAME_VERBS.get(word, word)) for word in words(text) if word not in STOP_WORDS))


def _name_concepts(name: str) -> list[str]:
    phrase = spaced(name)
    return [*concepts(phrase), *_PARTICLES.intersection(words(phrase)[-1:])]


def _actions(text: str) -> list[str]:
    return [_ACTIONS[word] for word in words(text) if word in _ACTIONS]
