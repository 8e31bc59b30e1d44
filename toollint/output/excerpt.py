"""A line of source with a place marked under it."""

from unicodedata import combining, east_asian_width

from toollint.core.findings import Place
from toollint.output.text import printable

_WIDTH = 110
_LEAD = 30
"""How much of a long line is kept before the mark."""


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
    return before + marked + after, " " * _columns(before) + "^" * max(1, _columns(marked))


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _columns(text: str) -> int:
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)
