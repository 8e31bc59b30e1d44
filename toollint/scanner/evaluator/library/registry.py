"""The table of models: the evaluator's own versions of library functions, by dotted name."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import operators
from toollint.scanner.evaluator.values import MISSING, Keywords, Site, Value

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

Model = Callable[["Machine", list[Value], Keywords, Site], Value]
MODELS: dict[str, Model] = {}
"""A model returns `MISSING` if it cannot work out the result, which then stays a symbolic `Call`."""


def models(*names: str) -> Callable[[Callable[..., Value]], Callable[..., Value]]:
    """Register a model for these names. It is called with the machine, the site and the call's own arguments."""

    def register(function: Callable[..., Value]) -> Callable[..., Value]:
        def model(machine: Machine, args: list[Value], kwargs: Keywords, site: Site) -> Value:
            try:
                return function(machine, site, *args, **kwargs)
            except operators.FAILURES:
                return MISSING

        MODELS.update({name if "." in name else f"builtins.{name}": model for name in names})
        return function

    return register
