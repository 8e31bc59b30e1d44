"""Rust's regular expressions, which come with Pydantic. They know Unicode's properties, and never backtrack."""

import math
from collections.abc import Callable
from functools import lru_cache
from time import thread_time

from pydantic_core import SchemaError, SchemaValidator, core_schema

from .syntax import PatternSyntaxError, without_surrogates
from .tree import Anchor, Character

_NEWLINE = Character(r"\n")


@lru_cache(maxsize=1024)
def searcher(source: str) -> Callable[[str], bool] | None:
    """Return a test of whether a text has a match, or None if Rust does not read the pattern or finds it too large."""
    try:
        validator = SchemaValidator(core_schema.str_schema(pattern=source, regex_engine="rust-regex"))
    except (SchemaError, UnicodeError):
        return None
    return lambda text: validator.isinstance_python(without_surrogates(text))


def marks(leaf: Character | Anchor, text: str, deadline: float = math.inf) -> str:
    """Return "1" or "0" for each character of the text, or for an anchor, each place before, between and after them."""
    if isinstance(leaf, Character):
        if not (has_match := searcher(leaf.source)):
            raise PatternSyntaxError(f"{leaf.source} is no set of characters")
        table = {}
        for each in set(text):
            table[ord(each)] = "01"[has_match(each)]
            if not len(table) % 1000 and thread_time() > deadline:
                raise TimeoutError
        return text.translate(table)
    if leaf.word:
        words = int("0" + marks(leaf.word, text, deadline), 2)
        opposite = (2 << len(text)) - 1 if "B" in leaf.source else 0
        return f"{words ^ (words << 1) ^ opposite:0{len(text) + 1}b}"
    breaks = marks(_NEWLINE, text, deadline) if "m" in leaf.source else "0" * len(text)
    return f"1{breaks}" if "^" in leaf.source else f"{breaks}1"
