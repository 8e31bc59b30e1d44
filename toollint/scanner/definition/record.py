"""How a framework is described to the scanner: where its names live, and what it makes of a tool.

The dataclasses go without `eq` and `repr`, since each method of a dataclass is compiled at every start.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from toollint.core.catalog import Authoring
from toollint.core.findings import Place
from toollint.scanner.evaluator.values import Keywords, Site, Value

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder
    from toollint.scanner.evaluator.machine import Machine
    from toollint.scanner.evaluator.signature import Signature

Json = dict[str, Any]
_S = TypeVar("_S")


class Names(str):
    """Names with spaces between them, in which `*` stands for any text."""

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _is_among(name, str(self))


@lru_cache(maxsize=1024)
def _is_among(name: str, names: str) -> bool:
    return any(fnmatchcase(name, each) if "*" in each else name == each for each in names.split())


_NONE = Names()


class ToolRequest(NamedTuple):
    """One registered tool, as a framework's `define` function receives it. Its values are symbolic."""

    name: str
    options: Keywords
    """The arguments of the registration, or the attributes of a tool class, after `renames`."""
    signature: Signature | None
    """The signature of the function or of a tool class's method, if there is one."""
    target: Value
    """The function, or the instance of a tool class."""
    site: Site
    version: tuple[int, ...]
    """The framework's version; compare it as in `version >= (3,)`."""
    hidden: frozenset[str]
    """Parameters that the settings hide."""
    machine: Machine
    types: Callable[..., TypeBuilder]
    """Returns the scan's `TypeBuilder` for the given keyword arguments."""
    python: tuple[int, ...]
    """The oldest Python on which the registration is known to run, or `UNKNOWN_PYTHON`."""


@dataclass(frozen=True, eq=False, repr=False)
class Definition:
    """What the framework sends for one tool."""

    description: str | None
    input_schema: Json
    authoring: Authoring
    parameter_places: Mapping[str, Place] = field(default_factory=dict)
    title: str | None = None
    annotations: Json | None = None
    output_schema: Json | None = None
    output_doubt: str | None = None
    """Why there is no output schema although the framework may send one."""
    meta: Json | None = None
    icons: list[Json] | None = None
    execution: Json | None = None
    toolset: str | None = None
    """The toolset that one of our markers names."""


Define = Callable[[ToolRequest], Definition]
"""Raises `UnprovedError` for whatever it cannot prove."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Way:
    """One way in which a framework's API makes a tool. The subclasses are the kinds."""

    define: Define
    positional: tuple[str, ...] = ()
    """The names of its positional arguments."""
    renames: Mapping[str, str] = field(default_factory=dict)
    """Maps the framework's keywords to `function`, `name` and `description`. The first that is given wins."""
    schema_methods: tuple[str, ...] = ()
    """If a subclass defines one of these methods, its schema cannot be worked out."""
    schema_attributes: tuple[str, ...] = ()
    """The same holds if a subclass uses one of these attributes."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FromFunction(Way):
    """A decorator, bare or called, or a call that takes a function: `@tool("x")`, `Tool.from_function(f)`."""

    returns_function: bool = False
    """It hands back the function, not a tool object."""
    returns_nothing: bool = False
    """It hands back None, though the method of that name on one of the server's `parts` gives the tool."""
    marks_function: bool = False
    """What it hands back keeps the tool's options, for any server that is given it. It may be the tool itself."""
    superseded_by: str | None = None
    """An option that, if given, is the whole definition of the tool."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FromFields(Way):
    """A constructor that is handed the name, description and schema. The `function` is optional."""

    is_served: bool = False
    """Its tools are those of a low-level server, not independent ones."""
    copies: tuple[str, ...] = ()
    """The options that it may copy, so that a later edit of the original may not reach the tool."""
    takes_dict: bool = False
    """The fields come as one dict, its first argument."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AsTool(FromFields):
    """A method that makes a tool of its agent, for other agents to hold."""

    default_name: Callable[[str], str]
    """Makes the tool's name from the agent's, if none is given."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FromClass(Way):
    """A base class: each concrete subclass is a tool, whose options are its attributes."""

    attributes: tuple[str, ...]
    methods: tuple[str, ...] = ()
    """The first of these that it defines gives the signature. A class with none is abstract."""
    named_after_class: bool = False
    replaces_method: str | None = None
    """The attribute that, where it is set, gives the schema, so that the method is not read."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FromMethodList(Way):
    """A base class whose subclasses list, in an attribute, the methods that are tools."""

    attribute: str
    listers: tuple[str, ...] = ()
    """The methods that return those tools, such as `to_tool_list`."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FromConstant(Way):
    """A module-level dict with a conventional name, whose entries are the options."""

    name: str


@dataclass(frozen=True, eq=False, repr=False)
class Mount:
    """A method that serves another server's tools. Its arguments are renamed to `server`, `prefix` and `names`."""

    positional: tuple[str, ...] = ("server", "prefix")
    renames: Mapping[str, str] = field(default_factory=dict)
    separator: str = "_"
    copies: bool = False
    """It takes the tools as they are at the call."""
    prefixes_renamed_from: tuple[int, ...] = ()
    """The first version in which a tool that `names` renames gets the prefix too."""


