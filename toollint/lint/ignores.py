"""Read `# toollint: ignore[rule]` comments, and work out what each one covers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from toollint.core.findings import Place

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DIRECTIVE = re.compile(r"#\s*toollint\s*:\s*ignore(?:\s*\[([^\]#]*)\])?", re.IGNORECASE)
_DEFINITIONS = ("function_definition", "class_definition")


@dataclass(frozen=True)
class Ignore:
    """One comment."""

    place: Place
    rules: tuple[str, ...]
    lines: frozenset[int]
    """The line it is about, and the first line of each statement, parameter or definition that this belongs to."""
    parameters: frozenset[tuple[int, str]]
    """The parameters it stands at, each with the line of its function's `def`."""


@lru_cache(maxsize=64)
def ignores_in(file: str, text: str) -> tuple[Ignore, ...]:
    """Return the ignore comments of a Python file. Text inside a string is no comment."""
    if not file.endswith(".py") or not _DIRECTIVE.search(text):
        return ()
    from ast_grep_py import SgRoot

    root, lines = SgRoot(text, "python").root(), text.split("\n")
    spans = list(_spans(root))
    found = []
    for comment in root.find_all(kind="comment"):
        line = _first_line(comment)
        for directive in _DIRECTIVE.finditer(comment.text()):
            column = lines[line - 1].rfind(comment.text()) + 1
            target = _line_meant(lines, line, column)
            around = [span for span in spans if span.first <= target <= span.last]
            found.append(
                Ignore(
                    Place(file, line, column + directive.start(), column + directive.end()),
                    tuple((directive[1] or "").replace(",", " ").split()),
                    frozenset([target, *(span.anchor for span in around)]),
                    frozenset(span.parameter for span in around if span.parameter),
                )
            )
    return tuple(found)


@dataclass(frozen=True)
class _Span:
    """Lines on which a comment speaks for the `anchor` line, since a formatter may move it among them."""

    first: int
    last: int
    anchor: int
    parameter: tuple[int, str] | None = None


def _line_meant(lines: list[str], line: int, column: int) -> int:
    """A comment on a line of its own is about the next line of code."""
    if lines[line - 1][: column - 1].strip():
        return line
    return next((index + 1 for index in range(line, len(lines)) if lines[index].strip()[:1] not in ("", "#")), line)


def _spans(root: "SgNode") -> Iterator[_Span]:
    defined: dict[str, int] = {}
    for node in root.find_all(any=[{"kind": kind} for kind in _DEFINITIONS]):
        yield from _definition_spans(node)
        if name := node.field("name"):
            defined[name.text()] = _first_line(node)
    for node in root.find_all(any=[{"kind": "call"}, {"kind": "expression_statement"}]):
        first, last = _first_line(node), _last_line(node)
        yield _Span(first, last, first)
        # A tool that a call makes from a function is placed at that function.
        arguments = node.field("arguments")
        for argument in arguments.children() if arguments else ():
            if line := defined.get((argument.field("value") or argument).text().removeprefix("self.")):
                yield _Span(first, last, line)


def _definition_spans(node: "SgNode") -> Iterator[_Span]:
    line, parent = _first_line(node), node.parent()
    if parent and parent.kind() == "decorated_definition":
        yield _Span(_first_line(parent), line, line)
    colon = next((_first_line(child) for child in node.children() if child.kind() == ":"), line)
    body = node.field("body")
    statement = body.child(0) if body else None
    if statement and (value := statement.child(0)) and value.kind() == "string":
        yield _Span(_last_line(statement), _last_line(statement), line)
    yield _Span(colon, colon, line)
    for member in body.children() if body and node.kind() == "class_definition" else ():
        if re.match(r"(?:name|description)\s*[:=]", member.text()):
            yield _Span(_first_line(member), _last_line(member), line)
    parameters = node.field("parameters")
    for parameter in parameters.children() if parameters else ():
        if name := re.match(r"\*{0,2}(\w+)", parameter.text()):
            yield _Span(_first_line(parameter), _last_line(parameter), _first_line(parameter), (line, name[1]))


def _first_line(node: "SgNode") -> int:
    return node.range().start.line + 1


def _last_line(node: "SgNode") -> int:
    return node.range().end.line + 1
