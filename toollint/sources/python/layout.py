"""Work out which files a Python path stands for, and the name that each is imported by."""

import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from toollint.core.files import strip_bom
from toollint.scanner.inputs import SourceFile
from toollint.sources.python.walk import is_package, python_files

MAX_SEARCHED_BYTES = 64 * 2**20
"""Files up to this size are searched as text, which can show that one too large to parse holds no tools."""
_Read = Callable[[str], bytes]
"""Reads a file. It takes a `str`, which is far cheaper than a `Path` to hash and to open."""
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_IMPORT_ROOTS = {"src", "lib", "python"}
_NOT_PACKAGES = {
    *("doc", "docs", "example", "examples", "sample", "samples", "scripts", "benchmarks"),
    *("setup.py", "noxfile.py", "toxfile.py", "hatch_build.py", "pdm_build.py"),
}


class FileSelection(NamedTuple):
    """`chosen` are the files to take tools from. `files` adds those that they can import."""

    files: list[SourceFile]
    chosen: list[SourceFile]


def is_project(folder: Path) -> bool:
    return not is_package(folder) and any(os.path.lexists(folder / name) for name in _PROJECT_FILES)


def enclosing_project(path: Path) -> Path | None:
    """Return the nearest project folder at or above a path, as an absolute path."""
    path = _absolute(path)
    for folder in (path, *path.parents):
        if folder.name in ("site-packages", "dist-packages"):
            break
        if os.path.lexists(folder / "pyproject.toml") or is_project(folder):
            return folder
        if os.path.lexists(folder / ".git"):
            break
    return None


def select_project(root: Path) -> FileSelection:
    """Select a project's `src/` if it has one, else its packages and modules."""
    read = cache(_read)  # Finding the import root may already read every file.
    files = _described(*_project_sources(_absolute(root), read, complete=True), root, read)
    return FileSelection(files, files)


def select_path(typed: Path, import_root: Path | None = None) -> FileSelection:
    """Choose a file or a whole folder. The rest of its package or project stays available to its imports."""
    path = _absolute(typed)
    chosen = python_files(path) if path.is_dir() else [path]
    root, around = (_absolute(import_root), _package_files(path)) if import_root else _surroundings(path, chosen)
    paths = sorted({*chosen, *around}, key=lambda file: file.parts)
    files = _described(root, paths, typed, _read, settled=import_root is not None)
    wanted = set(chosen)
    return FileSelection(files, [file for file, path in zip(files, paths, strict=True) if path in wanted])


def _project_sources(project: Path, read: _Read, *, complete: bool) -> tuple[Path, list[Path]]:
    """Return a project's import root and files."""
    if not (source := project / "src").is_dir():
        files = python_files(project, lambda child: child.name not in _NOT_PACKAGES, complete=complete)
        return (project.parent if is_package(project) else project), files
    files = python_files(source, complete=complete)
    return _root_of(source, files, read), files


def _surroundings(path: Path, chosen: list[Path]) -> tuple[Path, list[Path]]:
    """Return the import root for a path, and the files that it can import."""
    project = enclosing_project(path)
    if project and project != path and path != project / "src":
        first = path.relative_to(project).parts[0]
        if first == "src" or not ((project / "src").is_dir() or first in _NOT_PACKAGES):
            root, files = _project_sources(project, _read, complete=False)
            if not set(chosen).isdisjoint(files):
                return root, files
    if top := _top_package(path):
        files = chosen if top == path else python_files(top, complete=False)
        return _root_of(top if top.name == "src" else top.parent, files, _read), files
    if path.is_dir():
        return _root_of(path, chosen, _read), chosen
    return path.parent, python_files(
        path.parent, lambda child: child.suffix.lower() == ".py" or is_package(child), complete=False
    )


def _package_files(path: Path) -> list[Path]:
    top = _top_package(path)
    return python_files(top, complete=False) if top and top != path else []


def _top_package(path: Path) -> Path | None:
    """Return the outermost package around a path. One folder without `__init__.py` does not end a package."""
    top = None
    gap = 0
    for folder in (path, *path.parents) if path.is_dir() else path.parents:
        if is_package(folder) and folder.name:
            top, gap = folder, 0
        elif (gap := gap + 1) > 1 or folder.name == "src" or is_project(folder):
            break
    return top


