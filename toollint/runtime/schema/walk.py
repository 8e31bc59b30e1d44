"""Walk a JSON Schema that may be recursive or malformed, and follow the JSON pointers in its `$ref`s.

Pointers are not left to `referencing`, because importing it would slow down every lint run.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, cast
from urllib.parse import unquote

from .keywords import DEFINITIONS, IN_PLACE, TESTS, UNIONS, Schema, children, is_leaf, under

_LONGEST_PATH = 1_000


@dataclass(eq=False, slots=True)
class Subschema:
    """A schema object, with the place where the walk first reached it."""

    schema: Schema
    parameter: str | None = None
    """The dotted path of the nearest parameter that uses it, if one does."""
    keyword: str = ""
    """The keyword that holds it."""
    parent: "Subschema | None" = None
    is_test: bool = False
    """It lies under a keyword such as `not`, so it describes no value that a model writes."""
    is_used: bool = True
    """False within a definition that no `$ref` leads to from the root."""
    children: list[tuple[str, Any, "Subschema"]] = field(default_factory=list)
    """The keyword, the name or index within it, and the subschema."""
    beside: dict[str, list["Subschema"]] = field(default_factory=dict)
    """By keyword, the children that describe the same value."""
    levels: int = 0
    """How deep objects nest from here, not counting recursion."""

    @property
    def types(self) -> list[object]:
        declared = self.schema.get("type", [])
        return declared if isinstance(declared, list) else [declared]

    @property
    def properties(self) -> Mapping[str, Any]:
        declared = self.schema.get("properties")
        return declared if isinstance(declared, dict) else {}

    @property
    def required(self) -> list[str]:
        names = self.schema.get("required")
        return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []

    @property
    def is_in_place(self) -> bool:
        """Whether it describes the same value as its parent."""
        return self.keyword in IN_PLACE

    def family(self) -> Iterator["Subschema"]:
        """Yield this subschema and the others that describe the same value, but not the other members of its union."""
        pending, seen = [self], {self}
        unions: set[tuple[Subschema, str]] = set()
        node = self
        while node.is_in_place and node.parent:
            if node.keyword in UNIONS:
                unions.add((node.parent, node.keyword))
            node = node.parent
            seen.add(node)
            pending.insert(0, node)
        while pending:
            node = pending.pop()
            yield node
            for keyword, members in node.beside.items():
                if (node, keyword) not in unions:
                    pending += [member for member in members if member not in seen]
                    seen.update(members)


def dotted(parent: str | None, name: object) -> str:
    """Return a parameter's path. Its length is limited, because every nested path and message repeats it."""
    return (str(name) if parent is None else f"{parent}.{name}")[:_LONGEST_PATH]


def pointer_steps(pointer: str) -> list[str]:
    """Split a JSON pointer such as `/paths/~1pets` into the keys that it names."""
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def pointer_to(steps: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def follow_pointer(document: Any, pointer: str) -> Any:
    """Return the value at a JSON pointer. Raise `LookupError` if there is none."""
    for step in pointer_steps(pointer):
        if isinstance(document, list) and re.fullmatch("0|[1-9][0-9]{0,8}", step):
            document = document[int(step)]
        elif isinstance(document, Mapping) and step in document:
            document = document[step]
        else:
            raise LookupError(pointer)
    return document


def resolve(root: Schema, reference: object) -> object | None:
    """Return what a `#/...` reference points at, or None if it is of another kind or points at nothing."""
    is_local = isinstance(reference, str) and (reference == "#" or reference.startswith("#/"))
    try:
        return follow_pointer(root, unquote(str(reference))) if is_local else None
    except LookupError:
        return None


def subschemas(root: Schema) -> list[Subschema]:
    """Return the root and every schema below it, once each, in document order and with unused definitions last."""
    known: dict[int, Subschema] = {}
    starts: list[object] = [root]
    while starts:
        start = starts.pop()
        if not isinstance(start, Mapping) or id(start) in known:
            continue
        known[id(start)] = Subschema(start, is_used=start is root)
        stack = [(known[id(start)], _below(root, start, starts))]
        while stack:
            node, rest = stack[-1]
            for keyword, name, schema in rest:
                if is_new := id(schema) not in known:
                    path = dotted(node.parameter, name) if keyword == "properties" else node.parameter
                    is_test = node.is_test or keyword in TESTS
                    known[id(schema)] = Subschema(schema, path, keyword, node, is_test, node.is_used)
                child = known[id(schema)]
                node.children.append((keyword, name, child))
                if keyword in IN_PLACE:
                    node.beside.setdefault(keyword, []).append(child)
                if is_new:
                    stack.append((child, _below(root, schema, starts)))
                    break
            else:
                stack.pop()
                for keyword, _, child in node.children:
                    node.levels = max(node.levels, child.levels + (keyword == "properties"))
    return list(known.values())


def nodes_of(root: Schema) -> list[Subschema]:
    """Return the `subschemas` that the root uses, which are all that a provider looks at."""
    return [node for node in subschemas(root) if node.is_used]


def reached(root: Schema, starts: list[Any], keywords: Iterable[str], seen: Iterable[int] = ()) -> Iterator[Schema]:
    """Yield some schemas and all that they reach through `$ref` and these keywords, except those with ids in `seen`."""
    pending, done = starts[::-1], set(seen)
    while pending:
        if isinstance(schema := pending.pop(), Mapping) and id(schema) not in done:
            done.add(id(schema))
            yield schema
            pending += reversed([resolve(root, schema.get("$ref")), *under(schema, keywords)])


def cycle_in(nodes: list[Subschema], follows: Callable[[Subschema, str, Any], bool]) -> Subschema | None:
    """Return a subschema that leads back to itself by steps that `follows` accepts, if there is one."""
    sorter: TopologicalSorter[Subschema] = TopologicalSorter(dict.fromkeys(nodes, ()))
    for node in nodes:
        for keyword, name, child in node.children:
            if follows(node, keyword, name):
                sorter.add(child, node)
    try:
        sorter.prepare()
    except CycleError as error:
        return cast(Subschema, error.args[1][-2])  # The cycle is listed with its first node again at the end.
    return None


def _below(root: Schema, schema: Schema, definitions: list[object]) -> Iterator[tuple[str, Any, Schema]]:
    """Yield the direct subschemas and the `$ref` target. Definitions are added to `definitions` instead."""
    if is_leaf(schema):
        return
    definitions += reversed(under(schema, DEFINITIONS))
    for keyword, value in schema.items():
        if keyword not in DEFINITIONS and (value is not True or keyword == "items"):
            for name, child in [(None, resolve(root, value))] if keyword == "$ref" else children(keyword, value):
                if child is True or isinstance(child, Mapping):
                    yield keyword, name, {} if child is True else child
