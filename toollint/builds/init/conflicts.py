"""Whether the hook can be installed beside a project's other build requirements."""

from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from toollint.core.pyproject import requirement_name


def conflict_warnings(theirs: Iterable[Requirement], ours: Iterable[str]) -> Iterator[str]:
    needed = {requirement_name(each.name): each for each in map(Requirement, ours) if not each.marker}
    for line in theirs:
        need = needed.get(requirement_name(line.name))
        if (
            need
            and (not line.marker or line.marker.evaluate())
            and not _is_satisfiable(line.specifier & need.specifier)
        ):
            yield (
                f'build-system.requires has "{line}", but the hook needs "{need}", so no build can install both. '
                f'Change that entry to "{need}".'
            )


def _is_satisfiable(specifiers: SpecifierSet) -> bool:
    """If a range holds any version, it holds one at a bound or just above it."""
    bounds = [each.version.removesuffix(".*") for each in specifiers]
    above = [f"{bound}.0.0.1" for bound in bounds if bound.replace(".", "").isdigit()]
    return not bounds or any(specifiers.filter([*bounds, *above], prereleases=True))
