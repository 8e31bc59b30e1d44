"""Markers that tell the scanner what is a tool. They change nothing at run time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from types import MethodType
from typing import Any, TypeVar, overload

_Function = TypeVar("_Function", bound=Callable[..., Any])


@overload
def tool(
    func: _Function,
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    annotations: Mapping[str, object] | None = None,
    toolset: str | None = None,
) -> _Function: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    annotations: Mapping[str, object] | None = None,
    toolset: str | None = None,
) -> Callable[[_Function], _Function]: ...
def tool(
    func: _Function | None = None,
    *,
    name: str | None = None,
    description: str | None = None,
    title: str | None = None,
    annotations: Mapping[str, object] | None = None,
    toolset: str | None = None,
) -> _Function | Callable[[_Function], _Function]:
    """Mark a function as a tool, and return that same function.

    `title` is for people, `annotations` are MCP's hints, such as `readOnlyHint`, and `toolset` names its group.
    """
    given = {"name": name, "description": description, "title": title, "annotations": annotations, "toolset": toolset}

    def mark(function: _Function) -> _Function:
        # A bound method takes no attributes; the function behind it does.
        holder = function.__func__ if isinstance(function, MethodType) else function
        for option, value in given.items():
            if value is not None:
                setattr(holder, f"__toollint_{option}__", value)
        return function

    return mark if func is None else mark(func)


class Tool(ABC):
    """Base class for a tool: set `name` and `description`, and take its parameters in `run`.

    The class may also set `title`, `annotations` and `toolset`, as for `@tool`. They have no defaults here, which a
    dataclass would take for those of its own fields of these names.
    """

    name: str = ""
    description: str = ""

    @abstractmethod
    def run(self, *args: Any, **kwargs: Any) -> Any:
        """Do the tool's work."""
