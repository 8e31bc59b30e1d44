"""Read `pyproject.toml` and other TOML files, and pick values out of them.

Other tools check their own tables, so `table` and `strings` treat a value of the wrong type as absent.
"""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from toollint.core.backports import tomllib
from toollint.core.errors import InputError
from toollint.core.files import read_text, shown_path

SDIST_BACKEND = "toollint_sdist.hooks"
"""The backend that an sdist carries."""

# tomllib's time and memory grow with the square of the parts in a dotted key.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*[\w"'-]+[ \t]*){128}""")
_MOST_FOR_TOMLKIT = 200_000


def read_pyproject(root: Path) -> dict[str, Any]:
    """Return a project's `pyproject.toml`, which is empty if there is no such file.

    An unpacked sdist gets back the `[build-system]` that its author wrote.
    """
    path = root / "pyproject.toml"
    pyproject = read_toml(path) if os.path.lexists(path) else {}
    original = root / "pyproject.original.toml"
    if table(pyproject, "build-system").get("build-backend") == SDIST_BACKEND and original.is_file():
        pyproject["build-system"] = table(read_toml(original), "build-system")
    return pyproject


def read_toml(path: Path, remedy: str = "Correct the syntax there.") -> dict[str, Any]:
    text = read_text(path)
    try:
        if _ENDLESS_KEY.search(text):
            raise RecursionError
        return parse_toml(text)
    except ValueError as error:
        raise InputError(f"{shown_path(path)}: not valid TOML: {error}. {remedy}") from error
    except RecursionError:
        raise InputError(f"{shown_path(path)}: nested too deeply to read. Flatten its arrays and tables.") from None


def parse_toml(text: str) -> dict[str, Any]:
    """Read TOML 1.0, or else 1.1, which uv takes. A fault is reported in tomllib's words."""
    try:
        return dict(tomllib.loads(text))
    except tomllib.TOMLDecodeError:
        if len(text) < _MOST_FOR_TOMLKIT:
            import tomlkit  # Slow to import, and to run.

            with suppress(tomlkit.exceptions.TOMLKitError, ValueError):
                return tomlkit.parse(text).unwrap()
        raise


def table(document: Any, *keys: str) -> dict[str, Any]:
    """Return the table at this path of keys, or an empty one."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def items(value: Any) -> list[Any]:
    """Return a list for a key that takes one value or several."""
    return value if isinstance(value, list) else [] if value is None else [value]


def strings(value: Any) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]


def build_requires(pyproject: dict[str, Any]) -> list[str]:
    return strings(table(pyproject, "build-system").get("requires"))


def requirement_name(requirement: str) -> str:
    """Return the normalised name that a requirement starts with: `My_Tool[cli]>=2` gives `my-tool`."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()