def _root_of(folder: Path, files: Sequence[Path], read: _Read) -> Path:
    """Return `folder`, or its parent if the code treats it as a package, as in `from src.shop import orders`."""
    relative = is_package(folder) and _imports((file for file in files if file.parent == folder), r"\.\w*", read)
    return folder.parent if relative or _imports_from(files, folder, read) else folder


def _described(
    root: Path, paths: Sequence[Path], typed: Path, read: _Read, *, settled: bool = False
) -> list[SourceFile]:
    """Give each file its import path below `root`, and its path for reports, which starts as the user's did."""
    settled = settled or root.name == "src"
    origin = _absolute(typed)

    @cache
    def root_for(folder: Path) -> tuple[Path, bool]:
        """Return the import root of a folder's files, and whether a deeper folder could be one of its own."""
        if folder == root:
            return root, not settled
        above, open_ended = root_for(folder.parent)
        if not open_ended or is_package(folder):
            return above, False
        return (folder if _is_import_root(folder, paths, read) else above), True

    @cache
    def prefixes(parent: str) -> list[str]:
        folder = Path(parent)
        shown = Path(os.path.normpath(typed / os.path.relpath(folder, origin)))
        return [(each / "_").as_posix()[:-1] for each in (folder.relative_to(root_for(folder)[0]), shown)]

    files: dict[str, SourceFile] = {}
    for path in paths:
        parent, _, name = str(path).rpartition(os.sep)
        imported, shown = (prefix + name for prefix in prefixes(parent + os.sep))
        imported = imported[:-3] + imported[-3:].lower()  # Windows imports `beds.PY` as `beds`.
        if imported in files:  # Two import roots offer this name; the file must still be scanned.
            imported = path.relative_to(root).as_posix()
        while imported in files:
            imported = f"_/{imported}"
        files[imported] = SourceFile(imported, shown, partial(read, str(path)))
    return list(files.values())


def _is_import_root(folder: Path, paths: Sequence[Path], read: _Read) -> bool:
    """Tell whether a folder without `__init__.py` only holds code, or is a namespace package."""
    if not folder.name.isidentifier():
        return True
    depth = len(folder.parts)
    inside = [path for path in paths if path.parts[:depth] == folder.parts]
    names = "|".join({re.escape(path.parts[depth].removesuffix(".py")) for path in inside})
    return (folder.name in _IMPORT_ROOTS or _imports(inside, names, read)) and not _imports_from(paths, folder, read)


def _imports_from(files: Iterable[Path], folder: Path, read: _Read) -> bool:
    if not is_package(folder) and is_package(folder / folder.name):
        return False  # The name means the package inside, as in `shop/shop/`.
    return folder.name.isidentifier() and _imports(files, folder.name, read)


def _imports(files: Iterable[Path], module: str, read: _Read) -> bool:
    """Tell whether any file imports a module whose dotted name starts with this regular expression."""
    statement = re.compile(rf"\n[ \t]*(?:from|import) +(?:{module})[\s.]".encode(errors="replace"))
    hint = re.compile(rf"(?:{module})[\s.]".encode(errors="replace"))  # A quick test that rules out most files.
    for file in files:
        try:
            data = read(str(file))
        except OSError:
            continue  # The scan reports it.
        if hint.search(data) and statement.search(b"\n" + strip_bom(data)):
            return True
    return False


def _read(path: str) -> bytes:
    status = os.stat(path)  # noqa: PTH116
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "Not a regular file")  # Reading a named pipe would never end.
    if status.st_size > MAX_SEARCHED_BYTES:
        raise OSError(0, f"it is larger than the limit of {MAX_SEARCHED_BYTES // 2**20} MiB")
    with io.FileIO(path) as file:
        data = file.read(status.st_size + 1)  # `readall` alone makes three more system calls.
        return data if len(data) == status.st_size else data + file.readall()


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - Path.resolve would follow links out of the package.
