"""Parse JSON or NDJSON strictly, remembering where each object starts."""

import json
import math
import re
from collections import Counter
from typing import Any, NoReturn

from toollint.core.errors import InputError
from toollint.core.files import decode
from toollint.core.findings import Place

MAX_DEPTH = 128
MAX_CONTAINERS = 1_000_000
MAX_VALUES = 3_000_000
"""The limit for YAML and dicts, which are walked value by value in Python and so are slower than JSON."""

# It matches anywhere, so it never backtracks. `re` keeps a record of each turn, hence the limit on them.
_NEXT_BRACKET = re.compile(r'[^"{}\[\]]*(?:"[^"]*"?[^"{}\[\]]*){0,1000}([{}\[\]]?)')
_NEXT_VALUE = re.compile(r"[^ \t\n\ufeff]")  # `cat a.json b.json` leaves a byte-order mark between values.
_BAD_NUMBER = r"[:,\[]\s*-?(?:NaN|Infinity|\d{300}|[\d.]+e\+?\d{3})"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_HALF_CHARACTER = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.I)


class DocumentError(InputError):
    """An `InputError` that keeps its parts, so that it can become a finding."""

    def __init__(self, place: Place, reason: str, remedy: str) -> None:
        super().__init__(f"{place}: {reason}. {remedy}")
        self.place = place
        self.reason = reason
        self.remedy = remedy


def document_text(data: bytes, shown: str) -> str:
    """Decode a file of data. Beside UTF-8, JSON and YAML come as UTF-16, which PowerShell writes."""
    return decode(data, shown, json.detect_encoding(data))


def without_half_characters(text: str) -> str:
    """Put U+FFFD for each escape of half a surrogate pair, which JavaScript writes when it cuts text in an emoji."""
    return _HALF_CHARACTER.sub(lambda match: match[1] or r"\ufffd", text)


class JsonDocument:
    """The top-level values of one file: one for JSON, any number for NDJSON."""

    def __init__(self, data: bytes, shown: str) -> None:
        self.shown = shown
        self.text = document_text(data, shown)
        self._starts = self._object_starts()
        self._positions: dict[int, tuple[int, int]] = {}
        self.values = self._parse()

    def place(self, node: object) -> Place:
        """Return where an object of this document starts. For any other value, return the file."""
        return Place(self.shown, *self._positions.get(id(node), ()))

    def _place_at(self, offset: int) -> Place:
        return Place(self.shown, self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset))

    def _object_starts(self) -> list[tuple[int, int]]:
        """Return each object's line and column in the order they close, which is the order they are decoded in."""
        without_escaped_quotes = self.text.replace("\\\\", "  ").replace('\\"', "  ")
        unclosed: list[tuple[int, int]] = []
        starts = []
        line, line_break, opened = 1, -1, 0
        for match in _NEXT_BRACKET.finditer(without_escaped_quotes):
            if breaks := self.text.count("\n", *match.span()):
                line, line_break = line + breaks, self.text.rfind("\n", *match.span())
            if match[1] in ("{", "["):
                unclosed.append((line, match.start(1) - line_break))
                opened += 1
                if len(unclosed) > MAX_DEPTH:
                    reason = f"nested deeper than the limit of {MAX_DEPTH} levels"
                    raise DocumentError(Place(self.shown, line), reason, "Flatten it, or use $defs and $ref.")
                if opened > MAX_CONTAINERS:
                    reason = f"more than the limit of {MAX_CONTAINERS:,} objects and arrays"
                    raise DocumentError(Place(self.shown, line), reason, "Split it into smaller files.")
            elif not match[1]:
                continue
            elif not unclosed:
                break  # A stray bracket for the decoder to report.
            elif match[1] == "}":
                starts.append(unclosed.pop())
            else:
                unclosed.pop()
        return starts

    def _parse(self) -> list[Any]:
        decoder = json.JSONDecoder(object_pairs_hook=self._build, parse_float=_finite, parse_constant=_finite)
        values = []
        end = 0
        while start := _NEXT_VALUE.search(self.text, end):
            try:
                value, end = decoder.raw_decode(self.text, start.start())
                if _SURROGATE_ESCAPE.search(self.text, start.start(), end):
                    json.dumps(value, ensure_ascii=False).encode()
            except json.JSONDecodeError as error:
                self._refuse_syntax(error)
            except UnicodeEncodeError as error:
                escape = f"\\u{ord(error.object[error.start]):04x}"
                place = self._place_of_text(re.escape(escape), start.start())
                raise DocumentError(place, f"{escape} is half of a character", "Complete or remove it.") from error
            except DocumentError:
                raise
            except ValueError as error:
                place = self._place_of_text(_BAD_NUMBER, start.start())
                raise DocumentError(place, "a number is not finite, or too large", "Write an ordinary one.") from error
            if not isinstance(value, dict | list):
                reason = f"{value!r:.40} stands outside any object or array"
                raise DocumentError(self._place_at(start.start()), reason, "Check the brackets around it.")
            values.append(value)
        return values

    def _place_of_text(self, pattern: str, start: int) -> Place:
        match = re.compile(pattern, re.IGNORECASE).search(self.text, start)
        return self._place_at(match.end() - 1 if match else start)

    def _build(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        node = dict(pairs)
        self._positions[id(node)] = self._starts[len(self._positions)]
        if len(node) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise DocumentError(self.place(node), f"this object has the key {repeated!r} twice", "Keep one.")
        return node

    def _refuse_syntax(self, error: json.JSONDecodeError) -> NoReturn:
        ahead = self.text[error.pos : error.pos + 2]
        if ahead.startswith(("//", "/*", "#")):
            remedy = "JSON has no comments: remove it."
        elif "trailing comma" in error.msg or (
            ahead.startswith(("]", "}")) and self.text[: error.pos].rstrip().endswith(",")
        ):
            remedy = "Remove the comma before the closing bracket."
        elif ahead.startswith(("'", "\u201c", "\u201d")):
            remedy = "Use plain double quotes."
        elif ahead == "``":
            remedy = "Remove the Markdown code fence."
        elif ahead[:1] > "\x7f" and not ahead[0].isprintable():
            remedy = f"Remove the invisible character U+{ord(ahead[0]):04X}."
        elif not ahead:
            remedy = "The text ends too soon: check that it is complete."
        else:
            remedy = "Correct the syntax there."
        reason = f"not valid JSON at column {error.colno} ({error.msg.removesuffix(' at')})"
        raise DocumentError(self._place_at(error.pos), reason, remedy) from error


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number
