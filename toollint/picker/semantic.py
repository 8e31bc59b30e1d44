"""Score tools by how near their meaning is to a query's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from toollint.core.errors import InputError
from toollint.picker.lexical import Scores
from toollint.picker.terms import spaced
from toollint.runtime import ToolSpec
from toollint.similarity.neighbours import CosineIndex
from toollint.similarity.vectors import Vectors

Embed = Callable[[list[str]], Any]

_LABEL_WEIGHT = 0.4
"""A name is embedded apart, so that it counts the same beside a description of any length."""
_BATCH = 96
"""Hosted embedders limit the texts in one request."""


class Embedder(Protocol):
    def embed(self, texts: list[str], /) -> Any:
        """Return one vector for each text, as an array or as lists of numbers."""


class SemanticIndex:
    """One vector for each tool: that of its definition, drawn towards its example queries."""

    def __init__(self, tools: Sequence[ToolSpec], examples: Mapping[str, Sequence[str]], embed: Embed) -> None:
        self._embed = embed
        self._dimensions: int | None = None
        asked = [(row, text) for row, tool in enumerate(tools) for text in examples.get(tool.name, ()) if text.strip()]
        vectors = self._vectors([*map(_purpose, tools), *map(_label, tools), *(text for _, text in asked)])
        purposes, labels, queries = np.split(vectors, [len(tools), 2 * len(tools)])
        own = _unit(purposes + _LABEL_WEIGHT * labels)
        pulls = np.zeros_like(own)
        np.add.at(pulls, np.array([row for row, _ in asked], dtype=np.intp), queries)
        self._index = CosineIndex(_unit(own + _unit(pulls)))

    def scores(self, query: str) -> Scores:
        """Return the cosine between the query and each tool."""
        return self._index.cosines(self._vectors([query])[0])

    def _vectors(self, texts: list[str]) -> Vectors:
        batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
        return _unit(np.concatenate([self._checked(self._embed(batch), len(batch)) for batch in batches]))

    def _checked(self, returned: Any, count: int) -> Vectors:
        rule = "The embedder must return one vector for each text, all of one length and of finite numbers"
        try:
            vectors = np.array(list(returned), dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"{rule}: {error}.") from error
        self._dimensions = self._dimensions or vectors.shape[-1]
        if vectors.shape != (count, self._dimensions) or not vectors.size:
            raise InputError(f"{rule}: for {count} it returned the shape {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise InputError(f"{rule}: it returned NaN or infinity.")
        return vectors


def _label(tool: ToolSpec) -> str:
    return ", ".join(filter(None, (spaced(tool.name), tool.title, *tool.keywords)))


def _purpose(tool: ToolSpec) -> str:
    # Keywords come first, since a model cuts a long text short.
    return ", ".join([*tool.keywords, tool.description]) if tool.description else _label(tool)


def _unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
