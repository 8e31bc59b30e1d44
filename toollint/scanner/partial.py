"""What the scan still knows of a tool that it cannot prove: define it again, with the unknown parts replaced."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from toollint.core.catalog import Authoring, Proved
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.record import Definition, FromFunction, Json, ToolRequest, Way
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.signature import Parameter, Signature
from toollint.scanner.evaluator.values import MISSING, Call, External, Gap, Subscript, Value, force
from toollint.scanner.registration.drafts import Draft

_ANY = External("typing.Any")
_SOME_TEXT = "Unknown."
"""Takes the place of an unknown description, since some frameworks refuse a tool that has none."""
_BESIDE_THE_INPUT = frozenset({"name", "title", "annotations", "icons", "meta", "tags", "output_schema"})
_FAILURES = (UnprovedError, ExhaustedError, RecursionError)
_MAX_PARAMETERS = 200


class PartialDefinition(NamedTuple):
    definition: Definition
    proved: Proved


def define_partly(draft: Draft, request: ToolRequest) -> PartialDefinition:
    """Return as much of a tool's definition as the source settles. At the least, that is where its parameters are."""
    with suppress(*_FAILURES), request.machine.afresh():
        lacks_function = isinstance(draft.way, FromFunction) and request.signature is None
    if draft.way and not lacks_function and (found := _Trials(draft.way, request).run()):
        return found
    parameters = draft.signature.parameters[draft.signature.has_receiver :] if draft.signature else ()
    authoring = Authoring(
        draft.framework.name,
        Dialect.description_remedy,
        Dialect.parameter_remedy,
        type_texts={each.name: each.text for each in parameters if each.text},
    )
    places = {each.name: each.site.place for each in parameters}
    given = request.options.get("description")
    # Without the framework's own definition, nothing shows whether it would add to this text.
    sent = given if isinstance(given, str) and given and draft.framework.name in ("mcp", "fastmcp") else None
    return PartialDefinition(Definition(sent, {"type": "object"}, authoring, places), Proved())