@dataclass(frozen=True, eq=False, repr=False)
class Wrap:
    """A method, or a class that takes a toolset or a list of them first, which serves their tools as a new one.

    It may take a `prefix`, or a `name_map` from new names to old.
    """

    positional: tuple[str, ...] = ()


class Remove:
    """A method that takes a tool's name and withdraws it."""


class Hide:
    """A method that withholds the tools with some `names` or `tags`, even those that are registered later."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ListHandler:
    """A decorator for the function that answers a request for the server's tools."""

    item: FromFields
    """How a dict in the answer is read."""
    envelope: str
    """The class that may hold the answer, as its `tools`."""
    option: str
    """The server's own argument that takes such a function."""


class Opaque:
    """A method or function that adds or rewrites tools in a way that only a running program shows."""


class Lookup(NamedTuple):
    """A method that returns a registered tool, or a list or dict of them, which the package could then edit."""

    container: type | None = None


class Middleware(NamedTuple):
    """How to read what a server is given as `middleware`, or through `add_middleware`."""

    hooks: tuple[str, ...] = ()
    """The methods through which the list of tools passes."""
    inert: Names = _NONE
    """The framework's own classes that leave that list alone."""


class Fields:
    """A `TypedDict`: calling it gives a plain dict."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ServerClass:
    """A class whose instance is a toolset: a server, an agent or a group. To use a name that is not here is a doubt."""

    positional: tuple[str, ...] = ("name",)
    """The names of its positional arguments. Those of an MCP server include `instructions`."""
    methods: Mapping[str, FromFunction | ListHandler | AsTool | Mount | Wrap | Remove | Hide | Opaque | Lookup] = field(
        default_factory=dict
    )
    takes: FromFunction | None = None
    """How it reads the plain functions in its `tools` argument."""
    holds_tools: bool = False
    """Its `tools` argument takes only tools that are already made."""
    passes_on: tuple[str, ...] = ()
    """Its own arguments that are also options of each of its tools."""
    parts: tuple[str, ...] = ()
    """Attributes, such as `_tool_manager`, whose methods act as the server's own."""
    is_low_level: bool = False
    keywords: Names = _NONE
    """Its other arguments that change no tool."""
    inert: Names = _NONE
    """The attributes that change no tool, whether they are read, called or set."""
    deciding: Names = _NONE
    """The attributes that decide what it lists, so that to set or override one is a doubt too."""
    inner: Mapping[str, Names] = field(default_factory=dict)
    """The attributes that hold a lower-level server, each with that server's inert attributes."""
    middleware: Middleware | None = None
    mounts: str | None = None
    """Its argument that lists other toolsets to serve."""

    @property
    def is_mcp(self) -> bool:
        return "instructions" in self.positional


Symbol = Way | Wrap | Fields | ServerClass | Opaque


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Framework:
    name: str
    distributions: tuple[str, ...]
    packages: tuple[str, ...]
    """Its top-level imports; dotted, within a namespace that others share."""
    home: str
    """A module that only the framework has. If it is among the scanned files, they are the framework's source."""
    versions: tuple[str, ...]
    """Oldest first: each version from which it behaves differently, and last the newest that was checked."""
    symbols: Mapping[str, Symbol | tuple[Symbol, ...]]
    """Its API, keyed by the end of the dotted name (`Tool`, `Tool.from_function`), whichever module exports it.

    The longest match wins. A class that is both called and subclassed has one symbol for each.
    """
    constant: FromConstant | None = None
    version_hints: Mapping[str, str] = field(default_factory=dict)
    """Maps an import that only some versions have, by dotted prefix, to the specifier of those versions."""
    sent_name: Callable[[str], str] = str
    toolset: str | None = None
    """The toolset of tools that belong to no server. With None, each such tool stands alone."""
    tool_options: Names = _NONE
    """The keywords and fields of its tools that `define` reads or that are inert, beside those that a `Way` names."""
    tool_inert: Names = _NONE
    """The other attributes of its tools that can be read or called without changing one."""
    tool_deciding: Names = _NONE
    """The attributes in which a tool keeps its finished definition, so that to set one is a doubt."""
    keeps_functions_from: tuple[int, ...] = ()
    """The first version whose marking decorator returns the function, not a tool object."""
    switches: tuple[str, ...] = ()
    """The options with which a tool is listed only at times."""

    def symbols_of(self, kind: type[_S]) -> list[_S]:
        groups = (each if isinstance(each, tuple) else (each,) for each in self.symbols.values())
        return [each for group in groups for each in group if isinstance(each, kind)]

    @cached_property
    def _prefixes(self) -> tuple[str, ...]:
        return tuple(f"{package}." for package in self.packages)

    def owns(self, dotted: str) -> bool:
        return f"{dotted}.".startswith(self._prefixes)
