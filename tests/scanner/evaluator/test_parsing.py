import ast
import codecs

import pytest

from toollint.scanner.evaluator.parsing import ParseError, parse

NEWER = [
    "type A = int | str",
    "type A[T: (int, str), *Ts, **P] = list[T]  # é",
    "type A[\n    T = dict[str, list[int]],  # why, not\n] = (\n    T\n)",
    "if x: type A = 'é'; y = 1",
    "def f[T: 'a]', U = list[list[int]]](x: T): ...",
    "async def f[\n    T,\n    U,\n](x): ...",
    "class C[T]: ...",
    "class C[\n    T: int = int,\n] (B, metaclass=M):\n    def m[U](self): ...",
    "try: ...\nexcept A, b.B: ...",
    "try: ...\nexcept* A, B: ...",
    "try: ...\nexcept *A as e: ...",
    "x: tuple[*Ts] = a[1][\n    *b,  # ]\n    c[*d, ],\n]\nfor y in [*x]: z = [*y], a[(*b,)], a[f(1, *b)]",
    "def f[*Ts](a, *args: *Ts) -> Literal['*', *NAMES]: ...",
    "lazy import json\nlazy from a import b",
    "x = t'a {b!r:>{w}}', rt'''\n{c}''' t'd'",
    'x = f"é{d["k"]}" "z"',
    'x = f"{\n    a  # why\n    + 1\n}"',
    'x = (\n    "a"  # why\n    f"""\n{d["""k"""]}\n"""\n)',
    'type A = Literal[f"{d["k"]}"]',
]


@pytest.mark.parametrize("source", NEWER)
@pytest.mark.parametrize(("mark", "newline"), [(b"", "\n"), (codecs.BOM_UTF8, "\r\n"), (b"", "\r")])
def test_newer_syntax_keeps_lines_and_strings(source, mark, newline):
    doc = "日本語 😀\nlazy import x\ntype A[T: int] = t'x'"
    text = f'"""{doc}"""\n{source}\nlast = 1'
    tree, decoded = parse(mark + text.replace("\n", newline).encode())
    assert decoded == text
    assert ast.get_docstring(tree) == doc
    assert tree.body[-1].lineno == text.count("\n") + 1


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('f"{d["k"]!r:>{d["w"]}}{{x}}"', "  'v'{x}"),
        ('f"{"\\n".join(["a", f"{d["k"]}"])}"', "a\nv"),
        ('f"{d["k"] = }"', "d[\"k\"] = 'v'"),
        ("({(1, 2): 'a'}[*[1], 2], {(1,): 'b'}[*[1]], [*[1]])", ("a", "b", [1])),
        ('"a" f"{d["k"]}" "b".upper()', "AVB"),
    ],
)
def test_respelled_expressions_keep_their_value(source, expected):
    expression = ast.Expression(parse(source.encode())[0].body[0].value)
    assert eval(compile(expression, "x", "eval"), {"d": {"k": "v", "w": 5}}) == expected


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_a_coding_line(newline):
    tree, _ = parse(newline.join([b"#!python", b"# coding: latin-1", b"'\xe9'"]))
    assert ast.get_docstring(tree) == "é"


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (b"x = 1\ndef f(:\n", 2),
        (b"type A = int\n\nprint 'x'\n", 3),
        (b"\nx = f'{1 +}'\n", 2),
        (b"\nx = f'{}'\n", 2),
        (b"\nx = t'{1 1}'\n", 2),
        (b"try: ...\nexcept A, B as e: ...\n", 2),
        (b"\n\n'\xe9'", 3),
        (b"# coding: nonsense\n", 1),
        (b"# coding: hex\n", 1),
        ("x = 1".encode("utf-16"), 1),
        (b"x = " + b"(" * 100_000, 1),
        (b"x = " + b"-" * 100_000 + b"1", None),
        (b"x = 1" + b"+1" * 100_000, None),
        (b"#" * 5_000_001, None),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_files_are_refused(data, line):
    with pytest.raises(ParseError) as caught:
        parse(data)
    assert caught.value.line == line or (line is None and caught.value.line == 1)
