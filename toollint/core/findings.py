"""What a check reports, in the one shape that every output format reads."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from toollint.core.catalog import Entry


class Severity(Enum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Place:
    """A position in a user's file. Lines and columns start at 1, and columns count characters."""

    file: str
    line: int | None = None
    column: int | None = None
    end_column: int | None = None
    """One past the last marked character, on the same line."""

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass
class Finding:
    """One fault. `check` names the rule that found it."""

    check: str
    severity: Severity
    message: str
    tools: list[str] = field(default_factory=list)
    _: KW_ONLY
    places: list[Place] = field(default_factory=list)
    """Where it is, most relevant first."""
    parameter: str | None = None
    """The dotted path of the parameter, without the tool's name."""
    remedy: str | None = None
    entries: Sequence["Entry"] = field(default=(), repr=False, compare=False)
    """The definitions that a rule judged. Unlike `tools`, this tells apart two tools that share a name."""
    facets: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """What tells this fault from another of the same rule, tools and parameter. Baselines store these."""
    bound: str | None = field(default=None, repr=False, compare=False)
    """The upper bound that would mend it, as a requirement: `mcp<2`."""
    fixable: bool = field(default=False, repr=False, compare=False)
    """`--fix` has an edit for it."""

    def about(self, *facets: str) -> "Finding":
        """Return a copy with these facets: keywords, names or values, and never our wording, a line or a size."""
        return replace(self, facets=facets)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(place.file for place in self.places))


class Notice(NamedTuple):
    """A warning about how a source was read. Commands print it on stderr, and no report holds it."""

    place: Place | None
    message: str
