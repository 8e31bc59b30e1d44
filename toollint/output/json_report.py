"""The report for programs: toollint 0.1.2's keys, and more."""

import json
from dataclasses import asdict
from typing import Any

from toollint.core.catalog import Entry
from toollint.core.findings import Finding
from toollint.core.report import LintReport, Outcome
from toollint.sources.lists.tool_list import ListedEntry

_LINT_KEYS: dict[str, Any] = {"skipped": [], "embedder": None, "ignored": 0, "baselined": 0, "fixable": 0}
"""What only a lint run fills in. A diff has the same keys, with these values."""


def render(report: Outcome, **extra: object) -> str:
    """Return the report as JSON, in ASCII so that any stream can carry it, with no final newline."""
    is_merged = any(entry.source for entry in report.entries)
    document = {
        "tools": len(report.entries),
        "errors": [_finding(finding, is_merged) for finding in report.errors],
        "warnings": [_finding(finding, is_merged) for finding in report.warnings],
        "skipped": [],
        "ok": report.ok,
    }
    lint = {key: getattr(report, key) for key in _LINT_KEYS} if isinstance(report, LintReport) else _LINT_KEYS
    return json.dumps(document | lint | extra, indent=2)


def defining_files(finding: Finding, is_merged: bool = False) -> list[str]:
    """Return `files` as toollint 0.1.2 defines it: the file of each definition, or "" where that is not known.

    A list in 0.1.2's format is not itself a tool's file, unless it must be told apart from other, merged sources.
    """
    files = [
        entry.place.file if entry.place and (is_merged or not _lacks_origin(entry)) else "" for entry in finding.entries
    ]
    if finding.check == "missing_param_description":  # 0.1.2 leaves out the blanks for this rule alone.
        return list(filter(None, files))
    return files or finding.files


def _lacks_origin(entry: Entry) -> bool:
    return isinstance(entry, ListedEntry) and entry.ordered_parameters is not None and not entry.source_file


def _finding(finding: Finding, is_merged: bool) -> dict[str, Any]:
    return {
        "check": finding.check,
        "message": finding.message,
        "tools": finding.tools,
        "files": defining_files(finding, is_merged),
        "severity": finding.severity.value,
        "parameter": finding.parameter,
        "places": [asdict(place) for place in finding.places],
        "remedy": finding.remedy,
        "fixable": finding.fixable,
    }
