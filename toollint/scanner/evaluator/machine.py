"""The evaluator's state, and its bounds."""

from __future__ import annotations

import ast
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol

from toollint.scanner.evaluator import assignments, attributes, calls, expressions, library, statements, step_cost
from toollint.scanner.evaluator.branches import Branches, Flow
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.evaluator.parsing import ParseError, parse_expression
from toollint.scanner.evaluator.values import (
    BUILTINS,
    MISSING,
    TOO_LONG,
    Class,
    External,
    Function,
    Instance,
    Keywords,
    Scope,
    Site,
    Undefined,
    Unknown,
    Value,
    View,
    force,
)

MAX_STEPS = 1_000_000
"""The budget of one top-level statement or explored function. It grows by one for every two characters read."""
MAX_SCAN_STEPS = 2_000_000
"""The budget of the whole scan. It grows by one for each character read."""
FREE_STEPS = 2_000
"""Steps that each statement gets even after the scan's budget is spent, so one runaway does not hide other tools."""


class EvaluatorHost(Protocol):
    """What the evaluator asks about the world outside the scanned files. `MISSING` means "nothing special"."""

    def knows(self, name: str) -> bool: ...
    def is_framework(self, name: str) -> bool: ...
    def replacement(self, name: str, *, is_method: bool) -> Value: ...
    def defined(self, value: Function | Class) -> None: ...
    def matters(self, function: Function) -> bool: ...
    def note_start(self, owner: Value, name: str, site: Site) -> None: ...
    def note_missing(self, function: Function, name: str, site: Site) -> None: ...
    def note_probe(self, value: Value, site: Site) -> None: ...
    def note_patch(self, name: str, site: Site) -> None: ...
    def tools_found(self) -> int: ...
    def call_external(self, name: str, args: list[Value], kwargs: Keywords, site: Site) -> Value: ...
    def initialise(self, instance: Instance, args: list[Value], kwargs: Keywords, site: Site) -> None: ...
    def outside_attribute(self, owner: Value, name: str, site: Site) -> Value: ...


class Machine:
    def __init__(self, modules: Modules, host: EvaluatorHost) -> None:
        self.modules: Modules = modules
        self.host = host
        self.models = library.MODELS
        self.branches: Branches = Branches()
        self.steps = 0
        self.limit = self.outer_limit = MAX_STEPS
        self.stack: list[Function] = []
        self._is_idle = True
        self._spent = 0
        self.called: set[ast.AST] = set()
        self.awaited: set[ast.expr] = set()
        self.pauses = 0
        """How many `await`s may have let another task run."""
        self.overloads: dict[ast.AST, list[Value]] = {}
        """What is registered with each `singledispatch` function. A call may reach any of them."""
        self.spoilt_calls: dict[object, Value] = {}
        self.caches: dict[Function, Keywords] = {}
        self.instantiated: set[Class] = set()
        self.wasted: Counter[ast.AST] = Counter()
        """Steps spent in each function that seemed to make tools, on calls that made none."""
        self.unfinished: Counter[ast.AST] = Counter()
        """Steps spent in each function on calls that a budget cut short."""
        self.given_up: set[ast.AST] = set()
        self.registering: set[ast.AST] = set()
        """The functions that have been seen to make a tool."""
        self.too_slow: set[tuple[ast.AST, int]] = set()
        self.reached: set[ast.stmt] = set()
        self.skipped: dict[ast.stmt, tuple[list[ast.stmt], Scope]] = {}
        """Blocks that were skipped because of a flag's value, which the running program may still change."""

    def tick(self, cost: int = 1) -> None:
        self.steps += cost
        if self.steps > self.limit:
            raise calls.ExhaustedError

    @contextmanager
    def afresh(self, *, is_limited: bool = True) -> Iterator[None]:
        """Run a block with a new step budget and an empty call stack, outside any open branch."""
        saved = self.steps, self.limit, self.outer_limit, self.stack, self._is_idle
        left = MAX_SCAN_STEPS + self.modules.characters - self._spent
        limit = min(MAX_STEPS + self.modules.characters // 2, FREE_STEPS + max(left, 0))
        self.limit = self.outer_limit = limit if is_limited else sys.maxsize
        self.steps, self.stack, self._is_idle = 0, [], False
        token, branches = step_cost.TICK.set(self.tick), self.branches.swap([])
        try:
            yield
        finally:
            self.branches.swap(branches)
            step_cost.TICK.reset(token)
            self._spent += max(min(self.steps, limit) - FREE_STEPS, 0)
            self.steps, self.limit, self.outer_limit, self.stack, self._is_idle = saved

    def _alone(self, action: Callable[[], Value], site: Site) -> Value:
        """Run an action that was asked for outside any walk. If it exceeds its budget, return an `Unknown`."""
        try:
            with self.afresh():
                return action()
        except (calls.ExhaustedError, RecursionError):
            return Unknown(site, TOO_LONG)

    def evaluate(self, node: ast.expr, scope: Scope) -> Value:
        if self._is_idle:
            return self._alone(partial(self.evaluate, node, scope), Site(node, scope.module))
        self.tick()
        value = expressions.HANDLERS.get(type(node), expressions.not_followed)(self, node, scope)
        if type(value) is Undefined or (type(node) is not ast.Name and isinstance(value, Unknown)):
            self.branches.may_raise()
        elif type(value) is View and not isinstance(node, ast.Call):
            value[:] = value.read()
        return value

    def run(self, body: list[ast.stmt], scope: Scope) -> Flow:
        return statements.run_block(self, body, scope)

    def call(self, callee: Value, args: list[Value], kwargs: Keywords, site: Site) -> Value:
        if self._is_idle:
            return self._alone(partial(self.call, callee, args, kwargs, site), site)
        return calls.call(self, callee, args, kwargs, site)

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        if name.startswith("run") or name.endswith("_app"):
            self.host.note_start(owner, name, site)
        value = attributes.find(self, owner, name, site)
        if value is MISSING and isinstance(owner, Function):
            self.host.note_missing(owner, name, site)
        return Unknown(site) if value is MISSING else value

    def assign(self, target: ast.expr, value: Value, scope: Scope) -> None:
        assignments.assign(self, target, value, scope)

    def bind(self, name: str, value: Value, scope: Scope) -> None:
        self.branches.changing(scope.rebinds.get(name, scope).names)[name] = value

    def look_up(self, name: str, scope: Scope, site: Site, *, is_lazy: bool = False) -> Value:
        current: Scope | None = scope.rebinds.get(name, scope)
        while current:
            if name in current.names:
                return current.names[name] if is_lazy else force(current.names[name])
            current = current.parent
        if (value := self.modules.from_stars(self, scope.module, name)) is not MISSING:
            return value
        return External(f"builtins.{name}") if name in BUILTINS else Undefined(site, "is not defined")

    def evaluate_text(self, text: str, scope: Scope, site: Site) -> Value:
        """Return the meaning of a quoted annotation."""
        step_cost.visited(len(text))
        try:
            node = parse_expression(text)
        except ParseError:
            return Unknown(site, f"holds the annotation {text[:60]!r}, which is too large or deep to work out")
        except SyntaxError:
            return Unknown(site, f"holds the annotation {text[:60]!r}, which is not a type")
        for part in ast.walk(node):
            ast.copy_location(part, site.node)
        return self.evaluate(node, Scope(site.module, scope))
