"""`def`, `class` and `type` statements, and their decorators."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    Call,
    Class,
    External,
    Function,
    Member,
    Scope,
    Site,
    Subscript,
    Unknown,
    Value,
    alternatives,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

MAX_ANCESTORS = 200
TYPE_ALIAS = "__type_alias__"
"""A `Call` of this name holds a `type` statement: its name, and a function from its type parameters to its value."""
TYPE_PARAMETERS = "__type_parameters__"
"""A `Call` of this name, among a class's bases, holds a function whose parameters are the class's type parameters."""


def make_function(
    machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, scope: Scope
) -> Function:
    arguments, scope.is_captured = node.args, True
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(positional[len(positional) - len(arguments.defaults) :], arguments.defaults, strict=True),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    defaults = {parameter.arg: machine.evaluate(default, scope) for parameter, default in pairs if default}
    name = getattr(node, "name", "<lambda>")
    doc = None if isinstance(node, ast.Lambda) else ast.get_docstring(node, clean=False)
    attrs = {"__name__": name, "__doc__": doc, "__qualname__": scope.prefix + name, "__module__": scope.module.name}
    return Function(node, scope, defaults, machine.branches.created(attrs), scope.prefix + name)


def define_function(machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> None:
    if not _is_replaced(machine, node.name, scope):
        decorators = [machine.evaluate(each, scope) for each in node.decorator_list]
        machine.host.defined(function := make_function(machine, node, scope))
        machine.bind(node.name, _decorate(machine, function, decorators, node, scope), scope)


def define_class(machine: Machine, node: ast.ClassDef, scope: Scope) -> None:
    if _is_replaced(machine, node.name, scope):
        return
    decorators = [machine.evaluate(each, scope) for each in node.decorator_list]
    variables = _type_variables(node, scope)
    outer = scope.child(names=variables, prefix=scope.prefix) if variables else scope
    bases = [_real_base(machine.evaluate(base, outer)) for base in node.bases if not _lists_type_parameters(base)]
    if variables:
        bases.append(Subscript(External("typing.Generic"), tuple(variables.values()), outer))
    keywords = {each.arg: machine.evaluate(each.value, scope) for each in node.keywords if each.arg}
    cls = Class(node, outer, bases, keywords, scope.prefix + node.name)
    if len(cls.lineage) > MAX_ANCESTORS:
        raise ExhaustedError
    machine.branches.created(cls.attrs)["__doc__"] = ast.get_docstring(node, clean=False)
    machine.run(node.body, outer.child(names=cls.attrs, prefix=f"{cls.qualname}.", owner=cls))
    if cls.is_enum:
        _make_members(cls)
    for base in cls.own_lineage[1:]:
        base.subclasses.append(cls)
    machine.host.defined(cls)
    hooks = (base.attrs["__init_subclass__"] for base in cls.own_lineage[1:] if "__init_subclass__" in base.attrs)
    if hook := next(hooks, None):
        machine.call(hook, [cls], keywords, cls.site)
    machine.bind(node.name, _decorate(machine, cls, decorators, node, scope), scope)


def define_alias(machine: Machine, node: Any, scope: Scope) -> None:
    parameters = [ast.copy_location(ast.arg(each.name), node) for each in node.type_params]
    value = ast.copy_location(ast.Lambda(ast.arguments([], parameters, None, [], [], None, []), node.value), node)
    alias = Call(TYPE_ALIAS, [node.name.id, make_function(machine, value, scope)], {}, Site(node, scope.module))
    machine.bind(node.name.id, alias, scope)


def _lists_type_parameters(base: ast.expr) -> bool:
    return isinstance(base, ast.Call) and isinstance(base.func, ast.Name) and base.func.id == TYPE_PARAMETERS


def _type_variables(node: ast.ClassDef, scope: Scope) -> dict[str, Value]:
    names = [each.name for each in getattr(node, "type_params", ())]
    for base in filter(_lists_type_parameters, node.bases):
        names += [each.arg for each in ast.walk(base) if isinstance(each, ast.arg)]
    return {name: Call("typing.TypeVar", [name], {}, Site(node, scope.module)) for name in names}


def _real_base(base: Value) -> Value:
    """If a base is "a class, or `object` or `None` when its import fails", return the class."""
    real = [each for each in alternatives(base) if each is not None and each != External("builtins.object")]
    return real[0] if len(real) == 1 else base


def _is_replaced(machine: Machine, name: str, scope: Scope) -> bool:
    is_method = isinstance(scope.owner, Class)
    if scope.parent and not is_method:
        return False
    replacement = machine.host.replacement(f"{scope.module.name}.{scope.prefix}{name}", is_method=is_method)
    if replacement is MISSING:
        return False
    machine.bind(name, replacement, scope)
    return True


def _decorate(machine: Machine, value: Value, decorators: list[Value], node: Any, scope: Scope) -> Value:
    for decorator, expression in reversed(list(zip(decorators, node.decorator_list, strict=True))):
        result = machine.call(decorator, [value], {}, Site(expression, scope.module))
        if isinstance(decorator, External | Call) and isinstance(result, Call | Unknown):
            # Assume that an external decorator keeps the name, docstring and signature, as `wraps` does.
            if isinstance(value, Class):
                value.decorators.append(decorator)
            elif isinstance(value, Function):
                value.attrs["__decorators__"] = [*value.decorators, decorator]
        elif isinstance(result, Unknown) and not result.options and isinstance(value, Function | Bound | Class):
            if not isinstance(value, Class) and not isinstance(decorator, Unknown):
                value = Bound(value, [], attrs={"__signature__": result})
        else:
            value = result
    return value


def _make_members(cls: Class) -> None:
    last = 0
    by_value: dict[object, Member] = {}
    for name, value in cls.attrs.items():
        if name.startswith("_") or isinstance(value, Function | Class):
            continue
        if isinstance(value, Call) and value.name == "enum.auto":
            value = name.lower() if "enum.StrEnum" in cls.external_bases else last + 1
            if cls.find("_generate_next_value_") is not MISSING or any("Flag" in each for each in cls.external_bases):
                value = Unknown(cls.site, "makes its own values")
        last = value if isinstance(value, int) else last
        if cls.find("__new__") is not MISSING:
            value = Unknown(cls.site, "makes its own values")
        # A second name for a value is an alias of the first.
        key = value if isinstance(value, str | int) else object()
        cls.attrs[name] = by_value.setdefault(key, Member(cls, name, value))
