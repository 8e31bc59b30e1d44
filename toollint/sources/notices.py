"""Remarks about a source that are not findings: they go to stderr and stay out of the report."""

from collections.abc import Iterator
from dataclasses import dataclass

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.sources.lists.tool_list import ListedEntry


@dataclass
class Notice(Finding):
    """Travels among a catalog's findings until the command takes it out."""


def unknown_types(entry: Entry, severity: Severity) -> Iterator[Finding]:
    """Report each type name in a JSON definition whose schema accepts any value for want of knowing it."""
    if not isinstance(entry, ListedEntry):
        return
    kind = Finding if severity is Severity.ERROR else Notice
    for path, text in entry.unknown_types.items():
        places = [place for place in [entry.place_of(path)] if place]
        yield kind(
            "unresolved",
            severity,
            f"Parameter '{entry.spec.name}.{path}' has the type {text!r:.80}, which has no known JSON Schema.",
            [entry.spec.name],
            [place.file for place in places],
            places=places,
            parameter=path,
            remedy='Use a built-in type such as "str" or "list[int]", list its fields under "parameters", '
            'or give the tool an "inputSchema".',
        )
