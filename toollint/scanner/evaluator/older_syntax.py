"""Respell syntax that is newer than this interpreter, so that `ast` can read it."""

import ast
import re
import sys
from keyword import iskeyword

from ast_grep_py import SgNode, SgRoot

from toollint.core.backports import ignoring_warnings

_MAX_PARAMETER_LIST = 5000
_Edit = tuple[int, int, str]
_STRING_OR_COMMENT = re.compile(r"(?s)#[^\n]*|(\"{3}|'{3})(?:\\.|.)*?(?:\1|\Z)|([\"'])(?:\\.|(?!\2)[^\n])*\2?")
_TEMPLATE_PREFIX = re.compile(r'(?i)\b(?:t|rt|tr)"')
_LAZY = re.compile(r"(?m)(?:^|[;:])[ \t]*(lazy[ \t]+(import|from))\b")
_GENERIC = re.compile(r"\b(?:def|class|type)[ \t]+(?!(?:in|is|if|else|and|or)\b)\w+[ \t]*\[")
_TOKEN = re.compile(r"(?s)\w+|.")
_ALIAS = re.compile(r"type\s+(\w+)\s*(?:\[([^]]*)\])?[\s\\]*=")
_EXCEPT_STAR = re.compile(r"\bexcept[ \t]*(\*)")
_STARRED_ANNOTATION = re.compile(r"[(,]\s*\*\s*\w+\s*:\s*(\*)")
_BRACKET_OR_STAR = re.compile(r"(?P<subscript>(?:(?P<word>\b\w+)|[])}])[ \t]*\[)|[][(){}]|,(?=\s*\*[^*])")
_STARRED = re.compile(r"\s*\*[^*]")
_CAUGHT = re.compile(r"except(?: *\* *| +)([^:\n,]+,[^:\n]*):")


def in_older_syntax(text: str) -> str:
    """Respell what Python 3.11 and later added, keeping every line where it is."""
    if sys.version_info < (3, 11):
        text = _edited(text, _star_edits(_only_code(text)))
    # The tree-sitter grammar may lack the newest forms, so these are first replaced by text of the same length.
    code = _only_code(text)
    templates = {found.start() for found in _TEMPLATE_PREFIX.finditer(code)}
    edits = [(start, start + 2, re.sub("[tT]", "f", text[start : start + 2])) for start in templates]
    edits += [(found.start(1), found.end(), found[2].ljust(len(found[1]))) for found in _LAZY.finditer(code)]
    edits += [edit for found in _GENERIC.finditer(code) for edit in _parameter_names(code, found.end())]
    text = _edited(text, edits)

    edits = []
    kinds = ("type_alias_statement", "function_definition", "class_definition", "except_clause", "string")
    for node in SgRoot(text, "python").root().find_all(any=[{"kind": kind} for kind in kinds]):
        edits += _string_edits(node, templates) if node.kind() == "string" else _statement_edits(node, text)
    return _edited(text, edits)


def _star_edits(code: str) -> list[_Edit]:
    """Make a tuple of each subscript that has a starred item, and drop the star of `except*` and `*args: *Ts`."""
    edits = [(*found.span(1), " ") for star in (_EXCEPT_STAR, _STARRED_ANNOTATION) for found in star.finditer(code)]
    parameter_lists = {found.end() for found in _GENERIC.finditer(code)}
    opened: list[int | None] = []  # For each open bracket, where its contents begin if it is a subscript.
    starred = set()
    for token in _BRACKET_OR_STAR.finditer(code):
        if token[0][0] in ")]}" and opened and (start := opened.pop()) is not None and start in starred:
            comma = "" if code[start : token.start()].rstrip().endswith(",") else ","
            edits += [(start, start, "("), (token.start(), token.start(), f"{comma})")]
        if token[0][-1] in "([{":
            is_subscript = token["subscript"] and not iskeyword(token["word"] or "")
            opened.append(token.end() if is_subscript and token.end() not in parameter_lists else None)
        if opened and token[0][-1] in ",[" and _STARRED.match(code, token.end()):
            starred.add(opened[-1])
    return edits


def _only_code(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: _hidden(found[0]), text)


def _hidden(text: str) -> str:
    """Blank a comment, or a string after its first quote."""
    return ("" if text[0] == "#" else '"') + re.sub(r"[^\n]", " ", text if text[0] == "#" else text[1:])


def _edited(text: str, edits: list[_Edit]) -> str:
    """Apply the edits, except for those inside another."""
    pieces, done = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], edit[0] != edit[1], -edit[1])):
        if start >= done:
            pieces += [text[done:start], replacement]
            done = end
    return "".join([*pieces, text[done:]])


