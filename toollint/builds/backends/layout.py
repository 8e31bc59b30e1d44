"""Work out what ships from the folder layout, for a backend that cannot be asked."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from toollint.builds.backends.wrapped import is_wrapper, wrapped_backend
from toollint.builds.shipment import Shipment, ShippedFile
from toollint.core.pyproject import items, strings, table

_NOT_SHIPPED = frozenset(
    {"benchmarks", "build", "conftest", "dist", "doc", "docs", "examples", "noxfile", "setup", "test", "tests"}
)


def guessed_shipment(root: Path, pyproject: dict[str, Any], known: list[ShippedFile] | None = None) -> Shipment:
    if known:
        return Shipment(root, known, version=lambda: _stated_version(pyproject))
    tool = table(pyproject, "tool")
    in_project = _ignore(table(tool, "poetry").get("exclude"), table(tool, "pdm", "build").get("excludes"))
    uv = table(tool, "uv", "build-backend")
    in_wheel = _ignore(uv.get("wheel-exclude"), uv.get("source-exclude"))
    tops = list(_configured(root, tool)) or _named_after_project(root, pyproject) or _all_packages(root)
    files = [
        ShippedFile(path, file)
        for base, top in tops
        for file in _walk(top)
        if not in_wheel.match_file(path := file.relative_to(base).as_posix())
        and not in_project.match_file(os.path.relpath(file, root))
    ]
    return Shipment(root, files, version=lambda: _stated_version(pyproject))


def _stated_version(pyproject: dict[str, Any]) -> str | None:
    version = table(pyproject, "project").get("version")
    # poetry-dynamic-versioning replaces the version in Poetry's table, which is then only a placeholder.
    if version is None and not table(pyproject, "tool", "poetry-dynamic-versioning").get("enable"):
        version = table(pyproject, "tool", "poetry").get("version")
    return version if isinstance(version, str) else None


def _ignore(*patterns: Any) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(line for group in patterns for line in strings(group))


def _configured(root: Path, tool: dict[str, Any]) -> Iterator[tuple[Path, Path]]:
    """Yield the import root and the path of each package that the backend's own settings name."""
    for name in strings(table(tool, "flit", "module").get("name")):
        yield from _find(name, root, root / "src")
    uv = table(tool, "uv", "build-backend")
    for name in strings(uv.get("module-name")):
        yield from _find(name, root / str(uv.get("module-root", "src")))
    for package in map(table, items(table(tool, "poetry").get("packages"))):
        if "wheel" in strings(package.get("format", "wheel")):
            base = root / str(package.get("from", ""))
            yield from ((base, top) for top in _matches(base, package.get("include")))
    pdm = table(tool, "pdm", "build")
    base = root / str(pdm.get("package-dir", "src" if (root / "src").is_dir() else ""))
    yield from ((base if top.is_relative_to(base) else root, top) for top in _matches(root, pdm.get("includes")))


def _matches(base: Path, patterns: Any) -> Iterator[Path]:
    for pattern in map(Path, strings(patterns)):
        if pattern.parts and not pattern.is_absolute():
            yield from base.glob(str(pattern))


def _named_after_project(root: Path, pyproject: dict[str, Any]) -> list[tuple[Path, Path]]:
    backend = (
        wrapped_backend(pyproject) if is_wrapper(pyproject) else table(pyproject, "build-system").get("build-backend")
    )
    if str(backend).startswith(("pdm", "setuptools")):
        return []  # These ship every package that they find.
    name = table(pyproject, "project").get("name") or table(pyproject, "tool", "poetry").get("name")
    bases = (root / "src", root, root / "python")
    return _find(re.sub(r"[-_.]+", "_", name).lower(), *bases) if isinstance(name, str) else []


def _find(module: str, *bases: Path) -> list[tuple[Path, Path]]:
    path = module.replace(".", "/")
    return [(base, top) for base in bases for top in (base / path, base / f"{path}.py") if top.exists()][:1]


def _all_packages(root: Path) -> list[tuple[Path, Path]]:
    if (root / "src").is_dir():
        return [(root / "src", root / "src")]
    children = [child for child in root.iterdir() if child.stem.isidentifier() and child.stem not in _NOT_SHIPPED]
    packages = [child for child in children if any(child.glob("__init__.py")) or any(child.glob("*/__init__.py"))]
    return [(root, top) for top in packages or [child for child in children if child.suffix == ".py"]]


def _walk(top: Path) -> Iterator[Path]:
    if top.is_file():
        yield top
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != "__pycache__"]
        yield from (Path(folder, name) for name in names)
