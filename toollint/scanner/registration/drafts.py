"""Tools and servers as the source registers them, before any schema is made."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from toollint.scanner.definition.record import Framework, ServerClass, Way
from toollint.scanner.evaluator.conditions import Route
from toollint.scanner.evaluator.signature import Signature
from toollint.scanner.evaluator.values import MISSING, Class, Handle, Instance, Keywords, Native, Site, Unknown, Value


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
    is_conditional: bool = False
    is_tentative: bool = False
    """It was found in a block that runs only if a flag is changed from its value in the source."""
    is_served: bool = False
    is_in_function: bool = False
    is_listed: bool = False
    """A low-level server's `list_tools` handler returns it."""
    copy: Callable[[Draft, list[Value], Keywords, Site], Value] | None = None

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
        return self.name if name in ("name", "__name__") else self.options.get(self._option(name), Unknown(site))

    def assign(self, name: str, value: Value) -> None:
        self.options[self._option(name)] = value

    def _option(self, name: str) -> str:
        return self.way.renames.get(name, name) if self.way else name


@dataclass(frozen=True)
class Mounted:
    toolset: Toolset
    prefix: Value
    """What goes before each tool's name, with the separator."""
    names: Value
    route: Route = ()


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
    made_in: list[ast.AST] = field(default_factory=list)
    """The outermost function that was running when it was made, if any."""
    route: Route = ()
    starts: list[tuple[str, Site, Route]] = field(default_factory=list)
    """Each use of a method that serves it, such as `run`."""
    rewritten_at: Site | None = None
    """Where the package may edit the server's tools after it has registered them."""

    def attribute(self, name: str, site: Site) -> Value:
        if name == "get_tool":
            return Native(lambda _args, _kwargs, where: _Registered(self, where))
        if name in self.record.parts:
            return self
        return self.method(self, name) if name in self.record.methods else Unknown(site)

    def assign(self, name: str, value: Value) -> None:
        if name == "instructions":
            self.options[name] = value


@dataclass(eq=False, repr=False)
class _Registered(Handle):
    """The result of `server.get_tool(...)`, watched in case the package edits it."""

    toolset: Toolset
    site: Site

    def attribute(self, name: str, site: Site) -> Value:
        if name in ("parameters", "output_schema"):  # Code that reads this dict may also edit it.
            self.toolset.rewritten_at = self.site
        return Unknown(site)

    def assign(self, name: str, value: Value) -> None:
        if name in ("name", "description", "parameters", "output_schema", "annotations"):
            self.toolset.rewritten_at = self.site


def handle_of(value: Value) -> Value:
    return value.handle if isinstance(value, Instance) and value.handle else value


def schema_override(cls: Class, way: Way) -> Unknown | None:
    for owner in cls.own_lineage if way.schema_attributes else ():
        for node in ast.walk(owner.node):
            if isinstance(node, ast.Attribute) and node.attr in way.schema_attributes:
                return Unknown(Site(node, owner.scope.module), "changes how the schema is made")
    name = next((name for name in way.schema_methods if cls.find(name) is not MISSING), None)
    return Unknown(cls.site, f"overrides `{name}`, so it makes the schema its own way") if name else None
