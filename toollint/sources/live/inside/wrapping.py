"""Put a step in front of a built-in operation: by its audit event, or else by wrapping its function."""

import os
import sys
from collections.abc import Callable
from typing import Any

_listeners: dict[str, list[Callable[..., None]]] = {}


def listen(event: str, listener: Callable[..., None]) -> None:
    """Call the listener with the arguments of each such audit event."""
    if not _listeners:
        sys.addaudithook(_on_event)  # One hook for all, since even `id()` raises an event.
    _listeners.setdefault(event, []).append(listener)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(*arguments)


class _Wrapper:
    """An object, since a function that is stored on a class, as pathlib does, would become a method."""

    def __init__(self, plain: Any, around: Callable[..., Any], module: str) -> None:
        self.__wrapped__, self._around = plain, around
        self.__name__ = self.__qualname__ = plain.__name__
        self.__module__, self.__doc__ = module, plain.__doc__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._around(self.__wrapped__, *arguments, **options)

    def __reduce__(self) -> str:
        return str(self.__name__)


def wrap(name: str, around: Callable[..., Any], module: Any = os) -> None:
    """Make `module.NAME(...)` call `around(plain, ...)`."""
    plain = getattr(module, name)
    wrapper = _Wrapper(plain, around, module.__name__)
    setattr(module, name, wrapper)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if plain in supported:
            supported.add(wrapper)
    # Python 3.10's pathlib keeps its own references, and a .pth file may have imported it already.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    if getattr(accessor, name, None) is plain:
        setattr(accessor, name, wrapper)
