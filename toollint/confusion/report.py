"""Turn a score into findings, and those into text and JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import click

from toollint.confusion.queries import Query, as_json
from toollint.confusion.score import CallVerdict, GradedAnswer, Pattern, Score, WrongParameter
from toollint.confusion.statistics import wilson
from toollint.core.findings import Finding
from toollint.output.text import counted, printable
from toollint.runtime import ToolSpec
from toollint.runtime.export.tokens import estimate_tool_tokens

Level = Literal["error", "warning", "info"]

_COLORS: dict[Level, str] = {"error": "red", "warning": "yellow", "info": "blue"}
_SHOWN_NOTES = 10
_SHOWN_PARAMETERS = 5
_EXAMPLE_LENGTH = 200


@dataclass(frozen=True)
class Observation:
    """A finding about a model. Unlike lint's, it has no place in a file, and may be mere information."""

    check: str
    severity: Level
    message: str
    tools: tuple[str, ...] = ()
    example: str | None = None


@dataclass(frozen=True)
class EvalReport:
    model: str
    tools: Sequence[ToolSpec]
    score: Score
    unread: Sequence[Finding] = ()
    """The errors that kept tools out of the measurement."""
    pick: int | None = None
    """How many tools the picker offered to each message, if there was one."""

    @cached_property
    def findings(self) -> list[Observation]:
        unread = [Observation(each.check, "error", each.message, tuple(each.tools)) for each in self.unread]
        found = [*unread, *map(_observe, self.score.patterns), *self._weak_tools()]
        found += [*self._wrong_arguments(), *self._extra_calls(), *self._unjudged(), *self._failures()]
        return sorted(found, key=lambda finding: list(_COLORS).index(finding.severity))

    @property
    def ok(self) -> bool:
        return self.score.evaluated > 0 and all(finding.severity != "error" for finding in self.findings)

    @property
    def definition_tokens(self) -> int:
        return sum(map(estimate_tool_tokens, self.tools))

    def _weak_tools(self) -> Iterator[Observation]:
        """Report tools whose mistakes add up, although no single pattern of them is an error."""
        explained = {pattern.expected for pattern in self.score.patterns if _level(pattern) == "error"}
        for tool, part in self.score.of_model.by_tool.items():
            if tool and tool not in explained and part.evaluated >= 5 and part.accuracy < 0.6:
                message = f"{tool} is right for only {_share(part.correct, part.evaluated)} of its messages"
                yield Observation("low_accuracy", "warning", message, (tool,))

    def _wrong_arguments(self) -> Iterator[Observation]:
        score, levels = self.score, []
        for tool, picks in score.judged_by_tool.items():
            if wrong := [it for it in picks if any(fault.tool == tool for fault in it.faults or ())]:
                fault = next(fault for fault in wrong[0].faults or () if fault.tool == tool)
                message = f"{tool}  {_share(len(wrong), len(picks))}, wrong arguments: {fault.text}"
                levels.append(_level_of(len(wrong), len(picks)))
                yield Observation("wrong_arguments", levels[-1], message, (tool,), wrong[0].query.text)
        # With one or two messages for each tool, no tool can reach an error of its own.
        count = len(score.judged) - score.well_argued
        if "error" not in levels and _level_of(count, len(score.judged)) == "error":
            message = f"{_share(count, len(score.judged))} of all right picks had wrong arguments"
            yield Observation("wrong_arguments", "error", message)

    def _extra_calls(self) -> Iterator[Observation]:
        acting = {tool.name for tool in self.tools if _says_it_acts(tool)}
        for (expected, extra), group in _with_extra_calls(self.score).items():
            total = self.score.by_tool[expected].evaluated
            is_error = extra in acting and _level_of(len(group), total) == "error"
            message = f"{expected or '(no tool)'} + {extra}  {_share(len(group), total)}"
            message += ", a needless second call that is not read-only"
            tools = tuple(filter(None, (expected, extra)))
            yield Observation("extra_call", "error" if is_error else "warning", message, tools, group[0].query.text)

    def _unjudged(self) -> Iterator[Observation]:
        if count := self.score.unjudged:
            message = (
                f"The arguments of {counted(count, 'right pick')} were not judged. Either version 0.2.0 cached the "
                "answer without them (delete cache.sqlite to ask again), or `toollint check` faults the tool's schema."
            )
            yield Observation("unjudged_arguments", "warning", message)

    def _failures(self) -> Iterator[Observation]:
        if self.score.failed:
            message = f"{self.score.failed} of {counted(len(self.score.outcomes), 'request')} failed, and went unscored"
            is_most = self.score.failed > self.score.evaluated
            yield Observation(
                "failed_requests", "error" if is_most else "warning", message, example=self.score.failures[0][0]
            )


def render_text(report: EvalReport) -> str:
    lines = []
    notes = [finding for finding in report.findings if finding.severity == "info"]
    hidden = max(len(notes) - _SHOWN_NOTES, 0)
    for finding in report.findings[: len(report.findings) - hidden]:
        label = click.style(f"{finding.severity.upper():7}", fg=_COLORS[finding.severity], bold=True)
        lines.append(f"{label}  {printable(finding.message)}")
        if finding.example:
            cut = "…" if len(finding.example) > _EXAMPLE_LENGTH else ""
            lines.append(f'{"":9}e.g. "{printable(finding.example[:_EXAMPLE_LENGTH])}{cut}"')
    if hidden:
        lines.append(f"{'':9}and {hidden} more, in the HTML report")
    score = report.score
    if worst := score.wrong_parameters[:_SHOWN_PARAMETERS]:
        lines += ["", "The parameters that go wrong most:"]
        lines += [f"  {len(it.queries):>3} of {it.total:<3} {printable(parameter_text(it))}" for it in worst]
    summary = f"accuracy {accuracy_text(score)} on {counted(score.evaluated, 'message')} with {printable(report.model)}"
    lines += ["", summary]
    offered, needing = score.picker_recall
    if report.pick and needing:
        lines.append(f"  the picker had a right tool in its top {report.pick} for {_share(offered, needing)}")
        if (own := score.of_model).evaluated:
            lines.append(f"  without its misses, the model was right on {_share(own.correct, own.evaluated)}")
    lines.append(f"argument accuracy {argument_accuracy_text(score)}")
    return "\n".join(lines).lstrip("\n")


