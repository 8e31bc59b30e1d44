"""Read `# toollint: ignore[rule]` comments, and work out what each one covers."""

import ast
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.findings import Finding, Place
from toollint.lint.rules.reported import FIXED_RULES
from toollint.scanner.evaluator.parsing import ParseError, parse_text

_DIRECTIVE = re.compile(r"#\s*toollint\s*:\s*ignore(?:\s*\[([^\]#]*)\])?", re.IGNORECASE)
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Ignore(NamedTuple):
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
    lines, spans = text.split("\n"), list(_spans(text))
    found = []
    for comment in _comments(lines):
        line, column = comment.start[0], comment.start[1] + 1
        for directive in _DIRECTIVE.finditer(comment.string):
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


class _Span(NamedTuple):
    """A comment on any of these lines applies to the `anchor` line, since a formatter may move it between them."""

    first: int
    last: int
    anchor: int
    parameter: tuple[int, str] | None = None


def _line_meant(lines: list[str], line: int, column: int) -> int:
    """Return the line that a comment is about: its own or, if it stands alone, the next line of code."""
    if lines[line - 1][: column - 1].strip():
        return line
    return next((index + 1 for index in range(line, len(lines)) if lines[index].strip()[:1] not in ("", "#")), line)


def _comments(lines: list[str]) -> Iterator[tokenize.TokenInfo]:
    source = (f"{line}\n" for line in lines)
    with suppress(tokenize.TokenError, SyntaxError):  # The scan reports a file that is no Python.
        yield from (token for token in tokenize.generate_tokens(source.__next__) if token.type == tokenize.COMMENT)


def _spans(text: str) -> Iterator[_Span]:
    try:
        nodes = list(ast.walk(parse_text(text)))
    except ParseError:
        return
    lines = text.split("\n")
    defined: dict[str, int] = {}
    for definition in sorted((node for node in nodes if isinstance(node, _Definition)), key=lambda node: node.lineno):
        yield from _definition_spans(definition, lines)
        defined[definition.name] = definition.lineno
    for node in nodes:
        if isinstance(node, ast.Call | ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign):
            yield _Span(node.lineno, _last_line(node), node.lineno)
        # A tool that a call makes from a function is placed at that function.
        if isinstance(node, ast.Call):
            for argument in [*node.args, *(keyword.value for keyword in node.keywords)]:
                if line := defined.get(_own_name(argument)):
                    yield _Span(node.lineno, _last_line(node), line)


def _definition_spans(node: _Definition, lines: list[str]) -> Iterator[_Span]:
    line, statement = node.lineno, node.body[0]
    if node.decorator_list:
        yield _Span(node.decorator_list[0].lineno, line, line)
    if ast.get_docstring(node, clean=False) is not None:
        yield _Span(_last_line(statement), _last_line(statement), line)
    colon = _colon_line(node, lines)
    yield _Span(colon, colon, line)
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            if re.match(r"\s*(?:name|description)\s*[:=]", lines[member.lineno - 1]):
                yield _Span(member.lineno, _last_line(member), line)
        return
    signature = node.args
    positional = [*signature.posonlyargs, *signature.args]
    defaults = dict(zip(reversed(positional), reversed(signature.defaults), strict=False))
    keyword_defaults = dict(zip(signature.kwonlyargs, signature.kw_defaults, strict=True))
    for each in filter(None, [*positional, signature.vararg, *signature.kwonlyargs, signature.kwarg]):
        last = _last_line(defaults.get(each) or keyword_defaults.get(each) or each)
        while last + 1 < colon and re.match(r"\s*\)", lines[last]):  # The tree leaves out brackets around a default.
            last += 1
        yield _Span(each.lineno, last, each.lineno, (line, each.arg))


def _colon_line(node: _Definition, lines: list[str]) -> int:
    """Return the line on which a definition's header ends."""
    first = node.body[0]
    line = min(each.lineno for each in [first, *getattr(first, "decorator_list", ())])
    if lines[line - 1][: first.col_offset].strip():  # The body follows on the same line.
        return line
    above = range(line - 1, node.lineno, -1)
    return next((each for each in above if lines[each - 1].strip()[:1] not in ("", "#")), node.lineno)


def _own_name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
            return name
    return ""


def _last_line(node: ast.stmt | ast.expr | ast.arg) -> int:
    return node.end_lineno or node.lineno


class IgnoreComments:
    """Decides which findings the ignore comments in a catalog's files silence."""

    def __init__(self, catalog: Catalog) -> None:
        self._texts = catalog.texts
        self._by_file: dict[str, tuple[Ignore, ...]] = {}
        self._by_rule: dict[str, dict[str, list[Entry]]] = {}
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        for entry in catalog.entries:
            self._entries[entry.spec.name].append(entry)

    def silence(self, finding: Finding) -> bool:
        if finding.check in FIXED_RULES:
            return False
        places = list(dict.fromkeys(finding.places))
        from_above = self._silenced_by_tool(finding, places)
        silenced = sum(
            place in from_above or any(place.line in ignore.lines for ignore in self._naming(finding.check, place.file))
            for place in places
        )
        # All places but one need a comment. With fewer, the tools that have none would still clash unreported.
        return silenced >= max(1, len(places) - 1)

    def _silenced_by_tool(self, finding: Finding, places: list[Place]) -> set[Place | None]:
        """Return the places that a comment on the tool, or on its parameter, covers."""
        name = (finding.parameter or "").partition(".")[0]
        tool = finding.tools[0] if len(finding.tools) == 1 else None
        covered = [
            entry
            for entry in self._commented(finding.check).get(tool or "", ())
            if (at := entry.place)
            for ignore in self._naming(finding.check, at.file)
            if at.line in ignore.lines or (at.line, name) in ignore.parameters
        ]
        # Several toolsets may have a tool of this name.
        is_only_one = covered and len(self._entries[covered[0].spec.name]) == 1
        return set(places) if is_only_one else {entry.place_of(finding.parameter) for entry in covered}

    def _commented(self, rule: str) -> dict[str, list[Entry]]:
        """Return, by name, the tools in files that have a comment about this rule."""
        if rule not in self._by_rule:
            self._by_rule[rule] = {
                name: [entry for entry in entries if entry.place and self._naming(rule, entry.place.file)]
                for name, entries in self._entries.items()
            }
        return self._by_rule[rule]

    def _naming(self, rule: str, file: str) -> list[Ignore]:
        if file not in self._by_file:
            self._by_file[file] = ignores_in(file, self._texts.get(file) or _recorded_source(file))
        return [ignore for ignore in self._by_file[file] if rule in ignore.rules]


def _recorded_source(file: str) -> str:
    """Read a Python file that a tool list names as a tool's origin, so that its ignore comments apply too."""
    try:
        return read_text(Path(file)) if file.endswith(".py") and Path(file).is_file() else ""
    except (InputError, OSError):
        return ""
