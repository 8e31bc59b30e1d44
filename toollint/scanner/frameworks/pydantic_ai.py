"""Pydantic AI."""

from __future__ import annotations

import ast
import dataclasses
from dataclasses import replace
from functools import cache, partial
from inspect import Parameter as Kinds
from typing import TYPE_CHECKING, Any

from toollint.scanner.definition.annotations import Annotation, field_annotations, is_one_of
from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.from_dialect import data_option, define_function, option, text_option
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromFields,
    FromFunction,
    Json,
    Names,
    Opaque,
    ServerClass,
    ToolRequest,
    Wrap,
)
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.definition.schema.transforms import without
from toollint.scanner.evaluator.signature import Parameter, Signature
from toollint.scanner.evaluator.values import MISSING, Class, Function, alternatives, as_unknown, origin
from toollint.scanner.frameworks.pydantic_ai_docstrings import read_docstring

if TYPE_CHECKING:
    from pydantic.json_schema import GenerateJsonSchema

_CONTEXT = ("pydantic_ai.RunContext",)
_OWN_GENERATOR = ("pydantic_ai.GenerateToolJsonSchema",)
_TOOLSET_OPTIONS = ("docstring_format", "schema_generator")


@cache
def _generator() -> type[GenerateJsonSchema]:
    from pydantic.json_schema import GenerateJsonSchema

    class WithoutFieldTitles(GenerateJsonSchema):
        def _named_required_fields_schema(self, named_required_fields: Any) -> Json:
            schema = super()._named_required_fields_schema(named_required_fields)
            return schema | {"properties": {key: without(each, "title") for key, each in schema["properties"].items()}}

    return WithoutFieldTitles


_FUNCTION = Dialect(
    framework="pydantic-ai",
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or use `Field(description="...")`.',
    keeps_empty_description=True,
    sources=("field", "docstring"),
    args="plain",
    kwargs="open",
    injected=Injected(types=_CONTEXT, must_lead=True),
    generator=_generator,
    is_closed=True,
    raises="UserError",
    evaluates_annotations=True,
)
_LONE_MODEL = replace(
    _FUNCTION, parameter_remedy='Give the field `{name}` a `Field(description="...")`.', schema_option="lone model"
)
_FROM_SCHEMA = Dialect(
    framework="pydantic-ai",
    description_remedy="Pass `description=`.",
    parameter_remedy="Give `{name}` a description in `json_schema`.",
    docstring_describes=False,
    schema_option="json_schema",
)


def _define(request: ToolRequest, *, takes_context: bool | None = None, prefix: str = "") -> Definition:
    """A `Tool`'s options are stored under `prefix`, so that it does not inherit those of its toolset."""
    _check_static(request, prefix)
    signature = _without_context(request, takes_context)
    request = request._replace(signature=signature)
    reader = partial(
        read_docstring,
        style=text_option(request, f"{prefix}docstring_format"),
        is_return_typed=signature.returns is not MISSING,
        version=request.version,
    )
    shown = [each for each in signature.parameters if each.name not in request.hidden]
    annotations = [Annotation.read(request.machine, each.annotation, signature.scope, each.site) for each in shown]
    if len(shown) == 1 and _is_model(request, shown[0], annotations[0]):
        options = request.options | {"lone model": annotations[0].core}
        definition = define_function(request._replace(options=options), replace(_LONE_MODEL, read_docstring=reader))
        definition = _with_model_description(definition, request, reader)
    else:
        definition = _define_parameters(request, replace(_FUNCTION, read_docstring=reader), shown)
    seen: set[Class] = set()
    for annotation in annotations:
        _add_attribute_docstrings(definition.input_schema, annotation, seen, applies=True)
    return definition


def _check_static(request: ToolRequest, prefix: str) -> None:
    for name in (f"{prefix}schema_generator", "function_schema"):
        given = option(request, name)
        if given is not None and (isinstance(given, Class) or not is_one_of(given, _OWN_GENERATOR)):
            raise UnprovedError(f"its `{name.removeprefix(prefix)}` makes the schema its own way", request.site)
    if not all(each is None or _only_filters(each) for each in alternatives(option(request, "prepare"))):
        raise UnprovedError("its `prepare` function may change the definition at run time", request.site)


