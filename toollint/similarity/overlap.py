"""Find overlapping tools: vectors propose pairs, and the contrast step clears those that a model can tell apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from toollint.similarity.boilerplate import without_banners
from toollint.similarity.contrast import Contrast, contrast, copied_share
from toollint.similarity.lexicon import SAME_VERBS, WEIGHTLESS
from toollint.similarity.profile import Concepts, Profile, ToolText
from toollint.similarity.words import first_sentence, singular

if TYPE_CHECKING:
    from toollint.similarity.vectors import Vectors

Embed = Callable[[Sequence[str]], "Vectors"]
_Pair = tuple[int, int]

WEAKEST_SCORE = 0.35
"""Below this, a pair is not worth a warning. Unrelated names pull two tools with one sentence down to about this."""
_PARAPHRASE_COSINE = 0.7
"""From here up, a sentence model reads two tools as saying the same."""
_STRONG_COSINE = 0.85
_FEW_TOOLS = 50


@dataclass(frozen=True)
class Overlap:
    """Two similar tools, or any number whose descriptions say the same in the same words."""

    members: tuple[int, ...]
    """Positions in the list that was searched, in ascending order."""
    score: float
    same_description: bool = False


def find_overlaps(tools: Sequence[ToolText], floor: float = WEAKEST_SCORE, embed: Embed | None = None) -> list[Overlap]:
    """Return the groups that share a description, and the uncleared pairs that score at least `floor`.

    A tool with a blank description overlaps with nothing. Of a group, only the first is paired with other tools.
    `embed` is a sentence model, which can add pairs and raise scores but never takes either away.
    """
    by_wording: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, tool in enumerate(tools):
        if tool.description.strip():
            by_wording[_wording(tool.description)].append(position)
    groups = list(by_wording.values())
    overlaps = [Overlap(tuple(group), 1.0, same_description=True) for group in groups if len(group) > 1]
    distinct = [tools[group[0]] for group in groups]
    profiles = list(map(Profile, distinct, without_banners(distinct)))
    uses = Counter(word for profile in profiles for word in profile.name)
    topics = frozenset(word for word, count in uses.items() if count > 1)
    scores: dict[_Pair, float] = {}
    for pair, score in (*_by_words(profiles, topics, floor), *(_by_meaning(profiles, topics, embed) if embed else ())):
        scores[pair] = max(round(score, 3), scores.get(pair, 0))
    overlaps += [
        Overlap((groups[first][0], groups[second][0]), score)
        for (first, second), score in scores.items()
        if score >= floor
    ]
    return sorted(overlaps, key=lambda overlap: overlap.members)


def _wording(description: str) -> tuple[str, ...]:
    """Reduce a description by what cannot change its meaning: case, spacing, articles, and "fetch" for "get"."""
    first, *rest = (word.rstrip(".,;:") for word in description.casefold().split())
    return SAME_VERBS.get(singular(first), singular(first)), *(word for word in rest if word not in WEIGHTLESS)


def _by_words(profiles: list[Profile], topics: Concepts, floor: float) -> Iterator[tuple[_Pair, float]]:
    # Loading FAISS takes longer than clearing every pair of a small catalog.
    if len(profiles) <= _FEW_TOOLS and all(contrast(a, b) is Contrast.CLEAR for a, b in combinations(profiles, 2)):
        return
    from toollint.similarity.vectors import embed

    for (first, second), cosine in _candidates(embed(profiles), min(floor, WEAKEST_SCORE)):
        a, b = profiles[first], profiles[second]
        if (verdict := contrast(a, b, topics)) is not Contrast.CLEAR:
            similarity = cosine if verdict is Contrast.NONE else max(cosine, copied_share(a, b))
            yield (first, second), verdict.value * similarity


def _by_meaning(profiles: list[Profile], topics: Concepts, embed: Embed) -> Iterator[tuple[_Pair, float]]:
    if len(profiles) < 2:
        return
    texts = [f"{' '.join(tool.spelling)}: {first_sentence(tool.body)}" for tool in profiles]
    for (first, second), cosine in _candidates(embed(texts), _PARAPHRASE_COSINE):
        if (verdict := contrast(profiles[first], profiles[second], topics, same_meaning=True)) is not Contrast.CLEAR:
            yield (first, second), verdict.value * cosine


def _candidates(vectors: "Vectors", floor: float) -> list[tuple[_Pair, float]]:
    """Return the pairs worth comparing. A weak likeness is dropped if either tool has a closer match."""
    from toollint.similarity.neighbours import close_pairs

    cosines = close_pairs(vectors, floor)
    nearest: dict[int, float] = defaultdict(float)
    for pair, cosine in cosines.items():
        for member in pair:
            nearest[member] = max(nearest[member], cosine)
    return [
        (pair, cosine)
        for pair, cosine in cosines.items()
        if cosine >= min(_STRONG_COSINE, max(nearest[member] for member in pair))
    ]
