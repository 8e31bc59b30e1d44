"""Score every tool for a message, in the light of the conversation before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import regex
from numpy.typing import NDArray

from toollint.picker.history import Turn
from toollint.picker.lexical import Bm25, LexicalIndex, Scores, best_rows
from toollint.picker.names import NameIndex, concepts
from toollint.picker.small_talk import closing_question, is_small_talk
from toollint.runtime import ToolSpec
from toollint.similarity.words import first_sentence

if TYPE_CHECKING:
    from toollint.picker.semantic import SemanticIndex

# Scores are in standard deviations over all tools. benchmarks/retrieval.py measures a change to these weights.
_WORDS_SHARE = 0.15
_WORDS_SHARE_OTHER_SCRIPT = 0.9
"""The built-in model reads English, so in another script it only breaks ties."""
_NAME_WEIGHT = 2.5
_WORDS_ALONE_SCALE = 0.5
"""Few tools share a word with a message, so by words alone those few stand about twice as far out."""
_LENGTH_WEIGHT, _LENGTHS = 0.3, (100, 1000)
"""A long description's vector averages many subjects, which lowers its cosine with any one request."""

_KIN_WEIGHT = 5.0
_LIKENESS_SHARE, _PARAMETERS_SHARE, _TOOLSET_SHARE = 0.5, 0.35, 0.15
_QUESTION_WEIGHT = 0.35
_TURNS, _DECAY = 3, 0.5
_CALLS_A_TURN, _CALL_DECAY = 4, 0.8
_FEW_WORDS = 3
"""A message of more telling words than this says more by itself, so its history counts for less."""
_OWN_BEST_PLACE, _LAST_CALLED_PLACE = 3, 4

_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")
_LATIN = regex.compile(r"\p{Latin}")


@dataclass(frozen=True)
class Ranking:
    total: Scores
    lexical: Scores
    semantic: Scores | None
    is_match: NDArray[np.bool_]
    """Whether anything speaks for the tool. With an embedder, something speaks for each."""

    def best(self, count: int) -> list[int]:
        return best_rows(np.where(self.is_match, self.total, -np.inf), count, above=-np.inf)


class Scorer:
    def __init__(
        self, tools: Sequence[ToolSpec], examples: Mapping[str, Sequence[str]], semantic: "SemanticIndex | None"
    ) -> None:
        self._tools, self._semantic = tools, semantic
        self._rows = {tool.name: row for row, tool in reversed(list(enumerate(tools)))}
        self._lexical, self._names = LexicalIndex(tools, examples), NameIndex(tools)
        self._toolsets = np.array([tool.toolset or "" for tool in tools])
        lengths = np.clip([len(tool.description or "") for tool in tools], *_LENGTHS)
        self._length_bonus = (_LENGTH_WEIGHT * np.log(lengths / _LENGTHS[0])).astype(np.float32)

    def alone(self, message: str) -> Ranking:
        """Score the tools by one message."""
        lexical, named = self._lexical.scores(message), _NAME_WEIGHT * self._names.scores(message)
        if not self._semantic or not message.strip():
            return Ranking(_WORDS_ALONE_SCALE * lexical / (_spread(lexical) or 1) + named, lexical, None, lexical > 0)
        semantic = self._semantic.scores(message)
        is_other_script = len(_OTHER_SCRIPT.findall(message)) > len(_LATIN.findall(message))
        share = _WORDS_SHARE_OTHER_SCRIPT if is_other_script and self._semantic.reads_only_english else _WORDS_SHARE
        meaning = _standard(semantic) + self._length_bonus
        total = share * _standard(lexical) + (1 - share) * meaning + named
        return Ranking(total, lexical, semantic, np.ones(len(total), dtype=np.bool_))

    def in_conversation(self, message: str, turns: Sequence[Turn]) -> Ranking:
        """Score the tools by a message and by the turns before it, whose calls must use the tools' own names."""
        own = self.alone(message)
        recent = [turn for turn in reversed(turns) if turn.calls or not is_small_talk(turn.text)][:_TURNS]
        if not recent or not self._tools:
            return own
        context = np.max([_DECAY**age * self._suggested_by(turn) for age, turn in enumerate(recent)], axis=0)
        context += _QUESTION_WEIGHT * self._evidence(closing_question(turns[-1].answer))
        reliance = _FEW_WORDS / max(len(concepts(message)), _FEW_WORDS)
        ranking = replace(own, total=own.total + reliance * context, is_match=own.is_match | (context > 0))
        # Whether the message goes on or changes the subject is a guess, so each reading keeps a place.
        if reliance >= 0.5:
            _lift(ranking, [row for turn in recent for row in self._called(turn)][:1], _LAST_CALLED_PLACE)
        if concepts(message):
            _lift(ranking, own.best(1), _OWN_BEST_PLACE)
        return ranking

    def _suggested_by(self, turn: Turn) -> Scores:
        """A turn's calls show what it was about. Without any, its request may still be waiting for its tool."""
        kin = [_CALL_DECAY**age * self._kinship(row) for age, row in enumerate(self._called(turn))]
        if not kin:
            return self._evidence(turn.text)
        suggested: Scores = _KIN_WEIGHT * np.max(kin, axis=0)
        return suggested

    def _called(self, turn: Turn) -> list[int]:
        """Return the rows of the last few tools that were called, the latest first."""
        rows = (self._rows[call.name] for call in reversed(turn.calls) if call.name in self._rows)
        return list(dict.fromkeys(rows))[:_CALLS_A_TURN]

    def _evidence(self, text: str) -> Scores:
        ranking = self.alone(text)
        return np.maximum(ranking.total, 0) * ranking.is_match

    def _kinship(self, row: int) -> Scores:
        """Return from 0 to 1 how likely each tool is to follow this one, by its subject, parameters and toolset."""
        tool = self._tools[row]
        if self._semantic:
            cosines = self._semantic.likeness(row)
            likeness = cosines - cosines.mean()
        else:
            likeness = self._lexical.scores(f"{tool.name} {first_sentence(tool.description or '')}")
        kinship: Scores = (
            _LIKENESS_SHARE * _relative(likeness)
            + _PARAMETERS_SHARE * _relative(self._parameter_names.scores(_parameter_names(tool)))
            + _TOOLSET_SHARE * (self._toolsets == tool.toolset).astype(np.float32)
        )
        kinship[row] = 1
        return kinship

    @cached_property
    def _parameter_names(self) -> Bm25:
        return Bm25([_parameter_names(tool) for tool in self._tools])


def _parameter_names(tool: ToolSpec) -> list[str]:
    properties = tool.input_schema.get("properties")
    return list(properties) if isinstance(properties, dict) else []


def _lift(ranking: Ranking, rows: list[int], place: int) -> None:
    """Raise a tool to this place, unless it stands as high already."""
    leaders = ranking.best(place)
    for row in set(rows) - set(leaders):
        ranking.total[row] = np.nextafter(ranking.total[leaders[-1]], np.float32(np.inf))


def _standard(scores: Scores) -> Scores:
    """Return z-scores, so that two kinds of score can be added. Scores that are all but equal become zeros."""
    spread = _spread(scores)
    return (scores - float(scores.mean())) / spread if spread else np.zeros_like(scores)


def _spread(scores: Scores) -> float:
    spread = float(scores.std()) if scores.size else 0
    return spread if spread > 1e-4 else 0


def _relative(scores: Scores) -> Scores:
    """Return each positive score as a share of the highest."""
    shares: Scores = scores.clip(min=0) / np.float32(max(float(scores.max()), 1e-6))
    return shares
