"""The part of a description that a rewrite replaces: its opening prose. Sections such as Args stay."""

import re
from dataclasses import dataclass

from toollint.core.catalog import Entry

_TITLE = (
    r"(?:(?:Keyword|Other|Optional|Required) )?(?i:args|arguments|parameters|params)|Kwargs|Returns?|Yields?|Raises?"
    r"|Examples?|Notes?|Warnings?|See [Aa]lso|Attributes|References|Usage"
)
_SECTION = re.compile(
    rf"(?m)^[ \t]*(?:(?:\*\*)?(?:{_TITLE})(?:\*\*)?(?: ?:|[ \t]*\r?\n[ \t]*[-=]{{3}})|:\w+(?: [^:\r\n]*)?:(?!`))"
)


def split(text: str) -> tuple[str, str, str]:
    """Return the blank before the opening prose, that prose, and all the rest."""
    found = _SECTION.search(text)
    head = text[: found.start()] if found else text
    start = len(head) - len(head.lstrip()) if head.strip() else 0
    return text[:start], head.strip(), text[start + len(head.strip()) :]


@dataclass(frozen=True)
class Frame:
    """What a framework puts around the author's description, such as the function's signature."""

    before: str = ""
    after: str = ""

    @classmethod
    def of(cls, entry: Entry) -> "Frame":
        text, own = entry.spec.description or "", entry.authoring.own_description if entry.authoring else None
        return cls(*text.rpartition(own)[::2]) if own and own in text else cls()

    def inside(self, description: str | None) -> str:
        return (description or "").removeprefix(self.before).removesuffix(self.after)

    def reworded(self, description: str | None, prose: str) -> str:
        """Return the description with new opening prose."""
        _, old, rest = split(self.inside(description))
        gap = "" if old else "\n\n"
        return f"{self.before}{prose}{gap}{rest}{self.after}".strip()


def squeezed(text: str | None) -> str:
    """Return text as it is compared: without regard to whitespace."""
    return " ".join((text or "").split())
