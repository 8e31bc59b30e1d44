"""Go from a tool in the contract to the callable that our marker was put on."""

import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..errors import ToolNotResolvable
from ..spec import ToolSpec

MARKER_TOOLSET = "default"


def resolve(
    spec: ToolSpec, instance: object, bound: Sequence[object], instances: dict[type, object]
) -> Callable[..., Any]:
    """Import the tool's module and return its callable.

    A method runs on `instance`, or else on one of `bound`, or else on an object that is made and kept in `instances`.
    """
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
            given = [each for each in bound if type(each) is owner] or [
                each for each in bound if isinstance(each, owner)
            ]
            owner = given[-1] if given else _only_instance(spec, owner, instances)
    function: Callable[..., Any] = getattr(owner, name)
    if not callable(function):
        raise _refusal(spec, f"{spec.qualname} is not callable. Put @tool above any decorator that replaces it")
    return function


def check_bindings(tools: Sequence[ToolSpec], instances: Sequence[object], parameters: Mapping[str, object]) -> None:
    """Refuse what would otherwise be passed over in silence."""
    for each in instances:
        if isinstance(each, type):
            raise TypeError(
                f"bind takes an instance, not the class {each.__qualname__}. Pass {each.__qualname__}(...)."
            )
    for spec in filter(is_marked, tools):
        if shown := parameters.keys() & spec.input_schema.get("properties", {}).keys():
            raise TypeError(
                f"Cannot bind {min(shown)!r}: the model fills it in for {spec.name!r}. "
                "List it in `hidden-parameters` under [tool.toollint], and build the package again."
            )


def is_marked(spec: ToolSpec) -> bool:
    """Tell a tool of `@tool` or `Tool` from a framework's, without importing it."""
    return spec.marked or spec.toolset == MARKER_TOOLSET


def _find(spec: ToolSpec) -> tuple[Any, str]:
    """Return the module or class that holds the definition, and its name there."""
    if not (spec.file and spec.file.endswith(".py") and spec.qualname):
        raise _refusal(spec, "it is defined as data, with no function behind it. Dispatch it yourself")
    if not is_marked(spec):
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
            cause = f"{cls.__qualname__}() is {error}. Pass one to bind(...), or to resolve as instance="
            raise _refusal(spec, cause) from None
        except ValueError:
            pass  # A subclass of a built-in type may have no signature.
        instances.setdefault(cls, cls())
    return instances[cls]


def _refusal(spec: ToolSpec, cause: str) -> ToolNotResolvable:
    return ToolNotResolvable(f"Cannot resolve {spec.name!r}: {cause}.")
