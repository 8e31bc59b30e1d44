"""Load the files of toollint that the listers share. Each needs only the standard library."""

import functools
import runpy
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[3]
DOCSTRING_READER = _PACKAGE / "scanner" / "definition" / "docstrings.py"
TOOL_SHAPES = _PACKAGE / "runtime" / "lists" / "shapes.py"
SHARED_FILES = (DOCSTRING_READER, TOOL_SHAPES)
"""Whoever copies this package puts these in the copy."""


@functools.cache
def names_in(file: Path) -> dict[str, Any]:
    copied = Path(__file__).with_name(file.name)
    return runpy.run_path(str(copied if copied.exists() else file))
