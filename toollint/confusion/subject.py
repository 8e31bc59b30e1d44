"""The tools under test."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from toollint.confusion.models import Models, Turn
from toollint.confusion.queries import Query
from toollint.confusion.score import Score, score
from toollint.core.catalog import Catalog, Entry
from toollint.core.findings import Finding, Severity
from toollint.runtime import ToolSpec
from toollint.runtime.export.tokens import estimate_tool_tokens


@dataclass(frozen=True)
class Picking:
    """Offer each message only the tools that a picker ranks highest."""

    k: int
    select: Callable[[Sequence[ToolSpec], Query], tuple[str, ...]]


@dataclass(frozen=True)
class Subject:
    tools: Sequence[ToolSpec]
    """The tools as the model sees them, with unique names."""
    entries: Mapping[str, Entry]
    """Each tool's catalog entry, keyed by its unique name."""
    unread: Sequence[Finding]
    """The errors that stopped some tools from being read."""
    picking: Picking | None = None
    needs_arguments: bool = False
    """Whether a cached answer without its arguments is of no use."""

    async def measure(
        self, models: Models, model: str, queries: Sequence[Query], tools: Sequence[ToolSpec] | None = None
    ) -> Score:
        """Score a model on the tools, or on rewritten copies of them."""
        tools = tools or self.tools
        turns = self.turns(queries, tools)
        answers = await models.choose(model, tools, turns)
        sources = {name: entry.source for name, entry in self.entries.items()}
        return score(tools, queries, answers, sources, [turn.tools for turn in turns])

    def turns(self, queries: Sequence[Query], tools: Sequence[ToolSpec] | None = None) -> list[Turn]:
        return [
            Turn(
                query.text,
                query.history,
                self.picking.select(tools or self.tools, query) if self.picking else None,
                self.needs_arguments or bool(query.arguments),
            )
            for query in queries
        ]

    def dearest_turns(self, texts: Sequence[str]) -> list[Turn]:
        """Return turns to estimate with, for messages that are not written yet: each has the largest tools."""
        if self.picking is None:
            return [Turn(text) for text in texts]
        largest = sorted(self.tools, key=estimate_tool_tokens, reverse=True)[: self.picking.k]
        return [Turn(text, tools=tuple(tool.name for tool in largest)) for text in texts]


def subject_of(catalog: Catalog, specs: Sequence[ToolSpec]) -> Subject:
    """Give each tool a unique name. A repeated name becomes `server.name`, and if that repeats, gets a number."""
    uses = Counter(spec.name for spec in specs)
    tools: list[ToolSpec] = []
    entries: dict[str, Entry] = {}
    for spec, entry in zip(specs, catalog.entries, strict=True):
        name = stem = f"{spec.toolset}.{spec.name}" if uses[spec.name] > 1 and spec.toolset else spec.name
        copy = 1
        while name in entries or (name != spec.name and name in uses):
            copy += 1
            name = f"{stem}_{copy}"
        tools.append(replace(spec, name=name))
        entries[name] = entry
    return Subject(tools, entries, [finding for finding in catalog.findings if finding.severity is Severity.ERROR])
