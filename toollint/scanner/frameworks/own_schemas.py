"""Shared by the frameworks that write a schema themselves, without Pydantic."""

from dataclasses import replace
from inspect import Parameter as Kinds

from toollint.core.catalog import Authoring, LostText
from toollint.scanner.definition import lost_text
from toollint.scanner.definition.annotations import Annotation, is_one_of
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import read_docstring
from toollint.scanner.definition.from_dialect import define_function
from toollint.scanner.definition.record import Definition, Json, ToolRequest
from toollint.scanner.evaluator.signature import Parameter
from toollint.scanner.evaluator.values import Call


def with_own_schema(request: ToolRequest, dialect: Dialect, schema: Json) -> Definition:
    """Add to a function's finished schema its description, its places, and the text that did not arrive."""
    signature = request.signature
    assert signature
    definition = define_function(request._replace(signature=signature._replace(parameters=())), dialect)
    entries = read_docstring(signature.doc).parameters if isinstance(signature.doc, str) else {}
    shown = [each for each in signature.parameters if each.name in schema["properties"]]
    losses = [
        _loss(request, dialect, each)
        or lost_text.in_entry(each.name, entries.get(each.name), definition.description, dialect)
        for each in shown
        if not lost_text.is_described(schema["properties"][each.name])
    ]
    names = {each.name for each in signature.parameters}
    is_open = any(each.kind is Kinds.VAR_KEYWORD for each in signature.parameters)
    authoring: Authoring = replace(
        definition.authoring,
        type_texts={each.name: each.text for each in shown if each.text},
        lost=(*definition.authoring.lost, *filter(None, losses)),
        stray_entries=tuple(name for name in entries if name not in names and not is_open),
        variadics=tuple(each.name for each in shown if each.is_variadic),
    )
    return Definition(definition.description, schema, authoring, {each.name: each.site.place for each in shown})


def _loss(request: ToolRequest, dialect: Dialect, parameter: Parameter) -> LostText | None:
    assert request.signature
    annotation = Annotation.read(request.machine, parameter.annotation, request.signature.scope, parameter.site)
    for each in (*annotation.metadata, parameter.default):
        if isinstance(each, Call) and is_one_of(each, ("pydantic.Field",)) and each.kwargs.get("description"):
            return lost_text.in_field(parameter.name, dialect)
    return lost_text.in_string(parameter.name, annotation, dialect)
