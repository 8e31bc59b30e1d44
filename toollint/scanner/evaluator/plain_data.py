"""Tell whether a value is plain data, and within the size limit."""

from collections.abc import Iterator

from toollint.scanner.evaluator import effects, step_cost
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALARS,
    SEQUENCES,
    Call,
    External,
    Instance,
    Lazy,
    Member,
    Site,
    Subscript,
    Unknown,
    Value,
    as_unknown,
)

MAX_SIZE = 1_000_000
"""The most characters or items that one value may hold."""
MAX_BITS = 4096
_OPERATORS = ("__eq__", "__lt__", "__le__", "__gt__", "__ge__", "__add__")
_CONTAINERS = (dict, *SEQUENCES)
_SIZED = (str, bytes, *_CONTAINERS)


def leaves(value: Value) -> Iterator[Value]:
    """Yield the items of nested containers. If they pass the size limit, yield `MISSING` and stop."""
    pending, size = [value], 0
    while pending:
        item = pending.pop()
        length = len(item) if isinstance(item, _SIZED) else item.bit_length() // 3 if isinstance(item, int) else 0
        size += 10 + length
        if size > MAX_SIZE * 2:
            yield MISSING
            return
        if isinstance(item, _CONTAINERS) and not isinstance(item, Lazy):
            step_cost.visited(length + 1)
            pending += [*item, *item.values()] if isinstance(item, dict) else item
        else:
            step_cost.scanned(length)
            yield item


def contents(*values: Value) -> list[Value]:
    """Return annotations or defaults with all their parts, to compare with a later list and so notice an edit."""
    found, seen = list(values), set()
    for value in found:
        if value is MISSING or isinstance(value, (str, External)):
            continue
        if isinstance(value, _CONTAINERS) and id(value) not in seen:
            seen.add(id(value))
            found += [*value, *value.values()] if isinstance(value, dict) else value
        elif isinstance(value, Subscript):
            found.append(value.args)
        elif isinstance(value, Call) and value.name.startswith(("pydantic.", "dataclasses.")):
            found += [value.args, value.kwargs]
        elif isinstance(value, Instance) and value.cls.annotations:
            found.append(value.attrs)
    step_cost.copied(len(found))
    return found


def why_not_data(value: Value, site: Site) -> Unknown | None:
    """Return what keeps a value from being plain data, if anything does."""
    for leaf in leaves(value):
        if leaf is MISSING:
            return too_large(site)
        if not isinstance(leaf, SCALARS) and (not isinstance(leaf, Member) or leaf.cls.defines(*_OPERATORS)):
            effects.run_hooks([leaf], site)
            return as_unknown(leaf, site)
    return None


def checked(result: Value, site: Site) -> Value:
    """Return a computed value, or an `Unknown` if it is too large, and charge its size to the step budget."""
    if isinstance(result, _SIZED):
        (step_cost.scanned if isinstance(result, (str, bytes)) else step_cost.visited)(len(result))
        return too_large(site) if len(result) > MAX_SIZE else result
    return too_large(site) if isinstance(result, int) and result.bit_length() > MAX_BITS else result


def too_large(site: Site) -> Unknown:
    return Unknown(site, f"is past the limit of {MAX_SIZE:,} characters or items")
