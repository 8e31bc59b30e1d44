"""Judge a model's first calls. Nothing here makes a request."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from toollint.confusion.queries import Query
from toollint.confusion.statistics import wilson
from toollint.core.backports import StrEnum
from toollint.runtime import ToolSpec

if TYPE_CHECKING:
    from toollint.confusion.models import Answer


class CallVerdict(StrEnum):
    CORRECT = "correct"
    LOOKED_FIRST = "looks_first"
    CONFUSED = "confusion"
    MISSED = "missed_call"
    NEEDLESS = "needless_call"
    INVENTED = "unknown_tool"
    FAILED = "failed"


@dataclass(frozen=True)
class GradedAnswer:
    query: Query
    called: str | None
    verdict: CallVerdict
    failure: str | None = None

    @property
    def failed(self) -> bool:
        return self.verdict is CallVerdict.FAILED

    @property
    def correct(self) -> bool:
        """Calling a read-only tool of the same server before the expected action also counts as correct."""
        return self.verdict in (CallVerdict.CORRECT, CallVerdict.LOOKED_FIRST)


@dataclass(frozen=True)
class Pattern:
    """The messages for one tool (or for none) that all led to the same other call (or to none)."""

    verdict: CallVerdict
    expected: str | None
    called: str | None
    queries: tuple[Query, ...]
    total: int
    """How many messages for `expected` were answered."""

    @property
    def count(self) -> int:
        return len(self.queries)

    @property
    def rate(self) -> float:
        return self.count / self.total


@dataclass(frozen=True)
class Score:
    outcomes: tuple[GradedAnswer, ...]
    """One for each query, in order."""

    @cached_property
    def answered(self) -> list[GradedAnswer]:
        return [outcome for outcome in self.outcomes if not outcome.failed]

    @property
    def evaluated(self) -> int:
        return len(self.answered)

    @property
    def failed(self) -> int:
        return len(self.outcomes) - self.evaluated

    @property
    def correct(self) -> int:
        return sum(outcome.correct for outcome in self.outcomes)

    @property
    def accuracy(self) -> float:
        return self.correct / self.evaluated if self.evaluated else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.correct, self.evaluated)

    @cached_property
    def by_tool(self) -> dict[str | None, "Score"]:
        groups = defaultdict(list)
        for outcome in self.outcomes:
            groups[outcome.query.tool].append(outcome)
        return {tool: Score(tuple(group)) for tool, group in groups.items()}

    @cached_property
    def patterns(self) -> list[Pattern]:
        """Every departure from the labels, the highest rate first."""
        groups = defaultdict(list)
        for outcome in self.answered:
            if outcome.verdict is not CallVerdict.CORRECT:
                groups[outcome.verdict, outcome.query.tool, outcome.called].append(outcome.query)
        found = [Pattern(*key, tuple(group), self.by_tool[key[1]].evaluated) for key, group in groups.items()]
        return sorted(found, key=lambda it: (-it.rate, -it.count, it.expected or "", it.called or ""))

    @property
    def failures(self) -> list[tuple[str, int]]:
        """Each reason for a failed request with its count, the commonest first."""
        return Counter(outcome.failure for outcome in self.outcomes if outcome.failure is not None).most_common()


def score(
    tools: Sequence[ToolSpec],
    queries: Sequence[Query],
    answers: Sequence["Answer"],
    sources: Mapping[str, int] | None = None,
) -> Score:
    """Judge one answer for each query. `sources` tells apart the tools of merged lists that name no server."""
    servers = {tool.name: (tool.toolset, (sources or {}).get(tool.name)) for tool in tools}
    read_only = {tool.name for tool in tools if (tool.annotations or {}).get("readOnlyHint") is True}

    def judge(query: Query, called: str | None) -> CallVerdict:
        if query.accepts(called):
            return CallVerdict.CORRECT
        if called is None:
            return CallVerdict.MISSED
        if called not in servers:
            return CallVerdict.INVENTED
        if query.tool is None:
            return CallVerdict.NEEDLESS
        # If the expected tool is read-only too, this is a confusion rather than a look before acting.
        if called in read_only and query.tool not in read_only and servers[called] == servers.get(query.tool):
            return CallVerdict.LOOKED_FIRST
        return CallVerdict.CONFUSED

    return Score(
        tuple(
            GradedAnswer(query, answer.tool, judge(query, answer.tool))
            if answer.failure is None
            else GradedAnswer(query, None, CallVerdict.FAILED, answer.failure)
            for query, answer in zip(queries, answers, strict=True)
        )
    )
