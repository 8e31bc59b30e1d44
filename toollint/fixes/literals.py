"""Write and change string literals."""

import ast
import re
from collections.abc import Iterator

from toollint.core.backports import ignoring_warnings
from toollint.core.files import encode
from toollint.fixes.prose import split, squeezed
from toollint.fixes.source import Function, PythonFile, Splice

Definition = Function | ast.ClassDef
_LITERAL = re.compile(r"(?s)([rRuU]?)(\"\"\"|'''|\"|')(.*)\2")


def strings(file: PythonFile) -> Iterator[tuple[ast.expr, str]]:
    """Yield each expression made only of string literals, with its value."""
    for node, parent in file.parents.items():
        is_part = isinstance(parent, ast.JoinedStr) or literal_text(parent) is not None
        if isinstance(node, ast.expr) and not is_part and (text := literal_text(node)) is not None:
            yield node, text


def quoted(text: str, quote: str) -> str:
    """Return a literal in these quotes, or in the other kind if that saves escapes."""
    other = "'" if quote == '"' else '"'
    quote = other if quote in text and other not in text and len(quote) == 1 else quote
    return quote + _escaped(text, quote) + quote


def with_prose(file: PythonFile, node: ast.expr, prose: str, without: frozenset[str] = frozenset()) -> Splice:
    """Give this string new opening prose, less any later lines that are in `without`."""
    is_docstring = isinstance(file.parents[node], ast.Expr)
    newline, old = file.newline(node.lineno), literal_text(node) or ""
    margins = re.findall(r"\n([ \t]*)\S", old)
    margin = file.indent(node.lineno) if is_docstring else min(margins, key=len, default="")
    prose = re.sub(r"\n(?=.)", f"\n{margin}", prose)
    value = _spliced(old, prose, "\n", margin, without)

    literal = _LITERAL.fullmatch(file.code(node))
    prefix, quote, body = literal.groups() if literal else ("", '"', "")
    written = prose if prefix.lower() == "r" else _escaped(prose, quote)
    kept = prefix + quote + _spliced(body, written.replace("\n", newline), newline, margin, without) + quote
    # Escapes, a raw prefix or adjacent literals can make the spliced text wrong. Then write a new literal.
    if _value(encode(kept, file.encoding).decode(file.encoding)) != value:
        quote = '"""' if is_docstring else quote
        kept = quote + _escaped(value, quote).replace("\n", newline) + quote
    return Splice(file.start(node), file.end(node), kept)


def with_docstring(file: PythonFile, definition: Definition, prose: str) -> Splice:
    """Add a docstring to a definition that has none."""
    first = definition.body[0]
    line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
    indent, newline = file.indent(line), file.newline(line)
    text = re.sub(r"\n(?=.)", f"\n{indent}", _escaped(prose, '"""'))
    while file.lines[line - 2].strip()[:1] in ("#", ""):  # Comments stay with the statement below them.
        line -= 1
    return Splice(file.offset(line), file.offset(line), f'{indent}"""{text}"""\n'.replace("\n", newline))


def as_plain_string(file: PythonFile, node: ast.expr, text: str) -> Splice:
    """Spell as one literal, which Python keeps as a docstring, an expression whose value is `text`."""
    plain = re.sub(r"\A([rR]?)[fF]", r"\1", file.code(node)).replace("{{", "{").replace("}}", "}")
    if not isinstance(node, ast.JoinedStr) or _value(plain) != text or re.search(r"['\"]\s*[fF][rR]?['\"]", plain):
        plain = quoted(text, '"""').replace("\n", file.newline(node.lineno))
    return Splice(file.start(node), file.end(node), plain)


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


def literal_text(node: ast.AST) -> str | None:
    """Return the value of an expression that is made only of string literals."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            texts = [literal_text(part) for part in parts]
        case ast.BinOp(left=left, op=ast.Add(), right=right) if literal_text(right) is not None:
            texts = [literal_text(left), literal_text(right)]
        case _:
            return None
    return None if None in texts else "".join(filter(None, texts))


def _value(source: str) -> str | None:
    try:
        with ignoring_warnings():
            return literal_text(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError):
        return None
