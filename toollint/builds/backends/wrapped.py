"""The backends that `toollint.backend` wraps."""

from importlib.util import find_spec
from typing import Any

from toollint.core.errors import InputError
from toollint.core.pyproject import build_requires, requirement_name, table

WRAPPER = "toollint.backend"
WRAPPED = {
    "uv-build": "uv_build",
    "flit-core": "flit_core.buildapi",
    "poetry-core": "poetry.core.masonry.api",
    "pdm-backend": "pdm.backend",
}
"""Maps each backend's distribution name to its module."""


def is_wrapper(pyproject: dict[str, Any]) -> bool:
    return table(pyproject, "build-system").get("build-backend") == WRAPPER


def wrapped_backend(pyproject: dict[str, Any]) -> str:
    """Return the module of the one backend that `[build-system] requires` names."""
    required = set(map(requirement_name, build_requires(pyproject)))
    found = [name for name in WRAPPED if name in required]
    if len(found) != 1:
        raise InputError(
            f"pyproject.toml: {WRAPPER} needs exactly one of {', '.join(WRAPPED)} in build-system.requires, "
            f"and found {' and '.join(found) or 'none'}. List only the one that builds this project. "
            "hatchling and setuptools keep their own build-backend: `toollint init` adds their hooks."
        )
    return WRAPPED[found[0]]


def distribution_of(backend: str) -> str:
    return next(name for name, module in WRAPPED.items() if module == backend)


def is_installed(backend: str) -> bool:
    try:
        return find_spec(backend) is not None
    except ImportError:
        return False
