"""Validators that fetch no `$ref`, and do not follow one again and again for the same value.

jsonschema tries every member of a union in full, so under a recursive one its work multiplies with each level of the
arguments.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, cast

from jsonschema import ValidationError, validators
from referencing import Registry

from ..patterns.matching import Matcher
from ..schema import subschemas
from .faults import Fault, explain
from .formats import FORMAT_CHECKER
from .keywords import REFERENCES, applying, bounded

_MOST_REPEATS = 500
"""How often known failures are worked out again, since a union is explained best from its members' own errors."""


@dataclass
class _Memory:
    fits: dict[tuple[str, int, int], tuple[object, bool]] = field(default_factory=dict)
    """Verdicts by `id`. Each keeps its value alive, so that Python cannot reuse that `id`."""
    faults: dict[tuple[str, int, int], list[Fault]] = field(default_factory=dict)
    repeats: int = 0


_memory: ContextVar[_Memory] = ContextVar("memory")


def dialect_of(schema: Mapping[str, Any]) -> Any:
    """Return jsonschema's class for a schema."""
    return validators.validator_for({"$schema": str(schema.get("$schema"))}, default=validators.Draft202012Validator)


def in_one_dialect(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a schema without `$schema`, wherever that would make jsonschema go back to its own class."""
    bare = {keyword: value for keyword, value in schema.items() if keyword != "$schema"}
    if '"$schema"' in (text := json.dumps(bare, default=repr)):
        bare = json.loads(text)
        for node in subschemas(bare):
            cast(dict[str, Any], node.schema).pop("$schema", None)
    return bare


def validator_of(schema: Mapping[str, Any], base: Any) -> Any:
    """Return a validator for a schema that is `in_one_dialect`. Use it within `one_call`."""
    # The default registry would fetch a remote `$ref`.
    return _remembering(bounded(base))(schema, registry=Registry(), format_checker=FORMAT_CHECKER)


@contextmanager
def one_call(validator: Any, matcher: Matcher) -> Iterator[None]:
    """Give a validator a fresh memory. Values must not change while it is in use."""
    token = _memory.set(_Memory())
    try:
        with applying(validator.schema, matcher):
            yield
    finally:
        _memory.reset(token)


@cache
def _remembering(base: Any) -> Any:
    def follow(keyword: str, validator: Any, reference: str, instance: object, schema: object) -> list[ValidationError]:
        memory, key = _memory.get(), (keyword, id(schema), id(instance))
        if key in memory.faults:
            return [ValidationError("does not fit", validator="$ref", validator_value=memory.faults[key])]
        if key in memory.fits and memory.fits[key][1]:
            return []
        memory.repeats += key in memory.fits
        errors = list(base.VALIDATORS[keyword](validator, reference, instance, schema) or ())
        memory.fits[key] = instance, not errors
        if errors and memory.repeats > _MOST_REPEATS:
            memory.faults[key] = list(dict.fromkeys(fault for error in errors for fault in explain(error)))
        return errors

    checks = {keyword: partial(follow, keyword) for keyword in REFERENCES if keyword in base.VALIDATORS}
    return validators.extend(base, checks)  # type: ignore[no-untyped-call]
