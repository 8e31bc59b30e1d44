"""List the parameters of an input schema, at any depth, with the description that a model sees for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from toollint.lint.invisible import is_blank
from toollint.runtime.schema import COMBINATORS, UNIONS, Schema, dotted, is_leaf, reached, resolve, under

_ALWAYS = ("allOf", "items", "prefixItems", "additionalItems", "additionalProperties", "patternProperties")
_BRANCHES = (*UNIONS, "then", "else", "dependentSchemas")


class SchemaParameter(NamedTuple):
    """A property that a model may fill in, at any depth."""

    path: str
    """The property names that lead to it, joined by dots. Arrays, unions and `$ref`s add nothing."""
    name: str
    description: str | None
    """Its own, else that of its `$ref` target or of a union branch. It is blank only if all of those are."""

    @property
    def is_nested(self) -> bool:
        return self.path != self.name


def parameters(root: Schema) -> Iterator[SchemaParameter]:
    """Yield every parameter, each before those nested in it. A model used twice is entered at its first use."""
    seen: set[int] = set()
    pending = list(reversed(_declarations(root, [root], [], None, seen)))
    while pending:
        declaration = pending.pop()
        yield SchemaParameter(declaration.path, declaration.name, declaration.description(root))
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
        # With no shared description, every union member that declares the property must describe it.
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
        below = [(child, in_branch) for child in (resolve(root, schema.get("$ref")), *under(schema, _ALWAYS))]
        below += [(child, True) for child in under(schema, _BRANCHES)]
        pending += reversed(below)
    return list(found.values())


def _description(root: Schema, schemas: list[object]) -> str | None:
    blank = None
    for schema in reached(root, schemas, COMBINATORS):
        if isinstance(text := schema.get("description"), str):
            if not is_blank(text):
                return text
            blank = text
    return blank
