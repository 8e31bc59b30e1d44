"""What one module imports, reads and calls, and under which guards. It is read from the syntax tree alone."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from toollint.core.backports import TryStar

CALLED = "()"
"""The step of a path that stands for a call: `("mcp", "Server", "()")` is a server."""
Chain = tuple[str, ...]

_ERRORS = frozenset({"ModuleNotFoundError", "ImportError", "AttributeError", "TypeError"})
_CATCHES = {"Exception": _ERRORS, "BaseException": _ERRORS, "ImportError": {"ImportError", "ModuleNotFoundError"}}
_PROBE = re.compile(
    r"TYPE_CHECKING|hasattr|getattr|find_spec|signature|(?i:version|major|legacy|available|installed|supports)"
    r"|(?i:(\b|_)(has|have)_|(\bv|_v?|mcp|sdk)[1-9](\b|_))"
)
"""Words that show a condition to be about what is installed."""
_COMMAND_LINE = re.compile(r"\b(args|argv|options|opts)\b")
_EXITS = ("exit", "_exit", "quit")


@dataclass(eq=False)
class Namespace:
    """A module, class or function. `name` is the qualified name, which is empty for the module."""

    name: str
    parent: "Namespace | None" = None
    is_class: bool = False
    lines: range = range(0)
    bound: dict[str, set["Meaning"]] = field(default_factory=lambda: defaultdict(set))
    placeholders: set[str] = field(default_factory=set)
    """The names that are set to None, which leaves the meaning that they have when they are used."""


Meaning = tuple[Namespace | None, Chain] | None
"""A path that starts from a name in a namespace, or from the import root if there is none. None is unknown."""


class Guards(NamedTuple):
    function: str = ""
    """The function that must be called for this to run, if any."""
    is_conditional: bool = False
    caught: frozenset[str] = frozenset()
    """The errors that the code recovers from, or avoids by a test of the version."""


class Imported(NamedTuple):
    module: str
    name: str | None
    node: ast.stmt
    guards: Guards


class Reference(NamedTuple):
    """A chain of attributes and calls that starts from a name."""

    namespace: Namespace
    chain: Chain
    keywords: tuple[str, ...]
    node: ast.expr
    guards: Guards


def absolute(module: str, level: int, package: str) -> str:
    base = package.split(".")[: package.count(".") + 2 - level] if 0 < level <= package.count(".") + 1 else []
    return "" if level and not any(base) else ".".join(filter(None, (*base, module)))


def chain_of(node: ast.expr | None) -> Chain:
    steps: list[str] = []
    while isinstance(node, ast.Attribute | ast.Call):
        steps.append(node.attr if isinstance(node, ast.Attribute) else CALLED)
        node = node.value if isinstance(node, ast.Attribute) else node.func
    return (node.id, *reversed(steps)) if isinstance(node, ast.Name) else ()


class Outline:
    def __init__(self, tree: ast.Module, name: str, package: str) -> None:
        self._name, self._package = name, package
        self.top = Namespace("")
        self.functions: list[Namespace] = []
        self.imports: list[Imported] = []
        self.references: list[Reference] = []
        self.assigned: set[str] = set()
        """The attributes that it sets on other objects than `self`."""
        self._block(tree.body, self.top, Guards())

    def _block(self, body: list[ast.stmt], namespace: Namespace, guards: Guards) -> None:
        for node in body:
            self._statement(node, namespace, guards)
            # After `if is_old: return`, the rest of the block is as guarded as an `else` would be.
            if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return | ast.Continue):
                guards = guards._replace(caught=_under(node.test, guards).caught)
            elif isinstance(node, ast.Try) and any(isinstance(each.body[-1], ast.Return) for each in node.handlers):
                guards = guards._replace(caught=guards.caught | (_caught(node) if _has_import(node) else set()))

    def _statement(self, node: ast.stmt, namespace: Namespace, guards: Guards) -> None:
        match node:
            case ast.Import(names):
                for alias in names:
                    self.imports.append(Imported(alias.name, None, node, guards))
                    path = tuple(alias.name.split("."))
                    namespace.bound[alias.asname or path[0]].add((None, path if alias.asname else path[:1]))
            case ast.ImportFrom(module, names, level):
                source = absolute(module or "", level, self._package)
                for alias in names:
                    self.imports.append(Imported(source, None if alias.name == "*" else alias.name, node, guards))
                    namespace.bound[alias.asname or alias.name].add((None, (*source.split("."), alias.name)))
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(node, namespace, guards)
            case ast.If(test, body, orelse):
                self._expression(test, namespace, guards)
                is_main = self._name.endswith("__main__") and ast.unparse(test) == "__name__ == '__main__'"
                inner = _under(test, guards)
                self._block(body, namespace, guards if is_main else inner)
                self._block(orelse, namespace, inner)
            case ast.Try() | TryStar():
                tried = guards._replace(caught=guards.caught | _caught(node))
                self._block(node.body, namespace, tried)
                self._block(node.orelse, namespace, tried if _has_import(node) else guards)
                for handler in node.handlers:
                    self._block(handler.body, namespace, Guards(guards.function, True, _ERRORS))
                self._block(node.finalbody, namespace, guards)
            case ast.With(items, body) | ast.AsyncWith(items, body):
                for item in items:
                    self._parts(item, namespace, guards)
                    if isinstance(call := item.context_expr, ast.Call) and "suppress" in chain_of(call):
                        guards = guards._replace(caught=guards.caught | _errors(ast.Tuple(call.args)))
                self._block(body, namespace, guards)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, value) if len(
                path := chain_of(target)
            ) == 1 or (len(path) == 2 and path[0] == "self"):
                if value is not None:
                    self._expression(value, namespace, guards)
                    if isinstance(value, ast.Constant) and value.value is None:
                        namespace.placeholders.add(path[-1])
                    else:
                        owner = self._class_around(namespace) if path[1:] else namespace
                        owner.bound[".".join(path)].add((namespace, found) if (found := chain_of(value)) else None)
            case ast.AnnAssign(target, _, value):
                self._parts(ast.Tuple([target, *filter(None, [value])]), namespace, guards)
            case ast.Match(subject):
                self._parts(node, namespace, _under(subject, guards))
            case ast.For() | ast.AsyncFor() | ast.While():
                self._parts(node, namespace, guards._replace(is_conditional=True))
            case _:
                self._parts(node, namespace, guards)

    def _definition(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, namespace: Namespace, guards: Guards
    ) -> None:
        name = f"{namespace.name}.{node.name}".removeprefix(".")
        first = min(each.lineno for each in (node, *node.decorator_list))
        inner = Namespace(name, namespace, isinstance(node, ast.ClassDef), range(first, (node.end_lineno or 0) + 1))
        namespace.bound[node.name].add((None, (*self._name.split("."), *name.split("."))))
        for decorator in node.decorator_list:
            self._expression(decorator, namespace, guards)
        if isinstance(node, ast.ClassDef):
            self._parts(ast.Tuple(node.bases), namespace, guards)
            self._block(node.body, inner, guards)
            return
        self.functions.append(inner)
        for argument in (each for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)):
            inner.bound[argument.arg].add(_instance(argument.annotation, namespace))
        namespace.bound[node.name + CALLED].add(_instance(node.returns, namespace))
        self._block(node.body, inner, Guards(name, guards.is_conditional, guards.caught))

    def _class_around(self, namespace: Namespace) -> Namespace:
        while not namespace.is_class and namespace.parent:
            namespace = namespace.parent
        return namespace

    def _parts(self, node: ast.AST, namespace: Namespace, guards: Guards) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child, namespace, guards)
            else:
                self._expression(child, namespace, guards)

    def _expression(self, node: ast.AST, namespace: Namespace, guards: Guards) -> None:
        if isinstance(node, ast.Constant):
            return
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                namespace.bound[node.id].add(None)
        elif isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            self.assigned.add(node.attr)
            self._expression(node.value, namespace, guards)
        elif isinstance(node, ast.Call | ast.Attribute):
            keywords = node.keywords if isinstance(node, ast.Call) else []
            if chain := chain_of(node):
                names = tuple(each.arg for each in keywords if each.arg)
                self.references.append(Reference(namespace, chain, names, node, guards))
            start: ast.expr = node.func if isinstance(node, ast.Call) else node
            while isinstance(start, ast.Attribute):
                start = start.value
            for each in (start, *(node.args if isinstance(node, ast.Call) else ()), *(each.value for each in keywords)):
                self._expression(each, namespace, guards)
        elif isinstance(node, ast.IfExp | ast.BoolOp):
            self._parts(node, namespace, _under(node.test if isinstance(node, ast.IfExp) else node.values[0], guards))
        elif isinstance(node, ast.Lambda):
            inner = Namespace(namespace.name, namespace)
            inner.bound.update({each.arg: {None} for each in ast.walk(node.args) if isinstance(each, ast.arg)})
            self._expression(node.body, inner, guards._replace(is_conditional=True))
        else:
            self._parts(node, namespace, guards)


def _instance(annotation: ast.expr | None, namespace: Namespace) -> Meaning:
    match annotation:
        case ast.Subscript(value) if chain_of(value)[-1:] != ("Optional",):
            return _instance(value, namespace)
        case ast.Subscript(_, value) | ast.BinOp(value, ast.BitOr(), ast.Constant(None)):
            return _instance(value, namespace)
        case ast.Constant(str(text)):
            return namespace, (*text.partition("[")[0].split("."), CALLED)
    return (namespace, (*chain, CALLED)) if (chain := chain_of(annotation)) else None


def _under(test: ast.expr, guards: Guards) -> Guards:
    words = " ".join(
        word
        for node in ast.walk(test)
        if isinstance(word := getattr(node, "id", None) or getattr(node, "attr", None), str)
    )
    is_probe = _PROBE.search(words) and not _COMMAND_LINE.search(words)
    return Guards(guards.function, True, _ERRORS if is_probe else guards.caught)


def _has_import(node: ast.Try | TryStar) -> bool:
    return any(isinstance(each, ast.Import | ast.ImportFrom) for each in node.body)


def _caught(node: ast.Try | TryStar) -> frozenset[str]:
    """A handler that ends by raising or exiting only rewords the failure."""
    recovering = (each for each in node.handlers if not _gives_up(each.body[-1]))
    return frozenset().union(*(_errors(each.type) for each in recovering))


def _gives_up(last: ast.stmt) -> bool:
    chain = chain_of(last.value) if isinstance(last, ast.Expr) else ()
    return isinstance(last, ast.Raise) or (len(chain) > 1 and chain[-2] in _EXITS)


def _errors(kinds: ast.expr | None) -> frozenset[str]:
    if kinds is None:
        return _ERRORS
    names = {each.id for each in ast.walk(kinds) if isinstance(each, ast.Name)}
    return frozenset(names).union(*(_CATCHES.get(name, ()) for name in names))
