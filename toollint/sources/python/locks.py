"""The versions that a project's lock file pins."""

from collections.abc import Iterable
from pathlib import Path

from toollint.core.pyproject import items, read_toml, requirement_name, table
from toollint.core.workspace import workspace_of

_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")


def locked_versions(root: Path, declared: Iterable[str]) -> dict[str, str]:
    """Return, for each package, the newest of the locked versions that the `declared` requirements admit best.

    A lock can hold several: for other Pythons, groups or workspace members. One that is out of date may hold none.
    """
    path = next((root / name for name in _LOCK_FILES if (root / name).is_file()), None) or _workspace_lock(root)
    if path is None:
        return {}
    from packaging.requirements import Requirement  # Slow to import.
    from packaging.version import InvalidVersion, Version

    wanted: dict[str, list[Requirement]] = {}
    for line in declared:
        wanted.setdefault(requirement_name(line), []).append(Requirement(line))
    lock = read_toml(path, "Write it again with the tool that made it.")
    best: dict[str, tuple[int, Version]] = {}
    for package in map(table, items(lock.get("package", lock.get("packages")))):
        try:
            version = Version(str(package.get("version")))
        except InvalidVersion:
            continue  # A dependency on a local folder has no version.
        name = requirement_name(str(package.get("name")))
        # Requirements under different markers or extras may contradict each other, so count them.
        admitting = sum(each.specifier.contains(version, prereleases=True) for each in wanted.get(name, ()))
        if admitting or name not in wanted:
            best[name] = max((admitting, version), best.get(name, (admitting, version)))
    return {name: str(version) for name, (_, version) in best.items()}


def _workspace_lock(root: Path) -> Path | None:
    """Return the lock file of the uv workspace that this project is a member of."""
    workspace, _ = workspace_of(root)
    return workspace / "uv.lock" if (workspace / "uv.lock").is_file() else None
