"""Decide the edit for a finding. This needs only `ast`, so that any report can count what is fixable."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from toollint.core.catalog import Entry
from toollint.core.errors import InputError
from toollint.core.files import read_bytes
from toollint.core.findings import Finding, Place
from toollint.core.pyproject import read_pyproject, table
from toollint.fixes.annotations import OPTIONAL, Fold, Rewriter
from toollint.fixes.docstrings import entry_text, rescued
from toollint.fixes.edits import is_installed
from toollint.fixes.fixable import SOURCE_RULES
from toollint.fixes.imports import Imports
from toollint.fixes.source import Function, PythonFile, Splice
from toollint.lint.context import lost_text
from toollint.scanner.evaluator.parsing import ParseError
from toollint.sources.python.python_range import requires_python

_WITHOUT_FIELD = ("toollint", "strands", "llama-index")
"""Our markers need no Pydantic, strands refuses a `Field` in `Annotated`, and llama-index shows the model its repr."""
_Declaration = ast.arg | ast.AnnAssign
_Rewrite = Callable[[Rewriter, str], str | None]


@dataclass(frozen=True, eq=False)
class Fix:
    """The edit for one finding: a rewrite of an annotation, or some splices."""

    finding: Finding
    path: Path
    annotation: ast.expr | None = None
    rewrite: _Rewrite | None = None
    splices: Sequence[Splice] = ()
    text: str | None = None
    """The description that the parameter must then have."""

    @property
    def allows_none(self) -> bool:
        return self.finding.check == "invalid_default"


@dataclass
class Module:
    """A file to edit, and how its project writes code."""

    path: Path
    file: PythonFile
    python: tuple[int, ...]
    line_length: int

    @cached_property
    def imports(self) -> Imports:
        return Imports(self.file, self.python, self.line_length)

    @cached_property
    def quote(self) -> str:
        literals = (each for each in self.file.parents if isinstance(each, ast.Constant))
        opening = [self.file.code(each)[:1] for each in literals if each.lineno == each.end_lineno]
        return "'" if opening.count("'") > opening.count('"') else '"'

    @cached_property
    def declarations(self) -> dict[int, _Declaration]:
        """Parameters and fields, by where they start."""
        return {self.file.start(each): each for each in self.file.parents if isinstance(each, _Declaration)}

    @cached_property
    def prefers_bar(self) -> bool:
        """Write `| None` where every Python of the project can run it, unless the file writes only `Optional`."""
        uses_optional = not self.imports.spelled(OPTIONAL, len(self.file.lines))[1]
        return self.python >= (3, 10) and ("| None" in self.file.text or not uses_optional)

    def rewriter(self, node: ast.expr) -> Rewriter:
        return Rewriter(self.imports, node.lineno, self.quote)

    def splices(self, fixes: Sequence[Fix]) -> list[Splice]:
        """Return the edits of these fixes, with their imports. Tools that share a declaration share its edit."""
        found = {each for fix in fixes for each in fix.splices}
        rewrites: dict[ast.expr, dict[bool, _Rewrite]] = {}
        for fix in fixes:
            if fix.annotation and fix.rewrite:
                rewrites.setdefault(fix.annotation, {}).setdefault(fix.allows_none, fix.rewrite)
        needed: set[str] = set()
        for node, by_kind in rewrites.items():
            rewriter, code = self.rewriter(node), self.file.code(node)
            for kind in sorted(by_kind, reverse=True):
                code = by_kind[kind](rewriter, code) or code
            found.add(Splice(self.file.start(node), self.file.end(node), code))
            needed |= rewriter.needed
        return sorted([*found, *self.imports.additions(needed, min((each.lineno for each in rewrites), default=0))])


class Planner:
    def __init__(self, root: Path | None, texts: Mapping[str, str], edited: Mapping[Path, bytes] | None = None) -> None:
        """`texts` are those that the findings were made from, and `edited` stands in for files on the disk."""
        self._texts, self._edited = texts, edited or {}
        self._modules: dict[Path, Module | None] = {}
        pyproject = read_pyproject(root) if root else {}
        self._python = _oldest(requires_python(root, pyproject) if root else "")
        lengths = (table(pyproject, "tool", each).get("line-length") for each in ("ruff", "black"))
        self._line_length = next((each for each in lengths if isinstance(each, int)), 88)

    def module(self, shown: str) -> Module | None:
        """Return a file if it is the user's own, and is the one that was scanned."""
        path = Path(shown)
        if path not in self._modules:
            self._modules[path] = None
            with suppress(InputError, ParseError):
                if path.suffix.lower() == ".py" and path.is_file() and not is_installed(path):
                    file = PythonFile(self._edited.get(path) or read_bytes(path))
                    text = re.sub(r"\r\n?", "\n", file.text)
                    if self._texts.get(shown, text) == text:
                        self._modules[path] = Module(path, file, self._python, self._line_length)
        return self._modules[path]

    def fix(self, finding: Finding) -> Fix | None:
        if finding.check not in SOURCE_RULES or len(finding.entries) != 1 or "placeholder" in finding.facets:
            return None
        entry = finding.entries[0]
        place = entry.parameter_places.get(finding.parameter) if finding.parameter else entry.place
        if not entry.authoring or not place or not place.line or not (module := self.module(place.file)):
            return None
        if not finding.parameter:
            return _of_description(finding, module, place)
        declaration = module.declarations.get(module.file.offset(place.line) + (place.column or 1) - 1)
        if not declaration or not declaration.annotation or finding.parameter in entry.authoring.variadics:
            return None
        plan = _of_default if finding.check == "invalid_default" else _of_parameter
        try:
            fix = plan(finding, module, declaration, declaration.annotation)
            if fix and fix.annotation and fix.rewrite:
                return fix if fix.rewrite(module.rewriter(fix.annotation), module.file.code(fix.annotation)) else None
        except (SyntaxError, ParseError):  # The annotation's syntax is newer than this Python's.
            return None
        return fix


