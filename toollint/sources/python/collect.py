"""Join what the scan of a project's code finds with its JSON definitions."""

from collections.abc import Sequence
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.config import Settings
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.sources.python.capture import committed_capture
from toollint.sources.python.siblings import with_sibling_types
from toollint.sources.python.stand_ins import with_json_definitions


def collect(
    files: Sequence[SourceFile], root: Path, settings: Settings, requirements: Requirements, *, for_build: bool
) -> Catalog:
    """Gather the tools of these Python files and of `root/tools/*.json`."""
    committed = committed_capture(root, settings, requirements)
    scanned = scan_python(files, settings, committed.requirements if committed else requirements, parse_all=for_build)
    scanned = (
        committed.joined(scanned) if committed else with_sibling_types(scanned, files, root, settings, requirements)
    )
    return with_json_definitions(scanned, root, for_build=for_build)
