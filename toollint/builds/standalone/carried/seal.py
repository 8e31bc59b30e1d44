"""Tell whether an unpacked sdist, and the wheel that is built from it, are still those that were checked."""

from __future__ import annotations

import ast
import hashlib
import json
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

FOLDER = ".toollint-sdist"
SEAL_NAME = f"{FOLDER}/seal.json"
RECORD_NAME = "toollint-sdist.json"
ORIGINALS = {"pyproject.toml": "pyproject.original.toml", "hatch.toml": "hatch.original.toml"}

_LITTER = re.compile(r"__pycache__|\.git|\.DS_Store|.*\.(?:py[co]|egg-info)")
_PROJECT_KEYS = ("name", "version", "dynamic", "requires-python", "dependencies", "optional-dependencies")
_SCRIPT_KEYS = ("scripts", "gui-scripts", "entry-points")
_TOOLS = ("toollint", "hatch", "setuptools", "uv", "flit", "poetry", "pdm")


@dataclass(frozen=True)
class Seal:
    """What an sdist held when its contract was checked. Paths are POSIX, from the project's root or the wheel's."""

    backend: str
    """The project's own backend, as `build-backend` spells it."""
    backend_path: list[str]
    requires: list[str]
    """How to get toollint-build."""
    files: dict[str, str]
    """The digest of each input."""
    settings: str | None
    """The digest of the tables that matter in pyproject.toml. None if all of it does."""
    watched: list[str]
    """Patterns of the paths at which a new file is an input."""
    generated: list[str]
    """The files that a build writes in the tree. They are compared in the wheel."""
    wheel: dict[str, str]
    """The digest of each module in the wheel, and of each data file that a capture read."""
    version_files: dict[str, list[str]]
    """The version modules in the tree, each with those of its strings that the tools show."""
    version_modules: dict[str, list[str]]
    """The same, in the wheel."""
    version: str | None
    """The package's version, if the tools may show it."""
    editable: dict[str, Any]
    """What the contract of an editable install records, so that `load` notices later edits."""

    @classmethod
    def read(cls, root: Path) -> Seal:
        return cls(**json.loads((root / SEAL_NAME).read_bytes()))

    def tree_changes(self, root: Path) -> Iterator[str]:
        for path, expected in self.files.items():
            if not (root / path).is_file():
                yield f"{path} is gone"
            elif digest(data := (root / path).read_bytes()) != expected and not self._has_same_settings(path, data):
                yield f"{path} has changed"
        for path, shown in self.version_files.items():
            if (root / path).is_file() and not is_version_module((root / path).read_bytes(), shown):
                yield f"{path} has changed"
        known = {*self.files, *self.version_files, *self.generated}
        yield from (f"{path} is new" for path in files_in(root) if path not in known and self.watches(path))

    def wheel_changes(self, wheel: Path) -> Iterator[str]:
        with zipfile.ZipFile(wheel) as archive:
            held = {path for path in archive.namelist() if not path.partition("/")[0].endswith((".dist-info", ".data"))}
            for path in sorted({*self.wheel, *self.version_modules, *(each for each in held if each.endswith(".py"))}):
                if path not in held:
                    yield f"the wheel lacks {path}"
                elif path in self.version_modules:
                    if not is_version_module(archive.read(path), self.version_modules[path]):
                        yield f"the wheel's {path} has changed"
                elif digest(archive.read(path)) != self.wheel.get(path):
                    yield f"the wheel's {path} {'has changed' if path in self.wheel else 'is new'}"
        if self.version not in (None, wheel.name.split("-")[1]):
            yield f"the version is no longer {self.version}, which the tools may show"

    def watches(self, path: str) -> bool:
        return any(re.fullmatch(pattern, path) for pattern in self.watched)

    def _has_same_settings(self, path: str, data: bytes) -> bool:
        """Before Python 3.11 there may be no TOML parser, and then any edit counts."""
        for parser in ("tomllib", "tomli") if path == "pyproject.toml" else ():
            with suppress(ImportError, ValueError):
                return settings_digest(import_module(parser).loads(data.decode())) == self.settings
        return False


def digest(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def settings_digest(pyproject: dict[str, Any]) -> str:
    project, tool = pyproject.get("project", {}), pyproject.get("tool", {})
    values = [*map(project.get, (*_PROJECT_KEYS, *_SCRIPT_KEYS)), *map(tool.get, _TOOLS)]
    return digest(json.dumps(values, sort_keys=True, default=str).encode())


def files_in(root: Path) -> Iterator[str]:
    """Yield the paths of a tree's files in a fixed order, without caches and virtual environments."""
    for folder, subfolders, names in os.walk(root):
        kept = (name for name in subfolders if not _LITTER.fullmatch(name))
        subfolders[:] = sorted(name for name in kept if not os.path.lexists(Path(folder, name, "pyvenv.cfg")))
        base = Path(folder).relative_to(root)
        yield from ((base / name).as_posix() for name in sorted(names) if not _LITTER.fullmatch(name))


def is_carried(path: str) -> bool:
    """Tell whether toollint put this in the sdist. A backend that ships the whole tree would take it along."""
    return bool({FOLDER, RECORD_NAME, *ORIGINALS.values()}.intersection(PurePosixPath(path).parts))


def is_version_module(source: bytes, shown: list[str]) -> bool:
    strings = plain_strings(source)
    return strings is not None and strings.issuperset(shown)


def plain_strings(source: bytes) -> set[str] | None:
    """Return the strings of a module that only names constants. None means that it could define or change a tool."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return None
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            modules = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
            if not set(modules) <= {"__future__", "typing"}:
                return None
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Call, ast.Raise)):
            return None
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
