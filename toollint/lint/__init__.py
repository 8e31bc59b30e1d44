"""Judge a catalog of tools by every rule."""

from toollint.lint.engine import run
from toollint.lint.registry import RULES

__all__ = ["RULES", "run"]
