"""See a project's folder or a wheel as a fingerprint does: without the files that tools and editors leave behind."""

import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Protocol

from toollint.runtime.contract import stored

_LITTER = re.compile(
    r"__pycache__|node_modules|.*\.(?:py[co]|egg-info|dist-info|sw[op])|.*~|\.DS_Store|Thumbs\.db|PKG-INFO"
    r"|\.(?:git|hg|venv|nox|tox|idea|vscode|hypothesis|toollint|pdm-build|\w+_cache|env|env\.(?:.*\.)?local)"
    r"|toollint[-.].*\.(?:json|yaml)"
)
_BUILD_FOLDERS = ("build", "dist", "_build", "venv")


class Tree(Protocol):
    def read(self, path: str) -> bytes | None:
        """Return None for anything but a file."""

    def entries(self, path: str) -> list[str]:
        """Return the sorted names in a folder. As in git, a folder that holds no file does not exist."""


def is_litter(path: str) -> bool:
    return any(map(_LITTER.fullmatch, PurePosixPath(path).parts))


def exists(tree: Tree, path: str) -> bool:
    return tree.read(path) is not None or bool(tree.entries(path))


class FolderTree:
    def __init__(self, root: Path, hidden: Collection[str] = ()) -> None:
        self._root, self._hidden = root, hidden

    def read(self, path: str) -> bytes | None:
        file = self._root / path
        return _unless_contract(path, file.read_bytes()) if path not in self._hidden and file.is_file() else None

    def entries(self, path: str) -> list[str]:
        return sorted(name for name in self._names(path) if self._holds_a_file(_child(path, name)))

    def _names(self, path: str) -> list[str]:
        names = os.listdir(self._root / path) if (self._root / path).is_dir() else []  # noqa: PTH208
        return [name for name in names if not is_litter(name) and not (path == "." and name in _BUILD_FOLDERS)]

    def _holds_a_file(self, path: str) -> bool:
        if path.endswith(stored.FILE_NAME) or path in self._hidden:
            return self.read(path) is not None
        location = self._root / path
        if location.is_symlink() or not location.is_dir():
            return True
        return any(self._holds_a_file(_child(path, name)) for name in self._names(path))


class WheelTree:
    def __init__(self, files: Mapping[str, Callable[[], bytes]]) -> None:
        self._files = files

    def read(self, path: str) -> bytes | None:
        return _unless_contract(path, self._files[path]()) if path in self._files else None

    def entries(self, path: str) -> list[str]:
        inside = (each for each in self._files if each.startswith(f"{path}/") and not is_litter(each))
        kept = (each for each in inside if not each.endswith(stored.FILE_NAME) or self.read(each) is not None)
        return sorted({each[len(path) + 1 :].partition("/")[0] for each in kept})


def _child(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def _unless_contract(path: str, data: bytes) -> bytes | None:
    """A contract is made from a capture, so it cannot also be one of its inputs."""
    try:
        return None if path.endswith(stored.FILE_NAME) and stored.is_contract(json.loads(data)) else data
    except (ValueError, RecursionError):
        return data