def _only_filters(prepare: Any) -> bool:
    """Tell whether a `prepare` function does no more than return the definition that it is given, or None."""
    prepare = getattr(prepare, "function", prepare)
    if not isinstance(prepare, Function) or not prepare.node.args.args:
        return False
    name, nodes = prepare.node.args.args[-1].arg, list(ast.walk(prepare.node))
    results: list[Any] = [each.value for each in nodes if isinstance(each, ast.Return) and each.value]
    results += [prepare.node.body] if isinstance(prepare.node, ast.Lambda) else []
    harmless = {
        e.value for e in nodes if isinstance(e, ast.Attribute) and isinstance(e.ctx, ast.Load) and e.attr == "name"
    }
    while results:
        result = results.pop()
        if isinstance(result, ast.IfExp):
            results += [result.body, result.orelse]
        elif not isinstance(result, ast.Constant) and getattr(result, "id", None) != name:
            return False
        harmless.add(result)
    return all(each in harmless for each in nodes if isinstance(each, ast.Name) and each.id == name)


def _without_context(request: ToolRequest, takes_context: bool | None) -> Signature:
    signature = request.signature
    assert signature
    if not signature.parameters:
        return signature
    first = signature.parameters[0]
    takes = data_option(request, "takes_ctx") if takes_context is None else takes_context
    is_context = is_one_of(
        Annotation.read(request.machine, first.annotation, signature.scope, first.site).core, _CONTEXT
    )
    if is_context and takes is False:
        raise RefusedError("UserError", f"a plain tool takes the context `{first.name}`", "Remove it.", first.site)
    if is_context or (takes and first.annotation is MISSING):
        return signature._replace(parameters=signature.parameters[1:])
    if takes and request.version >= (2,) and first.name not in request.hidden:
        request.types().type(first.annotation, signature.scope, first.site)  # An unknown type may be a context.
        remedy = "Add `ctx: RunContext` before it, or register it with `tool_plain`."
        raise RefusedError("UserError", f"`{first.name}` is no `RunContext`", remedy, first.site)
    return signature


def _is_model(request: ToolRequest, parameter: Parameter, annotation: Annotation) -> bool:
    from pydantic import BaseModel
    from typing_extensions import is_typeddict

    if parameter.is_variadic or annotation.metadata or annotation.core is MISSING or annotation.is_union:
        return False
    assert request.signature
    real = request.types().type(parameter.annotation, request.signature.scope, parameter.site)
    if not isinstance(real, type) or not (
        issubclass(real, BaseModel) or dataclasses.is_dataclass(real) or is_typeddict(real)
    ):
        return False
    if parameter.default is not MISSING:
        raise UnprovedError(f"its only parameter, `{parameter.name}`, is a model with a default", parameter.site)
    return True


def _with_model_description(definition: Definition, request: ToolRequest, reader: Any) -> Definition:
    """If the docstring gives no description, use that of the model which is the function's only parameter."""
    doc, schema = request.signature.doc if request.signature else None, definition.input_schema
    if "description" not in schema:
        return definition
    if not isinstance(doc, str | None):
        raise UnprovedError.of(as_unknown(doc, request.site))
    if doc and reader(doc).description:
        return definition
    description = schema["description"] if definition.description is None else definition.description
    return replace(definition, description=description, input_schema=without(schema, "description"))


def _define_parameters(request: ToolRequest, dialect: Dialect, shown: list[Parameter]) -> Definition:
    variadic, optional = {each.name for each in shown if each.kind is Kinds.VAR_POSITIONAL}, set()

    def adjust(argument: RealParameter) -> RealParameter:
        if argument.default is not MISSING:  # Even a `Field` with no default of its own.
            optional.add(argument.key)
        container: Any = list
        return argument._replace(type=container[argument.type]) if argument.name in variadic else argument

    def relax(schema: Json) -> Json:
        required = [key for key in schema.get("required", ()) if key not in optional]
        return schema | {"required": required} if required else without(schema, "required")

    return define_function(request, replace(dialect, adjust=adjust, finish=(relax,)))


