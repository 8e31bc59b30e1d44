"""`toollint eval`."""

import asyncio
import json
from importlib.util import find_spec
from pathlib import Path

import click

from toollint.cli import console, measuring, options
from toollint.cli.session import open_session
from toollint.confusion.models.errors import NEEDS_EXTRA
from toollint.confusion.report import EvalReport, as_document, render_text
from toollint.confusion.score import Score
from toollint.confusion.settings import load_eval_settings
from toollint.core.errors import InputError
from toollint.core.files import encode, shown_path, write_atomically


@click.command("eval")
@measuring.model
@measuring.common
@click.option(
    "--extend", is_flag=True, help="Generate messages for the tools that have none, and add them to the file."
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
    extend: bool,
    form: str,
) -> None:
    """Send test messages to a model with the tools of each SOURCE, and report its wrong picks and wrong arguments.

    No tool is ever called. Answers are cached, so a repeated run is free and a stopped one resumes. The report is also
    written to .toollint/report.html and report.json.

    Exit status: 0 no error finding, 1 an error finding, 2 could not run or every request failed.
    """
    if not find_spec("jinja2"):
        raise InputError(NEEDS_EXTRA)
    from toollint.confusion.page import render_html

    settings = load_eval_settings(Path(), model=model, generator=generator)
    subject = measuring.load_subject(sources, settings, overrides, pick)

    async def run() -> Score:
        async with open_session(subject, settings, yes) as session:
            queries = await session.queries(queries_file, [settings.model], extend=extend)
            return await subject.measure(session.models, settings.model, queries)

    report = EvalReport(settings.model, subject.tools, asyncio.run(run()), subject.unread, pick)
    document = json.dumps(as_document(report), indent=2, ensure_ascii=False)
    if form == "json":
        console.emit(document)
    measuring.require_answers(settings.model, report.score)
    if form != "json":
        console.show(render_text(report))
    page = Path(settings.state_dir) / "report.html"
    write_atomically(page, render_html(report).encode())
    write_atomically(page.with_suffix(".json"), encode(f"{document}\n"))
    console.remark(f"Full report: {shown_path(page)}")
    click.get_current_context().exit(0 if report.ok else 1)
