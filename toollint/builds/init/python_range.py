"""Whether every Python that a project supports can run the hook."""

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from toollint.builds.init.toml_file import TomlFile
from toollint.core.pyproject import read_pyproject
from toollint.sources.python.python_range import requires_python

_RELEASES = [f"3.{minor}.{micro}" for minor in range(30) for micro in range(30)]


def python_warning(pyproject: TomlFile, needed: SpecifierSet) -> str | None:
    """Warn if the project allows a Python outside `needed`."""
    declared = requires_python(pyproject.path.parent, read_pyproject(pyproject.path.parent))
    try:
        allowed = SpecifierSet(declared)
    except InvalidSpecifier:
        return f"requires-python {declared!r} is not a version range. The hook needs Python {needed}."
    if all(release in needed for release in allowed.filter(_RELEASES)):
        return None
    stated = f"requires-python is {declared!r}" if declared else "found no requires-python"
    return (
        f"{stated}, but the hook needs Python {needed}: on an older Python your wheel and sdist still "
        "install (the sdist from 3.8), but a clone does not build. To test there, install the wheel."
    )
