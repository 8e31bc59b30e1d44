"""Tell whether a value is plain data, and within the size limit."""

from collections.abc import Iterator

from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALARS,
    SEQUENCES,
    Lazy,
    Member,
    Site,
    Unknown,
    Value,
    as_unknown,
)

MAX_SIZE = 1_000_000
"""The most characters or items that one value may hold."""
MAX_BITS = 4096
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


def why_not_data(value: Value, site: Site) -> Unknown | None:
    """Return what keeps a value from being plain data, if anything does."""
    for leaf in leaves(value):
        if leaf is MISSING:
            return too_large(site)
        if not isinstance(leaf, (*SCALARS, Member)):
            return as_unknown(leaf, site)
    return None


def checked(result: Value, site: Site) -> Value:
    """Return a computed value, or an `Unknown` if it is too large, and charge its size to the step budget."""
    if isinstance(result, _SIZED):
        (step_cost.scanned if isinstance(result, str | bytes) else step_cost.visited)(len(result))
        return too_large(site) if len(result) > MAX_SIZE else result
    return too_large(site) if isinstance(result, int) and result.bit_length() > MAX_BITS else result


def too_large(site: Site) -> Unknown:
    return Unknown(site, f"is past the limit of {MAX_SIZE:,} characters or items")
