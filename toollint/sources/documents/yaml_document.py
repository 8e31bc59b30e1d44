"""Parse YAML into JSON's values, by the scalar rules of YAML 1.2, remembering where each mapping starts.

PyYAML's loaders follow YAML 1.1, in which `on`, `no` and dates are not text, so only its parser is used.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NoReturn

import yaml

from toollint.core.findings import Place
from toollint.sources.documents.json_document import MAX_DEPTH, MAX_VALUES, DocumentError, document_text

MAX_ALIASED_VALUES = 1_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_STANDARD_TAG = "tag:yaml.org,2002:"
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_TOO_DEEP = (f"nested deeper than the limit of {MAX_DEPTH} levels", "Flatten it, or use $ref.")
_SLIPS = {
    "\t": "Indent with spaces, not tabs.",
    "\xa0": "Replace the no-break space U+00A0 with a plain one.",
    "```": "Remove the Markdown code fence.",
}
_LONGEST_NUMBER = 300
_CHARACTERS_PER_VALUE = 32
"""A long text counts as several values, so that aliases of it are limited too."""


class YamlDocument:
    """The top-level values of one file."""

    def __init__(self, data: bytes, shown: str) -> None:
        self.shown = shown
        self.text = document_text(data, shown)
        self._positions: dict[int, tuple[object, int, int]] = {}
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """Each anchor's value, with its size and height once aliases are expanded."""
        self._size = self._aliased = self._deepest = 0
        self._events: Iterator[Any] = yaml.parse(self.text, _LOADER)
        try:
            values = [self._value(event, event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            if "nesting depth" in str(error.problem):  # libyaml looks ahead, and so may meet its own limit first.
                raise DocumentError(Place(shown, line), *_TOO_DEEP) from error
            near = "\n".join(self.text.split("\n")[: line or 1][-2:])  # The cause is often on the line before.
            remedy = next(
                (advice for mark, advice in _SLIPS.items() if mark in near), "Check the indentation and quotes."
            )
            raise DocumentError(Place(shown, line), f"not valid YAML ({error.problem})", remedy) from error
        except yaml.reader.ReaderError as error:
            code = int(error.character)
            place = Place(shown, self.text.count("\n", 0, self.text.find(chr(code))) + 1)
            raise DocumentError(place, f"YAML forbids the character U+{code:04X}", "Remove it.") from error
        self.values = [value for value in values if value is not None]

    def place(self, node: object) -> Place:
        """Return where a mapping of this document, or its key, starts. For any other value, return the file."""
        return Place(self.shown, *self._positions.get(id(node), (None,))[1:])

    def _value(self, event: Any, start: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        deepest_before, self._deepest = self._deepest, 0
        self._reach(event, depth)
        if event.tag not in (None, "!") and not event.tag.startswith(_STANDARD_TAG):
            self._refuse(event, f"the tag {event.tag!r} has no meaning in JSON", "Write the value out, or use $ref.")
        size_before = self._size
        self._size += 1
        if self._size > MAX_VALUES:
            self._refuse(event, f"more than the limit of {MAX_VALUES:,} keys and values", "Split it, or use JSON.")
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value) // _CHARACTERS_PER_VALUE
            is_text = event.tag in ("!", f"{_STANDARD_TAG}str") or (event.style and not event.tag)
            value = event.value if is_text else _scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth + 1)
            self._positions[id(value)] = (value, start.start_mark.line + 1, start.start_mark.column + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            self._refuse(event, *_TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._members():
            key = self._value(event, event, depth)
            if isinstance(key, dict | list):
                self._refuse(event, "a key is not text", "Put quotes around it.")
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(key)
            value = self._value(next(self._events), event, depth)
            if key == "<<" and not getattr(event, "style", None):
                for parent in value if isinstance(value, list) else [value]:
                    if not isinstance(parent, dict):
                        self._refuse(event, "<< merges something that is not a mapping", "Name a mapping's anchor.")
                    inherited = parent | inherited
            elif key in mapping:
                self._refuse(event, f"this mapping has the key {key!r} twice", "Keep one.")
            else:
                mapping[key] = value
        return inherited | mapping if inherited else mapping

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            reason = f"the alias *{event.anchor} has no finished anchor before it"
            self._refuse(event, reason, "Define it first, and use $ref for recursion.")
        value, size, height = self._anchors[event.anchor]
        self._reach(event, depth + height)
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED_VALUES:
            self._refuse(event, f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values", "Use $ref instead.")
        return value

    def _refuse(self, event: Any, reason: str, remedy: str) -> NoReturn:
        raise DocumentError(Place(self.shown, event.start_mark.line + 1, event.start_mark.column + 1), reason, remedy)


def _scalar(text: str) -> Any:
    """Convert an unquoted scalar. A number that JSON cannot hold, such as `.inf`, stays text."""
    if text in _WORDS:
        return _WORDS[text]
    match = _NUMBER.fullmatch(text) if len(text) <= _LONGEST_NUMBER else None
    if match is None:
        return text
    if match["decimal"] or match["based"]:
        return int(text, 10 if match["decimal"] else 0)
    return float(text) if math.isfinite(float(text)) else text
