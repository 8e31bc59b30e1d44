"""A change to one of the user's files: how it is shown, and how it is saved."""

import difflib
import io
import os
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from toollint.core.files import read_bytes, write_atomically


class NotWritten(Exception):
    """An edit could not be made, and no file was changed. The message says why."""


@dataclass(frozen=True)
class Edit:
    path: Path
    before: bytes
    after: bytes

    @property
    def diff(self) -> list[str]:
        """The lines of a unified diff, to read."""
        old, new = (decode_source(data).removesuffix("\n").split("\n") for data in (self.before, self.after))
        return list(difflib.unified_diff(old, new, self.path.as_posix(), self.path.as_posix(), lineterm=""))

    @property
    def patch(self) -> bytes:
        """A unified diff in the file's own encoding and line ends, to apply."""
        old, new = (io.BytesIO(data).readlines() for data in (self.before, self.after))
        name = os.fsencode(self.path.as_posix()) + b"\t" * (" " in str(self.path))  # `patch` ends a name at a tab.
        lines = difflib.diff_bytes(difflib.unified_diff, old, new, name, name)
        return b"".join(each if each.endswith(b"\n") else each + b"\n\\ No newline at end of file\n" for each in lines)

    def check(self) -> None:
        if read_bytes(self.path) != self.before:
            raise NotWritten(f"{self.path.as_posix()} was edited meanwhile")
        if not os.access(self.path, os.W_OK):
            raise NotWritten(f"{self.path.as_posix()} is read-only")

    def write(self) -> None:
        self.check()
        write_atomically(self.path, self.after)

    def undo(self) -> None:
        Edit(self.path, self.after, self.before).write()


def is_installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.resolve().parts)
