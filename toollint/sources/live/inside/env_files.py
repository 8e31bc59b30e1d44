"""Hide the developer's `.env` files, which hold secrets and which a user of the wheel does not have."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from typing import Any

from .recorder import absolute
from .wrapping import listen, wrap


def is_env_file_name(name: str) -> bool:
    return name == ".env" or (name.startswith(".env.") and name.endswith(".local"))


def hide_env_files(shipped: set[str], scratch: str) -> Callable[[Any], bool]:
    """Return the test for a hidden path."""
    plain_stat = os.stat

    def is_hidden(path: Any) -> bool:
        if not isinstance(path, str | bytes | os.PathLike) or ".env" not in os.fsdecode(path):
            return False
        full = absolute(path)
        if full is None or not is_env_file_name(os.path.basename(full)) or full in shipped:
            return False
        if full.startswith(scratch + os.sep) or "site-packages" in full.split(os.sep):
            return False
        try:
            return not stat.S_ISDIR(plain_stat(full).st_mode)  # A virtual environment may be named .env.
        except OSError:
            return True

    def refuse(path: Any) -> None:
        if is_hidden(path):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))

    def status(plain: Any, path: Any, **options: Any) -> Any:
        refuse(path)
        return plain(path, **options)

    def access(plain: Any, path: Any, *arguments: Any, **options: Any) -> Any:
        return not is_hidden(path) and plain(path, *arguments, **options)

    def listdir(plain: Any, path: Any = None) -> Any:
        names = plain(path)
        folder = absolute("." if path is None else path)
        if folder is None:
            return names
        return [n for n in names if n[:4] not in (".env", b".env") or not is_hidden(f"{folder}/{os.fsdecode(n)}")]

    wrap("stat", status)
    wrap("lstat", status)
    wrap("access", access)
    wrap("listdir", listdir)
    wrap("scandir", lambda plain, path=None: _VisibleEntries(plain(path), is_hidden))
    listen("open", lambda path, *rest: refuse(path))
    return is_hidden


class _VisibleEntries:
    def __init__(self, entries: Any, is_hidden: Callable[[Any], bool]) -> None:
        self._visible = (entry for entry in entries if not is_hidden(entry.path))
        self.close = entries.close

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        return next(self._visible)

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
