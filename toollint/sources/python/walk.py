"""List the Python files below a folder that can hold a product's tools."""

import os
import re
from collections import deque
from collections.abc import Callable
from pathlib import Path

from toollint.core.errors import InputError
from toollint.core.files import shown_path

_NEVER_SOURCE = {"__pycache__", "__pypackages__", "node_modules", "site-packages", "tests"}
_SOURCE_ONLY_IN_A_PACKAGE = {"test", "build", "_build", "dist", "env", "venv"}
_TEST_NAME = re.compile(r"test_.*\.py|.*_test\.py|tests\.py")
_TEST_CODE = re.compile(
    rb"^(?:(?:from|import) (?:pytest|unittest)\b|class Test\w*:)|(?:\A|\n\r?\n)(?:async )?def test_", re.MULTILINE
)


def is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")  # noqa: PTH113 - Path.is_file raises in an unreadable folder.


def is_test_file(name: str, read: Callable[[], bytes], *, in_package: bool) -> bool:
    """Tell whether a file holds tests. In a package the name is not enough: `test_plans.py` may hold tools."""
    name = name.lower()
    if name == "conftest.py":
        return True
    if not _TEST_NAME.fullmatch(name):
        return False
    try:
        return not in_package or bool(_TEST_CODE.search(read()))
    except OSError:
        return False  # The scan reports it.


def python_files(top: Path, wanted: Callable[[Path], bool] = lambda _: True, *, complete: bool = True) -> list[Path]:
    """Return the files in sorted order, less tests, virtual environments, and hidden and build folders.

    `wanted` chooses among the files and folders directly in `top`. A folder that links make reachable by several
    routes is listed once, under its real name if that lies below `top`. A folder that cannot be listed is an error
    only if the list must be `complete`.
    """
    found = []
    seen = set(top.resolve().parents)
    pending = deque([(top, is_package(top))])
    while pending:
        folder, in_package = pending.popleft()
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        for child in _children(folder, complete):
            path = folder / child.name
            if child.name.startswith(".") or (folder is top and not wanted(path)):
                continue
            if not _is_folder(child):
                if child.name.lower().endswith(".py") and not is_test_file(
                    child.name, path.read_bytes, in_package=in_package
                ):
                    found.append(path)
            elif _holds_source(path, in_package):
                add = pending.append if child.is_symlink() else pending.appendleft
                add((path, in_package or is_package(path)))
    return sorted(found, key=lambda path: path.parts)


def _children(folder: Path, complete: bool) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as children:
            return sorted(children, key=lambda child: child.name)
    except OSError as error:
        if not complete:
            return []
        raise InputError(
            f"{shown_path(folder)}: cannot be listed ({error.strerror}), and may hold tools. "
            "Check its permissions, or name only the folder that holds your code."
        ) from error


def _is_folder(child: os.DirEntry[str]) -> bool:
    try:
        return child.is_dir()
    except OSError:  # A link to itself.
        return False


def _holds_source(folder: Path, in_package: bool) -> bool:
    name = folder.name
    if name in _NEVER_SOURCE or name.endswith((".egg-info", ".dist-info")):
        return False
    if any(os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta")):
        return False
    return name not in _SOURCE_ONLY_IN_A_PACKAGE or in_package or (name != "test" and is_package(folder))
