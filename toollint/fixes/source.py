"""Python text with its syntax tree, and the place of each node in the text as it was saved."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from toollint.core.files import encode, strip_bom
from toollint.scanner.evaluator.parsing import ParseError, parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Node = ast.expr | ast.stmt | ast.arg | ast.keyword | ast.alias


class Splice(NamedTuple):
    """New text for a range of characters. An empty range is an insertion."""

    start: int
    end: int
    text: str


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: list[str] = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
        self._starts = [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text))]

    def offset(self, line: int, column: int = 0) -> int:
        """Return the index of a position. `ast` counts columns in UTF-8, whatever the file's encoding."""
        return self._starts[line - 1] + len(self.lines[line - 1].encode()[:column].decode(errors="ignore"))

    def start(self, node: Node) -> int:
        return self.offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def code(self, node: Node) -> str:
        return self.text[self.start(node) : self.end(node)]

    def indent(self, line: int) -> str:
        text = self.lines[line - 1]
        return text[: len(text) - len(text.lstrip(" \t\f"))]

    def newline(self, line: int) -> str:
        endings = (each[len(each.rstrip("\r\n")) :] for each in reversed(self.lines[:line]))
        return next(filter(None, endings), "\n")

    def spliced(self, splices: Iterable[Splice]) -> str:
        text = self.text
        for each in sorted(splices, reverse=True):
            text = text[: each.start] + each.text + text[each.end :]
        return text


class PythonFile(Source):
    """A parsed file, which can encode a new text as its own was. Raises `ParseError` if it is not Python."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.tree, _ = parse(data)
        code = strip_bom(data)
        self._mark = data[: len(data) - len(code)]
        self.encoding, _ = tokenize.detect_encoding(io.BytesIO(b"\n".join(code.splitlines()[:2])).readline)
        super().__init__(code.decode(self.encoding))
        if self.encoded(self.text) != data:
            raise ParseError(f"its {self.encoding} text cannot be saved again byte for byte")

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    def encoded(self, text: str) -> bytes:
        return self._mark + encode(text, self.encoding)
