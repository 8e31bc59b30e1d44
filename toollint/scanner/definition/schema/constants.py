"""Real values: defaults, `Field(...)` calls and the markers in `Annotated`."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import PurePosixPath
from types import NoneType
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

from toollint.scanner.definition.schema import UnprovedError, allowlist, declarations, work_limits
from toollint.scanner.evaluator.attributes import may_be_converted
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.plain_data import MAX_BITS, leaves, too_large
from toollint.scanner.evaluator.values import (
    MISSING,
    SCALARS,
    TOO_LONG,
    Bound,
    Call,
    Class,
    External,
    Function,
    Instance,
    Member,
    Scope,
    Site,
    Subscript,
    Value,
    as_unknown,
    force,
)

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder

_IDLE_KEYWORDS = frozenset({"repr", "frozen", "validate_default", "fail_fast", "hash", "compare"})
"""Keywords of `Field` and `dataclasses.field` that never show in a schema."""
_EMPTY_FACTORIES = {External(f"builtins.{each.__name__}"): each for each in (dict, list, set, str, tuple)}
_TEXT_METHODS = {External(f"builtins.str.{each.__name__}"): each for each in (str.lower, str.title, str.upper)}
BOUNDS = ("ge", "gt", "le", "lt")
_BOUND_MARKERS = tuple(f"annotated_types.{name}" for name in ("Ge", "Gt", "Le", "Lt", "Interval"))
_ORDERED = (int, float, str, Decimal, date, time, timedelta, NoneType)
_MARKERS_OF_CODE = ("pydantic.Discriminator", "annotated_types.Predicate")


def constant(builder: TypeBuilder, value: Value, site: Site) -> Any:
    if any(leaf is MISSING for leaf in leaves(value)):
        raise UnprovedError.of(too_large(site))
    if isinstance(value, float) and not math.isfinite(value):
        raise UnprovedError(f"`{site.code}` needs the number {value}, which JSON cannot hold", site)
    return _constant(builder, value, site)


def _constant(builder: TypeBuilder, value: Value, site: Site) -> Any:
    value = force(value)
    if isinstance(value, SCALARS):
        return value
    with builder.nested(site):
        if isinstance(value, dict):
            return {_constant(builder, key, site): _constant(builder, each, site) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(_constant(builder, each, site) for each in value)
        if isinstance(value, set | frozenset):
            return _in_stable_order([_constant(builder, each, site) for each in value])
        if isinstance(value, Member):
            return builder.classes.get(value.cls)[value.name]
        if isinstance(value, Instance):
            return _instance(builder, value, site)
        if isinstance(value, Call):
            return _called(builder, value)
        if isinstance(value, External) and allowlist.canonical(value.name) in allowlist.CONSTANTS:
            return allowlist.load(value.name)
        if isinstance(value, Class | Subscript) or (isinstance(value, External) and allowlist.knows(value.name)):
            return builder.type(value, site.module.scope, site)
    raise UnprovedError.of(as_unknown(value, site))


def _in_stable_order(items: list[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=repr)


def _called(builder: TypeBuilder, call: Call) -> Any:
    name = allowlist.canonical(call.name)
    if name in ("pydantic.Field", "dataclasses.field"):
        return _field(builder, call)
    if name == "pydantic.WithJsonSchema":
        convert: Callable[[TypeBuilder, Value, Site], Any] = type(builder).data
    elif name in _BOUND_MARKERS:
        convert = bound
    elif name in allowlist.MARKERS:
        convert = _marker_argument if name in _MARKERS_OF_CODE else setting
    elif name in allowlist.CONSTRUCTORS and not (name == "builtins.bytes" and call.args):
        convert = constant
    elif (stand_in := builder.stand_in(call)) is not MISSING:
        return stand_in
    else:
        raise UnprovedError.of(as_unknown(call, call.site))
    # A path is spelled the same way whichever system runs the build.
    make: Any = PurePosixPath if name == "pathlib.Path" else allowlist.load(name)
    made = make(
        *(convert(builder, each, call.site) for each in call.args),
        **{key: convert(builder, each, call.site) for key, each in declarations.keywords(call.kwargs).items()},
    )
    if name == "decimal.Decimal" and abs(made.adjusted()) > MAX_BITS:  # An `int` field would expand every digit.
        raise UnprovedError.of(too_large(call.site))
    return made


def _marker_argument(builder: TypeBuilder, value: Value, site: Site) -> Any:
    return _unchanged if isinstance(value, Function | Bound | External) else constant(builder, value, site)


def _field(builder: TypeBuilder, call: Call) -> Any:
    options: dict[str, Any] = {}
    for key, value in declarations.keywords(call.kwargs).items():
        if key == "default_factory" and value is not None:
            options[key] = _factory(builder, value, call.site)
        elif key == "json_schema_extra":
            options[key] = schema_extra(builder, value, call.site)
        elif key == "exclude_if" and value is not None:
            options[key] = bool
        elif key in BOUNDS:
            options[key] = bound(builder, value, call.site)
        elif key not in _IDLE_KEYWORDS:
            options[key] = (constant if key == "default" else setting)(builder, value, call.site)
    for key in ("description", "title"):
        if not isinstance(options.get(key), str | None):
            raise UnprovedError(f"the `{key}` of `{call.site.code}` is not a string", call.site)
    make: Any = dataclasses.field if call.name == "dataclasses.field" else Field
    return make(*(constant(builder, each, call.site) for each in call.args), **options)


def _factory(builder: TypeBuilder, factory: Value, site: Site) -> Callable[[], Any]:
    """Return a default factory that is evaluated only when called. Writing a schema never calls it."""
    if isinstance(factory, External) and factory in _EMPTY_FACTORIES:
        return _EMPTY_FACTORIES[factory]
    return lambda: builder.default(run(builder, factory, [], site), site)


def setting(builder: TypeBuilder, value: Value, site: Site) -> Any:
    """Return an option's value, which may be a function of a field's name, such as an alias generator."""
    if isinstance(value, External) and value in _TEXT_METHODS:
        return _TEXT_METHODS[value]
    if not isinstance(value, Function | Bound):
        return constant(builder, value, site)

    def generate(*args: Any) -> Any:
        given: list[Value] = [each if isinstance(each, str) else as_unknown(each, site) for each in args]
        return builder.data(run(builder, value, given, site), site)

    return generate


def bound(builder: TypeBuilder, value: Value, site: Site) -> Any:
    """Return the value of a constraint such as `le`."""
    if isinstance(value, float) and math.isinf(value):  # Pydantic leaves it out of the schema.
        return value
    if not isinstance(real := constant(builder, value, site), _ORDERED):
        raise UnprovedError(f"`{site.code}` has a bound that is not a number or a time", site)
    return real


def schema_extra(builder: TypeBuilder, value: Value, site: Site) -> Any:
    """Return a `json_schema_extra`: entries to add, or a function that edits the schema in place."""
    if not isinstance(value, Function | Bound):
        return constant(builder, value, site)

    def edit(schema: dict[str, Any]) -> None:
        run(builder, value, [schema, as_unknown(value, site)], site)
        schema.update(builder.data(schema, site))

    return edit


def run(builder: TypeBuilder, function: Value, args: list[Value], site: Site) -> Value:
    try:
        with builder.machine.afresh():
            return builder.machine.call(function, args, {}, site)
    except ExhaustedError:
        raise UnprovedError(f"`{site.code}` {TOO_LONG}", site) from None


def _instance(builder: TypeBuilder, instance: Instance, site: Site) -> Any:
    cls = instance.cls
    real = builder.classes.get(cls)
    if not (issubclass(real, BaseModel | tuple) or hasattr(real, "__dataclass_fields__")):
        return object()
    hooks = (name for base in cls.own_lineage for name, _, _ in declarations.decorated_methods(base))
    is_converted = any(may_be_converted(instance, name, by_type=False) for name in instance.attrs)
    if is_converted or any(name.endswith(("_serializer", "computed_field")) for name in hooks):
        raise UnprovedError(f"`{site.code}` is a `{cls.name}`, whose own code decides its value", site)
    declared = {name for base in cls.own_lineage for name in base.annotations}
    fields = getattr(real, "model_fields", None) or getattr(real, "__dataclass_fields__", declared)
    values = {
        name: constant(builder, value, site)
        for name, value in instance.attrs.items()
        if name in fields or (name not in declared and not name.startswith("_"))
    }
    if issubclass(real, tuple):
        return real(**values)
    if not issubclass(real, BaseModel):
        made: object = object.__new__(real)
        vars(made).update(values)
        return made
    real.model_rebuild()
    if work_limits.may_backtrack(real.__pydantic_core_schema__):
        raise UnprovedError(f"`{site.code}` is a `{cls.name}`, whose patterns may backtrack without end", site)
    if real.__pydantic_root_model__:
        return real.model_validate(values["root"])
    for name, field in real.model_fields.items():
        if field.alias != name and field.alias in values:
            values.pop(name, None)
    return real.model_validate(values, by_alias=True, by_name=True)


def _unchanged(value: Any) -> Any:
    return value


def _wrapping(value: Any, handler: Callable[[Any], Any]) -> Any:
    return handler(value)


def idle_validator(is_wrap: bool) -> Any:
    return _wrapping if is_wrap else _unchanged


def markers(builder: TypeBuilder, values: tuple[Value, ...], scope: Scope, site: Site) -> list[Any]:
    """Return the metadata of an `Annotated`, without what Pydantic would pass over."""
    real = [each for value in values if (each := _marker(builder, force(value), scope, site)) is not MISSING]
    if not builder.strings_describe:
        return real
    doc = allowlist.load("typing.Doc")
    texts = [each.documentation if isinstance(each, doc) else each for each in real if isinstance(each, str | doc)]
    # First, so that a `Field`'s own description wins.
    return [*(Field(description=text) for text in texts[:1]), *(each for each in real if not isinstance(each, str))]


def _marker(builder: TypeBuilder, value: Value, scope: Scope, site: Site) -> Any:
    if isinstance(value, Instance | Member | Class):
        declarations.check_class(value if isinstance(value, Class) else value.cls, builder.externals)
        return MISSING
    if isinstance(value, Function | Bound | dict | list | tuple | set):
        return MISSING
    if not isinstance(value, Call | External):
        return constant(builder, value, site)
    name = allowlist.canonical(value.name)
    if isinstance(value, Call) and name in allowlist.VALIDATORS:
        options = input_type(builder, value, name == "pydantic.PlainValidator", scope)
        return allowlist.load(name)(idle_validator(name == "pydantic.WrapValidator"), **options)
    if name in allowlist.SERIALIZERS:
        if builder.outputs:
            raise UnprovedError(f"`{name}` decides the output's form at run time", site)
        return MISSING
    if (stand_in := builder.stand_in(value)) is not MISSING:
        return stand_in
    if not allowlist.knows(name):
        raise UnprovedError(f"`{value.name}` is outside the scanned files, and may change the schema", site)
    return allowlist.load(name) if isinstance(value, External) else constant(builder, value, site)


def input_type(builder: TypeBuilder, validator: Call, is_plain: bool, scope: Scope) -> dict[str, Any]:
    """Return the one option of a validator that shows in a schema."""
    site, key = validator.site, "json_schema_input_type"
    if key in declarations.keywords(validator.kwargs):
        return {key: builder.type(validator.kwargs[key], scope, site)}
    if is_plain:
        raise UnprovedError(f"`{site.code}` is a plain validator, whose own code decides what it accepts", site)
    return {}
