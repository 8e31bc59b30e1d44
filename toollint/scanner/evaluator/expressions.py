"""Expressions: one handler for each kind of node."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from toollint.scanner.evaluator import arithmetic, definitions, effects, iterators, operators, text, widening
from toollint.scanner.evaluator.plain_data import MAX_SIZE, too_large
from toollint.scanner.evaluator.values import (
    Call,
    Class,
    External,
    Function,
    Gap,
    Keywords,
    Scope,
    Site,
    Super,
    Take,
    Unknown,
    Unordered,
    Value,
    alternatives,
    as_unknown,
    gap,
    one_of,
    without_repeats,
)

if TYPE_CHECKING:
    from toollint.scanner.evaluator.machine import Machine


def not_followed(machine: Machine, node: ast.expr | ast.stmt, scope: Scope) -> Unknown:
    """Give up on a kind of node that is not modelled, and forget whatever it may have changed."""
    cause = Unknown(Site(node, scope.module), "uses syntax that the scanner does not follow")
    effects.after_giving_up(machine, node, scope, cause)
    return cause


def _elements(machine: Machine, nodes: list[ast.expr], scope: Scope) -> list[Value]:
    values = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            values += operators.items(machine.evaluate(node.value, scope), site := Site(node, scope.module))
            if len(values) > MAX_SIZE:
                return [gap(too_large(site), site)]
        else:
            values.append(machine.evaluate(node, scope))
    return values


def _dict(machine: Machine, node: ast.Dict, scope: Scope) -> Value:
    result: dict[Value, Value] = machine.branches.created({})
    for key, value_node in zip(node.keys, node.values, strict=True):
        site = Site(value_node, scope.module)
        if key:
            operators.store_item(
                machine, result, machine.evaluate(key, scope), machine.evaluate(value_node, scope), site
            )
        else:
            operators.update(result, machine.evaluate(value_node, scope), site)
    return result


def _call(machine: Machine, node: ast.Call, scope: Scope) -> Value:
    site = Site(node, scope.module)
    name = node.func.id if isinstance(node.func, ast.Name) else None
    if name == "super" and len(node.args) == 2:
        after, receiver = (machine.evaluate(each, scope) for each in node.args)
        return Super(after, receiver) if isinstance(after, Class) else as_unknown(after, site)
    if name == "super" and isinstance(scope.owner, Function) and isinstance(scope.owner.scope.owner, Class):
        return Super(scope.owner.scope.owner, next(iter(scope.names.values()), None))
    if name == definitions.TYPE_ALIAS:
        return Call(name, _elements(machine, node.args, scope), {}, site)
    method = node.func if isinstance(node.func, ast.Attribute) else None
    callee = receiver = machine.evaluate(method.value if method else node.func, scope)
    if method:
        callee = machine.attribute(receiver, method.attr, Site(method, scope.module))
    elif isinstance(callee, External) and callee.name in ("builtins.exec", "builtins.eval") and len(node.args) == 1:
        effects.escape(machine, [scope.names, scope.module], Unknown(site, "runs code that the scan does not follow"))
    elif name in ("vars", "locals") and isinstance(callee, External) and not node.args:
        if scope.parent is None or isinstance(scope.owner, Class):
            return scope.names
    elif callee == External("asyncio.gather"):
        return machine.call(callee, _gathered(machine, node.args, scope), {}, site)
    if (method.attr if method else name) in ("run", "run_until_complete", "wait_for"):
        machine.awaited.update(node.args)
    args = _elements(machine, node.args, scope)
    kwargs: Keywords = {}
    for keyword in node.keywords:
        value = machine.evaluate(keyword.value, scope)
        if keyword.arg:
            kwargs[keyword.arg] = value
        else:
            # Merged apart from `kwargs`: an unknown `**` entry cannot replace a keyword that is already given.
            kwargs |= operators.update({}, value, Site(keyword.value, scope.module))
    if method and isinstance(callee, Unknown):
        machine.branches.may_raise()
        if any(isinstance(each, Unknown) for each in alternatives(callee)):
            effects.call_on(machine, receiver, method.attr, site)
    definition = getattr(getattr(callee, "function", callee), "node", None)
    if isinstance(definition, ast.AsyncFunctionDef) and node not in machine.awaited:  # Its body may never run.
        made: list[Value] = []
        machine.branches.choose([lambda: made.append(machine.call(callee, args, kwargs, site)), lambda: None], site)
        return made[0]
    return machine.call(callee, args, kwargs, site)


def _gathered(machine: Machine, nodes: list[ast.expr], scope: Scope) -> list[Value]:
    """Run coroutines in turn. Once one has paused, the later ones may act before or after the rest of it."""
    pauses, values = machine.pauses, []
    for node in nodes:
        (machine.awaited.add if machine.pauses == pauses else machine.awaited.discard)(node)
        values += _elements(machine, [node], scope)
    return values


def _await(machine: Machine, node: ast.Await, scope: Scope) -> Value:
    machine.awaited.add(node.value)
    value = machine.evaluate(node.value, scope)
    machine.pauses += isinstance(value, (Call, Unknown))
    return value


def _joined(machine: Machine, node: ast.JoinedStr, scope: Scope) -> Value:
    return text.join("", [machine.evaluate(part, scope) for part in node.values], Site(node, scope.module))


def _formatted(machine: Machine, node: ast.FormattedValue, scope: Scope) -> Value:
    spec = machine.evaluate(node.format_spec, scope) if node.format_spec else ""
    conversion = chr(node.conversion) if node.conversion > 0 else None
    return text.formatted(machine.evaluate(node.value, scope), conversion, spec, Site(node.value, scope.module))


def _binary(machine: Machine, node: ast.BinOp, scope: Scope) -> Value:
    # `a + b + c + ...` nests on the left. A loop, unlike recursion, handles any length.
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    value = machine.evaluate(chain[-1].left, scope)
    for link in reversed(chain):
        right = machine.evaluate(link.right, scope)
        value = arithmetic.binary(machine, link.op, value, right, scope, Site(link, scope.module))
    return value


def _unary(machine: Machine, node: ast.UnaryOp, scope: Scope) -> Value:
    value = machine.evaluate(node.operand, scope)
    if isinstance(node.op, ast.Not) and (verdict := operators.truth(value)) is not None:
        return not verdict
    if isinstance(value, (int, float)) and isinstance(node.op, (ast.USub, ast.UAdd)):
        return -value if isinstance(node.op, ast.USub) else +value
    effects.run_hooks([value], site := Site(node, scope.module))
    return as_unknown(value, site)


def _boolean(machine: Machine, node: ast.BoolOp, scope: Scope, start: int = 0) -> Value:
    for index in range(start, len(node.values) - 1):
        value = machine.evaluate(node.values[index], scope)
        if (verdict := operators.truth(value)) is None:
            break
        if verdict is isinstance(node.op, ast.Or):
            return value
    else:
        return machine.evaluate(node.values[-1], scope)
    site, rest = Site(node, scope.module), partial(_boolean, machine, node, scope, index + 1)
    # Keep only the options that would short-circuit here.
    passed_over = not isinstance(node.op, ast.Or)
    ending = [each for each in alternatives(value) if operators.truth(each) is not passed_over]
    stopped = one_of(ending, value, site) if isinstance(value, Unknown) and value.options else value
    return machine.branches.choose([lambda: stopped, rest], site, scope)


def _compare(machine: Machine, node: ast.Compare, scope: Scope) -> Value:
    site, left = Site(node, scope.module), machine.evaluate(node.left, scope)
    for operator, operand in zip(node.ops, node.comparators, strict=True):
        right = machine.evaluate(operand, scope)
        if isinstance(right, str) and right == "__main__":
            return Unknown(site)
        if (result := arithmetic.compare(operator, left, right, site)) is not True:
            return result
        left = right
    return True


def _conditional(machine: Machine, node: ast.IfExp, scope: Scope) -> Value:
    verdict = operators.truth(machine.evaluate(node.test, scope))
    if verdict is not None:
        return machine.evaluate(node.body if verdict else node.orelse, scope)
    paths = [partial(machine.evaluate, each, scope) for each in (node.body, node.orelse)]
    return machine.branches.choose(paths, Site(node, scope.module), scope)


def _subscript(machine: Machine, node: ast.Subscript, scope: Scope) -> Value:
    owner, key = machine.evaluate(node.value, scope), machine.evaluate(node.slice, scope)
    return operators.item(machine, owner, key, scope, Site(node, scope.module))


def _slice(machine: Machine, node: ast.Slice, scope: Scope) -> Value:
    parts = [machine.evaluate(part, scope) if part else None for part in (node.lower, node.upper, node.step)]
    return slice(*parts) if all(isinstance(part, int | None) for part in parts) else Unknown(Site(node, scope.module))


def _named(machine: Machine, node: ast.NamedExpr, scope: Scope) -> Value:
    value = machine.evaluate(node.value, scope)
    while scope.parent and scope.owner is None:  # A comprehension binds in the scope around it.
        scope = scope.parent
    machine.assign(node.target, value, scope)
    return value


def _yield(machine: Machine, node: ast.Yield | ast.YieldFrom, scope: Scope) -> Value:
    site = Site(node, scope.module)
    value = machine.evaluate(node.value, scope) if node.value else None
    if scope.emit and isinstance(node, ast.YieldFrom):
        iterators.feed(value, scope.emit, site)
    elif scope.emit:
        scope.emit(value)
    return Unknown(site)


def _comprehension(machine: Machine, node: Any, scope: Scope) -> Value:
    site, inner = Site(node, scope.module), scope.child(names=machine.branches.created({}), prefix=scope.prefix)
    steps = [step for clause in node.generators for step in (clause, *clause.ifs)]
    first = machine.evaluate(node.generators[0].iter, scope)
    results: list[Value] = []

    def produce(index: int, doubt: Unknown | None) -> None:
        if index == len(steps):
            parts = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
            values = tuple(machine.evaluate(part, inner) for part in parts)
            value = values if len(values) == 2 else values[0]
            kind = Unordered if isinstance(doubt, Unordered) else Gap
            if inner.emit and not doubt and not results:
                inner.emit(value)
            else:
                results.append(kind(doubt.site, doubt.reason, (value,), doubt.given) if doubt else value)
        elif isinstance(steps[index], ast.comprehension):
            iterable = machine.evaluate(steps[index].iter, inner) if index else first
            iterators.feed(iterable, lambda item: take(index, item, doubt), site)
        elif verdict := operators.truth(test := machine.evaluate(steps[index], inner)):
            produce(index + 1, doubt)
        elif verdict is None:
            machine.branches.choose([partial(produce, index + 1, as_unknown(test, site)), lambda: None], site, inner)

    def take(index: int, item: Value, doubt: Unknown | None) -> None:
        if not isinstance(item, Gap):
            machine.assign(steps[index].target, item, inner)
            produce(index + 1, doubt)
            return
        widening.before_any_turn(machine, [node], inner, as_unknown(item, site))
        cause = doubt if doubt and isinstance(item, Unordered) else item
        for option in item.options or (item,):
            each = as_unknown(option, site) if isinstance(option, Gap) else option
            machine.branches.choose([partial(take, index, each, cause), lambda: None], site, inner)

    def generate(emit: Take) -> None:
        inner.emit = emit
        produce(0, None)
        iterators.feed(tuple(without_repeats(results)), emit, site)

    if isinstance(node, ast.GeneratorExp):
        scope.is_captured = True
        return iterators.lazily(machine, generate, getattr(first, "maker", None), site)
    produce(0, None)
    results = without_repeats(results)
    if isinstance(node, ast.DictComp):
        return machine.branches.created(operators.update({}, results, site))
    if isinstance(node, ast.SetComp):
        return machine.branches.created(operators.to_set(results, site))
    return machine.branches.created(results)


def _set(machine: Machine, node: ast.Set, scope: Scope) -> Value:
    return machine.branches.created(operators.to_set(_elements(machine, node.elts, scope), Site(node, scope.module)))


HANDLERS: dict[type, Callable[[Machine, Any, Scope], Value]] = {
    ast.Constant: lambda machine, node, scope: node.value,
    ast.Name: lambda machine, node, scope: machine.look_up(node.id, scope, Site(node, scope.module)),
    ast.Attribute: lambda machine, node, scope: machine.attribute(
        machine.evaluate(node.value, scope), node.attr, Site(node, scope.module)
    ),
    ast.List: lambda machine, node, scope: machine.branches.created(_elements(machine, node.elts, scope)),
    ast.Tuple: lambda machine, node, scope: tuple(_elements(machine, node.elts, scope)),
    ast.Await: _await,
    ast.Lambda: definitions.make_function,
    ast.Set: _set,
    ast.Dict: _dict,
    ast.Call: _call,
    ast.JoinedStr: _joined,
    ast.FormattedValue: _formatted,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.Compare: _compare,
    ast.IfExp: _conditional,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.NamedExpr: _named,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
    ast.ListComp: _comprehension,
    ast.SetComp: _comprehension,
    ast.DictComp: _comprehension,
    ast.GeneratorExp: _comprehension,
    ast.Starred: not_followed,  # Calls and displays unpack their own, so this is an annotation like `*args: *Ts`.
}
HANDLERS |= {getattr(ast, name): not_followed for name in ("TemplateStr", "Interpolation") if hasattr(ast, name)}