def parameter_text(wrong: WrongParameter) -> str:
    return f"{wrong.fault.tool}: {wrong.fault.text}"


def accuracy_text(score: Score) -> str:
    return _proportion(score.correct, score.evaluated)


def argument_accuracy_text(score: Score) -> str:
    if not score.judged:
        return "not measured"
    return f"{_proportion(score.well_argued, len(score.judged))} on {counted(len(score.judged), 'right pick')}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def figures(score: Score) -> dict[str, Any]:
    accuracy = score.accuracy if score.evaluated else None
    picks = {"accuracy": accuracy, "interval": [*score.interval], "evaluated": score.evaluated, "failed": score.failed}
    arguments = {"arguments_judged": len(score.judged), "arguments_unjudged": score.unjudged}
    return picks | {"argument_accuracy": score.argument_accuracy} | arguments


def as_document(report: EvalReport) -> dict[str, Any]:
    score = report.score

    def patterns(verdict: CallVerdict) -> list[dict[str, Any]]:
        return [
            {"expected": it.expected, "called": it.called} | _counts(it.queries, it.total)
            for it in score.patterns
            if it.verdict is verdict
        ]

    return {
        "ok": report.ok,
        "model": report.model,
        **figures(score),
        "definition_tokens": report.definition_tokens,
        "confusions": patterns(CallVerdict.CONFUSED),
        "missed_calls": patterns(CallVerdict.MISSED),
        "needless_calls": patterns(CallVerdict.NEEDLESS),
        "extra_calls": [
            {"expected": expected, "called": extra}
            | _counts([it.query for it in group], score.by_tool[expected].evaluated)
            for (expected, extra), group in _with_extra_calls(score).items()
        ],
        "wrong_parameters": [asdict(it.fault) | _counts(it.queries, it.total) for it in score.wrong_parameters],
        "picker": report.pick
        and _picker_figures(score) | {"k": report.pick, "misses": patterns(CallVerdict.NOT_OFFERED)},
        "findings": list(map(asdict, report.findings)),
        "tools": [{"name": tool.name, **figures(score.by_tool.get(tool.name, Score(())))} for tool in report.tools],
        "queries": list(map(_outcome_as_json, score.outcomes)),
    }


def _counts(queries: Sequence[Query], total: int) -> dict[str, Any]:
    return {"count": len(queries), "total": total, "rate": len(queries) / total, "example": queries[0].text}


def _picker_figures(score: Score) -> dict[str, Any]:
    offered, needing = score.picker_recall
    return {"recall": offered / needing if needing else None, "model_accuracy": figures(score.of_model)["accuracy"]}


def _outcome_as_json(outcome: GradedAnswer) -> dict[str, Any]:
    return as_json(outcome.query) | {
        "called": outcome.called,
        "verdict": outcome.verdict.value,
        "failure": outcome.failure,
        "calls": list(map(asdict, outcome.calls)),
        "argument_faults": None if outcome.faults is None else list(map(asdict, outcome.faults)),
        "offered": outcome.offered,
    }


def _with_extra_calls(score: Score) -> dict[tuple[str | None, str], list[GradedAnswer]]:
    groups = defaultdict(list)
    for outcome in score.answered:
        for extra in outcome.extra:
            groups[outcome.query.tool, extra].append(outcome)
    return groups


def _says_it_acts(tool: ToolSpec) -> bool:
    """A tool without hints may well be read-only, so calling it fails no run."""
    hints = tool.annotations or {}
    return hints.get("readOnlyHint") is False or hints.get("destructiveHint") is True


def _observe(pattern: Pattern) -> Observation:
    remark = {
        CallVerdict.LOOKED_FIRST: ", a read-only look first",
        CallVerdict.MISSED: ", a missed call",
        CallVerdict.NEEDLESS: ", a needless call",
        CallVerdict.INVENTED: ", which is not a tool",
        CallVerdict.NOT_OFFERED: ", a miss of the picker",
    }.get(pattern.verdict, "")
    called = "(not offered)" if pattern.verdict is CallVerdict.NOT_OFFERED else pattern.called or "(no tool)"
    direction = f"{pattern.expected or '(no tool)'} → {called}"
    message = f"{direction}  {_share(pattern.count, pattern.total)}{remark}"
    tools = tuple(filter(None, (pattern.expected, pattern.called)))
    return Observation(pattern.verdict.value, _level(pattern), message, tools, pattern.queries[0].text)


def _level(pattern: Pattern) -> Level:
    level = "info" if pattern.verdict is CallVerdict.LOOKED_FIRST else _level_of(pattern.count, pattern.total)
    return "warning" if level == "error" and pattern.verdict is CallVerdict.NEEDLESS else level


def _level_of(count: int, total: int) -> Level:
    if count < 2 or count / total < 0.1:
        return "info"
    return "error" if count >= 3 and count / total >= 0.2 else "warning"


def _proportion(count: int, total: int) -> str:
    low, high = wilson(count, total)
    return f"{count / (total or 1):.2f} [{low:.2f}, {high:.2f}]"


def _share(count: int, total: int) -> str:
    return f"{count / total:.0%} ({count} of {total})"
