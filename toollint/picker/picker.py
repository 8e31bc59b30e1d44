"""Rank a source's tools for a query, and take the best that fit."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex

from toollint.core.config import MODEL, NO_MODEL
from toollint.core.errors import InputError
from toollint.picker.history import turns_of
from toollint.picker.lexical import LexicalIndex, Scores, best_rows
from toollint.runtime import Contract, ToolSpec
from toollint.runtime.errors import suggestion
from toollint.runtime.export.providers import export_tools, original_name
from toollint.runtime.export.tokens import estimate_tool_tokens
from toollint.runtime.lists.objects import specs_of
from toollint.runtime.spec import Json
from toollint.similarity.embedder import chosen_embedder, load_embedder
from toollint.sources.protocol import ToolSource

if TYPE_CHECKING:
    from toollint.picker.semantic import Embed, Embedder

AUTO = "auto"
_WORDS_SHARE = 0.15
_WORDS_SHARE_OTHER_SCRIPT = 0.9
"""The built-in model reads English, so in another script it only breaks ties."""
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")
_LATIN = regex.compile(r"\p{Latin}")
_BUDGET_REACH = 4
"""How many times `k` to look down the ranking for tools that fit. Tools further down may fit, but are irrelevant."""


@dataclass(frozen=True)
class Match:
    """A tool, and why it was picked. Scores compare only within one query."""

    tool: ToolSpec
    score: float
    lexical: float
    """The BM25 score."""
    semantic: float | None
    """The cosine, or None without an embedder."""
    tokens: int
    """An estimate of what the definition costs in a request."""


class Selection(list[ToolSpec]):
    """The picked tools, best first."""

    def __init__(self, tools: Iterable[ToolSpec] = (), among: Sequence[str] = ()) -> None:
        super().__init__(tools)
        self._among = among

    def export(self, target: str, *, strict: bool = False) -> list[Json]:
        """Return the list to pass to a provider's SDK. The targets are those of `Contract.export`.

        Raises:
            ExportRefused: The target cannot take some of the tools. The message gives every reason.
        """
        export = export_tools(self, target, strict=strict, among=self._among)
        return export.checked(f"to {target}", "Change these tools, or choose another target.")


class ToolPicker:
    """An index of the tools that a source, a loaded contract or a list of `ToolSpec`s holds now.

    Args:
        embedder: An object with `embed(texts)` or a function, giving a vector for each text; a model's folder; or
            None for words alone. The default uses all-MiniLM-L6-v2 if the `semantic` extra is installed.
        examples: By a tool's name, queries that it should answer. They never reach the model.
    """

    def __init__(
        self,
        source: ToolSource | Contract | Iterable[ToolSpec],
        *,
        embedder: "Embedder | Embed | str | Path | None" = AUTO,
        examples: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._tools = specs_of(source, "ToolPicker")
        self._names = [tool.name for tool in self._tools]
        queries = _checked_examples(examples or {}, self._names)
        self._lexical = LexicalIndex(self._tools, queries)
        self._reads_only_english = isinstance(embedder, str) and embedder in (AUTO, MODEL)
        self._semantic = None
        if self._tools and (embed := _embed_function(embedder)) is not None:
            from toollint.picker.semantic import SemanticIndex

            self._semantic = SemanticIndex(self._tools, queries, embed)

    @property
    def tools(self) -> list[ToolSpec]:
        """Every tool, in the source's order."""
        return list(self._tools)

    def select(
        self, query: str, k: int = 5, token_budget: int | None = None, *, history: Iterable[object] | None = None
    ) -> Selection:
        """Return up to `k` tools, best first. One that would take their total past `token_budget` is passed over."""
        rows = self._ranked(query, k, token_budget, history)[0]
        return Selection((self._tools[row] for row in rows), self._names)

    def rank(
        self, query: str, k: int = 5, token_budget: int | None = None, *, history: Iterable[object] | None = None
    ) -> list[Match]:
        """Return what `select` would, with the scores."""
        rows, fused, lexical, semantic = self._ranked(query, k, token_budget, history)
        return [
            Match(
                self._tools[row],
                float(fused[row]),
                float(lexical[row]),
                None if semantic is None else float(semantic[row]),
                estimate_tool_tokens(self._tools[row]),
            )
            for row in rows
        ]

    def original_name(self, name: str) -> str | None:
        """Return the name of the tool that a model called, which an export may have respelled; None if unknown."""
        return original_name(name, self._names)

    def _ranked(
        self, query: str, k: int, budget: int | None, history: Iterable[object] | None
    ) -> tuple[list[int], Scores, Scores, Scores | None]:
        if not isinstance(query, str):
            raise TypeError(f"The query must be a string, not {type(query).__name__}.")
        if k < 0 or (budget or 0) < 0:
            raise ValueError(f"k and token_budget cannot be negative, but are {k} and {budget}.")
        lexical = self._lexical.scores(query)
        fused, semantic, floor = lexical, None, 0.0
        if self._semantic and query.strip():
            semantic = self._semantic.scores(query)
            is_other_script = len(_OTHER_SCRIPT.findall(query)) > len(_LATIN.findall(query))
            share = _WORDS_SHARE_OTHER_SCRIPT if is_other_script and self._reads_only_english else _WORDS_SHARE
            fused, floor = share * _standard(lexical) + (1 - share) * _standard(semantic), -np.inf
        called = [self.original_name(call.name) for turn in turns_of(history) for call in turn.calls]
        if last := next(filter(None, reversed(called)), None):
            likeness = self._lexical.scores(last)
            fused = fused + 0.5 * float(fused.std() or 1) * _standard(likeness) * (likeness > 0)
        if budget is None:
            return best_rows(fused, k, above=floor), fused, lexical, semantic
        rows: list[int] = []
        for row in best_rows(fused, k * _BUDGET_REACH, above=floor):
            if len(rows) < k and (cost := estimate_tool_tokens(self._tools[row])) <= budget:
                rows.append(row)
                budget -= cost
        return rows, fused, lexical, semantic


def _standard(scores: Scores) -> Scores:
    """Return z-scores, so that two kinds of score can be added. Scores that are all but equal become zeros."""
    spread = float(scores.std())
    return (scores - float(scores.mean())) / spread if spread > 1e-6 else np.zeros_like(scores)


def _checked_examples(examples: Mapping[str, Sequence[str]], names: list[str]) -> dict[str, Sequence[str]]:
    known = set(names)
    checked: dict[str, Sequence[str]] = {}
    for name, given in examples.items():
        if name not in known:
            raise InputError(f"examples: there is no tool named {name!r}.{suggestion(name, names)}")
        checked[name] = list(given) if isinstance(given, Iterable) and not isinstance(given, str | dict) else [given]
        if not all(isinstance(query, str) for query in checked[name]):
            raise InputError(f"examples: {name!r} has {given!r:.40}. Give it a list of strings.")
    return checked


def _embed_function(embedder: "Embedder | Embed | str | Path | None") -> "Embed | None":
    if isinstance(embedder, str) and embedder == AUTO:
        try:
            return _embed_function(chosen_embedder(None, for_build=False))
        except InputError as error:
            cause = " ".join(str(error.__cause__).split())
            warnings.warn(f"Picking by words alone, since {MODEL} could not be loaded: {cause}", stacklevel=3)
            return None
    if isinstance(embedder, str | Path):
        return None if embedder == NO_MODEL else load_embedder(str(embedder)).embed
    embed = getattr(embedder, "embed", embedder)
    if embed is None or callable(embed):
        return embed
    raise TypeError(f"The embedder must be a function or have embed(texts), which {type(embedder).__name__} lacks.")
