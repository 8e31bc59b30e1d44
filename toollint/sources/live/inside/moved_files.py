"""Show the files that a wheel moves or generates at the places where the package's code expects them."""

import builtins
import io
import os
from importlib.machinery import SourceFileLoader
from typing import Any

from .recorder import absolute
from .wrapping import wrap


def redirect_files(moved: dict[str, str]) -> None:
    """`moved` maps each expected path to the real one."""
    arrivals: dict[str | None, set[str]] = {}
    for expected in moved:
        arrivals.setdefault(os.path.dirname(expected), set()).add(os.path.basename(expected))

    def real(path: Any) -> Any:
        return moved.get(absolute(path) or "", path)

    def redirected(plain: Any, *arguments: Any, **options: Any) -> Any:
        return plain(*map(real, arguments[:1]), *arguments[1:], **options)

    def listdir(plain: Any, path: Any = None) -> Any:
        names = plain(real(path))
        return names if isinstance(path, bytes) else [*names, *sorted(arrivals.get(absolute(path), set()) - {*names})]

    for name in ("stat", "lstat", "access", "scandir", "open"):
        wrap(name, redirected)
    wrap("listdir", listdir)
    wrap("open", redirected, io)
    vars(builtins)["open"] = io.open
    loader: Any = SourceFileLoader
    plain_get_data = loader.get_data
    loader.get_data = lambda self, path: plain_get_data(self, real(path))
