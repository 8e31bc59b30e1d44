"""Tools and servers as the source registers them, before any schema is made."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from toollint.scanner.definition.record import Framework, FromFunction, Names, ServerClass, Way
from toollint.scanner.evaluator.conditions import Condition, Route
from toollint.scanner.evaluator.signature import Signature
from toollint.scanner.evaluator.values import (
    MISSING,
    Class,
    Handle,
    Instance,
    Keywords,
    Native,
    Part,
    Site,
    Unknown,
    Value,
)

_OF_ANY_OBJECT = ("__class__", "__name__", "__qualname__", "__module__", "__doc__")
EDITS_OF_A_TOOL = Names("enable disable parameters output_schema annotations tags meta")
"""The attributes of a tool object through which it can be changed in place."""
SCHEMA_GETTERS = Names("get_input_schema")
"""The methods of a tool that return its own model, not a copy."""
_DATA_OF_A_TOOL = Names(
    "*_schema *Schema args inputs parameters tool_def tool_spec partial_params annotations tags meta icons execution"
)


@dataclass(eq=False, repr=False)
class Draft(Handle):
    framework: Framework
    way: Way | None
    """None if the source adds tools in a way that the scan cannot follow."""
    site: Site
    options: Keywords = field(default_factory=dict)
    target: Value = None
    signature: Signature | None = None
    cls: Class | None = None
    doubt: Unknown | None = None
    """Why the tool cannot be worked out, if that is already clear when it is registered."""
    override: Unknown | None = None
    """Set if a subclass overrides how the framework makes the schema."""
    routes: list[Route] = field(default_factory=list)
    """It is registered, or listed, if one of these is taken."""
    is_in_branch: bool = False
    is_tentative: bool = False
    """It was found in a block that runs only if a flag is changed from its value in the source."""
    may_survive: bool = False
    """An error in its registration may be caught, or its server may be another framework's."""
    is_served: bool = False
    is_in_function: bool = False
    is_marked: bool = False
    """It is a framework's tool whose function also has toollint's marker."""
    is_listed: bool = False
    """A low-level server's `list_tools` handler returns it."""
    listers: list[Toolset] = field(default_factory=list)
    """The servers whose handlers do."""
    copy: Callable[[Draft, list[Value], Keywords, Site], Value] | None = None
    changes: list[Unknown] = field(default_factory=list)
    """Uses of the tool object that are not modelled. Its copies in toolsets share this list and the next."""
    escapes: list[Unknown] = field(default_factory=list)

    @property
    def name(self) -> Value:
        return self.options.get("name") or (self.signature.name if self.signature and not self.cls else None)

    @property
    def definition_site(self) -> Site:
        return self.cls.site if self.cls else self.signature.function.site if self.signature else self.site

    @property
    def qualname(self) -> str | None:
        return self.cls.qualname if self.cls else self.signature.function.qualname if self.signature else None

    def attribute(self, name: str, site: Site) -> Value:
        if "schema" in name and getattr(site.node, "value", None) is self.site.node:
            self.is_served = True  # As in `Tool(...).args_schema`: only the schema is used, so list no tool.
        if name == "model_copy" and self.copy:
            return Native(partial(self.copy, self))
        if name in ("fn", "func", "function", "coroutine", "__wrapped__") and self.signature:
            return self.target
        if name in ("name", "__name__"):
            return self.name
        if name in SCHEMA_GETTERS:
            return Native(lambda *_: Part(site, self))
        option = self._option(name)
        is_inert = name in self.framework.tool_inert or name in _OF_ANY_OBJECT
        is_harmless = self.takes(option) and name not in self.framework.tool_deciding
        if option not in self.options and not (is_inert or is_harmless or _is_probe(site)):
            self.changes.append(Unknown(site, "may change the tool"))
        return self.options.get(option, self.part(name, site) or Unknown(site))

    def part(self, name: str, site: Site) -> Value:
        return self.options.get(self._option(name), Part(site, self)) if name in _DATA_OF_A_TOOL else None

    def assign(self, name: str, value: Value, site: Site) -> None:
        # As an argument, an empty description would let the docstring through.
        is_emptied = name == "description" and value in ("", None) and isinstance(self.way, FromFunction)
        if is_emptied or name in self.framework.tool_deciding:
            self.changes.append(Unknown(site, "may change the tool"))
        self.options[self._option(name)] = value

    def may_assign(self, name: str, cause: Unknown) -> None:
        self.assign(name, cause, cause.site)

    def escape(self, cause: Unknown) -> None:
        self.escapes.append(cause)

    def copied(self, site: Site, *, is_deep: bool) -> Value:
        if self.copy:
            return self.copy(self, [], {"deep": is_deep}, site)
        self.changes.append(Unknown(site, "copies the tool"))
        return self

    def make_conditional(self) -> None:
        self.routes = [(*route, Condition()) for route in self.routes]

    def takes(self, option: str) -> bool:
        """Tell whether the option is read or is known to be inert."""
        named = (*self.way.positional, *self.way.renames.values()) if self.way else ()
        return option in ("name", "description", *named) or option in self.framework.tool_options

    def _option(self, name: str) -> str:
        return self.way.renames.get(name, name) if self.way else name


