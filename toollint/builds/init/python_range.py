"""Whether every Python that a project supports can run the hook."""

import ast
import configparser
import re
from contextlib import suppress
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from toollint.builds.init.toml_file import TomlFile
from toollint.core.errors import InputError
from toollint.core.files import read_text

_RELEASES = [f"3.{minor}.{micro}" for minor in range(30) for micro in range(30)]


def python_warning(pyproject: TomlFile, needed: SpecifierSet) -> str | None:
    """Warn if the project allows a Python outside `needed`."""
    root = pyproject.path.parent
    declared = pyproject.get("project", "requires-python") or _from_setup_cfg(root) or _from_setup_py(root)
    if not declared and isinstance(poetry := pyproject.get("tool", "poetry", "dependencies", "python"), str):
        declared = re.sub(r"^[\^~](?!=)", ">=", poetry)  # Only the lower bound matters here.
    try:
        allowed = SpecifierSet(str(declared or ""))
    except InvalidSpecifier:
        return f"requires-python {declared!r} is not a version range. The hook needs Python {needed}."
    if all(release in needed for release in allowed.filter(_RELEASES)):
        return None
    stated = f"requires-python is {declared!r}" if declared else "found no requires-python"
    return (
        f"{stated}, but the hook needs Python {needed}: on an older Python your wheel still installs, "
        f'but nobody can build your sdist. Publish a wheel with each release, or set requires-python = "{needed}".'
    )


# A file that cannot be read counts as declaring nothing, which warns. Its faults are for setuptools to report.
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
