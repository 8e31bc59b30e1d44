"""Semantic Kernel's `@kernel_function`. Names lack the plugin's prefix, which whoever adds the plugin chooses."""

import re
from dataclasses import replace
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from toollint.scanner.definition.annotations import Annotation
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.record import Definition, Framework, FromFunction, Json, ToolRequest
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.definition.schema.transforms import map_schemas, without
from toollint.scanner.evaluator.signature import Parameter, quoted_text
from toollint.scanner.evaluator.values import MISSING, Class, Function, Instance, Unknown, force
from toollint.scanner.frameworks.own_schemas import with_own_schema
from toollint.scanner.frameworks.semantic_kernel_types import Types, named_schema, type_name

_DIALECT = Dialect(
    framework="semantic-kernel", parameter_remedy='Write `{name}: Annotated[..., "..."]`.', sources=("string",)
)
_POSTPONED = re.compile(r"(?m)^from __future__ import [\w, (]*\s*annotations")
_REPLACING_KEYS = ("name", "schema_data", "default_value", "type")


def _metadata(request: ToolRequest, annotation: Annotation, parameter: Parameter) -> Json:
    """Merge the strings and dicts of an `Annotated`; the last wins."""
    merged: Json = {}
    for each in map(force, annotation.metadata):
        if isinstance(each, Unknown):
            raise UnprovedError.of(each)
        if isinstance(each, str):
            merged["description"] = each
        elif isinstance(each, dict):
            merged |= request.types().data(each, parameter.site)
    for key in filter(merged.__contains__, _REPLACING_KEYS):
        raise UnprovedError(f"the metadata of `{parameter.name}` sets `{key}`", parameter.site)
    return merged


def _default(request: ToolRequest, parameter: Parameter) -> Any:
    default = force(parameter.default)
    if default is MISSING:
        return None
    is_object = isinstance(default, Function | Class | Instance)
    return default if is_object else request.types().default(default, parameter.site)


def _property(
    request: ToolRequest, parameter: Parameter, annotation: Annotation, text: str | None
) -> tuple[Json, bool]:
    """Return a parameter's schema, and whether it is required."""
    assert request.signature
    types = Types(request, parameter.site)
    scope = request.signature.scope
    # It evaluates an annotation once, so one that is both postponed and quoted stays text.
    hint: Any = quoted_text(parameter.annotation_node) if scope.module.postpones_annotations else None
    hint = hint or types.of_parameter(parameter.annotation, scope)
    hint = hint.__origin__ if annotation.metadata else hint
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else ()
    # A default of None counts as none at all.
    is_required = NoneType not in members and _default(request, parameter) is None
    # Inside `Annotated`, only a union that is written with `|` is taken apart.
    if not members or (annotation.metadata and not isinstance(hint, UnionType)):
        return types.schema(hint, text), is_required
    if len(real := [each for each in members if each is not NoneType]) == 1:
        return types.schema(real[0], text), is_required
    default = _default(request, parameter)
    if not isinstance(default, str | int | float | list | dict | tuple | None):
        raise UnprovedError(
            f"the default of `{parameter.name}` is put into its description at run time", parameter.site
        )
    if default is not None and str(default).strip():
        text = f"{text or ''} (default value: {default})".lstrip()
    return named_schema(type_name(hint), text), is_required


def _define(request: ToolRequest) -> Definition:
    signature = request.signature
    assert signature
    properties, required = {}, []
    for each in signature.parameters:
        if each.name == "self" or each.name in request.hidden:
            continue
        if isinstance(quoted := force(each.annotation), str) and _POSTPONED.search(each.site.module.text):
            # Only one layer of quotes is taken off, and the rest counts as the name of a type.
            properties[each.name] = named_schema(quoted, None)
            required.append(each.name)
            continue
        annotation = Annotation.read(request.machine, each.annotation, signature.scope, each.site)
        metadata = _metadata(request, annotation, each)
        if metadata.get("include_in_function_choices", True):
            properties[each.name], is_required = _property(request, each, annotation, metadata.get("description"))
            required += [each.name] if is_required else []
    schema = {"type": "object", "properties": properties, "required": required}
    definition = with_own_schema(request, _DIALECT, schema)
    return replace(definition, authoring=replace(definition.authoring, standard_schema=map_schemas(schema, _standard)))


def _standard(schema: Json) -> Json:
    """Rewrite a tuple's schema with `prefixItems`. Semantic Kernel uses the `items` list of older drafts."""
    is_tuple = isinstance(schema.get("items"), list)
    return without(schema, "items") | {"prefixItems": schema["items"]} if is_tuple else schema


FRAMEWORK = Framework(
    name="semantic-kernel",
    distributions=("semantic-kernel",),
    packages=("semantic_kernel",),
    home="semantic_kernel.functions.kernel_function_decorator",
    versions=("1.45.0",),
    symbols={
        "kernel_function": FromFunction(
            define=_define,
            positional=("function", "name", "description"),
            renames={"func": "function"},
            returns_function=True,
        )
    },
)
