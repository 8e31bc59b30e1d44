"""Compare schemas by meaning. Each is read as a graph with its `$ref`s followed, so cycles cost nothing extra."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ..spec import Json
from .keywords import COMBINATORS, DEFINITIONS, DRAFT_2020, HOLDERS, NOTES, children
from .walk import resolve

Slot = tuple[str, str | int | None]
"""A keyword, and the name or position under it if it holds several schemas."""

_INLINE_DEPTH = 40
_INLINE_NODES = 2_000


@dataclass(eq=False)
class Node:
    """One schema. `true` is an empty node, and `false` one with an empty `enum`."""

    keywords: Json = field(default_factory=dict)
    children: dict[Slot, "Node"] = field(default_factory=dict)
    source: Any = None
    """The schema that it was read from."""
    written: Json = field(default_factory=dict)
    """Its keywords as they were written, with those of the schema that it points to."""

    def under(self, keyword: str) -> dict[Any, "Node"]:
        return {key: child for (name, key), child in self.children.items() if name == keyword}

    def names(self) -> set[str]:
        return {*self.keywords, *(name for name, _ in self.children)}


def _squeezed(text: str | None) -> str:
    return " ".join((text or "").split())


def same_text(first: str | None, second: str | None) -> bool:
    """Tell whether two texts differ only in whitespace. A missing text is an empty one."""
    return _squeezed(first) == _squeezed(second)


def spelled(value: Any) -> str:
    """Return a JSON value as text for comparison. Python's `==` will not do, because it treats `true` as `1`."""
    return json.dumps(_whole(value), sort_keys=True, ensure_ascii=False, default=str)


def canonical(schema: Any) -> Json:
    """Return one spelling of a schema, for comparison.

    It has no titles, single spaces in descriptions, and sorted `required`, `enum` and unions. Definitions are
    written in place, except where they recur or would grow too large: those are numbered under `$defs`.
    """
    nodes = _without_copies(read_graph(schema))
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
            order = sorted(held, key=lambda key: colour[held[key]]) if keyword in COMBINATORS else sorted(held)
            parts = {key: write(held[key], (*above, colour[node])) for key in order}
            result[keyword] = parts.get(None, list(parts.values()) if 0 in parts else parts)
        return result

    result = write(nodes[0], ())
    for number, node in enumerate(deferred):
        result.setdefault("$defs", {})[str(number)] = write(node, ())
    return result


def read_graph(schema: Any) -> list[Node]:
    """Return every node that a schema reaches, the root first. A `$ref` that leads elsewhere stays a keyword."""
    nodes: dict[int, Node] = {}
    queue: list[tuple[Any, Node]] = []

    def node_of(part: Any) -> Node:
        if id(part) not in nodes:
            nodes[id(part)] = Node(source=part)
            queue.append((part, nodes[id(part)]))
        return nodes[id(part)]

    root = node_of(schema)
    for part, node in queue:
        node.written = _followed(part, schema)
        for keyword, value in node.written.items():
            slots = _slots(keyword, value)
            node.children |= {slot: node_of(child) for slot, child in slots.items()}
            if not slots or keyword == "properties":
                node.keywords |= _tidied(keyword, {} if slots else value)
        if {"$ref", "$dynamicRef"} & node.keywords.keys():  # An anchor or `$id` could name any definition.
            for keyword in DEFINITIONS:
                root.children |= {slot: node_of(child) for slot, child in _slots(keyword, schema.get(keyword)).items()}
    return list(nodes.values())


