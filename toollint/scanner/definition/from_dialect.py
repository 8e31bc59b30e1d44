"""Work out what a framework sends for a function, by following the framework's `Dialect`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from inspect import Parameter as Kinds
from typing import TYPE_CHECKING, Annotated, Any

from toollint.core.catalog import Authoring, LostText
from toollint.core.findings import Place
from toollint.scanner.definition import lost_text
from toollint.scanner.definition.annotation_faults import check_names, check_python
from toollint.scanner.definition.annotations import Annotation, field_annotations, is_one_of
from toollint.scanner.definition.arguments import RealParameter, object_schema, pydantic_errors
from toollint.scanner.definition.dialect import Dialect, Variadic
from toollint.scanner.definition.docstrings import Docstring, read_docstring
from toollint.scanner.definition.record import Definition, Json, ToolRequest
from toollint.scanner.definition.schema import RefusedError, UnprovedError, plain_parameters
from toollint.scanner.definition.schema.transforms import drop_properties, inline_root, without
from toollint.scanner.evaluator.signature import Parameter, Signature
from toollint.scanner.evaluator.type_parameters import quotes_own_parameter
from toollint.scanner.evaluator.values import (
    MISSING,
    Class,
    External,
    Function,
    Gap,
    Unknown,
    Value,
    as_unknown,
    force,
    origin,
)

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder

_LAX = "Give each object fixed keys, as a model does, or turn off `strict_mode` or `strict_json_schema`."
_NO_DOCSTRING = Docstring(None, {})


def option(request: ToolRequest, *names: str) -> Value:
    """Return the first of these options that is given and not None. Raise if unknown `**` arguments may hold it."""
    for name in names:
        if (value := force(request.options.get(name))) is not None:
            return value
    keys: list[object] = list(request.options)
    if gap := next((key for key in keys if isinstance(key, Gap)), None):
        raise UnprovedError.of(gap)
    return None


def data_option(request: ToolRequest, *names: str) -> Any:
    """Return an option as JSON data."""
    value = option(request, *names)
    return value if isinstance(value, str) else as_data(request, value)


def as_data(request: ToolRequest, value: Value) -> Any:
    try:
        return plain_parameters.json_copy(value)  # Spares the loading of Pydantic.
    except TypeError:
        return request.types().data(value, request.site)


def text_option(request: ToolRequest, *names: str) -> str | None:
    text = data_option(request, *names)
    if text is not None and not isinstance(text, str):
        raise UnprovedError(f"its `{names[0]}` is not a string", request.site)
    return text


def define_function(request: ToolRequest, dialect: Dialect) -> Definition:
    """Return the description and input schema, from the signature or from the dialect's `schema_option`."""
    return _Definer(request, dialect).define()


