"""LlamaIndex, as `ToolMetadata.to_openai_tool()` shows its tools."""

import re
import typing
from dataclasses import replace
from typing import Annotated

from toollint.scanner.definition.annotation_faults import check_names
from toollint.scanner.definition.annotations import Annotation, is_one_of
from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import define_function, option, text_option
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromFields,
    FromFunction,
    FromMethodList,
    Json,
    Names,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.evaluator.signature import Parameter, Signature
from toollint.scanner.evaluator.values import MISSING, as_unknown
from toollint.scanner.frameworks.llama_index_signatures import spell_signature, text_annotation

_ENTRIES = (r":param (\w+): (.+)", r"(?m)^\s*(\w+)\s*\(.*?\):\s*(.+)$", r"@param (\w+)\s+(.+)")
_RESOLVED = {"Any", "Awaitable", "Callable", "Dict", "List", "Optional", "Tuple", "Type", "Union"}
_RESOLVED |= {"BaseModel", "datetime", "typing"}
"""An annotation that is a string is looked up in LlamaIndex's own module, which has only these names."""
_SUMMARISES = ((0, 13), (0, 14, 7))
"""From the first of these versions until the second, only a docstring's first line and entries are sent."""
_READS_ENTRIES = (0, 14, 24)


def _read_docstring(text: str) -> Docstring:
    entries: dict[str, str] = {}
    for pattern in _ENTRIES:
        for name, entry in re.findall(pattern, text):
            entries.setdefault(name, entry.strip())
    return Docstring(text.strip(), entries)


def _with_first_metadata(argument: RealParameter, *, fills_field: bool = True) -> RealParameter:
    """Of all that `Annotated` holds, keep the first item's description and extras."""
    from pydantic.fields import FieldInfo

    annotation, default, text, extra = argument.type, argument.default, None, None
    if typing.get_origin(annotation) is Annotated:
        annotation, first, *_ = typing.get_args(annotation)
        if isinstance(first, FieldInfo):
            text, extra = first.description, first.json_schema_extra
        elif isinstance(first, str):
            text = first
    if not isinstance(default, FieldInfo):
        given = {} if default is MISSING else {"default": default}
        default = FieldInfo(description=text, json_schema_extra=extra if isinstance(extra, dict) else None, **given)
    elif fills_field and default.description is None and text is not None:
        annotation = Annotated[annotation, FieldInfo(description=text)]
    return RealParameter(argument.name, annotation, default)


def _sent_keys(schema: Json) -> Json:
    return {key: schema[key] for key in ("$defs", "properties", "required", "type") if key in schema}


_NEWEST = Dialect(
    framework="llama-index",
    parameter_remedy='Write `{name}: Annotated[..., "..."]`, with any `| None` inside the brackets.',
    entry_remedy="Write its entry as `{name} (type): ...` or `:param {name}: ...`, on one line.",
    read_docstring=_read_docstring,
    keeps_empty_description=True,
    sources=("field", "string", "docstring"),
    strings="alone",
    refuses_underscore=True,
    adjust=_with_first_metadata,
    schema_option="fn_schema",
    finish=(_sent_keys,),
)
_OLDER = replace(
    _NEWEST,
    sources=("field",),
    args="plain",
    kwargs="plain",
    adjust=lambda argument: _with_first_metadata(argument, fills_field=False),
)


def _define(request: ToolRequest) -> Definition:
    if (metadata := option(request, "tool_metadata")) is not None:
        raise UnprovedError.of(as_unknown(metadata, request.site))
    signature, filled = request.signature, option(request, "partial_params") or {}
    if not signature or not isinstance(filled, dict) or not all(isinstance(name, str) for name in filled):
        raise UnprovedError("its function or `partial_params` is known only at run time", request.site)
    hidden = {"self", *filled, *(each.name for each in signature.parameters if _is_context(request, signature, each))}
    request = request._replace(hidden=request.hidden | hidden)
    shown = [each for each in signature.parameters if each.name not in request.hidden]
    dialect = _NEWEST if request.version >= _READS_ENTRIES else _OLDER
    for each in shown if option(request, "fn_schema") is None else ():
        if not each.is_variadic and (node := each.annotation_node):
            check_names(each.site.module, node, _RESOLVED)
    definition = define_function(request, dialect)
    authoring = replace(definition.authoring, own_description=definition.description or "")
    description = _description(request, signature, shown, definition.description)
    return replace(definition, description=description, authoring=authoring)


