"""Change one string in a Python file, and no other byte."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator

from toollint.core.backports import ignoring_warnings
from toollint.core.files import encode, strip_bom
from toollint.fixes.prose import split, squeezed
from toollint.scanner.evaluator.parsing import parse

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LITERAL = re.compile(r"(?s)([rRuU]?)(\"\"\"|'''|\"|')(.*)\2")


class PythonFile:
    """A parsed Python file that can return edited copies of its bytes. Raises `ParseError` if it is not Python."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.tree, _ = parse(data)
        self.parents = {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}
        code = strip_bom(data)
        self._start = len(data) - len(code)
        self._lines = code.splitlines(keepends=True)
        self._encoding, _ = tokenize.detect_encoding(io.BytesIO(b"\n".join(code.splitlines())).readline)

    def strings(self) -> Iterator[tuple[ast.expr, str]]:
        """Yield each expression made only of string literals, with its value."""
        for node, parent in self.parents.items():
            is_part = isinstance(parent, ast.JoinedStr) or _text(parent) is not None
            if isinstance(node, ast.expr) and not is_part and (text := _text(node)) is not None:
                yield node, text

    def with_prose(self, node: ast.expr, prose: str, without: frozenset[str] = frozenset()) -> bytes:
        """Return the file with new opening prose in this string, less any later lines that are in `without`."""
        start = self._offset(node.lineno, node.col_offset)
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        source = self.data[start:end].decode(self._encoding)
        is_docstring = isinstance(self.parents[node], ast.Expr)
        newline, old = self._newline(node.lineno), _text(node) or ""
        margins = re.findall(r"\n([ \t]*)\S", old)
        margin = self._indent(node.lineno) if is_docstring else min(margins, key=len, default="")
        prose = re.sub(r"\n(?=.)", f"\n{margin}", prose)
        value = _spliced(old, prose, "\n", margin, without)

        literal = _LITERAL.fullmatch(source)
        prefix, quote, body = literal.groups() if literal else ("", '"', "")
        written = prose if prefix.lower() == "r" else _escaped(prose, quote)
        kept = prefix + quote + _spliced(body, written.replace("\n", newline), newline, margin, without) + quote
        # Escapes, a raw prefix or adjacent literals can make the spliced text wrong. Then write a new literal.
        if _value(encode(kept, self._encoding).decode(self._encoding)) != value:
            quote = '"""' if is_docstring else quote
            kept = quote + _escaped(value, quote).replace("\n", newline) + quote
        return self.data[:start] + encode(kept, self._encoding) + self.data[end:]

    def with_docstring(self, definition: Definition, prose: str) -> bytes:
        """Return the file with a docstring added to a definition that has none."""
        first = definition.body[0]
        line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
        indent, newline = self._indent(line), self._newline(line)
        text = re.sub(r"\n(?=.)", f"\n{indent}", _escaped(prose, '"""'))
        docstring = f'{indent}"""{text}"""\n'.replace("\n", newline)
        while self._lines[line - 2].strip()[:1] in (b"#", b""):  # Comments stay with the statement below them.
            line -= 1
        at = self._offset(line, 0)
        return self.data[:at] + encode(docstring, self._encoding) + self.data[at:]

    def _offset(self, line: int, column: int) -> int:
        """Return the byte offset of a position. `ast` counts columns in UTF-8, whatever the file's encoding."""
        before = self._lines[line - 1].decode(self._encoding).encode()[:column].decode(errors="ignore")
        return self._start + sum(map(len, self._lines[: line - 1])) + len(before.encode(self._encoding))

    def _indent(self, line: int) -> str:
        text = self._lines[line - 1]
        return text[: len(text) - len(text.lstrip())].decode()

    def _newline(self, line: int) -> str:
        endings = (each[len(each.rstrip(b"\r\n")) :] for each in reversed(self._lines[:line]))
        return next(filter(None, endings), b"\n").decode()


def _spliced(text: str, prose: str, newline: str, margin: str, without: frozenset[str]) -> str:
    blank, old, rest = split(text)
    if not old and rest.strip():
        rest = newline * 2 + margin + rest.lstrip()
    kept = "".join(line for line in rest.splitlines(keepends=True) if squeezed(line) not in without)
    return blank + prose + kept


def _escaped(text: str, quote: str) -> str:
    """Escape text for a literal in these quotes. Only triple quotes keep real line breaks."""
    is_triple = len(quote) == 3
    spelled = "".join(each if each == "\n" and is_triple else repr(each)[1:-1] for each in text)
    return re.sub(f"{quote[0]}(?={quote[0]}|\\Z)" if is_triple else quote, r"\\\g<0>", spelled)


def _text(node: ast.AST) -> str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            texts = [_text(part) for part in parts]
        case ast.BinOp(left=left, op=ast.Add(), right=right) if _text(right) is not None:
            texts = [_text(left), _text(right)]
        case _:
            return None
    return None if None in texts else "".join(filter(None, texts))


def _value(source: str) -> str | None:
    try:
        with ignoring_warnings():
            return _text(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError):
        return None