def _parameter_names(code: str, start: int) -> list[_Edit]:
    """Blank the stars, bounds and defaults in the list of type parameters that begins at `start`."""
    kept: list[str] = []
    depth, wants_name = 0, True
    for token in _TOKEN.finditer(code, start, start + _MAX_PARAMETER_LIST):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            return [(start, token.start(), "".join(kept))]
        is_name, is_comma = wants_name and token[0].isidentifier(), depth == 0 and token[0] == ","
        wants_name = is_comma or (wants_name and not is_name)
        kept.append(token[0] if is_name or is_comma or token[0] == "\n" else " " * len(token[0]))
    return []


def _span(node: SgNode) -> tuple[int, int]:
    return node.range().start.index, node.range().end.index


def _statement_edits(node: SgNode, text: str) -> list[_Edit]:
    start, end = _span(node)
    if node.kind() == "type_alias_statement":
        if alias := _ALIAS.match(text, start, end):
            lines = "\n" * alias[0].count("\n")
            head = f"{alias[1]} = __type_alias__({alias[1]!r}, lambda {' '.join((alias[2] or '').split())}:{lines}"
            return [(start, alias.end(), head), (end, end, ")")]
    elif node.kind() == "except_clause":
        if (caught := _CAUGHT.match(text, start, end)) and " as " not in caught[1]:
            return [(*caught.span(1), f"({caught[1]})")]
    elif parameters := node.field("type_parameters"):
        start, end = _span(parameters)
        if node.kind() == "function_definition":
            return [(start, end, re.sub(r"[^\n]", " ", parameters.text()).replace("\n", "\\\n"))]
        opening, bases = f"(__type_parameters__(lambda {parameters.text()[1:-1]}: 0),", node.field("superclasses")
        return [(start, _span(bases)[0] + 1, opening) if bases else (start, end, f"{opening})")]
    return []


def _string_edits(node: SgNode, templates: set[int]) -> list[_Edit]:
    older = _older_string(node, templates)
    if older == node.text():
        return []
    parent = node.parent()
    if not parent or parent.kind() != "concatenated_string":
        return [(*_span(node), older)]
    # Adjacent literals are joined with `+`, since one of them has become a call.
    parts = [part for part in parent.children() if part.kind() == "string"]
    joins = [(_span(part)[1], _span(part)[1], "+") for part in parts[:-1]]
    start, end = _span(parent)
    edits = [*joins, *((*_span(part), _older_string(part, templates)) for part in parts)]
    return [(start, end, f"({_edited(parent.text(), [(a - start, b - start, new) for a, b, new in edits])})")]


def _older_string(node: SgNode, templates: set[int]) -> str:
    """Move the expressions out of an f-string that this Python refuses; make a template string an unknown call."""
    start, text = _span(node)[0], node.text()
    if "f" not in text[:2].lower() or text[0] in "'\"" or (start not in templates and _parses(f"({text})")):
        return text
    arguments: list[str] = []
    fields = [part for part in node.children() if part.kind() == "interpolation"]
    template = _edited(text, [_moved_out(field, start, arguments, templates) for field in fields])
    names = ", ".join(f"_{index}" for index in range(len(arguments)))
    call = f"(lambda {names}: {template})({', '.join(arguments)}"
    call += "\n" * (text.count("\n") - call.count("\n")) + ")"
    return f"__template__({call})" if start in templates else call


def _moved_out(field: SgNode, offset: int, arguments: list[str], templates: set[int]) -> _Edit:
    """Replace `{expression}` by `{_0}`, and add the expression to the arguments."""
    (start, end), expression = _span(field), field.field("expression")
    if not expression or not expression.text() or any(part.kind() == "ERROR" for part in field.children()):
        return start - offset, end - offset, field.text()

    def passed(code: str) -> str:
        arguments.append(f"({code})")
        return f"_{len(arguments) - 1}"

    inner = _span(expression)[0]
    strings = [edit for each in _outer_strings(expression) for edit in _string_edits(each, templates)]
    name = passed(_edited(expression.text(), [(a - inner, b - inner, new) for a, b, new in strings]))
    conversion, spec = field.field("type_conversion"), field.field("format_specifier")
    label, rest = "", conversion.text() if conversion else ""
    if any(part.kind() == "=" for part in field.children()):
        shown = field.text()[1 : _span(conversion or spec or field.children()[-1])[0] - start]
        label, rest = f"{{{passed(repr(shown))}}}", rest or ("" if spec else "!r")
    if spec:
        nested = [part for part in spec.children() if part.kind() == "format_expression"]
        rest += _edited(spec.text(), [_moved_out(part, _span(spec)[0], arguments, templates) for part in nested])
    return start - offset, end - offset, f"{label}{{{name}{rest}}}"


def _outer_strings(node: SgNode) -> list[SgNode]:
    return [node] if node.kind() == "string" else [each for part in node.children() for each in _outer_strings(part)]


def _parses(text: str) -> bool:
    try:
        with ignoring_warnings():
            ast.parse(text)
    except (SyntaxError, ValueError, MemoryError):
        return False
    return True