def _is_context(request: ToolRequest, signature: Signature, parameter: Parameter) -> bool:
    if text_annotation(signature, parameter.annotation, parameter.annotation_node):
        return False
    annotation = Annotation.read(request.machine, parameter.annotation, signature.scope, parameter.site)
    return is_one_of(annotation.core, ("llama_index.Context", "workflows.Context"))


def _description(request: ToolRequest, signature: Signature, shown: list[Parameter], written: str | None) -> str:
    text = text_option(request, "description")
    summarises = _SUMMARISES[0] <= request.version < _SUMMARISES[1]
    if text is None:
        body = (written or "").partition("\n")[0] if summarises else written or ""
        name = text_option(request, "name") or str(signature.name)
        text = f"{name}{spell_signature(request, signature, shown)}\n{body}".strip()
    if summarises and isinstance(signature.doc, str):
        entries = _read_docstring(signature.doc).parameters
        text += "".join(f"\n:param {each.name}: {entries[each.name]}" for each in shown if entries.get(each.name))
    return text


def _define_metadata(request: ToolRequest) -> Definition:
    if option(request, "fn_schema") is None:
        title = "input query string" if "fn_schema" in request.options else "Input"
        schema = {"properties": {"input": {"title": title, "type": "string"}}, "required": ["input"], "type": "object"}
        request = request._replace(options=request.options | {"fn_schema": schema})
        definition = define_function(request, _NEWEST)
        return replace(definition, authoring=replace(definition.authoring, generated_parameters=frozenset({"input"})))
    return define_function(request, replace(_NEWEST, parameter_remedy=Dialect.parameter_remedy))


def _define_lookup(request: ToolRequest) -> Definition:
    if not text_option(request, "description"):
        raise UnprovedError("it has no `description` of its own", request.site)
    return _define_metadata(request)


_FUNCTION = FromFunction(
    define=_define,
    positional=("function", "name", "description", "return_direct", "fn_schema"),
    renames={"fn": "function", "async_fn": "function"},
    superseded_by="tool_metadata",
)
_AGENT = ServerClass(
    positional=("name", "description", "system_prompt", "tools"),
    takes=_FUNCTION,
    keywords=Names(
        "*_prompt can_handoff_to llm initial_* output_* structured_output_fn streaming early_stopping_method timeout "
        "verbose *_key allow_parallel_tool_calls formatter tool_retriever"
    ),
    inert=Names("name description *_prompt *_prompts llm run* can_handoff_to formatter"),
    deciding=Names("tools get_tools"),
)

FRAMEWORK = Framework(
    name="llama-index",
    distributions=("llama-index-core", "llama-index"),
    packages=("llama_index",),
    home="llama_index.core.tools.function_tool",
    versions=("0.12.52", "0.13.6", "0.14.23", "0.14.26"),
    tool_options=Names(
        "fn_schema tool_metadata partial_params return_direct *callback query_engine resolve_input_errors"
    ),
    tool_inert=Names("*call *fn to_* get_*"),
    tool_deciding=Names("_metadata"),
    symbols={
        "FunctionTool.from_defaults": _FUNCTION,
        "ToolMetadata": FromFields(define=_define_metadata, positional=("description", "name", "fn_schema")),
        "QueryEngineTool.from_defaults": FromFields(
            define=_define_lookup, positional=("engine", "name", "description")
        ),
        "RetrieverTool.from_defaults": FromFields(
            define=_define_lookup, positional=("retriever", "node_postprocessors", "name", "description")
        ),
        "BaseToolSpec": FromMethodList(
            define=_define,
            attribute="spec_functions",
            listers=("to_tool_list", "to_tool_list_async"),
            schema_methods=("get_fn_schema_from_fn_name", "get_metadata_from_fn_name", "to_tool_list"),
        ),
        **dict.fromkeys(("FunctionAgent", "ReActAgent"), _AGENT),
        "AgentWorkflow.from_tools_or_functions": replace(_AGENT, positional=("tools", "llm")),
    },
    sent_name=lambda name: re.sub(r"[^a-zA-Z0-9_-]", "_", name),
)
