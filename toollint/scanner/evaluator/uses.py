"""Read from its syntax alone what a piece of code reads, assigns, changes in place and calls."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from toollint.scanner.evaluator.parsing import walk

MUTATORS = frozenset(
    {"add", "append", "extend", "insert", "setdefault", "update", "reverse", "sort"}
    | {"clear", "discard", "pop", "popitem", "remove", "__setitem__", "__delitem__", "__iadd__", "__imul__", "__ior__"}
    | {"difference_update", "intersection_update", "symmetric_difference_update"}
)
ITEM = "[]"
MADE, COPY = "()", "copy()"
"""The steps to what a call makes of a value, which may be any part of it, and to a new container of its items."""
_COPIERS = ("copy", "deepcopy", "dict", "list", "set", "sorted")
_WITHOUT_USES = frozenset(
    {ast.Constant, ast.keyword, ast.If, ast.Compare, ast.Return, ast.JoinedStr, ast.FormattedValue, ast.Tuple, ast.Dict}
)
"""The commonest nodes that do nothing themselves."""
Path = tuple[str, ...]
"""A name, and the attributes and `ITEM`s that follow it. The name is empty if the start is some other expression."""
_Arguments = tuple[tuple[int | str, tuple[Path, ...]], ...]


@dataclass(eq=False, repr=False)
class Uses:
    """Dicts serve as sets that keep their order, so that each scan takes the same steps."""

    read: set[Path] = field(default_factory=set)
    assigned: dict[Path, None] = field(default_factory=dict)
    mutated: dict[Path, None] = field(default_factory=dict)
    calls: dict[tuple[Path, _Arguments], None] = field(default_factory=dict)
    aliases: dict[str, list[Path]] = field(default_factory=dict)
    local: set[str] = field(default_factory=set)
    _expanded: dict[tuple[Path, ...], list[Path]] = field(default_factory=dict)

    def with_aliases(self, paths: tuple[Path, ...]) -> list[Path]:
        """Add what each path may stand for, as `t.x` stands for `TOOLS[].x` after `for t in TOOLS`."""
        if paths not in self._expanded:
            found = self._expanded[paths] = list(paths)
            for path in found:
                if path[0] in self.aliases and len(found) < 32:
                    known, longer = set(found), dict.fromkeys([each + path[1:] for each in self.aliases[path[0]]])
                    found += [each for each in longer if each not in known]
        return self._expanded[paths]


@lru_cache(maxsize=4096)
def uses_of(*roots: ast.AST) -> Uses:
    uses, only_changed, shared = Uses(), set(), set()
    for node in (each for root in roots for each in walk(root)):
        if type(node) in _WITHOUT_USES:
            continue
        if type(node) is ast.Name and type(node.ctx) is ast.Load and node not in only_changed:
            uses.read.add((node.id,))
        elif isinstance(node, (ast.Attribute, ast.Name)):
            if not isinstance(node.ctx, ast.Load):
                uses.assigned |= dict.fromkeys(_paths(node))
            elif node not in only_changed:
                uses.read.update(_paths(node))
            if isinstance(node, ast.Attribute) and node.attr in MUTATORS:
                uses.mutated |= dict.fromkeys(_paths(node.value))
        elif isinstance(node, ast.Call):
            given: list[tuple[int | str, ast.expr]] = [(each.arg or "", each.value) for each in node.keywords]
            given += enumerate(node.args)
            arguments = tuple([(key, _followed(_paths(each))) for key, each in given])
            uses.calls |= dict.fromkeys([(path, arguments) for path in _paths(node.func)])
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                _note_alias(uses, target, _paths(node.value))
        elif isinstance(node, (ast.For, ast.AsyncFor, ast.comprehension)):
            # A call such as `d.items()` or `enumerate(x)` hands out the items of its receiver or its arguments.
            call = node.iter if isinstance(node.iter, ast.Call) else None
            sources = [getattr(call.func, "value", call), *call.args] if call else [node.iter]
            _note_alias(uses, node.target, [(*path, ITEM) for each in sources for path in _paths(each)])
        elif isinstance(node, ast.AugAssign):
            uses.read.update(_paths(node.target), _paths(getattr(node.target, "value", node)))
            uses.mutated |= dict.fromkeys(_paths(node.target))
        elif isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
            only_changed.add(node.value)
            uses.mutated |= dict.fromkeys(_paths(node.value))
        elif isinstance(node, ast.Expr) and isinstance(method := getattr(node.value, "func", None), ast.Attribute):
            only_changed.update([method.value] if method.attr in ("add", "append", "extend") else [])
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            shared.update(node.names)
        elif isinstance(node, ast.arg):
            uses.local.add(node.arg)
    is_function = isinstance(roots[0], (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))
    uses.local = {*uses.local, *(path[0] for path in uses.assigned if not path[1:])} - shared if is_function else set()
    return uses


def _followed(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    return tuple([path for path in paths if path[0] and MADE not in path and path[-1] != COPY])


def _note_alias(uses: Uses, target: ast.expr, paths: Iterable[Path]) -> None:
    if isinstance(target, ast.Name):
        uses.aliases.setdefault(target.id, []).extend(path for path in paths if path[0])
    for part in getattr(target, "elts", ()):
        _note_alias(uses, part, [each for path in paths for each in (path, (*path, ITEM))])


def _paths(node: ast.AST) -> tuple[Path, ...]:
    """Return the places whose very object, and not a copy, an expression may give."""
    if isinstance(node, ast.Name):
        return ((node.id,),)
    if type(node) in _WITHOUT_USES:
        return (("",),)
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("get", "pop", "setdefault"):
        return tuple((*path[:-1], ITEM) for path in _paths(node.func))
    if isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
        return tuple([(*path, getattr(node, "attr", ITEM)) for path in _paths(node.value)])
    if isinstance(node, (ast.IfExp, ast.BoolOp)):
        parts = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
        return tuple(path for each in parts for path in _paths(each))
    if isinstance(node, ast.Call):
        step = COPY if getattr(node.func, "attr", getattr(node.func, "id", "")) in _COPIERS else MADE
        parts = [getattr(node.func, "value", node.func), *node.args, *(each.value for each in node.keywords)]
        return (("",), *((*path, step) for each in parts for path in _paths(each) if path[0]))
    sources = [clause.iter for clause in getattr(node, "generators", ())]
    return (("",), *((*path, COPY) for each in sources for path in _paths(each) if path[0]))
