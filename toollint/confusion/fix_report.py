"""Say what the fixer tried, what it kept and where that went."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import click

from toollint.confusion.adopt import Adoption
from toollint.confusion.fixer import Attempt, Fixer, PairResult, Result, Ruling
from toollint.confusion.report import accuracy_text, figures, p_text
from toollint.fixes.prose import squeezed
from toollint.output.text import counted, printable

_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}


def render_text(result: Result, fixer: Fixer, adoptions: Sequence[Adoption], overrides_file: str) -> str:
    blocks = ["\n".join(_pair_lines(each, fixer)) for each in result.pairs]
    blocks = blocks or ["The model confused no pair of tools on the dev messages, so there is nothing to rewrite."]
    blocks += ["\n".join(_adoption_lines(each, overrides_file)) for each in adoptions]
    change = f"{accuracy_text(result.before)} → " if result.descriptions else ""
    messages = counted(result.after.evaluated, "message")
    return "\n\n".join([*blocks, f"accuracy {change}{accuracy_text(result.after)} on {messages}, dev and holdout"])


def as_document(result: Result, adoptions: Sequence[Adoption]) -> dict[str, Any]:
    return {
        "before": figures(result.before),
        "after": figures(result.after),
        "added_messages": result.added,
        "pairs": [
            {
                "tools": each.pair,
                "holdout_mistakes": each.mistakes,
                "kept": each.kept,
                "attempts": [asdict(attempt) | {"p_value": attempt.p_value} for attempt in each.attempts],
            }
            for each in result.pairs
        ],
        "descriptions": result.descriptions,
        "edits": [{"tool": it.entry.spec.name, "diff": "\n".join(it.edit.diff)} for it in adoptions if it.edit],
        "overrides": [{"tool": it.entry.spec.name, "reason": it.obstacle} for it in adoptions if not it.edit],
    }


def _pair_lines(result: PairResult, fixer: Fixer) -> Iterator[str]:
    title = click.style(printable(" ↔ ".join(result.pair)), bold=True)
    yield f"{title}  {counted(result.mistakes, 'mistake')} on the holdout"
    if not result.attempts:
        remedy = "" if fixer.top_up else " Add messages for these two tools."
        yield f"  too few to prove a rewrite, which takes {fixer.needed}.{remedy}"
    for attempt in result.attempts:
        kept = attempt.ruling is Ruling.KEPT
        label = click.style("kept" if kept else "refused", fg="green" if kept else "yellow", bold=True)
        yield f"  {label}: {_reason(attempt, fixer.alpha)}"
        for name, text in attempt.descriptions.items() if kept else ():
            yield f"    {printable(name)}: {printable(squeezed(text))}"


def _reason(attempt: Attempt, alpha: float) -> str:
    own, related = attempt.pair, attempt.related
    counts = f"fixed {own.fixed}, broke {own.broke} of {own.total} ({p_text(attempt.p_value)})"
    return {
        Ruling.KEPT: counts,
        Ruling.UNPROVED: f"{counts}, and it takes p < {alpha:.3g}",
        Ruling.HARMS_RELATED: f"{counts}, but for related tools it broke {related.broke} and fixed {related.fixed}",
        Ruling.UNANSWERED: f"{counted(own.failed + related.failed, 'request')} failed, too many to judge. Run again.",
        Ruling.FAILS_LINT: f"it fails the lint. {printable(' '.join(attempt.faults))}",
        Ruling.UNCHANGED: "the generator proposed nothing new",
    }[attempt.ruling]


def _adoption_lines(adoption: Adoption, overrides_file: str) -> Iterator[str]:
    name = printable(adoption.entry.spec.name)
    if adoption.edit is None:
        reason = f" It is not written into the source: {printable(adoption.obstacle)}." if adoption.obstacle else ""
        yield f"The description of {name} is saved in {printable(overrides_file)}.{reason}"
        return
    for line in adoption.edit.diff:
        yield click.style("\t".join(map(printable, line.split("\t"))), fg=_DIFF_COLORS.get(line[:1]))
    yield f"Wrote the description of {name}. A new scan finds it, and no other change."
