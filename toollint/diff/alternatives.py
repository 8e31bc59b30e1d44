"""Split a schema into the alternatives that it allows, however its union is written."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations
from typing import Any

from toollint.diff.keywords import APPLIES_TO
from toollint.runtime.schema import NOTES, SCALAR_TYPES, Node, spelled
from toollint.runtime.spec import Json

_TYPES = {**SCALAR_TYPES, list: "array"}
_NESTING = 16
_WIDE = 64
"""Past this many members, trying every pair of a union takes too long."""
_PARTNERS = 4


class Alternatives:
    """Splits schemas into alternatives, and caches each split so that one schema always gives the same nodes."""

    def __init__(self) -> None:
        self._known: dict[Node, list[Node]] = {}
        self._open: set[Node] = set()

    def of(self, node: Node) -> list[Node]:
        """Return schemas of at most one type each, which together allow what the node does. Its notes are left out."""
        if node not in self._known:
            self._open.add(node)
            keywords = {key: value for key, value in node.keywords.items() if key not in NOTES}
            if "const" in keywords and "enum" not in keywords:
                keywords["enum"] = [keywords.pop("const")]
            bare = Node(keywords, node.children)
            branches = self._branches(bare, "discriminator" in node.keywords)
            self._known[node] = _pooled([typed for branch in branches or [bare] for typed in _by_type(branch)])
            self._open.remove(node)
        return self._known[node]

    def with_notes(self, node: Node) -> tuple[Json, list[Node]]:
        """Return a schema's notes and alternatives. The description of `T` also stands for `T | None`."""
        notes = {key: value for key, value in node.keywords.items() if key in NOTES}
        branches = self.of(node)
        described = [branch for branch in branches if "description" in branch.keywords]
        if "description" in notes or len(described) != 1:
            return notes, branches
        bare = Node(dict(described[0].keywords), described[0].children)
        notes["description"] = bare.keywords.pop("description")
        return notes, [bare if branch is described[0] else branch for branch in branches]

    def _branches(self, node: Node, is_tagged: bool) -> list[Node] | None:
        """Return the members of a union, each with the keywords beside it; None if that would change the meaning."""
        holders = {name for name, _ in node.children}
        members = list(node.children.values())
        if holders not in ({"anyOf"}, {"oneOf"}) or self._open.intersection(members) or len(self._open) > _NESTING:
            return None
        if holders == {"oneOf"} and not self._are_exclusive(members, is_tagged):
            return None
        branches: dict[tuple[str, frozenset[Any]], Node] = {}
        for member in members:
            notes = {key: value for key, value in member.keywords.items() if key in NOTES}
            for branch in self.of(member):
                shared = node.keywords.keys() & branch.keywords.keys()
                if any(spelled(node.keywords[key]) != spelled(branch.keywords[key]) for key in shared):
                    return None
                keywords = notes | branch.keywords | node.keywords
                branches[spelled(keywords), frozenset(branch.children.items())] = Node(keywords, branch.children)
        return list(branches.values())

    def _are_exclusive(self, members: list[Node], is_tagged: bool) -> bool:
        if len(members) <= _WIDE:
            pairs = ((a, b) for one, other in combinations(members, 2) for a in self.of(one) for b in self.of(other))
            return all(self._are_apart(a, b, is_tagged) for a, b in pairs)
        by_type: dict[str | None, list[Node]] = defaultdict(list)
        for branch in (branch for member in members for branch in self.of(member)):
            by_type["number" if type_of(branch) == "integer" else type_of(branch)].append(branch)
        return None not in by_type and all(_are_told_apart(group, is_tagged) for group in by_type.values())

    def _are_apart(self, first: Node, second: Node, is_tagged: bool) -> bool:
        """Tell whether no value fits both, by type, by value, or by a property that tags an object."""
        if not share_a_type(first, second) or _differ_in_value([first, second]):
            return True
        if type_of(first) != "object":
            return False
        ours, theirs = first.under("properties"), second.under("properties")
        tags = ours.keys() & theirs.keys()
        return any(
            _differ_in_value([ours[tag], theirs[tag]])
            for tag in (tags if is_tagged else tags & {*required(first), *required(second)})
        )


