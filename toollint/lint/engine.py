"""Run the rules, then apply a project's ignore comments, its baseline and its severities, in that order."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.config import Settings, baseline_file
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Severity
from toollint.core.report import LintReport
from toollint.lint.baseline import Baseline, read_baseline
from toollint.lint.context import Context, nearest_rule
from toollint.lint.ignores import IgnoreComments
from toollint.lint.registry import RULES
from toollint.lint.rules.reported import FIXED_RULES
from toollint.similarity.embedder import chosen_embedder

_LEVELS = ("error", "warning", "off")


def run(catalog: Catalog, settings: Settings, *, for_build: bool, root: Path | None = None) -> LintReport:
    """Judge a catalog. Without the `root` of a project, neither ignore comments nor a baseline are read."""
    _check_severities(settings.severity)
    skipped = [name for name in RULES if settings.severity.get(name) == "off"]
    found = _findings(Context(catalog, settings, for_build, RULES.keys()), skipped)
    comments = IgnoreComments(catalog)
    standing = [finding for finding in found if not (root and comments.silence(finding))]
    file = baseline_file(root, settings.baseline) if root else None
    new, stale = (read_baseline(file) if file else Baseline()).sift(standing)
    return LintReport(
        list(catalog.entries),
        [_graded(finding, settings) for finding in new],
        skipped,
        embedder=None if "semantic_overlap" in skipped else chosen_embedder(settings.embedder, for_build=for_build),
        texts=catalog.texts,
        standing=standing,
        ignored=len(found) - len(standing),
        baselined=len(standing) - len(new),
        stale=stale if for_build else 0,  # Only a build is sure to see every tool that the baseline is about.
    )


def _findings(context: Context, skipped: list[str]) -> list[Finding]:
    """Return what the rules find and what arose while the catalog was read, in the order of the rules."""
    checks = [rule.check for rule in RULES.values() if rule.check and rule.name not in skipped]
    findings = [finding for check in checks for finding in _once_for_each_tool(check(context))]
    findings += [finding for finding in context.catalog.findings if finding.check not in skipped]
    rank = {name: position for position, name in enumerate(RULES)}
    return sorted(_once_in_each_place(findings), key=lambda finding: rank.get(finding.check, len(rank)))


def _once_for_each_tool(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Drop a finding that repeats one about another profile's definition of the same tool."""
    seen = set()
    for finding in findings:
        if any(entry.spec.profiles for entry in finding.entries):
            tools = frozenset((entry.source, entry.spec.toolset, entry.spec.name) for entry in finding.entries)
            if (key := (finding.severity, finding.message, finding.parameter, tools)) in seen:
                continue
            seen.add(key)
        yield finding


def _once_in_each_place(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Drop a finding that reads like an earlier one, as those about code that several servers share do."""
    seen = set()
    for each in findings:
        if each.places and all(place.column for place in each.places):
            sources = (entry.source for entry in each.entries)
            said = each.check, each.severity, each.message, each.remedy, each.parameter, each.facets
            if (key := (*said, *each.tools, *each.places, *sources)) in seen:
                continue
            seen.add(key)
        yield each


def _graded(finding: Finding, settings: Settings) -> Finding:
    severity = Severity.ERROR if settings.strict else Severity(settings.severity.get(finding.check, finding.severity))
    return finding if severity is finding.severity else replace(finding, severity=severity)


def _check_severities(levels: Mapping[str, str]) -> None:
    mistakes = []
    for rule, level in levels.items():
        key = f"pyproject.toml: tool.toollint.severity.{rule}"
        if rule not in RULES:
            mistakes.append(f"{key} is not a rule. {nearest_rule(rule, RULES)}")
        elif level not in _LEVELS:
            mistakes.append(f'{key} must be "error", "warning" or "off", not "{level}".')
        elif rule in FIXED_RULES and level != "error":
            mistakes.append(f"{key} cannot be lowered: {FIXED_RULES[rule]}.")
    if mistakes:
        raise InputError("\n".join(mistakes))
