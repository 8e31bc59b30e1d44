"""Read the limits in a list of type parameters from the source text, since an older Python's tree lacks them."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from toollint.core.backports import ignoring_warnings
from toollint.scanner.evaluator import step_cost
from toollint.scanner.evaluator.values import Call, Keywords, Scope, Site, Unknown, Value

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_GENERIC = re.compile(r"\s*(?:async\s+)?def\s+\w+\s*\[")
_MAX_LINES = 50
_MAX_LENGTH = 2000


def type_variables(machine: Machine, names: list[str], scope: Scope, site: Site) -> dict[str, Value]:
    """Return a `TypeVar` for each type parameter of the definition at this site."""
    written = _limits(site) if names else {}
    found: dict[str, Value] = {}
    for name in names:
        inner = scope.child(names=dict(found))
        limits: Keywords = {} if name in written else {"bound": Unknown(site, "has type parameters that are not read")}
        for key, node in written.get(name, {}).items():
            limits |= {key: machine.evaluate_text(ast.unparse(node), inner, site)} if node else {}
        choices = bound if isinstance(bound := limits.get("bound"), tuple) else ()
        found[name] = Call("typing.TypeVar", [name, *choices], limits | ({"bound": None} if choices else {}), site)
    return found


def of_annotations(machine: Machine, node: ast.AST, scope: Scope) -> Scope:
    """Return the scope of a function's annotations, which has its type parameters."""
    site = Site(node, scope.module)
    names = _of_function(site)
    return Scope(scope.module, scope, type_variables(machine, names, scope, site)) if names else scope


def quotes_own_parameter(function: Site, annotation: ast.expr) -> bool:
    """Tell whether an annotation names one of its function's type parameters, in quotes or postponed."""
    if not (names := _of_function(function)):
        return False
    quoted = (str(each.value) for each in ast.walk(annotation) if isinstance(each, ast.Constant))
    text = ast.unparse(annotation) if function.module.postpones_annotations else " ".join(quoted)
    return not set(re.findall(r"\w+", text)).isdisjoint(names)


def _of_function(site: Site) -> list[str]:
    node, module = site
    is_generic = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and _GENERIC.match(
        module.lines[node.lineno - 1]
    )
    return list(_limits(site)) if is_generic else []


def _limits(site: Site) -> dict[str, dict[str, ast.expr | None]]:
    """Parse the list as a function's parameters, which are spelled alike. It ends at the first bracket that fits."""
    first = getattr(site.node, "lineno", 1) - 1
    text = "\n".join(site.module.lines[first : first + _MAX_LINES]).partition("[")[2][:_MAX_LENGTH]
    for end in re.finditer("]", text):
        step_cost.visited(end.start())
        with suppress(SyntaxError, ValueError, MemoryError, RecursionError), ignoring_warnings():
            tree = ast.parse(f"def f({text[: end.start()]}): ...")
            given = next(each for each in ast.walk(tree) if isinstance(each, ast.arguments))
            defaults = dict(zip(reversed(given.args), reversed(given.defaults), strict=False))
            every = filter(None, [*given.args, given.vararg, *given.kwonlyargs, given.kwarg])
            return {each.arg: {"bound": each.annotation, "default": defaults.get(each)} for each in every}
    return {}