def colours(nodes: Collection[Node], ignoring: Collection[str] = ()) -> dict[Node, int]:
    """Give each node a number, its colour, which two nodes share exactly if they expand to the same schema."""
    own = {node: spelled({key: value for key, value in node.keywords.items() if key not in ignoring}) for node in nodes}
    edges = {
        node: [(name if name in COMBINATORS else f"{name}/{key}", to) for (name, key), to in node.children.items()]
        for node in nodes
    }
    parents: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for child in node.children.values():
            parents[child].append(node)
    ranks = {text: rank for rank, text in enumerate(sorted(set(own.values())))}
    colour = {node: ranks[own[node]] for node in nodes}
    classes: list[set[Node]] = [set() for _ in ranks]
    for node in nodes:
        classes[colour[node]].add(node)
    unsettled = set(nodes)
    while unsettled:  # Split a colour wherever children differ, then look again only at the parents of what moved.
        splits: dict[int, dict[Any, set[Node]]] = {}
        for node in unsettled:
            signature = tuple(sorted((label, colour[child]) for label, child in edges[node]))
            splits.setdefault(colour[node], {}).setdefault(signature, set()).add(node)
            classes[colour[node]].remove(node)
        unsettled = set()
        for old, groups in sorted(splits.items()):
            # As in Hopcroft's algorithm, the largest part keeps the colour, so that no node moves often.
            *moving, classes[old] = sorted([*(groups[key] for key in sorted(groups)), classes[old]], key=len)
            for members in filter(None, moving):
                colour |= dict.fromkeys(members, len(classes))
                classes.append(members)
                unsettled.update(parent for node in members for parent in parents[node])
    return colour


def _without_copies(nodes: list[Node]) -> list[Node]:
    """Merge equal nodes, so that the colours do not depend on whether a schema was shared or written twice."""
    colour = colours(nodes)
    firsts: dict[int, Node] = {}
    for node in nodes:
        firsts.setdefault(colour[node], node)
    for node in firsts.values():
        node.children = {slot: firsts[colour[child]] for slot, child in node.children.items()}
    return list(firsts.values())


def _followed(part: Any, root: Any) -> Json:
    """Return a schema's keywords, with those of the schema that it merely wraps or points to."""
    keywords = _keywords(part)
    seen = {id(part)}
    while True:
        match keywords:
            # Pydantic AI sends a reference in this form if anything stands beside it.
            case {"anyOf": [{"$ref": reference} as only], **beside} if len(only) == 1 and "$ref" not in beside:
                keywords = {**beside, "$ref": reference}
        target = found if isinstance(found := resolve(root, keywords.get("$ref")), dict | bool) else None
        link = "allOf" if target is None else "$ref"
        rest = {key: value for key, value in keywords.items() if key != link}
        joined = keywords["allOf"] if isinstance(keywords.get("allOf"), list) else []
        if target is None and len(joined) == 1 and isinstance(joined[0], dict | bool):
            target = joined[0]
        if target is None:
            return keywords
        inner = _keywords(target)
        limits = rest.keys() - NOTES
        clashes = any(spelled(rest[key]) != spelled(inner[key]) for key in limits & inner.keys())
        # Keywords such as `additionalProperties` mean something else beside another schema's `properties`.
        interacts = limits & HOLDERS and inner.keys() & HOLDERS
        if clashes or interacts or id(target) in seen:
            return {**rest, "allOf": [*joined, target]} if link == "$ref" else keywords
        seen.add(id(target))
        keywords = inner | rest


def _keywords(part: Any) -> Json:
    if not isinstance(part, dict) or part == {"not": {}}:
        return {} if part is True else {"enum": []}
    return {key: value for key, value in part.items() if key != "title" and key not in DEFINITIONS}


def _slots(keyword: str, value: Any) -> dict[Slot, Any]:
    """Return the schemas under a keyword; none if it holds data, or is malformed."""
    held: dict[Slot, Any] = {(keyword, key): child for key, child in children(keyword, value)}
    return held if all(isinstance(child, dict | bool) for child in held.values()) else {}


def _tidied(keyword: str, value: Any) -> Json:
    if keyword in ("description", "$comment") and isinstance(value, str | None):
        return {keyword: _squeezed(value)} if _squeezed(value) else {}
    if keyword in ("required", "enum", "type") and isinstance(value, list):
        members = [member for _, member in sorted({spelled(member): member for member in value}.items())]
        if keyword == "type" and len(members) == 1:
            return {keyword: members[0]}
        return {keyword: members} if members or keyword != "required" else {}
    if keyword == "discriminator" and isinstance(value, dict):  # Its mapping spells out the names of definitions.
        return {keyword: {key: member for key, member in value.items() if key != "mapping"}}
    return {} if keyword == "$schema" and value == DRAFT_2020 else {keyword: value}


def _whole(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_whole(member) for member in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
