"""What `toollint capture` stores, how it goes stale, and how it joins a scan. Nothing here runs the project."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from toollint.core.config import Settings
from toollint.scanner.inputs import Requirements

if TYPE_CHECKING:
    from toollint.sources.python.capture.committed import CommittedCapture

FILE_NAME = "toollint-capture.json"


def committed_capture(root: Path, settings: Settings, requirements: Requirements) -> "CommittedCapture | None":
    """Return None for a project that has neither a capture nor a profile."""
    if not settings.capture and not os.path.lexists(root / FILE_NAME):
        return None
    from toollint.sources.python.capture.committed import CommittedCapture

    return CommittedCapture(root, settings, requirements)
