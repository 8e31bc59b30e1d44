"""Find an installed package by its import name or its distribution's name, without importing any of it."""

import importlib.metadata
import importlib.util
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from toollint.core.config import Settings
from toollint.core.errors import InputError
from toollint.core.pyproject import requirement_name
from toollint.scanner import Requirements, SourceFile
from toollint.sources.lists.stored_contract import read_contracts
from toollint.sources.python.layout import enclosing_project, select_path, select_project
from toollint.sources.python.scripts import scripts_in
from toollint.sources.python.source import read_project, read_python_path, scan_selection
from toollint.sources.reader import SourceArgument, SourceContents
from toollint.sources.wheel import read_shipped


def read_installed(source: SourceArgument) -> SourceContents | None:
    """Return the package's contract if it ships one, else a scan of its code, or None if it is not installed.

    An editable install is read from its project, since its contract goes stale with the next edit.
    """
    name = source.text
    try:
        if locations := _locations(name):
            return _read_import(name, locations)
        return _read_distribution(importlib.metadata.distribution(name))
    except importlib.metadata.PackageNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{name}: cannot read its installed files ({error}). Reinstall it.") from error


def _locations(name: str) -> list[Path]:
    """Return the folders of a package or the file of a module. `find_spec` would import a dotted name's parents."""
    top, *rest = name.split(".")
    if not all(part.isidentifier() for part in (top, *rest)) or top in sys.stdlib_module_names:
        return []
    spec = importlib.util.find_spec(top) if top != "__main__" else None
    if spec is None:
        return []
    paths = [Path(found) for found in spec.submodule_search_locations or [spec.origin or ""] if found]
    for part in rest:
        paths = [path / child for path in paths for child in (part, f"{part}.py")]
    return [path for path in paths if path.is_dir() or (path.suffix == ".py" and path.is_file())]


def _read_import(name: str, locations: Sequence[Path]) -> SourceContents:
    if len(locations) > 1:
        places = ", ".join(map(str, locations))
        raise InputError(f"{name}: a namespace package spread over {places}. Name one of its subpackages.")
    [path] = locations
    root = path.parents[name.count(".")]
    project = enclosing_project(path)
    if project and root in (project, project / "src"):
        whole = len(select_path(path).chosen) == len(select_project(project).files)
        return read_project(project) if whole else read_python_path(path)
    candidates = sorted(path.rglob("*tools.json")) if path.is_dir() else path.parent.glob(f"{path.stem}.tools.json")
    if resolved := read_contracts(_file(found.relative_to(root).as_posix(), found) for found in candidates):
        return resolved
    selection = select_path(path, import_root=root)
    first = selection.chosen[0].path if selection.chosen else ""
    owners = (
        found
        for found in importlib.metadata.distributions(path=[str(root)])
        if f"\n{first}," in "\n" + (found.read_text("RECORD") or "")
    )
    return SourceContents(scan_selection(selection, Settings(), _requirements(next(owners, None))))


def _read_distribution(distribution: importlib.metadata.Distribution) -> SourceContents:
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        project = Path(url2pathname(urlsplit(origin["url"]).path))
        if not project.is_dir():
            raise InputError(f"{distribution.name}: installed as editable from {project}, which is gone. Reinstall it.")
        return read_project(project)
    if distribution.files is None:
        raise InputError(f"{distribution.name}: its installer listed no files. Give the package's import name instead.")
    paths = sorted((path for path in distribution.files if ".." not in path.parts), key=lambda path: path.parts)
    files = [_file(path.as_posix(), Path(str(distribution.locate_file(path)))) for path in paths]
    return read_shipped(files, _requirements(distribution))


def _file(import_path: str, path: Path) -> SourceFile:
    return SourceFile(import_path, path.as_posix(), path.read_bytes)


def _requirements(distribution: importlib.metadata.Distribution | None) -> Requirements:
    """What is installed beside the package is what it will run with, so that serves as its lock file."""
    declared = tuple(distribution.requires or ()) if distribution else ()
    locked: dict[str, str] = {}
    for name in map(requirement_name, declared):
        for installed in importlib.metadata.distributions(name=name):
            locked.setdefault(name, installed.version)
    scripts = scripts_in((distribution and distribution.read_text("entry_points.txt")) or "")
    return Requirements(declared, locked, scripts=scripts)
