"""Strands Agents: `@tool`, modules with a `TOOL_SPEC`, and tools that are handed a specification."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Annotated, get_origin

from toollint.core.catalog import Authoring
from toollint.scanner.definition.annotations import Annotation, is_one_of
from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect, Injected
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import data_option, define_function, option, text_option
from toollint.scanner.definition.record import (
    Definition,
    Fields,
    Framework,
    FromClass,
    FromConstant,
    FromFields,
    FromFunction,
    Json,
    Names,
    ToolRequest,
)
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.definition.schema.transforms import definition_name, drop_properties, without

_PARAMETER_HEADINGS = ("args:", "arguments:", "parameters:", "param:", "params:")
_OTHER_HEADINGS = (
    *("returns:", "return:", "yields:", "yield:", "raises:", "raise:", "except:", "exceptions:"),
    *("examples:", "example:", "note:", "notes:", "see also:", "seealso:", "references:", "ref:"),
)
_FIELD = ("pydantic.Field",)
_FILLER = "Parameter {name}"
_ALWAYS_HIDDEN = ("self", "cls", "agent")


def _read_whole(text: str) -> Docstring:
    import docstring_parser

    text = inspect.cleandoc(text)
    try:
        entries = {each.arg_name: each.description for each in docstring_parser.parse(text).params}
    except (docstring_parser.ParseError, IndexError) as error:
        raise ValueError(f"its docstring cannot be parsed ({error})") from error
    return Docstring(text.strip(), {name: entry for name, entry in entries.items() if entry})


def _read_all_but_parameters(text: str) -> Docstring:
    kept, is_sent = [], True
    for line in inspect.cleandoc(text).split("\n"):
        start = line.strip().lower()
        is_sent = start.startswith(_OTHER_HEADINGS) or (is_sent and not start.startswith(_PARAMETER_HEADINGS))
        kept += [line] if is_sent else []
    return Docstring("\n".join(kept).strip(), _read_whole(text).parameters)


def _without_metadata(argument: RealParameter) -> RealParameter:
    return argument._replace(type=argument.type.__origin__) if get_origin(argument.type) is Annotated else argument


def _tidy(schema: Json, *, keeps_required_null: bool = True) -> Json:
    """Drop titles and `additionalProperties` from nested objects, and `null` from optional properties."""
    schema = without(schema, "title", "additionalProperties")
    properties = {}
    for name, each in schema.get("properties", {}).items():
        branches = each.get("anyOf", ())
        real = [branch for branch in branches if branch.get("type") != "null"]
        is_kept = (len(branches), len(real)) != (2, 1) or (keeps_required_null and name in schema.get("required", ()))
        plain = each if is_kept else without(each, "anyOf") | real[0]
        properties[name] = _tidy(plain, keeps_required_null=keeps_required_null)
    return schema | {"properties": properties} if properties else schema


def _without_repeats(schema: Json) -> Json:
    """Pydantic leaves out a description that only repeats that of the parameter's class."""
    properties = {}
    for name, each in schema["properties"].items():
        target = schema.get("$defs", {}).get(definition_name(each), {})
        is_repeat = "description" in target and target["description"] == each.get("description")
        properties[name] = without(each, "description") if is_repeat else each
    return schema | {"properties": properties}


_DIALECT = Dialect(
    framework="strands",
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or write `{name}: Annotated[..., "..."]`.',
    read_docstring=_read_all_but_parameters,
    keeps_empty_description=True,
    sources=("field", "string", "docstring"),
    strings="last",
    filler=_FILLER,
    refuses_underscore=True,
    adjust=_without_metadata,
    finish=(_without_repeats, _tidy),
)
_BEFORE_1_70 = replace(_DIALECT, args="plain", kwargs="plain")
_BEFORE_1_25 = replace(_BEFORE_1_70, finish=(_without_repeats, partial(_tidy, keeps_required_null=False)))
_BEFORE_1_16 = replace(
    _BEFORE_1_25,
    parameter_remedy="Add `{name}: ...` under `Args:` in the docstring.",
    read_docstring=_read_whole,
    sources=("docstring",),
)
_DIALECTS = (((1, 70), _DIALECT), ((1, 25), _BEFORE_1_70), ((1, 16), _BEFORE_1_25), ((), _BEFORE_1_16))
_OF_SPEC = Authoring(
    "strands",
    'Give its specification a "description".',
    'Give "{name}" a "description" under "properties" in its "inputSchema".',
)


def _context_name(request: ToolRequest) -> str | None:
    context = data_option(request, "context")
    return context.strip() if isinstance(context, str) else "tool_context" if context else None


