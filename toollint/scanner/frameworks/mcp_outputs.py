"""The output schema that the mcp SDK derives from a return annotation."""

import functools
import json
import typing
from typing import TYPE_CHECKING, Any

from toollint.scanner.definition.annotations import Annotation, is_one_of
from toollint.scanner.definition.arguments import is_plain_type, pydantic_errors
from toollint.scanner.definition.from_dialect import data_option
from toollint.scanner.definition.record import Json, ToolRequest
from toollint.scanner.definition.schema import RefusedError
from toollint.scanner.definition.schema.transforms import inline_root, without
from toollint.scanner.evaluator.values import MISSING, External, Subscript, Value
from toollint.scanner.frameworks.mcp_fields import CALL_RESULT, CONTENT, INPUT_REQUIRED, returned

if TYPE_CHECKING:
    from pydantic.json_schema import GenerateJsonSchema

_MEDIA = ("mcp.Image", "mcp.Audio")
_SEQUENCES = (
    "builtins.list",
    "builtins.tuple",
    "typing.List",
    "typing.Tuple",
    "typing.Sequence",
    "collections.Sequence",
)
_SCALARS = (str, int, float, bool, bytes, type(None))
_CONTAINERS = (list, tuple, set, frozenset)
_NAME = "\0"
"""Stands for the function's name in a schema that is kept for reuse."""


@functools.cache
def untitled() -> "type[GenerateJsonSchema]":
    from pydantic.json_schema import GenerateJsonSchema

    class Untitled(GenerateJsonSchema):
        def field_title_should_be_set(self, schema: Any) -> bool:
            return False

    return Untitled


@functools.cache
def _strict(has_titles: bool) -> "type[GenerateJsonSchema]":
    from pydantic.json_schema import GenerateJsonSchema

    def refuse(_: object, kind: str, detail: str) -> None:
        raise _WarnedError(detail)

    return type("Strict", (GenerateJsonSchema if has_titles else untitled(),), {"emit_warning": refuse})


class _WarnedError(Exception):
    """The SDK sends no output schema that Pydantic warns about."""


def output_schema(request: ToolRequest) -> Json | None:
    signature, version = request.signature, request.version
    assert signature
    is_forced = data_option(request, "structured_output")
    if signature.returns is MISSING and is_forced:
        raise RefusedError("InvalidSignature", "`structured_output` finds no return annotation", "Add one.")
    if signature.returns is MISSING or version < (1, 10):
        return None
    annotation = returned(request)
    if is_forced is False or is_one_of(annotation.core, _MEDIA):
        return None
    value: Value = signature.returns
    members = annotation.members()
    kept = [each for each in members if not is_one_of(each.core, INPUT_REQUIRED)]
    if not kept:
        return None
    if len(kept) < len(members):
        value = Subscript(External("typing.Union"), tuple(each.core for each in kept), signature.scope)
        annotation = kept[0] if len(kept) == 1 else annotation
    if version >= (1, 19) and kept[1:] and any(is_one_of(each.core, CALL_RESULT) for each in kept):
        raise RefusedError("InvalidSignature", "`CallToolResult` is in a union", "Return only a `CallToolResult`.")
    if is_one_of(annotation.core, CALL_RESULT):
        if not annotation.metadata:
            return None
        value = annotation.metadata[0]
    elif version >= (2, 1) and not is_forced and _is_content(annotation):
        return None
    real = request.types(outputs=True).type(value, signature.scope, annotation.site)
    derive = _derived_once if isinstance(real, type) or is_plain_type(real) else _derived_once.__wrapped__
    schema: Json | None = json.loads(derive(real, repr(real), version, bool(is_forced)))
    if schema and "title" in schema:
        schema["title"] = schema["title"].replace(
            _NAME, signature.name if isinstance(signature.name, str) else request.name
        )
    return schema


def _is_content(annotation: Annotation) -> bool:
    if annotation.is_union or is_one_of(annotation.core, _SEQUENCES):
        return any(map(_is_content, annotation.arguments()))
    return is_one_of(annotation.core, (*CONTENT, *_MEDIA))


@functools.lru_cache(maxsize=256)
def _derived_once(real: Any, spelling: str, version: tuple[int, ...], is_forced: bool) -> str:
    """The spelling tells `int | str` from `str | int`, which are equal although their schemas differ in order."""
    return json.dumps(_derive(real, version, is_forced))


def _derive(real: Any, version: tuple[int, ...], is_forced: bool) -> Json | None:
    from pydantic import BaseModel, TypeAdapter, create_model
    from typing_extensions import is_typeddict

    core = typing.get_args(real)[0] if typing.get_origin(real) is typing.Annotated else real
    is_mapping = typing.get_origin(core) is dict and typing.get_args(core)[:1] == (str,)
    title = None
    if is_mapping and version >= (2, 4):
        subject = core
    elif is_mapping and type(core) is type(dict[str, int]):
        subject, title = core, f"{_NAME}DictOutput"
    elif core is dict and is_forced and version >= (2, 4):
        subject = dict[str, Any]
    elif (
        typing.get_origin(core) or not isinstance(core, type) or core in _SCALARS or (is_forced and core in _CONTAINERS)
    ):
        with pydantic_errors(None, is_real=True):
            subject, title = create_model("Output", result=(real, ...)), f"{_NAME}Output"
    elif issubclass(core, BaseModel) or (is_typeddict(core) and version >= (2, 1)):
        subject = core
    elif hints := typing.get_type_hints(core):
        optional = getattr(core, "__optional_keys__", ())
        fields: dict[str, Any] = {
            name: (hint, None if name in optional else getattr(core, name, ...) if not is_typeddict(core) else ...)
            for name, hint in hints.items()
            if not name.startswith("_")
        }
        subject = create_model(core.__name__, **fields)
    else:
        return None
    try:
        schema = TypeAdapter(subject).json_schema(schema_generator=_strict(version < (2, 4)))
    except _WarnedError:
        return None
    if version >= (2, 1) or (1, 30) <= version < (2,):
        schema = inline_root(schema)
    if title is None:
        return schema
    return without(schema, "title") if version >= (2, 4) else {**schema, "title": title}
