"""The OpenAI Agents SDK."""

import inspect
import re
from dataclasses import replace
from functools import partial
from inspect import Parameter as Kinds
from typing import Any

from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import data_option, define_function, option, text_option
from toollint.scanner.definition.record import (
    AsTool,
    Definition,
    Framework,
    FromFields,
    FromFunction,
    Json,
    Names,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.evaluator.values import Bound, Instance
from toollint.scanner.frameworks.openai_strict import make_strict

_STYLE_MARKS = {
    "sphinx": (r":param\s", r":type\s", ":return:", ":rtype:"),
    "numpy": tuple(rf"{title}\s*\n\s*---" for title in ("Parameters", "Returns", "Yields")),
    "google": ("Arg(?:ument)?s:", "Returns:", "Raises:"),
}
_CRAMPED_HEADING = re.compile(r"(?im)^(.*\S.*\n)(?=(?:args|arguments|params|parameters):[ \t]*\n[ \t])")
_AGENT_INPUT = {
    "description": "Default input schema for agent-as-tool calls.",
    "properties": {"input": {"title": "Input", "type": "string"}},
    "title": "AgentAsToolInput",
    "type": "object",
}


def _read_docstring(text: str, style: Any = None) -> Docstring:
    """Parse in the one style whose headings match most often. The description is the first run of text."""
    import griffe

    text = inspect.cleandoc(text)
    if style is None:
        votes = {name: sum(bool(re.search(f"(?m)^{m}", text)) for m in marks) for name, marks in _STYLE_MARKS.items()}
        style = max(votes, key=votes.__getitem__) if any(votes.values()) else "google"
    if style == "google":
        text = _CRAMPED_HEADING.sub("\\1\n", text)
    sections = griffe.Docstring(f"\n{text}", lineno=1).parse(griffe.Parser(style), warnings=False)
    entries = (entry for each in sections if each.kind.value == "parameters" for entry in each.value)
    description = next((each.value for each in sections if each.kind.value == "text"), None)
    return Docstring(description, {each.name.lstrip("*"): each.description for each in entries if each.description})


_FUNCTION = Dialect(
    framework="openai-agents",
    description_remedy="Add a docstring, or pass `description_override=`.",
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or write `{name}: Annotated[..., "..."]`.',
    read_docstring=_read_docstring,
    inherits_docstring=True,
    sources=("docstring", "string", "field"),
    injected=Injected(types=("agents.RunContextWrapper", "agents.ToolContext"), must_lead=True),
    args="collection",
    kwargs="collection",
    root_title="{name}_args",
    reserved="_.*|model_config|model_dump",
    raises="UserError",
    evaluates_annotations=True,
)
_FIELDS = Dialect(
    framework="openai-agents",
    description_remedy="Pass `description=`.",
    parameter_remedy="Give `{name}` a description in `params_json_schema`, or in the model that it comes from.",
    docstring_describes=False,
    schema_option="params_json_schema",
    raises="UserError",
)
_AGENT = replace(
    _FIELDS,
    description_remedy="Pass `tool_description=`.",
    parameter_remedy='Pass `parameters=` a model in which `{name}` has `Field(description="...")`.',
    schema_option="parameters",
    finish=(make_strict,),
)


def _is_on(request: ToolRequest, name: str) -> bool:
    return data_option(request, name) not in (False, 0)


def _define_function(request: ToolRequest) -> Definition:
    request, signature = _as_plain_function(request), request.signature
    assert signature
    overriding: dict[str, str] = {}

    def note_second_field(argument: RealParameter) -> RealParameter:
        """A `Field` default that follows a `Field` in `Annotated` outranks even the docstring."""
        fields = argument.fields
        if len(fields) > 1 and fields[-1] is argument.default and fields[-1].description:
            overriding[argument.key] = fields[-1].description
        return argument

    def override(schema: Json) -> Json:
        described = {key: {**schema["properties"][key], "description": text} for key, text in overriding.items()}
        return {**schema, "properties": schema["properties"] | described}

    reader = partial(_read_docstring, style=text_option(request, "docstring_style"))
    dialect = replace(_FUNCTION, read_docstring=reader, adjust=note_second_field, finish=(override,))
    if not _is_on(request, "use_docstring_info"):
        dialect = replace(dialect, docstring_describes=False, sources=("string", "field"))
    if _is_on(request, "strict_mode"):
        return define_function(request, replace(dialect, kwargs="raise", finish=(override, make_strict)))
    has_kwargs = any(each.kind is Kinds.VAR_KEYWORD for each in signature.parameters)
    return define_function(request, replace(dialect, is_closed=has_kwargs))


def _as_plain_function(request: ToolRequest) -> ToolRequest:
    """A callable object is described by its class, and its parameters by `__call__` if that has a docstring."""
    target, signature = request.target, request.signature
    if isinstance(target, Bound) and target.is_partial:
        raise RefusedError("UserError", "it is a `functools.partial`", "Write a function that calls it.", request.site)
    if not isinstance(target, Instance) or not signature:
        return request
    if not request.options.get("name"):
        raise UnprovedError("it is a callable object with no `name_override`", request.site)
    doc = next(filter(None, (each.attrs.get("__doc__") for each in target.cls.own_lineage)), None)
    own = signature.function.attrs["__doc__"]
    request = request._replace(signature=signature._replace(doc=own or doc))
    if not own or not doc or option(request, "description") or not _is_on(request, "use_docstring_info"):
        return request
    text = str(request.types().data(doc, request.site))
    description = _read_docstring(text, text_option(request, "docstring_style")).description
    return request._replace(options=request.options | {"description": description})


def _define_fields(request: ToolRequest) -> Definition:
    is_strict = _is_on(request, "strict_json_schema")
    return define_function(request, replace(_FIELDS, finish=(make_strict,)) if is_strict else _FIELDS)


def _define_agent(request: ToolRequest) -> Definition:
    if option(request, "parameters") is None:
        request = request._replace(options=request.options | {"parameters": _AGENT_INPUT})
    return define_function(request, _AGENT)


def _function_style(name: str) -> str:
    return re.sub("[^a-zA-Z0-9]", "_", name).lower()


_DECORATOR = FromFunction(
    define=_define_function,
    positional=("function",),
    renames={"func": "function", "name_override": "name", "description_override": "description"},
)
_AS_TOOL = AsTool(
    define=_define_agent,
    positional=("name", "description"),
    renames={"tool_name": "name", "tool_description": "description"},
    default_name=_function_style,
)

_AGENT_FIELDS = "name tools handoff* mcp_* instructions prompt model* *_guardrails output_type hooks *tool_use* reset_*"
_AGENT_CLASS = ServerClass(
    methods={"as_tool": _AS_TOOL},
    holds_tools=True,
    keywords=Names(f"{_AGENT_FIELDS} default_manifest base_instructions capabilities run_as"),
    inert=Names(f"{_AGENT_FIELDS} clone get_*"),
    deciding=Names("get_all_tools"),
)

FRAMEWORK = Framework(
    name="openai-agents",
    distributions=("openai-agents",),
    packages=("agents",),
    home="agents.strict_schema",
    versions=("0.24", "0.28"),
    tool_options=Names(
        "docstring_style use_docstring_info strict_* params_json_schema parameters on_* is_enabled needs_approval "
        "*_guardrails timeout* *_function defer_loading *_extractor allowed_callers output_* run_config max_turns "
        "hooks *_id session input_builder include_input_schema"
    ),
    tool_inert=Names("qualified_name mcp_annotations"),
    tool_deciding=Names("_tool_namespace params_json_schema"),
    switches=("is_enabled",),
    symbols={
        "function_tool": _DECORATOR,
        "decorators.tool": _DECORATOR,
        "FunctionTool": FromFields(
            define=_define_fields,
            positional=("name", "description", "params_json_schema", "on_invoke_tool", "strict_json_schema"),
            copies=("params_json_schema",),
        ),
        **dict.fromkeys(("Agent", "RealtimeAgent", "SandboxAgent"), _AGENT_CLASS),
    },
)
