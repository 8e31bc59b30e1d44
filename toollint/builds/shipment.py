"""The files that a wheel will hold."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from toollint.core.files import shown_path
from toollint.runtime.contract.stored import FILE_NAME
from toollint.scanner.inputs import SourceFile


@dataclass(frozen=True)
class ShippedFile:
    path: str
    """Its POSIX path in the wheel."""
    location: Path
    """Where the backend takes its bytes from."""
    origin: Path | None = None
    """The file that the author edits, if `location` is a copy."""

    @property
    def shown(self) -> str:
        return shown_path(Path(os.path.normpath(self.origin or self.location)))


@dataclass(frozen=True)
class Metadata:
    """What a wheel says about itself."""

    text: str
    """As in its `METADATA` file."""
    entry_points: Mapping[str, Mapping[str, str]]
    """By group and name."""


class Shipment:
    """The files of a wheel, apart from its metadata."""

    def __init__(
        self,
        root: Path,
        files: Iterable[ShippedFile],
        unseen_steps: Iterable[str] = (),
        version: Callable[[], str | None] = lambda: None,
        metadata: Metadata | None = None,
    ) -> None:
        self.root = root
        self.all_files = {file.path: file for file in files}
        self.files = {path: file for path, file in self.all_files.items() if path.endswith((".py", FILE_NAME))}
        """The modules, and the files that a contract could collide with."""
        self.metadata = metadata
        """Given where the backend had to be run to list the files, and so has told this too."""
        self.version = version
        """Asks for the package's version, which may run a plugin. It gives None if that cannot be told here."""
        self.modules = [
            SourceFile(path, file.shown, file.location.read_bytes)
            for path, file in sorted(self.files.items())
            if path.endswith(".py")
        ]
        self.unseen_steps = tuple(unseen_steps)
        """Steps of the wheel build that have not run, and that may add modules."""
