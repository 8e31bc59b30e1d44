"""What a scan is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SourceFile:
    """A Python file, wherever its bytes are kept."""

    path: str
    """Its POSIX path from the import root, as in a wheel: `shop/orders.py`."""
    shown: str
    """Its path in reports: `src/shop/orders.py`."""
    read: Callable[[], bytes]
    """May raise `OSError`, which the scan reports."""


@dataclass(frozen=True)
class Requirements:
    """What a project says about its dependencies and its commands."""

    declared: tuple[str, ...] = ()
    """PEP 508 requirements, optional ones included."""
    locked: Mapping[str, str] = field(default_factory=dict)
    """Versions from a lock file, by normalised distribution name."""
    python: str = field(default="", kw_only=True)
    """Its `requires-python`, as written."""
    scripts: tuple[str, ...] = field(default=(), kw_only=True)
    """What its commands call, sorted, each as `module:name`."""


class FileFilter:
    """Applies `include` and `exclude`. An excluded file gives no tools, but can still be imported by others."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include, self._exclude = (_patterns(lines) for lines in (include, exclude))

    def takes(self, path: str) -> bool:
        return (self._include is None or self._include(path)) and not (self._exclude and self._exclude(path))


def _patterns(lines: Sequence[str]) -> Callable[[str], bool] | None:
    if not lines:
        return None
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines).match_file
