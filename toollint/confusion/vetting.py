"""Lint a rewritten description before it is tested or saved."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from toollint import lint
from toollint.core.catalog import Catalog, Entry
from toollint.core.config import NO_MODEL, Settings
from toollint.core.findings import Finding, Severity
from toollint.lint.baseline import Baseline
from toollint.runtime import ToolSpec

_NEVER_ADDED = ("hidden_characters", "placeholder_text", "model_orders")
"""A person's text may get away with these as warnings. A model's, which may echo a hostile server, does not."""


def added_faults(tools: Sequence[ToolSpec], descriptions: Mapping[str, str], settings: Settings) -> list[str]:
    """Say what these descriptions, by tool name, would add to what already fails the lint."""
    levels = {rule: level for rule, level in settings.severity.items() if rule not in _NEVER_ADDED}
    settings = replace(settings, embedder=NO_MODEL, severity=levels)

    def faults(texts: Mapping[str, str]) -> list[Finding]:
        entries = [Entry(replace(tool, description=texts.get(tool.name, tool.description))) for tool in tools]
        found = lint.run(Catalog(entries), settings, for_build=False).findings
        return [each for each in found if each.severity is Severity.ERROR or each.check in _NEVER_ADDED]

    return [finding.message for finding in Baseline.of(faults({})).sift(faults(descriptions))[0]]
