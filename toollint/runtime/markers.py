"""Markers that tell the scanner what is a tool. They change nothing at run time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar, overload

_Function = TypeVar("_Function", bound=Callable[..., Any])


@overload
def tool(func: _Function, *, name: str | None = None, description: str | None = None) -> _Function: ...
@overload
def tool(*, name: str | None = None, description: str | None = None) -> Callable[[_Function], _Function]: ...
def tool(
    func: _Function | None = None, *, name: str | None = None, description: str | None = None
) -> _Function | Callable[[_Function], _Function]:
    """Mark a function as a tool, and return that same function."""

    def mark(function: _Function) -> _Function:
        # A bound method takes no attributes; the function behind it does.
        holder: Any = function.__func__ if isinstance(function, MethodType) else function
        if name is not None:
            holder.__toollint_name__ = name
        if description is not None:
            holder.__toollint_description__ = description
        return function

    return mark if func is None else mark(func)


class Tool(ABC):
    """Base class for a tool: set `name` and `description`, and take its parameters in `run`."""

    name: str = ""
    description: str = ""

    @abstractmethod
    def run(self, *args: Any, **kwargs: Any) -> Any:
        """Do the tool's work."""
