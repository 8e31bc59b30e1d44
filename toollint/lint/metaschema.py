"""Check a schema against its meta-schema, one keyword at a time.

A keyword's validity does not depend on its neighbours, and tools repeat the same few keywords. So each is reduced to
what the meta-schema can tell apart, and jsonschema sees each reduced form once. It is not even imported for the
common forms that every dialect since draft 4 accepts.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from toollint.lint.instances import shortened
from toollint.runtime.schema import (
    DRAFT_2020,
    JSON_TYPES,
    SCHEMA_MAPS,
    Schema,
    Subschema,
    map_children,
    resolve,
    subschemas,
)

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

_FREE_TEXT = frozenset({"description", "title", "$comment", "format", "pattern"})
_ANY_VALUE = frozenset({"default", "const"})
_COUNTS = frozenset({"minLength", "maxLength", "minItems", "maxItems"})
# Draft 4 makes these depend on a neighbour.
_COMPANIONS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


class Fault(NamedTuple):
    """One way in which a schema is invalid."""

    parameter: str | None
    keyword: str
    reason: str


def faults(root: Schema, nodes: Sequence[Subschema] | None = None) -> Iterator[Fault]:
    """Yield what is wrong with a schema, by the dialect that it declares or else by 2020-12."""
    declared = root.get("$schema")
    dialect = declared if isinstance(declared, str) else DRAFT_2020
    nodes = nodes or subschemas(root)
    # Below an `$id`, references start from that schema rather than from the root.
    has_one_base = not any("$id" in node.schema for node in nodes[1:])
    for node in nodes:
        for keyword, value in node.schema.items():
            if _is_plainly_valid(keyword, value):
                continue
            if keyword == "$ref" and isinstance(value, str):
                if has_one_base and value.startswith("#/") and not isinstance(resolve(root, value), Mapping | bool):
                    yield Fault(node.parameter, keyword, f"'{value}' points at no schema")
                continue
            fragment = {keyword: _reduced(keyword, value)}
            if _COMPANIONS.get(keyword) in node.schema:
                fragment[_COMPANIONS[keyword]] = 0
            if _reason(dialect, json.dumps(fragment, default=repr)):
                # The reduced form has lost the names and values that make a message useful.
                fragment[keyword] = _without_subschemas(keyword, value)
                yield Fault(node.parameter, keyword, _reason(dialect, json.dumps(fragment, default=repr)) or "")


def _is_plainly_valid(keyword: str, value: Any) -> bool:
    if isinstance(value, str) and (keyword in _FREE_TEXT or (keyword == "type" and value in JSON_TYPES)):
        return True
    if type(value) in (int, float) and keyword in ("minimum", "maximum"):
        return True
    if type(value) is int and keyword in _COUNTS:
        return value >= 0
    if isinstance(value, list) and value and keyword in ("anyOf", "oneOf", "allOf"):
        return all(isinstance(item, dict) for item in value)
    if isinstance(value, list) and value and keyword in ("required", "enum"):
        return all(isinstance(item, str) for item in value) and len(set(value)) == len(value)
    if isinstance(value, dict) and keyword in ("properties", "$defs"):
        return all(isinstance(child, dict) for child in value.values())
    if isinstance(value, dict) and keyword in ("items", "additionalProperties"):
        return True
    if str(keyword).startswith("x-") or (isinstance(value, list) and keyword == "examples"):
        return True
    return keyword in _ANY_VALUE or (keyword == "additionalProperties" and isinstance(value, bool))


def _without_subschemas(keyword: str, value: Any) -> Any:
    if keyword in SCHEMA_MAPS and isinstance(value, Mapping):
        return {name: child for name, child in value.items() if not isinstance(child, Mapping)}
    return map_children(keyword, value, lambda _, child: {} if isinstance(child, Mapping) else child)


def _reduced(keyword: str, value: Any) -> Any:
    if keyword in ("required", "enum", "examples") and isinstance(value, list):
        aliases: dict[str, str] = {}
        return [aliases.setdefault(item, str(len(aliases))) if isinstance(item, str) else item for item in value]
    return _without_subschemas(keyword, value)


@lru_cache(maxsize=4096)
def _reason(dialect: str, fragment: str) -> str | None:
    from jsonschema.exceptions import best_match

    error = best_match(_meta_validator(dialect).iter_errors(json.loads(fragment)))
    if error is None:
        return None
    # Of several accepted forms, the first is the usual one.
    message = shortened((error.context or [error])[0].message)
    steps = list(error.absolute_path)[1:]
    return f"at '{steps[0]}', {message}" if steps and isinstance(steps[0], str) else message


@cache
def _meta_validator(dialect: str) -> "Validator":
    from jsonschema.validators import Draft202012Validator, validator_for
    from referencing import Registry

    validator = validator_for({"$schema": dialect}, default=Draft202012Validator)
    return validator(validator.META_SCHEMA, registry=Registry())
