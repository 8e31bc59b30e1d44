"""Find where each description starts to say what its own tool does."""

import re
from collections import Counter
from collections.abc import Sequence

from toollint.similarity.lexicon import ACTIONS
from toollint.similarity.profile import Profile, ToolText
from toollint.similarity.words import tokens

_BREAK = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?][*_)\]]*\s+|[\u3002\uff01]|\*\*:?\s+|\n\s*\n|\n(?=\s*[A-Z])")
_NOTICE = re.compile(
    r"[\W_]*(?:(?:this \w+ is |this is an? )?(?:deprecated|obsolete|experimental)\b"
    r"|(?:warning|caution|important|note|notice|beta|preview|legacy)[*_ ]*[:!\]])",
    re.IGNORECASE,
)
_MOST_SENTENCES = 8
_LONGEST_BANNER = 2000


def without_banners(tools: Sequence[ToolText]) -> list[str]:
    """Return each description without its opening notices, or the boilerplate that it shares with another.

    A shared opening is kept if it fits the tool's name as well as what follows: two duplicates share theirs too.
    """
    openings = [_openings(tool.description) for tool in tools]
    uses = Counter(words for each in openings for words, _ in each)
    bodies = []
    for tool, own in zip(tools, openings, strict=True):
        start = previous = 0
        best: int | None = None
        for words, end in own:
            if start == previous and _NOTICE.match(tool.description[start:end]):
                start = end
            elif uses[words] > 1:
                best = max(best or 0, _fit(tool.name, tool.description[previous:end]))
            else:
                break
            previous = end
        if best is not None and (best == 0 or _fit(tool.name, tool.description[previous:]) > best):
            start = previous
        bodies.append(tool.description[start:])
    return bodies


def _openings(text: str) -> list[tuple[tuple[str, ...], int]]:
    """Return the words up to the end of each early sentence that has more after it, with where it ends."""
    ends = [found.end() for found in _BREAK.finditer(text, 0, _LONGEST_BANNER)][:_MOST_SENTENCES]
    return [(tuple(tokens(text[:end])), end) for end in ends if any(map(str.isalnum, text[end:]))]


def _fit(name: str, text: str) -> int:
    """Count what the text's first sentence repeats of the name: its things and, counted twice, its action."""
    profile = Profile(ToolText(name, text))
    has_action = profile.action == profile.stated_action if profile.named_verb else profile.stated_verb in ACTIONS
    return len(profile.name & profile.sentence) + 2 * has_action
