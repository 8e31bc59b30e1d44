"""Find the parameters that a tool's description documents, as a docstring or a Markdown list does."""

import re

from toollint.lint.phrases import is_placeholder

_ENTRY = re.compile(
    r"""(?:[-*+\u2022]\s+|\d+[.)]\s+)?
    (?:[:@](?:param|parameter|arg|argument|key|keyword)\s+(?:[^:]{1,200}\s)?)?
    [`*']{0,3} (?P<names>[\w.$-]+(?:,\ ?\w+){0,20}) [`*']{0,3}
    (?:\ ?\([^\n]{0,200}?\) | \ (?:str|int|float|bool|list|dict|\w+\[[^:]{1,200}\]))? \*{0,2}
    (?P<separator>\ ?:|\ [-\u2013\u2014]{1,2}(?=\ )) \*{0,2}
    (?P<text>.*)""",
    re.VERBOSE,
)
_HEADING = re.compile(r"[#*\s]{0,8}(?P<title>[A-Z][A-Za-z ]{1,30}?)[:*]{0,3}")
_INLINE_HEADING = re.compile(r"\b((?:Args|Arguments|Parameters):) +(?=\S)")
_OTHER_SECTIONS = ("return", "yield", "raise", "example", "output", "response")
_PARAMETER_SECTIONS = ("arg", "param", "input", "keyword", "option", "other param", "required")


def documented_names(description: str) -> set[str]:
    """Return the names that have an entry with some text, outside sections such as Returns."""
    names: set[str] = set()
    text = _INLINE_HEADING.sub("\\1\n", description.expandtabs())
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    counts = True
    underlined = False
    entry_indent: int | None = None
    nested_in: int | None = None
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if nested_in is not None and _indent(line) > nested_in:
            continue
        nested_in = None
        heading = _HEADING.fullmatch(line.strip())
        title = heading["title"].lower() if heading else ""
        if title.startswith(_OTHER_SECTIONS) and entry_indent is not None and _indent(line) > entry_indent:
            nested_in = entry_indent  # A heading within one parameter's entry ends with that entry.
            continue
        if title.startswith(_OTHER_SECTIONS + _PARAMETER_SECTIONS):
            entry_indent = None
            counts = title.startswith(_PARAMETER_SECTIONS)
            underlined = set(following.strip()) == {"-"}
            continue
        continued = _indent(following) > _indent(line)
        entry = _ENTRY.match(line.lstrip() + (":" if underlined else ""))
        # Under a NumPy heading the colon is followed by a type, and the text is on the next line.
        if entry and (counts or line.lstrip()[0] in ":@") and (continued or (entry["text"].strip() and not underlined)):
            entry_indent = _indent(line) if entry_indent is None else min(entry_indent, _indent(line))
            if continued or not is_placeholder(entry["text"], entry["names"]):
                names.update(name.strip() for name in entry["names"].split(","))
    return names


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
