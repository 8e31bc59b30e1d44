"""Say why a target would not take a schema, by the table of targets."""

from collections.abc import Iterator

from ..schema.shape import Node
from .constructs import uses_in
from .mend import place
from .names import is_spelled
from .targets import REFUSED, Target

_FAULTS = {
    "open_object": "takes arbitrary keys, which a strict mode cannot express (use a list of key and value objects)",
    "untyped": "has no type",
    "untyped_item": "has items of no type",
    "no_items": 'is an array without "items"',
    "tuple": 'is a tuple without "items"',
    "stray_properties": 'has "properties" but is of type {}',
    "undefined_required": "requires {}, which it does not define",
}


def refusals(nodes: list[Node], target: Target) -> Iterator[str]:
    refused = {construct for construct, outcome in target.constructs.items() if outcome is REFUSED}
    if target.strict:
        refused.add("undefined_required")  # Once the object is closed, nothing could satisfy it.
    for use in uses_in(nodes, refused):
        kind, _, value = use.construct.partition(":")
        if use.construct in refused or (kind == "format" and value not in (target.formats or ())):
            wording = "has {} at its root" if kind == "root" else _FAULTS.get(kind, "uses {}")
            yield f"{place(use.parameter)} {wording.format(use.detail)}"
    if (spelling := target.parameter_names) and spelling.outcome is REFUSED:
        for name in nodes[0].properties:
            if not is_spelled(name, spelling):
                yield f"{place(name)} needs a name of at most {spelling.length} of [{spelling.characters}]"
