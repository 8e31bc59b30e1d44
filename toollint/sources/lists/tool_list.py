"""Read a list of tools in any of the shapes that we, toollint 0.1.2, MCP and the model providers write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Place, Severity
from toollint.runtime import ToolSpec
from toollint.runtime.spec import misshapen_mark
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.gemini_schema import from_gemini
from toollint.sources.lists.parameter_lists import ParameterDef, property_schemas, to_schema
from toollint.sources.lists.type_text import Json

_Value = TypeVar("_Value")

MAX_TOOLS = 50_000
"""In one file, or from one server."""
MAX_NAME = 1_000

FROM_SERVER = {"toollint": {"captured": True}}
"""The `_meta` of a `tools/list` result that was exported from running servers. A build refuses such a file."""

_GEMINI_LISTS = ("functionDeclarations", "function_declarations")
_LISTS = ("tools", "functions", *_GEMINI_LISTS)
_ENVELOPES = ("function", "custom", "toolSpec", "toolConfig", "result")
_SCHEMAS = ("inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "parameters")
_OUTPUT_SCHEMAS = ("outputSchema", "output_schema", "responseJsonSchema", "response_json_schema")
_STRICT_TARGETS = {"parameters": "openai-strict", "input_schema": "anthropic-strict"}
_SCHEMA_MAPS = {"properties", "patternProperties", "additionalProperties", "$defs", "definitions", "not", "if"}
_KIND_NAMES = {str: "a string", int: "a whole number", bool: "true or false", list: "an array", dict: "an object"}

# Tools that the provider itself defines and runs. They carry no definition to check.
_HOSTED_TYPES = re.compile(
    r"\w+_\d{8}|(web|file|tool)_search\w*|computer\w*|code_interpreter|image_generation|mcp\w*|(local_)?shell|apply_patch"
    r"|programmatic_tool_calling|x_search|code_execution"
)
_HOSTED_KEYS = re.compile(
    r"google\w+|code_?execution|url_?context|computer_?use|file_?search|cachePoint|systemTool"
    r"|retrieval|\w+_?(web|ai)_?search|mcp_?servers",
    re.I,
)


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
    reader = _Reader(document)
    entries = list(islice(reader.entries(document.values, Place(document.shown), False), MAX_TOOLS + 1))
    if len(entries) > MAX_TOOLS:
        reason = f"more than the limit of {MAX_TOOLS:,} tools"
        raise DocumentError(document.place(None), reason, "Split it into smaller files.")
    return entries


class _Reader:
    def __init__(self, document: JsonDocument) -> None:
        self.place = document.place

    def entries(self, node: object, around: Place, gemini: bool) -> Iterator[ListedEntry]:
        if isinstance(node, list):
            for item in node:
                yield from self.entries(item, around, gemini)
            return
        if not isinstance(node, dict):
            raise DocumentError(around, f"{node!r:.40} is not a tool", 'Write each as an object with a "name".')
        named = "name" in node
        defines = any(node.get(key) is not None for key in _SCHEMAS)
        holders = [key for key in _LISTS if _holds_tools(node.get(key), beside_name=named)]
        holders += [key for key in _ENVELOPES if not named and isinstance(node.get(key), dict)]
        if holders and not defines:
            for key in holders:
                for entry in self.entries(node[key], self.place(node), gemini or key in _GEMINI_LISTS):
                    if key in _ENVELOPES and (words := _keywords(node)):
                        entry = replace(entry, spec=replace(entry.spec, keywords=(*entry.spec.keywords, *words)))
                    if node.get("type") == "namespace":  # A call names it, so two may each have a tool of one name.
                        entry = replace(entry, spec=replace(entry.spec, toolset=self._name(node, "namespace")))
                    yield replace(entry, is_from_server=True) if node.get("_meta") == FROM_SERVER else entry
        elif not named and any(isinstance(node.get(key), dict) for key in ("mcpServers", "servers")):
            remedy = "It starts programs, so it is read only when its file is named as a SOURCE."
            raise DocumentError(self.place(node), "this is an MCP config, not a tool list", remedy)
        elif (defines and named) or not _is_hosted(node):
            yield self._tool(node, gemini)

    def _tool(self, node: Json, gemini: bool) -> ListedEntry:
        name = self._name(node, "tool")
        places: dict[str, Place] = {}
        unknown: dict[str, str] = {}
        key = next((key for key in _SCHEMAS if node.get(key) is not None), "parameters")
        if key == "parameters" and not isinstance(node.get(key), dict):
            ordered = tuple(self._parameters(node, "", places))
            schema, unknown = to_schema(ordered)
        else:
            ordered = None
            schema = self._schema(node, key)
            places = {path: self.place(child) for path, child in property_schemas(schema)}
            if key == "parameters" and (gemini or schema.get("type") == "OBJECT"):
                schema = from_gemini(schema)
        meta = dict(self._field(node, "_meta", dict) or {})
        ours = self._field(meta, "toollint", dict, at=node) or {}
        meta.pop("toollint", None)
        if fault := misshapen_mark(ours):
            raise DocumentError(self.place(ours), f'"{fault[0]}" is {ours[fault[0]]!r:.40}', f"Make it {fault[1]}.")
        spec = ToolSpec(
            name,
            self._field(node, "description", str),
            schema,
            self._field(node, "annotations", dict),
            title=self._field(node, "title", str),
            output_schema=next(filter(None, (self._field(node, key, dict) for key in _OUTPUT_SCHEMAS)), None),
            toolset=self._field(ours, "toolset", str),
            file=self._field(ours, "file", str),
            qualname=self._field(ours, "qualname", str),
            meta=meta or None,
            keywords=_keywords(node),
            conditional=bool(ours.get("conditional")),
            profiles=tuple(ours.get("profiles") or ()),
            varies=tuple(ours.get("varies") or ()),
            icons=self._field(node, "icons", list),
            execution=self._field(node, "execution", dict),
        )
        return ListedEntry(
            spec,
            self.place(node),
            places,
            ordered_parameters=ordered,
            source_file=self._field(node, "source_file", str),
            source_line=self._field(node, "source_line", int),
            unknown_types=unknown,
            strict_target=_STRICT_TARGETS.get(key) if node.get("strict") is True else None,
            input_examples=tuple(self._field(node, "input_examples", list) or ()),
        )

    def _schema(self, node: Json, key: str) -> Json:
        schema = self._field(node, key, dict) or {}
        if key == "inputSchema" and list(schema) == ["json"]:  # Bedrock's wrapper.
            return self._field(schema, "json", dict) or {}
        if schema and all(isinstance(value, dict) for value in schema.values()) and not _SCHEMA_MAPS & schema.keys():
            raise DocumentError(
                self.place(schema),
                f'"{key}" maps names to parameters, which is not a JSON Schema',
                'Wrap it as {"type": "object", "properties": {...}, "required": [...]}.',
            )
        # OpenAI reads an empty object as "no parameters"; as an `inputSchema` it is a fault, for the linter to report.
        return schema if schema or key != "parameters" else {"type": "object", "properties": {}}

    def _parameters(self, owner: Json, path: str, places: dict[str, Place]) -> list[ParameterDef]:
        parameters: dict[str, ParameterDef] = {}
        for node in self._field(owner, "parameters", list) or ():
            if not isinstance(node, dict):
                remedy = 'Write each as an object with a "name".'
                raise DocumentError(self.place(owner), f"{node!r:.40} is not a parameter", remedy)
            name = self._name(node, "parameter")
            if name in parameters:
                raise DocumentError(self.place(node), f"parameter {path + name!r} is listed twice", "Keep one.")
            places[path + name] = self.place(node)
            parameters[name] = ParameterDef(
                name,
                self._field(node, "type", str) or "Any",
                self._field(node, "description", str),
                self._field(node, "required", bool) is not False,
                self._parameters(node, f"{path}{name}.", places),
            )
        return list(parameters.values())

    def _name(self, node: Json, what: str) -> str:
        name = self._field(node, "name", str)
        if name is None or not name.strip():
            keys = ", ".join(map(repr, list(node)[:6])) or "none"
            reason = f"a {what} has no name (its keys: {keys})"
            raise DocumentError(self.place(node), reason, 'Give it a "name" that is not blank.')
        return checked_name(name, self.place(node))

    def _field(self, node: Json, key: str, kind: type[_Value], *, at: Json | None = None) -> _Value | None:
        value = node.get(key)
        if value is None or type(value) is kind:
            return value
        reason = f'"{key}" is {value!r:.40}'
        raise DocumentError(self.place(at or node), reason, f"Make it {_KIND_NAMES[kind]}.")


def _keywords(node: Json) -> list[str]:
    """Read `keywords`. It is not a standard key, so a value of another shape is ignored and not refused."""
    value = node.get("keywords")
    return [word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str)]


def _holds_tools(value: Any, *, beside_name: bool) -> bool:
    """A server's manifest has both a name and tools; a tool may have a stray list of strings under the same key."""
    return isinstance(value, list) and (not beside_name or any(isinstance(item, dict) for item in value))


def _is_hosted(node: Json) -> bool:
    if isinstance(node.get("type"), str):
        if node["type"] == "namespace":
            return node.get("tools") == []
        return not {"name", "description"} <= node.keys() and bool(_HOSTED_TYPES.fullmatch(node["type"]))
    keys = [key for key, value in node.items() if value is not None]
    return bool(keys) and all(_HOSTED_KEYS.fullmatch(key) for key in keys)
