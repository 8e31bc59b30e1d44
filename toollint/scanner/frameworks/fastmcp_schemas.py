"""What fastmcp does to the schemas that Pydantic makes, and the output schema that it derives."""

import dataclasses
import functools
import json
import typing
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from toollint.scanner.definition.annotations import is_one_of
from toollint.scanner.definition.arguments import is_plain_type, title_of
from toollint.scanner.definition.from_dialect import data_option
from toollint.scanner.definition.record import Json, ToolRequest
from toollint.scanner.definition.schema.transforms import (
    drop_unused_definitions,
    inline_refs,
    inline_root,
    map_schemas,
    without,
)
from toollint.scanner.evaluator.values import MISSING, External, Subscript, force
from toollint.scanner.frameworks.mcp_fields import CALL_RESULT, CONTENT, INPUT_REQUIRED, returned

if TYPE_CHECKING:
    from pydantic.json_schema import GenerateJsonSchema

_UNSTRUCTURED = (*CONTENT, "fastmcp.Image", "fastmcp.Audio", "fastmcp.File", "fastmcp.ToolResult")
_SHAPING = frozenset({"type", "properties", "$ref", "items", "allOf", "oneOf", "anyOf", "required"})
_DESCRIBING = frozenset({"title", "description", "deprecated", "readOnly", "writeOnly"})
_TAKES_NONE = frozenset(
    {"any", "none", "nullable", "function-before", "function-wrap", "function-plain", "chain", "custom-error", "json"}
)
_known: dict[tuple[object, ...], str] = {}


def compress(schema: Json, version: tuple[int, ...]) -> Json:
    """Drop titles and unused definitions."""

    def compress_one(each: Json) -> Json:
        if not _SHAPING.isdisjoint(each) or (version >= (3, 2, 4) and _DESCRIBING.issuperset(each)):
            each = without(each, "title")
        if version < (3, 2) and not _SHAPING.isdisjoint(each.get("properties", ())):
            # It takes a map of properties for a schema, and so loses one called `title` beside one called `type`.
            each = {**each, "properties": without(each["properties"], "title")}
        is_reopened = version < (3,) and each.get("additionalProperties") is False
        return without(each, "additionalProperties") if is_reopened else each

    compressed = map_schemas(inline_root(schema) if version >= (2, 14) else schema, compress_one)
    return drop_unused_definitions(compressed)


def finish_input(schema: Json, request: ToolRequest) -> Json:
    compressed = compress(schema, request.version)
    for name, each in schema["properties"].items() if request.version >= (4,) else ():
        if each.get("title", title_of(name)) != title_of(name):  # The author's own title stays.
            compressed["properties"][name]["title"] = each["title"]
    return _dereference(compressed, request)


def _dereference(schema: Json, request: ToolRequest) -> Json:
    """Inline definitions. A discriminator, whose mapping would then dangle, becomes a required property."""

    def require_tag(each: Json) -> Json:
        key = next((key for key in ("oneOf", "anyOf") if key in each), None)
        if key is None or "discriminator" not in each:
            return each
        tag = each["discriminator"].get("propertyName") if isinstance(each["discriminator"], dict) else None
        is_required = tag is not None and request.version >= (3, 3)
        branches = [
            {**branch, "required": list(dict.fromkeys([*branch.get("required", ()), tag]))} if is_required else branch
            for branch in each[key]
        ]
        return {**without(each, "discriminator"), key: branches}

    def drop_mapping(each: Json) -> Json:
        is_tagged = isinstance(each.get("discriminator"), dict)
        return {**each, "discriminator": without(each["discriminator"], "mapping")} if is_tagged else each

    if "$defs" not in schema or request.version < (2, 14, 6) or data_option(request, "dereference_schemas") is False:
        return schema
    inlined = inline_refs(schema)
    if "$defs" in inlined or (3,) <= request.version < (3, 2):
        return inlined
    return map_schemas(inlined, require_tag if request.version >= (3,) else drop_mapping)


@functools.cache
def parameter_generator() -> "type[GenerateJsonSchema]":
    """Version 4 leaves out the default of `x: str = None`, which the type does not admit."""
    from pydantic.json_schema import GenerateJsonSchema

    class ParameterGenerator(GenerateJsonSchema):
        def default_schema(self, schema: Any) -> Json:
            made = super().default_schema(schema)
            return without(made, "default") if made.get("default", 0) is None and not _takes_none(schema) else made

    return ParameterGenerator


