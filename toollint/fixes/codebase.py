"""The code that an edit belongs to, which can be scanned with the edit made only in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.config import Settings, load_settings
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.python.capture import committed_capture
from toollint.sources.python.layout import enclosing_project, is_project, select_path, select_project
from toollint.sources.python.requirements import read_requirements


@dataclass(frozen=True)
class Codebase:
    root: Path | None
    """The folder of its project, if it has one."""
    files: Sequence[SourceFile]
    settings: Settings
    requirements: Requirements

    @classmethod
    def of(cls, root: Path | None, files: Sequence[SourceFile]) -> "Codebase":
        if root is None:
            return cls(None, files, Settings(), Requirements())
        settings, requirements = load_settings(root), read_requirements(root)
        committed = committed_capture(root, settings, requirements)
        return cls(root, files, settings, committed.requirements if committed else requirements)

    @classmethod
    def around(cls, path: Path) -> "Codebase":
        """Take a project's folder, or else a file or folder with all that it can import."""
        if path.is_dir() and is_project(path):
            return cls.of(path, select_project(path).files)
        return cls.of(enclosing_project(path), select_path(path).files)

    def scan(self, edited: Mapping[Path, bytes]) -> Catalog:
        """Leave any capture out: it would give the tools as they were before the edits."""
        files = [
            replace(file, read=partial(bytes, edited[path])) if (path := Path(file.shown)) in edited else file
            for file in self.files
        ]
        return scan_python(files, self.settings, self.requirements)
