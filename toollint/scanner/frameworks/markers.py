"""toollint's own markers: `@tool` and `Tool`."""

import inspect
import json
from copy import deepcopy
from dataclasses import replace
from typing import Any

from toollint.core.catalog import DEFAULT_TOOLSET
from toollint.scanner.definition.annotations import is_one_of
from toollint.scanner.definition.arguments import is_plain_type, pydantic_errors
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import read_docstring
from toollint.scanner.definition.from_dialect import define_function, option, text_option
from toollint.scanner.definition.record import Definition, Framework, FromClass, FromFunction, Json, Names, ToolRequest
from toollint.scanner.definition.schema import UnprovedError, plain_parameters
from toollint.scanner.definition.schema.transforms import inline_root, map_schemas, without
from toollint.scanner.evaluator.calls import ExhaustedError, field_default
from toollint.scanner.evaluator.values import MISSING, Instance, Unknown, force
from toollint.scanner.frameworks.mcp_fields import protocol_types, tool_annotations

_OPTIONS = {"title": str, "annotations": dict, "toolset": str}
_plain_outputs: dict[str | None, Json] = {}


def _tidied(schema: Json) -> Json:
    """Drop the title, and move the description of `Annotated[T, "text"] | None` from its branch to the property."""
    schema = without(schema, "title")
    branches = schema.get("anyOf", ())
    texts = [branch["description"] for branch in branches if "description" in branch]
    if len(texts) != 1 or schema.get("description", texts[0]) != texts[0]:
        return schema
    return {**schema, "anyOf": [without(branch, "description") for branch in branches], "description": texts[0]}


_FUNCTION = Dialect(
    framework="toollint",
    description_remedy='Add a docstring, or write `@tool(description="...")`.',
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or write `{name}: Annotated[..., "..."]`.',
    read_docstring=read_docstring,
    sources=("field", "string", "docstring"),
    strings="anywhere",
    drops_receiver=True,
    kwargs="open",
    mode="call",
    is_closed=True,
    finish=(lambda schema: map_schemas(schema, _tidied),),
)
_CLASS = replace(_FUNCTION, docstring_describes=False, description_remedy='Set `description = "..."` in the class.')


def _define(request: ToolRequest, dialect: Dialect) -> Definition:
    if request.signature is None:  # A class without `run` takes no parameters, as in toollint 0.1.2.
        request = request._replace(options=request.options | {"schema": {"type": "object", "properties": {}}})
        dialect = replace(dialect, schema_option="schema")
    definition = define_function(request, dialect)
    if isinstance(given := request.options.get("description"), str):
        definition = replace(definition, description=inspect.cleandoc(given).strip() if "\n" in given else given)
    toolset = text_option(request, "toolset")
    return replace(
        definition,
        title=text_option(request, "title") or None,
        annotations=tool_annotations(option(request, "annotations"), request, True) or None,
        toolset=toolset if toolset and toolset != DEFAULT_TOOLSET else None,
        output_schema=_output_schema(request),
    )


def _define_class(request: ToolRequest) -> Definition:
    """Read the options from the class alone. An instance's `title`, or a method of that name, is its own business."""
    options = dict(request.options)
    for name, kind in _OPTIONS.items():
        if isinstance(request.target, Instance):
            value = force(field_default(request.machine, request.target.cls.find(name), request.site))
            if isinstance(value, kind | Unknown) or is_one_of(value, protocol_types("ToolAnnotations")):
                options[name] = value
    return _define(request._replace(options=options), _CLASS)


def _output_schema(request: ToolRequest) -> Json | None:
    """Describe the result. MCP wants an object, so any other stands under `result`."""
    signature = request.signature
    if signature is None or signature.returns is MISSING or signature.returns is None:
        return None
    try:
        if not (schema := plain_parameters.schema_of(plain_parameters.real_type(signature.returns))):
            builder = request.types(outputs=True, strings_describe=True)
            real = builder.type(signature.returns, signature.scope, signature.function.site)
            with pydantic_errors(request.site):
                schema = _serialized(real)
    except (UnprovedError, ExhaustedError, RecursionError):
        return None
    if without(schema, "description") in ({}, {"type": "null"}):
        return None
    if schema.get("type") == "object":
        return schema
    shared = {"$defs": schema["$defs"]} if "$defs" in schema else {}
    return {**shared, "properties": {"result": without(schema, "$defs")}, "required": ["result"], "type": "object"}


def _serialized(real: Any) -> Json:
    from pydantic import TypeAdapter

    key = repr(real) if is_plain_type(real) else None
    if key in _plain_outputs:
        return deepcopy(_plain_outputs[key])
    schema = map_schemas(inline_root(TypeAdapter(real).json_schema(mode="serialization")), _tidied)
    json.dumps(schema, allow_nan=False)  # A default may be infinite.
    if key:
        _plain_outputs[key] = deepcopy(schema)
    return schema


FRAMEWORK = Framework(
    name="toollint",
    distributions=("toollint-build",),
    packages=("toollint", "toollint_runtime"),
    home="toollint.runtime.markers",
    versions=("1",),
    symbols={
        "tool": FromFunction(
            define=lambda request: _define(request, _FUNCTION),
            positional=("function",),
            renames={"func": "function"},
            returns_function=True,
        ),
        "Tool": FromClass(
            define=_define_class,
            attributes=("name", "description"),
            methods=("run",),
            named_after_class=True,
        ),
    },
    toolset=DEFAULT_TOOLSET,
    tool_options=Names(" ".join(_OPTIONS)),
)
