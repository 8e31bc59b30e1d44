"""Types that a call makes: `conint(...)`, `NewType(...)`, `create_model(...)` and the like."""

from __future__ import annotations

import collections
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pydantic

from toollint.scanner.definition.schema import UnprovedError, allowlist, constants, declarations, models
from toollint.scanner.evaluator.definitions import TYPE_ALIAS
from toollint.scanner.evaluator.type_parameters import type_variables
from toollint.scanner.evaluator.values import Call, Function, Scope, Site, Value, as_unknown, gap_in

if TYPE_CHECKING:
    from toollint.scanner.definition.schema.types import TypeBuilder


def made_by(builder: TypeBuilder, call: Call, scope: Scope) -> Any:
    name, site = declarations.name_of(call), call.site
    if scope.module is not site.module:
        scope = site.module.scope
    options = declarations.keywords(call.kwargs)
    if name in allowlist.CONSTRAINED:
        return allowlist.load(name)(
            *(builder.type(each, scope, site) for each in call.args),
            **{key: _constraint(builder, key, each, scope, site) for key, each in options.items()},
        )
    if name not in _FACTORIES or not call.args:
        raise UnprovedError.of(as_unknown(call, site))
    if doubt := gap_in(call.args):
        raise UnprovedError.of(doubt)
    title = builder.data(call.args[0], site)
    if name in ("typing.NewType", "typing.TypeVar"):
        # Pydantic writes these out at each use, so each use counts towards the limit on parts.
        for each in (*call.args[1:], *(options[key] for key in ("tp", "bound", "default") if key in options)):
            builder.type(each, scope, site)
    return builder.classes.once(call, title, site, lambda: _FACTORIES[name](builder, call, title, scope))


def _constraint(builder: TypeBuilder, key: str, value: Value, scope: Scope, site: Site) -> Any:
    if key == "item_type":
        return builder.type(value, scope, site)
    return constants.bound(builder, value, site) if key in constants.BOUNDS else builder.default(value, site)


def _second(call: Call, keyword: str) -> Value:
    return call.args[1] if len(call.args) > 1 else call.kwargs[keyword]


def _placed(real: Any, call: Call) -> Any:
    real.__module__ = call.site.module.name
    return real


def _pairs(value: Value, call: Call) -> dict[str, Value]:
    if not isinstance(value, dict | list | tuple):
        raise UnprovedError.of(as_unknown(value, call.site))
    if doubt := gap_in(value):
        raise UnprovedError.of(doubt)
    return declarations.keywords(dict(value))


def _new_type(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    return _placed(allowlist.load(call.name)(title, builder.type(_second(call, "tp"), scope, call.site)), call)


def _type_variable(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    limits = {key: call.kwargs[key] for key in ("bound", "default") if key in call.kwargs}
    if limits.get("bound") is None:
        limits.pop("bound", None)
    return allowlist.load(call.name)(
        title,
        *(builder.type(each, scope, call.site) for each in call.args[1:]),
        **{key: builder.type(each, scope, call.site) for key, each in limits.items()},
    )


def _alias(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    site, value, variables = call.site, _second(call, "value"), call.kwargs.get("type_params", ())
    variables = list(variables) if isinstance(variables, list | tuple) else [variables]
    if call.name == TYPE_ALIAS and isinstance(value, Function):
        names = [each.arg for each in value.node.args.args]
        variables = list(type_variables(builder.machine, names, value.scope, site).values())
        scope, value = value.scope, constants.run(builder, value, variables, site)
    parameters = tuple(builder.type(each, scope, site) for each in variables)
    return allowlist.load("typing.TypeAliasType")(title, builder.type(value, scope, site), type_params=parameters)


def _typed_dict(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    fields = _pairs(_second(call, "fields"), call)
    real = {name: builder.type(each, scope, call.site) for name, each in fields.items()}
    return _placed(allowlist.load(call.name)(title, real, **builder.data(call.kwargs, call.site)), call)


def _named_tuple(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    fields = _pairs(_second(call, "fields"), call)
    real = [(name, builder.type(each, scope, call.site)) for name, each in fields.items()]
    return _placed(allowlist.load(call.name)(title, real), call)


def _untyped_tuple(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    return _placed(
        collections.namedtuple(*builder.data(call.args, call.site), **builder.data(call.kwargs, call.site)), call
    )


def _enum(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    options = {key: builder.default(each, call.site) for key, each in call.kwargs.items() if key in ("type", "start")}
    members = builder.default(_second(call, "names"), call.site)
    return allowlist.load(call.name)(title, members, module=call.site.module.name, **options)


def _model(builder: TypeBuilder, call: Call, title: str, scope: Scope) -> Any:
    site, given = call.site, call.kwargs
    fields: dict[str, Any] = {}
    for name, field in given.items():
        if isinstance(field, tuple) and not name.startswith("_"):
            fields[name] = (builder.type(field[0], scope, site), builder.default(field[1], site))
        elif not name.startswith("_"):
            fields[name] = builder.type(field, scope, site)
    bases = given.get("__base__") or ()
    settings = models.stated_settings(given.get("__config__"), site)
    settings |= models.stated_settings(given.get("__cls_kwargs__"), site)
    return pydantic.create_model(
        title,
        __base__=tuple(builder.type(each, scope, site) for each in (bases if isinstance(bases, tuple) else (bases,)))
        or pydantic.BaseModel,
        __doc__=builder.data(given.get("__doc__"), site),
        __module__=builder.data(given.get("__module__") or site.module.name, site),
        __cls_kwargs__=models.configuration(builder, settings, site),
        **fields,
    )


_FACTORIES: dict[str, Callable[[TypeBuilder, Call, str, Scope], Any]] = {
    TYPE_ALIAS: _alias,
    "typing.TypeAliasType": _alias,
    "typing.NewType": _new_type,
    "typing.TypeVar": _type_variable,
    "typing.TypedDict": _typed_dict,
    "typing.NamedTuple": _named_tuple,
    "collections.namedtuple": _untyped_tuple,
    "pydantic.create_model": _model,
    **dict.fromkeys(("enum.Enum", "enum.IntEnum", "enum.StrEnum"), _enum),
}
