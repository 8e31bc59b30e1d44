"""Rules about text that says something other than the definitions do."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from typing import Any

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, authored_description, finding, instructions_of
from toollint.lint.rules.wording import description_subject, written_descriptions

_NAME = r"[a-z][a-z0-9]*(?:[_-][a-z0-9]+|[A-Z][a-z0-9]+)+"
_TOOL = re.compile(
    rf"(?:\b(?i:call|calling|use|using|run|invoke|see|try|from|via|by|with) (?:the )?[`'\"]?|[`'\"](?=[\w-]+. tool\b))"
    rf"(?P<name>{_NAME})(?![\w*=/:<{{-]|\.\w)"
)
_ORDERED_TOOL = re.compile(
    rf"\b(?i:call|use) (?:the )?[`'\"]?({_NAME})(?:\(\))?[`'\"]?"
    rf"(?:,? or [`'\"]?({_NAME})[`'\"]?)? (?:first|instead|tool)\b"
)
_PARAMETER = re.compile(
    r"\b(?i:the|use|pass|set) ([`'\"]|(?=[a-z0-9]+_))(?P<name>[a-z]\w+)\1 "
    r"(?:parameter|argument)\b(?! (?:of|in|to|on|from)\b)"
)
_OPTIONAL = re.compile(r"^\W?optional(?:[.:,)\]]|$| [a-z-])|\(optional\)\.?$|\. optional\.?$", re.IGNORECASE)
_DEFAULT = re.compile(
    r"(?:^|[(.,;] ?)(?:the )?default(?:s to|(?: value)? is|:|=| (?=\d)) ?"
    r"[`'\"]?(?P<value>[\w.-]*\w)[`'\"]?(?:\)|[.;]?$|[.,;] )",
    re.IGNORECASE,
)


def unknown_reference(context: Context) -> Iterator[Finding]:
    """A description, or a server's instructions, names a tool or parameter that does not exist.

    After a rename, the model is sent to a name that it cannot use. A tool's name counts if it follows a word such as
    "call" or "from" and closely resembles a real one; a parameter's, if the text calls it a parameter or argument.
    Omitted and unresolved tools, other toolsets, output fields and enum values all count as existing, and no tool's
    name is judged while the scan has tools that it cannot name. It is always a warning.

    Bad:

    ```json
    [{"name": "list_seed_trays"}, {"name": "mist_tray", "description": "Mist a tray. Call get_seed_trays first."}]
    ```

    Good:

    ```json
    [{"name": "list_seed_trays"}, {"name": "mist_tray", "description": "Mist a tray. Call list_seed_trays first."}]
    ```
    """
    catalog = context.catalog
    tools = {entry.spec.name for entry in catalog.entries} | {*catalog.omitted}
    tools |= {doubt.entry.spec.name for doubt in catalog.doubts if doubt.entry}
    by_word: dict[str, set[str]] = {}
    for tool in tools if all(doubt.is_named for doubt in catalog.doubts) else ():
        for word in _words(tool):
            by_word.setdefault(word, set()).add(tool)
    first_words = {word for tool in tools for word in _words(tool)[:1]} | {"get", "list"}

    @cache
    def nearest(name: str, is_ordered: bool) -> str | None:
        words = _words(name)
        if name in tools or not (is_ordered or words[0] in first_words) or name in context.once(_schema_words):
            return None
        # A client or a mount may put a prefix on a name.
        if any(tool.endswith(f"_{name}") or name.endswith(f"_{tool}") for tool in by_word.get(words[-1], ())):
            return None
        alike = min((by_word[word] for word in words[1:] if word in by_word), key=len, default=set())
        same_style = sorted(tool for tool in alike if ("-" in tool, "_" in tool) == ("-" in name, "_" in name))
        return next(iter(get_close_matches(name, same_style[:50], n=1, cutoff=0.55 if is_ordered else 0.72)), None)

    @cache
    def stale(text: str) -> list[tuple[str, str]]:
        text = " ".join(text.split())
        named = dict.fromkeys(_TOOL.findall(text), False)
        # "Call x first" and "use x instead" are surely about a tool, so less of a likeness will do.
        named |= {name: True for names in _ORDERED_TOOL.findall(text) for name in names if name}
        return [(name, near) for name, is_ordered in named.items() if (near := nearest(name, is_ordered))]

    for entry, path, text in context.once(written_descriptions):
        subject = description_subject(entry, path)
        for name, near in stale(text):
            yield _unknown(f"{subject} names '{name}', which is no tool.", name, near, [entry], path)
        for name in dict.fromkeys(_parameters_named(text)):
            # Text that names another tool may be about that one's parameters.
            if name not in _words_of(context, entry) and not tools & {*re.findall(r"[\w-]+", text)} - {entry.spec.name}:
                own = next(iter(get_close_matches(name, list(_properties(entry)), n=1, cutoff=0.4)), None)
                yield _unknown(f"{subject} names '{name}', which is none of its parameters.", name, own, [entry], path)
    for toolset, instructions in catalog.instructions.items():
        for name, near in stale(instructions.text):
            found = _unknown(f"{instructions_of(toolset)} name '{name}', which is no tool.", name, near, [], None)
            yield replace(found, places=[instructions.place] if instructions.place else [])


def contradicted_schema(context: Context) -> Iterator[Finding]:
    """A description calls a required parameter optional, or states another default than the schema's.

    A model that believes the text leaves the argument out, and the call fails or uses an unexpected value. A
    top-level parameter's description is read, and its entry in the tool's. A default that is null or empty in the
    schema is not compared, since the code may fill it in. It is always a warning.

    Bad:

    ```json
    [{"name": "list_pots", "inputSchema": {"type": "object", "properties": {
      "limit": {"type": "integer", "default": 20, "description": "The most pots to list (default: 10)."}}}}]
    ```

    Good:

    ```json
    [{"name": "list_pots", "inputSchema": {"type": "object", "properties": {
      "limit": {"type": "integer", "default": 20, "description": "The most pots to list (default: 20)."}}}}]
    ```
    """
    for entry in context.catalog.entries:
        declared = entry.authoring.declared_schema if entry.authoring else None
        required = (declared or entry.spec.input_schema).get("required")
        lines = re.findall(r"(?m)^[-* \t`]*(\w+)[`*]*( ?\([^)\n]*\))?: *(.+)", authored_description(entry))
        entries = {name: (kind, text) for name, kind, text in reversed(lines)}
        for name, schema in _properties(entry).items():
            if not isinstance(schema, Mapping):
                continue
            kind, written = entries.get(name, ("", ""))
            texts = [
                " ".join(text.split())
                for text in (schema.get("description"), written)
                if isinstance(text, str) and text
            ]
            subject = f"Parameter '{entry.spec.name}.{name}'"
            # A strict schema requires every parameter, and lets the optional ones be null.
            if isinstance(required, list) and name in required and "default" not in schema:
                is_said = "optional)" in kind or any(map(_OPTIONAL.search, texts))
                if is_said and "'null'" not in str([schema.get("type"), schema.get("anyOf")]):
                    remedy = "Give it a default, or correct the text."
                    message = f"{subject} is required, but is described as optional."
                    yield _contradiction(message, remedy, entry, name).about("optional")
            elif stated := next(filter(None, (_other_default(text, schema) for text in texts)), None):
                message = f"{subject} defaults to {json.dumps(schema['default'])}, but its text says {stated}."
                yield _contradiction(message, "Correct the text or the default.", entry, name).about("default")


def _other_default(text: str, schema: Mapping[str, Any]) -> str | None:
    default = schema.get("default")
    stated: list[str] = _DEFAULT.findall(text) if default not in (None, "") and "efault" in text else []
    if len(stated) != 1:
        return None
    value = stated[0].lower()
    if isinstance(default, bool):
        differs = value == str(not default).lower()
    elif isinstance(default, int | float):
        # Zero and negative numbers often stand for "not given".
        differs = default > 0 and bool(re.fullmatch(r"-?\d+(\.\d+)?", value)) and float(value) != default
    else:
        is_literal = re.search(rf"[`'\"]{re.escape(stated[0])}[`'\"]", text) or repr(stated[0]) in str(
            schema.get("enum")
        )
        differs = isinstance(default, str) and bool(is_literal) and value != default.lower()
    return stated[0] if differs else None


def _contradiction(message: str, remedy: str, entry: Entry, name: str) -> Finding:
    return finding("contradicted_schema", Severity.WARNING, message, [entry], remedy=remedy, parameter=name)


def _unknown(message: str, name: str, near: str | None, entries: list[Entry], path: str | None) -> Finding:
    remedy = f"Did you mean '{near}'?" if near else "Correct the name, or remove it from the text."
    return finding("unknown_reference", Severity.WARNING, message, entries, remedy=remedy, parameter=path).about(name)


def _parameters_named(text: str) -> list[str]:
    return [found["name"] for found in _PARAMETER.finditer(text)] if " parameter" in text or " argument" in text else []


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+", name)]


def _properties(entry: Entry) -> Mapping[str, Any]:
    properties = entry.spec.input_schema.get("properties")
    return properties if isinstance(properties, Mapping) else {}


def _words_of(context: Context, entry: Entry) -> set[str]:
    """Return the property names and enum values of a tool's input and output."""
    roots = filter(None, (entry.spec.input_schema, entry.spec.output_schema))
    groups = (node.schema.get(key) for root in roots for node in context.nodes(root) for key in ("properties", "enum"))
    return {word for group in groups if isinstance(group, Mapping | list) for word in group if isinstance(word, str)}


def _schema_words(context: Context) -> set[str]:
    return {word for entry in context.catalog.entries for word in _words_of(context, entry)}
