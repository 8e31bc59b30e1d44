"""Reduce Python source to the statements that a capture or an editable install's contract depends on.

The result must be the same on every Python, also for syntax that is newer than this one's. Both `ast` and `tokenize`
differ between versions, so the source is split into statements here.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""(?P<quote>(?P<prefix>[rRbBuUfFtT]{0,2})(?P<delimiter>"{3}|'{3}|"|'))"""
    r"|(?P<newline>\n[ \t\f]*)|(?P<comment>\#[^\n]*|\\\n)|\w+|[-+*/%&|^~<>=!:.@]+|[^\s\w]"
)
_DELIMITERS = ('"""', "'''", '"', "'")
_STRING_END = {each: re.compile(rf"\\.|{each}", re.DOTALL) for each in _DELIMITERS}
_TEMPLATE_PART = {each: re.compile(rf"\\[^{{}}]|\{{\{{|\{{|{each}") for each in _DELIMITERS}
_FIELD_PART = re.compile(r"""(?<!\w)(?P<prefix>[a-zA-Z]{0,2})(?P<delimiter>"{3}|'{3}|"|')|\#[^\n]*|[]()[{}:"']""")
_VERSION_NAME = re.compile(r"(?i)_*(?:(?:app|package|pkg|server)_)?version_*")
"""A name such as `API_VERSION` may equal the package's version by chance, and still decide what is listed."""
_VERSION_TEXT = re.compile(r"""(["'])(v?\d[\w.+!-]*)\1""")
_CALLED_METHODS = ("run", "arun", "_run", "_arun", "run_async", "forward", "execute", "call", "__call__")


@dataclass(frozen=True)
class Statement:
    """One logical line, without its comments and spacing."""

    depth: int
    tokens: list[str]
    first_line: int
    last_line: int
    function: str | None = None
    """The dotted name of the function whose header this is."""
    owners: tuple[str, ...] = ()
    """The functions that must run for this statement to matter, outermost first."""
    declares: str | None = None
    """The dotted name of the function or class whose header this is."""


@dataclass(frozen=True)
class Part:
    """What could define a tool: a function or class without its bodies, or one other statement."""

    name: str | None
    lines: range
    """Its decorators and header."""
    text: str
    functions: tuple[str, ...] = ()
    """The functions whose bodies belong to it."""


class Outline:
    """The statements of one file, each with the functions that it belongs to."""

    def __init__(self, text: str) -> None:
        self._statements = list(_with_owners(_logical_lines(text)))

    def functions_at(self, lines: Collection[int]) -> list[str]:
        """Return the dotted names of the functions whose code objects start on these lines."""
        names = set()
        start = None
        for each in self._statements:
            start = start or each.first_line  # A code object starts at its first decorator.
            if each.function and any(line in lines for line in range(start, each.last_line + 1)):
                names.add(each.function)
            if not each.tokens[0].startswith("@"):
                start = None
        return sorted(names)

    def versions(self) -> set[str]:
        """Return each version that is given to a name or a keyword such as `__version__`."""
        return {each.tokens[at][1:-1] for each in self._statements for at in _version_positions(each.tokens)}

    def text(self, ran: Collection[str], *, hide_versions: bool = False) -> str:
        """Return all but the bodies of the functions that never ran. Their docstrings stay."""
        lines = []
        ran = frozenset(ran)
        generators = set()
        for each in self._statements:
            if ran.issuperset(each.owners):
                hidden = set(_version_positions(each.tokens)) if hide_versions else ()
                tokens = ["VERSION" if at in hidden else token for at, token in enumerate(each.tokens)]
                lines.append(f"{each.depth} {' '.join(tokens)}")
            elif "yield" in each.tokens and ran.issuperset(each.owners[:-1]):
                generators.add(each.owners[-1])  # A framework can tell a generator without calling it.
        return "\n".join([*lines, *sorted(generators)])

    def without_bodies(self, functions: Collection[str]) -> str:
        hidden = frozenset(functions)
        return "\n".join(
            f"{each.depth} {_spelled(each)}" for each in self._statements if hidden.isdisjoint(each.owners)
        )

    def parts(self) -> list[Part]:
        statements, parts = self._statements, []
        start = 0
        for at, each in enumerate(statements):
            if each.tokens[0].startswith("@"):
                continue
            end = at + 1
            while each.declares and end < len(statements) and statements[end].depth > each.depth:
                end += 1
            inside = [line for line in statements[at + 1 : end] if line.owners == each.owners]
            methods = tuple(line.function for line in inside if line.function)
            text = "\n".join(map(_spelled, [*statements[start : at + 1], *_without_helpers(inside)]))
            lines = range(statements[start].first_line, each.last_line + 1)
            called = tuple(name for name in methods if name.rpartition(".")[2] in _CALLED_METHODS)
            parts.append(Part(each.declares, lines, text, (each.function,) if each.function else called))
            start = at + 1
        return parts


def _spelled(statement: Statement) -> str:
    """Leave out the comma that a formatter adds when it breaks a call or a signature over several lines."""
    tokens = statement.tokens
    return " ".join(
        token for token, after in zip(tokens, [*tokens[1:], ""], strict=True) if (token, after) != (",", ")")
    )


