"""Decide which version of a framework a project runs with."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from toollint.core.config import ScanSettings
from toollint.core.errors import InputError
from toollint.scanner.definition.record import Framework
from toollint.scanner.inputs import Requirements


def choose_version(
    framework: Framework, settings: ScanSettings, requirements: Requirements, imported: Iterable[str]
) -> str:
    """Take the setting, else the lock file, else the newest version that the requirements and imports allow."""
    names = [canonicalize_name(name) for name in (framework.name, *framework.distributions)]
    for key, value in settings.framework_versions.items():
        if canonicalize_name(key) in names:
            return _from_setting(framework, key, value)
    for name in names[1:]:
        if version_key(locked := requirements.locked.get(name, "")):
            return locked
    declared = next(filter(None, (list(_specifiers(name, requirements)) for name in names[1:])), [SpecifierSet()])
    dotted = [f"{name}." for name in imported]
    hints = [
        specifier
        for prefix, specifier in framework.version_hints.items()
        if any(name.startswith(f"{prefix.rstrip('.')}.") for name in dotted)
    ]
    together = SpecifierSet(",".join(map(str, declared)))
    # Requirements under different markers, and imports with a fallback, may contradict each other.
    for alternatives in ([together], declared):
        for hinted in (",".join(hints), ""):
            if admitted := [found for each in alternatives for found in _admitted(framework, each & hinted)]:
                return max(admitted, key=Version)
    return framework.versions[-1]


def version_key(text: str) -> tuple[int, ...]:
    """Return the release numbers, so that `2.0rc1` counts as 2.0; nothing if the text is no version."""
    try:
        return Version(text).release
    except InvalidVersion:
        return ()


def _from_setting(framework: Framework, key: str, value: str) -> str:
    release = version_key(value)
    if not release:
        raise InputError(
            f"tool.toollint.framework-versions.{key}: {value!r} is not a version. "
            f'Write one such as "{framework.versions[-1]}".'
        )
    series = [known for known in framework.versions if version_key(known)[: len(release)] == release]
    return series[-1] if series else value.strip()


def _specifiers(distribution: str, requirements: Requirements) -> Iterator[SpecifierSet]:
    for text in requirements.declared:
        with suppress(InvalidRequirement):  # The build backend reports it.
            requirement = Requirement(text)
            if canonicalize_name(requirement.name) == distribution:
                yield requirement.specifier


def _admitted(framework: Framework, specifiers: SpecifierSet) -> list[str]:
    """List the known versions that are allowed or, if there are none, versions at the edges of what is."""
    pins, edges = [], []
    for specifier in specifiers:
        bound = specifier.version.removesuffix(".*")
        if release := version_key(bound):
            if specifier.operator in ("==", "===") and bound == specifier.version:
                pins.append(bound)
            edges += [bound, ".".join(map(str, (*release, *[0] * (2 - len(release)), 1))), *_just_below(release)]
    for candidates in (pins, framework.versions, edges):
        if allowed := [version for version in candidates if specifiers.contains(version, prereleases=True)]:
            return allowed
    return []


def _just_below(release: tuple[int, ...]) -> list[str]:
    while release and not release[-1]:
        release = release[:-1]
    return [".".join(map(str, (*release[:-1], release[-1] - 1, *[0] * (len(release) == 1))))] if release else []
