"""Say what stands between a project and a passing build."""

import shlex
from pathlib import Path

from toollint.core.report import LintReport
from toollint.lint.rules.reported import FIXED_RULES
from toollint.output.text import counted

_CAPTURE_SETTLES = ("unresolved", "rewritten_tools", "stale_capture")


def next_step(report: LintReport, root: Path) -> str:
    """Edits make a capture stale, and a baseline should hold only what is left, so the steps come in this order."""
    where = "" if root == Path() else f" {shlex.quote(str(root))}"
    validate, errors = f"toollint validate{where}", report.errors
    if not errors:
        return f"Next: nothing. The checks pass, with {counted(len(report.entries), 'tool')}."
    if fixable := sum(each.fixable for each in errors):
        return f"Next: run `{validate} --fix`, which can mend {fixable} of {counted(len(errors), 'error')}."
    if any(each.check in _CAPTURE_SETTLES for each in errors):
        return f"Next: run `toollint capture{where}`, since only the running code can list all of the tools."
    if fixed := [each for each in errors if each.check in FIXED_RULES or each.check == "no_tools"]:
        return f"Next: run `{validate}`, and mend what it reports. {fixed[0].message}"
    return (
        f"Next: mend the {counted(len(errors), 'error')} that `{validate}` lists, "
        f"or accept what is there today in a baseline with `{validate} --write-baseline`."
    )
