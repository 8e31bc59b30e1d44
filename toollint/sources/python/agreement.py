"""Compare a JSON stand-in with what the scan proved of its tool."""

from collections.abc import Iterator

from toollint.core.catalog import Doubt, Proved
from toollint.runtime import ToolSpec
from toollint.runtime.schema import dotted, resolve, same_text, spelled, under
from toollint.runtime.spec import Json
from toollint.sources.lists.parameter_lists import MAX_DEPTH, alternatives, properties_in

_SCALAR_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def disagreements(doubt: Doubt, spec: ToolSpec) -> list[str]:
    """Return a clause for each proved fact that the stand-in contradicts.

    A stand-in may add documentation and limits, and leave out a default, a `null`, or the inside of a list or object.
    """
    if doubt.entry is None:
        return []
    known, found = doubt.entry.spec, []
    if known.description and spec.description and not same_text(known.description, spec.description):
        found.append(f"the description is {_contrast(known.description, spec.description)}")
    if doubt.proved.names:
        code, written = known.input_schema, spec.input_schema
        found += _SchemaPair(code, written).fields(None, code, written, doubt.proved, 0)
    return found


class _SchemaPair:
    def __init__(self, code: Json, written: Json) -> None:
        self._code, self._written = code, written
        self._seen: set[tuple[int, int]] = set()

    def fields(self, path: str | None, code: Json, written: Json, proved: Proved | None, depth: int) -> Iterator[str]:
        """Compare two objects' properties. With `proved` None, all of the code's side is proved."""
        (ours, needed), (theirs, demanded) = _fields(self._code, code), _fields(self._written, written)
        for name in (name for name in ours if name not in theirs):
            yield f"the code has the parameter `{dotted(path, name)}`, which the JSON lacks"
        is_open = bool(code.get("additionalProperties") or code.get("patternProperties"))
        for name in (name for name in theirs if name not in ours and not is_open):
            yield f"the JSON has the parameter `{dotted(path, name)}`, which the code lacks"
        for name in (name for name in ours if name in theirs):
            here, one, other = dotted(path, name), ours[name], theirs[name]
            if (proved is None or name in proved.required) and (name in needed) != (name in demanded):
                states = ("required", "optional") if name in needed else ("optional", "required")
                yield f"`{here}` is {states[0]} in the code and {states[1]} in the JSON"
            if proved is None or name in proved.types:
                yield from self._values(here, one, other, depth)
            has_defaults = all(isinstance(each, dict) and "default" in each for each in (one, other))
            if has_defaults and (proved is None or name in proved.defaults):
                first, second = spelled(one["default"]), spelled(other["default"])
                if first != second:
                    yield f"the default of `{here}` is {first:.80} in the code and {second:.80} in the JSON"

    def _values(self, path: str, code: object, written: object, depth: int) -> Iterator[str]:
        ours, theirs = _branches(self._code, code), _branches(self._written, written)
        if depth > MAX_DEPTH or not (types := _types(ours)):
            return
        if types != (others := _types(theirs)):
            yield f"the type of `{path}` is {_listed(types)} in the code and {_listed(others)} in the JSON"
        elif (choices := _choices(ours)) != (others := _choices(theirs)):
            yield f"the value of `{path}` is {_listed(choices)} in the code and {_listed(others)} in the JSON"
        elif len(ours) == len(theirs) == 1 and (pair := (id(ours[0]), id(theirs[0]))) not in self._seen:
            self._seen.add(pair)
            [one], [other] = ours, theirs
            if one.get("items") and other.get("items"):
                yield from self._values(f"{path}[]", one["items"], other["items"], depth + 1)
            if properties_in(one) and properties_in(other):
                yield from self.fields(path, one, other, None, depth + 1)


def _fields(root: Json, node: Json) -> tuple[Json, set[str]]:
    """Return an object's properties, and the names that it requires."""
    holders = list(alternatives(root, node, into_items=False))
    lists = (each["required"] for each in holders if isinstance(each.get("required"), list))
    properties = {name: child for holder in holders for name, child in properties_in(holder).items()}
    return properties, {name for names in lists for name in names if isinstance(name, str)}


def _branches(root: Json, node: object) -> list[Json]:
    """Return the schemas that a value may match, through unions and `$ref`s, apart from `null`."""
    return [
        each
        for each in alternatives(root, node, into_items=False)
        if each.get("type") != "null"
        and ("type" in each or not (resolve(root, each.get("$ref")) or under(each, ("anyOf", "oneOf", "allOf"))))
    ]


def _own_choices(schema: Json) -> list[object] | None:
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    return [each for each in choices if each is not None] if isinstance(choices, list) else None


def _types(branches: list[Json]) -> set[str]:
    """Return the JSON types that these schemas allow, or none if they allow any."""
    types: set[str] = set()
    for schema in branches:
        named = schema.get("type") or [_SCALAR_TYPES.get(type(each)) for each in _own_choices(schema) or ()]
        if not named:
            return set()
        types.update(map(str, named if isinstance(named, list) else [named]))
    return types - {"null"} - ({"integer"} if "number" in types else set())


def _choices(branches: list[Json]) -> set[str]:
    return {spelled(each) for schema in branches for each in _own_choices(schema) or ()}


def _listed(choices: set[str]) -> str:
    return f"{' or '.join(sorted(choices)):.200}" or "unrestricted"


def _contrast(code: str, written: str) -> str:
    """Quote two texts from a little before the first word in which they differ."""
    ours, theirs = code.split(), written.split()
    same = next((n for n, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]), None)
    start = max((min(len(ours), len(theirs)) if same is None else same) - 4, 0)
    one, other = (
        " ".join([*["..."][:start], *words[start : start + 12], *["..."][: len(words[start + 12 :])]])
        for words in (ours, theirs)
    )
    return f"{one!r} in the code and {other!r} in the JSON"
