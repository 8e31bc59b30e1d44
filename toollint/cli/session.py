"""One command's use of models: the messages to send, and the user's consent to the cost."""

import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from toollint.cli import console
from toollint.cli.progress import ProgressLine
from toollint.confusion import generate
from toollint.confusion.arguments import impossible_values
from toollint.confusion.models import Estimate, Models, open_models
from toollint.confusion.queries import Query, append_queries, match_tools, read_queries
from toollint.confusion.settings import PEER_QUERIES, EvalSettings
from toollint.confusion.subject import Subject
from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.output.text import counted
from toollint.runtime import ToolSpec

FREE_CALLS = 25
_NAMES_SHOWN = 5


def queries_path(settings: EvalSettings) -> Path:
    """A project that comes from tooltangle keeps the messages that it has committed."""
    own = Path(settings.state_dir) / "queries.jsonl"
    is_default = settings.state_dir == EvalSettings.state_dir
    return PEER_QUERIES if is_default and not own.exists() and PEER_QUERIES.exists() else own


@dataclass
class Session:
    models: Models
    subject: Subject
    yes: bool
    end_progress: Callable[[], None]
    _allowance: int = FREE_CALLS
    """The requests that may still be made without asking."""

    def spend(self, calls: int, ceiling: Callable[[], Estimate]) -> None:
        """Count one step's requests. If they exceed the allowance, ask the user to agree to `ceiling` for the rest."""
        if calls > self._allowance:
            estimate = ceiling()
            self._ask(estimate)
            self._allowance = max(estimate.calls, calls)
        self._allowance -= calls

    def confirm(self, estimate: Estimate) -> None:
        self.spend(estimate.calls, lambda: estimate)

    def _ask(self, estimate: Estimate) -> None:
        self.end_progress()
        cost = "an unknown price" if estimate.cost is None else f"about ${estimate.cost:,.2f}"
        cost = "under $0.01" if estimate.cost and estimate.cost < 0.01 else cost
        console.remark(f"This takes up to {estimate.calls:,} requests, for {cost}.")
        if self.yes:
            return
        click.echo("Go on? [y/N] ", nl=False, err=True)
        reply = sys.stdin.readline() if sys.stdin else ""
        if not (reply and sys.stdin.isatty()):
            click.echo(err=True)
        if reply.strip().lower() not in ("y", "yes"):
            raise InputError("Stopped before making them. Pass --yes to go on without being asked.")

    async def queries(self, file: Path | None, tested: Sequence[str], *, extend: bool = False) -> list[Query]:
        """Return the messages to score, once the user has agreed to write any that are due and to run `tested`."""
        path, tools = file or queries_path(self.models.settings), self.subject.tools
        is_new = file is None and not path.exists()
        queries, orphans = match_tools([] if is_new else read_queries(path), tools)
        _require_possible_arguments(path, queries, tools)
        if file is None and path == PEER_QUERIES:
            console.remark(f"Using the messages in {shown_path(path)}.", label="note")
        covered = {query.tool for query in queries}
        bare = [tool.name for tool in tools if tool.name not in covered]
        turns = self.subject.turns(queries)
        estimate = sum((self.models.estimate(each, tools, turns) for each in tested), Estimate(0, 0.0))
        if is_new or (extend and bare):
            queries += await self._generate(path, queries, tested, estimate)
        elif not queries:
            gone = f" for these tools, only for {_listed([str(it.tool) for it in orphans])}" if orphans else ""
            raise InputError(f"{shown_path(path)}: has no messages{gone}. Add some, or generate them with --extend.")
        else:
            if bare and file is None:
                console.remark(f"No message is for {_listed(bare)}. `eval --extend` adds some.", label="warning")
            self.confirm(estimate)
        if orphans:
            gone = _listed([str(query.tool) for query in orphans])
            notice = f"{shown_path(path)}: left out {counted(len(orphans), 'message')} for unknown tools: {gone}."
            console.remark(notice, label="warning")
        return queries

    async def _generate(self, path: Path, known: list[Query], tested: Sequence[str], spent: Estimate) -> list[Query]:
        models, tools = self.models, self.subject.tools
        plan = generate.plan_for(tools, models.settings, known)
        turns = self.subject.dearest_turns(generate.stand_ins(plan.messages))
        scoring = [models.estimate(each, tools, turns) for each in tested]
        for each in tested:
            models.require(each)
        self.confirm(sum(scoring, spent + generate.estimate(models, tools, plan)))
        added = await generate.generate_queries(models, tools, plan, known)
        if not added:
            raise InputError(f"{models.settings.generator} wrote no usable message. Choose another --generator.")
        append_queries(path, added)
        self.end_progress()
        console.remark(f"Saved {counted(len(added), 'message')} to {shown_path(path)}, to edit and commit.")
        if bare := sorted(set(plan.tools) - {query.tool for query in added}):
            console.remark(f"No usable message was written for {_listed(bare)}. Add your own.", label="warning")
        return added


@asynccontextmanager
async def open_session(subject: Subject, settings: EvalSettings, yes: bool) -> AsyncIterator[Session]:
    progress = ProgressLine()
    async with open_models(settings, Path(settings.state_dir), progress) as models:

        def announce(text: str) -> None:
            progress.end()
            console.remark(text, label="note")

        models.announce = announce
        try:
            yield Session(models, subject, yes, progress.end)
        finally:
            progress.end()
            for note in models.notes:
                console.remark(note, label="note")


def _require_possible_arguments(path: Path, queries: Sequence[Query], tools: Sequence[ToolSpec]) -> None:
    """A slip in a line's `arguments` would otherwise be scored as the model's mistake."""
    by_name = {tool.name: tool for tool in tools}
    problems = [
        f'{shown_path(path)}: the "arguments" for {query.text!r} do not fit {query.tool}: {fault.text}'
        for query in queries
        if query.tool and query.arguments
        for fault in impossible_values(by_name[query.tool], query.arguments)
    ]
    if problems:
        raise InputError("\n".join(problems))


def _listed(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _NAMES_SHOWN
    return ", ".join(map(repr, distinct[:_NAMES_SHOWN])) + (f" and {more} more" if more > 0 else "")
