"""The results that the output formats write."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity


@dataclass
class Outcome:
    """Some tools and the findings about them: what a lint run and a diff have in common."""

    entries: list[Entry] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    @property
    def ok(self) -> bool:
        return not self.errors


@dataclass
class LintReport(Outcome):
    """The result of a lint run, with its findings in the order of the rules."""

    skipped: list[str] = field(default_factory=list)
    """Rules that did not run."""
    embedder: str | None = None
    """The model, or its folder, that the overlap search used."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The text of each file that a finding points into, for excerpts."""
    standing: list[Finding] = field(default_factory=list)
    """The findings before the baseline and the severity settings were applied. A new baseline is made from these."""
    ignored: int = 0
    """How many findings comments silenced."""
    baselined: int = 0
    """How many findings the baseline accepted."""
    stale: int = 0
    """How many entries of the baseline matched no finding."""

    @property
    def fixable(self) -> int:
        return sum(finding.fixable for finding in self.findings)
