"""`toollint compare`."""

import asyncio
import json
from dataclasses import replace
from pathlib import Path

import click

from toollint.cli import console, measuring, options
from toollint.cli.session import open_session
from toollint.confusion.comparison import ModelRanking, Standing, compare, cost_per_thousand
from toollint.confusion.report import accuracy_text, figures, p_text
from toollint.confusion.settings import load_eval_settings
from toollint.output.text import counted, printable


@click.command("compare")
@click.option("-m", "--model", "named", metavar="PROVIDER:NAME", multiple=True, help="A model; give two or more.")
@measuring.common
@options.text_or_json
def command(
    sources: tuple[str, ...],
    named: tuple[str, ...],
    generator: str | None,
    queries_file: Path | None,
    pick: int | None,
    overrides: bool,
    yes: bool,
    form: str,
) -> None:
    """Run the same messages through several models, and name the cheapest that is not shown to be worse than the best.

    A call with wrong arguments counts as wrong. The test is a one-sided exact McNemar test at 5%, on the messages that
    every model answered. A model that is wrong on most messages is never named.

    Exit status: 0 a model is named, 1 none is or some tools could not be read, 2 could not run.
    """
    tested = list(dict.fromkeys(named))
    if len(tested) < 2:
        raise click.UsageError("Give at least two different models: -m A -m B.")
    settings = load_eval_settings(Path(), generator=generator)
    subject = replace(measuring.load_subject(sources, settings, overrides, pick), needs_arguments=True)

    async def run() -> tuple[ModelRanking, int]:
        async with open_session(subject, settings, yes) as session:
            models, scores = session.models, {}
            queries = await session.queries(queries_file, tested)
            for model in tested:
                scores[model] = await subject.measure(models, model, queries)
                measuring.require_answers(model, scores[model])
            costs = {model: cost_per_thousand(models.price(model), subject.tools, scores[model]) for model in tested}
            return compare(scores, costs), len(queries)

    comparison, messages = asyncio.run(run())
    best, choice = comparison.standings[0], comparison.choice
    if left_out := messages - best.score.evaluated:
        causes = f"{'the picker missed, ' if pick else ''}a request failed or arguments could not be judged"
        console.remark(f"Left out {counted(left_out, 'message')} on which {causes}.", label="note")
    if form == "json":
        document = {"best": best.model, "recommended": choice.model if choice else None}
        console.emit(json.dumps(document | {"models": list(map(_as_json, comparison.standings))}, indent=2))
    else:
        console.show(f"{_table(comparison)}\n\n{_advice(comparison)}")
    click.get_current_context().exit(1 if subject.unread or choice is None else 0)


def _as_json(standing: Standing) -> dict[str, object]:
    score = standing.score
    return {
        "model": standing.model,
        **figures(score.of_whole_calls),
        "pick_accuracy": score.accuracy,
        "extra_calls": score.with_extra_calls,
        "failed": standing.failed,
        "cost_per_1000": standing.cost,
        "p_value": standing.p_value,
        "worse": standing.worse,
        "usable": standing.usable,
    }


def _table(comparison: ModelRanking) -> str:
    rows = [("model", "accuracy", "picks", "arguments", "extra calls", "failed", "per 1,000", "against the best")]
    for standing in comparison.standings:
        score = standing.score
        arguments = "-" if score.argument_accuracy is None else f"{score.argument_accuracy:.2f}"
        parts = f"{score.accuracy:.2f}", arguments, str(score.with_extra_calls), str(standing.failed)
        cost = "price unknown" if standing.cost is None else f"${standing.cost:,.3f}"
        verdict = f"{'worse' if standing.worse else 'not shown worse'} ({p_text(standing.p_value)})"
        verdict = "best" if standing is comparison.standings[0] else verdict
        verdict = verdict if standing.usable or standing.worse else "mostly wrong"
        rows.append((printable(standing.model), accuracy_text(score.of_whole_calls), *parts, cost, verdict))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _advice(comparison: ModelRanking) -> str:
    choice = comparison.choice
    if choice is None:
        return "No model is recommended: each got most of its calls wrong. `toollint eval -m MODEL` shows why."
    if len(comparison.contenders) == 1:
        reason = "every other model did worse"
    elif choice.cost is None:
        reason = "none did better"
    else:
        reason = "it is the cheapest that is not shown to be worse than the best"
    lines = [f"Use {printable(choice.model)}: on {counted(choice.score.evaluated, 'message')}, {reason}."]
    if unpriced := [it.model for it in comparison.contenders if it.cost is None and it is not choice]:
        lines.append(f"{printable(', '.join(unpriced))} may be cheaper. Give the missing prices in the prices setting.")
    return "\n".join(lines)
