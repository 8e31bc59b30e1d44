"""What the commands with a model in the loop share: their options, and the tools under test."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from toollint.cli import console, options, steps
from toollint.cli.session import FREE_CALLS
from toollint.confusion.score import Score
from toollint.confusion.settings import EvalSettings
from toollint.confusion.subject import Subject, subject_of
from toollint.core.errors import InputError

model = click.option("-m", "--model", metavar="PROVIDER:NAME", help="The model to test.  [default: the setting]")
common = options.together(
    options.required_sources,
    click.option("-g", "--generator", metavar="PROVIDER:NAME", help="The model that writes.  [default: the setting]"),
    click.option(
        "--queries",
        "queries_file",
        metavar="FILE",
        type=click.Path(dir_okay=False, readable=False, path_type=Path),
        help="Use these messages and generate none.  [default: .toollint/queries.jsonl, generated if it is missing]",
    ),
    click.option(
        "--pick",
        metavar="K",
        type=click.IntRange(min=1),
        help="Offer each message only the K tools that the picker ranks highest.  [default: offer all]",
    ),
    click.option("--overrides/--no-overrides", default=True, help="Apply the overrides file.  [default: apply it]"),
    click.option("-y", "--yes", is_flag=True, help=f"Do not ask before making more than {FREE_CALLS} requests."),
    options.servers,
)


def load_subject(sources: Sequence[str], settings: EvalSettings, overrides: bool, pick: int | None = None) -> Subject:
    """Read the tools, apply their overrides, and say what was left out."""
    resolved = steps.gather(sources)
    catalog = steps.with_one_definition_each(resolved.catalog)
    steps.remark_on(catalog.findings)
    if not catalog.entries:
        raise InputError("There are no tools to measure. See what a SOURCE holds with `toollint tools`.")
    specs = [entry.spec for entry in catalog.entries]
    # The setting also says where `fix` is to write, so the file need not exist yet.
    if overrides and (settings.overrides_file is None or Path(settings.overrides_file).exists()):
        specs = steps.with_overrides(specs, settings.overrides_file)
    subject = subject_of(catalog, specs)
    if pick is None:
        return subject
    from toollint.confusion.picking import picking

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        chooser = picking(subject.tools, pick, resolved.settings.embedder if resolved.settings else None)
    for warning in caught:
        console.remark(str(warning.message), label="warning")
    return replace(subject, picking=chooser)


def require_answers(model: str, score: Score) -> None:
    """A message for which the picker found no tool was never sent, so it does not show that the model answers."""
    if score.failed and all(outcome.offered == () for outcome in score.answered):
        reason = score.failures[0][0].rstrip(".")
        raise InputError(f"Every request to {model} failed ({reason}). Check the model and its server, and run again.")
