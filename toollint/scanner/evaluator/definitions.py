"""`def`, `class` and `type` statements, and their decorators."""

from __future__ import annotations

import ast
import sys
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator import effects
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.dataclass_fields import annotation_head
from toollint.scanner.evaluator.operators import is_key, items, special, unmodelled
from toollint.scanner.evaluator.parsing import walk
from toollint.scanner.evaluator.plain_data import contents
from toollint.scanner.evaluator.type_parameters import of_annotations, type_variables
from toollint.scanner.evaluator.values import (
    CLASS_HOOKS,
    CONDITIONAL,
    MISSING,
    Bound,
    Call,
    Class,
    Deferred,
    External,
    Function,
    Handle,
    Keywords,
    Member,
    Scope,
    Site,
    Subscript,
    Undefined,
    Unknown,
    Value,
    alternatives,
    either,
    force,
    gap_in,
    same,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

MAX_ANCESTORS = 200
FIELD_TABLES = ("model_fields", "__pydantic_fields__", "__fields__", "__dataclass_fields__", "__annotations__")
_TRANSPARENT = sys.stdlib_module_names | {"pydantic", "anyio", "tenacity", "backoff", "cachetools"}
"""The packages whose decorators keep a function's name, docstring and signature, as `functools.wraps` does."""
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
    name = getattr(node, "written_name", None) or getattr(node, "name", "<lambda>")
    doc = None if isinstance(node, ast.Lambda) else ast.get_docstring(node, clean=False)
    attrs = {"__name__": name, "__doc__": doc, "__qualname__": scope.prefix + name, "__module__": scope.module.name}
    every = filter(None, [*positional, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg])
    nodes = {each.arg: each.annotation for each in every} | {"return": getattr(node, "returns", None)}
    # A postponed annotation is its text, until a framework evaluates it.
    read = _text if scope.module.postpones_annotations else annotation
    inner = of_annotations(machine, node, scope)
    annotations: Keywords = {key: read(machine, each, inner) for key, each in nodes.items() if each}
    return Function(node, scope, defaults, machine.branches.created(attrs), scope.prefix + name, annotations)


def _text(machine: Machine, node: ast.expr, scope: Scope) -> Value:
    return Deferred(lambda: ast.unparse(node))


def annotation(machine: Machine, node: ast.expr, scope: Scope, *, is_late: bool = False) -> Value:
    """Return its meaning now. With `is_late` it may be read at any later time, so a rebound name is unknown."""
    site = Site(node, scope.module)
    named = machine.look_up(node.id, scope, site, is_lazy=True) if type(node) is ast.Name else None
    if isinstance(named, External) and not is_late:
        return named
    parts = walk(node)
    used = {part.id: machine.look_up(part.id, scope, site, is_lazy=True) for part in parts if type(part) is ast.Name}
    names = {name: value for name, value in used.items() if not isinstance(value, Undefined)}
    # Most annotations are never read, so one that no later edit can change is left until it is.
    is_fixed = all(isinstance(each, (External, Deferred)) for each in names.values()) and ast.Call not in map(
        type, parts
    )
    if not is_fixed and not is_late and len(names) == len(used):
        return machine.evaluate(node, scope)

    def evaluate() -> Value:
        now = {key: either([force(names[key]), machine.look_up(key, scope, site)], site) for key in names if is_late}
        return machine.evaluate(node, Scope(scope.module, scope, names | now))

    return Deferred(evaluate)


def annotation_scope(cls: Class) -> Scope:
    """Return where annotations are looked up: nested classes and constants count, fields and methods do not."""
    names: dict[str, Value] = {
        name: value
        for name, value in cls.attrs.items()
        if not isinstance(value, Function) and (name not in cls.annotations or is_class_variable(cls.annotations[name]))
    }
    return Scope(cls.scope.module, cls.scope, names)


def is_class_variable(statement: ast.AnnAssign) -> bool:
    return annotation_head(statement) in ("ClassVar", "TypeAlias")


def declared(cls: Class) -> list[Value]:
    """Return all that a class's schema is made from."""
    fields = [name for name, node in cls.annotations.items() if name[0] != "_" and not is_class_variable(node)]
    values = map(cls.attrs.get, (*fields, "model_config", "__pydantic_config__", "__name__", *FIELD_TABLES))
    return contents(*values, *map(cls.field_types.get, fields), cls.keywords)


def is_changed(now: list[Value], then: list[Value]) -> bool:
    return len(now) != len(then) or not all(map(same, now, then))


def has_edited_fields(cls: Class) -> bool:
    """Tell whether a table such as `model_fields` has been edited, or has been read before a rebuild."""
    return any(not cls.as_defined or is_changed(contents(table), held) for table, held in cls.lent)


def define_function(machine: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef, scope: Scope) -> None:
    if not _is_replaced(machine, node.name, scope):
        decorators = [machine.evaluate(each, scope) for each in node.decorator_list]
        machine.host.defined(function := make_function(machine, node, scope))
        machine.bind(node.name, _decorate(machine, function, decorators, node, scope), scope)


def define_class(machine: Machine, node: ast.ClassDef, scope: Scope) -> None:
    if _is_replaced(machine, node.name, scope):
        return
    decorators = [machine.evaluate(each, scope) for each in node.decorator_list]
    variables = _type_variables(machine, node, scope)
    outer = scope.child(names=variables, prefix=scope.prefix) if variables else scope
    bases = [_real_base(machine.evaluate(base, outer)) for base in node.bases if not _lists_type_parameters(base)]
    if variables:
        bases.append(Subscript(External("typing.Generic"), tuple(variables.values()), outer))
    keywords = {each.arg: machine.evaluate(each.value, scope) for each in node.keywords if each.arg}
    cls = Class(node, outer, bases, keywords, scope.prefix + node.name, machine)
    if len(cls.lineage) > MAX_ANCESTORS:
        raise ExhaustedError
    machine.branches.created(cls.attrs)["__doc__"] = ast.get_docstring(node, clean=False)
    machine.run(node.body, outer.child(names=cls.attrs, prefix=f"{cls.qualname}.", owner=cls))
    if cls.is_enum:
        _make_members(cls)
    _settle_fields(machine, cls)
    for base in cls.own_lineage[1:]:
        base.subclasses.append(cls)
    machine.host.defined(cls)
    for name, value in list(cls.attrs.items()):
        special(value, "__set_name__", [cls, name], cls.site)
    for name in CLASS_HOOKS:
        if hook := next((base.attrs[name] for base in cls.own_lineage[1:] if name in base.attrs), None):
            machine.call(hook, [cls], {key: each for key, each in keywords.items() if key != "metaclass"}, cls.site)
    if isinstance(meta := cls.metaclass, Class) and meta.defines("__new__", "__init__", "__prepare__"):
        unmodelled(meta, cls.site, cls)
    machine.bind(node.name, _decorate(machine, cls, decorators, node, scope), scope)


def _settle_fields(machine: Machine, cls: Class) -> None:
    scope, is_postponed = annotation_scope(cls), cls.scope.module.postpones_annotations
    scope.names |= {cls.name: cls} if is_postponed else {}
    for name, statement in cls.annotations.items():
        # Pydantic evaluates a model's postponed annotations at once, but a dataclass's only when it meets the class.
        is_late = is_postponed and not cls.is_model
        cls.field_types[name] = annotation(machine, statement.annotation, scope, is_late=is_late)
    cls.as_defined = declared(cls)
    cls.condition = Unknown(cls.site, CONDITIONAL) if machine.branches.in_doubt else None


def define_alias(machine: Machine, node: Any, scope: Scope) -> None:
    parameters = [ast.copy_location(ast.arg(each.name), node) for each in node.type_params]
    value = ast.copy_location(ast.Lambda(ast.arguments([], parameters, None, [], [], None, []), node.value), node)
    alias = Call(TYPE_ALIAS, [node.name.id, make_function(machine, value, scope)], {}, Site(node, scope.module))
    machine.bind(node.name.id, alias, scope)


def _lists_type_parameters(base: ast.expr) -> bool:
    return isinstance(base, ast.Call) and isinstance(base.func, ast.Name) and base.func.id == TYPE_PARAMETERS


def _type_variables(machine: Machine, node: ast.ClassDef, scope: Scope) -> dict[str, Value]:
    names = [each.name for each in getattr(node, "type_params", ())]
    for base in filter(_lists_type_parameters, node.bases):
        names += [each.arg for each in ast.walk(base) if isinstance(each, ast.arg)]
    return type_variables(machine, names, scope, Site(node, scope.module))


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
        name = decorator.name if isinstance(decorator, (External, Call)) else ""
        if not (isinstance(result, (Call, Unknown)) if name else isinstance(result, Unknown) and not result.options):
            value = result
        elif isinstance(value, Class):
            value.decorators.append(decorator if name else result)
        elif isinstance(value, (Function, Bound)):
            if name and isinstance(value, Function):
                value.attrs["__decorators__"] = [*value.decorators, decorator]
            if not _is_trusted(machine, name, getattr(expression, "func", expression), scope):
                value.attrs[effects.OPAQUE] = Unknown(
                    Site(expression, scope.module), "may change the function's signature"
                )
        elif not name:
            value = result
    return value


def _is_trusted(machine: Machine, name: str, callee: ast.expr, scope: Scope) -> bool:
    """Tell whether a decorator is known to keep the signature, as a server's own `prompt` and `resource` do."""
    path = callee.value if isinstance(callee, ast.Attribute) else None
    owner = machine.evaluate(path, scope) if isinstance(path, (ast.Name, ast.Attribute)) else None
    is_servers = isinstance(getattr(owner, "handle", owner), Handle)
    return is_servers or name.partition(".")[0] in _TRANSPARENT or machine.host.knows(name)


def _make_members(cls: Class) -> None:
    numbers: list[int] = []
    by_value: dict[object, Member] = {}
    ignored = cls.attrs.get("_ignore_", ())
    ignored = ignored.replace(",", " ").split() if isinstance(ignored, str) else items(ignored, cls.site)
    for name, value in cls.attrs.items():
        is_reserved = name[0] == name[-1] == "_" or name.startswith(f"_{cls.name.lstrip('_')}__")
        is_defined_inside = isinstance(value, Function) or (isinstance(value, Class) and value.scope.owner is cls)
        if is_reserved or is_defined_inside or name in ignored:
            continue
        if isinstance(value, Call) and value.name == "enum.auto":
            is_flag = any("Flag" in each for each in cls.external_bases)
            value = name.lower() if "enum.StrEnum" in cls.external_bases else max(numbers, default=0) + 1
            # Python 3.10 counts on from the last number, and later ones from the highest.
            if is_flag or cls.defines("_generate_next_value_") or numbers != sorted(numbers):
                value = Unknown(cls.site, "makes its own values")
        numbers += [value] if isinstance(value, int) else []
        if cls.defines("__new__") or gap_in(ignored):
            value = Unknown(cls.site, "makes its own values")
        # A second name for a value is an alias of the first.
        key = value if is_key(value) else object()
        cls.attrs[name] = by_value.setdefault(key, Member(cls, name, value))
    effects.escape(cls.machine, [cls.find("__new__"), cls.find("__init__")], Unknown(cls.site))
