"""Tell from text alone whether a module may use an attribute or a keyword. A yes only means that it is parsed."""

import re
from collections.abc import Collection, Iterator
from functools import cache

_TOKENS = re.compile(
    r"""(?P<word>\w+)(?P<equals>\s*=(?!=))?|(?P<open>[(\[{])|(?P<close>[)\]}])|\#.*"""
    r"""|(?P<quote>"{3}|'{3}|"|')(?s:\\.|[^\\])*?(?P=quote)"""
)
_RECEIVER = re.compile(r"(\b\w+\b|\))\s*\Z")
_LAST_NAME = r"(?:\w+\.)*(\w+)(?![\w.])"
_TYPE = rf"""\s*["']?(?:Optional\[)?{_LAST_NAME}"""
_GIVEN = re.compile(rf"(?: *:{_TYPE}[^=\n,)]*)?(?: *=[ (]*(?! )\s*{_LAST_NAME})?")
_RETURNED = re.compile(rf"\((?:(?!def )[^>]){{0,5000}}(?<=-)>{_TYPE}")
_MAX_CALL = 20_000
_MAX_HOPS = 3


def spellings(name: str, text: str) -> set[str]:
    """Return the name, and those that the text imports it as."""
    return {name, *(re.findall(rf"{name} as (\w+)", text) if f"{name} as " in text else ())}


def attributes_read(owner: str, text: str) -> Iterator[str]:
    for name in spellings(owner, text) if owner.isidentifier() else ():
        yield from re.findall(rf"{name}\.(\w+)", text) if f"{name}." in text else ()


def keywords_given(callee: str, text: str) -> Iterator[str]:
    names = spellings(callee, text) if callee in text else ()
    for call in (found for name in names for found in re.finditer(rf"{name}\s*\(", text)):
        depth = 1
        for token in _TOKENS.finditer(text, call.end(), call.end() + _MAX_CALL):
            depth += bool(token["open"]) - bool(token["close"])
            if not depth:
                break
            if token["equals"] and depth == 1:
                yield token["word"]


class Holders:
    """Guesses which names may hold one of a class's objects, or the class itself."""

    def __init__(self, texts: Collection[str]) -> None:
        self._text = "\n".join(texts)
        self._spellings = cache(lambda kind: spellings(kind, self._text))
        self._may_hold = cache(self._find)
        self._sources = cache(lambda name: set(self._find_sources(name)))

    def read_from(self, kind: str, attributes: Collection[str], text: str) -> bool:
        """Tell whether the text may take one of these attributes from an object of that class."""
        found = re.finditer(rf"\.(?:{'|'.join(sorted(attributes))})\b", text) if attributes else ()
        receivers = (_RECEIVER.search(text[max(each.start() - 60, 0) : each.start()]) for each in found)
        return any(each[1] == ")" or self._may_hold(kind, each[1], _MAX_HOPS) for each in receivers if each)

    def _find(self, kind: str, name: str, hops: int) -> bool:
        sources = () if not hops or name in self._spellings(kind) else self._sources(name)
        return name in self._spellings(kind) or any(self._may_hold(kind, each, hops - 1) for each in sources)

    def _find_sources(self, name: str) -> Iterator[str]:
        """Yield the names that this one is assigned from, annotated with or imported as."""
        text = self._text
        for found in re.finditer(rf"{name}\b(?<!\w{name})", text):
            start, end = found.span()
            if text.endswith(" as ", 0, start):
                source = _RECEIVER.search(text[max(start - 64, 0) : start - 4])
            else:
                source = (_RETURNED if text.endswith("def ", 0, start) else _GIVEN).match(text, end)
            if source and source.lastindex:
                yield from (word for word in source.groups() if word and word not in (name, ")"))
