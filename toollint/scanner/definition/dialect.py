"""A `Dialect` describes how one framework turns a function into a tool. `from_dialect.py` applies it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from toollint.scanner.definition.annotations import Annotation, is_one_of
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.record import Json
from toollint.scanner.evaluator.values import Value

if TYPE_CHECKING:
    from pydantic.json_schema import GenerateJsonSchema

    from toollint.scanner.definition.arguments import RealParameter

Source = Literal["field", "string", "docstring"]
"""Where a parameter's description is written: `Field(description=)`, `Annotated[T, "text"]`, or a docstring entry."""

Variadic = Literal["drop", "raise", "plain", "collection", "open"]
"""What becomes of `*args` or `**kwargs`.

`plain` is a required property of the annotated type, and `collection` an optional list or dict of it. `open`, which is
for `**kwargs` alone, allows further properties.
"""


def whole_docstring(text: str) -> Docstring:
    """Send all of a docstring as the description, and parse nothing."""
    return Docstring(inspect.cleandoc(text).strip(), {})


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Injected:
    """Parameters that the framework fills in itself. Classes are named as for `is_one_of`: `mcp.Context`."""

    names: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    """A parameter of one of these types is hidden, unless the type is in a union."""
    optional_types: tuple[str, ...] = ()
    """A parameter of one of these types is hidden, even if the type is in a union."""
    markers: tuple[str, ...] = ()
    """A parameter is hidden if its `Annotated` holds one of these classes, or an instance of one."""
    defaults: tuple[str, ...] = ()
    """A parameter is hidden if its default is a call of one of these, such as `fastmcp.Depends`."""
    test: Callable[[Annotation], bool] | None = None
    """For whatever else hides a parameter."""
    must_lead: bool = False
    """The framework raises unless such a parameter comes first."""

    def hides(self, name: str, annotation: Annotation, default: Value) -> bool:
        return (
            name in self.names
            or is_one_of(annotation.core, self.types)
            or (bool(self.optional_types) and any(is_one_of(m.core, self.optional_types) for m in annotation.members()))
            or any(is_one_of(each, self.markers) for each in annotation.metadata)
            or is_one_of(default, self.defaults)
            or (self.test is not None and self.test(annotation))
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Dialect:
    """One framework's rules. Use `dataclasses.replace` to derive those of another version or option."""

    framework: str
    """The `name` of its `Framework`."""
    description_remedy: str = "Add a docstring, or pass `description=`."
    parameter_remedy: str = 'Write `{name}: Annotated[..., Field(description="...")]`.'
    entry_remedy: str = "Leave a blank line before `Args:`, and indent `{name}: ...` under it."
    """For a docstring entry that the framework cannot parse."""

    read_docstring: Callable[[str], Docstring] = whole_docstring
    """Parses the raw docstring, if there is one. Raises `ValueError` where the framework would raise."""
    docstring_describes: bool = True
    """Without an explicit description, the docstring gives one."""
    inherits_docstring: bool = False
    """A method without a docstring has that of the method it overrides, as with `inspect.getdoc`."""
    keeps_empty_description: bool = False
    """An explicit `description=""` is sent as it is, rather than replaced by the docstring."""
    needs_description: bool = False
    """The framework raises an error if a tool has no description."""

    sources: tuple[Source, ...] = ("field",)
    """Where the framework looks for a parameter's description, in order of priority."""
    strings: Literal["first", "last", "alone", "anywhere"] = "first"
    """Which string in `Annotated` is used. `alone`: only as the sole metadata. `anywhere`: in unions and models too."""
    filler: str | None = None
    """The description made up for an undocumented parameter; `{name}` stands for its name."""

    injected: Injected = Injected()
    drops_receiver: bool = False
    """It leaves out the `self` or `cls` of a method taken from its class's body."""
    args: Variadic = "drop"
    kwargs: Variadic = "drop"
    refuses_underscore: bool = False
    """The framework raises an error if a parameter's name starts with an underscore."""
    refuses_positional_only: bool = False
    reserved: str = ""
    """A pattern for the names that Pydantic refuses as fields of the model which the framework makes."""
    raises: str = "ValueError"
    """What it raises for a signature or schema that it refuses. Without it, the tool is merely unresolved."""
    evaluates_annotations: bool = False
    """It looks every annotation up in the function's module, and gives those of the parameters to Pydantic."""
    untyped: Json | None = None
    """The schema of an unannotated parameter, in which the value `{name}` is its name. None allows anything."""
    externals: Mapping[str, Any] = field(default_factory=dict)
    """Stand-ins for the framework's own types, by last name. Pass a module-level constant."""
    adjust: Callable[[RealParameter], RealParameter] | None = None
    """Changes each parameter's real type or default before the schema is made."""

    mode: Literal["model", "call"] = "model"
    """Pydantic is shown the parameters as the fields of a model, or as a function."""
    generator: Callable[[], type[GenerateJsonSchema]] | None = None
    """Returns the schema generator, always the same class. It is a function so that Pydantic is imported late."""
    root_title: str | None = None
    """`{function}` stands for the function's name, and `{name}` for the tool's."""
    is_closed: bool = False
    """The root has `additionalProperties: false`, unless `**kwargs` opens it."""
    schema_option: str | None = None
    """The option whose model or JSON Schema, if given, replaces the signature."""
    adjust_model: Callable[[Any], Any] | None = None
    """Changes that option's real model before the schema is made."""
    finish: tuple[Callable[[Json], Json], ...] = ()
    """Applied in order to the described schema. Each raises `ValueError` where the framework would raise."""
