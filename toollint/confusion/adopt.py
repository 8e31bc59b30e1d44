"""Save each accepted description in the Python source, or else in the overrides file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toollint.confusion.overrides_file import Override, save_overrides
from toollint.confusion.vetting import added_faults
from toollint.core.catalog import Entry
from toollint.core.config import Settings
from toollint.fixes.descriptions import own_source, write_description
from toollint.fixes.edits import Edit, NotWritten


@dataclass(frozen=True)
class Adoption:
    entry: Entry
    edit: Edit | None = None
    """None if the description is in the overrides file."""
    obstacle: str | None = None
    """Why it could not be written into the source."""


def adopt(
    rewrites: Sequence[tuple[Entry, str]], path: Path, sources: Sequence[str], settings: Settings, *, write: bool
) -> list[Adoption]:
    """Save these descriptions as overrides. With `write`, then move each into the source where that is safe."""
    overrides = [Override.of(entry.spec, description) for entry, description in rewrites]
    save_overrides(overrides, path)  # First, so that an interruption loses none.
    adoptions = [_written(*rewrite, sources, settings) if write else Adoption(rewrite[0]) for rewrite in rewrites]
    save_overrides([], path, without=[each for each, it in zip(overrides, adoptions, strict=True) if it.edit])
    return adoptions


def _written(entry: Entry, description: str, sources: Sequence[str], settings: Settings) -> Adoption:
    if (source := own_source(entry, sources)) is None:
        return Adoption(entry, obstacle="it is not defined in your Python source")
    # An override from an earlier run, or one that was edited since, has not been linted.
    if faults := added_faults([entry.spec], {entry.spec.name: description}, settings):
        return Adoption(entry, obstacle=f"it fails the lint ({faults[0].rstrip('.')})")
    try:
        return Adoption(entry, write_description(entry, description, source))
    except NotWritten as error:
        return Adoption(entry, obstacle=str(error))
