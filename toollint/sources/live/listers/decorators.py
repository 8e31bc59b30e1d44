"""Tell from its source that a function is a tool, since some decorators, a bare `@tool` of ours too, leave no trace."""

import ast
import functools
import inspect
import linecache
import re
from types import FunctionType, ModuleType
from typing import Any

from .listing import comes_from, innermost

_REGISTRATION = re.compile(r"(\w+_)?tool(_plain)?")


def is_marked(function: Any) -> bool:
    if any(
        hasattr(function, f"__toollint_{each}__") for each in ("name", "description", "title", "annotations", "toolset")
    ):
        return True
    function = innermost(function)
    names = getattr(function, "__globals__", {})
    in_reach = (vars(each).get("tool") if type(each) is ModuleType else each for each in list(names.values()))
    # The first test spares reading the source of a module that has no marker.
    return any(map(_is_marker, in_reach)) and any(_is_marker(_look_up(each, names)) for each in _applied_to(function))


def registration_of(function: Any) -> str | None:
    """Return the decorator, such as `server.tool`, that seems to have made it a tool of some server or agent."""
    names = map(ast.unparse, _applied_to(innermost(function)))
    return next((name for name in names if _REGISTRATION.fullmatch(name.rpartition(".")[2])), None)


def _is_marker(value: Any) -> bool:
    if type(value) is functools.partial:
        value = value.func
    is_named = type(value) is FunctionType and value.__name__ in ("tool", "mark")
    return is_named and (comes_from(value, "toollint") or comes_from(value, "toollint_runtime"))


def _look_up(node: ast.expr, names: dict[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        return inspect.getattr_static(_look_up(node.value, names), node.attr, None)
    return names.get(node.id) if isinstance(node, ast.Name) else None


def _applied_to(function: Any) -> list[ast.expr]:
    if not inspect.isfunction(function):
        return []
    code = function.__code__
    applied = _applications("".join(linecache.getlines(code.co_filename, function.__globals__)))
    return [*applied.get(code.co_firstlineno, ()), *applied.get(function.__qualname__, ())]


@functools.lru_cache(maxsize=64)
def _applications(source: str) -> dict[int | str, list[ast.expr]]:
    """Index each `@decorator` by its function's first line, and each `decorator(function)` by the function's name."""
    found: dict[int | str, list[ast.expr]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.decorator_list:
            found[node.decorator_list[0].lineno] = [_callee(each) for each in node.decorator_list]
        elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Name):
            found.setdefault(node.args[0].id, []).append(_callee(node))
    return found


def _callee(node: ast.expr) -> ast.expr:
    return _callee(node.func) if isinstance(node, ast.Call) else node
