"""Put the picker in front of the model."""

from collections.abc import Sequence

from toollint.confusion.queries import Query
from toollint.confusion.subject import Picking
from toollint.picker.picker import AUTO, ToolPicker
from toollint.runtime import ToolSpec


def picking(tools: Sequence[ToolSpec], k: int, embedder: str | None) -> Picking:
    """Index the tools now. `fix` also asks about rewritten copies of them, which get an index of their own."""
    pickers: dict[tuple[str | None, ...], ToolPicker] = {}

    def picker_of(tools: Sequence[ToolSpec]) -> ToolPicker:
        wording = tuple(tool.description for tool in tools)
        if wording not in pickers:
            pickers[wording] = ToolPicker(tools, embedder=embedder or AUTO)
        return pickers[wording]

    def select(tools: Sequence[ToolSpec], query: Query) -> tuple[str, ...]:
        return tuple(tool.name for tool in picker_of(tools).select(query.text, k, history=query.history))

    picker_of(tools)
    return Picking(k, select)
