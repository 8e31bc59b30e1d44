"""Mark the findings that `--fix` has an edit for."""

from dataclasses import replace
from pathlib import Path

from toollint.core.report import LintReport

SOURCE_RULES = ("lost_documentation", "missing_description", "missing_param_description", "invalid_default")


def with_fixable(report: LintReport, root: Path | None) -> LintReport:
    """Plan the edits without making them. Only the rescan that `--fix` makes can still refuse one."""
    in_source = (each for each in report.findings if any(entry.authoring for entry in each.entries))
    if not any(each.bound for each in report.findings) and not any(each.check in SOURCE_RULES for each in in_source):
        return report
    from toollint.fixes.bounds import bounded
    from toollint.fixes.plan import Planner

    planner = Planner(root, report.texts)
    findings = [
        replace(each, fixable=True)
        if (root and bounded(root, [each.bound]) if each.bound else planner.fix(each))
        else each
        for each in report.findings
    ]
    return replace(report, findings=findings)
