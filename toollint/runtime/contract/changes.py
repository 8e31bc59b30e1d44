"""Find where two schemas differ in meaning, and give each side's value as its author wrote it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..schema import COMBINATORS, Node, colours, read_graph, spelled

ABSENT = object()

Steps = tuple[str | int, ...]


class Change(NamedTuple):
    path: Steps
    old: Any
    new: Any


def value_changes(path: Steps, old: Any, new: Any) -> Iterator[Change]:
    """Compare plain JSON data."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        for key in {**old, **new}:
            yield from value_changes((*path, key), old.get(key, ABSENT), new.get(key, ABSENT))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from value_changes((*path, index), *pair)
    elif old != new or isinstance(old, bool) != isinstance(new, bool):
        yield Change(path, old, new)


def schema_changes(path: Steps, old: Any, new: Any) -> Iterator[Change]:
    """Compare schemas. A path leads through `$ref`s, and a definition that is used twice is reported once."""
    graphs = read_graph(old), read_graph(new)
    colour = colours([*graphs[0], *graphs[1]])
    pending = [(path, graphs[0][0], graphs[1][0])]
    seen: set[tuple[Node, Node]] = set()
    for here, ours, theirs in pending:
        if colour[ours] == colour[theirs] or (ours, theirs) in seen:
            continue
        seen.add((ours, theirs))
        if not (isinstance(ours.source, dict) and isinstance(theirs.source, dict)):
            yield Change(here, ours.source, theirs.source)
            continue
        for keyword in dict.fromkeys([*ours.written, *theirs.written, *sorted(ours.names() | theirs.names())]):
            place, held, other = (*here, keyword), ours.under(keyword), theirs.under(keyword)
            whole = Change(place, ours.written.get(keyword, ABSENT), theirs.written.get(keyword, ABSENT))
            values = [spelled(each.keywords[keyword]) if keyword in each.keywords else None for each in (ours, theirs)]
            if values[0] != values[1] or (keyword in COMBINATORS and len(held) != len(other)):
                yield whole
            elif keyword in COMBINATORS:
                pairs = zip(_unmatched(held, other, colour), _unmatched(other, held, colour), strict=True)
                pending += [((*place, index), held[index], other[its]) for index, its in pairs]
            else:
                for key in {**held, **other}:
                    below = place if key is None else (*place, key)
                    if key in held and key in other:
                        pending.append((below, held[key], other[key]))
                    else:
                        yield Change(below, *(side[key].source if key in side else ABSENT for side in (held, other)))


def _unmatched(members: dict[int, Node], others: dict[int, Node], colour: dict[Node, int]) -> Iterator[int]:
    """Yield the place of each member of a union that the other union lacks, whatever their order."""
    spare = Counter(colour[each] for each in others.values())
    for index, member in members.items():
        spare[colour[member]] -= 1
        if spare[colour[member]] < 0:
            yield index
