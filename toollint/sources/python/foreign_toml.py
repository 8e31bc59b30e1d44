"""Read parts of other tools' TOML files. Their owners check them, so an odd value counts as absent."""

import re
from collections.abc import Iterable
from typing import Any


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


def required_names(requirements: Iterable[str]) -> set[str]:
    from packaging.utils import canonicalize_name  # Slow to import.

    return {canonicalize_name(re.split(r"[^\w.-]", line.strip())[0]) for line in requirements}
