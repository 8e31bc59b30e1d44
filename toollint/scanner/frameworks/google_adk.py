"""Google's Agent Development Kit, as it declares tools to the Gemini API."""

import typing
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from toollint.core.catalog import Authoring
from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.from_dialect import define_function, text_option
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromClass,
    FromFunction,
    Json,
    Names,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.evaluator.values import MISSING, Call, as_unknown

_NAME = "google-adk"
_NO_PARAMETERS: Json = {"properties": {}, "type": "object"}
_LONG_RUNNING = (
    "NOTE: This is a long-running operation. Do not call this tool again if it has already returned some "
    "intermediate or pending status."
)


def _without_metadata(argument: RealParameter) -> RealParameter:
    def function() -> None: ...

    function.__annotations__ = {"it": argument.type}
    return argument._replace(type=typing.get_type_hints(function)["it"])


def _with_merged_field(argument: RealParameter) -> RealParameter:
    """Turn the metadata in `Annotated` into one `Field`, without its alias and default."""
    from pydantic.fields import FieldInfo
    from pydantic_core import PydanticUndefined

    annotation: Any = argument.type
    members = [each for each in typing.get_args(annotation) if each is not type(None)]
    if _is_optional(annotation) and len(members) == 1 and _is_optional(getattr(members[0], "__origin__", None)):
        annotation = members[0]
    if typing.get_origin(annotation) is not Annotated:
        return argument
    info = FieldInfo.from_annotation(annotation)
    info.alias = info.validation_alias = info.serialization_alias = info.default_factory = None
    info.default = PydanticUndefined if argument.default is MISSING else argument.default
    return RealParameter(argument.name, info.annotation, info)


def _is_optional(annotation: Any) -> bool:
    is_union = typing.get_origin(annotation) in (typing.Union, type(int | None))
    return is_union and type(None) in typing.get_args(annotation)


_IN_2_10 = Dialect(
    framework=_NAME,
    description_remedy="Add a docstring.",
    parameter_remedy='Write `{name}: Annotated[..., Field(description="...")]`, or describe it in the docstring.',
    inherits_docstring=True,
    injected=Injected(
        names=("tool_context", "input_stream"),
        optional_types=("google.ToolContext", "google.Context", "google.CallbackContext"),
    ),
    refuses_underscore=True,
    adjust=_with_merged_field,
    root_title="{function}Params",
    # A tool without parameters is declared with no schema at all.
    finish=(lambda schema: schema if schema["properties"] else dict(_NO_PARAMETERS),),
)
_IN_2 = replace(
    _IN_2_10,
    parameter_remedy="Describe `{name}` in the docstring: this version of google-adk ignores `Annotated`.",
    sources=(),
    adjust=_without_metadata,
)


def _require_json_schema(request: ToolRequest) -> None:
    if request.version < (2,):
        raise UnprovedError(
            "google-adk 1 sends Gemini's own kind of schema, which the scan does not derive; to ship the JSON Schema "
            'that version 2 sends, set `framework-versions = { google-adk = "2.0" }`',
            request.site,
        )


def _define(request: ToolRequest, *, hidden: tuple[str, ...] = (), note: str | None = None) -> Definition:
    _require_json_schema(request)
    request = request._replace(hidden=request.hidden.union(hidden))
    definition = define_function(request, _IN_2_10 if request.version >= (2, 10) else _IN_2)
    return replace(definition, description="\n\n".join(filter(None, (definition.description, note))) or None)


def _define_declared(request: ToolRequest) -> Definition:
    """Read the `FunctionDeclaration` that a tool class returns."""
    machine, site = request.machine, request.site
    declared = machine.call(machine.attribute(request.target, "_get_declaration", site), [], {}, site)
    if not isinstance(declared, Call) or not declared.name.endswith(".FunctionDeclaration"):
        raise UnprovedError.of(as_unknown(declared, site))
    given = request._replace(options=declared.kwargs, signature=None)
    if text_option(given, "name") != request.name:
        raise UnprovedError("it is declared under a name that is not its own", declared.site)
    if declared.kwargs.get("parameters") is not None:
        raise UnprovedError("its `parameters` are not JSON Schema; pass `parameters_json_schema`", declared.site)
    if declared.kwargs.get("parameters_json_schema") is None:
        authoring = Authoring(_NAME, _DECLARED.description_remedy, _DECLARED.parameter_remedy)
        return Definition(text_option(given, "description"), dict(_NO_PARAMETERS), authoring)
    return define_function(given, _DECLARED)


_DECLARED = Dialect(
    framework=_NAME,
    description_remedy="Pass `description=` to its `FunctionDeclaration`.",
    parameter_remedy='Give `{name}` a "description" in `parameters_json_schema`.',
    schema_option="parameters_json_schema",
)
_FUNCTION = FromFunction(
    define=_define,
    positional=("function",),
    # The declaration is made from the function, whatever the tool object is called.
    renames={"func": "function", "name": "own_name", "description": "own_description"},
    schema_methods=("_get_declaration",),
    schema_attributes=("_ignore_params",),
)

_AGENT_FIELDS = (
    "name description model mode *instruction *_callback *_schema *_config *_agent sub_agents timeout planner "
    "rerun_on_resume wait_for_output *parallel_worker* disallow_* include_contents output_key code_executor"
)
_AGENT = ServerClass(
    positional=(),
    takes=_FUNCTION,
    keywords=Names(f"tools {_AGENT_FIELDS}"),
    inert=Names(f"{_AGENT_FIELDS} run* clone canonical_*"),
    deciding=Names("tools canonical_tools"),
)

FRAMEWORK = Framework(
    name=_NAME,
    distributions=("google-adk",),
    packages=("google.adk",),
    home="google.adk.tools.function_tool",
    versions=("1.0", "2.0", "2.10", "2.17.1"),
    tool_options=Names("require_confirmation *_config response_for_auth_required tool_settings"),
    tool_inert=Names("run_async is_long_running custom_metadata _get_declaration"),
    tool_deciding=Names("_get_declaration _ignore_params"),
    symbols={
        "FunctionTool": _FUNCTION,
        "LongRunningFunctionTool": replace(_FUNCTION, define=partial(_define, note=_LONG_RUNNING)),
        "AuthenticatedFunctionTool": replace(_FUNCTION, define=partial(_define, hidden=("credential",))),
        "GoogleTool": replace(_FUNCTION, define=partial(_define, hidden=("credentials", "settings"))),
        "BaseTool": FromClass(
            define=_define_declared, attributes=("name", "description"), methods=("_get_declaration",)
        ),
        # A toolset has no name, so it is not listed as a tool. Its tools are found where they are made.
        "BaseToolset": FromClass(define=_define_declared, attributes=()),
        **dict.fromkeys(("Agent", "LlmAgent"), _AGENT),
    },
)
