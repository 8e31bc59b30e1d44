"""Work out what a value is, and hand each of its parts to the right lister."""

import functools
import inspect
from collections.abc import Iterable, Iterator, Mapping
from types import MethodType, ModuleType
from typing import Any, NamedTuple

from .decorators import is_marked, registration_of
from .definitions import is_definition, read_definition
from .frameworks import LISTERS, kernel_method
from .listing import (
    Listing,
    NotListable,
    Reader,
    Undescribed,
    innermost,
    is_a,
    is_class,
    leave_out,
    needs_no_arguments,
    origin_of,
    summary,
)
from .markers import marked_class, marked_function, plain_function
from .servers import fastmcp_tool

_ROLES = ("servers", "agents", "toolsets", "tools")


class _Match(NamedTuple):
    read: Reader
    role: str = "tools"
    kind: str = ""


_KNOWN = {
    key: _Match(read, role, lister.kind)
    for lister in LISTERS
    for role in _ROLES
    for key, read in getattr(lister, role).items()
}


def collect(value: Any, *, calls_factories: bool, label: str = "", read_dict: Reader = read_definition) -> Listing:
    """List a value. A member that cannot be described is a fault; a server or agent that fails raises its own error."""
    walk = _Walk(read_dict)
    try:
        if calls_factories and _is_plain_function(value):
            value = walk.made_by(value, _name_of(value, label))
        walk.root(value, label)
    finally:
        walk.listing.close()
    return walk.listing


class _Walk:
    def __init__(self, read_dict: Reader) -> None:
        self.listing = Listing()
        self._read_dict = read_dict
        self._open: list[int] = []

    def made_by(self, factory: Any, name: str) -> Any:
        if decorator := registration_of(factory):
            raise NotListable(f"it is one tool, registered with `{decorator}`. Name the server or agent that holds it")
        if not needs_no_arguments(factory):
            raise NotListable(
                f"it is the function `{name}`, which needs arguments. "
                "Name a function that calls it with dummy values or, if it is itself a tool, a list that holds it"
            )
        if self.match(made := self.listing.wait(factory())) is None:
            raise NotListable(f"it is the function `{name}`, and what that returns is {_what(made)}")
        return made

    def root(self, value: Any, label: str) -> None:
        match = self.match(value)
        if match is None:
            raise NotListable(f"it is {_what(value)}")
        if match.role == "tools":
            self._member(value, label)
        else:
            self._read(value, match, label)

    def _member(self, value: Any, label: str) -> None:
        listing = self.listing
        named = listing.server, listing.instructions
        try:
            if (match := self.match(value)) is None:
                raise NotListable(f"it is {_what(value)}")
            self._read(value, match, label)
        except Exception as error:
            origin = origin_of(value) if _is_function(value) else None
            listing.faults.append(Undescribed(_name_of(value, label), summary(error), origin))
        listing.server, listing.instructions = named

    def _read(self, value: Any, match: _Match, label: str) -> None:
        if id(value) in self._open:
            return
        self._open.append(id(value))
        try:
            self.listing.kinds.update(filter(None, [match.kind]))
            start = len(self.listing.tools)
            members = match.read(value, self.listing)
            for key, member in members.items() if isinstance(members, Mapping) else enumerate(members or ()):
                self._member(member, f"{label}[{key!r}]")
            if match.role == "agents" or isinstance(value, ModuleType):  # Several agents or names may hold one tool.
                self.listing.tools[start:] = {repr(each.tool): each for each in self.listing.tools[start:]}.values()
        finally:
            self._open.pop()

    def match(self, value: Any) -> _Match | None:
        if isinstance(value, type):
            return self._match_class(value)
        if found := _by_class(type(value)) or _decorated(value):
            return found
        if isinstance(value, ModuleType):
            return _Match(self._module, "toolsets")
        if _is_function(value):
            return _Match(plain_function)
        for name in ("tools", "get_tools"):  # A `ToolSource`, or a toolkit.
            if callable(method := getattr(value, name, None)):
                return _Match(lambda _, listing: listing.wait(method()), "toolsets")
        if isinstance(value, Mapping):
            return _Match(self._read_dict) if is_definition(value) else _Match(lambda each, _: each, "toolsets")
        if methods := _tool_methods(type(value)):
            return _Match(lambda each, _: [getattr(each, name) for name in methods], "toolsets")
        if isinstance(value, set | frozenset):  # Its own order differs from run to run.
            return _Match(lambda each, _: sorted(each, key=lambda member: _name_of(member, "")), "toolsets")
        if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not is_a(value, "pydantic:BaseModel"):
            return _Match(lambda each, _: each, "toolsets")
        return None

    def _match_class(self, cls: type) -> _Match | None:
        found, methods = _by_class(cls), _tool_methods(cls)
        if found is None:
            return _Match(lambda *_: [_bound(cls, name) for name in methods], "toolsets") if methods else None
        if found.read is leave_out:
            return found
        if needs_no_arguments(cls):
            return found._replace(read=lambda _, listing: found.read(cls(), listing))
        return found if found.read is marked_class else found._replace(read=_refuse_class)

    def _module(self, module: ModuleType, listing: Listing) -> None:
        """List the tools that a module defines or imports, and those of its agents and of its one server."""
        found = dict(self._held_by(module))
        servers = {id(vars(module)[name]): name for name, match in found.items() if match.role == "servers"}
        if len(servers) > 1:
            names = ", ".join(f"`{name}`" for name in servers.values())
            raise NotListable(f"it is a module with several servers: {names}. Name one of them")
        served = {match.kind for match in found.values() if match.role == "servers"}
        held = {match.kind for match in found.values() if match.role == "agents"}
        for name, match in found.items():
            # A server may rename or withhold what it is given, and so may an agent its toolsets.
            if match.role == "servers":
                self._read(vars(module)[name], match, name)
            elif match.kind not in served and not (match.role == "toolsets" and match.kind in held):
                self._member(vars(module)[name], name)
        if isinstance(spec := vars(module).get("TOOL_SPEC"), Mapping):
            listing.kinds.add("strands")
            self._member(spec, "TOOL_SPEC")

    def _held_by(self, module: ModuleType) -> Iterator[tuple[str, _Match]]:
        values = dict(vars(module))
        instantiated = {type(each) for each in values.values()}
        for name, value in values.items():
            if isinstance(value, type):
                is_own = f"{value.__module__}.".startswith(f"{module.__name__}.")
                is_idle = inspect.isabstract(value) or value in instantiated or _is_only_a_base(value)
                match = self._match_class(value) if is_own and not is_idle else None
                match = match if match and match.role in ("tools", "toolsets") else None
            else:
                match = _by_class(type(value)) or _decorated(value)
                match = match or (self.match(value) if _tool_methods(type(value)) else None)
            if match and match.read is not leave_out:
                yield name, match


