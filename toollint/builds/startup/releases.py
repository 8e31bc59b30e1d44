"""What each published release of a framework lacks, from the tables that `scripts/write_release_tables.py` writes.

A table has these keys:

- `published`: every version, in order.
- `requires`: for each version that was read, what it asks of other frameworks, alone (`""`) and by extra.
- `classes`: the import paths of the classes whose members are recorded, each with the path that stands for it.
- `lacks`: by owner, the spans of versions that have the owner but not these names of it. An owner is `package/` for
  its modules, a module or a class for its attributes, or `Class.method()` for its keywords.

A name that no release has is in no table, since a release newer than the table may have added it.
"""

import json
from bisect import bisect_left, bisect_right
from functools import cache
from itertools import takewhile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

TABLES = Path(__file__).with_name("tables")
PACKAGES = {
    "crewai": ("crewai",),
    "google-adk": ("google.adk",),
    "langchain": ("langchain",),
    "llama-index-core": ("llama_index.core",),
    "openai-agents": ("agents",),
    "pydantic-ai-slim": ("pydantic_ai",),
    "semantic-kernel": ("semantic_kernel",),
    "smolagents": ("smolagents",),
    "strands-agents": ("strands",),
    "anthropic": ("anthropic",),
    "langchain-core": ("langchain_core",),
    "fastmcp": ("fastmcp",),
    "mcp": ("mcp", "mcp_types"),
}
"""The import packages of each distribution. One that requires another comes before it."""
SAME_RELEASES = {"fastmcp-slim": "fastmcp", "pydantic-ai": "pydantic-ai-slim", "llama-index": "llama-index-core"}
"""Distributions that are released together with another, under the same version numbers."""
_DISTRIBUTIONS = {package: name for name, packages in PACKAGES.items() for package in packages}

Link = tuple[str, str]
"""An owner and one of its names."""


class Releases:
    def __init__(self, distribution: str) -> None:
        table = json.loads((TABLES / f"{distribution}.json").read_bytes())
        self.distribution = distribution
        self.published = [Version(each) for each in table["published"].split()]
        self.classes: dict[str, str] = table["classes"]
        self._positions = {text: position for position, text in enumerate(table["requires"])}
        self._read = [Version(each) for each in table["requires"]]
        self._requires: list[dict[str, str]] = list(table["requires"].values())
        self._lacks: dict[str, dict[str, str]] = table["lacks"]
        self._sorted_owners = sorted(self._lacks)
        self._owners: dict[str, dict[str, set[int]]] = {}

    def lacks(self, version: Version, link: Link) -> bool:
        """A release that was not read lacks only what the releases on both sides of it lack."""
        without = self._without(link[0]).get(link[1])
        return without is not None and without.issuperset(self._around(version))

    def has(self, version: Version, link: Link) -> bool:
        return self._without(link[0]).get(link[1], set()).isdisjoint(self._around(version))

    def always_has(self, link: Link) -> bool:
        return link[1] not in self._without(link[0])

    def lacking(self, version: Version, owners: str) -> list[Link]:
        """Return all that a release lacks of the owners whose names start so."""
        around, names = self._around(version), self._sorted_owners
        chosen = takewhile(lambda owner: owner.startswith(owners), names[bisect_left(names, owners) :])
        rows = ((owner, name, without) for owner in chosen for name, without in self._without(owner).items())
        return [(owner, name) for owner, name, without in rows if without.issuperset(around)]

    def requires(self, version: Version, extras: frozenset[str]) -> list[Requirement]:
        """A release that was not read counts as asking what the one before it asks, so no cap is missed."""
        by_extra = self._requires[self._around(version)[0]]
        return [_requirement(text) for extra in ("", *sorted(extras)) for text in by_extra.get(extra, "").split()]

    def _around(self, version: Version) -> tuple[int, int]:
        return bisect_right(self._read, version) - 1, bisect_left(self._read, version)

    def _without(self, owner: str) -> dict[str, set[int]]:
        if owner not in self._owners:
            self._owners[owner] = {}
            for spans, names in self._lacks.get(owner, {}).items():
                ends = ([self._positions[end] for end in span.split("-")] for span in spans.split())
                positions = {position for first, last in ends for position in range(first, last + 1)}
                self._owners[owner] |= dict.fromkeys(names.split(), positions)
        return self._owners[owner]


releases_of = cache(Releases)
_requirement = cache(Requirement)


def distribution_of(module: str) -> str | None:
    parts = module.split(".", 2)
    return _DISTRIBUTIONS.get(parts[0]) or _DISTRIBUTIONS.get(".".join(parts[:2]))
