"""Real Python types, rebuilt from the evaluator's values through an allow-list, so that Pydantic writes the schema."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toollint.scanner.evaluator.values import Site, Unknown


class UnprovedError(Exception):
    """The tool's definition cannot be worked out from the source alone."""

    def __init__(self, reason: str, site: Site | None = None) -> None:
        super().__init__(reason)
        self.reason, self.site = reason, site

    @classmethod
    def of(cls, unknown: Unknown) -> UnprovedError:
        return cls(unknown.explain(), unknown.site)


class RefusedError(UnprovedError):
    """The framework raises an error for the tool, so no capture or setting can mend it."""

    def __init__(self, raised: str, cause: str, remedy: str, site: Site | None = None) -> None:
        super().__init__(f"{cause}, so it raises {raised}" if raised else cause, site)
        self.remedy = remedy
