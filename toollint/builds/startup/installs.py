"""Which versions of the frameworks an install of the wheel can get."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.parser import HeaderParser
from functools import cached_property

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from toollint.builds.startup.releases import PACKAGES, SAME_RELEASES, releases_of

_PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14")
_SYSTEMS = (("linux", "Linux", "posix"), ("darwin", "Darwin", "posix"), ("win32", "Windows", "nt"))
_FOR_DEVELOPERS = re.compile(r"dev(el(op(ment)?)?)?|test(s|ing)?|docs?|lint(ing)?|typing|ci")


def framework_of(requirement: Requirement) -> str:
    name = canonicalize_name(requirement.name)
    return SAME_RELEASES.get(name, name)


@dataclass(frozen=True)
class Install:
    """The requirements on frameworks, and on Pydantic, that hold on some machine."""

    requirements: tuple[Requirement, ...]

    @cached_property
    def newest(self) -> dict[str, Version]:
        return self._resolved(newest=True)

    @cached_property
    def oldest(self) -> dict[str, Version]:
        return self._resolved(newest=False)

    def on(self, distribution: str) -> list[Requirement]:
        return _on(distribution, self.requirements)

    def _resolved(self, *, newest: bool) -> dict[str, Version]:
        """Choose a release of each framework, with the caps of those already chosen. Give none on a conflict."""
        chosen, requirements = {}, list(self.requirements)
        for distribution in PACKAGES:
            if not (own := _on(distribution, requirements)):
                continue
            releases, extras = releases_of(distribution), _extras(own)
            fitting = (
                version
                for version in _admitted(distribution, own, newest=newest)
                if all(_can_join(each, requirements) for each in releases.requires(version, extras))
            )
            if version := next(fitting, None):
                chosen[distribution] = version
                requirements += releases.requires(version, extras)
            elif any(_admitted(distribution, own)) or releases.requires(releases.published[-1], extras):
                return {}  # What an unknown release asks of the others is unknown too.
        return chosen


def _on(distribution: str, requirements: Iterable[Requirement]) -> list[Requirement]:
    return [each for each in requirements if framework_of(each) == distribution]


def _extras(requirements: Sequence[Requirement]) -> frozenset[str]:
    # The full `pydantic-ai` turns on the `mcp` extra of the slim one.
    implied = ["mcp" for each in requirements if canonicalize_name(each.name) == "pydantic-ai"]
    return frozenset([*implied, *(canonicalize_name(extra) for each in requirements for extra in each.extras)])


def _admitted(distribution: str, requirements: Sequence[Requirement], *, newest: bool = True) -> Iterator[Version]:
    published = [] if any(each.url for each in requirements) else releases_of(distribution).published
    ordered = reversed(published) if newest else published
    return (version for version in ordered if all(version in each.specifier for each in requirements))


def _can_join(cap: Requirement, requirements: Sequence[Requirement]) -> bool:
    others = _on(distribution := framework_of(cap), requirements)
    return not others or any(_admitted(distribution, [cap, *others]))


class Installs:
    """The ways in which a wheel can be installed, read from its `METADATA`."""

    def __init__(self, metadata: str) -> None:
        fields = HeaderParser().parsestr(metadata)
        self._name = canonicalize_name(str(fields.get("Name", "")))
        self._python = str(fields.get("Requires-Python", ""))
        self._extras = [str(each) for each in fields.get_all("Provides-Extra", [])]
        self._requirements: list[Requirement] = []
        self.required_names: set[str] = set()
        for line in map(str, fields.get_all("Requires-Dist", [])):
            self.required_names.add(name := canonicalize_name(re.split(r"[^\w.-]", line.strip())[0]))
            if name in (*PACKAGES, *SAME_RELEASES, "pydantic", self._name):
                with suppress(InvalidRequirement):  # The build backend reports it.
                    self._requirements.append(Requirement(line))

    def of(self, distribution: str) -> list[list[Install]]:
        """Return for each kind of machine the plain install or, if that lacks the framework, each extra that has it."""
        found = []
        for machine in self._machines():
            choices = [self._install(machine, "")]
            if distribution not in choices[0].newest and not choices[0].on(distribution):
                choices = [self._install(machine, each) for each in self._extras if not _FOR_DEVELOPERS.fullmatch(each)]
            if (having := [each for each in choices if distribution in each.newest]) and having not in found:
                found.append(having)
        return found

    @cached_property
    def _known(self) -> dict[Install, Install]:
        """Most machines have the same requirements, which are then resolved once."""
        return {}

    def _machines(self) -> list[dict[str, str]]:
        if not any(re.search(r"python|platform|os_name", str(each.marker)) for each in self._requirements):
            return [{}]
        try:
            admitted = SpecifierSet(self._python)
        except InvalidSpecifier:
            admitted = SpecifierSet()
        return [
            {
                "python_version": python,
                "python_full_version": f"{python}.9",
                "sys_platform": platform,
                "platform_system": system,
                "os_name": family,
            }
            for python in _PYTHONS
            if any(f"{python}.{micro}" in admitted for micro in (0, 9, 99))
            for platform, system, family in _SYSTEMS
        ]

    def _install(self, machine: dict[str, str], extra: str) -> Install:
        extras = list(dict.fromkeys(["", extra]))
        found: dict[Requirement, None] = {}
        for name in extras:  # An extra may name others of the same package, which lengthens the list.
            for each in (each for each in self._requirements if _holds(each, {**machine, "extra": name})):
                if canonicalize_name(each.name) == self._name:
                    extras += each.extras.difference(extras)
                else:
                    found[each] = None
        install = Install(tuple(found))
        return self._known.setdefault(install, install)


def _holds(requirement: Requirement, environment: dict[str, str]) -> bool:
    try:
        return requirement.marker is None or requirement.marker.evaluate(environment)
    except (UndefinedComparison, UndefinedEnvironmentName):
        return True
