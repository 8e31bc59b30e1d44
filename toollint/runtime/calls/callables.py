"""Go from a tool in the contract to the callable that our marker was put on."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any

from ..errors import ToolNotResolvable
from ..spec import ToolSpec

MARKER_TOOLSET = "default"


def resolve(spec: ToolSpec, instance: object, instances: dict[type, object]) -> Callable[..., Any]:
    """Import the tool's module and return its callable. `instances` keeps the objects made on the way."""
    owner, name = _find(spec)
    target = getattr(owner, name)
    if isinstance(target, type) and hasattr(target, "run"):
        owner, name = target, "run"
    elif getattr(target, "__toollint_name__", spec.name) != spec.name:
        raise _refusal(spec, f"{spec.qualname} is the tool {target.__toollint_name__!r}. Give each its own function")
    if isinstance(owner, type):
        if instance is not None and not isinstance(instance, owner):
            raise _refusal(spec, f"instance= must be a {owner.__qualname__}, not a {type(instance).__qualname__}")
        if instance is not None:
            owner = instance
        elif not isinstance(inspect.getattr_static(owner, name), staticmethod | classmethod):
            owner = _only_instance(spec, owner, instances)
    function: Callable[..., Any] = getattr(owner, name)
    if not callable(function):
        raise _refusal(spec, f"{spec.qualname} is not callable. Put @tool above any decorator that replaces it")
    return function


def _find(spec: ToolSpec) -> tuple[Any, str]:
    """Return the module or class that holds the definition, and its name there."""
    if not (spec.file and spec.file.endswith(".py") and spec.qualname):
        raise _refusal(spec, "it is defined as data, with no function behind it. Dispatch it yourself")
    if spec.toolset != MARKER_TOOLSET:
        raise _refusal(spec, "it belongs to a framework, not to @tool or Tool. Call it through that framework")
    if "<" in spec.qualname:
        raise _refusal(spec, f"{spec.qualname} cannot be imported. Define it with a name, outside any function")
    module = spec.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    *outer, name = spec.qualname.split(".")
    try:
        owner: Any = importlib.import_module(module)
    except ImportError as error:
        raise _refusal(spec, f"importing {module} failed ({error}). Install the package's dependencies") from error
    for step in outer:
        owner = getattr(owner, step, None)
    if not hasattr(owner, name):
        raise _refusal(spec, f"{module} has no {spec.qualname}. If the source changed, install the package again")
    return owner, name


def _only_instance(spec: ToolSpec, cls: type, instances: dict[type, object]) -> object:
    if cls not in instances:
        try:
            inspect.signature(cls).bind()
        except TypeError as error:
            cause = f"{cls.__qualname__}() is {error}. Make one, and pass it as resolve({spec.name!r}, instance=...)"
            raise _refusal(spec, cause) from None
        except ValueError:
            pass  # A subclass of a built-in type may have no signature.
        instances[cls] = cls()
    return instances[cls]


def _refusal(spec: ToolSpec, cause: str) -> ToolNotResolvable:
    return ToolNotResolvable(f"Cannot resolve {spec.name!r}: {cause}.")