@dataclass(eq=False, repr=False)
class _Definer:
    request: ToolRequest
    dialect: Dialect
    description: str | None = None
    parsed: Docstring | Unknown = field(default_factory=lambda: _NO_DOCSTRING)
    """The docstring as the framework reads it."""
    written: Docstring = field(default_factory=lambda: _NO_DOCSTRING)
    """The docstring as toollint's own lenient parser reads it, to find text that the framework loses."""
    places: dict[str, Place] = field(default_factory=dict)
    type_texts: dict[str, str] = field(default_factory=dict)
    losses: list[LostText] = field(default_factory=list)
    variadics: list[str] = field(default_factory=list)
    fillers: set[str] = field(default_factory=set)
    nullable: set[str] = field(default_factory=set)

    @property
    def types(self) -> TypeBuilder:
        options: dict[str, Any] = {"externals": self.dialect.externals} if self.dialect.externals else {}
        return self.request.types(strings_describe=self.dialect.strings == "anywhere", **options)

    def define(self) -> Definition:
        request, dialect, signature = self.request, self.dialect, self.request.signature
        if signature and dialect.evaluates_annotations:
            self.check_signature(signature)
        self.read_description()
        given = option(request, dialect.schema_option) if dialect.schema_option else None
        if given is not None:
            schema = self.given_schema(given)
        elif signature:
            schema = self.signature_schema(signature)
        else:
            raise UnprovedError("it has neither a function nor a schema", request.site)
        declared = schema
        try:
            for transform in dialect.finish:
                schema = transform(schema)
        except ValueError as error:
            raise RefusedError(dialect.raises, str(error), _LAX, request.site) from error
        names = {each.name for each in signature.parameters} if signature else set()
        names |= set(schema.get("properties", ()))
        is_open = signature is not None and any(each.kind is Kinds.VAR_KEYWORD for each in signature.parameters)
        authoring = Authoring(
            dialect.framework,
            dialect.description_remedy,
            dialect.parameter_remedy,
            type_texts=self.type_texts,
            lost=tuple(self.losses),
            stray_entries=tuple(n for n in self.written.parameters if n.lstrip("*") not in names and not is_open),
            variadics=tuple(self.variadics),
            filler_parameters=frozenset(self.fillers),
            declared_schema=declared,
            text_sources=dialect.sources,
            signature_parameters=frozenset(self.places if given is None else ()),
            nullable_parameters=frozenset(self.nullable),
            is_deprecated=signature is not None and lost_text.is_deprecated(signature),
        )
        return Definition(self.description, schema, authoring, self.places)

    def check_signature(self, signature: Signature) -> None:
        """Look for refusals first, so that a part which is unknown cannot hide one."""
        request, (node, module) = self.request, signature.function.site
        # fastmcp's own `@tool` only marks the function, for a server to read later.
        is_at_once = request.site.node in getattr(node, "decorator_list", ()) and "." in request.site.code
        line = request.site.place.line if is_at_once and signature.scope is module.scope else None
        written = [getattr(each.site.node, "annotation", None) for each in signature.parameters]
        for each in filter(None, () if signature.rewriters else [*written, getattr(node, "returns", None)]):
            if not quotes_own_parameter(signature.function.site, each):
                check_names(module, each, line=line)
        for _, annotation in list(self.visible(signature)):
            check_python(annotation, request.python, set())

    def read_description(self) -> None:
        request, dialect, signature = self.request, self.dialect, self.request.signature
        explicit = text_option(request, "description")
        is_explicit = bool(explicit) or (explicit is not None and dialect.keeps_empty_description)
        doc = self.docstring(signature) if signature else None
        if isinstance(doc, str):
            self.written = read_docstring(doc)
            try:
                self.parsed = self.written if dialect.read_docstring is read_docstring else dialect.read_docstring(doc)
            except ValueError as error:
                raised = type(error.__cause__ or error).__name__
                raise RefusedError(raised, str(error), "Correct the docstring.", request.site) from error
        elif doc is not None:
            self.parsed = as_unknown(doc, request.site)
        if is_explicit or not dialect.docstring_describes:
            self.description = explicit
        else:
            self.description = self.known_docstring().description or None
        if dialect.needs_description and not self.description and doc is None:
            raise RefusedError("ValueError", "the function has no docstring", dialect.description_remedy, request.site)
        if signature and dialect.docstring_describes:
            self.losses += lost_text.in_description(signature, self.written, self.description, is_explicit=is_explicit)

    def docstring(self, signature: Signature) -> Value:
        owner = signature.function.scope.owner
        if signature.doc is None and self.dialect.inherits_docstring and isinstance(owner, Class):
            name = getattr(signature.function.node, "name", "")
            methods = (each.attrs.get(name) for each in owner.own_lineage)
            docs = (each.attrs.get("__doc__") for each in methods if isinstance(each, Function))
            return next((doc for doc in docs if doc is not None), None)
        return signature.doc

    def known_docstring(self) -> Docstring:
        if isinstance(self.parsed, Unknown):
            raise UnprovedError.of(self.parsed)
        return self.parsed

    def given_schema(self, given: Value) -> Json:
        request, dialect, hidden = self.request, self.dialect, set(self.request.hidden)
        if not isinstance(origin(given), Class | External) and not is_one_of(given, ("pydantic.create_model",)):
            schema = as_data(request, given)
            if not isinstance(schema, dict) or not isinstance(schema.get("properties", {}), dict):
                raise UnprovedError(f"its `{dialect.schema_option}` is not the schema of an object", request.site)
            return drop_properties(schema, hidden)
        from pydantic import TypeAdapter
        from pydantic.json_schema import GenerateJsonSchema

        scope = request.site.module.scope
        model = self.types.type(given, scope, request.site)
        with pydantic_errors(request.site):
            generator = dialect.generator() if dialect.generator else GenerateJsonSchema
            model = dialect.adjust_model(model) if dialect.adjust_model else model
            schema = inline_root(TypeAdapter(model).json_schema(schema_generator=generator))
        self.places.update(self.types.field_places(given, scope, request.site))
        fields = field_annotations(request.machine, given) if isinstance(given, Class) else {}
        hidden |= {name for name, each in fields.items() if dialect.injected.hides(name, each, MISSING)}
        schema = drop_properties(schema, hidden)
        if isinstance(given, Class):
            annotation = Annotation.read(request.machine, given, scope, request.site)
            self.losses += lost_text.in_models("", annotation, {**schema.get("$defs", {}), given.name: schema}, set())
            self.nullable.update(lost_text.nullable_paths("", annotation, set()))
        return schema

    def signature_schema(self, signature: Signature) -> Json:
        request, dialect = self.request, self.dialect
        shown, extra = [], False if dialect.is_closed else None
        for parameter, annotation in self.visible(signature):
            if self.variadic_policy(parameter) == "open":
                extra = self.extra_properties(parameter, signature)
            else:
                shown.append((parameter, annotation, self.argument(parameter, signature)))
        with pydantic_errors(request.site, is_real=dialect.evaluates_annotations):
            schema = self.object_schema([argument for _, _, argument in shown])
        for parameter, annotation, argument in shown:
            key = argument.key
            if key in schema["properties"]:
                schema["properties"][key] = self.describe(schema["properties"][key], parameter, annotation, key)
                self.note_source(parameter, key)
                self.nullable.update(lost_text.nullable_paths(key, annotation, set()))
                if "$defs" in schema:
                    nested = self.types.field_places(parameter.annotation, signature.scope, parameter.site)
                    self.places.update({f"{key}.{path}": place for path, place in nested.items()})
                    self.losses += lost_text.in_models(key, annotation, schema["$defs"], set())
        if extra is not None:
            schema["additionalProperties"] = extra
        if dialect.root_title:
            function = signature.name if isinstance(signature.name, str) else request.name
            schema["title"] = dialect.root_title.format(function=function, name=request.name)
        return dict(sorted(schema.items()))

    def object_schema(self, arguments: list[RealParameter]) -> Json:
        return object_schema(arguments, self.dialect.mode, self.dialect.generator() if self.dialect.generator else None)

    def variadic_policy(self, parameter: Parameter) -> Variadic | None:
        if not parameter.is_variadic:
            return None
        return self.dialect.args if parameter.kind is Kinds.VAR_POSITIONAL else self.dialect.kwargs

    def visible(self, signature: Signature) -> Iterator[tuple[Parameter, Annotation]]:
        request, dialect = self.request, self.dialect
        for index, parameter in enumerate(signature.parameters[signature.has_receiver and dialect.drops_receiver :]):
            name, policy = parameter.name, self.variadic_policy(parameter)
            if name in request.hidden or policy == "drop":
                continue
            annotation = Annotation.read(request.machine, parameter.annotation, signature.scope, parameter.site)
            is_injected = dialect.injected.hides(name, annotation, parameter.default)
            is_positional, must_lead = (
                parameter.kind is Kinds.POSITIONAL_ONLY,
                is_injected and dialect.injected.must_lead,
            )
            for is_refused, cause, remedy in (
                (policy == "raise", "is variadic", "Give each argument a parameter of its own."),
                (dialect.refuses_underscore and name[0] == "_", "starts with an underscore", "Rename it."),
                (dialect.refuses_positional_only and is_positional, "is positional-only", "Remove the `/`."),
                (
                    must_lead and index > 0,
                    "is a context that does not come first",
                    "Take one context, before the rest.",
                ),
            ):
                if is_refused and not dialect.raises:
                    raise UnprovedError(f"the parameter `{name}` {cause}", parameter.site)
                if is_refused:
                    raise RefusedError(dialect.raises, f"the parameter `{name}` {cause}", remedy, parameter.site)
            if not is_injected and dialect.reserved and re.fullmatch(dialect.reserved, name):
                raise RefusedError("Pydantic's error", f"no field can be named `{name}`", "Rename it.", parameter.site)
            if not is_injected:
                yield parameter, annotation

    def argument(self, parameter: Parameter, signature: Signature) -> RealParameter:
        dialect, default = self.dialect, parameter.default
        real: Any = Any
        if parameter.annotation is not MISSING:
            real = plain_parameters.real_type(parameter.annotation) or self.types.type(
                parameter.annotation, signature.scope, parameter.site
            )
        elif isinstance(dialect.untyped, dict):
            from pydantic import WithJsonSchema

            untyped = {key: parameter.name if value == "{name}" else value for key, value in dialect.untyped.items()}
            real = Annotated[Any, WithJsonSchema(untyped)]
        if default is not MISSING and not plain_parameters.is_scalar(default):
            default = self.types.default(default, parameter.site)
        if self.variadic_policy(parameter) == "collection":
            from pydantic import Field

            container: Any = list if parameter.kind is Kinds.VAR_POSITIONAL else dict
            real, default = container[real if container is list else (str, real)], Field(default_factory=container)
        argument = RealParameter(parameter.name, real, default)
        return dialect.adjust(argument) if dialect.adjust else argument

    def extra_properties(self, parameter: Parameter, signature: Signature) -> Any:
        """Return the schema of the values of `**kwargs`, or True where that would need definitions."""
        argument = self.argument(parameter, signature)
        with pydantic_errors(parameter.site):
            schema = self.object_schema([argument])
        return ("$defs" not in schema and without(schema["properties"].get(argument.key, {}), "title")) or True

    def describe(self, schema: Json, parameter: Parameter, annotation: Annotation, key: str) -> Json:
        dialect, name = self.dialect, parameter.name
        text = None
        for source in dialect.sources:
            if source == "field":
                text = schema.get("description")
            elif source == "string":
                text = self.bare_string(annotation)
            else:
                text = self.known_docstring().parameters.get(name)
            if text is not None:
                break
        if text is not None:
            return (
                schema if text == schema.get("description") else dict(sorted({**schema, "description": text}.items()))
            )
        bare = without(schema, "description")
        if not lost_text.is_described(bare):
            loss = (
                (lost_text.in_field(key, dialect) if schema.get("description") else None)
                or lost_text.in_string(key, annotation, dialect)
                or lost_text.in_entry(key, self.written.parameters.get(name), self.description, dialect)
            )
            self.losses += [loss] if loss else []
        if dialect.filler is None:
            return bare
        self.fillers.add(key)
        return {**bare, "description": dialect.filler.format(name=name)}

    def bare_string(self, annotation: Annotation) -> str | None:
        if not annotation.metadata and not annotation.is_union:
            return None
        policy, strings = self.dialect.strings, annotation.strings
        if policy == "anywhere":
            strings = strings or [text for member in annotation.members() for text in member.strings]
        if policy == "alone" and len(annotation.metadata) > 1:
            return None
        if not strings and (unknown := next((m for m in annotation.metadata if isinstance(m, Unknown)), None)):
            raise UnprovedError.of(unknown)
        return strings[-1 if policy == "last" else 0] if strings else None

    def note_source(self, parameter: Parameter, key: str) -> None:
        self.places[key] = parameter.site.place
        if parameter.text:
            self.type_texts[key] = parameter.text
        if parameter.is_variadic:
            self.variadics.append(key)
