"""Turn a score into findings, and those into text and JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

import click

from toollint.confusion.queries import as_json
from toollint.confusion.score import CallVerdict, Pattern, Score
from toollint.core.findings import Finding
from toollint.output.text import counted, printable
from toollint.runtime import ToolSpec
from toollint.runtime.export.tokens import estimate_tool_tokens

Level = Literal["error", "warning", "info"]

_COLORS: dict[Level, str] = {"error": "red", "warning": "yellow", "info": "blue"}
_SHOWN_NOTES = 10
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

    @cached_property
    def findings(self) -> list[Observation]:
        unread = [Observation(each.check, "error", each.message, tuple(each.tools)) for each in self.unread]
        found = [*unread, *map(_observe, self.score.patterns), *self._weak_tools(), *self._failures()]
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
        for tool, part in self.score.by_tool.items():
            if tool and tool not in explained and part.evaluated >= 5 and part.accuracy < 0.6:
                message = f"{tool} is right for only {_share(part.correct, part.evaluated)} of its messages"
                yield Observation("low_accuracy", "warning", message, (tool,))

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
    summary = f"accuracy {accuracy_text(score)} on {counted(score.evaluated, 'message')} with {printable(report.model)}"
    return "\n".join([*lines, "", summary]).lstrip("\n")


def accuracy_text(score: Score) -> str:
    low, high = score.interval
    return f"{score.accuracy:.2f} [{low:.2f}, {high:.2f}]"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def figures(score: Score) -> dict[str, Any]:
    accuracy = score.accuracy if score.evaluated else None
    return {"accuracy": accuracy, "interval": [*score.interval], "evaluated": score.evaluated, "failed": score.failed}


def as_document(report: EvalReport) -> dict[str, Any]:
    score = report.score

    def patterns(verdict: CallVerdict) -> list[dict[str, Any]]:
        return [
            {"expected": it.expected, "called": it.called, "count": it.count, "total": it.total, "rate": it.rate}
            | {"example": it.queries[0].text}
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
        "findings": list(map(asdict, report.findings)),
        "tools": [{"name": tool.name, **figures(score.by_tool.get(tool.name, Score(())))} for tool in report.tools],
        "queries": [
            as_json(it.query) | {"called": it.called, "verdict": it.verdict.value, "failure": it.failure}
            for it in score.outcomes
        ],
    }


def _observe(pattern: Pattern) -> Observation:
    remark = {
        CallVerdict.LOOKED_FIRST: ", a read-only look first",
        CallVerdict.MISSED: ", a missed call",
        CallVerdict.NEEDLESS: ", a needless call",
        CallVerdict.INVENTED: ", which is not a tool",
    }.get(pattern.verdict, "")
    direction = f"{pattern.expected or '(no tool)'} → {pattern.called or '(no tool)'}"
    message = f"{direction}  {_share(pattern.count, pattern.total)}{remark}"
    tools = tuple(filter(None, (pattern.expected, pattern.called)))
    return Observation(pattern.verdict.value, _level(pattern), message, tools, pattern.queries[0].text)


def _level(pattern: Pattern) -> Level:
    if pattern.verdict is CallVerdict.LOOKED_FIRST or pattern.count < 2 or pattern.rate < 0.1:
        return "info"
    is_serious = pattern.count >= 3 and pattern.rate >= 0.2
    return "error" if is_serious and pattern.verdict is not CallVerdict.NEEDLESS else "warning"


def _share(count: int, total: int) -> str:
    return f"{count / total:.0%} ({count} of {total})"
