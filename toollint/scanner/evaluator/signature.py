"""What `inspect.signature` and `__doc__` would show of a callable, through wrappers, methods and partials."""

import ast
from collections.abc import Iterable
from inspect import Parameter as _Kinds
from inspect import _ParameterKind as Kind
from typing import NamedTuple

from toollint.scanner.evaluator.definitions import annotation
from toollint.scanner.evaluator.effects import OPAQUE, UNFOLLOWED
from toollint.scanner.evaluator.machine import Machine
from toollint.scanner.evaluator.plain_data import contents
from toollint.scanner.evaluator.type_parameters import quotes_own_parameter
from toollint.scanner.evaluator.values import (
    MISSING,
    Bound,
    Class,
    Deferred,
    Function,
    Instance,
    Module,
    Scope,
    Site,
    Unknown,
    Value,
    as_unknown,
    force,
    gap_in,
    same,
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

    @property
    def annotation_node(self) -> ast.expr | None:
        return getattr(self.site.node, "annotation", None)


def quoted_text(node: ast.expr | None) -> str | None:
    """Return what stands between the quotes of an annotation that is a string."""
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


class Signature(NamedTuple):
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
    replaced: Unknown | None = None
    """Set if a wrapper replaces the signature with one that cannot be worked out."""
    rewriters: frozenset[int] = frozenset()
    """One id for each wrapper that sets `__signature__`, or that the settings declare "unchanged"."""
    as_read: tuple[Value, ...] = ()
    """The `contents` of its annotations and defaults when it was read."""

    @property
    def doubt(self) -> Unknown | None:
        if self.replaced or all(map(same, self.as_read, _contents(self.parameters))):
            return self.replaced
        return Unknown(self.function.site, "has a default or an annotation that is edited after it is registered")

    @property
    def scope(self) -> Scope:
        """Where quoted annotations are looked up."""
        return self.function.scope


def read_signature(machine: Machine, target: Value, site: Site, depth: int = 0) -> Signature | Unknown:
    if depth > 40:
        return Unknown(site, "is wrapped too many times")
    if isinstance(target, Unknown) and target.options:
        return _common([read_signature(machine, each, site, depth + 1) for each in target.options], target)
    if isinstance(target, (Function, Instance)) and "__wrapped__" in target.attrs:
        inner = read_signature(machine, target.attrs["__wrapped__"], site, depth + 1)
    elif isinstance(target, Instance) and not target.cls.defines("__signature__", "__wrapped__", "__getattr__"):
        inner = read_signature(machine, machine.attribute(target, "__call__", site), site, depth + 1)
        if isinstance(inner, Signature):
            doc = target.cls.attrs["__doc__"] or inner.doc
            if doc is not inner.doc and isinstance(inner.doc, str) and "\n" in inner.doc:  # It may describe parameters.
                doc = Unknown(target.cls.site, "and its `__call__` both have a docstring, and frameworks mix the two")
            inner = inner._replace(name=target.cls.name, doc=doc)
    elif isinstance(target, Function):
        inner = _declared(machine, target)
    elif isinstance(target, Bound):
        inner = read_signature(machine, target.function, site, depth + 1)
        inner = inner if isinstance(inner, Unknown) else _applied(inner, target)
    else:
        return as_unknown(target, site)
    if isinstance(inner, Unknown):
        return inner
    attrs = target.attrs
    name, doc = attrs.get("__name__", inner.name), attrs.get("__doc__", inner.doc)
    signature = inner if name is inner.name and doc is inner.doc else inner._replace(name=name, doc=doc)
    return _overridden(signature, attrs, target.site if isinstance(target, Function) else site)


def _overridden(signature: Signature, attrs: dict[str, Value], site: Site) -> Signature:
    marks = {id(attrs[name]) for name in ("__signature__", VOUCHED_FOR, OPAQUE) if name in attrs}
    if marks:
        marks |= signature.rewriters
        handed_out = signature.function.attrs.get(OPAQUE)
        if "__signature__" in attrs and isinstance(handed_out, Unknown) and handed_out.reason == UNFOLLOWED:
            marks.discard(id(handed_out))  # Passing the function to what computes the new signature is the same change.
        signature = signature._replace(rewriters=frozenset(marks))
    own = signature.function.attrs.get("__annotations__", signature.function.annotations)
    if attrs.get("__signature__") is not None or attrs.get("__annotations__", own) is not own:
        return signature._replace(replaced=Unknown(site, "is given a `__signature__` or `__annotations__` at run time"))
    return signature._replace(replaced=as_unknown(attrs[OPAQUE], site)) if OPAQUE in attrs else signature


def _contents(parameters: Iterable[Parameter]) -> tuple[Value, ...]:
    found = contents(*(part for each in parameters for part in (each.annotation, each.default)))
    return len(found), *found, *(each.attrs["__doc__"] for each in found if isinstance(each, Class))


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
    return first._replace(
        name=first.name if all(each.name == first.name for each in known) else choice,
        doc=first.doc if all(each.doc == first.doc for each in known) else choice,
        replaced=next((each.replaced for each in known if each.replaced), choice if len(shapes) > 1 else None),
    )


def _applied(signature: Signature, bound: Bound) -> Signature:
    if bound.is_partial and "__wrapped__" in bound.attrs:  # Frameworks differ on whether the filled parameters show.
        return signature._replace(replaced=Unknown(signature.function.site, "is wrapped in a partial that mimics it"))
    parameters = list(signature.parameters)
    for _ in bound.args:
        if parameters and not parameters[0].is_variadic:
            del parameters[0]
    left = tuple(each._replace(default=bound.kwargs.get(each.name, each.default)) for each in parameters)
    has_receiver = signature.has_receiver and not bound.args
    return signature._replace(parameters=left, has_receiver=has_receiver, as_read=_contents(left))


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
            _annotation(machine, function, node.arg, node.annotation),
            function.defaults.get(node.arg, MISSING),
            Site(node, module),
            _spelling(node.annotation, module) if node.annotation else None,
        )
        for node, kind in kinds
    )
    has_receiver = isinstance(function.scope.owner, Class) and function.binding != "staticmethod"
    returns = _annotation(machine, function, "return", getattr(function.node, "returns", None))
    has_receiver = has_receiver and bool(parameters) and parameters[0].name in ("self", "cls")
    name, doc = function.attrs["__name__"], function.attrs["__doc__"]
    return Signature(function, name, doc, parameters, returns, has_receiver, as_read=_contents(parameters))


def _spelling(node: ast.expr, module: Module) -> str:
    if node.lineno != node.end_lineno:
        return ast.unparse(node)
    return module.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode(errors="ignore")


def _annotation(machine: Machine, function: Function, name: str, node: ast.expr | None) -> Value:
    """Return what a framework finds under the name in `__annotations__`, with any text evaluated as of now."""
    table, scope = function.attrs.get("__annotations__", function.annotations), function.scope
    if not isinstance(table, dict) or gap_in(table):
        return Unknown(function.site, "has its `__annotations__` changed")
    value, site = table.get(name, MISSING), Site(node or function.node, scope.module)
    if node and quotes_own_parameter(function.site, node):
        return Unknown(site, "names a type parameter as text, which only some Pythons and frameworks look up")
    if node and isinstance(value, Deferred) and scope.module.postpones_annotations:
        value = annotation(machine, node, scope)
    now = machine.evaluate_text(text, scope, site) if isinstance(text := force(value), str) else text
    # A name that is not yet defined may be by the time that the framework looks.
    return value if any(isinstance(each, Unknown) for each in contents(now)) else now