def _by_class(cls: type) -> _Match | None:
    """The nearest base decides, since a framework may derive its server or agent from its toolset or tool."""
    for base in cls.__mro__:
        for key, match in _KNOWN.items():
            if is_class(base, key):
                return match
    return None


def _decorated(value: Any) -> _Match | None:
    """Recognise a function whose decorator handed it back."""
    if not _is_function(value):
        return None
    if type(getattr(value, "__fastmcp__", None)).__name__ == "ToolMeta":
        return _Match(fastmcp_tool, kind="fastmcp")
    if getattr(value, "__kernel_function__", None) is True:
        return _Match(kernel_method, kind="semantic-kernel")
    return _Match(marked_function, kind="toollint") if is_marked(value) else None


def _tool_methods(cls: type) -> list[str]:
    members = {name: each for base in reversed(cls.__mro__[:-1]) for name, each in vars(base).items()}
    functions = {
        name: each.__func__ if isinstance(each, staticmethod | classmethod) else each for name, each in members.items()
    }
    return [name for name, each in functions.items() if is_a(each, "strands:AgentTool") or _decorated(each)]


def _bound(cls: type, name: str) -> Any:
    """Take a method from its class without its `self`. It is never called, so it needs no real instance."""
    member = inspect.getattr_static(cls, name)
    return MethodType(member, cls) if inspect.isfunction(member) else getattr(cls, name)


def _is_only_a_base(cls: type) -> bool:
    return bool(type.__subclasses__(cls)) and _by_class(cls) is not None and not _declared_name(cls)


def _declared_name(cls: type) -> bool:
    field = getattr(cls, "model_fields", {}).get("name")
    name = getattr(field, "default", None) or getattr(cls, "name", None)
    return isinstance(name, str) and bool(name)


def _refuse_class(cls: type, listing: Listing) -> None:
    raise NotListable("it is a class whose constructor needs arguments. List an instance")


def _is_function(value: Any) -> bool:
    kinds = (inspect.isfunction, inspect.ismethod, inspect.isbuiltin)
    is_wrapper = isinstance(value, functools.partial) or inspect.getattr_static(value, "__wrapped__", None) is not None
    return any(test(value) for test in kinds) or (
        is_wrapper and callable(value) and inspect.isroutine(innermost(value))
    )


def _is_plain_function(value: Any) -> bool:
    return _is_function(value) and not (_by_class(type(value)) or _decorated(value))


def _name_of(value: Any, label: str) -> str:
    name = value.get("name") if isinstance(value, Mapping) else getattr(value, "name", None)
    name = name or getattr(value, "__toollint_name__", None) or getattr(value, "__name__", None)
    return name if isinstance(name, str) else label or type(value).__name__


def _what(value: Any) -> str:
    kind = f"the class {value.__name__}" if isinstance(value, type) else f"of the type {type(value).__name__}"
    return f"{'None' if value is None else kind}, which is not a tool, a toolset, an agent or a server"
