"""The outcome of a lint run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Graded


@dataclass
class LintReport(Graded):
    """The tools that were checked and what was found, rule by rule."""

    entries: list[Entry] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """Rules that did not run."""
    embedder: str | None = None
    """The model, or its folder, that the overlap search used."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """As in the catalog, for excerpts."""
    standing: list[Finding] = field(default_factory=list)
    """What a baseline written now would accept: the findings that no comment ignores, as the rules graded them."""
    ignored: int = 0
    """How many findings comments silenced."""
    baselined: int = 0
    """How many findings the baseline accepted."""
    stale: int = 0
    """How many entries of the baseline matched no finding."""
