"""The tool keys of an MCP bundle's `manifest.json`: write them, and put them into a manifest's text."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from toollint.core.errors import InputError
from toollint.core.pyproject import table
from toollint.runtime import ToolSpec
from toollint.runtime.export.providers import export_tools
from toollint.runtime.spec import Json

_STATIC_LIST = ("_meta", "com.microsoft.windows", "static_responses", "tools/list")
"""Where a manifest may hold a copy of the server's answer, which Windows shows without starting it."""
_BETWEEN = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str
    key_start: int
    start: int
    end: int


def tool_keys(tools: Sequence[ToolSpec], *, has_more: bool) -> Json:
    """Return the keys. The schema allows a tool only a name and a description, and each name is listed once."""
    listed: dict[str, Json] = {}
    for tool in tools:
        listed.setdefault(
            tool.name, {"name": tool.name, **({"description": tool.description} if tool.description else {})}
        )
    return {"tools": list(listed.values()), "tools_generated": has_more}


def updated(text: str, shown: str, tools: Sequence[ToolSpec], *, has_more: bool) -> str:
    """Return the manifest with its tool keys replaced. One that has the right value keeps its layout.

    `tools_generated` is never set to false, since only the author knows of tools that plugins add.
    """
    manifest = _parsed(text, shown)
    keys = tool_keys(tools, has_more=has_more)
    text = _with_value(text, shown, ["tools"], keys["tools"])
    if has_more:
        text = _with_value(text, shown, ["tools_generated"], True)
    if table(manifest, *_STATIC_LIST):
        firsts = {tool.name: tool for tool in reversed(tools)}
        served = export_tools([firsts[each["name"]] for each in keys["tools"]], "mcp").tools
        served = [{key: value for key, value in each.items() if key != "_meta"} for each in served]
        text = _with_value(text, shown, [*_STATIC_LIST, "tools"], served)
    return text


def _parsed(text: str, shown: str) -> Json:
    try:
        manifest = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise InputError(f"{shown}:{error.lineno}: not valid JSON ({error.msg}). Correct it there.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown}: is nested too deeply, or has too long a number. Correct it.") from error
    if not isinstance(manifest, dict) or not {"manifest_version", "dxt_version", "server"} & set(manifest):
        raise InputError(
            f'{shown}: not an MCPB manifest, as it has no "manifest_version" or "server". '
            "Name the bundle's manifest.json, or make one with `mcpb init`."
        )
    return manifest


def _members(text: str, opening: int) -> list[_Member]:
    """Locate the members of the object that opens here, in text that is known to be JSON."""

    def after_gap(position: int) -> int:
        gap = _BETWEEN.match(text, position)
        return gap.end() if gap else position

    members: list[_Member] = []
    position = after_gap(opening + 1)
    while text[position] != "}":
        key, key_end = _DECODER.raw_decode(text, position)
        start = after_gap(key_end)
        members.append(_Member(key, position, start, _DECODER.raw_decode(text, start)[1]))
        position = after_gap(members[-1].end)
    return members


def _with_value(text: str, shown: str, path: Sequence[str], value: object) -> str:
    """Set the last key of a path of objects, which are there and not empty, in the layout of the file."""
    opening = text.index("{")
    unit = _margin(text, _members(text, opening)[0].key_start)
    for key in path:
        members = _members(text, opening)
        matches = [each for each in members if each.key == key]
        if len(matches) > 1:
            line = text.count("\n", 0, matches[1].key_start) + 1
            raise InputError(f'{shown}:{line}: a second "{key}" key. Keep one.')
        opening = matches[0].start if matches else opening
    member = matches[0] if matches else members[-1]
    margin = _margin(text, member.key_start)
    indent = unit.lstrip("\r\n") if margin and unit else None
    written = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", margin)
    if not matches:
        return f'{text[: member.end]},{margin or " "}"{path[-1]}": {written}{text[member.end :]}'
    if json.loads(text[member.start : member.end]) == value:
        return text
    return text[: member.start] + written + text[member.end :]


def _margin(text: str, position: int) -> str:
    """Return the line end and the indent before a position, or nothing if it is not the first thing on its line."""
    found = re.search(r"(?:\r\n|\r|\n)[ \t]*\Z", text[len(text[:position].rstrip()) : position])
    return found[0] if found else ""
