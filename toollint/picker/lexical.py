"""Score tools by the words that they share with a query."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from toollint.core.errors import InputError
from toollint.picker.terms import STOP_WORDS, fragments, words
from toollint.runtime import ToolSpec
from toollint.runtime.schema import subschemas
from toollint.similarity.words import stem

Scores = NDArray[np.float32]

_LABEL_REPEATS = 2
_FRAGMENT_WEIGHT = 0.15
_PARAMETER_WEIGHT = 0.3
_COMMON_SHARE, _COMMON_FLOOR = 0.05, 100
"""A fragment is skipped if more tools have it than both limits allow: it tells little and is slow to score."""
_NEAR_MISSES = 20
_RESEMBLANCE = 0.55


class LexicalIndex:
    """BM25 over stems, over parameters and over fragments of words.

    Parameters are scored apart, so that a long schema does not dilute its tool's name and description.
    """

    def __init__(self, tools: Sequence[ToolSpec], examples: Mapping[str, Sequence[str]]) -> None:
        stems, pieces, parameters = [], [], []
        self._spellings = []
        for tool in tools:
            labels = _words_of([tool.name, tool.title, *tool.keywords])
            prose = _telling(_words_of([tool.description, *examples.get(tool.name, ())]))
            stems.append([stem(word) for word in _telling(labels) * _LABEL_REPEATS + prose])
            # A stop word in a name still breaks the tie between `log_in` and `log_out`.
            pieces.append([piece for word in labels * _LABEL_REPEATS + prose for piece in _pieces(word)])
            parameters.append([stem(word) for word in _telling(_words_of(_parameter_texts(tool)))])
            self._spellings.append(" ".join(f"<{word}>" for word in dict.fromkeys(labels + prose)))
        self._stems, self._parameters = Bm25(stems), Bm25(parameters)
        self._fragments = Bm25(pieces, most_tools=max(_COMMON_FLOOR, len(tools) * _COMMON_SHARE))

    def scores(self, query: str) -> Scores:
        """Return a score for each tool, which is 0 unless it has a word of the query or one much like it."""
        asked = list(dict.fromkeys(words(query)))
        telling = _telling(asked)
        stems = [stem(word) for word in telling]
        whole = self._stems.scores(stems) + _PARAMETER_WEIGHT * self._parameters.scores(stems)
        partial = _FRAGMENT_WEIGHT * self._fragments.scores(piece for word in asked for piece in _pieces(word))
        total: Scores = (whole + partial) * (whole > 0)
        # Almost any two texts share a fragment, so that alone is no match.
        wanted = [fragments(word) for word in telling or asked]
        for row in best_rows(partial * (whole == 0), _NEAR_MISSES, above=0):
            if any(_has_word_like(self._spellings[row], pieces) for pieces in wanted):
                total[row] = partial[row]
        return total


def best_rows(scores: Scores, count: int, *, above: float) -> list[int]:
    """Return the rows of the highest scores, best first. Of equals, the earlier row wins."""
    rows = np.flatnonzero(scores > above)
    if 0 < count < len(rows):
        kept = scores[rows]
        rows = rows[kept >= np.partition(kept, -count)[-count]]
    return list(rows[np.argsort(-scores[rows], kind="stable")[:count]].tolist())


class Bm25:
    def __init__(self, documents: list[list[str]], most_tools: float = float("inf")) -> None:
        try:
            import bm25s
        except ImportError as error:
            raise InputError("Picking tools needs an extra: pip install 'toollint-build[picker]'") from error

        # It sets its own logger to DEBUG on import, which would fill the log of any program that has one.
        logging.getLogger("bm25s").setLevel(logging.NOTSET)
        counts = Counter(term for document in documents for term in set(document))
        self._terms = {term for term, count in counts.items() if count <= most_tools}
        self._size = len(documents)
        self._index = bm25s.BM25()
        if self._terms:
            self._index.index(documents, show_progress=False)

    def scores(self, terms: Iterable[str]) -> Scores:
        known = [term for term in dict.fromkeys(terms) if term in self._terms]
        scores: Scores = self._index.get_scores(known) if known else np.zeros(self._size, dtype=np.float32)
        return scores


def _has_word_like(spellings: str, pieces: tuple[str, ...]) -> bool:
    def has_most(text: str) -> bool:
        return sum(map(text.__contains__, pieces)) > _RESEMBLANCE * len(pieces)

    return has_most(spellings) and any(map(has_most, spellings.split()))


def _words_of(texts: Iterable[object]) -> list[str]:
    return words(" ".join(text for text in texts if isinstance(text, str)))


def _telling(found: list[str]) -> list[str]:
    return [word for word in found if word not in STOP_WORDS]


def _pieces(word: str) -> tuple[str, ...]:
    return (f"<{word}>",) if word in STOP_WORDS else fragments(word)


def _parameter_texts(tool: ToolSpec) -> Iterator[object]:
    """Yield the names, descriptions and choices of the parameters, at any depth."""
    for found in subschemas(tool.input_schema):
        schema = found.schema
        yield from (schema.get("description"), schema.get("const"))
        for key in ("properties", "enum"):
            if isinstance(schema.get(key), dict | list):
                yield from schema[key]
