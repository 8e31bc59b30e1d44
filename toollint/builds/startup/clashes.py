"""Framework releases that admit a version of their own dependency with which they cannot be imported."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from toollint.builds.startup.code import ShippedCode, lineage
from toollint.builds.startup.framework_range import NEWEST_RULE, rewrite_advice
from toollint.builds.startup.installs import Install, Installs
from toollint.builds.startup.reach import Reach, Starts
from toollint.core.findings import Finding, Place, Severity


class Clash(NamedTuple):
    framework: str
    releases: str
    dependency: str
    since: str
    """The first version of the dependency that breaks them."""


# Found by installing releases and importing them. Of one dependency, the lowest bound comes first.
CLASHES = (
    Clash("fastmcp", ">=2.3.4,<2.11.2", "pydantic", "2.12"),
    Clash("fastmcp", ">=2,<2.2.8", "pydantic", "2.14"),
    Clash("mcp", ">=1.2,<1.21.1", "pydantic", "2.14"),
    Clash("fastmcp", ">=2,<3", "mcp", "2"),
)
_LOADS = {"fastmcp": ("fastmcp", "mcp"), "mcp": ("mcp",)}
"""The frameworks that an import of each one runs."""


def clash_findings(used: Collection[str], code: ShippedCode, installs: Installs, starts: Starts) -> Iterator[Finding]:
    """Report each dependency that needs a bound once, at an import that it breaks."""
    found: dict[str, Finding] = {}
    for clash in CLASHES:
        for imported in (name for name in _LOADS if name in used and clash.framework in _LOADS[name]):
            broken = (each[0] for each in installs.of(imported) if all(_has(choice, clash) for choice in each))
            if (install := next(broken, None)) and (site := _first_import(imported, code, starts)):
                earlier = found.get(clash.dependency)
                if earlier is None or (earlier.severity, site[1]) == (Severity.WARNING, Reach.SURE):
                    found[clash.dependency] = _finding(clash, install, imported, *site)
    yield from found.values()


def _has(install: Install, clash: Clash) -> bool:
    newest = install.newest
    if clash.framework not in newest or newest[clash.framework] not in SpecifierSet(clash.releases):
        return False
    if clash.dependency in newest:
        return newest[clash.dependency] >= Version(clash.since)
    # Other frameworks put their own caps on Pydantic, which the tables do not record.
    return newest.keys() <= _LOADS.keys() and any(
        each >= Version(clash.since) for each in _admitted(install, clash.dependency, clash.since)
    )


def _admitted(install: Install, dependency: str, bound: str) -> list[Version]:
    """With no list of releases, try one near each version that the bound or a requirement names."""
    own = install.on(dependency)
    if any(each.url for each in own):
        return []
    named = [bound, *(clause.version for each in own for clause in each.specifier if clause.operator != "===")]
    releases = [(*Version(each.removesuffix(".*")).release, 0, 0)[:3] for each in named]
    near = [Version("0")]
    for major, minor, micro in releases:
        near += map(Version, (f"{major}.{minor}.{micro}", f"{major}.{minor}.{micro + 1}", f"{major}.{minor + 1}"))
    return [version for version in near if all(version in each.specifier for each in own)]


def _first_import(package: str, code: ShippedCode, starts: Starts) -> tuple[Place, Reach] | None:
    """Prefer an import that is sure to run."""
    possible = None
    for module in sorted(code.importers[package]):
        for each in code.outline(module).imports:
            if lineage(each.module)[0] == package:
                site = code.place(module, each.node), starts.reach(module, each.guards, "ImportError")
                if site[1] is Reach.SURE:
                    return site
                possible = possible or (site if site[1] is Reach.POSSIBLE else None)
    return possible


def _finding(clash: Clash, install: Install, imported: str, place: Place, reach: Reach) -> Finding:
    effect = "The installed package fails here" if reach is Reach.SURE else "This line fails if it is ever run"
    message = (
        f"An install gets {clash.framework} {install.newest[clash.framework]} with {clash.dependency} {clash.since} "
        f"or later, and cannot import it. {effect}."
    )
    remedy, bound = f"Require a newer {imported}.", None
    if any(each < Version(clash.since) for each in _admitted(install, clash.dependency, clash.since)):
        step = rewrite_advice(clash.dependency, install, [f"<{clash.since}"], without=("<",))
        remedy = f"{step} Or require a newer {imported}. A lock file does not help, since an install ignores it."
        bound = f"{clash.dependency}<{clash.since}"
    severity = Severity.ERROR if reach is Reach.SURE else Severity.WARNING
    return Finding(NEWEST_RULE, severity, message, places=[place], remedy=remedy, bound=bound).about(clash.dependency)
