"""Name each difference between a contract and the tools that a server lists or a request holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..calls.faults import path_text, shown
from ..export.names import stand_ins
from ..export.providers import schema_for
from ..lists.definitions import ToolDict
from ..lists.gemini_schema import as_gemini_carries
from ..lists.objects import naming_faults, tools_of
from ..schema import pointer_steps, pointer_to, same_text
from ..spec import Json, ToolSpec, task_support
from ..varying import reconciled
from .changes import ABSENT, Change, schema_changes, value_changes

_CALLER = "check()"


@dataclass(frozen=True)
class _Offered:
    """A tool on the other side, and the shape that it came in."""

    spec: ToolSpec
    api: str = "mcp"
    is_strict: bool = False
    is_in_gemini_dialect: bool = False


def differences(
    expected: Sequence[ToolSpec], live_tools: object, omitted: Collection[str], among: Iterable[str] = ()
) -> Iterator[str]:
    """Describe each difference. `omitted` names the tools that were left out of the contract on purpose.

    A conditional tool may be absent. Of several definitions under one name, the server may list any.
    `among` names the tools that these were picked from, on which an export's names depend.
    """
    with naming_faults(_CALLER):
        offered = [_offered(each) for each in tools_of(live_tools, _CALLER)]
    by_name: dict[str, list[ToolSpec]] = {}
    for spec in expected:
        by_name.setdefault(spec.name, []).append(spec)
    originals = {stand_in: name for name, stand_in in stand_ins([*by_name, *among]).items()}
    names = [each.spec.name if each.api == "mcp" else originals.get(each.spec.name, each.spec.name) for each in offered]
    live = dict(zip(names, offered, strict=True))
    for name, definitions in by_name.items():
        if name in live:
            compared = ((_tool_lines(spec, live[name]), spec) for spec in definitions)
            lines, nearest = min(compared, key=lambda pair: len(pair[0]))
            label = f"{name} (nearest to profile {', '.join(nearest.profiles)})" if len(definitions) > 1 else name
            yield from (f"{label}: {line}" for line in lines)
        elif not all(spec.conditional for spec in definitions):
            yield f"{name}: is in the contract, but not listed"
    known = {*omitted, *by_name}
    for name, count in Counter(names).items():
        if name not in known:
            yield f"{name}: is listed, but not in the contract"
        if count > 1:
            yield f"{name}: is listed {count} times"


def _offered(tool: ToolSpec | ToolDict) -> _Offered:
    # Only the contract says what may vary, so the other side's marks are not read.
    if isinstance(tool, ToolSpec):
        return _Offered(replace(tool, varies=()))
    if tool.api == "mcp" and isinstance(tool.node.get("name"), str) and isinstance(tool.node.get("inputSchema"), dict):
        # A malformed field of a server's tool is a difference like any other.
        return _Offered(ToolSpec.from_mcp({**tool.node, "_meta": None}))
    spec = tool.spec(trusts_marks=False)
    if tool.api is None:
        raise TypeError(f"{_CALLER} takes tools that each have an input schema, not {shown(tool.node)}.")
    return _Offered(spec, tool.api, tool.is_strict, tool.is_in_gemini_dialect)


def _tool_lines(ours: ToolSpec, live: _Offered) -> list[str]:
    if live.api == "mcp":
        return [_line(each, "the contract", "on the server") for each in _mcp_changes(*reconciled(ours, live.spec))]
    nearest: list[str] | None = None
    for owner, form in _forms(ours, live):
        first, second = reconciled(form, live.spec)
        schemas = [
            as_gemini_carries(s.input_schema) if live.is_in_gemini_dialect else s.input_schema for s in (first, second)
        ]
        changes = [
            *_text_changes("description", first.description, second.description),
            # A provider reads an object without `properties` as one that has none.
            *schema_changes(("inputSchema",), *({"properties": {}, **schema} for schema in schemas)),
        ]
        if nearest is None or len(changes) < len(nearest):
            nearest = [_line(each, owner, "in the request") for each in changes]
        if not nearest:
            break
    return nearest or []


def _forms(ours: ToolSpec, live: _Offered) -> Iterator[tuple[str, ToolSpec]]:
    """Yield what a request may hold for a tool: the contract's own schema, or an export of it."""
    yield "the contract", ours
    for target in (live.api, *([f"{live.api}-strict"] if live.is_strict else [])):
        if (schema := schema_for(ours, target)) is not None:
            varies = tuple(_moved(pointer, {"inputSchema": schema}) for pointer in ours.varies)
            yield f"the contract's {target} export", replace(ours, input_schema=schema, varies=varies)


def _moved(pointer: str, exported: Json) -> str:
    """Aim a pointer at the same part of an export, which may have wrapped a schema in a union with null."""
    steps: list[str] = []
    value: Any = exported
    for step in pointer_steps(pointer):
        step = "$defs" if step == "definitions" and len(steps) == 1 else step
        if isinstance(value, list):
            value = {str(index): member for index, member in enumerate(value)}
        value = value if isinstance(value, Mapping) else {}
        union = value.get("anyOf")
        if step not in value and isinstance(union, list) and union and isinstance(union[0], dict) and step in union[0]:
            steps += ["anyOf", "0"]
            value = union[0]
        steps.append(step)
        value = value.get(step)
    return pointer_to(steps)


def _mcp_changes(ours: ToolSpec, live: ToolSpec) -> Iterator[Change]:
    yield from _text_changes("description", ours.description, live.description)
    yield from _text_changes("title", ours.title, live.title)
    yield from schema_changes(("inputSchema",), ours.input_schema, live.input_schema)
    # A contract has an output schema only where the scan could prove it.
    if ours.output_schema is not None:
        if live.output_schema is None:
            yield Change(("outputSchema",), ours.output_schema, ABSENT)
        else:
            yield from schema_changes(("outputSchema",), ours.output_schema, live.output_schema)
    hints = [{key: hint for key, hint in (each.annotations or {}).items() if hint is not None} for each in (ours, live)]
    yield from value_changes(("annotations",), *hints)
    # A contract has these only where they were known, and MCP 2026-07-28 lists no `execution`.
    if ours.icons:
        yield from value_changes(("icons",), ours.icons, live.icons or ABSENT)
    if ours.execution is not None and live.execution is not None:
        yield from value_changes(("execution", "taskSupport"), task_support(ours), task_support(live))


def _text_changes(field: str, old: str | None, new: str | None) -> Iterator[Change]:
    if not same_text(old, new):
        yield Change((field,), old or ABSENT, new or ABSENT)


def _line(change: Change, owner: str, elsewhere: str) -> str:
    path, old, new = change
    if isinstance(old, str) and isinstance(new, str):
        # Start long texts near where they part, or both would be cut to the same words.
        shared = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
        if shared > 60:
            old, new = (f"...{text[shared - 30 :]}" for text in (old, new))
    ours, theirs = ("absent" if each is ABSENT else shown(each, 160) for each in (old, new))
    return f"{path_text(path)} is {ours} in {owner}, but {theirs} {elsewhere}"
