"""Read Google, Sphinx and NumPy docstrings as people write them.

The listers load this file by its path into a project's Python, so it keeps to the standard library of Python 3.10.
"""

import inspect
import re
from typing import NamedTuple

_PARAMETERS = r"(?:(?:keyword|other|optional|required) )?(?:args|arguments|parameters|params)|kwargs"
_DROPPED = r"returns?|yields?|raises?|examples?"
_KEPT = r"notes?|warnings?|see also|attributes|references|todo|usage|important|tips?"
_TITLE = rf"(?i:(?P<parameters>{_PARAMETERS})|(?P<dropped>{_DROPPED})|{_KEPT})"
_HEADING = re.compile(rf"(?:\*\*)?{_TITLE}(?:\*\*)? ?:(?:\*\*|:)?(?: +(?P<rest>.*))?")
_UNDERLINED_HEADING = re.compile(rf"{_TITLE}:?")
_UNDERLINE = re.compile(r"-{3,}|={3,}")
_ROLE = r":\w+:`[^`]*`"
_FIELD = re.compile(rf":(?P<kind>\w+)(?P<subject>(?: (?:{_ROLE}|[^:])*(?!{_ROLE}))?):(?!`)(?P<text>.*)")
_PARAMETER_FIELDS = frozenset({"param", "parameter", "arg", "argument", "key", "keyword", "kwarg"})
_DROPPED_FIELD = re.compile(rf"{_DROPPED}|[ry]?type|kwtype|except|exception")
_NAME = r"[`*\\]*[^\W\d]\w*[`*]*"
_NAMES = rf"(?P<names>{_NAME}(?: *, *{_NAME})*)"
_GOOGLE_ENTRY = re.compile(rf"(?:[-*•] +)?{_NAMES} *(?:\(.*?\) *|\[.*?\] *)?(?::(?!//)|(?<= )(?:--?|—) )(?P<text>.*)")
_NUMPY_ENTRY = re.compile(rf"{_NAMES}(?: *\(.*\))? *(?::.*)?")


class Docstring(NamedTuple):
    description: str | None
    """Everything but the sections on parameters, results, errors and examples."""
    parameters: dict[str, str]
    """By name, without the stars of `*args`. An entry with no text is an empty string."""


class _Line(NamedTuple):
    indent: int
    text: str


class _Section(NamedTuple):
    end: int
    entries: list[tuple[str, str]]
    """The names of one or more parameters, and their text."""


def read_docstring(text: str | None) -> Docstring:
    raw = inspect.cleandoc((text or "").replace("\r\n", "\n").replace("\r", "\n")).split("\n")
    lines = [_Line(len(line) - len(line.lstrip()), line.strip()) for line in raw]
    kept: list[str] = []
    parameters: dict[str, str] = {}
    index, is_code, follows_section = 0, False, False
    while index < len(lines):
        line = lines[index]
        is_code ^= line.text.count("```") % 2 == 1
        may_start = not is_code and (":" in line.text or _is_underlined(lines, index))
        if section := may_start and (_numpy(lines, index) or _sphinx(lines, index) or _google(lines, index)):
            for names, description in section.entries:
                for name in re.findall(r"\w+", names):
                    parameters[name] = parameters.get(name) or description
            index, follows_section = section.end, True
            continue
        if line.text and follows_section and kept and kept[-1]:
            kept.append("")
        if line.text or not follows_section:
            kept.append(raw[index].rstrip())
            follows_section = False
        index += 1
    return Docstring("\n".join(kept).strip() or None, parameters)


def _sphinx(lines: list[_Line], start: int) -> _Section | None:
    field = _FIELD.fullmatch(lines[start].text)
    if not field or not (field["kind"] in _PARAMETER_FIELDS or _DROPPED_FIELD.fullmatch(field["kind"])):
        return None
    end = start + 1
    while end < len(lines) and lines[end].text and not _FIELD.match(lines[end].text) and not _is_heading(lines, end):
        end += 1
    end = _end_of_block(lines, end, lines[start].indent, stop_at_field=True)
    names = field["subject"].split()[-1:] if field["kind"] in _PARAMETER_FIELDS else []
    return _Section(end, [(name, _join(field["text"], lines[start + 1 : end])) for name in names])


