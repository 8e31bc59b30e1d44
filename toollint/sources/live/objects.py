"""Describe a tool that is a live Python object."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Annotated, Any, get_type_hints

from toollint.core.errors import InputError
from toollint.runtime import Tool, ToolSpec
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.tool_list import tools_in


def to_spec(tool: Any) -> ToolSpec:
    if isinstance(tool, ToolSpec):
        return tool
    if isinstance(tool, Mapping):
        return _from_definition(dict(tool))
    if any(base.__module__.startswith("langchain_core.tools") for base in type(tool).__mro__):
        return _from_definition(import_module("langchain_core.utils.function_calling").convert_to_openai_tool(tool))
    if isinstance(tool, Tool):
        spec = _from_function(tool.run)
        return ToolSpec(tool.name or type(tool).__name__, tool.description or spec.description, spec.input_schema)
    if isinstance(tool, functools.partial) or (callable(tool) and inspect.isroutine(inspect.unwrap(tool))):
        return _from_function(tool)
    kind = f"the class {tool.__name__}" if isinstance(tool, type) else f"of the type {type(tool).__name__}"
    raise InputError(f"it is {kind}, which is not a tool")


def function_of(tool: Any) -> Any:
    """Return the function behind a LangChain tool or a `partial`, or else the object itself."""
    behind = (getattr(tool, attribute, None) for attribute in ("func", "coroutine", "_run", "run"))
    return next(filter(callable, behind), tool)


def _from_definition(definition: dict[str, Any]) -> ToolSpec:
    try:
        entries = tools_in(JsonDocument(json.dumps(definition).encode(), "<dict>"))
    except DocumentError as error:
        raise InputError(error.reason) from error
    if len(entries) != 1:
        raise InputError("it does not define exactly one tool")
    return entries[0].spec


def _from_function(function: Callable[..., Any]) -> ToolSpec:
    import docstring_parser
    from pydantic import Field, create_model

    inner = function.func if isinstance(function, functools.partial) else function
    bound = function.keywords if isinstance(function, functools.partial) else {}
    parameters = {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in bound and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
    hints = get_type_hints(inner, include_extras=True)
    # Fields go by aliases, since a parameter may have a name that a model cannot, such as `_id` or `model_config`.
    fields: dict[str, Any] = {
        f"field_{index}": (Annotated[hints.get(name, Any), Field(alias=name)], _default(parameter))
        for index, (name, parameter) in enumerate(parameters.items())
    }
    schema = create_model(inner.__name__, **fields).model_json_schema()
    del schema["title"]
    docstring = docstring_parser.parse(inspect.getdoc(inner) or "")
    documented = {entry.arg_name: entry.description for entry in docstring.params}
    for name, child in schema["properties"].items():
        child.pop("title", None)
        notes = [note for note in getattr(hints.get(name), "__metadata__", ()) if isinstance(note, str)]
        if text := next(iter(notes), documented.get(name)):
            child.setdefault("description", text)
    description = getattr(inner, "__toollint_description__", (docstring.description or "").strip() or None)
    return ToolSpec(getattr(inner, "__toollint_name__", inner.__name__), description, schema)


def _default(parameter: inspect.Parameter) -> Any:
    return ... if parameter.default is parameter.empty else parameter.default
