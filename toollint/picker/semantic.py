"""Score tools by how near their meaning is to a query's."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from toollint.core.errors import InputError
from toollint.picker.embedders import Model
from toollint.picker.lexical import Scores
from toollint.picker.store import VectorStore
from toollint.picker.terms import spaced
from toollint.runtime import ToolSpec
from toollint.similarity.neighbours import CosineIndex
from toollint.similarity.vectors import Vectors

_LABEL_WEIGHT = 0.4
"""A name is embedded apart, so that it counts the same beside a description of any length."""
_BATCH = 96
"""Hosted embedders limit the texts in one request."""
_REMEMBERED_MESSAGES = 256
_RULE = "The embedder must return one vector for each text, all of one length and of finite numbers"


class SemanticIndex:
    """One vector for each tool: that of its definition, drawn towards its example queries."""

    def __init__(
        self, tools: Sequence[ToolSpec], examples: Mapping[str, Sequence[str]], model: Model, store: VectorStore | None
    ) -> None:
        self.reads_only_english = model.reads_only_english
        self._embed, self._store = model.embed, store
        self._dimensions: int | None = None
        # A message comes back as history in the next turns. It is kept in memory only, since it may be private.
        self._message_vector = lru_cache(_REMEMBERED_MESSAGES)(lambda text: _unit(self._embedded([text]))[0])
        asked = [(row, text) for row, tool in enumerate(tools) for text in examples.get(tool.name, ()) if text.strip()]
        vectors = self._vectors([*map(_purpose, tools), *map(_label, tools), *(text for _, text in asked)])
        purposes, labels, queries = np.split(vectors, [len(tools), 2 * len(tools)])
        own = _unit(purposes + _LABEL_WEIGHT * labels)
        pulls = np.zeros_like(own)
        np.add.at(pulls, np.array([row for row, _ in asked], dtype=np.intp), queries)
        self._tool_vectors = _unit(own + _unit(pulls))
        self._index = CosineIndex(self._tool_vectors)

    def scores(self, query: str) -> Scores:
        """Return the cosine between the query and each tool."""
        return self._index.cosines(self._message_vector(query))

    def likeness(self, row: int) -> Scores:
        """Return the cosine between one tool and each tool."""
        return self._index.cosines(self._tool_vectors[row])

    def _vectors(self, texts: list[str]) -> Vectors:
        known = self._store.read(set(texts)) if self._store else {}
        for vector in known.values():
            self._check_length(len(vector))
        missing = [text for text in dict.fromkeys(texts) if text not in known]
        for batch in (missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)):
            made = dict(zip(batch, self._embedded(batch), strict=True))
            known |= made
            if self._store:  # After each batch, so that a start that is cut short keeps its work.
                self._store.write(made)
        return _unit(np.array([known[text] for text in texts]))

    def _embedded(self, texts: list[str]) -> Vectors:
        returned = self._embed(texts)
        try:
            vectors = np.array(list(returned), dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"{_RULE}: {error}.") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise InputError(f"{_RULE}: for {len(texts)} it returned the shape {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise InputError(f"{_RULE}: it returned NaN or infinity.")
        self._check_length(vectors.shape[1])
        return vectors

    def _check_length(self, length: int) -> None:
        self._dimensions = self._dimensions or length
        if length != self._dimensions:
            remedy = " If its model changed, give it a new cache_key." if self._store else ""
            raise InputError(f"{_RULE}: it gave {self._dimensions} numbers, and then {length}.{remedy}")


def _label(tool: ToolSpec) -> str:
    return ", ".join(filter(None, (spaced(tool.name), tool.title, *tool.keywords)))


def _purpose(tool: ToolSpec) -> str:
    # Keywords come first, since a model cuts a long text short.
    return ", ".join([*tool.keywords, tool.description]) if tool.description else _label(tool)


def _unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
