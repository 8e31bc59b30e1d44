"""Compare the scans from before and after some fixes, and name every change that was not intended."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from toollint.core.catalog import Catalog, Entry
from toollint.fixes.plan import Fix
from toollint.fixes.prose import Frame, squeezed
from toollint.lint.context import authored_description, lost_text
from toollint.lint.invisible import is_blank
from toollint.lint.schema_parameters import parameters

_NAMED = ("properties", "patternProperties", "$defs", "definitions")
_DATA = ("default", "const", "examples")


class Fault(NamedTuple):
    reason: str
    fixes: Sequence[Fix] = ()
    """The fixes that are to blame, if that can be told."""


def faults(before: Catalog, after: Catalog, fixes: Sequence[Fix]) -> Iterator[Fault]:
    old, new = _tools(before), _tools(after)
    planned = defaultdict(list)
    for fix in fixes:
        planned[_key(fix.finding.entries[0])].append(fix)
    for key in planned.keys() - old.keys():
        yield Fault("the scan does not find its tool, so cannot check the edit", planned[key])
    for key in {*old, *new}:
        if len(old.get(key, ())) != len(new.get(key, ())):
            yield Fault("the edit would change which tools are found")
            continue
        for one, other in zip(old[key], new[key], strict=True):
            own = [fix for fix in planned[key] if len(old[key]) == 1 or fix.finding.entries[0].spec == one.spec]
            yield from _tool_faults(one, other, own, fixes)
    for check, _ in _found(after) - _found(before):
        yield Fault(f"the edit would cause a finding of {check}")


def _key(entry: Entry) -> tuple[str | None, ...]:
    """A capture may know a tool by another name than the scan does, but not by another function."""
    return entry.spec.file, entry.spec.qualname or entry.spec.name


def _tools(catalog: Catalog) -> dict[tuple[str | None, ...], list[Entry]]:
    tools = defaultdict(list)
    for entry in (*catalog.entries, *(doubt.entry for doubt in catalog.doubts if doubt.entry)):
        tools[_key(entry)].append(entry)
    return dict(tools)


def _found(catalog: Catalog) -> Counter[tuple[str, tuple[str, ...]]]:
    return Counter((each.check, tuple(each.tools)) for each in catalog.findings)


def _tool_faults(old: Entry, new: Entry, own: Sequence[Fix], every: Sequence[Fix]) -> Iterator[Fault]:
    if old.spec == new.spec and not own:
        return
    name, rescues = old.spec.name, [fix for fix in own if not fix.finding.parameter]
    if rescues and (not authored_description(new) or lost_text(new, None)):
        yield Fault("the text would still not be sent", rescues)
    rest = [
        replace(each.spec, input_schema={}, output_schema=None, description=None if rescues else _own_description(each))
        for each in (old, new)
    ]
    if rest[0] != rest[1]:
        yield Fault(f"the edit would change more of '{name}' than was meant", own)

    # Tools that share a function or a model share its edits.
    nulled = {place for fix in every if fix.allows_none for place in fix.finding.places}
    may_be_null = not nulled.isdisjoint(old.parameter_places.values())
    shapes = [_shape([each.spec.input_schema, each.spec.output_schema], may_be_null) for each in (old, new)]
    if shapes[0] != shapes[1]:
        one, other = (each[0].get("properties", {}) for each in shapes)
        changed = {key for key in {*one, *other} if one.get(key) != other.get(key)}
        blamed = [fix for fix in own if (fix.finding.parameter or "").partition(".")[0] in changed]
        yield Fault(f"the edit would change what '{name}' accepts or returns", blamed)

    had, has = ({it.path: it.description for it in parameters(each.spec.input_schema)} for each in (old, new))
    fillers = old.authoring.filler_parameters if old.authoring else ()
    for path, text in had.items():
        if not is_blank(text) and path not in fillers and has.get(path) != text:
            yield Fault(f"the edit would change the description of '{name}.{path}'")
    for fix in own:
        path = fix.finding.parameter or ""
        if fix.text and squeezed(has.get(path)) != squeezed(fix.text):
            yield Fault("the text would still not be sent", [fix])
        if fix.allows_none and not (new.authoring and path in new.authoring.nullable_parameters):
            yield Fault("the type would still not allow None", [fix])


def _own_description(entry: Entry) -> str:
    """Leave out what a framework adds, which may quote the signature."""
    return Frame.of(entry).inside(entry.spec.description)


def _shape(schema: Any, without_null: bool) -> Any:
    """Return a schema without its descriptions, with nested unions flattened, and perhaps without `null`."""
    if isinstance(schema, list):
        return [_shape(each, without_null) for each in schema]
    if not isinstance(schema, dict):
        return schema
    shape: dict[str, Any] = {}
    for key, value in schema.items():
        if key in _NAMED and isinstance(value, dict):
            shape[key] = {name: _shape(each, without_null) for name, each in value.items()}
        elif key != "description" and not (without_null and key == "nullable"):
            shape[key] = value if key in (*_DATA, "enum") else _shape(value, without_null)
    if without_null and isinstance(types := shape.get("type"), list):
        types = [each for each in types if each != "null"]
        shape["type"] = types[0] if len(types) == 1 else types
    if isinstance(shape.get("anyOf"), list):
        nested = (
            each["anyOf"] if isinstance(each, dict) and list(each) == ["anyOf"] else [each] for each in shape["anyOf"]
        )
        members = [each for group in nested for each in group if not (without_null and each == {"type": "null"})]
        shape["anyOf"] = members
        if len(members) == 1 and isinstance(members[0], dict):
            del shape["anyOf"]
            return members[0] | shape
    return shape
