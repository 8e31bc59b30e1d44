"""Put users' text into Markdown so that it renders as they wrote it, and never as markup."""

import re
import unicodedata

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# An underscore inside a word, as in `order_id`, is no emphasis.
_MARKUP = re.compile(r"[\\`*\[\]<>&~|#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"[-+=:]|\d+[.)](?=\s|$)")
_JOINERS = "\u200c\u200d"
"""Invisible, but part of the spelling of Persian, Indic scripts and emoji."""


def inline(text: str) -> str:
    """Return text for the middle of a line."""
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), _visible(" ".join(text.split())))


def paragraphs(text: str) -> str:
    """Return text with its paragraphs, and a line break before each line that is indented or reads as a list item."""
    blocks = []
    for block in re.split(r"\n\s*\n", "\n".join(text.strip().splitlines())):
        written = ""
        for line in block.split("\n"):
            escaped = inline(line)
            if start := _BLOCK_START.match(escaped):
                escaped = f"{start[0][:-1]}\\{escaped[start.end() - 1 :]}"
            gap = "\\\n" if start or line[:1].isspace() else "\n"
            written += gap + escaped if written else escaped
        blocks.append(written)
    return "\n\n".join(blocks)


def code(value: str) -> str:
    value = _visible(value) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", value)), default=0))
    return f"{fence} {value} {fence}" if "`" in value else f"`{value}`"


def _visible(text: str) -> str:
    return "".join(
        each.encode("unicode_escape").decode("ascii")
        if unicodedata.category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp") and each not in _JOINERS
        else each
        for each in text
    )
