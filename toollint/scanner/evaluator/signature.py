"""What `inspect.signature` and `__doc__` would show of a callable, through wrappers, methods and partials."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from inspect import Parameter as _Kinds
from inspect import _ParameterKind as Kind
from typing import NamedTuple

from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    Class,
    Deferred,
    Function,
    Gap,
    Instance,
    Module,
    Scope,
    Site,
    Undefined,
    Unknown,
    Value,
    as_unknown,
)

VOUCHED_FOR = "<vouched for>"
"""The attribute that marks a function whose decorator the `decorators` setting declares "unchanged"."""


class Parameter(NamedTuple):
    name: str
    kind: Kind
    annotation: Value
    """`MISSING` if there is none. It may be `Deferred`, or a quoted annotation."""
    default: Value
    """`MISSING` if there is none."""
    site: Site
    text: str | None = None
    """The annotation as spelled."""

    @property
    def is_variadic(self) -> bool:
        return self.kind in (_Kinds.VAR_POSITIONAL, _Kinds.VAR_KEYWORD)


@dataclass(frozen=True)
class Signature:
    function: Function
    """The innermost function under any wrappers: the one that the author wrote as the tool."""
    name: Value
    doc: Value
    """Not dedented. Like `name`, it is `Unknown` if a wrapper computes it."""
    parameters: tuple[Parameter, ...]
    """Without the receiver of a bound method."""
    returns: Value
    has_receiver: bool
    """It is a method taken from its class's body, so `self` or `cls` still leads its parameters."""
    doubt: Unknown | None = None
    """Set if a wrapper replaces the signature with one that cannot be worked out."""
    rewriters: frozenset[int] = frozenset()
    """One id for each wrapper that sets `__signature__`, or that the settings declare "unchanged"."""
    partial_keywords: frozenset[str] = frozenset()
    """Parameters that a `functools.partial` fills in; they show as having that default."""

    @property
    def scope(self) -> Scope:
        """Where quoted annotations are looked up."""
        return self.function.scope


def read_signature(machine: Machine, target: Value, site: Site, depth: int = 0) -> Signature | Unknown:
    if depth > 40:
        return Unknown(site, "is wrapped too many times")
    if isinstance(target, Unknown) and target.options:
        return _common([read_signature(machine, each, site, depth + 1) for each in target.options], target)
    if isinstance(target, Instance):
        inner = read_signature(machine, machine.attribute(target, "__call__", site), site, depth + 1)
        if isinstance(inner, Unknown):
            return inner
        doc = target.attrs.get("__doc__", target.cls.attrs["__doc__"]) or inner.doc
        return replace(inner, name=target.attrs.get("__name__", target.cls.name), doc=doc)
    if isinstance(target, Function) and "__wrapped__" not in target.attrs:
        inner = _declared(machine, target)
    elif isinstance(target, Function):
        inner = read_signature(machine, target.attrs["__wrapped__"], site, depth + 1)
    elif isinstance(target, Bound):
        inner = read_signature(machine, target.function, site, depth + 1)
        inner = inner if isinstance(inner, Unknown) else _applied(inner, target)
    else:
        return as_unknown(target, site)
    if isinstance(inner, Unknown):
        return inner
    attrs = target.attrs
    name, doc = attrs.get("__name__", inner.name), attrs.get("__doc__", inner.doc)
    signature = inner if name is inner.name and doc is inner.doc else replace(inner, name=name, doc=doc)
    return _overridden(signature, attrs, target.site if isinstance(target, Function) else site)


def _overridden(signature: Signature, attrs: dict[str, Value], site: Site) -> Signature:
    marks = {id(attrs[name]) for name in ("__signature__", VOUCHED_FOR) if name in attrs}
    signature = replace(signature, rewriters=signature.rewriters | marks) if marks else signature
    if attrs.get("__signature__") is not None:
        return replace(signature, doubt=Unknown(site, "is given a `__signature__` at run time"))
    annotations = attrs.get("__annotations__", {})
    is_untouched = (
        isinstance(annotations, dict) and len(annotations) <= 1 and all(isinstance(k, Gap) for k in annotations)
    )
    return signature if is_untouched else replace(signature, doubt=Unknown(site, "has its `__annotations__` changed"))


