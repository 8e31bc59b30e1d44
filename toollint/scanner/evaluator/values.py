"""The evaluator's symbolic values. Plain data (strings, numbers, lists, dicts) is held as ordinary Python objects."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from types import EllipsisType, NoneType
from typing import TYPE_CHECKING, Any, Final, NamedTuple, TypeAlias
from unicodedata import normalize

from toollint.core.findings import Place
from toollint.scanner.evaluator import step_cost
from toollint.scanner.inputs import SourceFile

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine


class Missing(Enum):
    MISSING = "MISSING"


# Python cannot check what the scanned program's containers hold, so neither do these types.
Container: TypeAlias = list[Any] | set[Any] | dict[Any, Any]
Data: TypeAlias = "str | int | float | complex | bytes | EllipsisType | slice | tuple[Any, ...] | frozenset[Any] | None"
Definition: TypeAlias = "Module | Function | Bound | Class | Instance | Member | Super"
Value: TypeAlias = (
    "Data | Container | Definition | Unknown | External | Call | Subscript | Deferred | Native | Handle | Missing"
)
Keywords: TypeAlias = "dict[Any, Value]"
"""By name. A `Gap` as a key stands for names that are not known."""
MISSING: Final = Missing.MISSING
Take: TypeAlias = "Callable[[Value], object]"
"""Receives the items of an iterable one by one, and returns something true when it wants no more."""
BUILTINS = frozenset(dir(builtins))
MAX_OPTIONS = 64
CLASS_HOOKS = ("__init_subclass__", "__pydantic_init_subclass__")
CONDITIONAL = "depends on a condition that is decided at run time"
TOO_LONG = "is too long or deep to work out"
SCALARS = (str, int, float, bytes, NoneType, EllipsisType)
SEQUENCES = (list, tuple, set, frozenset)
SCALAR_TYPES = frozenset({*SCALARS, bool})
"""For the busiest loops: to look a type up here is ten times quicker than an `isinstance` that fails."""


@dataclass(eq=False, repr=False)
class Module:
    name: str
    file: SourceFile | None
    """None for a namespace package."""
    text: str = ""
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))
    postpones_annotations: bool = False
    assignments: dict[str, Site] = field(default_factory=dict)
    """Where each of its top-level names is assigned."""

    @cached_property
    def scope(self) -> Scope:
        return Scope(self, None, {"__name__": self.name, "__package__": self.package})

    @property
    def package(self) -> str:
        is_package = self.file is None or self.file.path.rpartition("/")[2] == "__init__.py"
        return self.name if is_package else self.name.rpartition(".")[0]

    @cached_property
    def aliases(self) -> list[tuple[str, str]]:
        """Each `from ... import name as alias`, even in a function that has not run."""
        imports = re.findall(r"\n[ \t]*from \S+ import (\([^)]*|.*)", f"\n{self.text}") if " as " in self.text else []
        text = re.sub(r"#.*", "", "\n".join(each for each in imports if " as " in each))
        return re.findall(r"\b(\w+) as (\w+)", normalize("NFKC", text))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


def _column(line: str, byte_offset: int) -> int:
    return min(byte_offset, len(line)) if line.isascii() else len(line.encode()[:byte_offset].decode(errors="ignore"))


class Site(NamedTuple):
    node: ast.AST
    module: Module

    @property
    def place(self) -> Place:
        assert self.module.file
        node: Any = self.node
        line = self.module.lines[node.lineno - 1]
        start = _column(line, node.col_offset)
        end = len(line.rstrip())
        name = getattr(node, "name", None) or getattr(node, "arg", None)
        if isinstance(name, str) and (found := line.find(name if hasattr(node, "arg") else f" {name}", start)) >= 0:
            start = found + (not hasattr(node, "arg"))
            end = start + len(name)
        elif node.end_lineno == node.lineno:
            end = _column(line, node.end_col_offset)
        return Place(self.module.file.shown, node.lineno, start + 1, end + 1)

    @property
    def code(self) -> str:
        """The start of its source text, for a message."""
        place = self.place
        assert place.line and place.column and place.end_column
        text = self.module.lines[place.line - 1][place.column - 1 : place.end_column - 1]
        is_whole = hasattr(self.node, "name") or getattr(self.node, "end_lineno", 0) == place.line
        return text if len(text) <= 60 and is_whole else f"{text[:57]}..."


@dataclass(eq=False, repr=False)
class Scope:
    module: Module
    parent: Scope | None
    names: dict[str, Value] = field(default_factory=dict)
    prefix: str = ""
    """What precedes the qualified name of a definition made here."""
    owner: Class | Function | None = None
    rebinds: dict[str, Scope] = field(default_factory=dict)
    """Where `global` and `nonlocal` names live."""
    stars: list[Module | External] = field(default_factory=list)
    returns: list[Value] = field(default_factory=list)
    is_captured: bool = False
    """A function defined here may read its names after it has returned."""
    emit: Take | None = None
    """Where a running generator's items go."""

    def holder(self, name: str) -> Keywords:
        """Return the innermost names that have this one, or else the module's."""
        scope = self.rebinds.get(name, self)
        while name not in scope.names and scope.parent:
            scope = scope.parent
        return scope.names

    def child(self, **details: Any) -> Scope:
        """Return the scope of a function or class defined here. As in Python, it cannot see a class body's names."""
        return Scope(self.module, self.parent if isinstance(self.owner, Class) else self, **details)


