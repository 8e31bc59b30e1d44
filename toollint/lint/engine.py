"""Run the rules."""

from toollint.core.catalog import Catalog
from toollint.core.config import Settings
from toollint.core.report import LintReport
from toollint.lint.context import Context
from toollint.lint.registry import RULES
from toollint.similarity.embedder import chosen_embedder


def lint(catalog: Catalog, settings: Settings, *, for_build: bool) -> LintReport:
    """Check every tool. The report also holds the findings that arose while the catalog was gathered."""
    context = Context(catalog, settings, for_build)
    skipped = [name for name in RULES if settings.severity.get(name) == "off"]
    findings = [finding for rule in RULES.values() if rule.name not in skipped for finding in rule.check(context)]
    reported = {id(finding) for finding in findings}
    findings += [finding for finding in catalog.findings if id(finding) not in reported]
    rank = {name: position for position, name in enumerate(RULES)}
    findings.sort(key=lambda finding: rank.get(finding.check, len(rank)))
    embedder = None if "semantic_overlap" in skipped else chosen_embedder(settings.embedder, for_build=for_build)
    return LintReport(list(catalog.entries), findings, skipped, embedder=embedder)