def _oldest(requirement: str) -> tuple[int, ...]:
    """A project that does not say is taken to start at 3.10, as the frameworks do."""
    with suppress(InvalidSpecifier):
        admitted = SpecifierSet(requirement or ">=3.10")
        return next(((3, n) for n in range(7, 30) if f"3.{n}.0" in admitted or f"3.{n}.99" in admitted), (3, 10))
    return (3, 10)


def _of_description(finding: Finding, module: Module, place: Place) -> Fix | None:
    entry = finding.entries[0]
    functions = (each for each in module.file.parents if isinstance(each, Function) and each.lineno == place.line)
    if finding.check == "invalid_default" or not entry.authoring or not lost_text(entry, None):
        return None
    keyword = re.search(r"(description\w*)=", entry.authoring.description_remedy)
    splices = next((rescued(module.file, each, keyword[1] if keyword else None) for each in functions), None)
    return Fix(finding, module.path, splices=splices) if splices else None


def _of_default(finding: Finding, module: Module, declaration: _Declaration, annotation: ast.expr) -> Fix | None:
    if finding.facets != ("None",):
        return None
    return Fix(finding, module.path, annotation, lambda it, code: it.nullable(code, with_bar=module.prefers_bar))


def _of_parameter(finding: Finding, module: Module, declaration: _Declaration, annotation: ast.expr) -> Fix | None:
    entry, file, rewriter = finding.entries[0], module.file, module.rewriter(annotation)
    sources = _sources(entry, declaration)
    reads_field, reads_string = "field" in sources, "string" in sources
    lost, default = lost_text(entry, finding.parameter), _default(file, declaration)
    if not reads_field and not reads_string:
        return None
    if lost and lost.text and lost.text.strip():
        # Python 3.10 puts `Optional` around the annotation of a parameter that defaults to None, which hides a string.
        is_hidden = module.python < (3, 11) and isinstance(default, ast.Constant) and default.value is None
        as_field = reads_field and (is_hidden or not reads_string)
        for node in (annotation, _aliased(file, annotation)):
            if node and rewriter.holds_text(file.code(node)):
                return Fix(
                    finding,
                    module.path,
                    node,
                    lambda it, code: it.lifted(code, as_field=as_field, may_be_field=reads_field),
                    text=lost.text,
                )
        text: str | None = lost.text  # It is in a quoted annotation, or in an alias that is used in other ways too.
    elif rewriter.holds_text(file.code(annotation), only_written=True) or not isinstance(declaration, ast.arg):
        return None
    elif fields := [it for each in (annotation, default) if each for it in _field_texts(rewriter, each)]:
        text = None if reads_field else fields[0]
    else:
        function = file.parents[file.parents[declaration]]
        text = entry_text(file, function, entry, declaration.arg) if isinstance(function, Function) else None
    if not (words := text):
        return None
    if reads_field and isinstance(default, ast.Call) and rewriter.is_field(default):
        splice = rewriter.with_description(file, default, words)
        return Fix(finding, module.path, splices=[splice], text=words) if splice else None
    fold = _fold(module, declaration, annotation)
    return Fix(
        finding,
        module.path,
        annotation,
        lambda it, code: it.described(code, words, as_field=reads_field, fold=fold),
        text=words,
    )