@dataclass(eq=False, repr=False)
class Unknown:
    """A value that only a running program has."""

    site: Site
    reason: str = "is known only at run time"
    options: tuple[Value, ...] = ()
    """Its possible values, if a run-time condition picks among them."""
    given: bool = False
    """It comes from an argument that a caller outside the package passes."""

    def explain(self) -> str:
        return f"`{self.site.code}` {self.reason}"


class Gap(Unknown):
    """An unknown part of a container: any number of items, or an entry that may be absent."""


class Unordered(Gap):
    """A list item whose value is known (its only option) but whose position is not, because it came from a set."""


_GAPS = frozenset({Gap, Unordered})


class Lazy(list[Value]):
    """The items of a range or a dict view. They can be iterated, but do not print or compare as a list does."""


class OneShot(Lazy):
    """The items of an iterator."""

    is_used = False
    feed: Callable[[Take], None] | None = None
    """Set if its items are made only when they are read. The list itself then holds only a `Gap`."""
    maker: Value = None


class View(Lazy):
    """The keys, values or items of a dict, which change when the dict does."""

    read: Callable[[], list[Value]]


class DefaultDict(dict[Value, Value]):
    factory: Value = None


class Part(Unknown):
    """A schema or other data that a framework made for a tool, or anything inside it. To edit it is a doubt."""

    def __init__(self, site: Site, whole: Handle) -> None:
        super().__init__(site)
        self.whole = whole


class Undefined(Unknown):
    """A name with no value, at least not yet."""


@dataclass(frozen=True)
class External:
    """Something imported from outside the scanned files, by its dotted name."""

    name: str

    @property
    def is_definition(self) -> bool:
        """Tell whether the name looks like a module, a class or a built-in, rather than a variable."""
        package, _, last = self.name.rpartition(".")
        return package in ("", "builtins", "collections", "typing") or (last[:1].isupper() and not last.isupper())


EMPTY = External("inspect.Signature.empty")
_COMPARED_BY_VALUE = SCALAR_TYPES | {External}


@dataclass(eq=False, repr=False)
class Call:
    """The result of calling something external."""

    name: str
    args: list[Value]
    kwargs: Keywords
    site: Site


@dataclass(eq=False, repr=False)
class Subscript:
    """A generic type with its arguments. `A | B` is `typing.Union[A, B]`."""

    base: Value
    args: tuple[Value, ...]
    scope: Scope
    """Where strings among the arguments are looked up."""
    is_operator: bool = False
    """It is a union that is written with `|`."""
    parts: int = 1
    """Its size in names, with every alias expanded."""


@dataclass(eq=False, repr=False)
class Deferred:
    """An imported name, or an annotation, that is worked out when it is first needed."""

    compute: Callable[[], Value]
    choices: tuple[Value, ...] = ()
    """Its possible values, if a run-time condition picks among them."""


