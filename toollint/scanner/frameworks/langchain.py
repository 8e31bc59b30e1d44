"""LangChain and LangGraph: a tool as `convert_to_openai_tool` sends it."""

from dataclasses import replace
from functools import partial
from inspect import Parameter as Kinds
from inspect import cleandoc
from textwrap import dedent
from typing import Any

from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import data_option, define_function, option, text_option
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromClass,
    FromFields,
    FromFunction,
    Json,
    Names,
    Opaque,
    ServerClass,
    ToolRequest,
)
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.definition.schema.plain_parameters import real_type
from toollint.scanner.evaluator.signature import Signature
from toollint.scanner.evaluator.values import MISSING, Class
from toollint.scanner.frameworks import langchain_schemas as schemas

_PACKAGES = ("langchain_core", "langchain", "langchain_classic", "langchain_community", "langgraph")
_MARKERS = ("InjectedToolArg", "InjectedToolCallId", "InjectedState", "InjectedStore")
_CALLBACKS = frozenset({"run_manager", "callbacks"})


def _anywhere(*names: str) -> tuple[str, ...]:
    return tuple(f"{package}.{name}" for package in _PACKAGES for name in names)


_INJECTED = Injected(types=_anywhere("ToolRuntime"), markers=_anywhere(*_MARKERS))
_METHOD = Dialect(
    framework="langchain",
    description_remedy="Set the tool's `description`.",
    parameter_remedy='Write `{name}: Annotated[..., "..."]`, or use `Field(description="...")` in an `args_schema`.',
    inherits_docstring=True,
    sources=("field", "string"),
    injected=_INJECTED,
    args="collection",
    kwargs="collection",
    externals=dict.fromkeys(("ToolRuntime", *_MARKERS), Any),
    adjust_model=schemas.copied_model,
    schema_option="args_schema",
)
_FUNCTION = replace(
    _METHOD,
    description_remedy="Add a docstring, or pass `description=`.",
    read_docstring=lambda text: Docstring(dedent(text).strip(), {}),
    needs_description=True,
    reserved="model_config|model_dump",
    evaluates_annotations=True,
    injected=replace(_INJECTED, types=_anywhere("ToolRuntime", "RunnableConfig")),
)
_PARSED = replace(
    _FUNCTION,
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or write `{name}: Annotated[..., "..."]`.',
    sources=("docstring", "field", "string"),
)
_ONE_STRING = {
    "properties": {"__arg1": {"title": "__arg1", "type": "string"}},
    "required": ["__arg1"],
    "type": "object",
}
_SPARE_FIELD: Json = {"default": None, "items": {"type": "string"}, "type": "array"}
"""Pydantic adds it for positional-only parameters, and LangChain sends it by accident."""


def _from_schema(request: ToolRequest, dialect: Dialect = _METHOD, description: str | None = None) -> Definition:
    given = option(request, "args_schema")
    description = description or text_option(request, "description")
    if not description and isinstance(given, Class | dict):
        own = given.attrs.get("__doc__") if isinstance(given, Class) else given.get("description")
        if not isinstance(text := request.types().data(own, request.site) or "", str):
            raise UnprovedError("the description in its `args_schema` is not a string", request.site)
        description = cleandoc(text)
    request = request._replace(options=request.options | {"description": description or ""}, signature=None)
    return _sent(define_function(request, dialect), request)


def _from_signature(request: ToolRequest, dialect: Dialect, signature: Signature) -> Definition:
    variadics = {each.name for each in signature.parameters if each.is_variadic}
    names = {each.name for each in signature.parameters}
    clashes = sorted(({"args", "kwargs"} & names) - variadics)
    hidden = request.hidden | _CALLBACKS | set(clashes) | {name for name in names if name.startswith("_")}

    def adjust(argument: RealParameter) -> RealParameter:
        return argument._replace(default=None) if argument.name in variadics else schemas.copied_argument(argument)

    definition = define_function(request._replace(hidden=hidden), replace(dialect, adjust=adjust))
    if any(each.kind is Kinds.POSITIONAL_ONLY for each in signature.parameters):
        definition.input_schema["properties"]["v__positional_only"] = _SPARE_FIELD
    # `StructuredTool._run` keeps `config` for itself. What is hidden from the model is never passed.
    kept = {"config"} & definition.input_schema["properties"].keys() if dialect.evaluates_annotations else set()
    for each in (each for each in signature.parameters if each.name not in request.hidden):
        is_required = each.default is MISSING and not each.is_variadic
        if each.name in (*clashes, *kept) or (each.name[0] == "_" and is_required and real_type(each.annotation)):
            raised = "TypeError at each call" if is_required else ""
            raise RefusedError(raised, f"`{each.name}` never reaches the function", "Rename it.", each.site)
    return _sent(definition, request)


def _sent(definition: Definition, request: ToolRequest) -> Definition:
    try:
        return replace(definition, input_schema=schemas.as_sent(definition.input_schema))
    except LookupError as error:
        raise UnprovedError(f"the reference {error} in its schema cannot be followed", request.site) from error


def _define_class(request: ToolRequest) -> Definition:
    if request.signature is None:
        return _from_schema(request)
    dialect = replace(_METHOD, docstring_describes=not text_option(request, "description"))
    return _from_signature(request, dialect, request.signature)


