"""The built-ins and standard-library functions that descriptions and decorators are made with."""

from toollint.scanner.evaluator.library import computed, containers, importing, introspection, patterns, wrappers
from toollint.scanner.evaluator.library.registry import MODELS

__all__ = ["MODELS", "computed", "containers", "importing", "introspection", "patterns", "wrappers"]
