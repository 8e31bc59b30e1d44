"""Find the constructs in an input schema that some target does not take."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ..schema import COMBINATORS, Subschema, cycle_in

_TYPING = frozenset({"type", "enum", "const", "$ref", "$dynamicRef", *COMBINATORS})
_PATTERN_PIECE = re.compile(r"\\k<|\\.|\[(?:\\.|[^\]\\])*\]?|\(\?(?:<?[=!]|P=)", re.DOTALL)
_PATTERN_FEATURES = {
    "lookaround": (re.compile(r"\(\?<?[=!]"), "lookaround"),
    "backreference": (re.compile(r"\\[1-9]|\\k<|\(\?P="), "a backreference"),
    "word_boundary": (re.compile(r"\\[bB]"), "a word boundary"),
}
_PYDANTIC_DECIMAL = "^(?!^[-+.]*$)"


@dataclass(frozen=True)
class Use:
    """One use of a construct."""

    construct: str
    """Its key in `Target.constructs`."""
    parameter: str | None
    detail: str = ""
    is_authored: bool = True
    """False if a library wrote it, so that it deserves a finding only where it is sure to be refused."""


def uses_in(nodes: list[Subschema], minded: Collection[str]) -> Iterator[Use]:
    """Yield at least the uses of the constructs in `minded`."""
    root = nodes[0]
    if "type" not in root.schema:
        yield Use("untyped_root", None)
    for keyword in root.schema:
        if f"root:{keyword}" in minded:
            yield Use(f"root:{keyword}", None, f'"{keyword}"')
    is_strict = "open_object" in minded
    for node in nodes:
        if not node.is_test:
            yield from _structure(node)
        if "pattern" in node.schema or "patternProperties" in node.schema:
            yield from _patterns(node)
        if is_strict:
            yield from _strict(node, minded)
    if any("$ref" in node.schema for node in nodes) and (recursive := cycle_in(nodes, lambda *_: True)):
        yield Use("recursion", recursive.parameter, "recursion")
        if endless := cycle_in(nodes, lambda node, keyword, name: keyword != "properties" or name in node.required):
            yield Use("required_recursion", endless.parameter, "recursion through required properties")


def _structure(node: Subschema) -> Iterator[Use]:
    schema, types = node.schema, node.types
    if "array" in types and "items" not in schema and not any("items" in each.schema for each in node.family()):
        yield Use("tuple" if "prefixItems" in schema else "no_items", node.parameter)
    if node.parent and types and "properties" in schema and "object" not in types:
        yield Use("stray_properties", node.parameter, " or ".join(map(str, types)))
    if "required" in schema and (missing := [name for name in node.required if name not in node.properties]):
        defined = {name for each in node.family() for name in each.properties}
        if missing := [name for name in missing if name not in defined]:
            yield Use("undefined_required", node.parameter, ", ".join(f"'{name}'" for name in missing))
    if _TYPING.isdisjoint(schema) and not any(_implies_type(each) for each in node.family()):
        holder = node
        while holder.is_in_place and holder.parent:
            holder = holder.parent
        if holder.keyword == "properties":
            yield Use("untyped", node.parameter)
        elif holder.keyword in ("items", "prefixItems"):
            yield Use("untyped_item", node.parameter)


def _implies_type(node: Subschema) -> bool:
    """Tell whether a subschema has a type, or a keyword from which an export can work one out."""
    return any(keyword in node.schema for keyword in ("type", "enum", "const", "properties", "items"))


def _patterns(node: Subschema) -> Iterator[Use]:
    keyed = node.schema.get("patternProperties")
    for pattern in (node.schema.get("pattern"), *(keyed if isinstance(keyed, dict) else ())):
        if isinstance(pattern, str):
            pieces = _PATTERN_PIECE.findall(pattern)
            for construct, (feature, words) in _PATTERN_FEATURES.items():
                if any(map(feature.fullmatch, pieces)):
                    yield Use(construct, node.parameter, words, not pattern.startswith(_PYDANTIC_DECIMAL))


def _strict(node: Subschema, minded: Collection[str]) -> Iterator[Use]:
    schema, parameter = node.schema, node.parameter
    if not node.is_test and _is_open(node):
        yield Use("open_object", parameter)
    for keyword in schema:
        if f"keyword:{keyword}" in minded and not _can_be_rewritten(node, keyword):
            yield Use(f"keyword:{keyword}", parameter, f'"{keyword}"')
    if isinstance(name := schema.get("format"), str):
        yield Use(f"format:{name}", parameter, f"the format '{name}'")
    if isinstance(least := schema.get("minItems"), int | float) and least > 1:
        yield Use("min_items", parameter, '"minItems" above 1')
    if node.parent and "anyOf" in schema and ("type" in schema or "properties" in schema):
        yield Use("mixed_union", parameter, '"anyOf" beside "type" or "properties"')
    if len(members := node.beside.get("allOf", [])) > 1:
        if any(not each.schema.keys().isdisjoint({"$ref", *COMBINATORS}) for each in members):
            yield Use("complex_all_of", parameter, '"allOf" of several schemas, one with a "$ref", "anyOf" or "allOf"')
        elif (kinds := [set(map(str, each.types)) for each in members if each.types]) and not set.intersection(*kinds):
            yield Use("complex_all_of", parameter, '"allOf" of schemas with different types')
    if any(isinstance(value, dict | list) for value in constants(node)):
        yield Use("compound_constant", parameter, 'an object or array in "enum" or "const"')


def constants(node: Subschema) -> list[object]:
    """Return the values of `enum` and `const`."""
    values = node.schema.get("enum")
    return [*(values if isinstance(values, list) else ()), *([node.schema["const"]] if "const" in node.schema else ())]


def _is_open(node: Subschema) -> bool:
    """Tell whether an object takes arbitrary keys. One that just lists properties does not: an export closes it."""
    extra = node.schema.get("additionalProperties", node.schema.get("unevaluatedProperties"))
    if node.schema.get("patternProperties") or extra is True or isinstance(extra, dict):
        return True
    if extra is False or node.parameter is None or "object" not in node.types:
        return False
    return not any(each.properties or constants(each) for each in node.family())


def _can_be_rewritten(node: Subschema, keyword: str) -> bool:
    """Tell whether an export can say the same without this keyword."""
    value = node.schema[keyword]
    if keyword == "uniqueItems":
        return value is False
    if keyword in ("minLength", "minItems", "minProperties"):
        return bool(value == 0)
    if keyword in ("allOf", "oneOf") and isinstance(value, list) and len(value) == 1:
        return True
    return keyword == "oneOf" and are_exclusive(node.beside.get("oneOf", []))


def are_exclusive(members: list[Subschema]) -> bool:
    """Tell whether no value can match two members, so that `oneOf` means the same as `anyOf`."""
    members = [referent(each) for each in members]
    kinds = [["number" if kind == "integer" else kind for kind in each.types] for each in members]
    return _are_disjoint(kinds) or _are_disjoint([constants(each) for each in members]) or tag_of(members) is not None


def referent(node: Subschema) -> Subschema:
    return node.beside.get("$ref", [node])[0]


def tag_of(members: list[Subschema]) -> str | None:
    """Return the property whose value tells these objects apart, if one does."""
    names = members[0].properties if members else ()
    return next((tag for tag in names if _are_disjoint([_tag_values(each, tag) for each in members])), None)


def _tag_values(member: Subschema, tag: str) -> list[object]:
    tags = (child for held, name, child in member.children if (held, name) == ("properties", tag))
    return [value for child in tags for value in constants(child)]


def _are_disjoint(groups: list[list[object]]) -> bool:
    values = [repr(value) for group in groups for value in group]
    return all(groups) and len(values) == len(set(values))