def _define_simple(request: ToolRequest) -> Definition:
    """Without an `args_schema`, a `Tool` takes one string, whatever its function's signature."""
    if option(request, "args_schema") is not None:
        return _from_schema(request)
    request = request._replace(options=request.options | {"args_schema": _ONE_STRING}, signature=None)
    definition = define_function(request, _METHOD)
    return replace(definition, authoring=replace(definition.authoring, generated_parameters=frozenset({"__arg1"})))


def _define_function(request: ToolRequest, *, is_decorator: bool) -> Definition:
    signature = request.signature
    assert signature
    explicit, is_parsed = text_option(request, "description"), data_option(request, "parse_docstring")
    if option(request, "args_schema") is not None:
        doc = None if is_parsed or explicit is not None else request.types().data(signature.doc, request.site)
        return _from_schema(request, _FUNCTION, (explicit or dedent(doc or "")).strip())
    if data_option(request, "infer_schema") is False:
        if not is_decorator:
            raise UnprovedError("it has `infer_schema=False` and no `args_schema`", request.site)
        return _define_simple(request._replace(options={"description": explicit or signature.doc}))
    dialect = _parsing(request, signature, is_decorator) if is_parsed else _FUNCTION
    options = request.options | {"description": explicit and explicit.strip()}
    return _from_signature(request._replace(options=options), dialect, signature)


def _parsing(request: ToolRequest, signature: Signature, is_decorator: bool) -> Dialect:
    typed = {each.name for each in signature.parameters if each.annotation is not MISSING}
    is_strict = data_option(request, "error_on_invalid_docstring")
    is_strict = is_decorator if is_strict is None else is_strict
    if is_strict and not signature.doc:
        raise RefusedError("ValueError", "`parse_docstring` finds no docstring", "Add one.", request.site)

    def read(text: str) -> Docstring:
        parsed = schemas.parse_docstring(text, needs_entries=is_strict and bool(typed - _CALLBACKS - {"runtime"}))
        for name in sorted(parsed.parameters.keys() - typed - {"return"}):
            raise ValueError(f"its docstring describes `{name}`, which is no annotated parameter")
        return parsed

    return replace(_PARSED, read_docstring=read)


_SCHEMA_METHODS = ("tool_call_schema", "get_input_schema")
_DECORATOR = FromFunction(
    define=partial(_define_function, is_decorator=True),
    positional=("name", "function"),
    renames={"name_or_callable": "name", "runnable": "function"},
)
_SIMPLE = FromFields(define=_define_simple, positional=("name", "func", "description"), schema_methods=_SCHEMA_METHODS)
_RUNNABLE = "*invoke *batch* *stream* *transform get_* with_* *put_schema *putType config_* bind pipe pick map assign"
_AGENT = ServerClass(
    positional=("model", "tools"),
    takes=_DECORATOR,
    keywords=Names(
        "name tags *prompt middleware response_format *_schema checkpointer store interrupt_* debug cache version "
        "transformers *_hook handle_tool_errors messages_key *wrap_tool_call"
    ),
    inert=Names(f"{_RUNNABLE} name *_state* checkpointer store"),
)
_RETRIEVER_INPUT = {
    "properties": {"query": {"description": "query to look up in retriever", "type": "string"}},
    "required": ["query"],
    "type": "object",
}

FRAMEWORK = Framework(
    name="langchain",
    distributions=("langchain-core",),
    packages=_PACKAGES,
    home="langchain_core.tools.base",
    versions=("1.9.6",),
    tool_options=Names(
        "args_schema infer_schema parse_docstring error_on_invalid_docstring return_direct response_format extras "
        "verbose callbacks tags metadata handle_* func coroutine document_*"
    ),
    tool_inert=Names(f"{_RUNNABLE} *run args tool_call_schema is_single_input model_dump* to_json*"),
    symbols={
        "tool": _DECORATOR,
        "BaseTool": FromClass(
            define=_define_class,
            attributes=("name", "description", "args_schema"),
            methods=("_run",),
            replaces_method="args_schema",
            schema_methods=_SCHEMA_METHODS,
        ),
        "StructuredTool": FromFields(define=_from_schema, schema_methods=_SCHEMA_METHODS),
        "StructuredTool.from_function": FromFunction(
            define=partial(_define_function, is_decorator=False),
            positional=("func", "coroutine", "name", "description", "return_direct", "args_schema", "infer_schema"),
            renames={"func": "function", "coroutine": "function"},
        ),
        "Tool": _SIMPLE,
        "Tool.from_function": replace(
            _SIMPLE, positional=("func", "name", "description", "return_direct", "args_schema")
        ),
        "create_retriever_tool": FromFields(
            define=lambda request: _from_schema(
                request._replace(options=request.options | {"args_schema": _RETRIEVER_INPUT})
            ),
            positional=("retriever", "name", "description"),
        ),
        "convert_runnable_to_tool": Opaque(),
        "create_agent": _AGENT,
        "prebuilt.create_react_agent": _AGENT,
        "ToolNode": replace(_AGENT, positional=("tools",)),
    },
)
