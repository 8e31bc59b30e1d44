"""Validators that fetch no `$ref`, and do not follow one again and again for the same value.

jsonschema tries every member of a union in full, so under a recursive one its work multiplies with each level of the
arguments.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from jsonschema import ValidationError, validators
from referencing import Registry

from .faults import Fault, explain

_MOST_REPEATS = 500
"""How often known failures are worked out again, since a union is explained best from its members' own errors."""


@dataclass
class _Memory:
    fits: dict[tuple[int, int], tuple[object, bool]] = field(default_factory=dict)
    """Verdicts by `id`. Each keeps its value alive, so that Python cannot reuse that `id`."""
    faults: dict[tuple[int, int], list[Fault]] = field(default_factory=dict)
    repeats: int = 0


_memory: ContextVar[_Memory] = ContextVar("memory")


def dialect_of(schema: Mapping[str, Any]) -> Any:
    """Return jsonschema's class for a schema."""
    return validators.validator_for({"$schema": str(schema.get("$schema"))}, default=validators.Draft202012Validator)


@contextmanager
def validator_of(schema: Mapping[str, Any], base: Any) -> Iterator[Any]:
    """Give a validator like those of the class `base`. Values must not change while it is in use."""
    # Left in, `$schema` would make jsonschema go back to its own class at each reference to the root.
    bare = {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
    token = _memory.set(_Memory())
    try:
        yield _remembering(base)(bare, registry=Registry())  # The default registry would fetch a remote `$ref`.
    finally:
        _memory.reset(token)


@cache
def _remembering(base: Any) -> Any:
    def follow(validator: Any, reference: str, instance: object, schema: object) -> list[ValidationError]:
        memory, key = _memory.get(), (id(schema), id(instance))
        if key in memory.faults:
            return [ValidationError("does not fit", validator="$ref", validator_value=memory.faults[key])]
        if key in memory.fits and memory.fits[key][1]:
            return []
        memory.repeats += key in memory.fits
        errors = list(base.VALIDATORS["$ref"](validator, reference, instance, schema) or ())
        memory.fits[key] = instance, not errors
        if errors and memory.repeats > _MOST_REPEATS:
            memory.faults[key] = list(dict.fromkeys(fault for error in errors for fault in explain(error)))
        return errors

    return validators.extend(base, {"$ref": follow})  # type: ignore[no-untyped-call]
