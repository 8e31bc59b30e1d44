"""Put a step in front of the `os` functions that raise no audit event."""

import os
import sys
from collections.abc import Callable
from typing import Any


class _Wrapper:
    """An object, since a function that is stored on a class, as pathlib does, would become a method."""

    def __init__(self, plain: Any, around: Callable[..., Any]) -> None:
        self.__wrapped__, self._around = plain, around
        self.__name__ = self.__qualname__ = plain.__name__
        self.__module__, self.__doc__ = "os", plain.__doc__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._around(self.__wrapped__, *arguments, **options)

    def __reduce__(self) -> str:
        return str(self.__name__)


def wrap(name: str, around: Callable[..., Any]) -> None:
    """Make `os.NAME(...)` call `around(plain, ...)`."""
    plain = getattr(os, name)
    wrapper = _Wrapper(plain, around)
    setattr(os, name, wrapper)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if plain in supported:
            supported.add(wrapper)
    # Python 3.10's pathlib keeps its own references, and a .pth file may have imported it already.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    if getattr(accessor, name, None) is plain:
        setattr(accessor, name, wrapper)
