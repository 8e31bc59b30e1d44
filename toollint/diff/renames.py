"""Guess which new tool took the place of a removed one. A wrong guess changes a message, never a verdict."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from toollint.runtime import ToolSpec

_WEIGHTS = (0.3, 0.45, 0.25)
"""How much each trait counts: the words in the name, the words in the description, and the parameters' names."""
_LIKELY = 0.55
_MOST_PAIRS = 250_000


def probable_renames(removed: Sequence[ToolSpec], added: Sequence[ToolSpec]) -> dict[int, int]:
    """Map positions in `removed` to positions in `added`, the most alike first."""
    olds, news = list(map(_traits, removed)), list(map(_traits, added))
    likely = [
        (-score, old_index, new_index)
        for old_index, new_index in _candidates(removed, added)
        if (score := _likeness(olds[old_index], news[new_index])) >= _LIKELY
    ]
    renames: dict[int, int] = {}
    taken = set()
    for _, old_index, new_index in sorted(likely):
        if old_index not in renames and new_index not in taken:
            renames[old_index] = new_index
            taken.add(new_index)
    return renames


def _candidates(removed: Sequence[ToolSpec], added: Sequence[ToolSpec]) -> Iterable[tuple[int, int]]:
    """Return the pairs to score. If there are too many, take only pairs whose description no other tool has."""
    if len(removed) * len(added) <= _MOST_PAIRS:
        return product(range(len(removed)), range(len(added)))
    groups: dict[str | None, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, specs in enumerate((removed, added)):
        for index, spec in enumerate(specs):
            groups[spec.description][side].append(index)
    return [(olds[0], news[0]) for olds, news in groups.values() if len(olds) == len(news) == 1]


def _traits(spec: ToolSpec) -> list[set[str]]:
    properties = spec.input_schema.get("properties")
    return [_words(spec.name), _words(spec.description or ""), set(properties if isinstance(properties, dict) else ())]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()))


def _likeness(old: list[set[str]], new: list[set[str]]) -> float:
    """Return the weighted overlap of the traits, leaving out any that neither tool has."""
    shares = [(weight, len(a & b) / len(a | b)) for weight, a, b in zip(_WEIGHTS, old, new, strict=True) if a or b]
    return sum(weight * share for weight, share in shares) / (sum(weight for weight, _ in shares) or 1)
