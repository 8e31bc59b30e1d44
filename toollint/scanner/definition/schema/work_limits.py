"""Detect types and values that are small in the source but would take Pydantic too long."""

import re
from typing import Any, TypeVar, get_args, get_origin

MAX_COPIES = 1000
"""How often a generic type may repeat its arguments, through all the generic types that it uses."""


def copies_of_arguments(real: Any, known: dict[Any, int]) -> int:
    """Count how often a generic class or alias repeats its arguments. `known` has the counts of those it uses."""

    def copies(part: Any) -> int:
        if isinstance(part, TypeVar):
            return 1
        generic = getattr(part, "__pydantic_generic_metadata__", {})
        origin = generic.get("origin") or get_origin(part)
        arguments = generic.get("args") or get_args(part) or generic.get("parameters", ())
        return known.get(origin or part, 1) * sum(map(copies, arguments)) if arguments else 0

    parts = [*getattr(real, "__annotations__", {}).values(), *getattr(real, "__orig_bases__", ())]
    return sum(map(copies, [*parts, getattr(real, "__value__", None)]))


def may_backtrack(core_schema: Any) -> bool:
    """Tell whether validating may run Python's `re`, which nothing can interrupt. Pydantic's own engine is linear."""
    pending, seen = [core_schema], set()
    has_pattern = uses_re = False
    while pending:
        if id(part := pending.pop()) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, dict):
            has_pattern |= "pattern" in part
            uses_re |= part.get("regex_engine") == "python-re" or isinstance(part.get("pattern"), re.Pattern)
        pending += part.values() if isinstance(part, dict) else part if isinstance(part, list | tuple) else ()
    return has_pattern and uses_re
