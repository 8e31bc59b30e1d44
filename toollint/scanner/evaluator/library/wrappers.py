"""Functions that wrap or bind other functions."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from toollint.scanner.evaluator import attributes
from toollint.scanner.evaluator.effects import OPAQUE
from toollint.scanner.evaluator.library.registry import models
from toollint.scanner.evaluator.values import (
    Bound,
    Class,
    Function,
    Gap,
    Instance,
    Native,
    Site,
    Unknown,
    Value,
    alternatives,
    either,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine


models("asyncio.run")(lambda machine, site, value: value)


@models("functools.update_wrapper")
def _update_wrapper(
    machine: Machine, site: Site, wrapper: Value, wrapped: Value, *more: Value, **options: Value
) -> Value:
    if more or options:
        for name in ("__name__", "__doc__", OPAQUE):
            attributes.store(machine, wrapper, name, Unknown(site, "copies only some attributes"), site)
        return wrapper
    sources = [
        each.function if isinstance(each, Bound) and not each.is_partial else each for each in alternatives(wrapped)
    ]
    names = dict.fromkeys(["__name__", "__doc__", *(name for each in sources for name in getattr(each, "attrs", ()))])
    for name in names:
        values = [
            each.attrs.get(name, Gap(site))
            if isinstance(each, Function | Bound | Class | Instance)
            else machine.attribute(each, name, site)
            for each in sources
        ]
        attributes.store(machine, wrapper, name, values[0] if len(values) == 1 else either(values, site), site)
    attributes.store(machine, wrapper, "__wrapped__", wrapped, site)
    return wrapper


@models("functools.wraps")
def _wraps(machine: Machine, site: Site, wrapped: Value, *more: Value, **options: Value) -> Value:
    return Native(
        lambda args, _, site: (
            _update_wrapper(machine, site, args[0], wrapped, *more, **options) if args else Unknown(site)
        )
    )


@models("functools.partial")
def _partial(machine: Machine, site: Site, function: Value, /, *args: Value, **kwargs: Value) -> Value:
    return Bound(function, list(args), kwargs, machine.branches.created({}), is_partial=True)


def _rebind(binding: str, machine: Machine, site: Site, function: Value) -> Value:
    return replace(function, binding=binding) if isinstance(function, Function) else function


for _binding in ("staticmethod", "classmethod", "property"):
    models(_binding)(partial(_rebind, _binding))
models("functools.cached_property")(partial(_rebind, "cached_property"))
