"""Real classes for the package's models, TypedDicts, dataclasses, named tuples, enums and plain classes."""

from __future__ import annotations

import ast
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import pydantic
from pydantic.fields import FieldInfo

from toollint.scanner.definition.schema import UnprovedError, allowlist, constants, declarations, work_limits
from toollint.scanner.definition.schema.declarations import name_of
from toollint.scanner.definition.schema.standins import Forward, forward
from toollint.scanner.evaluator.definitions import annotation_scope, is_class_variable
from toollint.scanner.evaluator.values import (
    MISSING,
    Call,
    Class,
    External,
    Function,
    Keywords,
    Member,
    Site,
    Value,
    as_unknown,
    force,
    origin,
)

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder

_SCHEMA_SETTINGS = frozenset(
    {
        *("title", "model_title_generator", "field_title_generator", "alias_generator", "use_attribute_docstrings"),
        *("extra", "populate_by_name", "validate_by_name", "validate_by_alias", "serialize_by_alias"),
        *("json_schema_extra", "json_schema_mode_override", "json_schema_serialization_defaults_required"),
        *("ser_json_bytes", "ser_json_inf_nan", "ser_json_temporal", "ser_json_timedelta", "val_json_bytes"),
        *("str_min_length", "str_max_length", "arbitrary_types_allowed", "regex_engine", "use_enum_values"),
    }
)
_DATACLASSES = ("dataclasses.dataclass", "pydantic.dataclasses.dataclass")
_IDLE_DECORATORS = ("typing.final", "typing.runtime_checkable", "functools.total_ordering", "enum.unique")


class Classes:
    """Builds each named type once. One that is met again while it is being built gets a `Forward`."""

    def __init__(self, builder: TypeBuilder) -> None:
        self._builder = builder
        self._built: dict[Value, Any] = {}
        self._failed: dict[Value, UnprovedError] = {}
        self._copies: dict[Any, int] = {}
        self._open: set[Value] = set()
        self._forwards: dict[Value, type[Forward]] = {}

    def get(self, cls: Class) -> Any:
        if cls not in self._open and any(base in self._open for base in cls.own_lineage[1:]):
            # A base that is still being built refers to this class, which must wait until that base is done.
            return self._forwards.setdefault(cls, forward(cls.name, cls.scope.module.name))
        return self.once(cls, cls.name, cls.site, lambda: _build(self._builder, cls))

    def once(self, key: Value, name: str, site: Site, build: Callable[[], Any]) -> Any:
        if key in self._built:
            return self._built[key]
        if key in self._failed:
            raise UnprovedError(self._failed[key].reason, self._failed[key].site)
        if key in self._open:
            return self._forwards.setdefault(key, forward(name, site.module.name))
        earlier, waiting = len(self._built), set(self._forwards)
        try:
            self._open.add(key)
            try:
                with self._builder.nested(site):
                    self._built[key] = self._bounded(build(), name, site)
            finally:
                self._open.discard(key)
            self._settle(key)
        except UnprovedError as error:
            # Discard the types built meanwhile, since they may refer to the one that failed.
            self._built = dict(list(self._built.items())[:earlier])
            self._forwards = {each: stand_in for each, stand_in in self._forwards.items() if each in waiting}
            if not self._open:
                self._failed[key] = error
            raise
        return self._built[key]

    def _bounded(self, real: Any, name: str, site: Site) -> Any:
        if getattr(real, "__parameters__", None):
            self._copies[real] = work_limits.copies_of_arguments(real, self._copies)
            if self._copies[real] > work_limits.MAX_COPIES:
                raise UnprovedError(
                    f"`{name}` repeats its type arguments more than {work_limits.MAX_COPIES:,} times", site
                )
        return real

    def _settle(self, key: Value) -> None:
        if key in self._forwards:
            self._forwards.pop(key).target = self._built[key]
        for each in list(self._forwards):
            if isinstance(each, Class) and each in self._forwards and key in each.own_lineage:
                self.get(each)


