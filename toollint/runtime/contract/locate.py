"""Find the contract of an installed package, without running the package."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ContractNotFound
from ..spec import Json
from .stored import EDITABLE_FOLDER, FILE_NAME, loads

if TYPE_CHECKING:
    if sys.version_info >= (3, 11):
        from importlib.resources.abc import Traversable
    else:
        from importlib.abc import Traversable


def find_contract(package: str) -> tuple[Json, Traversable]:
    """Return the checked contract of a package or lone module, and its file, given its import name."""
    spec = _find_spec(package)
    found = _own(spec) or dict(_wrapped(package, _folders(spec), set()))
    try:
        return _read_only_one(package, found)
    except ContractNotFound:
        if spares := _spare_copies(package):
            return _read_only_one(package, spares)
        raise


def _read_only_one(package: str, found: dict[str, Traversable]) -> tuple[Json, Traversable]:
    if len(found) > 1:
        raise ContractNotFound(f"{package!r} holds several contracts. Load one of: {', '.join(sorted(found))}.")
    for file in found.values():
        return loads(file.read_bytes(), str(file)), file
    parent = package
    while parent := parent.rpartition(".")[0]:
        if _own(_find_spec(parent)):
            raise ContractNotFound(f"{package!r} has no contract of its own. Load its package, {parent!r}.")
    raise ContractNotFound(
        f"{package!r} ships no {FILE_NAME}. Install a release that was built with the toollint hook. "
        "If the project is yours, run `toollint init` in it and install it again."
    )


def _find_spec(package: str) -> ModuleSpec:
    if not isinstance(package, str) or not all(part.isidentifier() for part in package.split(".")):
        raise ContractNotFound(f"{package!r} is not an import name. Name the package as `import` does: 'my_package'.")
    try:
        spec = _module_spec(package)
    except (ImportError, ValueError) as error:
        raise ContractNotFound(f"Cannot find the package {package!r} ({error}). Is it installed?") from error
    if spec is None:
        raise ContractNotFound(f"No package named {package!r} was found by {sys.executable}. Is it installed?")
    return spec


def _own(spec: ModuleSpec) -> dict[str, Traversable]:
    if spec.submodule_search_locations is not None:
        files = [folder / FILE_NAME for folder in _folders(spec)]
    elif spec.has_location and spec.origin:
        name = f"{spec.name.rpartition('.')[2]}.{FILE_NAME}"
        files = [folder / name for folder in _open_folder(str(Path(spec.origin).parent))]
    else:
        files = []
    return next(({spec.name: file} for file in files if file.is_file()), {})


def _folders(spec: ModuleSpec) -> list[Traversable]:
    if spec.submodule_search_locations is None:
        return []
    if spec.origin is not None:
        if type(spec.loader) is SourceFileLoader:  # A plain folder needs no importlib.resources, a slow import.
            return [Path(spec.origin).parent]
        from importlib.resources import files

        return [files(importlib.util.module_from_spec(spec))]
    # importlib.resources refuses a namespace package if one of its portions is zipped or editable.
    return [folder for location in spec.submodule_search_locations for folder in _open_folder(location)]


def _open_folder(location: str) -> list[Traversable]:
    if Path(location).is_dir():
        return [Path(location)]
    import zipfile
    import zipimport

    try:
        importer = zipimport.zipimporter(location)
    except zipimport.ZipImportError:
        return []
    return [zipfile.Path(importer.archive, importer.prefix.replace("\\", "/"))]


def _wrapped(package: str, folders: list[Traversable], seen: set[str]) -> Iterator[tuple[str, Traversable]]:
    """Look for contracts in the subpackages of a package that only groups others, as the build does."""
    for folder in folders:
        children = _unseen_children(folder, seen)
        if any(child.name.endswith(".py") and child.name != "__init__.py" for child in children):
            continue
        for child in children:
            if not (child.name.isidentifier() and child.is_dir()):
                continue
            # A folder that holds only data is no subpackage, whatever its files are called.
            if (child / FILE_NAME).is_file() and _has_code(child, set()):
                yield f"{package}.{child.name}", child / FILE_NAME
            else:
                yield from _wrapped(f"{package}.{child.name}", [child], seen)


def _has_code(folder: Traversable, seen: set[str]) -> bool:
    children = _unseen_children(folder, seen)
    return any(_has_code(child, seen) if child.is_dir() else child.name.endswith(".py") for child in children)


def _unseen_children(folder: Traversable, seen: set[str]) -> list[Traversable]:
    """List a folder only once, however many symbolic links lead back to it."""
    location = str(folder.resolve() if isinstance(folder, Path) else folder)
    children = [] if location in seen else list(folder.iterdir())
    seen.add(location)
    return children


def _spare_copies(package: str) -> dict[str, Traversable]:
    """Look in the metadata of editable installs, which outlives a cleaned or read-only source tree."""
    *parents, name = package.split(".")
    found: dict[str, Traversable] = {}
    for entry in sys.path:
        for store in Path(entry).glob(f"*.dist-info/extra_metadata/{EDITABLE_FOLDER}"):
            folder = store.joinpath(*parents)
            for file in (*folder.glob(f"{name}.{FILE_NAME}"), *folder.glob(f"{name}/**/{FILE_NAME}")):
                owner = file.relative_to(store).as_posix()[: -len(FILE_NAME) - 1]
                found.setdefault(owner.replace("/", "."), file)
    return found


def _module_spec(name: str) -> ModuleSpec | None:
    """Find a module as `importlib.util.find_spec` does, but without importing the parents of a dotted name."""
    parent_name = name.rpartition(".")[0]
    if not parent_name or parent_name in sys.modules:
        return importlib.util.find_spec(name)
    parent = _module_spec(parent_name)
    if parent is None or parent.submodule_search_locations is None:
        return None
    locations = list(parent.submodule_search_locations)
    for finder in sys.meta_path:
        # PathFinder looks for a namespace package's parent in sys.modules.
        spec = _find_in(name, locations) if finder is PathFinder else finder.find_spec(name, locations)
        if spec is not None:
            return spec
    return importlib.util.find_spec(name) if _extends_its_path(parent) else None


def _find_in(name: str, locations: list[str]) -> ModuleSpec | None:
    import pkgutil

    portions: list[str] = []
    for finder in filter(None, map(pkgutil.get_importer, locations)):
        if spec := finder.find_spec(name):
            if spec.loader is not None:
                return spec
            portions += spec.submodule_search_locations or []
    if not portions:
        return None
    namespace = ModuleSpec(name, None, is_package=True)
    namespace.submodule_search_locations = portions
    return namespace


def _extends_its_path(package: ModuleSpec) -> bool:
    """Tell an old-style namespace package, whose other portions are known only once it has run."""
    get_source = getattr(package.loader, "get_source", None)
    source = (get_source(package.name) if get_source else None) or ""
    return "__path__" in source or "declare_namespace" in source
