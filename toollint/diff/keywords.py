"""The table of keywords that hold plain values, each with the direction in which it narrows a schema."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from toollint.diff.changes import NOT_KNOWN, Edit, Effect, differing, shown, transition
from toollint.runtime.schema import spelled
from toollint.runtime.spec import Json

_Judge = Callable[[str, Json, Json], Effect | None]
"""Given a keyword and both schemas' keywords, returns None if it cannot tell."""
_LISTED_VALUES = 8


def _tighter(old: Any, new: Any) -> Effect:
    return Effect.KEEPS if old == new else Effect.NARROWS if new > old else Effect.WIDENS


def _limit(sign: int, inclusive: str, exclusive: str = "", *, unset: float = -math.inf) -> dict[str, _Judge]:
    """A lower limit (sign 1) narrows as it rises, and an upper one (sign -1) as it falls."""

    def strength(keywords: Json) -> tuple[float, bool] | None:
        limits = [(unset, False)]
        for name in keywords.keys() & {inclusive, exclusive}:
            value = keywords[name]
            if type(value) not in (int, float) or value != value:
                return None
            if keywords.get("type") == "integer" and name == exclusive and abs(value) != math.inf:
                limits.append((math.floor(sign * value) + 1, False))
            else:
                limits.append((sign * value, name == exclusive))
        return max(limits)

    def judge(_: str, old: Json, new: Json) -> Effect | None:
        if old.get("type") != new.get("type"):  # Whole numbers round a limit, so both must be read alike.
            old, new = old | {"type": None}, new | {"type": None}
        before, after = strength(old), strength(new)
        return None if before is None or after is None else _tighter(before, after)

    return dict.fromkeys(filter(None, (inclusive, exclusive)), judge)


def _presence(keyword: str, old: Json, new: Json) -> Effect | None:
    return Effect.NARROWS if keyword not in old else Effect.WIDENS if keyword not in new else None


def _flag(keyword: str, old: Json, new: Json) -> Effect:
    return _tighter(bool(old.get(keyword)), bool(new.get(keyword)))


def _step(keyword: str, old: Json, new: Json) -> Effect | None:
    before, after = old.get(keyword), new.get(keyword)
    if type(before) is int and type(after) is int and before > 0 and after > 0:
        return Effect.WIDENS if before % after == 0 else Effect.NARROWS if after % before == 0 else Effect.BREAKS
    return _presence(keyword, old, new)


def _always(effect: Effect) -> _Judge:
    return lambda *_: effect


JUDGES: dict[str, _Judge] = {
    **_limit(1, "minimum", "exclusiveMinimum"),
    **_limit(-1, "maximum", "exclusiveMaximum"),
    **_limit(1, "minLength", unset=0),
    **_limit(-1, "maxLength"),
    **_limit(1, "minItems", unset=0),
    **_limit(-1, "maxItems"),
    **_limit(1, "minProperties", unset=0),
    **_limit(-1, "maxProperties"),
    "multipleOf": _step,
    "uniqueItems": _flag,
    **dict.fromkeys(("pattern", "format", "const", "dependentRequired"), _presence),
    **dict.fromkeys(("default", "deprecated"), _always(Effect.KEEPS)),
    **dict.fromkeys(("description", "$comment", "examples", "example", "discriminator"), _always(Effect.REWORDS)),
}

APPLIES_TO = {
    keyword: types
    for types, keywords in {
        ("string",): "minLength maxLength pattern",
        ("integer", "number"): "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
        ("string", "integer", "number"): "format",
        ("array",): "items prefixItems minItems maxItems uniqueItems",
        ("object",): "properties required additionalProperties propertyNames minProperties maxProperties",
    }.items()
    for keyword in keywords.split()
}
"""The types on which a keyword bears. One that is not here may bear on any."""


def keyword_edits(old: Json, new: Json) -> Iterator[Edit]:
    """Judge each keyword that differs, other than `type`. One that the table lacks is taken to break."""
    for keyword in differing(old, new):
        if keyword == "type":
            continue
        if keyword == "enum" and all(isinstance(side.get(keyword, []), list) for side in (old, new)):
            yield from _enum_edits(old.get(keyword), new.get(keyword))
        elif keyword == "description":
            yield Effect.REWORDS, "has a new description" if keyword in new else "lost its description"
        else:
            effect = JUDGES[keyword](keyword, old, new) if keyword in JUDGES else None
            yield effect or Effect.BREAKS, transition(keyword, old, new) + ("" if effect else NOT_KNOWN)


def _enum_edits(old: list[Any] | None, new: list[Any] | None) -> Iterator[Edit]:
    if old is None:
        yield Effect.NARROWS, f"is now limited to {_listed(new or [])}"
    elif new is None:
        yield Effect.WIDENS, f"is no longer limited to {_listed(old)}"
    else:
        for effect, words, these, others in ((Effect.NARROWS, "no longer", old, new), (Effect.WIDENS, "now", new, old)):
            known = set(map(spelled, others))
            if values := [value for value in these if spelled(value) not in known]:
                yield effect, f"{words} allows {_listed(values)}"


def _listed(values: list[Any]) -> str:
    more = len(values) - _LISTED_VALUES
    return ", ".join(map(shown, values[:_LISTED_VALUES])) + (f" and {more} more" if more > 0 else "")
