"""Tell, from the names in its source, whether a function may lead to a tool."""

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse

from toollint.scanner.evaluator.parsing import spaced, walk
from toollint.scanner.evaluator.values import Call, Class, External, Function, Module, force

_MAX_CALLERS = 2
"""A function is explored if it is at most this many calls away from a framework's API."""


@dataclass(eq=False, repr=False)
class _NameUses:
    called: set[str] = field(default_factory=set)
    """The last name of whatever is called, used as a decorator or subclassed."""
    taken: set[str] = field(default_factory=set)
    """Names that are used as values."""
    members: set[str] = field(default_factory=set)
    """The names in `taken` that the block itself imports, or that are attributes of a global."""

    @cached_property
    def mentioned(self) -> set[str]:
        return self.called | self.taken


class Relevance:
    def __init__(self, entry_words: set[str], wanted: Container[str]) -> None:
        self._entry_words, self._wanted = entry_words, wanted
        self.callables = set(entry_words)
        """Names that make or register tools when they are called, used as a decorator or subclassed."""
        self.objects: set[str] = set()
        """Names of servers and of functions that register tools. Any use of one, even as an argument, matters."""
        self.functions: list[Function] = []
        self._mattering: set[Function] = set()
        self._distances: dict[str, int] = {}
        self._words: dict[tuple[ast.stmt, ast.stmt], set[str]] = {}
        self._nameless: dict[Function, set[str]] = {}
        """The functions that have none of the names in `_searched`, each with its words."""
        self._searched: set[str] = set()
        self._uses: dict[ast.stmt, _NameUses] = {}
        self._serving: dict[ast.AST, bool] = {}

    def matters(self, function: Function) -> bool:
        node = function.node
        if function in self._mattering:
            return True
        return not isinstance(node, ast.Lambda) and self.block_matters(function.scope.module, node.body)

    def include(self, function: Function) -> None:
        self._mattering.add(function)
        self._nameless.pop(function, None)

    def block_matters(self, module: Module, body: list[ast.stmt]) -> bool:
        words = self._words_in(module, body)
        if self.callables.isdisjoint(words) and self.objects.isdisjoint(words):
            return False
        uses = self._uses_in(module, body)
        return not self.callables.isdisjoint(uses.called) or any(
            name in uses.members or self._is_object(module, name) for name in sorted(self.objects & uses.taken)
        )

    def _words_in(self, module: Module, body: list[ast.stmt]) -> set[str]:
        if (key := (body[0], body[-1])) not in self._words:
            self._words[key] = set(spaced(_source(module, body).encode()).decode().split())
        return self._words[key]

    def _is_object(self, module: Module, name: str) -> bool:
        """Tell whether, in this module, the name really is such a server or function and not something else."""
        if name not in module.scope.names:
            return bool(module.scope.stars)
        value = force(module.scope.names[name])
        if isinstance(value, Function) and value.scope.owner is None:
            return value in self._mattering
        return not isinstance(value, (Class, External, Call, Module))

    def mentions(self, function: Function) -> set[str]:
        node = function.node
        return set() if isinstance(node, ast.Lambda) else self._uses_in(function.scope.module, node.body).mentioned

    def may_serve(self, function: Function) -> bool:
        """Tell whether the function may start a server, or an event loop for one."""
        if (node := function.node) not in self._serving:
            source = "\n".join(function.scope.module.lines[node.lineno - 1 : node.end_lineno])
            self._serving[node] = bool(re.search(r"\.run(?<!subprocess\.run)(_\w*async)?\(", source))
        return self._serving[node]

    def is_direct(self, function: Function) -> bool:
        """Tell whether the function itself mentions a framework's API."""
        return not self._entry_words.isdisjoint(self.mentions(function))

    def _uses_in(self, module: Module, body: list[ast.stmt]) -> _NameUses:
        if body[0] not in self._uses:
            self._uses[body[0]] = _find_uses(module, body)
        return self._uses[body[0]]

    def spread(self) -> list[Function]:
        """Return the functions that may lead to a tool, and their callers, which show what arguments they get."""
        while True:
            before = len(self._mattering)
            found = list(filter(self.matters, self._with_a_name()))
            self._mattering.update(found)
            for function in found:
                owner, name = function.scope.owner, called_as(function)
                distances = [self._distances[each] + 1 for each in self._distances.keys() & self.mentions(function)]
                distance = 0 if self.is_direct(function) else min(distances, default=1)
                if distance >= _MAX_CALLERS:
                    continue
                self._distances.setdefault(name, distance)
                if owner is None:
                    self.objects.add(name)
                elif isinstance(owner, Class) and (name == owner.name or self._is_distinctive(function, name)):
                    self.callables.add(name)
            if len(self._mattering) == before:
                return found

    def _with_a_name(self) -> Iterator[Function]:
        """Yield the functions that may matter. Most have none of the names, and are searched only for new ones."""
        names = self.callables | self.objects
        if new := names - self._searched:
            self._nameless = {each: words for each, words in self._nameless.items() if new.isdisjoint(words)}
        self._searched = names
        for each in filterfalse(self._nameless.__contains__, self.functions):
            if (module := each.scope.module).name not in self._wanted:
                continue
            body = each.node.body
            if (
                each in self._mattering
                or not isinstance(body, list)
                or not names.isdisjoint(self._words_in(module, body))
            ):
                yield each
            else:
                self._nameless[each] = self._words_in(module, body)

    def _is_distinctive(self, method: Function, name: str) -> bool:
        """Methods are matched by name alone, so a short name such as `get` or `run` would match too much."""
        return len(name) > 4 and len(method.node.args.args) > 1 and self.is_direct(method)


def called_as(function: Function) -> str:
    name, owner = function.qualname.rpartition(".")[2], function.scope.owner
    return owner.name if isinstance(owner, Class) and name.startswith("__") else name


def _source(module: Module, body: list[ast.stmt]) -> str:
    first = min(each.lineno for each in [body[0], *getattr(body[0], "decorator_list", ())])
    return "\n".join(module.lines[first - 1 : body[-1].end_lineno])


def _find_uses(module: Module, body: list[ast.stmt]) -> _NameUses:
    uses, local, imported, receivers = _NameUses(), set(), set(), set()
    for node in (part for statement in body for part in walk(statement)):
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Store:
                local.add(node.id)
            elif node not in receivers and node.id not in local:
                uses.taken.add(node.id)
        elif type(node) is ast.Attribute:
            receivers.add(node.value)
            if node not in receivers and ((root := _root(node)) in imported or root in module.scope.names):
                uses.members.add(node.attr)
        elif type(node) is ast.alias:
            imported.add(node.asname or node.name.partition(".")[0])
            uses.members.add(node.name)
        else:
            heads = [node.func] if type(node) is ast.Call else getattr(node, "decorator_list", ())
            for head in [*heads, *node.bases] if type(node) is ast.ClassDef else heads:
                head = head.value if isinstance(head, ast.Subscript) else head
                uses.called.add(getattr(head, "attr", None) or getattr(head, "id", ""))
    uses.taken |= uses.members
    return uses


def _root(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return getattr(node, "id", None)
