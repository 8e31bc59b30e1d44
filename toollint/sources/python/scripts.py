"""What a distribution's commands call, in one spelling wherever they are declared."""

import re
from collections.abc import Iterable

SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_TARGET = re.compile(r"(?m)^(?:[^=#;\n]*=)?[ \t]*([\w.]+)[ \t]*:[ \t]*([\w.]+)")


def script_targets(declarations: Iterable[str]) -> tuple[str, ...]:
    """Return each `module:name` in these lines, which may start with the command's name and end with its extras."""
    return tuple(sorted({":".join(found) for text in declarations for found in _TARGET.findall(text)}))


def scripts_in(entry_points: str) -> tuple[str, ...]:
    """Return the scripts in the text of an `entry_points.txt`."""
    parts = re.split(r"(?m)^\s*\[(.*)\]", entry_points)
    return script_targets(text for group, text in zip(parts[1::2], parts[2::2], strict=True) if group in SCRIPT_GROUPS)
