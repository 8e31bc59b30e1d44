"""A project's uv workspace, and the settings that it inherits from the root of that."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.pyproject import read_pyproject, strings, table

_NOT_INHERITED = ("package", "baseline", "compatible-with", "capture", "eval")
"""Each names one project's own package, files or commands."""


def inherited_settings(root: Path) -> dict[str, Any]:
    """Return what a member takes from the root's `[tool.toollint]`. An sdist has left its workspace, and records it."""
    if (root / "PKG-INFO").is_file():
        with suppress(OSError, ValueError, RecursionError):
            return table(json.loads((root / "toollint-sdist.json").read_bytes()), "inherited")
    workspace, _ = workspace_of(root)
    settings = table(read_pyproject(workspace), "tool", "toollint") if workspace != root.resolve() else {}
    return {key: value for key, value in settings.items() if key not in _NOT_INHERITED}


def workspace_of(root: Path) -> tuple[Path, list[Path]]:
    """Return the root and the members of a project's uv workspace. A project in none is a workspace of one."""
    root = root.resolve()
    for folder in (root, *root.parents):
        try:
            workspace = table(read_pyproject(folder), "tool", "uv", "workspace")
        except InputError:
            continue  # A damaged file further up is no fault of this project.
        if workspace:
            listed, excluded = (
                {each.resolve() for pattern in strings(workspace.get(key)) for each in _folders(folder, pattern)}
                for key in ("members", "exclude")
            )
            members = sorted({folder, *listed - excluded})
            return (folder, members) if root in members else (root, [root])
    return root, [root]


def _folders(parent: Path, pattern: str) -> Iterable[Path]:
    path = Path(pattern)
    return [parent / path] if path.is_absolute() or not path.parts else parent.glob(pattern)
