"""The Pythons that a project says it supports."""

import ast
import configparser
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.pyproject import table


def requires_python(root: Path, pyproject: dict[str, Any]) -> str:
    """Return the range as it is written, which may be invalid, or an empty string if there is none."""
    declared = table(pyproject, "project").get("requires-python") or _from_setup_cfg(root) or _from_setup_py(root)
    if not declared and isinstance(poetry := table(pyproject, "tool", "poetry", "dependencies").get("python"), str):
        declared = re.sub(r"^[\^~](?!=)", ">=", poetry)  # Only the lower bound matters to the callers.
    return str(declared or "")


# A file that cannot be read counts as declaring nothing. Its faults are for setuptools to report.
def _from_setup_cfg(root: Path) -> str | None:
    parser = configparser.ConfigParser(interpolation=None)
    with suppress(configparser.Error, InputError):
        parser.read_string(read_text(root / "setup.cfg"))
    return parser.get("options", "python_requires", fallback=None)


def _from_setup_py(root: Path) -> str | None:
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse((root / "setup.py").read_bytes())):
            if isinstance(node, ast.keyword) and node.arg == "python_requires":
                return str(ast.literal_eval(node.value))
    return None
