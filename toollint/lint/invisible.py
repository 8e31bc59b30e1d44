"""Find characters that a model reads and a reviewer does not see."""

import json
import re
import unicodedata
from functools import partial

_TAGS = "\U000e0000-\U000e007f"
_OVERRIDES = "\u202d\u202e"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_DIRECTIONS = "\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069"
_JOINERS = "\u034f\u180e\u200b-\u200d\u2060"
_BLANKS = "\u115f\u1160\u2061-\u2064\u206a-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a"
_SLIPS = "\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f\xad"

# These are compiled when first used, which in most runs is never.
_CANDIDATE = f"[{_TAGS}{_OVERRIDES}{_SELECTORS}{_DIRECTIONS}{_JOINERS}{_BLANKS}{_SLIPS}\x1b]"
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
_IS_SELECTOR = partial(re.match, f"[{_SELECTORS}]")
_IS_DIRECTION = partial(re.match, f"[{_DIRECTIONS}]")
_IS_JOINER = partial(re.match, f"[{_JOINERS}]")
_IS_SLIP = partial(re.match, f"[{_SLIPS}]")
_IS_SMUGGLED = partial(re.match, f"[{_TAGS}{_OVERRIDES}{_SELECTORS}]")
_RIGHT_TO_LEFT = "[\u05d0-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Scripts whose spelling or line breaking needs joiners and zero-width spaces, then emoji.
_JOINS = partial(re.match, "[\u0590-\u109f\u1780-\u180d\u1810-\u18af\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]")


def may_hide(value: object) -> bool:
    """Tell quickly whether any string within some JSON data needs a closer look."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=str)
    except (ValueError, TypeError, RecursionError):
        return True
    if any(escape in text for escape in ("\\u00", "\\b", "\\f", "\x7f")):
        return True
    return not text.isascii() and bool(re.search(_CANDIDATE, text))


def hidden_in(text: str, *, is_data: bool = False) -> list[str]:
    """Return the hidden characters, each once. Data, such as a default, may well hold a control character."""
    if not re.search(_CANDIDATE, text):
        return []
    text = re.sub(_FLAG, "\U0001f3f4", text)
    has_right_to_left = bool(re.search(_RIGHT_TO_LEFT, text))
    found: dict[str, None] = {}
    for match in re.finditer(_CANDIDATE, text):
        character, before = match[0], text[max(match.start() - 1, 0) : match.start()]
        if _IS_SELECTOR(character):
            is_keycap = text[match.end() : match.end() + 1] == "\u20e3"
            is_needed = is_keycap or not (before.isascii() or re.match(_CANDIDATE, before))
        elif _IS_DIRECTION(character):
            is_needed = has_right_to_left
        else:
            is_needed = bool(_IS_JOINER(character) and _JOINS(before))
        if not is_needed and (not is_data or _IS_SMUGGLED(character)):
            found[character] = None
    return list(found)


def is_slip(character: str) -> bool:
    """Tell whether a character is a harmless accident, such as `\\b` in a docstring or pasted text."""
    return bool(_IS_SLIP(character)) or character in "\ufe0e\ufe0f"


def code_point(character: str) -> str:
    name = unicodedata.name(character, "").lower()
    return f"U+{ord(character):04X}" + (f" ({name})" if name and not name.startswith("tag ") else "")


def is_blank(text: str | None) -> bool:
    """Tell whether a reader would see nothing: there is no text, or only spaces and invisible characters."""
    if text and text[0].isalnum():
        return False
    return not any(character.isprintable() and character != " " for character in text or "")
