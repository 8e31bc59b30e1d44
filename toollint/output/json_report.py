"""The report for programs: toollint 0.1.2's keys, and more."""

import json
from dataclasses import asdict
from typing import Any

from toollint.core.findings import Finding
from toollint.core.report import LintReport


def render(report: LintReport) -> str:
    """Return the report as JSON, in ASCII so that any stream can carry it, with no final newline."""
    document = {
        "tools": len(report.entries),
        "errors": [_finding(finding) for finding in report.errors],
        "warnings": [_finding(finding) for finding in report.warnings],
        "skipped": report.skipped,
        "ok": report.ok,
        "embedder": report.embedder,
        "ignored": report.ignored,
        "baselined": report.baselined,
    }
    return json.dumps(document, indent=2)


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "check": finding.check,
        "message": finding.message,
        "tools": finding.tools,
        "files": finding.files,
        "severity": finding.severity.value,
        "parameter": finding.parameter,
        "places": [asdict(place) for place in finding.places],
        "remedy": finding.remedy,
    }
