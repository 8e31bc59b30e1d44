"""Our own checks for the keywords that jsonschema reads otherwise than providers do, or takes too long over.

It matches patterns with `re`, which has no time limit and another syntax, and it compares every pair of items.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, partial
from typing import Any

from jsonschema import ValidationError, validators
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from ..patterns.matching import Matcher
from ..schema import JSON_TYPES, UNIONS, Schema, under

REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")

_Errors = Iterator[ValidationError]
_matcher: ContextVar[Matcher] = ContextVar("matcher")
_root: ContextVar[Schema] = ContextVar("root")


@contextmanager
def applying(root: Schema, matcher: Matcher) -> Iterator[None]:
    """Give the checks of a `bounded` class the whole schema and a matcher, which jsonschema cannot pass to them."""
    root_token, matcher_token = _root.set(root), _matcher.set(matcher)
    try:
        yield
    finally:
        _root.reset(root_token)
        _matcher.reset(matcher_token)


@cache
def bounded(base: Any) -> Any:
    """Return a validator class like `base`, with our checks. Use it within `applying`."""
    ours: dict[str, Any] = {
        "type": _type,
        "enum": partial(_enum, base.VALIDATORS["enum"]),
        "multipleOf": _multiple_of,
        "uniqueItems": _unique_items,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "unevaluatedProperties": partial(_unevaluated, dict, _own_keys),
        "unevaluatedItems": partial(_unevaluated, list, _own_indexes),
    }
    checks = {keyword: _unless_nullable(ours.get(keyword, check)) for keyword, check in base.VALIDATORS.items()}
    return validators.extend(base, checks)  # type: ignore[no-untyped-call]


def _additional_keys(instance: dict[str, Any], schema: Schema) -> list[str]:
    """Return the keys that neither `properties` nor `patternProperties` covers."""
    known, patterns, matches = schema.get("properties", {}), schema.get("patternProperties", {}), _matcher.get().matches
    return [key for key in instance if key not in known and not any(matches(pattern, key) for pattern in patterns)]


def _unless_nullable(check: Any) -> Any:
    """Honour `nullable`, by which smolagents, OpenAPI 3.0 and Gemini allow null."""

    def lenient(validator: Any, argument: Any, instance: Any, schema: Schema) -> Any:
        if instance is None and schema.get("nullable") is True:
            return None
        return check(validator, argument, instance, schema)

    return lenient


def _type(validator: Any, types: Any, instance: Any, _schema: Schema) -> _Errors:
    """Check `type`, but accept any value for a framework's own type name, such as `audio` or `any`."""
    names = types if isinstance(types, list) else [types]
    if not any(name not in JSON_TYPES or validator.is_type(instance, name) for name in names):
        yield ValidationError(f"{instance!r} is not of type {', '.join(map(repr, names))}")


def _enum(check: Any, validator: Any, choices: Any, instance: Any, schema: Schema) -> Any:
    """Let Python's fast `in` decide, unless it may have taken `true` for 1 or `false` for 0."""
    if isinstance(choices, list):
        if instance not in choices:
            return [ValidationError(f"{instance!r} is not one of {choices!r}")]
        choices = choices[choices.index(instance) :]
    return check(validator, choices, instance, schema)


def _multiple_of(_validator: Any, step: float, instance: Any, _schema: Schema) -> _Errors:
    """Divide the numbers as they were written: in binary, 0.3 is no multiple of 0.1."""
    is_finite = type(instance) is int or (type(instance) is float and math.isfinite(instance))
    if is_finite and Fraction(instance if type(instance) is int else str(instance)) % Fraction(str(step)):
        yield ValidationError(f"{instance!r} is not a multiple of {step!r}")


def _unique_items(_validator: Any, wanted: object, instance: Any, _schema: Schema) -> _Errors:
    if wanted and isinstance(instance, list) and len(set(map(_identity, instance))) < len(instance):
        yield ValidationError(f"{instance!r} has non-unique elements")


def _identity(value: object) -> str:
    """Spell equal JSON values alike. It is text because numbers can be chosen so that their hashes collide."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key!r}:{_identity(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_identity, value))}]"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return hex(value) if type(value) is int else repr(value)


def _pattern(_validator: Any, pattern: str, instance: Any, _schema: Schema) -> _Errors:
    if isinstance(instance, str) and not _matcher.get().matches(pattern, instance):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _pattern_properties(validator: Any, patterns: Schema, instance: Any, _schema: Schema) -> _Errors:
    for pattern, member in patterns.items() if isinstance(instance, dict) else ():
        for key, value in instance.items():
            if _matcher.get().matches(pattern, key):
                yield from validator.descend(value, member, path=key, schema_path=pattern)


def _additional_properties(validator: Any, rest: Any, instance: Any, schema: Schema) -> _Errors:
    if isinstance(instance, dict):
        yield from _remainder(validator, rest, instance, _additional_keys(instance, schema))


def _remainder(validator: Any, rest: Any, instance: Any, keys: list[Any]) -> _Errors:
    if rest is False and keys:
        yield ValidationError(f"nothing may stand at {', '.join(map(repr, keys))}", validator_value=keys)
    elif isinstance(rest, dict):
        for key in keys:
            yield from validator.descend(instance[key], rest, path=key)


def _unevaluated(
    kind: type, own: Callable[..., set[Any]], validator: Any, rest: Any, instance: Any, schema: Schema
) -> _Errors:
    if type(instance) is not kind:
        return
    keyword = "unevaluatedProperties" if kind is dict else "unevaluatedItems"
    parts = _applied_parts(validator, instance, schema)
    if parts is not None and not any(keyword in part for part in parts[1:]):
        evaluated = set().union(*(own(validator, instance, part) for part in parts))
        keys: Any = range(len(instance)) if isinstance(instance, list) else instance
        yield from _remainder(validator, rest, instance, [key for key in keys if key not in evaluated])


def _applied_parts(validator: Any, instance: Any, schema: Schema) -> list[Schema] | None:
    """Return a schema and the subschemas that describe the same value, or None if a reference cannot be followed."""
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(_root.get()))
    parts: dict[int, Schema] = {}
    pending: list[Any] = [schema]
    while pending:
        if not isinstance(part := pending.pop(), dict) or id(part) in parts:
            continue
        parts[id(part)] = part
        try:
            pending += [resolver.lookup(part[keyword]).contents for keyword in REFERENCES if keyword in part]
        except Unresolvable:
            return None
        pending += under(part, ["allOf"])
        pending += [each for each in under(part, UNIONS) if _fits(validator, instance, each)]
        if "if" in part:
            pending += under(part, ["if", "then"] if _fits(validator, instance, part["if"]) else ["else"])
        if isinstance(instance, dict):
            pending += [each for key, each in part.get("dependentSchemas", {}).items() if key in instance]
    return list(parts.values())


def _own_keys(_validator: Any, instance: dict[str, Any], part: Schema) -> set[str]:
    return set(instance).difference(() if "additionalProperties" in part else _additional_keys(instance, part))


def _own_indexes(validator: Any, instance: list[Any], part: Schema) -> set[int]:
    slots, rest = part.get("prefixItems", []), "items"
    if isinstance(part.get("items"), list):
        slots, rest = part["items"], "additionalItems"
    indexes = set(range(len(instance) if rest in part else len(slots)))
    if "contains" in part:
        indexes.update(index for index, item in enumerate(instance) if _fits(validator, item, part["contains"]))
    return indexes


def _fits(validator: Any, instance: Any, schema: Any) -> bool:
    return next(validator.descend(instance, schema), None) is None
