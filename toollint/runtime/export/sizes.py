"""Measure an input schema in the ways that targets limit it."""

from collections import Counter
from collections.abc import Iterator

from ..schema import UNIONS, Subschema
from .constructs import constants, referent
from .targets import Target

_LARGE_ENUM = 250
SCHEMA_MEASURES = {
    "properties": "properties",
    "levels": "levels of nested objects",
    "enum_values": "enum values",
    "characters": "characters of names and values",
    "large_enum_characters": f"characters in one enum of over {_LARGE_ENUM} values",
}
REQUEST_MEASURES = {
    "request_tools": "tools",
    "request_optional": "optional parameters",
    "request_unions": "union-typed parameters",
}
"""These add up over the tools of a request."""


def sizes(nodes: list[Subschema]) -> Counter[str]:
    """Measure one tool, whose schema may be malformed."""
    amounts = Counter(levels=nodes[0].levels, request_tools=1)
    for node in nodes:
        values = constants(node)
        length = sum(len(value) for value in values if isinstance(value, str))
        definitions = node.schema.get("$defs")
        names = [*node.properties, *(definitions if isinstance(definitions, dict) else ())]
        parameters = {name: child for keyword, name, child in node.children if keyword == "properties"}
        amounts["properties"] += len(node.properties)
        amounts["enum_values"] += len(values) if "enum" in node.schema else 0
        amounts["characters"] += length + sum(len(str(name)) for name in names)
        amounts["request_optional"] += len(parameters.keys() - node.required)
        amounts["request_unions"] += sum(_is_union(each) or _is_union(referent(each)) for each in parameters.values())
        if len(values) > _LARGE_ENUM:
            amounts["large_enum_characters"] = max(amounts["large_enum_characters"], length)
    return amounts


def excesses(amounts: Counter[str], target: Target, measures: dict[str, str]) -> Iterator[str]:
    for measure, limit in target.limits.items():
        if measure in measures and amounts[measure] > limit.maximum:
            yield f"{amounts[measure]:,} {measures[measure]}, over the limit of {limit.maximum:,}"


def _is_union(node: Subschema) -> bool:
    return len(node.types) > 1 or not node.schema.keys().isdisjoint(UNIONS)
