"""Put jsonschema's errors in words that a model can act on: JSON's terms, a path, and what would be right."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from ..errors import suggestion

Fault = tuple[tuple[str | int, ...], str]

_VALUE_LENGTH = 80
_FORMS_LENGTH = 2_000
_MOST_CHOICES = 50
_MOST_SUGGESTIONS = 100
_TYPES = {"array": "an array", "integer": "an integer", "null": "null", "object": "an object"}
_RULES = {
    "const": "must be {rule}, not {value}",
    "minimum": "must be at least {rule}, not {value}",
    "maximum": "must be at most {rule}, not {value}",
    "exclusiveMinimum": "must be greater than {rule}, not {value}",
    "exclusiveMaximum": "must be less than {rule}, not {value}",
    "multipleOf": "must be a multiple of {rule}, not {value}",
    "pattern": "must match the pattern {rule}, which {value} does not",
    "uniqueItems": "must not repeat an item",
    "not": "must not match the schema {rule}",
    "contains": "must have an item that matches the schema {rule}",
}
_SIZES = {"Length": "character", "Items": "item", "Properties": "key"}


def explain(error: Any) -> Iterator[Fault]:
    """Yield the faults behind one `jsonschema.ValidationError`."""
    path, keyword, rule, value = tuple(error.absolute_path), error.validator, error.validator_value, error.instance
    if keyword in ("anyOf", "oneOf") and error.context:
        yield from _explain_union(error)
    elif keyword == "$ref":  # It carries the faults that were found when this value last met that reference.
        yield from (((*path, *below), text) for below, text in rule)
    elif keyword == "required":
        yield from (((*path, name), "is required, but missing") for name in rule if name not in value)
    elif keyword in ("additionalProperties", "unevaluatedProperties", "unevaluatedItems"):
        known = error.schema.get("properties", {}) if keyword == "additionalProperties" else {}
        unused = [name for name in known if name not in value]
        earlier = sum(step for step in path if isinstance(step, int))
        for count, name in enumerate(rule, earlier):  # It carries the keys that are left over.
            nearest = suggestion(name, unused) if count < _MOST_SUGGESTIONS else ""
            yield (*path, name), f"is not accepted.{nearest or _accepted(known)}"
    else:
        yield path, _wording(error)


def _wording(error: Any) -> str:
    keyword, rule, value = error.validator, error.validator_value, error.instance
    if keyword in ("type", "enum"):
        return f"must be {_either(_expected(error))}, not {shown(value)}"
    if keyword in ("minimum", "maximum") and error.schema.get(f"exclusive{keyword.title()}") is True:
        keyword = f"exclusive{keyword.title()}"  # Draft 4's spelling.
    if keyword == "format":
        from .formats import FORMATS  # It loads jsonschema, which `check` can do without.

        return f"must be {FORMATS[rule][1]}, not {shown(value)}"
    if keyword in _RULES:
        return _RULES[keyword].format(rule=shown(rule, 400), value=shown(value))
    if keyword is None:
        return f"must not hold {shown(value)}"
    if keyword[:3] in ("min", "max") and (unit := _SIZES.get(keyword[3:])):
        bound = "at least" if keyword.startswith("min") else "at most"
        return f"must have {bound} {rule} {unit}{'' if rule == 1 else 's'}, not {len(value)}"
    if keyword == "oneOf":
        return "must match exactly one of the allowed forms, not several"
    return f"must satisfy {keyword}: {_shortened(error.message, 300)}"


def _explain_union(error: Any) -> Iterator[Fault]:
    """Report the branch that the model evidently meant, or else what each branch would have taken."""
    branches: dict[object, list[Any]] = {}
    for each in error.context:
        branches.setdefault(next(iter(each.relative_schema_path), None), []).append(each)
    path = tuple(error.absolute_path)
    near = [errors for errors in branches.values() if not any(map(_is_other_kind, errors))]
    if not near:
        yield path, _none_of([next(filter(_is_other_kind, errors)) for errors in branches.values()])
        return
    tagged = [errors for errors in near if not any(map(_is_other_tag, errors))]
    tags = [next(filter(_is_other_tag, errors)) for errors in near] if not tagged else []
    if len(tags) > 1 and len({tuple(each.absolute_path) for each in tags}) == 1:
        yield tuple(tags[0].absolute_path), _none_of(tags)
        return
    explained = (dict.fromkeys(fault for each in errors for fault in explain(each)) for errors in tagged or near)
    options = list(dict.fromkeys(map(tuple, explained)))
    if len(options) == 1:
        yield from options[0]
        return
    forms = (", and ".join(f"{path_text(at[len(path) :])} {text}".strip() for at, text in each) for each in options)
    listed = _shortened("; or ".join(dict.fromkeys(forms)), _FORMS_LENGTH)
    yield path, f"must match one of the allowed forms. Fix one of these: {listed}"


def _is_other_kind(error: Any) -> bool:
    return not error.relative_path and error.validator in ("type", "enum", "const")


def _is_other_tag(error: Any) -> bool:
    is_constant = error.validator == "const" or (error.validator == "enum" and len(error.validator_value) == 1)
    return is_constant and len(error.relative_path) == 1


def _none_of(errors: list[Any]) -> str:
    return f"must be {_either(each for error in errors for each in _expected(error))}, not {shown(errors[0].instance)}"


def _expected(error: Any) -> list[str]:
    if "const" in error.schema:
        return [shown(error.schema["const"])]
    if "enum" in error.schema:
        return _shown_choices(json.dumps(error.schema["enum"], default=repr))
    rule = error.validator_value
    return [_TYPES.get(name, f"a {name}") for name in (rule if isinstance(rule, list) else [rule])]


@lru_cache(maxsize=64)
def _shown_choices(enum: str) -> list[str]:
    """It is cached, since each item of a long array can fail the same long enum."""
    return [shown(each) for each in json.loads(enum)]


def _either(choices: Iterable[str]) -> str:
    unique = list(dict.fromkeys(choices)) or ["left out"]
    if len(unique) > _MOST_CHOICES:
        unique[_MOST_CHOICES:] = [f"one of the {len(unique) - _MOST_CHOICES} other values in the schema"]
    return " or ".join(filter(None, [", ".join(unique[:-1]), unique[-1]]))


def _accepted(names: Iterable[str]) -> str:
    return f" The accepted names are: {', '.join(names)}." if names else " Leave it out."


def path_text(path: Iterable[str | int]) -> str:
    """Spell a path as `stops[0].name`."""
    steps = (
        f".{step}" if isinstance(step, str) and re.fullmatch(r"[\w-]{1,80}", step) else f"[{shown(step)}]"
        for step in path
    )
    return "".join(steps).removeprefix(".")


def shown(value: object, length: int = _VALUE_LENGTH) -> str:
    """Quote a value as JSON, on one line that can always be encoded."""
    text = _shortened(json.dumps(value, ensure_ascii=False, default=repr), length)
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in text)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}..."
