"""The oldest Python on which a project runs with some of its dependencies."""

import re
from collections.abc import Collection, Iterable

from toollint.core.pyproject import requirement_name

UNKNOWN_PYTHON = (4,)
"""Newer than any release, so that nothing is held against a project which does not say."""
_RELEASES = [(3, minor, micro) for minor in range(10, 20) for micro in range(30)]
"""The frameworks need Python 3.10, whatever a project admits."""


def oldest_python(requires_python: str, declared: Iterable[str], distributions: Collection[str]) -> tuple[int, ...]:
    """Return the oldest Python that the range admits and on which no marker keeps these distributions out."""
    if not requires_python:
        return UNKNOWN_PYTHON
    from packaging.markers import Marker  # Slow to import.
    from packaging.specifiers import SpecifierSet

    markers: dict[str, list[str]] = {}
    for line in declared:
        if (name := requirement_name(line)) in distributions:
            clauses = re.findall(r"""python_\w*version\s*\S\S?\s*['"][^'"]*['"]""", line.partition(";")[2])
            markers.setdefault(name, []).append(" and ".join(clauses))
    try:
        admitted = SpecifierSet(requires_python)
        for release in _RELEASES:
            text = ".".join(map(str, release))
            python = {"python_version": text.rpartition(".")[0], "python_full_version": text}
            if text in admitted and all(
                any(not each or Marker(each).evaluate(python) for each in group) for group in markers.values()
            ):
                return release[:2]
    except ValueError:  # An invalid range or marker is for the build backend to report.
        pass
    return UNKNOWN_PYTHON
