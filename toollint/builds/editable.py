"""The contract of an editable install, with the record by which `load` tells that its sources have changed."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from toollint.builds.placement import PlacementError, ensure_replaceable
from toollint.builds.shipment import Shipment
from toollint.core.catalog import Entry
from toollint.core.errors import InputError
from toollint.core.files import shown_path, write_atomically
from toollint.core.report import LintReport
from toollint.runtime.contract import stored
from toollint.runtime.contract.editable import WatchedFile, digest, sources_in
from toollint.runtime.contract.outline import Part
from toollint.runtime.spec import Json
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME
from toollint.sources.python.tools_folder import tools_folder_files

_GAPS = ("unresolved", "refused_signature", "stale_capture", "stray_file")


class EditableContract:
    def __init__(self, shipment: Shipment, path: str, draft: bytes, report: LintReport) -> None:
        self._root, self._home = shipment.root, _beside_sources(shipment, path)
        self._document = json.loads(draft)
        self._record = _record(shipment, report, self._document)

    def write_beside_sources(self) -> None:
        """Write the copy that `load` prefers. It holds no absolute path, so it may move with the project."""
        if (home := self._home) is None:
            raise InputError("No package in the source tree can hold the contract. Install the project again.")
        try:
            if home.exists():
                ensure_replaceable(home, str(home))
        except (OSError, PlacementError) as error:
            raise InputError(str(error)) from error
        record = {**self._record, "home": _relative(home, self._root)}
        data = self._with({"root": _relative(self._root, home.parent), **record})
        if not home.exists() or home.read_bytes() != data:
            write_atomically(home, data)
        self._record = record

    def spare(self) -> bytes:
        """Return a copy that can be kept anywhere."""
        return self._with({"root": str(self._root.absolute()), **self._record})

    def _with(self, record: Json) -> bytes:
        return stored.dumps({**self._document, "scan": {**self._document["scan"], "editable": record}}).encode()


def _beside_sources(shipment: Shipment, path: str) -> Path | None:
    """Map a path in the wheel to the source tree, by way of the nearest module."""
    owner = path[: -len(stored.FILE_NAME) - 1]
    sources = {name: file.origin or file.location for name, file in shipment.files.items()}
    sources = {name: file for name, file in sources.items() if file.is_absolute() and file.is_file()}
    if module := sources.get(f"{owner}.py"):
        return module.with_name(Path(path).name)
    depths = {name: name.count("/") for name in sources if name.startswith(f"{owner}/")}
    nearest = min(depths, key=lambda name: (depths[name], not name.endswith("/__init__.py")), default=None)
    if nearest is None:
        return None
    return sources[nearest].parents[depths[nearest] - path.count("/")] / stored.FILE_NAME


def _record(shipment: Shipment, report: LintReport, document: Json) -> Json:
    root = shipment.root
    shipped = {path: file.origin or file.location for path, file in shipment.files.items() if path.endswith(".py")}
    modules = {path: file for path, file in shipped.items() if file.is_relative_to(root) and file.is_file()}
    traced = document["scan"].get("capture", {}).get("fingerprint", {}).get("inputs", ())
    others = [*tools_folder_files(root), *(root / name for name in ("pyproject.toml", CAPTURE_NAME, *traced))]
    watched = {file: WatchedFile(file) for file in (*modules.values(), *others) if file.is_file()}
    parts = {file: watched[file].outline.parts() for file in modules.values()}
    by_shown = {shown_path(Path(os.path.normpath(file))): file for file in watched}
    tools: dict[Path, list[tuple[str, str]]] = defaultdict(list)
    bodies: dict[Path, set[str]] = defaultdict(set)
    for entry in report.entries:
        placed = by_shown.get(entry.place.file) if entry.place else None
        if placed and placed not in parts:
            tools[placed].append((entry.spec.name, watched[placed].meaning()))
        for file, part in _defining_parts(entry, placed, modules.get(entry.spec.file or ""), parts):
            tools[file].append((entry.spec.name, digest(part.text)))
            bodies[file].update(part.functions)
    files = {
        _relative(file, root): {
            "bytes": digest(each.data),
            "meaning": each.meaning(bodies[file]),
            "bodies": sorted(bodies[file]),
            "tools": tools[file],
        }
        for file, each in watched.items()
    }
    packages = sorted({file.parent for path, file in modules.items() if "/" in path})
    folders = [*((folder, ".py") for folder in packages), (root / "tools", ".json")]
    errors = (error for error in report.errors if error.check in _GAPS)
    return {
        "home": None,
        "gaps": [f"{error.message} {error.remedy or ''}".strip() for error in errors],
        "files": files,
        "folders": [(_relative(folder, root), suffix, sources_in(folder, suffix)) for folder, suffix in folders],
    }


def _defining_parts(
    entry: Entry, placed: Path | None, module: Path | None, parts: dict[Path, list[Part]]
) -> Iterator[tuple[Path, Part]]:
    """Yield the code at a tool's place, else the function or class that it names or stands in for."""
    line = entry.place.line if entry.place else None
    if placed in parts and placed and (here := [part for part in parts[placed] if line in part.lines]):
        yield from ((placed, part) for part in here)
    elif module and entry.spec.qualname:
        name = entry.spec.qualname.replace(".<locals>", "")
        yield from ((module, part) for part in parts[module] if part.name == name)
    else:
        yield from ((file, part) for file in parts for part in parts[file] if part.name == entry.spec.name)


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()
