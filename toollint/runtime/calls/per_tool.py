"""Keep what is prepared for a tool for as long as its `ToolSpec` lives."""

import weakref
from collections.abc import Callable
from typing import TypeVar

from ..spec import ToolSpec

_Prepared = TypeVar("_Prepared")


def per_tool(prepare: Callable[[ToolSpec], _Prepared]) -> Callable[[ToolSpec], _Prepared]:
    """Cache by identity, since a spec holds dicts and has no hash. The result must not refer to the spec."""
    kept: dict[int, _Prepared] = {}

    def cached(spec: ToolSpec) -> _Prepared:
        if id(spec) not in kept:
            kept[id(spec)] = prepare(spec)
            weakref.finalize(spec, kept.pop, id(spec), None)
        return kept[id(spec)]

    return cached
