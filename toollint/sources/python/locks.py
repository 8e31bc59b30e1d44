"""The versions that a project's lock file pins."""

from collections.abc import Iterable
from pathlib import Path

from toollint.core.pyproject import items, read_pyproject, read_toml, requirement_name, strings, table

_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")


def locked_versions(root: Path) -> dict[str, str]:
    path = next((root / name for name in _LOCK_FILES if (root / name).is_file()), None) or _workspace_lock(root)
    if path is None:
        return {}
    from packaging.version import InvalidVersion, Version  # Slow to import.

    lock = read_toml(path, "Write it again with the tool that made it.")
    newest: dict[str, Version] = {}
    for package in map(table, items(lock.get("package", lock.get("packages")))):
        try:
            version = Version(str(package.get("version")))
        except InvalidVersion:
            continue  # A dependency on a local folder has no version.
        # A lock can hold one version for each range of Pythons.
        name = requirement_name(str(package.get("name")))
        newest[name] = max(version, newest.get(name, version))
    return {name: str(version) for name, version in newest.items()}


def _workspace_lock(root: Path) -> Path | None:
    """Return the lock file of the uv workspace that this project is a member of."""
    root = root.resolve()
    for parent in root.parents:
        if (parent / "uv.lock").is_file():
            workspace = table(read_pyproject(parent), "tool", "uv", "workspace")
            members, excluded = (
                {folder for pattern in strings(workspace.get(key)) for folder in _folders(parent, pattern)}
                for key in ("members", "exclude")
            )
            return parent / "uv.lock" if root in members - excluded else None
    return None


def _folders(parent: Path, pattern: str) -> Iterable[Path]:
    path = Path(pattern)
    return [parent / path] if path.is_absolute() or not path.parts else parent.glob(pattern)
