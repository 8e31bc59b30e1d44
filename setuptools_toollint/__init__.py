"""The setuptools plugin, switched on by a `[tool.toollint]` table.

setuptools loads it for every project in the environment, so this module stays small and imports nothing of ours.
"""

import sys
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# These may run setuptools in the project's folder to compile an extension, but the wheel is not setuptools' own.
# "toollint" also covers the backend that an sdist carries, which adds the contract itself.
_OTHER_BACKENDS = ("flit", "hatchling", "maturin", "mesonpy", "pdm", "poetry", "toollint", "uv_build")


def attach(distribution: Any) -> None:
    """Entry point of the group `setuptools.finalize_distribution_options`."""
    if _opted_in(Path(distribution.src_root or ".", "pyproject.toml")):
        from setuptools_toollint.commands import extend_commands

        extend_commands(distribution)


def _opted_in(path: Path) -> bool:
    try:
        pyproject = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        backend = pyproject.get("build-system", {}).get("build-backend", "")
        return "toollint" in pyproject.get("tool", {}) and not backend.startswith(_OTHER_BACKENDS)
    except (OSError, ValueError, TypeError, AttributeError):
        return False  # There is no such file, or setuptools is about to refuse it.
