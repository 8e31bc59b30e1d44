"""Import the local distributions from their folders, laid out as their wheels would be."""

import csv
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

from .recorder import Recorder


class TreeFinder:
    def __init__(self, plan: dict[str, Any], recorder: Recorder) -> None:
        self._modules: dict[str, str] = plan["modules"]
        self._folders: dict[str, list[str]] = plan["folders"]
        self._import_roots: list[str] = plan["import_roots"]
        self._recorder = recorder
        self._editable_finders = tuple(f"__editable___{name}_" for name in plan["distributions"])
        self._installed = _installed_files(plan["distributions"], plan["scratch"])
        self._installed_names = {name.partition("/")[0].partition(".")[0] for name in self._installed.values()}

    def install(self) -> None:
        others = [
            each for each in sys.meta_path if not getattr(each, "__module__", "").startswith(self._editable_finders)
        ]
        sys.meta_path[:] = [self, *others, _MissFinder(self._import_roots, self._recorder)]
        sys.path += [root for root in self._import_roots if root not in sys.path]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self._modules:
            spec = spec_from_file_location(name, self._modules[name])
            if spec and spec.submodule_search_locations is not None:
                spec.submodule_search_locations = list(self._folders[name])
            return spec
        if name in self._folders:
            return self._namespace(name, path)
        if name.partition(".")[0] in self._installed_names:
            return self._past_installed_copy(name, path)
        return None

    def _namespace(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Join the project's portions of a package that has no `__init__.py` to other distributions' portions."""
        found = PathFinder.find_spec(name, path)
        is_foreign = found and found.origin and found.origin not in self._installed
        if found and is_foreign and found.submodule_search_locations is None:
            return None  # A module wins over a folder of data with the same name.
        others = list(found.submodule_search_locations or ()) if found else []
        portions = list(dict.fromkeys([*self._folders[name], *others]))
        if found and is_foreign:
            found.submodule_search_locations = portions
            return found
        spec = ModuleSpec(name, None, is_package=True)
        # importlib.resources accepts no other type for a namespace's path.
        namespace_path = import_module("importlib._bootstrap_external")._NamespacePath
        spec.submodule_search_locations = namespace_path(name, portions, self._namespace)
        return spec

    def _past_installed_copy(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Do not let an older install supply a module that the working tree no longer has."""
        found = PathFinder.find_spec(name, path)
        if not found or found.origin not in self._installed:
            return None
        if path is None and (own := PathFinder.find_spec(name, self._import_roots)):
            return own
        _note_miss(self._recorder, name, path or self._import_roots)
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)


class _MissFinder:
    """The last finder, which is only asked for modules that do not exist."""

    def __init__(self, import_roots: list[str], recorder: Recorder) -> None:
        self._import_roots = import_roots
        self._recorder = recorder

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        if path is not None:
            _note_miss(self._recorder, name, path)
            return
        # Libraries try many optional imports, so a top-level one counts only if the project asked for it.
        frame = sys._getframe(1)
        while frame.f_back and str(frame.f_globals.get("__name__")).startswith(("importlib", "_frozen_importlib")):
            frame = frame.f_back
        if self._recorder.project_path(frame.f_code.co_filename):
            _note_miss(self._recorder, name, self._import_roots)


def _note_miss(recorder: Recorder, name: str, folders: Sequence[str]) -> None:
    for folder in folders:
        if found := recorder.project_path(os.path.join(folder, name.rpartition(".")[2])):
            recorder.note("probed", found)
            recorder.note("probed", f"{found}.py")


def _installed_files(distributions: list[str], scratch: str) -> dict[str, str]:
    """Map each module file of the installed copies to its name in their `RECORD`."""
    files = {}
    for folder in sys.path:
        if folder.startswith(scratch) or not os.path.isdir(folder):
            continue
        for entry in os.listdir(folder):
            if entry.endswith(".dist-info") and entry.partition("-")[0].lower().replace(".", "_") in distributions:
                record = os.path.join(folder, entry, "RECORD")
                if os.path.isfile(record):
                    with open(record, encoding="utf-8", newline="") as stream:
                        names = [row[0] for row in csv.reader(stream) if row and row[0].endswith(".py")]
                    files.update({os.path.normpath(os.path.join(folder, name)): name for name in names})
    return files
