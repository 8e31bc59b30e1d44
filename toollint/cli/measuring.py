"""What the commands with a model in the loop share: their options, and the tools under test."""

from collections.abc import Sequence
from pathlib import Path

import click

from toollint.cli import options, steps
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
    click.option("--overrides/--no-overrides", default=True, help="Apply the overrides file.  [default: apply it]"),
    click.option("-y", "--yes", is_flag=True, help=f"Do not ask before making more than {FREE_CALLS} requests."),
    options.servers,
)


def load_subject(sources: Sequence[str], settings: EvalSettings, overrides: bool = True) -> Subject:
    """Read the tools, apply their overrides, and say what was left out."""
    catalog = steps.with_one_definition_each(steps.gather(sources).catalog)
    steps.remark_on(catalog.findings)
    if not catalog.entries:
        raise InputError("There are no tools to measure. See what a SOURCE holds with `toollint tools`.")
    specs = [entry.spec for entry in catalog.entries]
    # The setting also says where `fix` is to write, so the file need not exist yet.
    if overrides and (settings.overrides_file is None or Path(settings.overrides_file).exists()):
        specs = steps.with_overrides(specs, settings.overrides_file)
    return subject_of(catalog, specs)


def require_answers(model: str, score: Score) -> None:
    if not score.evaluated:
        reason = score.failures[0][0].rstrip(".")
        raise InputError(f"Every request to {model} failed ({reason}). Check the model and its server, and run again.")
