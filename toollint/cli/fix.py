"""`toollint fix`."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path

import click

from toollint.cli import console, measuring, options
from toollint.cli.session import open_session, queries_path
from toollint.confusion.adopt import adopt
from toollint.confusion.fix_report import as_document, render_text
from toollint.confusion.fixer import Fixer, Result
from toollint.confusion.overrides_file import DEFAULT_PATH
from toollint.confusion.queries import Query, append_queries
from toollint.confusion.repair import ceiling, fixer_for
from toollint.confusion.settings import load_eval_settings
from toollint.confusion.subject import Subject
from toollint.core.catalog import Entry
from toollint.core.config import load_settings
from toollint.core.files import shown_path
from toollint.fixes.descriptions import own_source
from toollint.output.text import counted


@click.command("fix")
@measuring.model
@measuring.common
@click.option("--write", is_flag=True, help="Put kept descriptions into your Python source, and show the diff.")
@click.option("--dry-run", is_flag=True, help="Test rewrites, and save none of them.")
@click.option("--pairs", type=click.IntRange(1, 100), default=3, show_default=True, help="The most pairs to rewrite.")
@click.option("--attempts", type=click.IntRange(1, 20), default=2, show_default=True, help="The most tries a pair.")
@click.option(
    "--top-up/--no-top-up",
    default=True,
    help="Write more messages for a pair with too few mistakes to prove anything.  [default: yes, unless --queries]",
)
@options.text_or_json
def command(
    sources: tuple[str, ...],
    model: str | None,
    generator: str | None,
    queries_file: Path | None,
    pick: int | None,
    overrides: bool,
    yes: bool,
    write: bool,
    dry_run: bool,
    pairs: int,
    attempts: int,
    top_up: bool,
    form: str,
) -> None:
    """Rewrite the descriptions of the most confused pairs, and keep a rewrite only if it passes on the holdout.

    A kept description goes to toollint.overrides.yaml or, with --write, into the source. Builds apply no overrides.

    Exit status: 0 whether or not a rewrite was kept, 1 some tools could not be read, 2 could not run.
    """
    if write and dry_run:
        raise click.UsageError("Give --write or --dry-run, not both.")
    settings = load_eval_settings(Path(), model=model, generator=generator)
    lint_settings = load_settings(Path())
    subject = measuring.load_subject(sources, settings, overrides, pick)
    saved_queries = queries_path(settings)

    def keep_messages(added: Sequence[Query]) -> None:
        if not dry_run:
            append_queries(saved_queries, added)

    async def run() -> tuple[Fixer, Result]:
        async with open_session(subject, settings, yes) as session:
            models, queries = session.models, await session.queries(queries_file, [settings.model])
            measuring.require_answers(settings.model, await subject.measure(models, settings.model, queries))
            fixer: Fixer = fixer_for(
                models,
                subject,
                lint_settings,
                pairs=pairs,
                attempts=attempts,
                keep_messages=keep_messages if top_up and queries_file is None else None,
                before_spending=lambda calls: session.spend(
                    calls, lambda: ceiling(models, subject, fixer, len(queries))
                ),
            )
            return fixer, await fixer.fix(subject.tools, queries)

    fixer, result = asyncio.run(run())
    if result.added and not dry_run:
        console.remark(f"Added {counted(result.added, 'message')} to {shown_path(saved_queries)}.")
    file = Path(settings.overrides_file or DEFAULT_PATH)
    rewrites = _rewrites(subject, result, sources, write)
    adoptions = [] if dry_run else adopt(rewrites, file, sources, lint_settings, write=write)
    if form == "json":
        console.emit(json.dumps(as_document(result, adoptions), indent=2, ensure_ascii=False))
    else:
        console.show(render_text(result, fixer, adoptions, shown_path(file)))
    if not write and any(own_source(adoption.entry, sources) for adoption in adoptions):
        console.remark("Builds apply no overrides. Run again with --write to put them into your source.", label="note")
    click.get_current_context().exit(1 if subject.unread else 0)


def _rewrites(subject: Subject, result: Result, sources: Sequence[str], write: bool) -> list[tuple[Entry, str]]:
    """Return what this run kept and, for --write, the overrides that earlier runs left for the user's own tools."""
    earlier = {
        tool.name: tool.description
        for tool in subject.tools
        if write and tool.description and tool.description != subject.entries[tool.name].spec.description
        if own_source(subject.entries[tool.name], sources)
    }
    return [(subject.entries[name], text) for name, text in {**earlier, **result.descriptions}.items()]
