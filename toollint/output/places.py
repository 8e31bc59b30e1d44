"""Show where a finding is: as paths in a repository, or as a line of source with the place marked under it."""

import os
from unicodedata import combining, east_asian_width

from toollint.core.findings import Finding, Place
from toollint.output.text import printable

_WIDTH = 110
_LEAD = 30
"""How much of a long line is kept before the mark."""


def file_places(finding: Finding) -> list[Place]:
    """Return a finding's distinct places, with tidy POSIX paths. Standard input is left out."""
    return [
        Place(os.path.normpath(place.file).replace(os.sep, "/"), *_position(place))
        for place in dict.fromkeys(finding.places)
        if place.file not in ("", "<stdin>")
    ]


def _position(place: Place) -> tuple[int | None, ...]:
    """Return the line and columns, or nothing if the line is not valid: a tool list may record any number."""
    return (place.line, place.column, place.end_column) if isinstance(place.line, int) and place.line > 0 else ()


def excerpt(line: str, place: Place) -> tuple[str, str]:
    """Return the line, cut to fit and safe to print, and the carets that go under it."""
    line = line.rstrip()
    start = min(place.column - 1, len(line)) if place.column else len(line) - len(line.lstrip())
    end = place.end_column - 1 if place.end_column else start + 1 if place.column else len(line)
    left = max(0, start - _LEAD) if min(end, len(line)) > _WIDTH else 0
    right = left + _WIDTH
    before = ("..." if left else "") + _shown(line[left:start])
    marked = _shown(line[start : min(end, right)])
    after = _shown(line[min(end, right) : right]) + ("..." if len(line) > right else "")
    return before + marked + after, " " * columns(before) + "^" * max(1, columns(marked))


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def columns(text: str) -> int:
    """Return how wide the text is in a terminal."""
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)