def _without_helpers(members: list[Statement]) -> Iterator[Statement]:
    """Keep a class's attributes, and of its methods only those that a framework calls."""
    helper_depth = None
    for each in members:
        if helper_depth is not None and each.depth > helper_depth:
            continue
        is_helper = each.function and each.function.rpartition(".")[2] not in _CALLED_METHODS
        helper_depth = each.depth if is_helper else None
        if not is_helper and not each.tokens[0].startswith("@"):
            yield each


def _version_positions(tokens: list[str]) -> Iterator[int]:
    for at, token in enumerate(tokens):
        if token == "=" and at + 1 < len(tokens) and _VERSION_TEXT.fullmatch(tokens[at + 1]):
            is_annotated = at >= 3 and tokens[at - 2] == ":"
            if _VERSION_NAME.fullmatch(tokens[at - 3 if is_annotated else at - 1]):
                yield at + 1


def _with_owners(statements: Iterator[Statement]) -> Iterator[Statement]:
    scopes: list[tuple[int, str, bool]] = []  # The depth, dotted name and "is a function" of each open block.
    follows_header = False
    for each in _headers_apart(statements):
        while scopes and each.depth <= scopes[-1][0]:
            scopes.pop()
        owners = tuple(name for _, name, is_function in scopes if is_function)
        if follows_header and _may_be_docstring(each.tokens):
            owners = owners[:-1]
        kind, name = _declared(each.tokens)
        if kind:
            name = f"{scopes[-1][1]}.{name}" if scopes else name
            scopes.append((each.depth, name, kind == "def"))
        follows_header = kind == "def"
        function = name if follows_header else None
        yield Statement(each.depth, each.tokens, each.first_line, each.last_line, function, owners, name or None)


def _may_be_docstring(tokens: list[str]) -> bool:
    return next((token for token in tokens if token != "("), "").endswith(("'", '"'))


def _declared(tokens: list[str]) -> tuple[str, str]:
    """Return `def` or `class` and the name, or two empty strings for any other statement."""
    match tokens[:3]:
        case ["async", "def" as kind, name] | ["def" | "class" as kind, name, _]:
            return kind, name
    return "", ""


def _headers_apart(statements: Iterator[Statement]) -> Iterator[Statement]:
    """Put the body of a function that is written on one line into a statement of its own."""
    for each in statements:
        end = _header_end(each.tokens) if _declared(each.tokens)[0] == "def" else len(each.tokens)
        yield Statement(each.depth, each.tokens[:end], each.first_line, each.last_line)
        if body := each.tokens[end:]:
            yield Statement(each.depth + 1, body, each.last_line, each.last_line)


def _header_end(tokens: list[str]) -> int:
    brackets = 0
    for at, token in enumerate(tokens):
        brackets += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if token == ":" and not brackets:
            return at + 1
    return len(tokens)


def _logical_lines(text: str) -> Iterator[Statement]:
    text = f"\n{text}\n"
    indents, tokens = [0], list[str]()
    position = brackets = indent = start = counted = line = 0
    while found := _TOKEN.search(text, position):
        position = found.end()
        kind = found.lastgroup
        if kind == "newline" and brackets <= 0:
            if tokens:
                while indent < indents[-1]:
                    indents.pop()
                indents += [indent] if indent > indents[-1] else []
                line += text.count("\n", counted, start)
                counted = start
                yield Statement(len(indents), tokens, line, line + text.count("\n", start, found.start()))
            tokens, brackets, start = [], 0, position
            indent = len(found[0].rpartition("\f")[2].lstrip("\n").expandtabs())
        elif kind == "quote":
            position = _string_end(text, position, found["prefix"], found["delimiter"])
            tokens.append(text[found.start() : position])
        elif kind is None:
            tokens.append(token := found[0])
            brackets += (token in "([{") - (token in ")]}")
    if tokens:  # A bracket or a string was left open.
        yield Statement(1, tokens, line + 1, line + 1)


def _string_end(text: str, position: int, prefix: str, delimiter: str) -> int:
    is_template = not {"f", "t"}.isdisjoint(prefix.lower())
    parts = (_TEMPLATE_PART if is_template else _STRING_END)[delimiter]
    while found := parts.search(text, position):
        position = found.end()
        if found[0] == delimiter:
            return position
        if found[0] == "{":
            position = _field_end(text, position)
    return len(text)


def _field_end(text: str, position: int) -> int:
    """Find the `}` of an f-string's field. Since Python 3.12 a field may hold any quotes, and comments."""
    brackets = 0
    while found := _FIELD_PART.search(text, position):
        position, part = found.end(), found[0]
        if found["delimiter"] or part in ("'", '"'):
            prefix = found["prefix"] or ""
            prefix = prefix if prefix.lower() in ("f", "t", "rf", "fr", "rt", "tr") else ""
            position = _string_end(text, position, prefix, found["delimiter"] or part)
        elif part in ("}", ":") and not brackets:
            return position if part == "}" else _format_end(text, position)
        else:
            brackets += (part in ("(", "[", "{")) - (part in (")", "]", "}"))
    return len(text)


def _format_end(text: str, position: int) -> int:
    """Find the `}` after a format such as `#x` or `>{width}`, in which quotes and `#` are plain characters."""
    while found := re.compile("[{}]").search(text, position):
        if found[0] == "}":
            return found.end()
        position = _field_end(text, found.end())
    return len(text)
