"""Questions about an annotation that can be answered without building its type."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from toollint.scanner.evaluator.definitions import annotation_scope
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.values import (
    Call,
    Class,
    External,
    Instance,
    Scope,
    Site,
    Subscript,
    Value,
    alternatives,
    force,
    origin,
)

_ANNOTATED = External("typing.Annotated")
_OPTIONAL = External("typing.Optional")
_UNION = External("typing.Union")
_LITERAL = External("typing.Literal")
_MAX_DEPTH = 6
_MAX_LAYERS = 32


def is_one_of(value: Value, names: Collection[str]) -> bool:
    """Tell whether a value is one of the named classes, a subclass or an instance of one, or a call of one.

    A name is a top-level package and a last part, as in `mcp.Context`, since many modules may export one class.
    """
    return bool(names) and all(
        any(f"{name.partition('.')[0]}.{name.rpartition('.')[2]}" in names for name in _outside_names(option))
        for option in alternatives(value)
    )


def _outside_names(value: Value) -> list[str]:
    value = origin(value)
    if isinstance(value, Instance):
        value = value.cls
    if isinstance(value, Class):
        return value.external_bases
    return [value.name] if isinstance(value, External | Call) else []


class Annotation(NamedTuple):
    """An annotation with its quotes and its outer `Annotated` taken off."""

    core: Value
    metadata: tuple[Value, ...]
    machine: Machine
    site: Site
    depth: int = 0

    @classmethod
    def read(cls, machine: Machine, value: Value, scope: Scope, site: Site, depth: int = 0) -> "Annotation":
        metadata: tuple[Value, ...] = ()
        for _ in range(_MAX_LAYERS):
            value = force(value)
            if isinstance(value, str):
                value = machine.evaluate_text(value, scope, site)
            elif isinstance(value, Subscript) and value.base == _ANNOTATED and value.args:
                scope, metadata = value.scope, (*value.args[1:], *metadata)
                value = value.args[0]
            else:
                break
        return cls(value, metadata, machine, site, depth)

    @property
    def is_union(self) -> bool:
        return isinstance(self.core, Subscript) and self.core.base in (_UNION, _OPTIONAL)

    @property
    def strings(self) -> list[str]:
        """The bare strings of `Annotated[T, "text"]`."""
        return [each for each in self.metadata if isinstance(each, str)]

    def arguments(self) -> list["Annotation"]:
        """Return the types in its brackets."""
        core = self.core
        if not isinstance(core, Subscript) or core.base == _LITERAL or self.depth >= _MAX_DEPTH:
            return []
        values = (*core.args, None) if core.base == _OPTIONAL else core.args
        return [self.read(self.machine, each, core.scope, self.site, self.depth + 1) for each in values]

    def members(self) -> list["Annotation"]:
        """Return the members of a union, or else itself alone."""
        return [member for each in self.arguments() for member in each.members()] if self.is_union else [self]

    def parts(self) -> Iterator["Annotation"]:
        """Yield it and each type in its brackets, at any depth, without entering classes."""
        yield self
        for each in self.arguments():
            yield from each.parts()


def field_annotations(machine: Machine, model: Class) -> dict[str, Annotation]:
    """Return the annotations of a class's fields, inherited ones too."""
    found = {}
    for owner in reversed(model.own_lineage):
        scope = annotation_scope(owner)
        for name, node in owner.annotations.items():
            found[name] = Annotation.read(machine, owner.field_types[name], scope, Site(node.target, scope.module))
    return found
