"""The tools under test."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from toollint.confusion.models import Models
from toollint.confusion.queries import Query
from toollint.confusion.score import Score, score
from toollint.core.catalog import Catalog, Entry
from toollint.core.findings import Finding, Severity
from toollint.runtime import ToolSpec


@dataclass(frozen=True)
class Subject:
    tools: Sequence[ToolSpec]
    """The tools as the model sees them, with unique names."""
    entries: Mapping[str, Entry]
    """Each tool's catalog entry, keyed by its unique name."""
    unread: Sequence[Finding]
    """The errors that stopped some tools from being read."""

    async def measure(
        self, models: Models, model: str, queries: Sequence[Query], tools: Sequence[ToolSpec] | None = None
    ) -> Score:
        """Score a model on the tools, or on rewritten copies of them."""
        tools = tools or self.tools
        answers = await models.choose(model, tools, [query.text for query in queries])
        return score(tools, queries, answers, {name: entry.source for name, entry in self.entries.items()})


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