def _check_annotations(request: ToolRequest, hidden: tuple[str, ...]) -> None:
    assert request.signature
    for each in request.signature.parameters:
        if each.name in hidden or each.name in request.hidden:
            continue
        annotation = Annotation.read(request.machine, each.annotation, request.signature.scope, each.site)
        if is_one_of(annotation.core, ("strands.ToolContext",)):
            cause = f"`{each.name}` is a `ToolContext` that the decorator does not ask for"
            raise RefusedError("ValueError", cause, f'Write `@tool(context="{each.name}")`.', each.site)
        if request.version < (1, 45) and is_one_of(each.default, _FIELD):
            raise UnprovedError(f"strands before 1.45 takes the `Field` of `{each.name}` for a plain value", each.site)
        if request.version < (1, 16):
            if any(not isinstance(m, str) for part in list(annotation.parts())[1:] for m in part.metadata):
                raise UnprovedError(
                    f"strands before 1.16 drops the metadata inside the type of `{each.name}`", each.site
                )
        elif any(is_one_of(marker, _FIELD) for marker in annotation.metadata):
            cause = f"`{each.name}` has a `Field` inside `Annotated`"
            raise RefusedError("NotImplementedError", cause, "Make the `Field` its default.", each.site)


def _define_function(request: ToolRequest) -> Definition:
    if "tool_spec" in request.options:
        return _define_held(request)
    signature = request.signature
    assert signature
    given = data_option(request, "inputSchema")
    if given is None:
        hidden = (*_ALWAYS_HIDDEN, *filter(None, [_context_name(request)]))
        _check_annotations(request, hidden)
    else:
        hidden = tuple(each.name for each in signature.parameters)
    dialect = next(each for since, each in _DIALECTS if request.version >= since)
    definition = define_function(request, replace(dialect, injected=Injected(names=hidden)))
    schema, authoring = definition.input_schema, definition.authoring
    if given is not None:
        schema = _unwrapped(given, request)
        authoring = replace(authoring, parameter_remedy=_OF_SPEC.parameter_remedy, stray_entries=())
    # The description of an optional parameter's own type replaces the made-up one.
    fillers = (name for name in authoring.filler_parameters if _is_filler(schema["properties"][name]))
    authoring = replace(authoring, filler_parameters=frozenset(fillers))
    if definition.description is None:
        name = text_option(request._replace(options={"name": signature.name}), "name")
        return replace(
            definition, description=name, input_schema=schema, authoring=replace(authoring, own_description="")
        )
    return replace(definition, input_schema=schema, authoring=authoring)


def _is_filler(schema: Json) -> bool:
    return bool(schema.get("description", "").rpartition(" ")[0] == _FILLER.rpartition(" ")[0])


def _unwrapped(given: object, request: ToolRequest) -> Json:
    schema = given.get("json", given) if isinstance(given, dict) else None
    if not isinstance(schema, dict) or not isinstance(schema.get("properties", {}), dict):
        raise UnprovedError("its `inputSchema` is not the schema of an object", request.site)
    return drop_properties({"type": "object", **schema}, request.hidden)


def _define_spec(request: ToolRequest) -> Definition:
    schema = _unwrapped(data_option(request, "inputSchema"), request)
    return Definition(text_option(request, "description"), schema, _OF_SPEC)


def _define_held(request: ToolRequest) -> Definition:
    """Define a tool object from the specification that it holds."""
    spec = option(request, "tool_spec")
    if not isinstance(spec, dict):
        data_option(request, "tool_spec")  # Raises with the cause, if there is one.
        raise UnprovedError("its `tool_spec` is not a dict", request.site)
    request = request._replace(options=spec)
    if (sent := text_option(request, "name")) != request.name:
        raise UnprovedError(f"its specification has another name, {sent!r}", request.site)
    return _define_spec(request)


FRAMEWORK = Framework(
    name="strands",
    distributions=("strands-agents",),
    packages=("strands",),
    home="strands.tools.decorator",
    versions=("1.0", "1.16", "1.25", "1.45", "1.70.0"),
    tool_options=Names("typed_input"),
    tool_inert=Names("tool_name tool_type stream *_dynamic supports_hot_reload get_display_properties"),
    tool_deciding=Names("_tool_name _metadata"),
    symbols={
        "tool": FromFunction(
            define=_define_function,
            positional=("function", "description", "inputSchema", "name", "context"),
            renames={"func": "function", "_tool_spec": "tool_spec"},
        ),
        "PythonAgentTool": FromFields(
            define=_define_held,
            positional=("name", "tool_spec", "tool_func"),
            renames={"tool_name": "name"},
            schema_methods=("tool_spec",),
        ),
        "AgentTool": FromClass(
            define=_define_held, attributes=("tool_name", "tool_spec"), renames={"tool_name": "name"}
        ),
        "ToolSpec": Fields(),
    },
    constant=FromConstant(define=_define_spec, name="TOOL_SPEC"),
)
