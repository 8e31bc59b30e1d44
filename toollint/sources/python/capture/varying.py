"""Make one storable list of tools from two runs that differed in hash seed, home and time zone."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from toollint.runtime import ToolSpec
from toollint.runtime.schema import pointer_to
from toollint.sources.live.listers.servers import without_fastmcp_meta
from toollint.sources.live.witness import Witness

Steps = tuple[str | int, ...]
_UNORDERED = ("enum", "required", "type")


def settled_tools(first: Witness, second: Witness) -> list[ToolSpec]:
    """Return the first run's tools, marked where the second's differ, and with nothing of this machine in them."""
    others = {tool["name"]: tool for tool in map(without_fastmcp_meta, second.tools)}
    names = {tool["name"] for tool in first.tools}
    specs = []
    for tool in map(without_fastmcp_meta, first.tools):
        stored = without_places(tool, first.places)
        steps = [*_differences(tool, others.get(tool["name"], tool)), *_differences(stored, tool)]
        varies = tuple(sorted({pointer_to(each) for each in steps}))
        specs.append(replace(ToolSpec.from_mcp(stored), varies=varies, conditional=tool["name"] not in others))
    extras = (without_places(tool, second.places) for name, tool in others.items() if name not in names)
    return specs + [replace(ToolSpec.from_mcp(tool), conditional=True) for tool in extras]


def without_places(value: Any, places: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        for text in sorted(places, key=len, reverse=True):
            if text in value:  # As a whole word only, since a host's name may be a part of any word.
                value = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", places[text], value)
        return value
    if isinstance(value, dict):
        return {without_places(key, places): without_places(each, places) for key, each in value.items()}
    return [without_places(each, places) for each in value] if isinstance(value, list) else value


def _differences(one: Any, other: Any, steps: Steps = ()) -> Iterator[Steps]:
    if one == other:
        return
    if isinstance(one, dict) and isinstance(other, dict):
        for key in {**one, **other}:
            yield from _differences(one.get(key), other.get(key), (*steps, key))
    elif isinstance(one, list) and isinstance(other, list) and steps[-1] in _UNORDERED:
        if sorted(map(repr, one)) != sorted(map(repr, other)):
            yield steps
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other) and steps[-1] != "default":
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _differences(*pair, (*steps, index))
    else:
        yield steps
