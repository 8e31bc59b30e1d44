"""Judge a model's calls. Nothing here makes a request."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from toollint.confusion.arguments import ArgumentFault, argument_faults
from toollint.confusion.models import Answer, Call
from toollint.confusion.queries import Query
from toollint.confusion.statistics import wilson
from toollint.core.backports import StrEnum
from toollint.runtime import ToolSpec


class CallVerdict(StrEnum):
    CORRECT = "correct"
    LOOKED_FIRST = "looks_first"
    CONFUSED = "confusion"
    MISSED = "missed_call"
    NEEDLESS = "needless_call"
    INVENTED = "unknown_tool"
    NOT_OFFERED = "picker_miss"
    BAD_CALL = "bad_call"
    """A right pick with wrong arguments or an extra call. Only `Score.of_whole_calls` gives this."""
    FAILED = "failed"


@dataclass(frozen=True)
class GradedAnswer:
    query: Query
    called: str | None
    verdict: CallVerdict
    failure: str | None = None
    calls: tuple[Call, ...] = ()
    faults: tuple[ArgumentFault, ...] | None = None
    """What is wrong with a right pick's arguments. None if there is no such pick, or they could not be judged."""
    extra: tuple[str, ...] = ()
    """The tools of later calls that the message does not need, and that are not read-only."""
    offered: Collection[str] | None = None
    """What the picker chose, if there is one."""

    @property
    def failed(self) -> bool:
        return self.verdict is CallVerdict.FAILED

    @property
    def correct(self) -> bool:
        """Calling a read-only tool of the same server before the expected action also counts as correct."""
        return self.verdict in (CallVerdict.CORRECT, CallVerdict.LOOKED_FIRST)

    @property
    def unjudged(self) -> bool:
        return self.correct and self.called is not None and self.faults is None


@dataclass(frozen=True)
class Pattern:
    """The messages for one tool (or for none) that all led to the same other call (or to none)."""

    verdict: CallVerdict
    expected: str | None
    called: str | None
    queries: tuple[Query, ...]
    total: int
    """How many messages for `expected` were answered. The model's mistakes count only where the tool was offered."""

    @property
    def count(self) -> int:
        return len(self.queries)

    @property
    def rate(self) -> float:
        return self.count / self.total


@dataclass(frozen=True)
class WrongParameter:
    """The right picks of one tool in which one parameter was wrong."""

    fault: ArgumentFault
    """That of the first message."""
    queries: tuple[Query, ...]
    total: int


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
    def judged(self) -> list[GradedAnswer]:
        """The right picks whose arguments are known."""
        return [outcome for outcome in self.outcomes if outcome.faults is not None]

    @property
    def well_argued(self) -> int:
        return sum(not outcome.faults for outcome in self.judged)

    @property
    def argument_accuracy(self) -> float | None:
        return self.well_argued / len(self.judged) if self.judged else None

    @property
    def unjudged(self) -> int:
        return sum(outcome.unjudged for outcome in self.outcomes)

    @property
    def with_extra_calls(self) -> int:
        return sum(bool(outcome.extra) for outcome in self.outcomes)

    @cached_property
    def judged_by_tool(self) -> dict[str, list[GradedAnswer]]:
        """The judged answers, under each tool that they picked."""
        groups = defaultdict(list)
        for outcome in self.judged:
            for tool in dict.fromkeys(call.tool for call in _picks(outcome.query, outcome.calls)):
                groups[tool].append(outcome)
        return dict(groups)

    @cached_property
    def wrong_parameters(self) -> list[WrongParameter]:
        """The most often wrong first."""
        groups: dict[object, tuple[ArgumentFault, list[Query]]] = {}
        for outcome in self.judged:
            for fault in outcome.faults or ():
                groups.setdefault((fault.tool, fault.parameter), (fault, []))[1].append(outcome.query)
        found = [WrongParameter(it, tuple(group), len(self.judged_by_tool[it.tool])) for it, group in groups.values()]
        return sorted(found, key=lambda it: (-len(it.queries), it.total))

    @cached_property
    def of_whole_calls(self) -> "Score":
        """The score if wrong arguments or an extra call make a right pick wrong."""
        return Score(
            tuple(
                replace(it, verdict=CallVerdict.BAD_CALL) if it.correct and (it.faults or it.extra) else it
                for it in self.outcomes
            )
        )

    @cached_property
    def of_model(self) -> "Score":
        """The score without the messages that the picker missed."""
        return Score(tuple(it for it in self.outcomes if it.verdict is not CallVerdict.NOT_OFFERED))

    @cached_property
    def picker_recall(self) -> tuple[int, int]:
        """For how many of the answered messages that need a tool a right one was offered, and how many those are."""
        needing = sum(outcome.query.tool is not None for outcome in self.answered)
        return needing - (self.evaluated - self.of_model.evaluated), needing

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
        for it in self.answered:
            if it.verdict is not CallVerdict.CORRECT:
                called = None if it.verdict is CallVerdict.NOT_OFFERED else it.called
                groups[it.verdict, it.query.tool, called].append(it.query)
        found = []
        for (verdict, tool, called), group in groups.items():
            whole = self if verdict is CallVerdict.NOT_OFFERED else self.of_model
            found.append(Pattern(verdict, tool, called, tuple(group), whole.by_tool[tool].evaluated))
        return sorted(found, key=lambda it: (-it.rate, -it.count, it.expected or "", it.called or ""))

    @property
    def failures(self) -> list[tuple[str, int]]:
        """Each reason for a failed request with its count, the commonest first."""
        return Counter(outcome.failure for outcome in self.outcomes if outcome.failure is not None).most_common()


