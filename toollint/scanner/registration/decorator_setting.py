"""Apply the `decorators` setting, in which a project says what its own or a third party's decorators do."""

from functools import partial

from toollint.core.config import ScanSettings
from toollint.scanner.definition.record import Framework, FromFunction, ServerClass
from toollint.scanner.evaluator.signature import VOUCHED_FOR
from toollint.scanner.evaluator.values import MISSING, Bound, Function, Keywords, Missing, Native, Site, Value
from toollint.scanner.registration.registry import Registry
from toollint.scanner.registration.unknown_servers import given_toolset

UNCHANGED = "unchanged"
"""The setting's value for a decorator that leaves name, docstring and signature as they are."""


def declared_decorator(registry: Registry, settings: ScanSettings, name: str) -> Native | Missing:
    """Return what to call in place of the decorator with this dotted name, or `MISSING` if it is not listed."""
    role = next((role for key, role in settings.decorators.items() if f".{name}".endswith(f".{key}")), None)
    if role is None:
        return MISSING
    if role == UNCHANGED:
        return Native(_unchanged)
    framework = next(each for each in registry.frameworks if each.name == role)
    return Native(partial(_register, registry, framework), registers=True)


def _register(registry: Registry, framework: Framework, args: list[Value], kwargs: Keywords, site: Site) -> Value:
    made = [each.record for each in registry.toolsets if each.framework is framework]
    for server in [*made, *framework.symbols_of(ServerClass)]:
        if "tool" in server.methods:
            decorator = given_toolset(registry, framework, server).attribute("tool", site)
            return registry.machine().call(decorator, args, kwargs, site)
    return registry.construct(framework, framework.symbols_of(FromFunction)[0], None, args, kwargs, site)


def _unchanged(args: list[Value], kwargs: Keywords, site: Site) -> Value:
    if len(args) != 1 or not isinstance(args[0], Function | Bound):
        return Native(lambda later, _, where: _unchanged(later, {}, where))
    args[0].attrs[VOUCHED_FOR] = site
    return args[0]
