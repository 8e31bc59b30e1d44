"""What a check reports, in the one shape that every output format reads."""

from dataclasses import dataclass, field
from enum import Enum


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
    files: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list, kw_only=True, compare=False)
    """Where it is, most relevant first."""
    parameter: str | None = field(default=None, kw_only=True, compare=False)
    """The dotted path of the parameter, without the tool's name."""
    remedy: str | None = field(default=None, kw_only=True, compare=False)

    def __post_init__(self) -> None:
        self.files = self.files or list(dict.fromkeys(place.file for place in self.places))


class Graded:
    """What any report says of its findings."""

    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    @property
    def ok(self) -> bool:
        """True unless there is an error."""
        return not self.errors
