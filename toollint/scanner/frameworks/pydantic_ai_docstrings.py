"""How Pydantic AI reads a docstring: text and notes, with the result's description in XML tags."""

import inspect
import re
import textwrap
from typing import Any

from toollint.scanner.definition.docstrings import Docstring

_SHARED = (
    "parameters|other parameters|returns|yields|receives|raises|warns|attributes|functions|methods|classes|modules"
)
_GOOGLE = r"(?:keyword |other )?arg(?:ument)?s|(?:other )?params|exceptions|examples|warnings"
_SPHINX = r"param(?:eter)?|arg(?:ument)?|key(?:word)?|(?:var|r)?type|[ic]?var|returns?|raises?|except(?:ion)?"
_STYLE_MARKS = {
    "sphinx": rf"(?i)\n[ \t]*:(?:{_SPHINX})(?:[ \t]+\w+)*:(?:[ \t].+)?\n",
    "google": rf"(?i)\n[ \t]*(?:{_SHARED}|{_GOOGLE}):(?:[ \t].+)?\n[ \t].",
    "numpy": rf"(?i)\n[ \t]*(?:{_SHARED}|deprecated)\n[ \t]*-{{3,}}\n",
}
_FENCE = r"^ *```.*\n(?s:.*?)(?:^ *```|\Z)"
_SECTION = re.compile(
    rf"(?m){_FENCE}|(?:\A|(?<=\n\n))(?P<heading>\w[\w -]*:(?: .*)?)\n"
    r"(?P<body>(?P<indent> +)\S.*(?:\n(?:(?P=indent).*| *$))*)"
)
_NOTE = "kept-warning"
"""A heading that griffe takes for a note. It would read `Warnings:` as a list of classes."""


def read_docstring(text: str, *, style: str | None, is_return_typed: bool, version: tuple[int, ...]) -> Docstring:
    import griffe

    if style in (None, "auto"):
        style = next((name for name, mark in _STYLE_MARKS.items() if re.search(mark, text)), "google")
    text, keeps_notes = inspect.cleandoc(text.rstrip()), version >= (2,)
    options: dict[str, Any] = {"warnings": False}
    written = [each for each in _SECTION.finditer(text) if each["heading"]] if style == "google" else []
    warnings = [each for each in written if keeps_notes and each["heading"].lower().startswith("warnings:")]
    for each in reversed(warnings):
        text = f"{text[: each.start()]}{_NOTE}:{text[each.end('heading') :]}"
    if style == "google":
        options |= {"returns_named_value": False, "returns_multiple_items": False}
    sections: list[Any] = griffe.Docstring(f"\n{text}", lineno=1).parse(griffe.Parser(style), **options)
    headings = (each["heading"].rstrip() for each in warnings)
    parts, parameters = [], dict[str, str]()
    for section in sections:
        if section.kind.value == "text":
            parts.append(section.value)
        elif section.kind.value == "admonition" and keeps_notes:
            heading = next(headings, "") if section.value.kind == _NOTE else _heading(section, style)
            parts.append(f"{heading}\n{section.value.contents}")
        elif section.kind.value == "parameters":
            for entry in section.value:
                parameters.setdefault(entry.name.lstrip("*"), entry.description)
    summary = "\n\n".join(parts if keeps_notes else parts[:1])
    result = next((each.value[0] for each in sections if each.kind.value == "returns" and each.value), None)
    if result is None:
        return Docstring(summary, parameters)
    kind, meaning = result.annotation, result.description
    if style == "google" and is_return_typed and keeps_notes:
        # With an annotation to give the type, whatever precedes a colon is prose.
        bodies = (textwrap.dedent(e["body"]).rstrip("\n") for e in written if e["heading"].lower()[:8] == "returns:")
        whole = next((each for each in bodies if each.endswith(meaning)), None)
        kind, meaning = None, whole or (f"{kind}: {meaning}" if kind else meaning)
    lines = [summary and f"<summary>{summary}</summary>", "<returns>", kind and f"<type>{kind}</type>"]
    lines += [f"<description>{meaning}</description>", "</returns>"]
    return Docstring("\n".join(filter(None, lines)), parameters)


def _heading(note: Any, style: str | None) -> str:
    title, kind = note.title or "", str(note.value.kind)
    is_untitled = style == "numpy" or kind == title.lower().replace(" ", "-")
    return f"{title}:" if is_untitled else f"{kind.replace('-', ' ').capitalize()}: {title}"