@dataclass(eq=False, repr=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    defaults: Keywords
    attrs: Keywords
    qualname: str
    annotations: Keywords
    binding: str = "method"
    """Or `staticmethod`, `classmethod`, `property`, `cached_property`."""

    @property
    def decorators(self) -> list[Value]:
        """The external ones. They are kept among its attributes, so that `functools.wraps` passes them on."""
        found = self.attrs.get("__decorators__")
        return found if isinstance(found, list) else []

    @property
    def is_validator(self) -> bool:
        return any(getattr(each, "name", "").endswith("validator") for each in self.decorators)

    @property
    def site(self) -> Site:
        return Site(self.node, self.scope.module)


@dataclass(eq=False, repr=False)
class Bound:
    """A method with its receiver, or a `functools.partial`."""

    function: Value
    args: list[Value]
    kwargs: Keywords = field(default_factory=dict)
    attrs: Keywords = field(default_factory=dict)
    is_partial: bool = False


@dataclass(eq=False, repr=False)
class Class:
    node: ast.ClassDef
    scope: Scope
    """Where it is defined."""
    bases: list[Value]
    keywords: Keywords
    qualname: str
    machine: Machine
    attrs: Keywords = field(default_factory=dict)
    annotations: dict[str, ast.AnnAssign] = field(default_factory=dict)
    field_types: Keywords = field(default_factory=dict)
    lent: list[tuple[Value, list[Value]]] = field(default_factory=list)
    """The stand-ins that were handed out for tables such as `model_fields`, each with what it held."""
    as_defined: list[Value] = field(default_factory=list)
    condition: Unknown | None = None
    decorators: list[Value] = field(default_factory=list)
    """The external ones, such as `dataclass`."""
    subclasses: list[Class] = field(default_factory=list)
    unseen_subclasses: list[Value] = field(default_factory=list)
    """A `Gap` for each call, such as `type(name, bases, body)`, that derives a class from it."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def site(self) -> Site:
        return Site(self.node, self.scope.module)

    @cached_property
    def lineage(self) -> list[Value]:
        """The class and its ancestors, external and unknown ones too, in the order in which Python searches them."""
        bases = [origin(base) for base in self.bases]
        chains = [base.lineage if isinstance(base, Class) else [base] for base in bases]
        if len(chains) < 2:
            return [self, *(chains[0] if chains else ())]
        found: list[Value] = [self]
        chains.append(bases)
        while chains := [each for each in chains if each]:
            step_cost.copied(sum(map(len, chains)))
            # An outside base's own ancestors are not known, so the chains may seem to disagree.
            free = (each[0] for each in chains if not any(each[0] in other[1:] for other in chains))
            found.append(next(free, chains[0][0]))
            chains = [[each for each in chain if each != found[-1]] for chain in chains]
        return found

    @cached_property
    def own_lineage(self) -> list[Class]:
        return [each for each in self.lineage if isinstance(each, Class)]

    @cached_property
    def external_bases(self) -> list[str]:
        return [each.name for each in self.lineage if isinstance(each, External)]

    @cached_property
    def metaclass(self) -> Value:
        return next((each.keywords["metaclass"] for each in self.own_lineage if "metaclass" in each.keywords), None)

    @property
    def is_closed(self) -> bool:
        """Tell whether everything that it inherits is defined in the scanned files."""
        plain = ("abc.ABC", "builtins.object", "typing.Generic", "typing.Protocol")
        return all(isinstance(base, Class) or getattr(base, "name", "") in plain for base in self.lineage)

    @property
    def is_model(self) -> bool:
        return any(name.startswith("pydantic") for name in self.external_bases)

    @property
    def is_container(self) -> bool:
        return any(re.match(r"collections\.|builtins\.(?!object)|typing\.(Dict|List)", b) for b in self.external_bases)

    @property
    def is_enum(self) -> bool:
        return any(name.startswith("enum.") for name in self.external_bases)

    def defines(self, *names: str) -> bool:
        return any(name in each.attrs for each in self.own_lineage for name in names)

    def find(self, name: str) -> Value:
        return next((each.attrs[name] for each in self.own_lineage if name in each.attrs), MISSING)


@dataclass(eq=False, repr=False)
class Instance:
    cls: Class
    attrs: Keywords = field(default_factory=dict)
    handle: Handle | None = None
    """The server or tool that it stands for, if its class derives from a framework's."""


@dataclass(eq=False, repr=False)
class Member:
    """A member of an enum."""

    cls: Class
    name: str
    value: Value

    @property
    def is_its_value(self) -> bool:
        return not {"builtins.str", "builtins.int", "enum.StrEnum", "enum.IntEnum"}.isdisjoint(self.cls.external_bases)

    def __eq__(self, other: object) -> bool:
        return self is other or (self.is_its_value and isinstance(other, (str, int)) and self.value == other)

    def __hash__(self) -> int:
        return hash(self.value) if isinstance(self.value, SCALARS) else id(self)


@dataclass(eq=False, repr=False)
class Native:
    """A callable whose effect the scanner itself supplies."""

    run: Callable[[list[Value], Keywords, Site], Value]
    registers: bool = False
    changes: Value = None
    """The container or server that it changes, if it is a method such as `append`."""


@dataclass(frozen=True)
class Super:
    after: Class
    receiver: Value


class Handle:
    """An object of an agent framework, such as a server."""

    def attribute(self, name: str, site: Site) -> Value:
        return Unknown(site)

    def assign(self, name: str, value: Value, site: Site) -> None:
        """Note that the scanned code sets an attribute."""

    def part(self, name: str, site: Site) -> Value:
        """Return the data in an attribute, for code that is not followed."""
        return None

    def may_assign(self, name: str, cause: Unknown) -> None:
        """Note that code which is not followed may set an attribute."""

    def escape(self, cause: Unknown) -> None:
        """Note that code which the scanner does not follow may change it."""

    def copied(self, site: Site, *, is_deep: bool) -> Value:
        """Return what stands for a copy of it."""
        return self


def namespace(owner: Instance | Class | Function | Module) -> Keywords:
    return owner.scope.names if isinstance(owner, Module) else owner.attrs


def origin(value: Value) -> Value:
    """Return `X` for `X[...]`."""
    return origin(value.base) if isinstance(value, Subscript) else value


def alternatives(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Unknown) and value.options else (value,)


def either(values: Sequence[Value], site: Site) -> Value:
    """Return the value if these are all the same, or else an `Unknown` that has them as its options."""
    options = [option for value in values for option in alternatives(value)]
    step_cost.visited(len(options))
    distinct = list(dict(zip(map(_identity, options), options, strict=True)).values())
    if len(distinct) > MAX_OPTIONS:
        distinct[MAX_OPTIONS - 1 :] = [Unknown(site)]
    if len(distinct) == 1 and not any(isinstance(value, Unknown) for value in values):
        return distinct[0]
    given = any(isinstance(value, Unknown) and value.given for value in values)
    return Unknown(site, CONDITIONAL, tuple(distinct), given)


def one_of(values: Sequence[Value], cause: Value, site: Site) -> Unknown:
    """Return an `Unknown` that has these values as its options, and the place and reason of `cause`."""
    blamed = as_unknown(cause, site)
    return Unknown(blamed.site, blamed.reason, alternatives(either(values, site)) if values else (), blamed.given)


def same(one: Value, other: Value) -> bool:
    return one is other or _identity(one) == _identity(other)


def _identity(value: Value) -> object:
    return (type(value), value) if type(value) in _COMPARED_BY_VALUE else id(value)


def as_unknown(value: Value, site: Site) -> Unknown:
    """Return an `Unknown` for something computed from `value`, whose message points at `value` as the cause."""
    if isinstance(value, Unknown):
        return Unknown(value.site, value.reason, given=value.given)
    if isinstance(value, External):
        return Unknown(site, f"needs `{value.name}`, which is outside the scanned files")
    if isinstance(value, Call):
        return Unknown(value.site, given=any(isinstance(arg, Unknown) and arg.given for arg in value.args))
    return Unknown(site)


def gap_in(container: Collection[Any]) -> Gap | None:
    """Return what makes a container's length or keys uncertain."""
    items = [*container, *container.values()] if isinstance(container, dict) else container
    step_cost.scanned(len(items))
    if _GAPS.isdisjoint(map(type, items)):
        return None
    step_cost.copied(len(items))
    return next(item for item in items if isinstance(item, Gap))


def gap(cause: Value, site: Site, options: tuple[Value, ...] = ()) -> Gap:
    step_cost.visited(2)
    blamed = as_unknown(cause, site)
    return Gap(blamed.site, blamed.reason, options, blamed.given)


def maybe(item: Value, cause: Value, site: Site) -> Gap:
    """Return an item or entry that may be absent."""
    return item if type(item) is Gap else gap(cause, site, item.options if isinstance(item, Gap) else (item,))


def without_repeats(items: list[Value]) -> list[Value]:
    """Drop each `Gap` that says the same as an earlier one. Otherwise, every branch could double a list's length."""
    step_cost.copied(4 * len(items))
    keys = ((each.given, *map(id, each.options)) if type(each) is Gap else index for index, each in enumerate(items))
    return list(dict(zip(keys, items, strict=True)).values())


def force(value: Value) -> Value:
    return value.compute() if isinstance(value, Deferred) else value
