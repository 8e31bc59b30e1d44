"""Find a parameter's text in a docstring, and rescue text that only looks like a docstring."""

import ast
import re
from itertools import takewhile

from toollint.core.catalog import Entry
from toollint.fixes.literals import as_plain_string, literal_text
from toollint.fixes.prose import squeezed
from toollint.fixes.source import Function, PythonFile, Splice
from toollint.lint.invisible import is_blank
from toollint.lint.mentions import documented_names
from toollint.lint.phrases import is_placeholder
from toollint.scanner.definition.docstrings import read_docstring


def entry_text(file: PythonFile, function: Function, entry: Entry, name: str) -> str | None:
    """Return what the docstring, or else the tool's description, says of a parameter."""
    text = _entry(ast.get_docstring(function) or "", name)
    if not text and (text := _entry(entry.spec.description or "", name)) and text not in squeezed(file.text):
        return None  # It is computed, and a copy would freeze today's value.
    return None if is_blank(text) or is_placeholder(text, name) else text


def _entry(prose: str, name: str) -> str:
    if text := read_docstring(prose).parameters.get(name):
        return squeezed(text)
    if name not in documented_names(prose):
        return ""
    # It is in a list with no heading that the docstring reader knows.
    lines = prose.expandtabs().splitlines()
    opening = re.compile(rf"\s*(?:[-*•] +)?[`*]*{re.escape(name)}[`*]* *(?:[(:]|-{{1,2}} |— )")
    starts = [index for index, line in enumerate(lines) if opening.match(line)]
    if len(starts) != 1:
        return ""
    first = lines[starts[0]]
    depth = len(first) - len(first.lstrip())
    block = [first, *takewhile(lambda line: line.strip() and not line[: depth + 1].strip(), lines[starts[0] + 1 :])]
    section = "\n".join(["Text.", "", "Args:", *(f"    {line[depth:]}" for line in block)])
    return squeezed(read_docstring(section).parameters.get(name))


def rescued(file: PythonFile, function: Function, keyword: str | None) -> list[Splice]:
    """Make a docstring of computed text that opens a function, or else pass it to the decorator as `keyword`."""
    first = function.body[0]
    if not isinstance(first, ast.Expr) or isinstance(first.value, ast.Constant):
        return []
    if (text := literal_text(first.value)) is not None:
        return [as_plain_string(file, first.value, text)]
    decorators = function.decorator_list
    if len(decorators) > 1:
        decorators = [each for each in decorators if "tool" in ast.unparse(getattr(each, "func", each)).lower()]
    if not keyword or len(decorators) != 1 or not _can_move(file, function, first):
        return []
    decorator, argument = decorators[0], f"{keyword}={file.code(first)}"
    end = file.end(decorator)
    if not isinstance(decorator, ast.Call):
        passed = Splice(end, end, f"({argument})")
    elif any(each.arg in (keyword, None) for each in decorator.keywords):
        return []
    elif decorator.keywords:
        at = file.end(decorator.keywords[-1])
        passed = Splice(at, at, f", {argument}")
    else:
        tail = file.text[file.end(decorator.args[-1]) : end] if decorator.args else ","
        passed = Splice(end - 1, end - 1, argument if "," in tail.partition("#")[0] else f", {argument}")
    last = first.end_lineno or first.lineno
    rest = file.text[file.end(first) : file.offset(last) + len(file.lines[last - 1])]
    if len(function.body) == 1 or rest.strip() or first.col_offset > len(file.indent(first.lineno)):
        return [passed, Splice(file.start(first), file.end(first), "pass")]
    return [passed, Splice(file.offset(first.lineno), file.offset(last + 1), "")]


def _can_move(file: PythonFile, function: Function, text: ast.Expr) -> bool:
    """Tell whether text has no effects, and uses only names that are set before the function is defined."""
    nodes = list(ast.walk(text))
    calls = [each.func for each in nodes if isinstance(each, ast.Call)]
    if not all(getattr(each, "attr", getattr(each, "id", "")) in _PURE for each in calls):
        return False
    if any(isinstance(each, ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr) for each in nodes):
        return False
    names = {each.id for each in nodes if isinstance(each, ast.Name)}
    names -= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    inside = set(ast.walk(function))
    earlier, own = set(_PURE), set()
    for node in file.parents:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            continue
        name = next((str(it) for key in ("id", "arg", "asname", "name") if (it := getattr(node, key, None))), "")
        if node in inside and not isinstance(node, ast.keyword):
            own.add(name)
        elif getattr(node, "lineno", 0) < function.lineno and not isinstance(node, ast.keyword):
            earlier.add(name.partition(".")[0])
    return names <= earlier - own


_PURE = frozenset(
    {"format", "join", "strip", "lstrip", "rstrip", "lower", "upper", "keys", "values", "len", "list", "sorted", "str"}
)
