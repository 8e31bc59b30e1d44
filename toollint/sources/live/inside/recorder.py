"""Append what a process used to the log that all processes of a run share."""

import json
import os
import sys
from typing import Any

_NO_INPUTS = {".venv", "site-packages", "__pycache__"}


def absolute(path: Any) -> str | None:
    """Return None for what is no path, such as a file descriptor."""
    try:
        return os.path.abspath(os.fsdecode(path))
    except (TypeError, ValueError, OSError):
        return None


class Recorder:
    def __init__(self, plan: dict[str, Any]) -> None:
        self._log: str = plan["log"]
        self._roots = tuple(os.path.join(root, "") for root in plan["roots"])
        self._aliases: dict[str, str] = plan["aliases"]
        prefixes = {sys.prefix, sys.base_prefix, plan["scratch"], plan["bytecode"]}
        folders = {os.path.join(each, "") for prefix in prefixes for each in (prefix, os.path.realpath(prefix))}
        # A project may itself lie under a prefix, as /usr/src/app does.
        self._foreign = tuple(each for each in folders if not any(root.startswith(each) for root in self._roots))
        self._noted: set[tuple[str | int, ...]] = set()
        self._open = os.open

    def note(self, *event: str | int) -> None:
        """Write at once, and hold no file open: the process may be killed, fork, or close every descriptor."""
        if event in self._noted:
            return
        self._noted.add(event)
        try:
            descriptor = self._open(self._log, os.O_WRONLY | os.O_APPEND)
        except FileNotFoundError:  # The run is over.
            return
        try:
            os.write(descriptor, json.dumps(event).encode() + b"\n")
        finally:
            os.close(descriptor)

    def project_path(self, path: Any) -> str | None:
        """Return the absolute path if it belongs to a local distribution."""
        if (full := absolute(path)) is None:
            return None
        if full in self._aliases:
            return self._aliases[full]
        folder = full + os.sep
        if not folder.startswith(self._roots) or folder.startswith(self._foreign):
            return None
        root = max((root for root in self._roots if folder.startswith(root)), key=len)
        return full if _NO_INPUTS.isdisjoint(full[len(root) :].split(os.sep)) else None
