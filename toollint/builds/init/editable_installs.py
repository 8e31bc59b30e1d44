"""An editable install writes the contract among the sources. Keep it out of git, and have uv write it afresh."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import tomlkit
from pathspec import GitIgnoreSpec

from toollint.builds.init.toml_file import TomlFile
from toollint.builds.shipment import Shipment
from toollint.core.files import decode, read_bytes, shown_path
from toollint.core.workspace import workspace_of
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME

_UV_DEFAULTS = ({"file": "pyproject.toml"}, {"file": "setup.py"}, {"file": "setup.cfg"}, {"dir": "src"})
"""Setting `cache-keys` replaces these, so they are repeated where the project has them."""
_OTHER_LOCKS = ("poetry.lock", "pdm.lock", "Pipfile.lock")


def contract_location(shipment: Shipment, path: str) -> Path | None:
    """Return where the contract with this path in the wheel lies among the sources."""
    folder = PurePosixPath(path).parent
    for file in shipment.files.values():
        inside = PurePosixPath(file.path)
        if inside.is_relative_to(folder):
            home = file.location.parents[len(inside.relative_to(folder).parts) - 1]
            return home / PurePosixPath(path).name if home.is_relative_to(shipment.root) else None
    return None


def gitignore_with(root: Path, contract: Path) -> tuple[Path, str, bytes] | None:
    """Return the file to change, the line and its new bytes, or None if there is nothing to add.

    hatchling reads only the nearest `.gitignore`, so a new one below another would change what a build ships.
    """
    folders = [root, *root.parents]
    repository = next((each for each in folders if os.path.lexists(each / ".git")), None)
    reach = folders[: folders.index(repository) + 1] if repository else folders
    present = [each / ".gitignore" for each in reach if (each / ".gitignore").is_file()]
    workspace = workspace_of(root)[0]
    file = present[0] if present else (workspace if workspace in reach else root) / ".gitignore"
    if not file.is_relative_to(repository or workspace):
        return None
    for each in present:
        lines = decode(read_bytes(each), shown_path(each), "latin-1").split("\n")
        if GitIgnoreSpec.from_lines(lines).match_file(contract.relative_to(each.parent)):
            return None
    data = read_bytes(file) if present else b""
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    line = "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", contract.relative_to(file.parent).as_posix())
    gap = newline if data and not data.endswith(b"\n") else b""
    return file, line, data + gap + os.fsencode(line) + newline


def add_cache_keys(pyproject: TomlFile, shipment: Shipment) -> bool:
    """Name the contract's inputs in `tool.uv.cache-keys`, and tell whether any was missing."""
    root, present = shipment.root, pyproject.get("tool", "uv", "cache-keys")
    if not _takes_uv_settings(pyproject, root) or not isinstance(present, list | None):
        return False
    known = [each.get("file") if isinstance(each, dict) else each for each in present or ()]
    added = [{"file": each} for each in dict.fromkeys(_inputs(shipment)) if each not in known]
    if present is None:
        kept = [each for each in _UV_DEFAULTS if root.joinpath(*each.values()).exists() or each is _UV_DEFAULTS[0]]
        array = tomlkit.array()
        array.extend([*kept, *added])
        pyproject.add_table(["tool", "uv"], {"cache-keys": array.multiline(True)})
    else:
        for each in added:
            pyproject.set_item(["tool", "uv", "cache-keys"], None, each)
    return bool(added)


def _takes_uv_settings(pyproject: TomlFile, root: Path) -> bool:
    """uv reads only the nearest settings, so a new `[tool.uv]` must not hide others, or be hidden by `uv.toml`."""
    if (root / "uv.toml").exists():
        return False
    if pyproject.has_table("tool", "uv") or workspace_of(root)[0] != root:
        return True
    if any((root / name).exists() for name in _OTHER_LOCKS):
        return False
    outer = (each / "pyproject.toml" for each in root.parents)
    return not any(
        each.with_name("uv.toml").exists() or (each.is_file() and b"[tool.uv" in read_bytes(each)) for each in outer
    )


def _inputs(shipment: Shipment) -> Iterator[str]:
    """The patterns start at each package, so that uv does not search a virtual environment."""
    for file in shipment.files.values():
        if file.path.endswith(".py") and file.location.is_relative_to(shipment.root):
            parts, depth = file.location.relative_to(shipment.root).parts, file.path.count("/")
            yield "/".join([*parts[: len(parts) - depth], "**/*.py"] if depth else parts)
    yield from ("tools/*.json", CAPTURE_NAME)