def _sources(entry: Entry, declaration: _Declaration) -> Sequence[str]:
    assert entry.authoring
    framework, sources = entry.authoring.framework, entry.authoring.text_sources
    if isinstance(declaration, ast.AnnAssign) and framework != "toollint":
        return ("field",)
    return ("string",) if framework in _WITHOUT_FIELD and "string" in sources else sources


def _default(file: PythonFile, declaration: _Declaration) -> ast.expr | None:
    if isinstance(declaration, ast.AnnAssign):
        return declaration.value
    arguments = file.parents[declaration]
    assert isinstance(arguments, ast.arguments)
    positional = zip(reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False)
    return dict([*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]).get(declaration)


def _aliased(file: PythonFile, annotation: ast.expr) -> ast.expr | None:
    """Return what a name stands for, if the file sets it once, at its top level."""
    if not isinstance(annotation, ast.Name):
        return None
    stores = [each for each in file.parents if isinstance(each, ast.Name) and each.id == annotation.id]
    owners = [file.parents[each] for each in stores if isinstance(each.ctx, ast.Store)]
    if len(owners) == 1 and isinstance(owners[0], ast.Assign | ast.AnnAssign) and owners[0] in file.tree.body:
        return owners[0].value
    return None


def _field_texts(rewriter: Rewriter, node: ast.expr) -> list[str]:
    """Return the `description` of each `Field` in an expression. One that is computed is empty."""
    calls = (each for each in ast.walk(node) if isinstance(each, ast.Call) and rewriter.is_field(each))
    values = (each.value for call in calls for each in call.keywords if each.arg == "description")
    return [each.value if isinstance(each, ast.Constant) and isinstance(each.value, str) else "" for each in values]


def _fold(module: Module, declaration: _Declaration, annotation: ast.expr) -> Fold | None:
    """Only a declaration alone on its line is spread out. A comment there, such as `noqa`, must stay on that line."""
    file, number = module.file, declaration.lineno
    line, indent = file.lines[number - 1].rstrip(), file.indent(number)
    is_alone = sum(each.lineno == number for each in module.declarations.values()) == 1
    if not is_alone or "#" in line or declaration.col_offset != len(indent) or annotation.end_lineno != number:
        return None
    room = module.line_length - len(line) + len(file.code(annotation))
    return Fold(room, module.line_length, indent, "\t" if "\t" in indent else "    ", file.newline(number))
