"""Tools and servers as the source registers them, before any schema is made."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from toollint.scanner.evaluator.signature import Signature
from toollint.scanner.evaluator.values import Class, Handle, Instance, Keywords, Native, Site, Unknown, Value
from toollint.scanner.frameworks.record import Framework, Server, Way


@dataclass(eq=False, repr=False)
class Draft(Handle):
    framework: Framework
    way: Way | None
    """None where the source adds tools that it does not show."""
    site: Site
    options: Keywords = field(default_factory=dict)
    target: Value = None
    signature: Signature | None = None
    cls: Class | None = None
    doubt: Unknown | None = None
    """Why its definition cannot be proved, where that is clear already."""
    override: Unknown | None = None
    """Set if a subclass makes the schema its own way."""
    is_conditional: bool = False
    is_tentative: bool = False
    """It is registered only if the program is configured otherwise than its source starts out."""
    is_served: bool = False
    is_in_function: bool = False
    is_listed: bool = False
    """A low-level server's handler answers with it."""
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
            self.is_served = True  # It is made only for its schema, and is no tool of its own.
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
    """With its separator."""
    names: Value


@dataclass(eq=False, repr=False)
class Toolset(Handle):
    framework: Framework
    record: Server
    site: Site | None
    """None for the server that a caller outside the package passes in."""
    options: Keywords
    method: Callable[[Toolset, str], Value]
    members: list[Draft | Mounted] = field(default_factory=list)
    is_mounted: bool = False
    made_in: list[ast.AST] = field(default_factory=list)
    """The outermost function that was running when it was made, if any."""
    rewritten_at: Site | None = None
    """Where the package may change what the server lists, behind the framework's back."""

    def attribute(self, name: str, site: Site) -> Value:
        if name == "get_tool":
            return Native(lambda _args, _kwargs, where: _Registered(self, where))
        if name in self.record.parts:
            return self
        return self.method(self, name) if name in self.record.methods else Unknown(site)


@dataclass(eq=False, repr=False)
class _Registered(Handle):
    """The framework's own record of some tool."""

    toolset: Toolset
    site: Site

    def attribute(self, name: str, site: Site) -> Value:
        if name in ("parameters", "output_schema"):  # Whoever takes the dict may edit it.
            self.toolset.rewritten_at = self.site
        return Unknown(site)

    def assign(self, name: str, value: Value) -> None:
        if name in ("name", "description", "parameters", "output_schema", "annotations"):
            self.toolset.rewritten_at = self.site


def handle_of(value: Value) -> Value:
    return value.handle if isinstance(value, Instance) and value.handle else value
