"""Measure how often a picker offers the tool that a message needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from toollint.picker.picker import ToolPicker
from toollint.runtime.spec import Json


class Labelled(Protocol):
    """A message and its right tools, as a line of `eval`'s queries file gives them."""

    @property
    def text(self) -> str: ...
    @property
    def tool(self) -> str | None: ...
    @property
    def history(self) -> Sequence[Json]: ...
    def accepts(self, called: str | None) -> bool: ...


@dataclass(frozen=True)
class Outcome:
    query: Labelled
    picked: list[str]
    place: int | None
    """Where the first right tool stands among all, counted from 1 and with no budget."""

    def is_in_top(self, k: int) -> bool:
        return any(map(self.query.accepts, self.picked[:k]))


@dataclass(frozen=True)
class Recall:
    k: int
    outcomes: list[Outcome]

    @property
    def follow_ups(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.query.history]

    @property
    def misses(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_in_top(self.k)]

    def as_json(self) -> Json:
        misses = [
            {"text": miss.query.text, "tool": miss.query.tool, "place": miss.place, "picked": miss.picked}
            for miss in self.misses
        ]
        follow_ups = self._figures(self.follow_ups) if self.follow_ups else None
        return {"k": self.k, **self._figures(self.outcomes), "follow_ups": follow_ups, "misses": misses}

    def _figures(self, outcomes: list[Outcome]) -> Json:
        first, top = share_in_top(outcomes, 1), share_in_top(outcomes, self.k)
        return {"messages": len(outcomes), "recall_at_1": first, "recall": top}


def measure_recall(picker: ToolPicker, queries: Iterable[Labelled], k: int, token_budget: int | None) -> Recall:
    outcomes, count = [], len(picker.tools)
    for query in queries:
        picked = picker.select(query.text, k, token_budget, history=query.history)
        ranked = picker.select(query.text, count, history=query.history)
        place = next((place for place, tool in enumerate(ranked, 1) if query.accepts(tool.name)), None)
        outcomes.append(Outcome(query, [tool.name for tool in picked], place))
    return Recall(k, outcomes)


def share_in_top(outcomes: Sequence[Outcome], k: int) -> float:
    return sum(outcome.is_in_top(k) for outcome in outcomes) / len(outcomes)