def _takes_none(core: Any) -> bool:
    kind = core["type"]
    if kind == "literal":
        return None in core["expected"]
    if kind == "union":
        return any(_takes_none(each[0] if isinstance(each, tuple) else each) for each in core["choices"])
    if kind in ("default", "function-after", "definitions") or core.get("root_model"):
        return _takes_none(core["schema"])
    inner = core.get("lax_schema") or core.get("python_schema")
    return _takes_none(inner) if inner else kind in _TAKES_NONE


@functools.cache
def _output_generator() -> "type[GenerateJsonSchema]":
    """Version 4 spells each model's fields as that model serialises them."""
    from pydantic.json_schema import GenerateJsonSchema

    class OutputGenerator(GenerateJsonSchema):
        def model_schema(self, schema: Any) -> Json:
            outer, self.by_alias = self.by_alias, bool(schema["cls"].model_config.get("serialize_by_alias"))
            made = super().model_schema(schema)
            self.by_alias = outer
            return made

    return OutputGenerator


def output_schema(request: ToolRequest) -> Json | None:
    version = request.version
    if force(request.options.get("output_schema", MISSING)) is not MISSING:
        schema = data_option(request, "output_schema")
    else:
        schema = _derived(request) if version >= (2, 10) else None
    if not schema or not isinstance(schema, dict):
        return None
    return _dereference(schema, request)


def _derived(request: ToolRequest) -> Json | None:
    signature, version = request.signature, request.version
    assert signature
    annotation, value = returned(request), signature.returns
    members = annotation.members()
    kept = [each for each in members if not is_one_of(each.core, INPUT_REQUIRED)]
    if not kept or annotation.core is MISSING or annotation.core is None:
        return None
    if any(is_one_of(each.core, _UNSTRUCTURED) for each in annotation.parts()):
        return None
    if version >= (3, 2, 4) and any(_is_sent_as_content(each.core) for each in members):
        return None
    if version >= (4,) and is_one_of(annotation.core, CALL_RESULT):
        return None
    if len(kept) < len(members):
        value = Subscript(External("typing.Union"), tuple(each.core for each in kept), signature.scope)
    real = request.types(outputs=True).type(value, signature.scope, annotation.site)
    if real is Any or (version >= (4,) and _is_any_sequence(real)):
        return None
    if not is_plain_type(real):
        return _of_type(real, version)
    if (key := (repr(real), version)) not in _known:
        _known[key] = json.dumps(_of_type(real, version))
    return dict(json.loads(_known[key]))


def _is_sent_as_content(value: Any) -> bool:
    return isinstance(value, External) and (value.name == "builtins.bytes" or value.name.startswith("prefab_ui."))


def _is_any_sequence(real: Any) -> bool:
    if typing.get_origin(real) is typing.Annotated:
        real = typing.get_args(real)[0]
    origin, arguments = typing.get_origin(real) or real, typing.get_args(real)
    return origin in (list, tuple, Sequence) and arguments in ((), (Any, ...) if origin is tuple else (Any,))


def _of_type(real: Any, version: tuple[int, ...]) -> Json:
    from pydantic import TypeAdapter

    options: dict[str, Any] = {"mode": "serialization"}
    if version >= (4,):
        options.update(by_alias=False, schema_generator=_output_generator())
    elif version >= (3,):
        configs = (getattr(each, "model_config", None) for each in (real, *typing.get_args(real)))
        is_container = typing.get_origin(real) in (list, dict, tuple, set, Sequence)
        config: Json = next((each for each in configs if each is not None and not is_container), {})
        options["by_alias"] = config.get("serialize_by_alias") is not False
    schema = TypeAdapter(real).json_schema(**options)
    root = inline_root(schema)
    if root.get("type") != "object" and "properties" not in root:
        wrapper = dataclasses.make_dataclass("Result", [("result", real)])
        schema = {**TypeAdapter(wrapper).json_schema(**options), "x-fastmcp-wrap-result": True}
        schema.pop("description", None)
        if version < (3, 2, 4):
            schema["description"] = "Generic wrapper for non-object return types."
    return compress(schema, version)
