"""Name each difference between a contract and the tools that a server lists."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..calls.faults import path_text, shown
from ..schema import canonical, same_text
from ..spec import ToolSpec, task_support
from ..varying import reconciled

_ABSENT = object()


def differences(expected: Sequence[ToolSpec], live_tools: object, omitted: Collection[str]) -> Iterator[str]:
    """Describe each difference. `omitted` names the tools that were left out of the contract on purpose.

    A conditional tool may be absent. Of several definitions under one name, the server may list any.
    """
    listed = [_as_spec(each) for each in _entries(live_tools)]
    live = {spec.name: spec for spec in listed}
    by_name: dict[str, list[ToolSpec]] = {}
    for spec in expected:
        by_name.setdefault(spec.name, []).append(spec)
    for name, definitions in by_name.items():
        if name in live:
            compared = ((list(_tool_differences(spec, live[name])), spec) for spec in definitions)
            lines, nearest = min(compared, key=lambda pair: len(pair[0]))
            label = f"{name} (nearest to profile {', '.join(nearest.profiles)})" if len(definitions) > 1 else name
            yield from (f"{label}: {line}" for line in lines)
        elif not all(spec.conditional for spec in definitions):
            yield f"{name}: is in the contract, but not listed"
    known = {*omitted, *by_name}
    for name, count in Counter(spec.name for spec in listed).items():
        if name not in known:
            yield f"{name}: is listed, but not in the contract"
        if count > 1:
            yield f"{name}: is listed {count} times"


def _entries(live: Any) -> Iterable[Any]:
    if hasattr(live, "model_dump"):
        live = _dumped(live)
    if isinstance(live, Mapping):
        if isinstance(live.get("result"), Mapping) and "jsonrpc" in live:
            live = live["result"]
        if not isinstance(live.get("tools"), list | tuple):
            return list(live.values())
        if live.get("nextCursor"):
            raise ValueError("This is one page of a longer list. Pass the tools of all the pages to check().")
        return list(live["tools"])
    if isinstance(live, str | bytes) or not isinstance(live, Iterable) or hasattr(live, "__await__"):
        raise TypeError(f"check() takes a list of tools, as from `await server.list_tools()`, not {type(live)}.")
    return live


def _as_spec(tool: Any) -> ToolSpec:
    # FastMCP's own tool objects, then ours by either import name, then the mcp package's.
    entry = tool.to_mcp_tool() if hasattr(tool, "to_mcp_tool") else tool
    entry = entry.to_mcp() if hasattr(entry, "to_mcp") else entry
    entry = _dumped(entry) if hasattr(entry, "model_dump") else entry
    if not (isinstance(entry, Mapping) and "name" in entry and isinstance(entry.get("inputSchema"), Mapping)):
        raise TypeError(f"check() takes MCP tools, each with a name and an inputSchema, not {shown(tool)}.")
    # Only the contract says what may vary, so a server's own marks are not read.
    return ToolSpec.from_mcp({**entry, "_meta": None})


def _dumped(model: Any) -> Any:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def _tool_differences(ours: ToolSpec, live: ToolSpec) -> Iterator[str]:
    ours, live = reconciled(ours, live)
    for field, old, new in (("description", ours.description, live.description), ("title", ours.title, live.title)):
        if not same_text(old or "", new or ""):
            yield _line((field,), old or _ABSENT, new or _ABSENT)
    yield from _compare(("inputSchema",), canonical(ours.input_schema), canonical(live.input_schema))
    # A contract has an output schema only where the scan could prove it.
    if ours.output_schema is not None:
        output = _ABSENT if live.output_schema is None else canonical(live.output_schema)
        yield from _compare(("outputSchema",), canonical(ours.output_schema), output)
    hints = [{key: hint for key, hint in (each.annotations or {}).items() if hint is not None} for each in (ours, live)]
    yield from _compare(("annotations",), *hints)
    # A contract has these only where they were known, and MCP 2026-07-28 lists no `execution`.
    if ours.icons:
        yield from _compare(("icons",), ours.icons, live.icons or _ABSENT)
    if ours.execution is not None and live.execution is not None:
        yield from _compare(("execution", "taskSupport"), task_support(ours), task_support(live))


def _compare(path: tuple[str | int, ...], old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from _compare((*path, key), old.get(key, _ABSENT), new.get(key, _ABSENT))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _compare((*path, index), *pair)
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield _line(path, old, new)


def _line(path: tuple[str | int, ...], old: Any, new: Any) -> str:
    if isinstance(old, str) and isinstance(new, str):
        # Start long texts near where they part, or both would be cut to the same words.
        shared = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
        if shared > 60:
            old, new = (f"...{text[shared - 30 :]}" for text in (old, new))
    ours, theirs = ("absent" if each is _ABSENT else shown(each, 160) for each in (old, new))
    return f"{path_text(path)} is {ours} in the contract, but {theirs} on the server"
