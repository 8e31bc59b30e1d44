"""What a comparison yields."""

from enum import Enum
from typing import Any

from toollint.core.findings import Finding
from toollint.core.report import Outcome
from toollint.runtime.schema import spelled


class Grade(Enum):
    """Each value is the `check` of the findings with that grade."""

    BREAKING = "breaking_change"
    COMPATIBLE = "compatible_change"
    WORDING = "wording_change"


class Effect(Enum):
    """What a change does to the values that a schema allows."""

    NARROWS = "narrows"
    WIDENS = "widens"
    BREAKS = "breaks"
    """It both narrows and widens them, or its effect is not known."""
    KEEPS = "keeps"
    REWORDS = "rewords"

    def grade(self, *, is_input: bool) -> Grade:
        if self in (Effect.BREAKS, Effect.NARROWS if is_input else Effect.WIDENS):
            return Grade.BREAKING
        return Grade.WORDING if self is Effect.REWORDS else Grade.COMPATIBLE


Edit = tuple[Effect, str]
"""An effect, and the rest of a sentence about the thing that changed."""

NOT_KNOWN = "; the effect of that is not known"


class Comparison(Outcome):
    """The newer tools, with a finding for each change and an `unresolved` one for whatever could not be compared."""

    def graded(self, grade: Grade) -> list[Finding]:
        return [finding for finding in self.findings if finding.check == grade.value]

    @property
    def gaps(self) -> list[Finding]:
        checks = {grade.value for grade in Grade}
        return [finding for finding in self.findings if finding.check not in checks]


def shown(value: Any) -> str:
    text = spelled(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def transition(keyword: str, old: dict[str, Any], new: dict[str, Any]) -> str:
    """Say how one key differs between two tables."""
    if keyword not in old:
        return f"gained {keyword} {shown(new[keyword])}"
    if keyword not in new:
        return f"lost {keyword} {shown(old[keyword])}"
    return f"changed {keyword} from {shown(old[keyword])} to {shown(new[keyword])}"


def differing(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Return the keys that only one table has, or whose values differ."""
    return [key for key in old | new if key not in old or key not in new or spelled(old[key]) != spelled(new[key])]
