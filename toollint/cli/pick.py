"""`toollint pick`."""

import json
import warnings
from pathlib import Path
from typing import Any

import click

from toollint.cli import console, options, steps
from toollint.confusion.queries import Query, match_tools, read_queries
from toollint.confusion.subject import subject_of
from toollint.core.config import MODEL, NO_MODEL
from toollint.core.errors import InputError
from toollint.core.files import read_bytes
from toollint.output.places import columns
from toollint.output.text import counted, printable
from toollint.picker.picker import AUTO, Match, ToolPicker
from toollint.picker.recall import Recall, measure_recall, share_in_top
from toollint.runtime import ToolSpec
from toollint.runtime.export.tokens import estimate_tool_tokens
from toollint.sources.documents.json_document import JsonDocument


@click.command("pick")
@click.argument("arguments", nargs=-1, required=True, metavar="SOURCE... [QUERY]")
@click.option("--queries", metavar="FILE", help="In place of QUERY, measure recall on the messages of a queries.jsonl.")
@click.option("-k", "--k", type=click.IntRange(min=1), default=5, show_default=True, help="The most tools to pick.")
@click.option("--token-budget", type=click.IntRange(min=0), help="The most tokens that their definitions may cost.")
@click.option("--examples", metavar="FILE", help="A JSON object from tool names to lists of queries that they answer.")
@click.option(
    "--embedder",
    metavar="NAME",
    help=f"{MODEL}, a model's folder, or {NO_MODEL}.  [default: the setting, or that model if it is installed]",
)
@options.text_or_json
@options.servers
def command(
    arguments: tuple[str, ...],
    queries: str | None,
    k: int,
    token_budget: int | None,
    examples: str | None,
    embedder: str | None,
    form: str,
) -> None:
    """Rank the tools of each SOURCE for QUERY, and show the scores. Put a QUERY of several words in quotes.

    With --queries, give only the sources. The exit status is 1 if some tools could not be read, and so
    were not ranked.
    """
    sources, query = (arguments, "") if queries is not None else (arguments[:-1], arguments[-1])
    if not sources:
        raise click.UsageError("Give a SOURCE, and then a QUERY or --queries FILE.")
    if queries is None and not query.strip():
        raise click.UsageError("QUERY is blank.")
    messages = None if queries is None else read_queries(Path(queries))
    answered = _read_examples(examples) if examples else None
    resolved = steps.gather(sources)
    catalog = steps.with_one_definition_each(resolved.catalog)
    tools = [entry.spec for entry in catalog.entries]
    if messages is not None:
        tools = list(subject_of(catalog, tools).tools)  # A repeated name becomes `server.name`, as in eval.
        messages = _answerable(messages, tools, str(queries))
    setting = resolved.settings.embedder if resolved.settings else None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        picker = ToolPicker(tools, embedder=embedder or setting or AUTO, examples=answered)
    for warning in caught:
        console.remark(str(warning.message), label="warning")
    if messages is None:
        _show_ranking(picker, query, k, token_budget, form)
    else:
        recall = measure_recall(picker, messages, k, token_budget)
        if form == "json":
            console.emit(json.dumps(recall.as_json(), indent=2, ensure_ascii=False))
        else:
            console.show(_recall_text(recall))
    steps.conclude_unchecked(resolved.catalog.findings)


def _show_ranking(picker: ToolPicker, query: str, k: int, token_budget: int | None, form: str) -> None:
    tools, matches = picker.tools, picker.rank(query, k, token_budget)
    if form == "json":
        console.emit(json.dumps({"query": query, "tools": list(map(_as_json, matches))}, indent=2, ensure_ascii=False))
    elif matches:
        console.show(_table(matches))
        spent, whole = sum(match.tokens for match in matches), sum(map(estimate_tool_tokens, tools))
        console.show(f"\n{len(matches)} of {counted(len(tools), 'tool')}, about {spent:,} of {whole:,} tokens")
    if tools and not matches:
        best = picker.rank(query, 1)
        over = best and f"No match fits the token budget. The best, {best[0].tool.name!r}, needs {best[0].tokens}."
        console.remark(over or "No tool has a word of the query.", label="note")


def _answerable(messages: list[Query], tools: list[ToolSpec], path: str) -> list[Query]:
    """Return the messages that need one of these tools, and say which are left out."""
    matched, orphans = match_tools(messages, tools)
    if orphans:
        names = ", ".join(map(repr, dict.fromkeys(query.tool for query in orphans)))
        console.remark(
            f"Left out {counted(len(orphans), 'message')} for tools that are not here: {names}.", label="warning"
        )
    needing = [query for query in matched if query.tool is not None]
    if not needing:
        line = json.dumps({"text": "What a user asks", "tool": tools[0].name if tools else "tool_name"})
        raise InputError(f"{path}: no message needs one of these tools. Add lines such as {line}.")
    if len(needing) < len(matched):
        console.remark(f"Left out {counted(len(matched) - len(needing), 'message')} needing no tool.", label="note")
    return needing


def _recall_text(recall: Recall) -> str:
    lines = []
    for miss in recall.misses:
        standing = "is not ranked" if miss.place is None else f"is at place {miss.place}"
        if miss.place is not None and miss.place <= recall.k:
            standing += ", but does not fit the token budget"
        lines.append(f"miss  {printable(' '.join(miss.query.text.split()))}")
        lines.append(printable(f"      {miss.query.tool} {standing}; picked: {', '.join(miss.picked) or 'nothing'}"))
    if lines:
        lines += ["", "Give a missed tool keywords or --examples, or raise -k."]
    for label, outcomes in (("message", recall.outcomes), ("follow-up", recall.follow_ups)):
        if outcomes:
            shares = (f"recall@{k} {share_in_top(outcomes, k):.2f}" for k in dict.fromkeys((1, recall.k)))
            lines.append(f"{counted(len(outcomes), label)}: {', '.join(shares)}")
    return "\n".join(lines)


def _read_examples(path: str) -> dict[str, Any]:
    values = JsonDocument(read_bytes(Path(path)), path).values
    if len(values) != 1 or not isinstance(values[0], dict):
        raise InputError(f'{path}: not one JSON object. Write it as {{"tool_name": ["a query", "another"]}}.')
    return values[0]


def _as_json(match: Match) -> dict[str, object]:
    return {"name": match.tool.name, "toolset": match.tool.toolset} | {
        key: value for key, value in vars(match).items() if key != "tool"
    }


def _table(matches: list[Match]) -> str:
    """Names come after the figures, so that a long one cannot push those out of line."""
    fused = matches[0].semantic is not None
    names = [printable(match.tool.name) for match in matches]
    width = max(map(columns, [*names, "tool"]))
    several = len({match.tool.toolset for match in matches}) > 1
    heading = f"  #   score{'   words  cosine' if fused else ''}  tokens  {'tool':{width}}"
    lines = [f"{heading}  toolset" if several else heading]
    for place, (match, name) in enumerate(zip(matches, names, strict=True), 1):
        parts = f"{match.lexical:8.2f}{match.semantic:8.2f}" if fused else ""
        toolset = " " * (width - columns(name) + 2) + printable(match.tool.toolset or "") if several else ""
        lines.append(f"{place:3}{match.score:8.2f}{parts}{match.tokens:8}  {name}{toolset}")
    return "\n".join(map(str.rstrip, lines))
