"""Read a list of tools in any of the shapes that we, toollint 0.1.2, MCP and the model providers write."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Place, Severity
from toollint.runtime.lists.definitions import MisshapenTool, ToolDict, field, name_of, tool_dicts
from toollint.runtime.lists.shapes import schema_key
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.parameter_lists import ParameterDef, property_schemas, to_schema
from toollint.sources.lists.type_text import Json

MAX_TOOLS = 50_000
"""In one file, or from one server."""
MAX_NAME = 1_000

FROM_SERVER = {"toollint": {"captured": True}}
"""The `_meta` of a `tools/list` result that was exported from running servers. A build refuses such a file."""

_STRICT_TARGETS = {"parameters": "openai-strict", "input_schema": "anthropic-strict"}


@dataclass(frozen=True)
class ListedEntry(Entry):
    """A tool read from a JSON list or from a server."""

    ordered_parameters: tuple[ParameterDef, ...] | None = None
    """Set when the tool has toollint 0.1.2's list of parameters in place of a schema."""
    source_file: str | None = None
    """Where the list says that the tool was defined."""
    source_line: int | None = None
    strict_target: str | None = None
    """The strict mode that it asks for with `"strict": true`, known by its shape."""
    is_from_server: bool = False
    """A running server sent it, so it is a copy of a tool that is defined elsewhere."""


def is_from_server(entry: Entry) -> bool:
    return isinstance(entry, ListedEntry) and entry.is_from_server


def ordered_parameters(entry: Entry) -> tuple[ParameterDef, ...] | None:
    return entry.ordered_parameters if isinstance(entry, ListedEntry) else None


def unknown_types(entry: Entry, severity: Severity) -> Iterator[Finding]:
    """Report each parameter whose type name has no known JSON Schema."""
    for path, text in entry.unknown_types.items():
        yield Finding(
            "unresolved",
            severity,
            f"Parameter '{entry.spec.name}.{path}' has the type {text!r:.80}, which has no known JSON Schema.",
            [entry.spec.name],
            places=[place for place in [entry.place_of(path)] if place],
            parameter=path,
            remedy='Use a built-in type such as "str" or "list[int]", list its fields under "parameters", '
            'or give the tool an "inputSchema".',
        )


def checked_name(name: str, place: Place) -> str:
    """Refuse a very long name, since a report repeats the name in every finding."""
    if len(name) > MAX_NAME:
        raise DocumentError(place, f"a name is longer than the limit of {MAX_NAME:,} characters", "Shorten it.")
    return name


def tools_in(document: JsonDocument) -> list[ListedEntry]:
    """Return a document's tools, each placed in that document, or raise `DocumentError`."""
    try:
        entries = [_entry(tool, document) for tool in islice(tool_dicts(document.values), MAX_TOOLS + 1)]
    except MisshapenTool as error:
        raise DocumentError(document.place(error.node), error.reason, error.remedy) from None
    if len(entries) > MAX_TOOLS:
        reason = f"more than the limit of {MAX_TOOLS:,} tools"
        raise DocumentError(document.place(None), reason, "Split it into smaller files.")
    return entries


def _entry(tool: ToolDict, document: JsonDocument) -> ListedEntry:
    node, place = tool.node, document.place(tool.node)
    checked_name(name_of(node, "tool"), place)
    for holder, _ in tool.around:
        if holder.get("type") == "namespace":
            checked_name(name_of(holder, "namespace"), document.place(holder))
    places: dict[str, Place] = {}
    unknown: dict[str, str] = {}
    key = schema_key(node) or "parameters"
    ordered = schema = None
    if key == "parameters" and not isinstance(node.get(key), dict):
        ordered = tuple(_parameters(node, "", places, document))
        schema, unknown = to_schema(ordered)
    else:
        places = {path: document.place(child) for path, child in property_schemas(tool.written_schema())}
    return ListedEntry(
        tool.spec(schema),
        place,
        places,
        ordered_parameters=ordered,
        source_file=field(node, "source_file", str),
        source_line=field(node, "source_line", int),
        unknown_types=unknown,
        strict_target=_STRICT_TARGETS.get(key) if tool.is_strict else None,
        input_examples=tuple(field(node, "input_examples", list) or ()),
        is_from_server=any(holder.get("_meta") == FROM_SERVER for holder, _ in tool.around),
    )


def _parameters(owner: Json, path: str, places: dict[str, Place], document: JsonDocument) -> list[ParameterDef]:
    parameters: dict[str, ParameterDef] = {}
    for node in field(owner, "parameters", list) or ():
        if not isinstance(node, dict):
            raise MisshapenTool(owner, f"{node!r:.40} is not a parameter", 'Write each as an object with a "name".')
        name = checked_name(name_of(node, "parameter"), document.place(node))
        if name in parameters:
            raise MisshapenTool(node, f"parameter {path + name!r} is listed twice", "Keep one.")
        places[path + name] = document.place(node)
        parameters[name] = ParameterDef(
            name,
            field(node, "type", str) or "Any",
            field(node, "description", str),
            field(node, "required", bool) is not False,
            _parameters(node, f"{path}{name}.", places, document),
        )
    return list(parameters.values())
