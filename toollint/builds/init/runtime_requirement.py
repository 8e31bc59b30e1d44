"""The requirement by which a project can install the toollint-runtime that belongs with its toollint-build."""

import posixpath
from pathlib import Path
from urllib.parse import parse_qs, unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from toollint.builds.init import origin
from toollint.core.config import read_pyproject
from toollint.core.errors import InputError
from toollint.sources.python.foreign_toml import build_requires

RUNTIME = "toollint-runtime"
"""The distribution, and its folder in the repository."""


def build_url(root: Path | None) -> str | None:
    """Return the URL of toollint-build: the project's own, else the one that this copy was installed from."""
    for line in build_requires(read_pyproject(root) if root else {}):
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            continue
        if canonicalize_name(requirement.name) == origin.DISTRIBUTION and requirement.url:
            return requirement.url
    try:
        return origin.installed_url(origin.installed())
    except InputError:
        return None


def runtime_requirement(url: str | None) -> str | None:
    """Derive it from the URL of toollint-build. A wheel holds no source, so it needs the other wheel beside it."""
    if url is None:
        return None
    base, _, fragment = url.partition("#")
    folder = posixpath.join(parse_qs(fragment).get("subdirectory", [""])[0], RUNTIME)
    path = origin.local_path(base)
    if base.partition("?")[0].endswith(".whl"):
        version = unquote(base.rpartition("/")[2]).partition("-")[2].partition("-")[0]
        wheel = next(path.parent.glob(f"toollint_runtime-{version}-*.whl"), None) if path else None
        found = wheel.as_uri() if wheel else None
    elif path and path.is_dir():
        found = (path / folder).as_uri() if (path / folder).is_dir() else None
    else:
        found = f"{base}#subdirectory={folder}"
    try:
        return f"{RUNTIME} @ {origin.requirement_on(found).url}" if found else None
    except InputError:
        return None
