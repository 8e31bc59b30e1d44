"""Compare definitions by what they say, however they are laid out."""

from typing import Any

from ..spec import Json
from .graph import UNORDERED, Node, colours, read_graph, squeezed, without_copies

_INLINE_DEPTH = 40
_INLINE_NODES = 2_000


def same_text(first: str | None, second: str | None) -> bool:
    """Tell whether two texts differ only in whitespace. A missing text is an empty one."""
    return squeezed(first) == squeezed(second)


def canonical(schema: Any) -> Json:
    """Return one spelling of a schema, for comparison.

    It has no titles, single spaces in descriptions, and sorted `required`, `enum` and unions. Definitions are
    written in place, except where they recur or would grow too large: those are numbered under `$defs`.
    """
    nodes = without_copies(read_graph(schema))
    colour = colours(nodes)
    numbers: dict[int, int] = {}
    deferred: list[Node] = []
    written = 0

    def write(node: Node, above: tuple[int, ...]) -> Json:
        nonlocal written
        if above and node.children and (colour[node] in above or len(above) > _INLINE_DEPTH or written > _INLINE_NODES):
            if colour[node] not in numbers:
                numbers[colour[node]] = len(deferred)
                deferred.append(node)
            return {"$ref": f"#/$defs/{numbers[colour[node]]}"}
        written += 1
        result = dict(node.keywords)
        for keyword in sorted({name for name, _ in node.children}):
            held = node.under(keyword)
            order = sorted(held, key=lambda key: colour[held[key]]) if keyword in UNORDERED else sorted(held)
            parts = {key: write(held[key], (*above, colour[node])) for key in order}
            result[keyword] = parts.get(None, list(parts.values()) if 0 in parts else parts)
        return result

    result = write(nodes[0], ())
    for number, node in enumerate(deferred):
        result.setdefault("$defs", {})[str(number)] = write(node, ())
    return result
