"""Charge work on large values to the evaluator's budget of steps, so that no limit depends on a clock.

A step is about two microseconds or a few hundred bytes. Each of these may raise `ExhaustedError`.
"""

from collections.abc import Callable
from contextvars import ContextVar

TICK: ContextVar[Callable[[int], None]] = ContextVar("tick", default=lambda steps: None)
"""The running machine's `tick`. It is kept here because most operations on values are not passed the machine."""


def visited(items: int) -> None:
    """Count items that are handled one by one in Python."""
    if items >= 2:
        TICK.get()(items // 2)


def copied(items: int) -> None:
    if items >= 16:
        TICK.get()(items // 16)


def scanned(items: int) -> None:
    """Count characters, or items that a built-in passes over."""
    if items >= 64:
        TICK.get()(items // 64)


def searched(haystack: int, needle: int) -> None:
    """Count a substring search, whose worst case compares the whole needle at each position."""
    scanned(haystack + haystack * needle // 64)
