"""Compare a new capture with the committed one, and replace that only if it no longer holds."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from toollint.builds.capture.taking import Progress, take_capture
from toollint.core.config import load_settings
from toollint.core.files import write_atomically
from toollint.runtime import ToolSpec
from toollint.runtime.contract.check import differences
from toollint.sources.python.capture import FILE_NAME
from toollint.sources.python.capture.committed import CommittedCapture
from toollint.sources.python.capture.stored import Capture, InputKind, Listed
from toollint.sources.python.requirements import read_requirements


@dataclass(frozen=True)
class CaptureUpdate:
    capture: Capture
    changes: list[str]
    """How the committed capture falls short of the new one."""
    is_first: bool
    is_written: bool
    ignored_inputs: list[str]
    """Inputs that git ignores, so that a clean clone would find the capture stale."""


def update_capture(root: Path, python: Path | None, progress: Progress, *, write: bool) -> CaptureUpdate:
    root = root.resolve()
    settings, requirements = load_settings(root), read_requirements(root)
    committed = CommittedCapture(root, settings, requirements)
    is_first = not (root / FILE_NAME).exists()
    capture = take_capture(root, settings, requirements, python, progress)
    changes = [f"{FILE_NAME} is missing."] if is_first else [finding.message for finding in committed.staleness()]
    if old := committed.capture:
        for name in (name for name in capture.profiles if name in old.profiles):
            changes += (f"{name}: {line}" for line in _listing_changes(old.profiles[name], capture.profiles[name]))
        if old.version != capture.version:
            changes.append(f"The version that the tools show is now {capture.version or 'absent'}.")
    # Which functions a background task reaches in time can differ, so other inputs alone fail no check.
    is_new = changes or old is None or (old.inputs, _circumstances(old)) != (capture.inputs, _circumstances(capture))
    if is_written := bool(write and is_new):
        write_atomically(root / FILE_NAME, capture.dumps())
    return CaptureUpdate(capture, changes, is_first, is_written, _ignored_by_git(root, capture))


def _circumstances(capture: Capture) -> list[object]:
    return [capture.generated, *(replace(each, tools=[]) for each in capture.profiles.values())]


def _listing_changes(old: Listed, new: Listed) -> Iterator[str]:
    before, after = ({tool["name"]: ToolSpec.from_mcp(tool) for tool in each.tools} for each in (old, new))
    yield from (f"'{name}' is no longer listed" for name in before if name not in after)
    yield from (f"'{name}' is new" for name in after if name not in before)
    for name in (name for name in after if name in before and before[name] != after[name]):
        found = [line.replace("the contract", "the file") for line in differences([before[name]], [after[name]], ())]
        yield from found or ([] if before[name].varies == after[name].varies != () else [f"'{name}' has changed"])


def _ignored_by_git(root: Path, capture: Capture) -> list[str]:
    paths = [path for path, each in capture.inputs.items() if each.kind is not InputKind.MISSING]
    folders = ((path, each.names) for path, each in capture.inputs.items() if each.kind is InputKind.FOLDER)
    paths += [str(PurePosixPath(path, name)) for path, names in folders for name in names]
    text = b"\0".join(os.fsencode(path) for path in dict.fromkeys(paths) if not path.startswith("../"))
    command = ["git", "check-ignore", "-z", "--stdin"]
    try:
        done = subprocess.run(command, cwd=root, input=text, capture_output=True, check=False)
    except OSError:
        return []  # Without git there is no clone to worry about.
    return [os.fsdecode(path) for path in done.stdout.split(b"\0") if path]
