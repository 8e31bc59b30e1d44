"""Turn a file's bytes into a syntax tree, even if its syntax is newer than this interpreter's."""

import ast
import re
import symtable
import sys
from contextlib import suppress
from functools import cache
from importlib.util import decode_source
from unicodedata import normalize

from toollint.core.backports import ignoring_warnings

MAX_FILE_BYTES = 5_000_000
MAX_RESPELLED = 1_000_000
_ALWAYS_SHALLOW = 6_000
_UNDECODABLE = (SyntaxError, UnicodeError, LookupError)
_SPACES = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
_LEAF_FIELDS = ("ctx", "op", "ops", "attr", "arg", "type_comment")


class ParseError(Exception):
    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


def parse(data: bytes) -> tuple[ast.Module, str]:
    """Return the tree and the decoded text."""
    return parse_text(text := _decoded(data)), text


def check_syntax(data: bytes) -> None:
    """Raise what `parse` would. Python checks a file in two thirds of the time if it need not hand over the tree."""
    text = _decoded(data)
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), ignoring_warnings():
        symtable.symtable(text, "", "exec")
        return
    parse_text(text)


def _decoded(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise ParseError(f"it is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    data = _with_line_feeds(data)
    if b"\0" in data:
        raise ParseError(
            "it holds a null byte, as UTF-16 does; save it as UTF-8", data.count(b"\n", 0, data.index(0)) + 1
        )
    try:
        return decode_source(data)
    except _UNDECODABLE as error:
        line = data.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        raise ParseError(f"it is neither UTF-8 nor in an encoding that it declares ({error})", line) from None


def parse_text(text: str) -> ast.Module:
    try:
        return _tree(text)
    except SyntaxError as error:
        fault = error
    if fault.msg.startswith("too many"):
        raise ParseError(fault.msg, fault.lineno)
    if len(text) > MAX_RESPELLED:
        note = f"syntax newer than this Python's is read only in files of up to {MAX_RESPELLED:,} characters"
        raise ParseError(f"{fault.msg} ({note})", fault.lineno)
    if sys.version_info >= (3, 15):  # It reads all that we could respell, and ast-grep has no wheel for it.
        raise ParseError(fault.msg, fault.lineno)
    from toollint.scanner.evaluator.older_syntax import in_older_syntax

    try:
        return _tree(in_older_syntax(text))
    except SyntaxError as error:
        # If the second error is on a later line, the first was only newer syntax, and this is the real one.
        fault = error if (error.lineno or 0) > (fault.lineno or 0) else fault
    except RecursionError:
        pass
    raise ParseError(fault.msg, fault.lineno)


def searchable(data: bytes) -> bytes:
    """Normalise a file's encoding, names and line joins as Python does, so that its bytes can be searched."""
    data = _with_line_feeds(data)
    if not data.isascii():
        with suppress(*_UNDECODABLE):  # If the file matters, `parse` reports it.
            lines = decode_source(data).split("\n")  # Normalising is slow, and few lines need it.
            data = "\n".join([each if each.isascii() else normalize("NFKC", each) for each in lines]).encode()
    if b"\\" in data:
        data = re.sub(rb"\\\n", b" ", data)
    # Dropping null bytes lets the search match in a UTF-16 file, so that `parse` gets to report it.
    return data.replace(b"\f", b" ").replace(b"\0", b"")


def spaced(data: bytes) -> bytes:
    """Put spaces for all that is no part of a name. To split that is several times quicker than to search for words."""
    return data.translate(_SPACES)


def parse_expression(text: str) -> ast.expr:
    """Read a quoted annotation. Raise `SyntaxError` if it is no expression, and `ParseError` if it is too deep."""
    match _tree(f"({text}\n)").body:
        case [ast.Expr(value)]:
            return value
    raise SyntaxError("it is not one expression")


def walk(*roots: ast.AST) -> list[ast.AST]:
    """Do as `ast.walk` does, in a third of its time, without the nodes for operators and contexts."""
    nodes = list(roots)
    for node in nodes:
        if type(node) is ast.Name or type(node) is ast.Constant:
            continue
        for name in _child_fields(node._fields):
            if type(child := getattr(node, name, None)) is list:
                nodes += [each for each in child if isinstance(each, ast.AST)] if child else ()
            elif isinstance(child, ast.AST):
                nodes.append(child)
    return nodes


@cache
def _child_fields(fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in fields if name not in _LEAF_FIELDS)


def _with_line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _tree(text: str) -> ast.Module:
    try:
        with ignoring_warnings():
            if sys.version_info < (3, 11) and len(text) > _ALWAYS_SHALLOW:
                with suppress(SyntaxError):  # This refuses a deep tree, on which 3.10's `ast.parse` would crash.
                    symtable.symtable(text, "", "exec")
            return ast.parse(text)
    except (RecursionError, MemoryError):
        raise ParseError("its expressions are too many or nested too deeply for Python") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None
