"""Note which of the project's files are read, which folders are listed and which paths are looked for."""

import linecache
import os
import stat
import sys
import warnings  # noqa: F401 - Without it, Python prints a warning by opening the source in the caller's name.
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from .recorder import Recorder
from .wrapping import listen, wrap

_IMPORT_SYSTEM = ("importlib._bootstrap.", "importlib._bootstrap_external.", "_frozen_importlib")
_GO_BETWEENS = (
    *("os.", "pathlib.", "genericpath.", "posixpath.", "ntpath.", "glob.", "tokenize.", "codecs.", "contextlib."),
    *("zipfile.", "importlib.resources.", "importlib.abc.", "importlib.readers.", "importlib._common."),
)
"""Modules that only touch a file because their caller asked."""
_WRAPPERS = {f"{__package__}.{name}." for name in ("files", "env_files", "moved_files", "wrapping")}
_MACHINERY = (
    f"{__package__}.",
    *_IMPORT_SYSTEM,
    *("importlib.metadata.", "importlib_metadata.", "zipimport.", "site.", "linecache.", "inspect.", "traceback."),
    *("rich.traceback.", "toollint.runtime.contract.", "toollint_runtime.contract."),
    *("toollint.runtime._", "toollint_runtime._"),
)
_SIGNATURE_READERS = ("pydantic", "griffe", "_griffe", "docstring_parser", "typeguard", "beartype", "numpydoc")
"""With the frameworks, these fetch source only for signatures and docstrings, which a fingerprint covers anyway."""
_SOURCE_GETTERS = {"getsource", "getsourcelines", "findsource", "getcomments"}


class FileWatcher:
    def __init__(self, recorder: Recorder, frameworks: list[str], is_hidden: Callable[[Any], bool]) -> None:
        self._recorder = recorder
        self._is_hidden = is_hidden
        self._signature_readers = tuple(f"{package}." for package in (__package__, *_SIGNATURE_READERS, *frameworks))
        self._stat = os.stat

    def install(self) -> None:
        handlers: dict[str, Callable[..., None]] = {
            "open": self._on_open,
            "os.listdir": self._on_list,
            "os.scandir": self._on_list,
            "os.mkdir": self._on_mkdir,
            "os.rename": self._on_rename,
            "sqlite3.connect": self._on_database,
            "import": self._on_import,
            "ctypes.dlopen": lambda name: self._on_open(name, None, os.O_RDONLY),
        }
        for event, handler in handlers.items():
            listen(event, handler)
        for name in ("stat", "lstat", "access"):
            wrap(name, self._probe)
        self._watch_source_lines()

    def _input(self, path: Any) -> str | None:
        found = self._recorder.project_path(path)
        return None if found is None or self._is_hidden(found) or _is_machinery() else found

    def _mode(self, path: str) -> int:
        try:
            return self._stat(path).st_mode
        except (OSError, ValueError):
            return 0

    def _probe(self, plain: Any, path: Any, *arguments: Any, **options: Any) -> Any:
        if found := self._input(path):
            self._recorder.note("probed", found)
        return plain(path, *arguments, **options)

    def _on_open(self, path: Any, mode: str | None, flags: int) -> None:
        if not (found := self._input(path)):
            return
        kind = self._mode(found)
        if flags & (os.O_WRONLY | os.O_TRUNC) or (flags & os.O_CREAT and not kind):
            # What is appended to a file leaves its old text to be read.
            self._recorder.note("made" if flags & os.O_TRUNC or not kind else "ensured", found)
        else:
            self._recorder.note("read" if stat.S_ISREG(kind) else "probed", found)

    def _on_list(self, path: Any) -> None:
        if isinstance(path, int):
            path = os.path.realpath(f"/proc/self/fd/{path}")
        if found := self._input("." if path is None else path):
            self._recorder.note("listed" if stat.S_ISDIR(self._mode(found)) else "probed", found)

    def _on_mkdir(self, path: Any, *rest: Any) -> None:
        if found := self._input(path):
            self._recorder.note("ensured" if self._mode(found) else "made", found)

    def _on_rename(self, source: Any, target: Any, *rest: Any) -> None:
        self._on_open(source, None, os.O_RDONLY)
        self._on_open(target, None, os.O_TRUNC)

    def _on_import(self, name: str, file: str | None, *rest: Any) -> None:
        """Only an extension module comes with its file."""
        if file and (found := self._recorder.project_path(file)):
            self._recorder.note("read", found)

    def _on_database(self, database: Any) -> None:
        database = os.fsdecode(database)
        if database.startswith("file:"):
            database = unquote(urlsplit(database).path)
        if database not in ("", ":memory:"):
            self._on_open(database, None, os.O_RDWR | os.O_CREAT)

    def _watch_source_lines(self) -> None:
        """Watch the cache and not the file, which is opened only for whoever asks first."""
        plain = linecache.getlines

        def getlines(filename: str, module_globals: dict[str, Any] | None = None) -> list[str]:
            found = self._recorder.project_path(filename)
            if found and self._wants_source() and stat.S_ISREG(self._mode(found)):
                self._recorder.note("read", found)
            return plain(filename, module_globals)

        linecache.getlines = getlines

    def _wants_source(self) -> bool:
        asked = None
        for module, frame in _callers():
            if module == "inspect.":
                asked = frame.f_code.co_name
            elif asked:
                return asked in _SOURCE_GETTERS and not module.startswith(self._signature_readers)
            elif module != "linecache.":
                return self._recorder.project_path(frame.f_code.co_filename) is not None
        return False


def _callers() -> Iterator[tuple[str, FrameType]]:
    """Yield the frames outside the wrappers, innermost first, each with its module's name and a dot."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        module = f"{frame.f_globals.get('__name__')}."
        if module not in _WRAPPERS:
            yield module, frame
        frame = frame.f_back


def _is_machinery() -> bool:
    for module, frame in _callers():
        function = frame.f_code.co_name
        if function == "realpath" and module in ("posixpath.", "ntpath."):
            return True
        if module.startswith(_IMPORT_SYSTEM) and function in ("get_data", "get_source", "_check_name_wrapper"):
            continue  # pkgutil.get_data reads through a loader.
        if not module.startswith(_GO_BETWEENS):
            return module.startswith(_MACHINERY)
    return True  # Python itself opens the script that it runs.
