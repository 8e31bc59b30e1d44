"""Judge a catalog of tools by every rule."""

from toollint.core.report import LintReport
from toollint.lint.engine import lint
from toollint.lint.registry import RULES, Rule

__all__ = ["RULES", "LintReport", "Rule", "lint"]
