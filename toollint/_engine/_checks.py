"""The import path that toollint 0.1.2 documents for `Severity`."""

from toollint.compat import Finding, ToolDef, scan
from toollint.core.findings import Severity

__all__ = ["Finding", "Severity", "run_all_checks"]


def run_all_checks(tools: list[ToolDef], threshold: float = 0.85) -> list[Finding]:
    """Return the findings of `toollint.scan`."""
    return scan(tools, threshold).findings