def _add_attribute_docstrings(schema: Json, annotation: Annotation, seen: set[Class], *, applies: bool) -> None:
    """Describe the fields of dataclasses and TypedDicts, unless they are first met within a model."""
    from toollint.scanner.definition.schema.declarations import attribute_docstrings, name_of

    for part in annotation.parts():
        if not isinstance(cls := origin(part.core), Class) or cls in seen or cls.is_enum:
            continue
        seen.add(cls)
        makers = [*cls.external_bases, *(name_of(each) or "" for each in cls.decorators)]
        inherits = applies and not any(name.startswith("pydantic") for name in makers)
        inherits = inherits and cls.find("__pydantic_config__") is MISSING
        own = schema if schema.get("title") == cls.name else {}
        for holder in (own, schema.get("$defs", {}).get(cls.name, {})) if inherits else ():
            for name, text in attribute_docstrings(cls).items():
                holder.get("properties", {}).get(name, {}).setdefault("description", text)
        for field in field_annotations(part.machine, cls).values():
            _add_attribute_docstrings(schema, field, seen, applies=inherits)


def _decorator(*, takes_context: bool) -> FromFunction:
    define = partial(_define, takes_context=takes_context)
    return FromFunction(define=define, positional=("function",), renames={"func": "function"}, returns_function=True)


_CALL = FromFunction(
    define=_define,
    positional=("function", "takes_ctx", "name", "description"),
    renames={"func": "function", "tool": "function"},
)
_DECORATORS = {"tool": _decorator(takes_context=True), "tool_plain": _decorator(takes_context=False)}
_WRAPS = ("filtered", "approval_required", "defer_loading", "include_return_schemas", "with_metadata")
_INERT = (
    "max_retries timeout durable ui_visibility require_parameter_descriptions strict sequential requires_approval "
    "metadata defer_loading include_return_schema"
)
_OWN_TOOLSET = ServerClass(
    positional=("wrapped",), inert=Names("wrapped id label call_tool"), deciding=Names("get_tools")
)
_PREFIXED = Wrap(positional=("prefix",))
_RENAMED = Wrap(positional=("name_map",))

FRAMEWORK = Framework(
    name="pydantic-ai",
    distributions=("pydantic-ai-slim", "pydantic-ai"),
    packages=("pydantic_ai",),
    home="pydantic_ai._function_schema",
    versions=("1.0", "2.68", "2.82"),
    tool_options=Names(
        f"{_INERT} takes_ctx retries prepare args_validator tool_kind annotations docstring_format schema_generator"
    ),
    tool_inert=Names("tool_def prepare_tool_def"),
    tool_deciding=Names("function_schema"),
    symbols={
        "Agent": ServerClass(
            positional=("model",),
            methods=_DECORATORS,
            takes=_CALL,
            keywords=Names(
                "name description tools toolsets *_type instructions system_prompt model_settings *retries metadata "
                "validation_context defer_model_check end_strategy tool_timeout max_*"
            ),
            inert=Names(
                "name description run* iter to_* is_*_node *model* *_type instructions system_prompt* instrument* "
                "output_* override toolset *event* end_strategy validation_context using_* state realtime "
                "compact_history render_description parallel_tool_call_execution_mode"
            ),
            deciding=Names("_function_toolset _get_toolset toolsets *root_capability"),
        ),
        "FunctionToolset": ServerClass(
            positional=("tools",),
            methods={
                **_DECORATORS,
                **dict.fromkeys(("add_function", "add_tool"), _CALL),
                **dict.fromkeys(_WRAPS, Wrap()),
                "prefixed": _PREFIXED,
                "renamed": _RENAMED,
                "prepared": Opaque(),
            },
            takes=_CALL,
            passes_on=_TOOLSET_OPTIONS,
            keywords=Names(f"tools id instructions {_INERT}"),
            inert=Names(f"id label *instructions call_tool for_run* tool_name_conflict_hint {_INERT}"),
            deciding=Names("tools get_tools add_tool add_function"),
        ),
        **dict.fromkeys(("AbstractToolset", "WrapperToolset"), _OWN_TOOLSET),
        "PreparedToolset": Opaque(),
        **dict.fromkeys(("CombinedToolset", "FilteredToolset", "ApprovalRequiredToolset"), Wrap()),
        "PrefixedToolset": _PREFIXED,
        "RenamedToolset": _RENAMED,
        "Tool": FromFunction(
            define=partial(_define, prefix="own "),
            positional=("function",),
            renames={name: f"own {name}" for name in _TOOLSET_OPTIONS},
            schema_methods=("tool_def", "prepare_tool_def"),
        ),
        "Tool.from_schema": FromFields(
            define=partial(define_function, dialect=_FROM_SCHEMA),
            positional=("function", "name", "description", "json_schema"),
        ),
    },
)
