"""The strict modes' form of a schema."""

from ..schema import IN_PLACE, Subschema, nodes_of
from ..spec import Json
from .constructs import are_exclusive, constants, referent, tag_of
from .mend import OBJECT_KEYWORDS, Unfit, editable, or_null, place

_IDLE = {"uniqueItems": False, "minLength": 0, "minProperties": 0}
_BESIDE = IN_PLACE - {"not"}


def simplify(root: Json) -> None:
    """Restate a mended schema, in place, without the keywords that strict modes lack and that it does not need."""
    for node in nodes_of(root):
        schema = editable(node)
        for keyword, idle in _IDLE.items():
            if schema.get(keyword) == idle:
                del schema[keyword]
        members = node.beside.get("oneOf", [])
        if members and "anyOf" not in schema and not node.is_test and are_exclusive(members):
            objects = [referent(member) for member in members]
            if (tag := tag_of(objects)) is not None:
                if any(each.types != ["object"] for each in objects):
                    continue
                # Without its tag, an object could match several members.
                for each in objects:
                    editable(each)["required"] = list(dict.fromkeys([*each.required, tag]))
            schema["anyOf"] = schema.pop("oneOf")
            schema.pop("discriminator", None)


def close_objects(root: Json) -> list[str | None]:
    """Forbid unlisted properties, in place. Return the parameters that allowed them; None is the root."""
    closed = []
    for node in nodes_of(root):
        schema = editable(node)
        if "oneOf" in schema:
            raise Unfit(f'{place(node.parameter)} has a "oneOf" whose members may overlap; use "anyOf"')
        if node.is_test:
            continue
        if _parts(node) > 1:
            raise Unfit(f"{place(node.parameter)} describes one object in several parts, so it cannot be closed")
        if "object" in node.types or "properties" in schema:
            if schema.pop("unevaluatedProperties", None) is not False and "additionalProperties" not in schema:
                closed.append(node.parameter)
            schema["properties"] = {name: each for name, each in node.properties.items() if each is not False}
            schema["additionalProperties"] = False
    return closed


def require_all(root: Json) -> None:
    """Make every property required, in place, with null standing for one that is left out."""
    nodes = nodes_of(root)
    objects = [node for node in nodes if "properties" in node.schema and not node.is_test]
    if any(node.properties.keys() - node.required for node in objects):
        for node in filter(_minds_presence, nodes):
            raise Unfit(f"{place(node.parameter)} has a rule that a null for a left-out property would defeat")
    for node in nodes:
        schema = editable(node)
        if schema.get("default", ...) is None:
            del schema["default"]
        if "$ref" in schema and len(schema) > 1 and "anyOf" not in schema:
            # OpenAI takes no keyword beside a reference.
            schema["anyOf"] = [{"$ref": schema.pop("$ref")}]
    optional = [(editable(node)["properties"], node.properties.keys() - node.required) for node in objects]
    for node in objects:
        editable(node)["required"] = list(node.properties)
    # Last, since `or_null` copies the keywords of a nested object.
    for properties, names in optional:
        properties.update({name: or_null(properties[name]) for name in names})


def _parts(node: Subschema) -> int:
    """Count the schemas that constrain this object's properties. An `anyOf` counts as one."""
    beside = {
        (keyword, None if keyword == "anyOf" else name)
        for keyword, name, child in node.children
        if keyword in _BESIDE and _describes_object(child, set())
    }
    return len(beside) + _is_object(node)


def _is_object(node: Subschema) -> bool:
    return "object" in node.types or not node.schema.keys().isdisjoint({*OBJECT_KEYWORDS, "required"})


def _describes_object(node: Subschema, seen: set[Subschema]) -> bool:
    seen.add(node)
    beside = (child for keyword, _, child in node.children if keyword in _BESIDE and child not in seen)
    return _is_object(node) or any(_describes_object(child, seen) for child in beside)


def _minds_presence(node: Subschema) -> bool:
    if node.is_test and _is_object(node):
        return True
    if not node.schema.keys().isdisjoint({"minProperties", "maxProperties", "propertyNames"}):
        return "properties" not in node.schema or bool(node.properties.keys() - node.required)
    return any(isinstance(value, dict) for value in constants(node))
