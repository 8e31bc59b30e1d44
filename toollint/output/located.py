"""Where a finding is, for the formats that attach it to a file in a repository."""

import os

from toollint.core.findings import Finding, Place


def file_places(finding: Finding) -> list[Place]:
    """Return a finding's distinct places, with tidy POSIX paths. Standard input is no file."""
    places = finding.places or [Place(file) for file in finding.files]
    return [
        Place(os.path.normpath(place.file).replace(os.sep, "/"), *_position(place))
        for place in dict.fromkeys(places)
        if place.file not in ("", "<stdin>")
    ]


def _position(place: Place) -> tuple[int | None, ...]:
    """A tool list may record any number as a tool's line."""
    return (place.line, place.column, place.end_column) if isinstance(place.line, int) and place.line > 0 else ()