def _build(builder: TypeBuilder, cls: Class) -> Any:
    declarations.check_class(cls, builder.externals)
    namespace = {
        "__module__": cls.scope.module.name,
        "__qualname__": cls.qualname,
        "__doc__": builder.default(cls.attrs.get("__doc__"), cls.site),
    }
    if cls.is_enum:
        return _enum(builder, cls, namespace)
    bases = tuple(_base(builder, base, cls) for base in cls.bases)
    is_model = any(isinstance(base, type) and issubclass(base, pydantic.BaseModel) for base in bases)
    is_typed_dict = "typing.TypedDict" in cls.external_bases
    settings = _settings(cls)
    has_docstrings = next(
        (each[key] for each in map(_settings, cls.own_lineage) if (key := "use_attribute_docstrings") in each), False
    )
    docstrings = declarations.attribute_docstrings(cls) if builder.default(has_docstrings, cls.site) else {}
    keeps_private = is_typed_dict or any(name_of(each) in _DATACLASSES for each in cls.decorators)
    namespace |= _fields(builder, cls, docstrings, keeps_private) | _methods(builder, cls)
    options = {}
    if is_model or "model_config" in cls.attrs:
        namespace["model_config"] = configuration(builder, settings, cls.site)
    elif is_typed_dict:
        options = {
            key: builder.type(each, cls.scope, cls.site) if key == "extra_items" else builder.data(each, cls.site)
            for key, each in cls.keywords.items()
        }
    real: Any = types.new_class(cls.name, bases, options, lambda body: body.update(namespace))
    if settings and not is_model:
        real.__pydantic_config__ = configuration(builder, settings, cls.site)
    for decorator in cls.decorators:
        real = _decorate(builder, real, decorator, cls)
    return real


def _base(builder: TypeBuilder, base: Value, cls: Class) -> Any:
    if isinstance(parent := origin(base), Class) and issubclass(builder.classes.get(parent), Forward):
        raise UnprovedError(f"`{cls.name}` is needed before its base `{parent.name}` is complete", cls.site)
    return builder.type(base, cls.scope, cls.site)


def _enum(builder: TypeBuilder, cls: Class, namespace: dict[str, Any]) -> Any:
    is_decorated = any(name_of(each) not in _IDLE_DECORATORS for each in cls.decorators)
    if (
        is_decorated
        or cls.defines("__new__")
        or isinstance(cls.find("value"), Function)
        or "._value_ =" in ast.unparse(cls.node)
    ):
        raise UnprovedError(f"`{cls.name}` makes its own values", cls.site)
    members = {
        name: builder.default(each.value.value if isinstance(each.value, Member) else each.value, cls.site)
        for name, each in cls.attrs.items()
        if isinstance(each, Member)
    }

    def fill(body: dict[str, Any]) -> None:
        for name, value in (namespace | members).items():
            body[name] = value

    bases = tuple(builder.type(External(name), cls.scope, cls.site) for name in cls.external_bases)
    return types.new_class(cls.name, bases, None, fill)


def _fields(builder: TypeBuilder, cls: Class, docstrings: dict[str, str], keeps_private: bool) -> dict[str, Any]:
    scope = annotation_scope(cls)
    annotations: dict[str, Any] = {}
    defaults = {}
    for name, statement in cls.annotations.items():
        if name.startswith("__pydantic_config") or name == "model_config":
            continue
        if name.startswith("_") and not keeps_private and name != "__pydantic_extra__":
            continue
        if is_class_variable(statement):
            annotations[name] = ClassVar[Any]
            continue
        site = Site(statement.annotation, scope.module)
        if statement not in cls.node.body:
            raise UnprovedError(f"`{cls.name}` has the field `{name}` only under a condition", site)
        real = builder.type(cls.field_types[name], scope, site)
        if name in docstrings and FieldInfo.from_annotation(real).description is None:
            real = Annotated[real, pydantic.Field(description=docstrings[name])]
        annotations[name] = real
        if name in cls.attrs:
            defaults[name] = builder.default(cls.attrs[name], Site(statement.value or statement, scope.module))
    return {"__annotations__": annotations, **defaults}


