"""Check a value against part of a user's schema, in bounded time and without fetching anything."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from toollint.lint.context import Context
from toollint.runtime.schema import SCALAR_TYPES, Schema

_NOTES = frozenset({"description", "title", "default", "examples", "example", "$schema"})
_PATTERN_SECONDS = 0.1
_MOST_REPEATS = 100_000
_MOST_REVISITS = 2_000
_MOST_OVERRUNS, _SHORT_SHARE = 10, 0.02
_MOST_UNIQUE_ITEMS = 500
_REVISITING = frozenset({"$ref", "$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties"})
"""The keywords by which one subschema can be applied to one value many times."""
_MESSAGE_LENGTH = 160
_REPEAT = re.compile(r"\{(\d+)")


@dataclass(frozen=True)
class Misfit:
    """Why a value does not fit, or, if it is not `is_proved`, why that could not be decided."""

    reason: str
    is_proved: bool = True


class _SlowPatternError(Exception):
    pass


def misfit(context: Context, value: Any, schema: Schema, root: Schema) -> Misfit | None:
    """Check a value against `schema`, which is `root` or lies within it. Formats are not asserted."""
    return None if _plainly_fits(value, schema) else context.once(_Checker).misfit(value, schema, root)


def _plainly_fits(value: Any, schema: Schema) -> bool:
    """Accept the most common cases directly, so that most runs need not import jsonschema."""
    keywords = schema.keys() - _NOTES
    if keywords == {"anyOf"} and isinstance(schema["anyOf"], list):
        return {"type": SCALAR_TYPES.get(type(value), "")} in schema["anyOf"]
    if isinstance(value, str) and isinstance(choices := schema.get("enum"), list) and value in choices:
        keywords.remove("enum")
    return not keywords or (keywords == {"type"} and schema["type"] == SCALAR_TYPES.get(type(value)))


class _Checker:
    """Keeps, for one run, the answers that tools share and the count of checks that had to be cut short."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._keywords: dict[int, set[str]] = {}
        self._classes: dict[str, Any] = {}
        self._validators: dict[tuple[str, int], Any] = {}
        self._answers: dict[tuple[str, str, int], Misfit | None] = {}
        self._revisits = self._overruns = 0

    def misfit(self, value: Any, schema: Schema, root: Schema) -> Misfit | None:
        if id(root) not in self._keywords:
            below = {keyword for node in self._context.nodes(root)[1:] for keyword in node.schema}
            self._keywords[id(root)] = below | (root.keys() & {"patternProperties"})
        keywords = self._keywords[id(root)]
        # jsonschema would match `patternProperties` without a time limit, and drop our limits under another `$schema`.
        if keywords & {"$schema", "$id"} or (
            "patternProperties" in keywords and isinstance(value, dict | list) and value
        ):
            return None
        bare = {keyword: each for keyword, each in schema.items() if keyword not in _NOTES}
        try:
            question = json.dumps([value, bare], allow_nan=False)
        except (ValueError, TypeError, RecursionError):
            return None
        dialect, referred = str(root.get("$schema", "")), root if '"$' in question else None
        key = question, dialect, id(referred)
        if key not in self._answers:
            self._answers[key] = self._answer(question, dialect, referred)
        return self._answers[key]

    def _answer(self, question: str, dialect: str, root: Schema | None) -> Misfit | None:
        from jsonschema.exceptions import best_match

        self._revisits = 0
        try:
            error = best_match(self._validator(dialect, root).descend(*json.loads(question)))
        except _SlowPatternError as slow:
            self._overruns += 1
            return Misfit(f"the pattern {shortened(repr(str(slow)))} takes too long to match it", is_proved=False)
        except RecursionError:
            self._overruns += 1
            return None
        except Exception:  # A broken schema can raise anything, and has rules of its own.
            return None
        if error is None:
            return None
        steps = ".".join(map(str, error.absolute_path))
        return Misfit(shortened(f"at '{steps}', {error.message}" if steps else error.message))

    def _validator(self, dialect: str, root: Schema | None) -> Any:
        from referencing import Registry

        if dialect not in self._classes:
            self._classes[dialect] = self._bounded_class(dialect)
        if (dialect, id(root)) not in self._validators:
            whole = json.dumps({keyword: each for keyword, each in (root or {}).items() if keyword != "$schema"})
            self._validators[dialect, id(root)] = self._classes[dialect](json.loads(whole), registry=Registry())
        return self._validators[dialect, id(root)]

    def _bounded_class(self, dialect: str) -> Any:
        from jsonschema import validators

        base: Any = validators.validator_for({"$schema": dialect}, default=validators.Draft202012Validator)

        def typed(validator: Any, types: Any, instance: Any, schema: Schema) -> Any:
            is_excused = instance is None and schema.get("nullable") is True  # OpenAPI's and Gemini's notation.
            return None if is_excused else base.VALIDATORS["type"](validator, types, instance, schema)

        def counted(keyword: str, *arguments: Any) -> Any:
            self._revisits += 1
            if self._revisits > _MOST_REVISITS * self._patience:
                raise RecursionError
            return base.VALIDATORS[keyword](*arguments)

        def unique(validator: Any, wanted: Any, instance: Any, schema: Schema) -> Any:
            is_long = isinstance(instance, list) and len(instance) > _MOST_UNIQUE_ITEMS  # It compares every pair.
            return None if is_long else base.VALIDATORS["uniqueItems"](validator, wanted, instance, schema)

        keywords = {"type": typed, "pattern": self._pattern, "multipleOf": _multiple_of, "uniqueItems": unique}
        keywords |= {each: partial(counted, each) for each in base.VALIDATORS.keys() & _REVISITING}
        return validators.extend(base, keywords)  # type: ignore[no-untyped-call]

    @property
    def _patience(self) -> float:
        """The fraction of the usual time and step limits to allow. It drops once many checks have hit a limit."""
        return 1 if self._overruns < _MOST_OVERRUNS else _SHORT_SHARE

    def _pattern(self, _validator: Any, pattern: str, instance: Any, _schema: Schema) -> Iterator[Exception]:
        import regex
        from jsonschema import ValidationError

        if not isinstance(instance, str):
            return
        # Compiling unrolls counted repeats, and has no time limit.
        if math.prod(max(int(count), 1) for count in _REPEAT.findall(pattern)) > _MOST_REPEATS:
            return
        seconds = _PATTERN_SECONDS * self._patience
        try:
            # Pydantic's `\w` takes in every script and JavaScript's only ASCII, so a match under either will do.
            fits = any(regex.search(pattern, instance, flags, timeout=seconds) for flags in (0, regex.ASCII))
        except TimeoutError:
            raise _SlowPatternError(pattern) from None
        if not fits:
            yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _multiple_of(validator: Any, step: float, instance: Any, _schema: Schema) -> Iterator[Exception]:
    """Divide the numbers as they were written: in binary, 0.3 is no multiple of 0.1."""
    from jsonschema import ValidationError

    if validator.is_type(instance, "number") and Fraction(str(instance)) % Fraction(str(step)):
        yield ValidationError(f"{instance!r} is not a multiple of {step!r}")


def shortened(text: str) -> str:
    half = _MESSAGE_LENGTH // 2
    return text if len(text) <= _MESSAGE_LENGTH else f"{text[:half]} ... {text[-half:]}"