def _numpy(lines: list[_Line], start: int) -> _Section | None:
    heading = _is_underlined(lines, start) and _UNDERLINED_HEADING.fullmatch(lines[start].text)
    if not heading or not (heading["parameters"] or heading["dropped"]):
        return None
    end = start + 2
    while end < len(lines) and not _is_underlined(lines, end):
        line = lines[end]
        if line.text and line.indent <= lines[start].indent:
            starts_paragraph = end > start + 3 and not lines[end - 1].text
            is_prose = not _NUMPY_ENTRY.fullmatch(line.text) and not _has_block(lines, end)
            if _is_heading(lines, end) or (starts_paragraph and is_prose and not _is_example(lines[start])):
                break
        end += 1
    return _Section(end, _entries(lines[start + 2 : end], is_numpy=True) if heading["parameters"] else [])


def _google(lines: list[_Line], start: int) -> _Section | None:
    heading = _HEADING.fullmatch(lines[start].text)
    if not heading or not (heading["parameters"] or heading["dropped"]):
        return None
    if heading["rest"] and lines[start].text[0].islower():
        return None
    if heading["rest"] or _has_block(lines, start):
        end = _end_of_block(lines, start + 1, lines[start].indent)
        if heading["rest"] and heading["parameters"] and end == start + 1:
            end = _end_of_unindented(lines, start, has_entries=True)
    else:
        end = _end_of_unindented(lines, start, has_entries=bool(heading["parameters"]))
    if heading["dropped"]:
        return _Section(end, [])
    body = [line for line in lines[start + 1 : end] if line.text]
    if heading["rest"]:
        body.insert(0, _Line(body[0].indent if body else 0, heading["rest"]))
    entries = _entries(body, is_numpy=False)
    # Prose under the heading documents no parameter by name, so the description keeps it.
    return _Section(end, entries) if entries or _join("", body).rstrip(".").lower() in ("", "none") else None


def _end_of_block(lines: list[_Line], start: int, indent: int, *, stop_at_field: bool = False) -> int:
    end = start
    for index in range(start, len(lines)):
        if line := lines[index].text:
            if lines[index].indent <= indent or (stop_at_field and _FIELD.match(line)):
                break
            if lines[index].indent < lines[start].indent and _is_heading(lines, index):
                break
            end = index + 1
    return end


def _end_of_unindented(lines: list[_Line], heading: int, *, has_entries: bool) -> int:
    """Find the end of a section whose body is level with its heading: the next heading or paragraph of prose."""
    end, is_code = heading + 1, False
    for index in range(heading + 1, len(lines)):
        line = lines[index]
        if line.text and line.indent <= lines[heading].indent and not is_code:
            continues = _GOOGLE_ENTRY.fullmatch(line.text) if has_entries else line.text.startswith((">>>", "```"))
            if _is_heading(lines, index) or not (lines[index - 1].text or continues):
                break
        is_code ^= line.text.count("```") % 2 == 1
        if line.text:
            end = index + 1
    return end


def _entries(body: list[_Line], *, is_numpy: bool) -> list[tuple[str, str]]:
    found: list[tuple[str, str, list[_Line]]] = []
    indent = 0
    for line in body:
        # A line that is indented by just one more column is a typo, and still starts a new entry.
        may_start = not found or line.indent <= indent + 1
        if may_start and (entry := (_NUMPY_ENTRY if is_numpy else _GOOGLE_ENTRY).fullmatch(line.text)):
            found.append((entry["names"], "" if is_numpy else entry["text"], []))
            indent = line.indent
        elif found:
            found[-1][2].append(line)
    return [(names, _join(first, rest)) for names, first, rest in found]


def _join(first: str, rest: list[_Line]) -> str:
    return " ".join(filter(None, [first.strip(), *(line.text for line in rest)]))


def _is_heading(lines: list[_Line], index: int) -> bool:
    """Tell whether a line starts a section. A lower-case `notes:` is a parameter's entry, not a heading."""
    text = lines[index].text
    return bool(_HEADING.fullmatch(text) and not text[0].islower()) or _is_underlined(lines, index)


def _is_underlined(lines: list[_Line], index: int) -> bool:
    return bool(lines[index].text and index + 1 < len(lines) and _UNDERLINE.fullmatch(lines[index + 1].text))


def _is_example(heading: _Line) -> bool:
    return heading.text.lower().startswith("example")


def _has_block(lines: list[_Line], index: int) -> bool:
    following = next((lines[later] for later in range(index + 1, len(lines)) if lines[later].text), None)
    return following is not None and following.indent > lines[index].indent
