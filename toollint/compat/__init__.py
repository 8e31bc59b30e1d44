"""toollint 0.1.2's Python API and tool list, converted to and from our own model."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from toollint.compat.parameters import from_schema
from toollint.core import findings
from toollint.core.catalog import Catalog, Entry
from toollint.core.files import read_stream
from toollint.core.findings import Place, Severity
from toollint.output.json_report import defining_files
from toollint.runtime import ToolSpec
from toollint.sources.documents.json_document import JsonDocument
from toollint.sources.lists.parameter_lists import ParameterDef, to_schema
from toollint.sources.lists.tool_list import ListedEntry, ordered_parameters, tools_in


@dataclass
class ToolDef:
    """A tool in toollint 0.1.2's format."""

    name: str
    description: str | None = None
    source_file: str | None = None
    source_line: int | None = None
    parameters: list[ParameterDef] = field(default_factory=list)


@dataclass
class Finding:
    """A finding in toollint 0.1.2's shape, whose `files` is a field."""

    check: str
    severity: Severity
    message: str
    tools: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list, kw_only=True, compare=False)
    parameter: str | None = field(default=None, kw_only=True, compare=False)
    remedy: str | None = field(default=None, kw_only=True, compare=False)


@dataclass
class Report:
    """What `scan` found."""

    tools: list[ToolDef]
    findings: list[Finding]
    skipped: list[str] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    @property
    def ok(self) -> bool:
        """True unless there is an error."""
        return not self.errors


def scan(tools: list[ToolDef], threshold: float = 0.85) -> Report:
    """Run every check on the tools. Two whose similarity reaches `threshold` overlap."""
    from toollint import lint  # Imported here, so that building a ToolDef loads no third-party module.
    from toollint.core.config import Settings

    report = lint.run(Catalog([_to_entry(tool) for tool in tools]), Settings(threshold=threshold), for_build=False)
    return Report(tools, list(map(to_finding, report.findings)), report.skipped)


def tools_from_json(path: str | os.PathLike[str]) -> list[ToolDef]:
    """Read a JSON or NDJSON tool list, in toollint 0.1.2's shape or that of MCP or a model provider.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is not a tool list. The message gives the line and the remedy.
    """
    shown = os.fspath(path)
    with Path(path).open("rb") as stream:
        return [to_tool_def(entry) for entry in tools_in(JsonDocument(read_stream(stream, shown), shown))]


def tools_to_json(tools: Iterable[ToolDef]) -> str:
    """Return the tools as the text of `_build/tools.json`."""
    return json.dumps(list(tools), indent=2, ensure_ascii=False, default=vars)


def to_finding(found: findings.Finding) -> Finding:
    details = found.check, found.severity, found.message, found.tools, defining_files(found)
    return Finding(*details, places=found.places, parameter=found.parameter, remedy=found.remedy)


def to_tool_def(entry: Entry) -> ToolDef:
    if (ordered := ordered_parameters(entry)) is not None:
        parameters = list(ordered)
    else:
        parameters = from_schema(entry.spec.input_schema, entry.authoring.type_texts if entry.authoring else None)
    if isinstance(entry, ListedEntry):
        file, line = entry.source_file, entry.source_line
    else:
        file, line = (entry.place.file, entry.place.line) if entry.place else (None, None)
    return ToolDef(entry.spec.name, entry.spec.description, file, line, parameters)


def _to_entry(tool: ToolDef) -> Entry:
    spec = ToolSpec(tool.name, tool.description, to_schema(tool.parameters)[0])
    place = Place(str(tool.source_file), tool.source_line) if tool.source_file else None
    return ListedEntry(spec, place, ordered_parameters=tuple(tool.parameters), source_file=tool.source_file)