class _Trials:
    """Only a framework's `define` knows what it can work out, so each part is tried on it."""

    def __init__(self, way: Way, request: ToolRequest) -> None:
        self._way, self._request = way, request
        self._unknown_types: set[str] = set()
        self._unknown_defaults: set[str] = set()
        self._knows_names = self._knows_required = self._knows_description = True

    def run(self) -> PartialDefinition | None:
        request = self._with_known_options()
        definition = self._attempt(request)
        if definition is None and request.signature and len(request.signature.parameters) <= _MAX_PARAMETERS:
            parameters = tuple(self._known(each, request, request.signature) for each in request.signature.parameters)
            definition = self._attempt(request._replace(signature=request.signature._replace(parameters=parameters)))
        return self._result(definition) if definition else None

    def _attempt(self, request: ToolRequest) -> Definition | None:
        try:
            with request.machine.afresh():
                definition = self._way.define(request)
        except _FAILURES:
            return None
        try:
            json.dumps(definition.input_schema, allow_nan=False)
        except (TypeError, ValueError):
            return None
        return definition

    def _data(self, value: Value) -> object:
        try:
            return self._request.types().data(value, self._request.site)
        except UnprovedError:
            return MISSING

    def _with_known_options(self) -> ToolRequest:
        request, signature = self._request, self._request.signature
        keys: list[object] = list(request.options)
        options = {key: request.options[key] for key in keys if isinstance(key, str) and key not in _BESIDE_THE_INPUT}
        options["name"] = request.name
        given = force(options.pop("description", None))
        text = given if given is None or isinstance(given, str) else self._data(given)
        if any(isinstance(key, Gap) for key in keys):  # Unknown `**` arguments may hold a description or a schema.
            self._knows_names, self._knows_description = False, bool(text)
        if signature and not isinstance(signature.doc, str | None):
            signature = signature._replace(doc=_SOME_TEXT)
            self._knows_description &= bool(text)
        if signature and not isinstance(signature.name, str):
            signature = signature._replace(name=request.name)
        if isinstance(text, str):
            options["description"] = text
        elif text is not None:
            self._knows_description = False
            if not (signature and signature.doc and isinstance(self._way, FromFunction)):
                options["description"] = _SOME_TEXT
        for key, value in options.items():
            if isinstance(value, dict) and isinstance(value.get("properties"), dict):
                options[key] = self._known_schema(value)
        return request._replace(options=options, signature=signature)

    def _known_schema(self, written: dict[Value, Value]) -> Json:
        """Return a schema that is written as a dict, without what is only known at run time."""
        schema: Json = {}
        for key, value in written.items():
            if key == "properties" and isinstance(value, dict):
                schema["properties"] = self._known_properties(value)
            elif isinstance(key, str) and (data := self._data(value)) is not MISSING:
                schema[key] = data
            elif key == "required":
                self._knows_required = False
            elif key not in ("description", "title"):
                self._knows_names = False
        return schema

    def _known_properties(self, written: dict[Value, Value]) -> Json:
        properties: Json = {}
        for name, value in written.items():
            if not isinstance(name, str) or isinstance(value, Gap):
                self._knows_names = False
                continue
            if isinstance(value, dict) and not isinstance(value.get("description", ""), str):
                value = {key: each for key, each in value.items() if key != "description"}
            if (data := self._data(value)) is MISSING:
                self._unknown_types.add(name)
                self._unknown_defaults.add(name)
            properties[name] = {} if data is MISSING else data
        return properties

    def _known(self, parameter: Parameter, request: ToolRequest, signature: Signature) -> Parameter:
        """Return the parameter with as little replaced as lets the framework define it."""
        receiver = signature.parameters[: signature.has_receiver]
        if any(parameter is each for each in receiver):
            return parameter
        for trial, has_type, has_default in _simpler(parameter):
            alone = signature._replace(parameters=(*receiver, trial))
            if definition := self._attempt(request._replace(signature=alone)):
                keys = set(definition.input_schema.get("properties", ()))
                self._unknown_types |= set() if has_type else keys
                self._unknown_defaults |= set() if has_default else keys
                if isinstance(parameter.default, Call) and not has_default:
                    self._knows_names &= not any("alias" in str(key) for key in parameter.default.kwargs)
                    self._knows_required &= not parameter.default.name.endswith("Field")
                return trial
        return parameter

    def _result(self, definition: Definition) -> PartialDefinition:
        authoring, properties = definition.authoring, definition.input_schema.get("properties", {})
        # Pydantic AI spreads a lone model's fields into the parameters, and the unknown type may be a model.
        if authoring.framework == "pydantic-ai" and len(properties) == 1 and self._unknown_types:
            self._knows_names = False
            self._knows_description &= definition.description is not None
        # A description that the framework makes up may quote the parts that were replaced.
        is_described = self._knows_description and authoring.own_description is None
        if not self._knows_description:
            lost = tuple(each for each in authoring.lost if each.parameter)
            authoring = replace(authoring, lost=lost, own_description=None)
        names = frozenset(properties if self._knows_names else ())
        proved = Proved(
            names=self._knows_names,
            required=names if self._knows_required else frozenset(),
            types=names - self._unknown_types,
            defaults=names - self._unknown_defaults,
        )
        description = definition.description if is_described else None
        return PartialDefinition(
            Definition(description, definition.input_schema, authoring, definition.parameter_places), proved
        )


def _simpler(parameter: Parameter) -> Iterator[tuple[Parameter, bool, bool]]:
    """Yield ever simpler forms of a parameter, each with whether it keeps the type and the default."""
    yield parameter, True, True
    annotation, default = force(parameter.annotation), _undescribed(parameter.default)
    annotations = [(annotation, True), (_ANY, False)]
    if isinstance(annotation, Subscript) and annotation.base == External("typing.Annotated"):
        inner, *metadata = map(_undescribed, annotation.args)
        annotations[:1] = [
            (replace(annotation, args=(inner, *metadata)), True),
            (replace(annotation, args=(_ANY, *metadata)), False),
        ]
    for each, has_type in annotations:
        yield parameter._replace(annotation=each, default=default), has_type, True
        if default is not MISSING:
            # A `Field(...)` that is dropped may have constrained the type too.
            is_field = isinstance(default, Call) and default.name.endswith("Field")
            yield parameter._replace(annotation=each, default=None), has_type and not is_field, False


def _undescribed(value: Value) -> Value:
    """Return a call such as `Field(...)` with some text in place of an unknown description."""
    if isinstance(value, Call) and not isinstance(value.kwargs.get("description"), str | None):
        return replace(value, kwargs=value.kwargs | {"description": _SOME_TEXT})
    return value
