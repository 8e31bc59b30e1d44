"""The parts of an input schema that a provider reaches from its root, and how they nest."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

Schema = Mapping[str, Any]

_LONGEST_PATH = 1_000
JSON_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
SCHEMA_LISTS = frozenset({"allOf", "anyOf", "oneOf", "prefixItems", "items"})
SCHEMA_MAPS = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"})
SINGLE_SCHEMAS = frozenset(
    {"items", "additionalItems", "additionalProperties", "unevaluatedItems", "unevaluatedProperties"}
    | {"contains", "contentSchema", "propertyNames", "not", "if", "then", "else"}
)
_LEADING_ON = SCHEMA_LISTS | SCHEMA_MAPS | SINGLE_SCHEMAS | {"$ref"}
COMBINATORS = ("allOf", "anyOf", "oneOf")
_TESTS = frozenset({"not", "if", "contains", "propertyNames", "contentSchema"})
_IN_PLACE = frozenset({*COMBINATORS, "$ref", "then", "else", "dependentSchemas", "not", "if"})


@dataclass(eq=False, slots=True)
class Node:
    """A subschema, at its first use."""

    schema: Schema
    parameter: str | None = None
    keyword: str = ""
    """The keyword that holds it."""
    parent: "Node | None" = None
    is_test: bool = False
    """It lies under a keyword such as `not`, so it describes no value that a model writes."""
    children: list[tuple[str, Any, "Node"]] = field(default_factory=list)
    """The keyword, the name or index within it, and the subschema."""
    beside: dict[str, list["Node"]] = field(default_factory=dict)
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
        return self.keyword in _IN_PLACE

    def family(self) -> Iterator["Node"]:
        """Yield this subschema and the others that describe the same value, but not the other members of its union."""
        pending, seen = [self], {self}
        unions: set[tuple[Node, str]] = set()
        node = self
        while node.is_in_place and node.parent:
            if node.keyword in ("anyOf", "oneOf"):
                unions.add((node.parent, node.keyword))
            node = node.parent
            seen.add(node)
            pending.insert(0, node)
        while pending:
            node = pending.pop()
            yield node
            for keyword, children in node.beside.items():
                if (node, keyword) not in unions:
                    pending += [child for child in children if child not in seen]
                    seen.update(children)


def dotted(parent: str | None, name: object) -> str:
    """Return a parameter's path. It is cut off at a length, since everything below it and every message repeats it."""
    return (str(name) if parent is None else f"{parent}.{name}")[:_LONGEST_PATH]


def resolve(root: Schema, reference: object) -> object | None:
    """Return what a `#/...` reference points at, or None if it is of another kind or points at nothing."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    target: object = root
    for step in unquote(reference).split("/")[1:]:
        if isinstance(target, list):
            target = {str(index): item for index, item in enumerate(target)}
        if not isinstance(target, Mapping):
            return None
        target = target.get(step.replace("~1", "/").replace("~0", "~"))
    return target


def holds_schemas(keyword: str, value: object) -> bool:
    """Tell whether a keyword's value is made of subschemas, and has the shape that the keyword takes."""
    if isinstance(value, list):
        return keyword in SCHEMA_LISTS
    return isinstance(value, Mapping) and (keyword in SCHEMA_MAPS or keyword in SINGLE_SCHEMAS)


def is_leaf(schema: Schema) -> bool:
    """Tell whether a schema neither holds nor refers to another."""
    return _LEADING_ON.isdisjoint(schema)


def nodes_of(root: Schema) -> list[Node]:
    """Return the root and every subschema that it uses, in document order."""
    top = Node(root)
    known = {id(root): top}
    stack = [(top, _below(root, root))]
    while stack:
        node, rest = stack[-1]
        for keyword, name, schema in rest:
            child = known.get(id(schema))
            is_new = child is None
            if child is None:
                path = dotted(node.parameter, name) if keyword == "properties" else node.parameter
                child = known[id(schema)] = Node(schema, path, keyword, node, node.is_test or keyword in _TESTS)
            node.children.append((keyword, name, child))
            if keyword in _IN_PLACE:
                node.beside.setdefault(keyword, []).append(child)
            if is_new:
                stack.append((child, _below(root, schema)))
                break
        else:
            stack.pop()
            for keyword, _, child in node.children:
                node.levels = max(node.levels, child.levels + (keyword == "properties"))
    return list(known.values())


def cycle_in(nodes: list[Node], follows: Callable[[Node, str, Any], bool]) -> Node | None:
    """Return a subschema that leads back to itself by steps that `follows` accepts, if there is one."""
    finished: set[Node] = set()
    for start in nodes:
        stack, entered = [(start, iter(start.children))], {start}
        while stack and start not in finished:
            node, rest = stack[-1]
            for keyword, name, child in rest:
                if child not in finished and follows(node, keyword, name):
                    if child in entered:
                        return node
                    entered.add(child)
                    stack.append((child, iter(child.children)))
                    break
            else:
                finished.add(stack.pop()[0])
    return None


def _below(root: Schema, schema: Schema) -> Iterator[tuple[str, Any, Schema]]:
    for keyword, value in () if is_leaf(schema) else schema.items():
        members: list[tuple[Any, object]]
        if keyword == "$ref":
            members = [(None, resolve(root, value))]
        elif keyword == "items" and value is True:
            members = [(None, True)]
        elif isinstance(value, str) or keyword in ("$defs", "definitions") or not holds_schemas(keyword, value):
            continue
        elif isinstance(value, list):
            members = list(enumerate(value))
        else:
            members = list(value.items()) if keyword in SCHEMA_MAPS else [(None, value)]
        for name, member in members:
            if member is True or isinstance(member, dict):
                yield keyword, name, {} if member is True else member