def _common(signatures: list[Signature | Unknown], choice: Unknown) -> Signature | Unknown:
    """Return what the signatures agree on, where a run-time condition picks one of several wrappers."""
    first = signatures[0]
    known = [each for each in signatures if isinstance(each, Signature)]
    if (
        isinstance(first, Unknown)
        or any(each.function is not first.function for each in known)
        or len(known) < len(signatures)
    ):
        return choice
    shapes = {tuple(parameter.name for parameter in each.parameters) for each in known}
    return replace(
        first,
        name=first.name if all(each.name == first.name for each in known) else choice,
        doc=first.doc if all(each.doc == first.doc for each in known) else choice,
        doubt=next((each.doubt for each in known if each.doubt), choice if len(shapes) > 1 else None),
    )


def _applied(signature: Signature, bound: Bound) -> Signature:
    parameters = list(signature.parameters)
    for _ in bound.args:
        if parameters and not parameters[0].is_variadic:
            del parameters[0]
    return replace(
        signature,
        parameters=tuple(each._replace(default=bound.kwargs.get(each.name, each.default)) for each in parameters),
        has_receiver=signature.has_receiver and not bound.args,
        partial_keywords=signature.partial_keywords | set(bound.kwargs),
    )


def _declared(machine: Machine, function: Function) -> Signature:
    arguments, module = function.node.args, function.scope.module
    kinds = [
        *((each, _Kinds.POSITIONAL_ONLY) for each in arguments.posonlyargs),
        *((each, _Kinds.POSITIONAL_OR_KEYWORD) for each in arguments.args),
        *((each, _Kinds.VAR_POSITIONAL) for each in [arguments.vararg] if each),
        *((each, _Kinds.KEYWORD_ONLY) for each in arguments.kwonlyargs),
        *((each, _Kinds.VAR_KEYWORD) for each in [arguments.kwarg] if each),
    ]
    parameters = tuple(
        Parameter(
            node.arg,
            kind,
            _annotation(machine, node.annotation, function.scope),
            function.defaults.get(node.arg, MISSING),
            Site(node, module),
            _spelling(node.annotation, module) if node.annotation else None,
        )
        for node, kind in kinds
    )
    has_receiver = isinstance(function.scope.owner, Class) and function.binding != "staticmethod"
    returns = _annotation(machine, getattr(function.node, "returns", None), function.scope)
    has_receiver = has_receiver and bool(parameters) and parameters[0].name in ("self", "cls")
    return Signature(function, function.attrs["__name__"], function.attrs["__doc__"], parameters, returns, has_receiver)


def _spelling(node: ast.expr, module: Module) -> str:
    if node.lineno != node.end_lineno:
        return ast.unparse(node)
    return module.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode(errors="ignore")


def _annotation(machine: Machine, node: ast.expr | None, scope: Scope) -> Value:
    """Evaluate it now, since variables may change later. Defer it only if it uses a name that is not yet defined."""
    if node is None:
        return MISSING
    known = [machine.look_up(each.id, scope, Site(each, scope.module)) for each in _names(node)]
    if any(isinstance(each, Undefined) for each in known):
        return Deferred(lambda: machine.evaluate(node, scope))
    return known[0] if isinstance(node, ast.Name) else machine.evaluate(node, scope)


def _names(annotation: ast.expr) -> Iterator[ast.Name]:
    """Yield the names in an expression. The usual parts of a type are quicker to step through than to walk."""
    pending = [annotation]
    for node in pending:
        if isinstance(node, ast.Name):
            yield node
        elif isinstance(node, ast.Subscript):
            pending += [node.value, node.slice]
        elif isinstance(node, ast.Tuple):
            pending += node.elts
        elif not isinstance(node, ast.Constant):
            yield from (part for part in ast.walk(node) if isinstance(part, ast.Name))
