"""A README's section on the tools: write it, and put it between the file's markers."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from toollint.core.errors import InputError
from toollint.lint.schema_parameters import parameters
from toollint.output.markdown import code, inline, paragraphs
from toollint.runtime import ToolSpec
from toollint.runtime.schema import COMBINATORS, Schema, reached

START, END = "<!-- toollint:start -->", "<!-- toollint:end -->"
_MARKER = re.compile(r"\s*<!--\s*toollint\s*:\s*(start|end)\s*-->\s*", re.IGNORECASE)
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_HINTS = {"readOnlyHint": "Read-only.", "destructiveHint": "Destructive."}


def render(tools: Sequence[ToolSpec], level: int = 3) -> str:
    """Return a heading of this level for each tool, or for each toolset if there are several."""
    toolsets = dict.fromkeys(tool.toolset for tool in tools)
    blocks: list[str] = []
    for toolset in toolsets:
        if len(toolsets) > 1:
            blocks.append(f"{'#' * min(level, 6)} {inline(toolset or 'Other tools')}")
        for tool in (each for each in tools if each.toolset == toolset):
            blocks += [f"{'#' * min(level + (len(toolsets) > 1), 6)} {code(tool.name)}", *_about(tool)]
    return "\n\n".join(filter(None, blocks))


def updated(text: str, shown: str, tools: Sequence[ToolSpec]) -> str:
    """Return the file's text with the tools between its markers. It is unchanged if only line ends would differ."""
    lines = _LINE.findall(text)
    start, end, level = _section(lines, shown)
    section = ["", *render(tools, level).split("\n"), ""]
    if [line.rstrip("\r\n") for line in lines[start + 1 : end]] == section:
        return text
    newline = lines[start][len(lines[start].rstrip("\r\n")) :]
    return "".join([*lines[: start + 1], *(line + newline for line in section), *lines[end:]])


def _section(lines: list[str], shown: str) -> tuple[int, int, int]:
    """Return the indexes of the two markers, and the level below the last heading before them."""
    found: dict[str, list[int]] = {"start": [], "end": []}
    fence, level = "", 3
    for index, line in enumerate(each.lstrip("\ufeff") for each in lines):
        opening = _FENCE.match(line)
        if fence:
            fence = "" if opening and opening[1].startswith(fence) and not opening[2].strip() else fence
        elif opening:
            fence = opening[1]
        elif marker := _MARKER.fullmatch(line):
            found[marker[1].lower()].append(index)
        elif (heading := _HEADING.match(line)) and not found["start"]:
            level = len(heading[1]) + 1
    for marker_text, indexes in zip((START, END), found.values(), strict=True):
        if not indexes:
            raise InputError(
                f"{shown}: has no line {marker_text} outside a code block. "
                f"Put these two lines where the tools belong:\n{START}\n{END}"
            )
        if len(indexes) > 1:
            raise InputError(
                f"{shown}:{indexes[1] + 1}: a second {marker_text}, after that on line {indexes[0] + 1}. Keep one pair."
            )
    [start], [end] = found.values()
    if end < start:
        raise InputError(f"{shown}:{end + 1}: {END} comes before {START}, on line {start + 1}. Swap them.")
    return start, end, level


def _about(tool: ToolSpec) -> Iterator[str]:
    hints = tool.annotations or {}
    title = inline(str(tool.title or hints.get("title") or ""))
    yield title and f"**{title}**"
    yield paragraphs(tool.description or "")
    notes = [text for hint, text in _HINTS.items() if hints.get(hint) is True][:1]
    if tool.conditional:
        profiles = ", ".join(map(code, tool.profiles))
        notes.append(f"Only in: {profiles}." if profiles else "Not offered in every configuration.")
    yield " ".join(notes)
    yield "\n".join(_parameter_items(tool.input_schema))


def _parameter_items(root: Schema) -> Iterator[str]:
    """Yield a list item for each parameter, with those of a nested object under their dotted paths."""
    schemas: dict[str, list[object]] = {"": [root]}
    for parameter in parameters(root):
        parent = parameter.path[: -len(parameter.name) - 1] if parameter.is_nested else ""
        owners = list(reached(root, schemas.get(parent, []), (*COMBINATORS, "items", "additionalProperties")))
        tables = (each.get("properties") for each in owners)
        own = [each[parameter.name] for each in tables if isinstance(each, Mapping) and parameter.name in each]
        schemas[parameter.path] = own
        parts = list(reached(root, own, COMBINATORS))
        is_required = any(parameter.name in _values(each, "required") for each in owners)
        facts = ", ".join(filter(None, [_type_of(root, parts), "required" if is_required else "optional"]))
        sentences = [inline(parameter.description or "")]
        if choices := [value for each in parts for value in _values(each, "enum") + _values(each, "const", whole=True)]:
            sentences.append(f"Choices: {', '.join(dict.fromkeys(map(_literal, choices)))}.")
        sentences += [f"Default: {_literal(each['default'])}." for each in parts if each.get("default") is not None][:1]
        details = " ".join(filter(None, sentences))
        yield f"- {code(parameter.path)} ({facts}){details and f': {details}'}"


def _type_of(root: Schema, parts: Sequence[Schema]) -> str:
    def names(schemas: Sequence[Schema]) -> list[str]:
        return list(dict.fromkeys(inline(str(name)) for each in schemas for name in _values(each, "type")))

    members = names(list(reached(root, [each.get("items") for each in parts], COMBINATORS)))
    array = f"array of {'/'.join(members)}" if members else "array"
    return " or ".join(array if name == "array" else name for name in names(parts))


def _values(schema: Schema, keyword: str, *, whole: bool = False) -> list[Any]:
    if keyword not in schema:
        return []
    return schema[keyword] if isinstance(schema[keyword], list) and not whole else [schema[keyword]]


def _literal(value: object) -> str:
    return code(json.dumps(value, ensure_ascii=False))
