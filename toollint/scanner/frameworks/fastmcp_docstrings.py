"""How fastmcp 3 and 4 read a docstring: with the first of griffe's parsers that finds something."""

import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from toollint.scanner.definition.docstrings import Docstring

_ENDING_ADMONITIONS = frozenset(
    {"attention", "caution", "danger", "error", "example", "hint", "important", "note", "notes", "raise"}
    | {"references", "return", "see-also", "tip", "todo", "warning", "yield"}
)


def read_in_3(text: str) -> Docstring:
    """The description is the first run of text if parameters are documented, and otherwise everything."""
    text = inspect.cleandoc(text)
    for sections in _readings(text):
        if parameters := _parameters(sections, ("parameters",)):
            return Docstring(_first_text(sections), parameters)
    return Docstring(text.strip(), {})


def read_in_4_1(text: str) -> Docstring:
    """As in 3, but any standard section ends the description."""
    text = inspect.cleandoc(text)
    for sections in _readings(text):
        if any(map(_is_standard, sections)):
            return Docstring(_first_text(sections), _parameters(sections, ("parameters",)))
    return Docstring(text.strip(), {})


def read_in_4_2(text: str) -> Docstring:
    """The description is all that precedes the first standard section."""
    text = inspect.cleandoc(text)
    for sections in _readings(text):
        leading = []
        for section in sections:
            if section.kind.value == "text":
                leading.append(section.value)
            elif not _is_standard(section):
                body = textwrap.indent((section.value.contents or "").strip(), "    ")
                leading += [f"{section.title or section.value.kind}:\n{body}".rstrip()]
            else:
                description = "\n\n".join(filter(None, leading)).strip()
                return Docstring(description or None, _parameters(sections, ("parameters", "other parameters")))
    return Docstring(text.strip(), {})


def _readings(text: str) -> Iterator[list[Any]]:
    if "\n" not in text and not text.startswith(":"):
        return
    import griffe

    # Skip a parser if the text lacks the character that its sections need.
    for style, mark in (("google", ":"), ("numpy", "-"), ("sphinx", ":")):
        if mark in text:
            yield griffe.Docstring(text, lineno=1).parse(griffe.Parser(style), warnings=False)


def _is_standard(section: Any) -> bool:
    kind = section.kind.value
    return bool(section.value.kind in _ENDING_ADMONITIONS if kind == "admonition" else kind != "text")


def _first_text(sections: list[Any]) -> str | None:
    return next((each.value for each in sections if each.kind.value == "text"), None)


def _parameters(sections: list[Any], kinds: tuple[str, ...]) -> dict[str, str]:
    return {entry.name: entry.description for each in sections if each.kind.value in kinds for entry in each.value}
