"""toollint 0.1.2's Python API and tool list, converted to and from our own model."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, is_dataclass
from json.encoder import encode_basestring
from pathlib import Path

from toollint.core.catalog import Catalog, Entry, ParameterDef
from toollint.core.findings import Finding, Graded, Place
from toollint.runtime import ToolSpec

# The linter and the readers are imported on first use, so that building a ToolDef loads no third-party module.


@dataclass
class ToolDef:
    """A tool in toollint 0.1.2's format."""

    name: str
    description: str | None = None
    source_file: str | None = None
    source_line: int | None = None
    parameters: list[ParameterDef] = field(default_factory=list)


@dataclass
class Report(Graded):
    """What `scan` found."""

    tools: list[ToolDef]
    findings: list[Finding]
    skipped: list[str] = field(default_factory=list)


def scan(tools: list[ToolDef], threshold: float = 0.85) -> Report:
    """Run every check on the tools. Two whose similarity reaches `threshold` overlap."""
    from toollint.core.config import Settings
    from toollint.lint import lint

    report = lint(Catalog([_to_entry(tool) for tool in tools]), Settings(threshold=threshold), for_build=False)
    return Report(tools, report.findings, report.skipped)


def tools_from_json(path: str | os.PathLike[str]) -> list[ToolDef]:
    """Read a JSON or NDJSON tool list, in toollint 0.1.2's shape or that of MCP or a model provider.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It is not a tool list. The message gives the line and the remedy.
    """
    from toollint.core.files import read_stream
    from toollint.sources.documents.json_document import JsonDocument
    from toollint.sources.lists.tool_list import tools_in

    shown = os.fspath(path)
    with Path(path).open("rb") as stream:
        return [to_tool_def(entry) for entry in tools_in(JsonDocument(read_stream(stream, shown), shown))]


def tools_to_json(tools: Iterable[ToolDef]) -> str:
    """Return the tools as the text of `_build/tools.json`."""
    return _as_text(list(tools), "\n")


def _as_text(value: object, newline: str) -> str:
    """Write what `json.dumps(asdict(...), indent=2)` would. Before Python 3.13, that is several times slower."""
    if isinstance(value, str):
        return encode_basestring(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    inner = f"{newline}  "
    if is_dataclass(value):
        members = [f'{inner}"{each.name}": {_as_text(getattr(value, each.name), inner)}' for each in fields(value)]
        return f"{{{','.join(members)}{newline}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(inner + _as_text(each, inner) for each in value)}{newline}]" if value else "[]"
    if isinstance(value, dict):
        return json.dumps(value, indent=2, ensure_ascii=False).replace("\n", newline)
    return json.dumps(value)


def to_tool_def(entry: Entry) -> ToolDef:
    from toollint.sources.lists.parameter_lists import from_schema
    from toollint.sources.lists.tool_list import ListedEntry

    if entry.ordered_parameters is not None:
        parameters = list(entry.ordered_parameters)
    else:
        parameters = from_schema(entry.spec.input_schema, entry.authoring.type_texts if entry.authoring else None)
    if isinstance(entry, ListedEntry):
        file, line = entry.source_file, entry.source_line
    else:
        file, line = (entry.place.file, entry.place.line) if entry.place else (None, None)
    return ToolDef(entry.spec.name, entry.spec.description, file, line, parameters)


def _to_entry(tool: ToolDef) -> Entry:
    from toollint.sources.lists.parameter_lists import to_schema

    spec = ToolSpec(tool.name, tool.description, to_schema(tool.parameters)[0])
    place = Place(str(tool.source_file), tool.source_line) if tool.source_file else None
    return Entry(spec, place, ordered_parameters=tuple(tool.parameters))
