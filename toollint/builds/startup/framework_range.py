"""Judge both ends of the range of a framework's versions that a wheel admits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from packaging.requirements import Requirement
from packaging.version import Version

from toollint.builds.startup.code import ShippedCode
from toollint.builds.startup.dropped_text import DroppedText
from toollint.builds.startup.framework_uses import FrameworkUses, Use
from toollint.builds.startup.installs import Install
from toollint.builds.startup.reach import Reach, Starts
from toollint.builds.startup.releases import Link, releases_of
from toollint.core.findings import Finding, Severity

NEWEST_RULE = "incompatible_framework"
OLDEST_RULE = "low_framework_floor"
_NAMED = 4


class FrameworkRange:
    def __init__(self, distribution: str, code: ShippedCode, starts: Starts) -> None:
        self._name, self._starts = distribution, starts
        self._releases = releases_of(distribution)
        self._uses = FrameworkUses(code, self._releases)
        self._cap: list[str] = []
        """The upper bound that `at_newest` asked for, which the advice on the lower bound must repeat."""

    def at_newest(self, machines: Sequence[Sequence[Install]]) -> Iterator[Finding]:
        """Report what fails on some machine, whichever of the extras that bring the framework is chosen."""
        found: dict[Link, Finding] = {}
        for install, *others in machines:
            version = install.newest[self._name]
            for use in self._lacked(version):
                if use.link in found and found[use.link].severity is Severity.ERROR:
                    continue
                if not all(self._releases.lacks(each.newest[self._name], use.link) for each in others):
                    continue
                reach = self._starts.reach(use.module, use.guards, use.error)
                if reach is Reach.SURE or (reach is Reach.POSSIBLE and use.link not in found):
                    found[use.link] = self._incompatible(use, install, reach)
        yield from found.values()

    def at_oldest(self, machines: Sequence[Sequence[Install]], dropped: DroppedText) -> Iterator[Finding]:
        installs = [each for choices in machines for each in choices if each.on(self._name)]
        install = min(installs, key=lambda each: each.oldest.get(self._name, each.newest[self._name]), default=None)
        if install is None or (oldest := install.oldest.get(self._name)) is None:
            return
        newest = install.newest[self._name]
        needs = sorted(self._arrivals(oldest, newest), key=lambda each: each[0], reverse=True)
        losses = [each for each in dropped.by(self._name, oldest) if each.since <= newest]
        if not needs and not losses:
            return
        floor = max([*(version for version, _ in needs), *(each.since for each in losses)])
        faults = [f"lacks {_listed([use.label for _, use in needs])}"] if needs else []
        faults += (each.fault for each in losses)
        place = next((use.place for version, use in needs if version == floor), None) or losses[0].place
        yield Finding(
            OLDEST_RULE,
            Severity.WARNING,
            f"The requirements admit {self._name} {oldest}, which {' and '.join(faults)}.",
            places=[place],
            remedy=rewrite_advice(
                self._name, install, [f">={_short(floor)}", *self._cap], without=(">", "<") if self._cap else (">",)
            ),
        ).about(self._name)

    def _lacked(self, version: Version) -> Iterator[Use]:
        """Yield the first thing that each use misses."""
        suspects = self._uses.suspects(version)
        words = {name for _, name in self._releases.lacking(version, "")} if suspects else set()
        for needs in self._uses.within(suspects, words):
            yield from [use for use in needs if self._releases.lacks(version, use.link)][:1]

    def _arrivals(self, oldest: Version, newest: Version) -> Iterator[tuple[Version, Use]]:
        """Yield each use that `oldest` lacks, with the release that is known to have brought it."""
        releases, floor, found = self._releases, oldest, {}
        for use in self._lacked(oldest) if oldest < newest else ():
            if use.link in found:
                continue
            steps = pairwise(each for each in releases.published if oldest <= each <= newest)
            gains = (new for old, new in steps if releases.lacks(old, use.link) and releases.has(new, use.link))
            if (arrival := next(gains, None)) and self._starts.may_run(use.module, use.guards, use.error):
                found[use.link], floor = (arrival, use), max(floor, arrival)
        yield from found.values()
        if found:  # A class that has just arrived may still lack a method, or a method a keyword.
            yield from self._arrivals(floor, newest)

    @cached_property
    def _working(self) -> list[Version]:
        """The releases that have all that the code may use or, if there are none, all that it is sure to use."""
        uses = [use for needs in self._uses.within(self._uses.modules) for use in needs]
        uses = [use for use in uses if not self._releases.always_has(use.link)]
        reaches = [(use.link, self._starts.reach(use.module, use.guards, use.error)) for use in uses]
        for counted in ((Reach.SURE, Reach.POSSIBLE), (Reach.SURE,)):
            links = {link for link, reach in reaches if reach in counted}
            if found := [v for v in self._releases.published if all(self._releases.has(v, each) for each in links)]:
                return found
        return []

    def _incompatible(self, use: Use, install: Install, reach: Reach) -> Finding:
        version = install.newest[self._name]
        effect = "The installed package fails here" if reach is Reach.SURE else "This line fails if it is ever run"
        message = f"An install gets {self._name} {version}, which lacks {use.label}. {effect}."
        severity = Severity.ERROR if reach is Reach.SURE else Severity.WARNING
        remedy = self._remedy(install, use.link)
        names = [each.name for each in install.on(self._name)] or [self._name]
        bound = names[0] + self._cap[0] if remedy and self._cap else None
        remedy = remedy or f"Change the code to suit {self._name} {version}."
        found = Finding(NEWEST_RULE, severity, message, places=[use.place], remedy=remedy, bound=bound)
        return found.about(".".join(use.link))

    def _remedy(self, install: Install, link: Link) -> str | None:
        published, own = self._releases.published, install.on(self._name)
        working = [each for each in self._working if self._releases.has(each, link)]
        admitted = [each for each in working if all(each in requirement.specifier for requirement in own)]
        if not working:
            return None
        last = (admitted or working)[-1]
        first = last
        while (position := published.index(first)) and published[position - 1] in working:
            first = published[position - 1]
        cap = [f"<{_short(each)}" for each in published[published.index(last) + 1 :][:1]]
        is_cap_enough = bool(admitted) and last < install.newest[self._name]
        bounds = cap if is_cap_enough else [f">={_short(first)}", *cap]
        kept = [each for each in install.requirements if is_cap_enough or each not in own]
        if Install((*kept, Requirement(self._name + ",".join(bounds)))).newest.get(self._name) not in working:
            return None  # Another framework that the project requires rules those releases out.
        self._cap = cap if is_cap_enough else []
        step = rewrite_advice(self._name, install, bounds, without=("<",) if is_cap_enough else ("<", ">", "=", "~"))
        return f"{step} A lock file does not help, since an install from the wheel ignores it."


def rewrite_advice(name: str, install: Install, bounds: list[str], *, without: tuple[str, ...]) -> str:
    """Spell the project's requirement with these bounds, in place of those whose operators start so."""
    if not (own := install.on(name)):
        return f'Add "{name}{",".join(bounds)}" to the dependencies.'
    stated = own[0]
    kept = [str(each) for each in stated.specifier if not each.operator.startswith(without)]
    extras = f"[{','.join(sorted(stated.extras))}]" if stated.extras else ""
    clauses = sorted([*kept, *bounds], key=lambda clause: (">~=!<".index(clause[0]), clause))
    marker = str(stated.marker or "").replace('"', "'")
    extra = re.search(r"(?: and )?extra == '([^']*)'$", marker)
    marker = marker[: extra.start()] if extra else marker
    text = f"{stated.name}{extras}{','.join(clauses)}{f'; {marker}' if marker else ''}"
    return f'Write "{text}" in {f"the extra `{extra[1]}`" if extra else "the dependencies"}.'


def _short(version: Version) -> str:
    return re.sub(r"(\.0)+$", "", str(version))


def _listed(labels: Iterable[str]) -> str:
    names = list(dict.fromkeys(labels))
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if names[_NAMED:] else "")
