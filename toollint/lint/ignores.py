"""Read `# toollint: ignore[rule]` comments, and work out what each one covers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.findings import Finding, Place
from toollint.lint.rules.reported import FIXED_RULES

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