def score(
    tools: Sequence[ToolSpec],
    queries: Sequence[Query],
    answers: Sequence[Answer],
    sources: Mapping[str, int] | None = None,
    offers: Sequence[Collection[str] | None] | None = None,
) -> Score:
    """Judge one answer for each query.

    `sources` tells apart the tools of merged lists that name no server. `offers` has the picker's choices.
    """
    by_name = {tool.name: tool for tool in tools}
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

    def grade(query: Query, answer: Answer, offered: Collection[str] | None) -> GradedAnswer:
        if answer.failure is not None:
            return GradedAnswer(query, None, CallVerdict.FAILED, answer.failure, offered=offered)
        is_missed = offered is not None and query.tool is not None and not any(map(query.accepts, offered))
        verdict = CallVerdict.NOT_OFFERED if is_missed else judge(query, answer.tool)
        extra = tuple(tool for tool in _needless(query, answer.calls) if tool not in read_only)
        graded = GradedAnswer(query, answer.tool, verdict, calls=answer.calls, extra=extra, offered=offered)
        return replace(graded, faults=_faults(query, answer.calls, by_name)) if graded.unjudged else graded

    return Score(tuple(grade(*each) for each in zip(queries, answers, offers or [None] * len(queries), strict=True)))


def _picks(query: Query, calls: Sequence[Call]) -> list[Call]:
    """Return the first call, and the later ones that the message accepts."""
    return [*calls[:1], *(call for call in calls[1:] if query.accepts(call.tool))]


def _needless(query: Query, calls: Sequence[Call]) -> list[str]:
    """A message may need one tool twice, but not the very same call twice."""
    later = (it.tool for at, it in enumerate(calls[1:], 1) if not query.accepts(it.tool) or it.repeats(calls[:at]))
    return list(dict.fromkeys(later))


def _faults(query: Query, calls: Sequence[Call], tools: Mapping[str, ToolSpec]) -> tuple[ArgumentFault, ...] | None:
    """Every pick must be valid, and one call to the message's own tool must have the values that it expects."""
    picks = _picks(query, calls)

    def faults_of(call: Call, expects: bool) -> list[ArgumentFault] | None:
        expected = query.arguments if expects and call.tool == query.tool else None
        return None if call.arguments is None else argument_faults(tools[call.tool], call.arguments, expected)

    found = [faults_of(call, expects=True) for call in picks]
    if any(faults == [] and call.tool == query.tool for call, faults in zip(picks, found, strict=True)):
        found = [faults and faults_of(call, expects=False) for call, faults in zip(picks, found, strict=True)]
    distinct = {(fault.tool, fault.parameter): fault for faults in found for fault in faults or ()}
    return tuple(distinct.values()) if distinct or None not in found else None
