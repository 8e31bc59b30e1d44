"""Blocks and control flow."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from toollint.core.backports import TryStar
from toollint.scanner.evaluator import (
    arithmetic,
    assignments,
    definitions,
    effects,
    expressions,
    iterators,
    operators,
    step_cost,
    widening,
)
from toollint.scanner.evaluator.branches import Flow
from toollint.scanner.evaluator.calls import MAX_SIDE_STEPS, ExhaustedError
from toollint.scanner.evaluator.values import (
    SCALARS,
    SEQUENCES,
    Bound,
    Class,
    Function,
    Gap,
    Instance,
    Member,
    OneShot,
    Scope,
    Site,
    Unknown,
    Unordered,
    Value,
    as_unknown,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine

_NEXT: Flow = Flow.NEXT
_SUPPRESS = "contextlib.suppress"
_MAX_TURNS = 2000
"""After this many iterations, a `while` loop is treated as if its condition were unknown."""


def run_block(machine: Machine, body: list[ast.stmt], scope: Scope) -> Flow:
    if body:
        machine.reached.add(body[0])
    for index, node in enumerate(body):
        machine.tick()
        flow = HANDLERS.get(type(node), _not_followed)(machine, node, scope)
        if flow is None or flow is _NEXT:
            if isinstance(node, ast.If) and index + 1 < len(body):
                machine.reached.add(body[index + 1])
            continue
        step_cost.copied(len(body) - index)
        rest = body[index + 1 :]
        if Flow.NEXT not in flow:
            if isinstance(node, ast.If):
                _skip(machine, rest, scope)
            return flow
        return _unless_left(machine, flow, partial(run_block, machine, rest, scope), scope, _site(node, scope))
    return Flow.NEXT


def _unless_left(machine: Machine, flow: Flow, rest: Callable[[], Flow], scope: Scope, site: Site) -> Flow:
    """Run the rest of a block after a statement that may have returned, broken out or continued."""
    return machine.branches.fork([rest, lambda: flow & ~Flow.NEXT], scope, site)


def _site(node: ast.stmt, scope: Scope) -> Site:
    return Site(getattr(node, "test", None) or getattr(node, "iter", None) or node, scope.module)


def _skip(machine: Machine, body: list[ast.stmt], scope: Scope) -> None:
    if body:
        machine.skipped.setdefault(body[0], (body, scope))


def _not_followed(machine: Machine, node: ast.stmt, scope: Scope) -> None:
    expressions.not_followed(machine, node, scope)
    machine.branches.may_raise()


def _expression(machine: Machine, node: ast.Expr, scope: Scope) -> None:
    machine.evaluate(node.value, scope)


def _raise(machine: Machine, node: ast.Raise, scope: Scope) -> Flow:
    if node.exc and machine.branches.guards:  # The program may go on, with whatever making the error has changed.
        machine.evaluate(node.exc, scope)
        machine.modules.may_abort(machine, node.exc)
    machine.branches.may_raise()
    return Flow.RAISE


def _return(machine: Machine, node: ast.Return, scope: Scope) -> Flow:
    scope.returns.append(machine.evaluate(node.value, scope) if node.value else None)
    return Flow.RETURN


def _if(machine: Machine, node: ast.If, scope: Scope) -> Flow:
    verdict = operators.truth(machine.evaluate(node.test, scope))
    if verdict is None:
        paths = [partial(run_block, machine, body, scope) for body in (node.body, node.orelse)]
        return machine.branches.fork(paths, scope, _site(node, scope))
    if not _is_constant(node.test):
        _skip(machine, node.orelse if verdict else node.body, scope)
    return run_block(machine, node.body if verdict else node.orelse, scope)


@lru_cache(maxsize=4096)
def _is_constant(test: ast.expr) -> bool:
    return all(part.id.isupper() for part in ast.walk(test) if isinstance(part, ast.Name))


def _for(machine: Machine, node: ast.For | ast.AsyncFor, scope: Scope) -> Flow:
    site, flow = _site(node, scope), Flow.NEXT

    def once(item: Value) -> Flow:
        machine.assign(node.target, item, scope)
        return _after_iteration(run_block(machine, node.body, scope))

    def step(item: Value) -> Flow:
        if not isinstance(item, Gap):
            return once(item)
        # Turns that may not happen are dear, and nested ones multiply. Give up early unless they find tools.
        if machine.host.tools_found() == found and (
            machine.steps - started > MAX_SIDE_STEPS or (node, MAX_SIDE_STEPS) in machine.too_slow
        ):
            machine.too_slow.add((node, MAX_SIDE_STEPS))
            raise ExhaustedError
        widening.before_any_turn(machine, node.body, scope, as_unknown(item, site))
        possible = item.options or (as_unknown(item, site),)
        return machine.branches.fork([*(partial(once, each) for each in possible), partial(omit, item)], scope, site)

    def omit(item: Gap) -> Flow:
        if isinstance(item, Unordered):  # This turn is sure to come, only not now.
            machine.branches.exits()
        return Flow.NEXT

    def take(item: Value) -> bool:
        nonlocal flow
        flow = step(item) if flow is Flow.NEXT else _unless_left(machine, flow, partial(step, item), scope, site)
        return Flow.NEXT not in flow

    iterable = machine.evaluate(node.iter, scope)
    started, found = machine.steps, machine.host.tools_found()
    iterators.feed(iterable, take, site)
    return _after_loop(machine, node, flow, scope)


def _while(machine: Machine, node: ast.While, scope: Scope) -> Flow:
    site, flow, turns = _site(node, scope), Flow.NEXT, 0

    def once() -> Flow:
        return _after_iteration(run_block(machine, node.body, scope))

    while Flow.NEXT in flow and (verdict := operators.truth(machine.evaluate(node.test, scope))) is not False:
        if verdict is None or flow is not Flow.NEXT or turns == _MAX_TURNS:
            widening.before_any_turn(machine, [node], scope, Unknown(site))
            flow |= machine.branches.fork([once, lambda: Flow.NEXT], scope, site)
            break
        flow, turns = once(), turns + 1
    return _after_loop(machine, node, flow, scope)


def _after_iteration(flow: Flow) -> Flow:
    return (flow & ~Flow.CONTINUE) | Flow.NEXT if Flow.CONTINUE in flow else flow


def _after_loop(machine: Machine, node: ast.For | ast.AsyncFor | ast.While, flow: Flow, scope: Scope) -> Flow:
    if node.orelse and Flow.NEXT in flow:
        otherwise = partial(run_block, machine, node.orelse, scope)
        if not (others := flow & ~Flow.NEXT):
            return otherwise()
        left = _after_break(others)
        return machine.branches.fork([otherwise, lambda: left], scope, _site(node, scope))
    return _after_break(flow)


def _after_break(flow: Flow) -> Flow:
    return (flow & ~Flow.BREAK) | Flow.NEXT if Flow.BREAK in flow else flow


def _with(machine: Machine, node: ast.With | ast.AsyncWith, scope: Scope, index: int = 0) -> Flow:
    if index == len(node.items):
        return run_block(machine, node.body, scope)
    item, flows = node.items[index], list[Flow]()
    manager, site = machine.evaluate(item.context_expr, scope), Site(item.context_expr, scope.module)
    names = ("__enter__", "__exit__") if isinstance(node, ast.With) else ("__aenter__", "__aexit__")
    enter, leave = (manager.cls.find(name) if isinstance(manager, Instance) else None for name in names)
    leave = getattr(manager.maker, "function", None) if isinstance(manager, OneShot) else leave
    is_lenient = _may_swallow(leave.node) if isinstance(leave, Function) else getattr(manager, "name", "") == _SUPPRESS

    def run_body(value: Value) -> None:
        if flows:
            return
        if item.optional_vars:
            machine.assign(item.optional_vars, as_unknown(value, site) if isinstance(value, Gap) else value, scope)
        rest = partial(_with, machine, node, scope, index + 1)
        flows.append(_guarded(machine, rest, [lambda: Flow.NEXT] if is_lenient else [], node, scope))

    if isinstance(manager, OneShot):  # A generator under `contextmanager`: the body runs at its `yield`.
        iterators.feed(manager, run_body, site)
    elif isinstance(enter, Function) and isinstance(leave, Function):
        run_body(machine.call(enter, [manager], {}, site))
        failure = None if flows[0] is not Flow.RAISE and not is_lenient else Unknown(site)
        machine.call(leave, [manager, failure, failure, failure], {}, site)
    else:
        effects.call_on(machine, manager, names[0], site)
    run_body(as_unknown(manager, site))
    return flows[0]


@lru_cache(maxsize=256)
def _may_swallow(function: ast.AST) -> bool:
    return any(
        isinstance(each, ast.ExceptHandler)
        or (isinstance(each, ast.Return) and getattr(each.value, "value", each.value))
        for each in ast.walk(function)
    )


def _try(machine: Machine, node: ast.Try, scope: Scope) -> Flow:
    site = Site(node, scope.module)

    def handle(handler: ast.ExceptHandler) -> Flow:
        if handler.name:
            machine.bind(handler.name, Unknown(site), scope)
        return run_block(machine, handler.body, scope)

    body = partial(run_block, machine, [*node.body, *node.orelse], scope)
    flow = _guarded(machine, body, [partial(handle, each) for each in node.handlers], node, scope)
    final = run_block(machine, node.finalbody, scope)
    if node.finalbody and flow is Flow.RAISE:
        machine.branches.may_raise()
    return flow | (final & ~Flow.NEXT) if Flow.NEXT in final else final


@lru_cache(maxsize=4096)
def _goes_on(handler: ast.ExceptHandler) -> bool:
    """Tell whether the program carries on after an error that this handler catches."""
    last, caught = handler.body[-1], ast.unparse(handler.type) if handler.type else ""
    is_exit = isinstance(last, ast.Raise) or (isinstance(last, ast.Expr) and "exit(" in ast.unparse(last))
    return not is_exit and not caught.endswith(("KeyboardInterrupt", "CancelledError", "SystemExit"))


def _guarded(
    machine: Machine,
    body: Callable[[], Flow],
    handlers: list[Callable[[], Flow]],
    node: ast.Try | ast.With | ast.AsyncWith,
    scope: Scope,
) -> Flow:
    """Run a block, and then each handler from wherever the block may raise."""
    if not handlers:
        return body()
    site, before = Site(node, scope.module), scope.names.copy()
    is_optional = not isinstance(node, ast.Try) or any(map(_goes_on, node.handlers))
    ended, rewind = machine.branches.attempt(body, scope, site, is_optional=is_optional)
    if rewind is None:
        return ended

    def recover(handler: Callable[[], Flow]) -> Flow:
        rewind()
        return handler()

    if ended is Flow.RAISE and len(handlers) == 1:
        return recover(handlers[0])
    # Assume that an import succeeds, as does making a library's object, and ignore any stub that a handler gives.
    imports = (each for each in node.body if isinstance(each, (ast.Import, ast.ImportFrom)))
    imported = {alias.asname or alias.name for each in imports for alias in each.names}
    kept = {
        name: value
        for name, value in scope.names.items()
        if value is not before.get(name)
        and not isinstance(value, (dict, Unknown, Member, *SCALARS, *SEQUENCES))
        and (name in imported or not _is_own(value))
    }
    flow = machine.branches.fork([lambda: ended, *(partial(recover, each) for each in handlers)], scope, site)
    if Flow.NEXT in ended:
        machine.branches.changing(scope.names).update(kept)
    return flow


def _is_own(value: Value) -> bool:
    cls = value.cls if isinstance(value, Instance) else value
    return isinstance(value, (Function, Bound)) or (isinstance(cls, Class) and cls.is_closed)


def _assert(machine: Machine, node: ast.Assert, scope: Scope) -> None:
    if not operators.truth(machine.evaluate(node.test, scope)):
        machine.modules.may_abort(machine)
    machine.branches.may_raise()


def _match(machine: Machine, node: ast.Match, scope: Scope) -> Flow:
    site = Site(node.subject, scope.module)
    subject = machine.evaluate(node.subject, scope)

    def run_case(case: ast.match_case) -> Flow:
        for part in ast.walk(case.pattern):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                machine.bind(name, as_unknown(subject, site), scope)
                effects.call_on(machine, subject, "", site)  # The body may change it through this name.
        if case.guard:
            machine.evaluate(case.guard, scope)
        return run_block(machine, case.body, scope)

    paths: list[Callable[[], Flow]] = []
    for case in node.cases:
        verdict = True if isinstance(case.pattern, ast.MatchAs) and not case.pattern.pattern else None
        if isinstance(case.pattern, ast.MatchValue):
            wanted = machine.evaluate(case.pattern.value, scope)
            verdict = operators.truth(arithmetic.compare(ast.Eq(), subject, wanted, site))
        if verdict is not False:
            paths.append(partial(run_case, case))
        if verdict and not case.guard:
            break
    else:
        paths.append(lambda: Flow.NEXT)
    return paths[0]() if len(paths) == 1 else machine.branches.fork(paths, scope, site)


HANDLERS: dict[type, Callable[[Machine, Any, Scope], Flow | None]] = {
    **assignments.HANDLERS,
    ast.Pass: lambda *_: None,
    ast.Expr: _expression,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Break: lambda *_: Flow.BREAK,
    ast.Continue: lambda *_: Flow.CONTINUE,
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Try: _try,
    TryStar: _try,
    ast.Match: _match,
    ast.Import: lambda machine, node, scope: machine.modules.run_import(machine, node, scope),
    ast.ImportFrom: lambda machine, node, scope: machine.modules.run_import(machine, node, scope),
    ast.FunctionDef: definitions.define_function,
    ast.AsyncFunctionDef: definitions.define_function,
    ast.ClassDef: definitions.define_class,
}
if type_alias := getattr(ast, "TypeAlias", None):
    HANDLERS[type_alias] = definitions.define_alias
