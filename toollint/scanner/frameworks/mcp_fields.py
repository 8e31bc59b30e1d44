"""The fields that MCP adds to a tool, as the mcp SDK and fastmcp both take them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from toollint.scanner.definition.annotation_faults import check_python
from toollint.scanner.definition.annotations import Annotation, is_one_of
from toollint.scanner.definition.arguments import pydantic_errors
from toollint.scanner.definition.from_dialect import as_data, option, text_option
from toollint.scanner.definition.record import Definition, Json, ToolRequest
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.definition.schema.declarations import name_of
from toollint.scanner.evaluator.values import Call, Value, force

_WIRE_NAMES = {
    "title": "title",
    "read_only_hint": "readOnlyHint",
    "destructive_hint": "destructiveHint",
    "idempotent_hint": "idempotentHint",
    "open_world_hint": "openWorldHint",
}


def protocol_types(*names: str) -> tuple[str, ...]:
    return tuple(f"{package}.{name}" for package in ("mcp", "mcp_types") for name in names)


CONTENT = protocol_types(
    "TextContent", "ImageContent", "AudioContent", "ResourceLink", "EmbeddedResource", "ContentBlock", "Content"
)
CALL_RESULT = protocol_types("CallToolResult")
INPUT_REQUIRED = protocol_types("InputRequiredResult")


def with_mcp_fields(
    definition: Definition, request: ToolRequest, output: Callable[[ToolRequest], Json | None], *, is_sdk_2: bool
) -> Definition:
    """Add the title, annotations, `_meta` and output schema. The last two are left out if they are unknown."""
    schema = doubt = None
    try:
        with pydantic_errors(request.site):
            schema = output(request)
    except RefusedError:
        raise
    except UnprovedError as error:
        doubt = error.reason
    return replace(
        definition,
        title=text_option(request, "title"),
        annotations=tool_annotations(option(request, "annotations"), request, is_sdk_2),
        meta=_meta(request),
        icons=_icons(request, is_sdk_2),
        execution=_execution(request, is_sdk_2),
        output_schema=schema,
        output_doubt=doubt,
    )


def check_function(request: ToolRequest, *, is_sdk: bool) -> None:
    """Refuse a lambda with no name, and a return type that the oldest Python cannot give to Pydantic."""
    if request.name == "<lambda>":
        raise RefusedError("ValueError", "the lambda has no name", 'Pass `name="..."`.', request.site)
    if request.version < ((1, 10) if is_sdk else (2, 10)) or request.options.get("structured_output") not in (
        None,
        True,
    ):
        return
    annotation = returned(request)
    # SDK 1 copies a TypedDict's fields into a model. SDK 2 sends no schema for one that fails, nor for a dict of them.
    if (
        is_sdk
        and request.version >= (2,)
        and is_one_of(annotation.core, ("typing.TypedDict", "builtins.dict", "typing.Dict"))
    ):
        return
    if not any(name_of(each.core).startswith(("mcp", "fastmcp")) for each in annotation.parts()):
        check_python(annotation, request.python, set(), is_copied=is_sdk)


def returned(request: ToolRequest) -> Annotation:
    signature = request.signature
    assert signature
    return Annotation.read(request.machine, signature.returns, signature.scope, signature.function.site)


def tool_annotations(value: Value, request: ToolRequest, is_sdk_2: bool) -> Json | None:
    if value is None:
        return None
    if isinstance(value, Call) and is_one_of(value, protocol_types("ToolAnnotations")):
        value = value.kwargs
    given = as_data(request, value)
    if not isinstance(given, dict):
        raise UnprovedError("its `annotations` are neither `ToolAnnotations` nor a dict", request.site)
    if is_sdk_2:
        # SDK 1 knows only camelCase and passes other keys on. SDK 2 also takes snake_case, and drops other keys.
        given = {wire: given.get(wire, given.get(name)) for name, wire in _WIRE_NAMES.items()}
    if any(not isinstance(given.get(wire), bool | None) for wire in _WIRE_NAMES.values() if wire != "title"):
        raise UnprovedError(
            "a hint in its `annotations` is not a bool, so Pydantic converts or refuses it", request.site
        )
    return {key: each for key, each in given.items() if each is not None}


def _icons(request: ToolRequest, is_sdk_2: bool) -> list[Json] | None:
    """No model sees icons, so they are left out if one is known only at run time."""
    with suppress(UnprovedError):
        if isinstance(icons := option(request, "icons"), list | tuple):
            return [_protocol_object(request, icon, "Icon", is_sdk_2) for icon in icons] or None
    return None


def _execution(request: ToolRequest, is_sdk_2: bool) -> Json | None:
    with suppress(UnprovedError):
        if (value := option(request, "execution")) is not None:
            return _protocol_object(request, value, "ToolExecution", is_sdk_2)
    return None


def _protocol_object(request: ToolRequest, value: Value, kind: str, is_sdk_2: bool) -> Json:
    value = force(value)
    if isinstance(value, Call) and is_one_of(value, protocol_types(kind)):
        value = value.kwargs
    if not isinstance(given := as_data(request, value), dict):
        raise UnprovedError(f"it is given something other than `{kind}`", request.site)
    names = {"mime_type": "mimeType", "task_support": "taskSupport"} if is_sdk_2 else {}
    return {names.get(key, str(key)): each for key, each in given.items() if each is not None}


def _meta(request: ToolRequest) -> Json | None:
    """No model sees `_meta`, so one that is known only at run time is left out."""
    try:
        value = option(request, "meta", "_meta")
        meta = None if value is None else as_data(request, value)
    except UnprovedError:
        return None
    return meta if isinstance(meta, dict) else None
