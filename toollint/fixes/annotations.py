"""Rewrite one annotation. Each rewrite takes its text and returns new text, or None if it has no safe edit."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from toollint.fixes.imports import Imports
from toollint.fixes.literals import literal_text, quoted
from toollint.fixes.source import Source, Splice
from toollint.scanner.evaluator.parsing import parse_expression

ANNOTATED, OPTIONAL, FIELD = "typing.Annotated", "typing.Optional", "pydantic.Field"


class _Annotation(Source):
    """It is held in brackets, since it may span lines."""

    def __init__(self, code: str) -> None:
        super().__init__(f"({code})")
        self.root = parse_expression(code)

    def with_(self, *splices: Splice) -> str:
        return self.spliced(splices)[1:-1]

    def bracketed(self, node: ast.expr) -> tuple[int, int]:
        """Return the range of an item of a subscript, with any parentheses around it."""
        start, end = self.start(node), self.end(node)
        while (before := re.search(r"\(\s*\Z", self.text[:start])) and (after := re.match(r"\s*\)", self.text[end:])):
            start, end = before.start(), end + after.end()
        return start, end


@dataclass
class Rewriter:
    """Rewrites annotations on one line of a file, and notes the imports that the results need."""

    imports: Imports
    line: int
    quote: str
    needed: set[str] = field(default_factory=set)

    def name(self, dotted: str) -> str:
        spelling, is_missing = self.imports.spelled(dotted, self.line)
        self.needed |= {dotted} if is_missing else set()
        return spelling

    def items(self, node: ast.AST) -> list[ast.expr]:
        """Return the type and the metadata of an `Annotated`, or nothing for any other node."""
        match node:
            case ast.Subscript(head, ast.Tuple([_, _, *_] as items)) if self.imports.means(head, ANNOTATED):
                return items
        return []

    def is_field(self, node: ast.AST | None) -> bool:
        return isinstance(node, ast.Call) and self.imports.means(node.func, FIELD)

    def nullable(self, code: str, *, with_bar: bool) -> str | None:
        """Make it allow None."""
        it = _Annotation(code)
        core, *metadata = self.items(it.root) or [it.root]
        if not all(self.is_field(each) or _is_text(each) for each in metadata):
            return None  # It may be a validator, which would now be given None.
        if self.items(core):
            return None
        start, end = it.start(core), it.end(core)
        if with_bar and isinstance(core, ast.Name | ast.Attribute | ast.Subscript | ast.BinOp):
            return it.with_(Splice(end, end, " | None"))
        return it.with_(Splice(start, end, f"{self.name(OPTIONAL)}[{it.code(core)}]"))

    def described(self, code: str, text: str, *, as_field: bool, fold: "Fold | None" = None) -> str:
        """Add text that was written elsewhere."""
        it = _Annotation(code)
        fields = [each for each in self.items(it.root)[1:] if isinstance(each, ast.Call) and self.is_field(each)]
        if as_field and fields and (splice := self.with_description(it, fields[-1], text)):
            return it.with_(splice)
        inline = self._attached(code, self._metadata(quoted(text, self.quote), as_field))
        if fold is None or len(inline) <= fold.room or len(it.lines) > 2 or self.items(it.root):
            return inline
        inner, step = fold.indent + fold.step, fold.step
        lines = [f"{self._metadata(quoted(text, self.quote), as_field)},"]
        if len(inner + lines[0]) > fold.width:
            room = max(fold.width - len(inner + step) - len("description=") * as_field - 3, 30)
            literals = [quoted(each, self.quote) for each in re.findall(rf"(?s).{{1,{room}}}(?: |\Z)|[^ ]+ ?", text)]
            lines = ["(", *(step + each for each in literals), "),"]
            if as_field:
                lines = [f"{self.name(FIELD)}(", f"{step}description={literals[0]}"]
                lines += [*(step + each for each in literals[1:]), "),"]
        body = "".join(f"{fold.newline}{inner}{each}" for each in [f"{code},", *lines])
        return f"{self.name(ANNOTATED)}[{body}{fold.newline}{fold.indent}]"

    def with_description(self, source: Source, call: ast.Call, text: str) -> Splice | None:
        """Add `description=` to a call of `Field` that cannot have one already."""
        if any(each.arg in ("description", None) for each in call.keywords):
            return None
        keyword = f"description={quoted(text, self.quote)}"
        if not call.keywords:
            end = source.end(call) - 1
            tail = source.text[source.end(call.args[-1]) : end] if call.args else ","
            return None if "#" in tail else Splice(end, end, keyword if "," in tail else f", {keyword}")
        last = call.keywords[-1]
        is_stacked = source.lines[last.lineno - 1].lstrip().startswith(f"{last.arg}")
        if is_stacked:  # Going before the last keyword leaves its comment beside it.
            gap = source.newline(last.lineno) + source.indent(last.lineno)
            return Splice(source.start(last), source.start(last), f"{keyword},{gap}")
        return Splice(source.end(last), source.end(last), f", {keyword}")

    def holds_text(self, code: str, *, only_written: bool = False) -> bool:
        return any(_is_text(texts[0]) or not only_written for _, texts in self._holders(_Annotation(code).root))

    def lifted(self, code: str, *, as_field: bool, may_be_field: bool) -> str | None:
        """Move the bare string of an `Annotated`, wherever it is, to the outermost one."""
        it = _Annotation(code)
        holders = self._holders(it.root)
        if len(holders) != 1:
            return None
        holder, texts = holders[0]
        items, is_root = self.items(holder), holder is it.root
        is_alone = len(items) == len(texts) + 1
        as_field |= may_be_field and bool(self.items(it.root)) and not (is_root and is_alone and len(texts) > 1)
        written = it.code(texts[0])
        if len(texts) > 1:
            values = [literal_text(each) for each in texts]
            if None in values:
                return None
            written = quoted(" ".join(filter(None, values)), self.quote)
        stays = is_root or (is_alone and not self.items(it.root))
        cuts = [
            Splice(it.bracketed(items[items.index(each) - 1])[1], it.bracketed(each)[1], "") for each in texts[stays:]
        ]
        if is_root:
            moved = it.with_(*cuts, self._replaced(it, texts[0], written, as_field))
            return moved if moved != code else None
        start, end = it.start(holder), it.end(holder)
        core_start, core_end = it.bracketed(items[0])
        if is_alone and isinstance(items[0], ast.Constant) and any(isinstance(n, ast.BinOp) for n in ast.walk(it.root)):
            return None  # A quoted type cannot stand beside `|`.
        if stays:  # Swap the `Annotated` with what surrounds it, so that every line break and comment is kept.
            return it.with_(
                Splice(1, core_start, it.text[start:core_start] + it.text[1:start]),
                Splice(core_end, core_end, it.text[end:-1]),
                *cuts,
                self._replaced(it, texts[0], written, as_field),
                Splice(end, len(it.text) - 1, ""),
            )
        # Constraints and validators stay on the type that they were written for.
        rest = it.with_(Splice(start, end, it.text[core_start:core_end])) if is_alone else it.with_(*cuts)
        return self._attached(rest, self._metadata(written, as_field))

    def _replaced(self, it: _Annotation, text: ast.expr, written: str, as_field: bool) -> Splice:
        start, end = it.bracketed(text)
        is_same = written == it.code(text)
        return Splice(start, end, self._metadata(it.text[start:end] if is_same else written, as_field))

    def _metadata(self, written: str, as_field: bool) -> str:
        return f"{self.name(FIELD)}(description={written})" if as_field else written

    def _attached(self, code: str, metadata: str) -> str:
        it = _Annotation(code)
        if items := self.items(it.root):
            end = it.bracketed(items[-1])[1]
            return it.with_(Splice(end, end, f", {metadata}"))
        return f"{self.name(ANNOTATED)}[{code}, {metadata}]"

    def _holders(self, root: ast.expr) -> list[tuple[ast.expr, list[ast.expr]]]:
        """Find each `Annotated` that has text: written out or, failing that, named as a constant is."""
        annotated = list(self._annotated(root))
        for is_text in (_is_text, _is_constant):
            found = [(each, [it for it in self.items(each)[1:] if is_text(it)]) for each in annotated]
            if holders := [pair for pair in found if pair[1]]:
                return holders
        return []

    def _annotated(self, node: ast.expr) -> Iterator[ast.expr]:
        if items := self.items(node):
            yield node
        for child in items[:1] or ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                yield from self._annotated(child)


@dataclass(frozen=True)
class Fold:
    """How to spread an annotation over several lines, if it outgrows its own."""

    room: int
    width: int
    indent: str
    step: str
    newline: str


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return True
        case ast.BinOp(left=left, right=right):
            return _is_text(left) or _is_text(right)
        case ast.Call(func=ast.Attribute(value=receiver)):
            return _is_text(receiver)
    return False


def _is_constant(node: ast.expr) -> bool:
    return isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and any(
        each.isupper() for each in re.findall(r"\w\w+", ast.unparse(node))
    )
