"""What a lister is handed, and what it fills in."""

import functools
import inspect
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import asyncio

Json = dict[str, Any]


class NotListable(ValueError):
    """A value holds no tools that can be described. The message is a clause that starts with "it"."""


class LiveTool(NamedTuple):
    tool: Json
    origin: Json | None
    keywords: Sequence[str]


class Undescribed(NamedTuple):
    name: str
    reason: str
    origin: Json | None


@dataclass
class Listing:
    tools: list[LiveTool] = field(default_factory=list)
    faults: list[Undescribed] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)
    server: str | None = None
    instructions: str | None = None
    _loop: "asyncio.AbstractEventLoop | None" = None

    def add(self, name: str, description: str | None, schema: Json | None, source: object, **extras: Any) -> None:
        text = {"description": description} if description else {}
        empty = {"type": "object", "properties": {}}
        self.add_entry({"name": name, **text, "inputSchema": empty if schema is None else schema, **extras}, source)

    def add_entry(self, tool: Json, source: object = None, keywords: Sequence[str] = ()) -> None:
        """Add an entry in MCP's shape. `source` is the function or the tool object that defines it."""
        try:
            self.tools.append(LiveTool(json.loads(json.dumps(tool, allow_nan=False)), origin_of(source), keywords))
        except (TypeError, ValueError) as error:
            reason = f"it holds a value that JSON cannot express ({error})"
            self.faults.append(Undescribed(str(tool["name"]), reason, origin_of(source)))

    def wait(self, result: Any) -> Any:
        """Await on one loop, since what an async factory made may be tied to the loop that it ran on."""
        if not inspect.isawaitable(result):
            return result
        if self._loop is None:
            import asyncio

            self._loop = asyncio.new_event_loop()
        return self._loop.run_until_complete(result)

    def close(self) -> None:
        if self._loop:
            self._loop.close()


Reader = Callable[[Any, Listing], Any]
"""Adds what it can describe to the listing, and may return members that are still to be listed."""


@dataclass(frozen=True)
class Lister:
    """One framework's classes, each as `MODULE:CLASS`, where the class is defined in or under that module."""

    kind: str
    """The scanner's name for the framework."""
    tools: Mapping[str, Reader] = field(default_factory=dict)
    toolsets: Mapping[str, Reader] = field(default_factory=dict)
    agents: Mapping[str, Reader] = field(default_factory=dict)
    servers: Mapping[str, Reader] = field(default_factory=dict)


def is_class(cls: type, key: str) -> bool:
    module, _, name = key.partition(":")
    return cls.__name__ == name and f"{cls.__module__}.".startswith(f"{module}.")


def is_a(value: object, key: str) -> bool:
    return any(is_class(base, key) for base in type(value).__mro__)


def comes_from(value: object, package: str) -> bool:
    """Tell a framework's built-in function or tool object from one that its user wrote."""
    owner = value if inspect.isroutine(value) else type(value)
    return f"{getattr(owner, '__module__', '')}.".startswith(f"{package}.")


def leave_out(value: object, listing: Listing) -> None:
    """Read a tool that the framework or the provider defines, which is no part of a project's contract."""


def needs_no_arguments(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind()
    except (TypeError, ValueError):
        return False
    return True


def innermost(function: Any) -> Any:
    """Return the function inside any `partial`, bound method or `functools.wraps`."""
    while isinstance(function := inspect.unwrap(function), functools.partial) or inspect.ismethod(function):
        function = function.func if isinstance(function, functools.partial) else function.__func__
    return function


def origin_of(source: object) -> Json | None:
    """Place a function, or a tool object or class. A class is placed at its method, to spare reading its source."""
    if source is None:
        return None
    if inspect.isroutine(source) or isinstance(source, functools.partial):
        owner = innermost(source)
        code = getattr(owner, "__code__", None)
        file = code and code.co_filename
    else:
        owner = source if isinstance(source, type) else type(source)
        methods = (vars(owner).get(name) for name in ("run", "_run", "forward", "__call__", "__init__"))
        code = next((innermost(each).__code__ for each in methods if inspect.isfunction(innermost(each))), None)
        file = getattr(sys.modules.get(owner.__module__), "__file__", None)
    if not file or not Path(file).is_file():
        return None
    line = code.co_firstlineno if code and code.co_filename == file else None
    return {"file": str(Path(file).absolute()), "line": line, "qualname": owner.__qualname__}


def summary(error: BaseException) -> str:
    """Say in one line what went wrong, looking inside the groups that async code wraps errors in."""
    while isinstance(inner := getattr(error, "exceptions", None), tuple) and inner:
        error = inner[0]
    first_line = str(error).strip().partition("\n")[0].rstrip(".")
    if isinstance(error, NotListable):
        return first_line
    return f"{type(error).__name__}: {first_line:.300}".removesuffix(": ")