def likely_partners(needed: list[Node], offered: list[Node]) -> Iterator[list[Node]]:
    """Yield for each needed alternative the offered ones that are worth comparing with it.

    In a wide union those are a few with its tags, else with its names, else of its type. A poor partner can make a
    change look worse than it is, but never better.
    """
    alike: dict[Hashable, list[Node]] = defaultdict(list)
    for node in offered if len(offered) > _WIDE else ():
        for mark in _marks(node):
            alike[mark].append(node)
    for node in needed:
        yield next((alike[mark][:_PARTNERS] for mark in _marks(node) if mark in alike), []) if alike else offered


def _marks(node: Node) -> list[Hashable]:
    properties = node.under("properties")
    tags = [(name, *values) for name, child in properties.items() if len(values := _values(child) or ()) == 1]
    return [(type_of(node), frozenset(traits)) for traits in (tags, properties) if traits] + [type_of(node)]


def type_of(node: Node) -> str | None:
    name = node.keywords.get("type")
    return name if isinstance(name, str) else None


def covers(wider: str | None, narrower: str | None) -> bool:
    return wider in (None, narrower) or (wider, narrower) == ("number", "integer")


def share_a_type(first: Node, second: Node) -> bool:
    return covers(type_of(first), type_of(second)) or covers(type_of(second), type_of(first))


def required(node: Node) -> list[str]:
    names = node.keywords.get("required")
    return names if isinstance(names, list) and all(isinstance(name, str) for name in names) else []


def _values(node: Node) -> set[str] | None:
    listed = [node.keywords["const"]] if "const" in node.keywords else node.keywords.get("enum")
    return set(map(spelled, listed)) if isinstance(listed, list) else None


def _differ_in_value(nodes: list[Node]) -> bool:
    """Tell whether each schema lists its values, and no two share one."""
    taken: set[str] = set()
    for values in map(_values, nodes):
        if values is None or not taken.isdisjoint(values):
            return False
        taken |= values
    return True


def _are_told_apart(nodes: list[Node], is_tagged: bool) -> bool:
    """Tell whether alternatives of one type all differ in value, or in one property that tags them."""
    if len(nodes) == 1 or _differ_in_value(nodes):
        return True
    if type_of(nodes[0]) != "object":
        return False
    properties = [node.under("properties") for node in nodes]
    tags = set(properties[0]).intersection(*properties, *(() if is_tagged else map(required, nodes)))
    return any(_differ_in_value([each[tag] for each in properties]) for tag in tags)


def _value_type(value: Any) -> str:
    return "integer" if isinstance(value, float) and value.is_integer() else _TYPES.get(type(value), "object")


def _by_type(node: Node) -> Iterator[Node]:
    declared, values = node.keywords.get("type"), node.keywords.get("enum")
    types = declared if isinstance(declared, list) else [declared]
    if not all(isinstance(name, str | None) for name in types):
        yield node
        return
    groups: dict[str | None, dict[str, Any]] = {name: {} for name in types}
    if isinstance(values, list):
        groups = {}
        for value in values:
            if any(covers(name, _value_type(value)) for name in types):
                groups.setdefault(_value_type(value), {"enum": []})["enum"].append(value)
    for name, own in groups.items():
        idle = {keyword for keyword, bearers in APPLIES_TO.items() if name and name not in bearers}
        keywords = {key: value for key, value in node.keywords.items() if key not in idle}
        children = {slot: child for slot, child in node.children.items() if slot[0] not in idle}
        yield Node(keywords | own | ({"type": name} if name else {}), children)


def _pooled(branches: list[Node]) -> list[Node]:
    """Join the branches that only list values of one type, as `Literal["a"] | Literal["b"]` does."""
    pools: dict[str | None, list[Node]] = {}
    others = []
    for branch in branches:
        if branch.names() - NOTES == {"type", "enum"} and isinstance(branch.keywords["enum"], list):
            pools.setdefault(type_of(branch), []).append(branch)
        else:
            others.append(branch)
    for name, pool in pools.items():
        values = [value for branch in pool for value in branch.keywords["enum"]]
        others.append(pool[0] if len(pool) == 1 else Node({"type": name, "enum": values}))
    return others
