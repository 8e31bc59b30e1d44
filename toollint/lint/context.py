"""What a rule is given, and the few helpers that rules share."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeVar, cast

from toollint.core.catalog import Catalog, Entry, LostText
from toollint.core.config import Settings
from toollint.core.findings import Finding, Severity
from toollint.lint.invisible import is_blank
from toollint.lint.phrases import is_placeholder
from toollint.runtime.profiles import is_in_profile, profile_names
from toollint.runtime.schema import Schema, Subschema, subschemas
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Context:
    """One lint run."""

    catalog: Catalog
    settings: Settings
    for_build: bool
    """True in a build and in `validate`, where some rules are stricter."""
    rule_names: Collection[str] = ()
    _walks: dict[int, list[Subschema]] = field(default_factory=dict, init=False, repr=False, compare=False)
    _results: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def once(self, compute: Callable[["Context"], _Result]) -> _Result:
        """Return what several rules need, computing it for the first that asks."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return cast(_Result, self._results[compute])

    def nodes(self, root: Schema) -> Sequence[Subschema]:
        """Return a schema's subschemas, which are walked once for all rules."""
        if id(root) not in self._walks:  # The walk holds its root, so the id is not reused.
            self._walks[id(root)] = subschemas(root)
        return self._walks[id(root)]


def finding(
    check: str,
    severity: Severity,
    message: str,
    entries: Sequence[Entry],
    *,
    remedy: str,
    parameter: str | None = None,
) -> Finding:
    """Make a finding about some tools. It names each tool and each place once."""
    if any(entry.is_captured and entry.place and entry.place.file.endswith(CAPTURE_NAME) for entry in entries):
        remedy += " Do that in the code or data that makes the tool, and run `toollint capture`."
    return Finding(
        check,
        severity,
        message,
        tools=list(dict.fromkeys(entry.spec.name for entry in entries)),
        places=list(dict.fromkeys(place for entry in entries if (place := entry.place_of(parameter)))),
        parameter=parameter,
        remedy=remedy,
        entries=entries,
    )


def authored_description(entry: Entry) -> str:
    """Return the part of a tool's description that its author wrote, stripped. It is empty if it says nothing."""
    own = entry.authoring.own_description if entry.authoring else None
    text = (entry.spec.description or "") if own is None else own
    return "" if is_blank(text) or is_placeholder(text) else text.strip()


def instructions_of(toolset: str | None) -> str:
    """Name a server's instructions, as the subject of a message."""
    return "The server's instructions" if toolset is None else f"The instructions of '{toolset}'"


def lost_text(entry: Entry, parameter: str | None) -> LostText | None:
    """Return documentation of the tool, or of one parameter, that was written but is not sent."""
    candidates = entry.authoring.lost if entry.authoring else ()
    return next((lost for lost in candidates if lost.parameter == parameter), None)


def offered_together(entries: Sequence[Entry]) -> bool:
    """Tell whether a model is sure to see at least two of these tools at once."""
    # Sorting puts tools that are offered together next to each other, so only neighbours need comparing.
    ordered = sorted(entries, key=lambda entry: (entry.source, entry.spec.toolset or "", entry.authoring is not None))
    profiles = profile_names(entry.spec for entry in entries)
    lists = [ordered, *([entry for entry in ordered if is_in_profile(entry.spec, name)] for name in profiles)]
    return any(first.offered_with(second) for listed in lists for first, second in pairwise(listed))


def quoted_list(names: Sequence[str], limit: int = 6) -> str:
    """Join names as a sentence would, counting those past the limit."""
    shown = [f"'{name}'" for name in names[:limit]]
    if len(names) > limit:
        shown.append(f"{len(names) - limit} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def nearest_rule(name: str, rules: Collection[str]) -> str:
    """Return a sentence that suggests the rule that a mistyped name may have meant."""
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower().replace("-", "_"), list(rules), n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else "`toollint explain` lists the rules."