def _methods(builder: TypeBuilder, cls: Class) -> dict[str, Any]:
    """Return do-nothing versions of the validators and computed fields that affect a schema."""
    methods: dict[str, Any] = {}
    for name, decorator, method in declarations.decorated_methods(cls):
        options = declarations.keywords(decorator.kwargs) if isinstance(decorator, Call) else {}
        if name == "pydantic.field_validator" and isinstance(decorator, Call):
            mode = builder.data(options.get("mode", "after"), method.site)
            if given := constants.input_type(builder, decorator, mode == "plain", cls.scope):
                fields = builder.data(decorator.args, method.site)
                validator: Any = pydantic.field_validator(*fields, mode=mode, check_fields=False, **given)
                methods[str(method.attrs["__name__"])] = validator(
                    staticmethod(constants.idle_validator(mode == "wrap"))
                )
        elif builder.outputs and name in ("pydantic.field_serializer", "pydantic.model_serializer"):
            raise UnprovedError(f"`{method.qualname}` decides the output's form at run time", method.site)
        elif builder.outputs and name == "pydantic.computed_field":
            methods[str(method.attrs["__name__"])] = _computed_field(builder, cls, method, options)
    return methods


def _computed_field(builder: TypeBuilder, cls: Class, method: Function, options: Keywords) -> Any:
    scope, site = annotation_scope(cls), method.site
    returns = options.pop("return_type", MISSING)
    if returns is MISSING:
        if isinstance(method.node, ast.Lambda) or not method.node.returns:
            raise UnprovedError(f"`{method.qualname}` has no return annotation", site)
        returns = builder.evaluate(method.node.returns, scope)

    def getter(self: object) -> None: ...

    getter.__doc__ = builder.default(method.attrs["__doc__"], site)
    real = {key: constants.setting(builder, each, site) for key, each in options.items()}
    return pydantic.computed_field(return_type=builder.type(returns, scope, site), **real)(property(getter))


def _settings(cls: Class) -> Keywords:
    """Return the Pydantic configuration that a class itself states, in any of the ways there are."""
    sources = [cls.attrs.get("model_config"), cls.attrs.get("__pydantic_config__"), cls.attrs.get("Config")]
    for decorator in cls.decorators:
        if isinstance(decorator, Call) and name_of(decorator) in ("pydantic.with_config", *_DATACLASSES):
            sources += [*decorator.args, decorator.kwargs.get("config")]
            sources += [decorator.kwargs] if name_of(decorator) == "pydantic.with_config" else []
    if "typing.TypedDict" not in cls.external_bases:
        sources.append(cls.keywords)
    if "Config" in cls.annotations:
        del sources[2]
    return {key: value for source in sources for key, value in stated_settings(source, cls.site).items()}


def stated_settings(source: Value, site: Site) -> Keywords:
    source = force(source)
    if isinstance(source, Class):
        declarations.check_class(source, ())
        source = {key: value for base in reversed(source.own_lineage) for key, value in base.attrs.items()}
    if not isinstance(source, dict | None):
        raise UnprovedError.of(as_unknown(source, site))
    return {key: value for key, value in declarations.keywords(source or {}).items() if key in _SCHEMA_SETTINGS}


def configuration(builder: TypeBuilder, settings: Keywords, site: Site) -> Any:
    real = {
        key: (constants.schema_extra if key == "json_schema_extra" else constants.setting)(builder, value, site)
        for key, value in settings.items()
    }
    # Pydantic would look for docstrings in source files, and build validators that nobody uses.
    return real | {"use_attribute_docstrings": False, "defer_build": True}


def _decorate(builder: TypeBuilder, real: Any, decorator: Value, cls: Class) -> Any:
    name = name_of(decorator)
    given = declarations.keywords(decorator.kwargs) if isinstance(decorator, Call) else {}
    if name in _DATACLASSES:
        options = {"kw_only": builder.data(given.get("kw_only", False), cls.site)}
        if name.startswith("pydantic."):
            options["config"] = configuration(builder, _settings(cls), cls.site)
            if "__pydantic_config__" in vars(real):
                del real.__pydantic_config__
        return allowlist.load(name)(real, **options)
    if name == "typing.deprecated":
        real.__deprecated__ = "deprecated"
    elif name != "pydantic.with_config" and name not in _IDLE_DECORATORS:
        raise UnprovedError(f"`{cls.name}` is decorated with `{name or '...'}`, which may change its fields", cls.site)
    return real
