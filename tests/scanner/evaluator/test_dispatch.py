"""Every kind of statement and expression has a handler, and a kind without one is never skipped in silence."""

import ast

import pytest

from toollint.scanner.evaluator import expressions, statements
from toollint.scanner.evaluator.values import Unknown, gap_in

from .test_against_python import evaluate


@pytest.mark.parametrize(("base", "table"), [(ast.stmt, statements.HANDLERS), (ast.expr, expressions.HANDLERS)])
def test_every_node_class_of_this_python_has_a_handler(base, table):
    def own(kinds):
        return {kind for kind in kinds if getattr(ast, kind.__name__, None) is kind}

    assert own(base.__subclasses__()) == own(table)


def test_a_statement_without_a_handler_makes_what_it_assigns_unknown(monkeypatch):
    monkeypatch.delitem(statements.HANDLERS, ast.If)
    assert isinstance(evaluate("x = 1\nif x:\n    x = 2"), Unknown)


def test_an_expression_without_a_handler_spoils_what_its_calls_change(monkeypatch):
    monkeypatch.delitem(expressions.HANDLERS, ast.IfExp)
    assert gap_in(evaluate("x = [1]\ndef grow():\n    x.append(2)\ny = grow() if x else None"))
