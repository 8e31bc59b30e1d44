"""Walk a JSON Schema that may be recursive or malformed. Each walk is iterative and visits a subschema once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from toollint.lint.blank import is_blank
from toollint.runtime.schema.shape import SCHEMA_MAPS, Schema, dotted, holds_schemas, is_leaf, resolve

_UNIONS = ("anyOf", "oneOf")
_BRANCHES = (*_UNIONS, "then", "else")
_ELEMENTS = ("items", "prefixItems", "additionalItems", "additionalProperties")


class Parameter(NamedTuple):
    """A property that a model may fill in, at any depth."""

    path: str
    """Dotted; arrays, unions and `$ref`s add no step."""
    name: str
    description: str | None
    """Its own, else that of its `$ref` target or of a union branch. It is blank only if all of those are."""

    @property
    def is_nested(self) -> bool:
        return self.path != self.name


class Subschema(NamedTuple):
    """An object at a place where JSON Schema expects a schema."""

    schema: Schema
    parameter: str | None
    """The dotted path of the nearest parameter that uses it, if one does."""


def subschemas(root: Schema) -> Iterator[Subschema]:
    """Yield the root and every schema object below it, in document order, with unused definitions last."""
    seen: set[int] = set()
    pending: list[tuple[object, str | None]] = [(root, None)]
    definitions: list[tuple[object, str | None]] = []
    while pending or definitions:
        schema, path = (pending or definitions).pop()
        if not isinstance(schema, Mapping) or id(schema) in seen:
            continue
        seen.add(id(schema))
        yield Subschema(schema, path)
        if is_leaf(schema):
            continue
        below: list[tuple[object, str | None]] = []
        for keyword, value in schema.items():
            if keyword == "$ref":
                below.append((resolve(root, value), path))
            elif not holds_schemas(keyword, value):
                continue
            elif keyword == "properties":
                below += [(child, dotted(path, name)) for name, child in value.items()]
            elif keyword in ("$defs", "definitions"):
                definitions += [(child, None) for child in reversed(list(value.values()))]
            else:
                below += [(child, path) for child in _children(schema, [keyword])]
        pending += reversed(below)


def parameters(root: Schema) -> Iterator[Parameter]:
    """Yield every parameter, each before those nested in it. A model used twice is entered at its first use."""
    seen: set[int] = set()
    pending = list(reversed(_declarations(root, [root], [], None, seen)))
    while pending:
        declaration = pending.pop()
        yield Parameter(declaration.path, declaration.name, declaration.description(root))
        pending += reversed(_declarations(root, declaration.always, declaration.in_branches, declaration.path, seen))


@dataclass
class _Declaration:
    """The schemas that one object gives for one property."""

    path: str
    name: str
    always: list[object]
    in_branches: list[object]

    def description(self, root: Schema) -> str | None:
        shared = _description(root, self.always)
        if not is_blank(shared) or not self.in_branches:
            return shared
        # Where only the members of a union describe a property, each of them that has it must.
        texts = [_description(root, [schema]) for schema in self.in_branches]
        return next((text for text in texts if is_blank(text)), texts[0])


def _declarations(
    root: Schema, always: list[object], in_branches: list[object], parent: str | None, seen: set[int]
) -> list[_Declaration]:
    found: dict[str, _Declaration] = {}
    pending = [(schema, True) for schema in reversed(in_branches)] + [(schema, False) for schema in reversed(always)]
    while pending:
        schema, in_branch = pending.pop()
        if not isinstance(schema, Mapping) or is_leaf(schema) or id(schema) in seen:
            continue
        properties = schema.get("properties")
        seen.add(id(schema))
        for name, child in properties.items() if isinstance(properties, Mapping) else ():
            if child is not False:  # `false` forbids the property.
                declaration = found.setdefault(name, _Declaration(dotted(parent, name), str(name), [], []))
                (declaration.in_branches if in_branch else declaration.always).append(child)
        same = [resolve(root, schema.get("$ref")), *_children(schema, ("allOf", *_ELEMENTS, "patternProperties"))]
        below = [(child, in_branch) for child in same]
        below += [(child, True) for child in _children(schema, (*_BRANCHES, "dependentSchemas"))]
        pending += reversed(below)
    return list(found.values())


def _description(root: Schema, schemas: list[object]) -> str | None:
    blank = None
    seen: set[int] = set()
    pending = list(reversed(schemas))
    while pending:
        schema = pending.pop()
        if not isinstance(schema, Mapping) or id(schema) in seen:
            continue
        seen.add(id(schema))
        text = schema.get("description")
        if isinstance(text, str):
            if not is_blank(text):
                return text
            blank = text
        pending += reversed([resolve(root, schema.get("$ref")), *_children(schema, ("allOf", *_UNIONS))])
    return blank


def _children(schema: Schema, keywords: Iterable[str]) -> list[object]:
    children: list[object] = []
    for keyword in keywords:
        if keyword in schema and holds_schemas(keyword, value := schema[keyword]):
            children += value if isinstance(value, list) else value.values() if keyword in SCHEMA_MAPS else [value]
    return children
