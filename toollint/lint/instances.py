"""Check a value against part of a user's schema, in bounded time and without fetching anything."""

import json
from functools import partial
from operator import ge, le
from typing import Any, NamedTuple

from toollint.lint.context import Context
from toollint.runtime.schema import SCALAR_TYPES, Schema

_NOTES = frozenset({"description", "title", "default", "examples", "example", "$schema"})
_PATTERN_SECONDS = 0.1
_MOST_REVISITS = 2_000
_MOST_OVERRUNS, _SHORT_SHARE = 10, 0.02
_REVISITING = frozenset({"$ref", "$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties"})
"""The keywords by which one subschema can be applied to one value many times."""
_MESSAGE_LENGTH = 160


class Misfit(NamedTuple):
    """Why a value does not fit, or, if it is not `is_proved`, why that could not be decided."""

    reason: str
    is_proved: bool = True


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
    for keyword, holds in (("minimum", ge), ("maximum", le)) if type(value) in (int, float) else ():
        if type(schema.get(keyword)) in (int, float) and holds(value, schema[keyword]):
            keywords.remove(keyword)
    return not keywords or (keywords == {"type"} and schema["type"] == SCALAR_TYPES.get(type(value)))


class _Checker:
    """Keeps, for one run, the answers that tools share and the count of checks that had to be cut short."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._has_one_base: dict[int, bool] = {}
        self._classes: dict[str, Any] = {}
        self._validators: dict[tuple[str, int], Any] = {}
        self._answers: dict[tuple[str, str, int], Misfit | None] = {}
        self._revisits = self._overruns = 0

    def misfit(self, value: Any, schema: Schema, root: Schema) -> Misfit | None:
        if id(root) not in self._has_one_base:
            self._has_one_base[id(root)] = not any("$id" in node.schema for node in self._context.nodes(root)[1:])
        # Below an `$id`, references start from that schema rather than from the root.
        if not self._has_one_base[id(root)] and '"$' in json.dumps(schema, default=repr):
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

        from toollint.runtime.calls.keywords import applying
        from toollint.runtime.calls.validators import in_one_dialect
        from toollint.runtime.patterns.matching import Matcher

        self._revisits = 0
        matcher = Matcher(_PATTERN_SECONDS * self._patience)
        value, schema = json.loads(question)
        try:
            validator = self._validator(dialect, root)
            with applying(validator.schema, matcher):
                error = best_match(validator.descend(value, in_one_dialect(schema)))
        except RecursionError:
            self._overruns += 1
            return None
        except Exception:  # A broken schema can raise anything, and has rules of its own.
            return None
        self._overruns += matcher.has_overrun
        if matcher.too_slow:
            pattern = shortened(repr(min(matcher.too_slow)))
            return Misfit(f"the pattern {pattern} takes too long to match it", is_proved=False)
        if error is None or matcher.has_guessed:
            return None
        steps = ".".join(map(str, error.absolute_path))
        return Misfit(shortened(f"at '{steps}', {error.message}" if steps else error.message))

    def _validator(self, dialect: str, root: Schema | None) -> Any:
        from referencing import Registry

        from toollint.runtime.calls.validators import in_one_dialect

        if dialect not in self._classes:
            self._classes[dialect] = self._bounded_class(dialect)
        if (dialect, id(root)) not in self._validators:
            whole = json.dumps(in_one_dialect(root or {}))
            self._validators[dialect, id(root)] = self._classes[dialect](json.loads(whole), registry=Registry())
        return self._validators[dialect, id(root)]

    def _bounded_class(self, dialect: str) -> Any:
        from jsonschema import validators

        from toollint.runtime.calls.keywords import bounded

        base = bounded(validators.validator_for({"$schema": dialect}, default=validators.Draft202012Validator))

        def counted(keyword: str, *arguments: Any) -> Any:
            self._revisits += 1
            if self._revisits > _MOST_REVISITS * self._patience:
                raise RecursionError
            return base.VALIDATORS[keyword](*arguments)

        keywords = {each: partial(counted, each) for each in base.VALIDATORS.keys() & _REVISITING}
        return validators.extend(base, keywords)  # type: ignore[no-untyped-call]

    @property
    def _patience(self) -> float:
        """The fraction of the usual time and step limits to allow. It drops once many checks have hit a limit."""
        return 1 if self._overruns < _MOST_OVERRUNS else _SHORT_SHARE


def shortened(text: str) -> str:
    half = _MESSAGE_LENGTH // 2
    return text if len(text) <= _MESSAGE_LENGTH else f"{text[:half]} ... {text[-half:]}"