class Mounted(NamedTuple):
    toolset: Toolset
    prefix: Value
    """What goes before each tool's name, with the separator."""
    names: Value
    route: Route = ()


class Withdrawal(NamedTuple):
    """A call that removes or hides the tools with some `names` or `tags`."""

    selection: Keywords
    among: list[Draft | Mounted] | None
    """None if it also applies to tools that are registered later."""
    route: Route
    site: Site


@dataclass(eq=False, repr=False)
class Toolset(Handle):
    framework: Framework
    record: ServerClass
    site: Site | None
    """None for the server that a caller outside the package passes in."""
    options: Keywords
    method: Callable[[Toolset, str], Value]
    members: list[Draft | Mounted] = field(default_factory=list)
    is_mounted: bool = False
    stands_alone: bool = False
    """An agent is given it as it is, even if another toolset wraps it too."""
    route: Route = ()
    starts: list[tuple[str, Site, Route]] = field(default_factory=list)
    """Each use of a method that serves it, such as `run`."""
    changes: list[Unknown] = field(default_factory=list)
    """Where the package may make it list something other than what is registered."""
    escapes: list[Unknown] = field(default_factory=list)
    middleware: list[tuple[Value, Site]] = field(default_factory=list)
    withdrawals: list[Withdrawal] = field(default_factory=list)
    handler: Site | None = None
    """Where it is given its `list_tools` handler."""
    copies: list[tuple[Site, list[Draft | Mounted]]] = field(default_factory=list)
    """Where another server copies its tools, with those that it had then."""
    changes_before: list[tuple[tuple[int, ...], Unknown]] = field(default_factory=list)
    """Changes that only the framework's versions before the given one make."""
    shows_parts: bool = False
    """The package reads one of the attributes whose methods act as the server's own."""
    is_open: bool = False
    """Its lifespan has been run up to the `yield`."""
    has_unseen_tools: bool = False
    """A change may add tools, so it matters even if none is registered."""
    added: Keywords = field(default_factory=dict)
    """The attributes that the package itself gives it."""
    unknown_reads: dict[str, Site] = field(default_factory=dict)

    def attribute(self, name: str, site: Site) -> Value:
        record = self.record
        if name in self.added:
            return self.added[name]
        if name in record.parts:
            self.shows_parts = True
            return self
        if name in record.inner:
            return Watched(self, record.inner[name], record.inner[name])
        if name in record.methods:
            return self.method(self, name)
        if name == "add_middleware" and record.middleware:
            return Native(lambda args, kwargs, where: self.middleware.append(([*args, *kwargs.values()], where)))
        if name not in record.inert and name not in _OF_ANY_OBJECT and not _is_probe(site):
            self.unknown_reads.setdefault(name, site)
            self.has_unseen_tools |= name in record.deciding
        return Unknown(site)

    def assign(self, name: str, value: Value, site: Site) -> None:
        record = self.record
        if name == "instructions":
            self.options[name] = value
        elif name in record.deciding or name in (*record.methods, *record.parts, *record.inner):
            self.change(site)
            self.has_unseen_tools = True
        elif name in record.passes_on:
            self.change(site)
        elif name not in record.inert:
            self.added[name] = value

    def escape(self, cause: Unknown) -> None:
        self.escapes.append(cause)

    def change(self, site: Site) -> None:
        self.changes.append(Unknown(site, "may change which tools are listed, or how"))


@dataclass(eq=False, repr=False)
class Watched(Handle):
    """Something inside a server, such as a registered tool, of which only the inert attributes are known."""

    toolset: Toolset
    readable: Names
    writable: Names

    def attribute(self, name: str, site: Site) -> Value:
        if name not in self.readable and name not in _OF_ANY_OBJECT and not _is_probe(site):
            self.toolset.change(site)
        return Part(site, self) if name in _DATA_OF_A_TOOL else Unknown(site)

    def assign(self, name: str, value: Value, site: Site) -> None:
        if name not in self.writable:
            self.toolset.change(site)

    def escape(self, cause: Unknown) -> None:
        self.toolset.escape(cause)


def _is_probe(site: Site) -> bool:
    """Tell whether the source only asks if there is such an attribute."""
    return getattr(getattr(site.node, "func", None), "id", None) == "hasattr"


def handle_of(value: Value) -> Value:
    return value.handle if isinstance(value, Instance) and value.handle else value


def schema_override(cls: Class, way: Way) -> Unknown | None:
    for owner in cls.own_lineage if way.schema_attributes else ():
        for node in ast.walk(owner.node):
            if isinstance(node, ast.Attribute) and node.attr in way.schema_attributes:
                return Unknown(Site(node, owner.scope.module), "changes how the schema is made")
    name = next((name for name in way.schema_methods if cls.find(name) is not MISSING), None)
    return Unknown(cls.site, f"overrides `{name}`, so it makes the schema its own way") if name else None
