"""Decide which definitions of a tool to compare, where capture profiles give it several or leave it out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from toollint.core.catalog import Catalog, Entry, by_tool
from toollint.diff.changes import Grade
from toollint.runtime.profiles import profile_names

Definitions = list[Entry]
"""One tool: a single entry, or one for each group of profiles that define it alike."""
Distance = Callable[[Entry, Entry], int]
"""Counts the changes from an old definition to a new one."""


def is_plain_list(catalog: Catalog) -> bool:
    """Tell whether a catalog is just what one server listed, which says nothing of other configurations."""
    is_marked = any(each.authoring or each.spec.conditional or each.spec.profiles for each in catalog.entries)
    return not (is_marked or catalog.is_contract or catalog.capture)


def as_listed(catalog: Catalog, listing: Catalog, distance: Distance) -> Catalog:
    """Reduce a catalog to the configuration that is nearest to a plain list."""
    listed = {entry.spec.name: entry for entry in listing.entries}
    entries = []
    for definitions in by_tool(catalog.entries):
        chosen = definitions[0]
        if (live := listed.get(chosen.spec.name)) is None:
            if all(each.spec.conditional for each in definitions):
                continue
        elif len(definitions) > 1:
            chosen = min((distance(each, live), index, each) for index, each in enumerate(definitions))[2]
        entries.append(replace(chosen, spec=replace(chosen.spec, conditional=False, profiles=())))
    return replace(catalog, entries=entries)


class ProfilePairing:
    """Pairs the definitions of tools that both sides have, and tells where each tool is listed on only one side."""

    def __init__(
        self, old: Catalog, new: Catalog, tools: Sequence[tuple[Definitions, Definitions]], distance: Distance
    ) -> None:
        self._old_names, self._new_names = (
            profile_names((entry.spec for entry in side.entries), side.capture) for side in (old, new)
        )
        self._distance = distance
        self._fits: dict[str | None, Counter[str]] = defaultdict(Counter)
        """For each toolset, how well each new profile serves what OLD promised without naming a profile."""
        for (before, *_), afters in tools:
            for after in afters if not (before.spec.profiles or before.spec.conditional) else ():
                is_changed = len(afters) > 1 and distance(before, after)
                self._fits[after.spec.toolset].update(dict.fromkeys(after.spec.profiles, 1 if is_changed else 2))

    def pairs(self, olds: Definitions, news: Definitions) -> list[tuple[Entry, Entry, list[str]]]:
        """Return the old and new definitions to compare, with the profiles in which one follows the other."""
        was, now = self._by_profile(olds, news)
        shared = [
            (before, after, names)
            for before in olds
            for after in news
            if (names := [name for name in was if was[name] is before and now.get(name) is after])
        ]
        return shared or [(before, self._nearest(before, news), list(before.spec.profiles)) for before in olds]

    def listing_changes(self, olds: Definitions, news: Definitions) -> Iterator[tuple[Grade, str]]:
        was, now = self._by_profile(olds, news)
        if was and now and (was.keys() != now.keys() or {*self._old_names} != {*self._new_names}):
            if left := [name for name in was if name not in now]:
                yield Grade.BREAKING, f"is no longer listed in {named_profiles(left)}"
            if joined := [name for name in now if name not in was and name in self._old_names]:
                yield Grade.COMPATIBLE, f"is now also listed in {named_profiles(joined)}"
            return
        before, after = olds[0].spec.conditional, news[0].spec.conditional
        if was and now and max(len(olds), len(news)) > 1:
            return  # The same profiles list it. Its definitions are conditional only because they differ.
        if after and not before:
            yield Grade.BREAKING, "became conditional, so not every configuration lists it"
        elif before and not after:
            yield Grade.COMPATIBLE, "is no longer conditional"
        elif after and was and not now:
            yield Grade.BREAKING, f"is no longer listed in {named_profiles(was)}"
        elif not was and (joined := [name for name in now if name in self._old_names]):
            yield Grade.COMPATIBLE, f"is now listed in {named_profiles(joined)}"

    def _by_profile(self, olds: Definitions, news: Definitions) -> tuple[dict[str, Entry], dict[str, Entry]]:
        """Map each side's profiles to definitions. Where only one side's tools name profiles, infer the other's."""
        was, now = ({name: each for each in side for name in each.spec.profiles} for side in (olds, news))
        if now and not was and not olds[0].spec.conditional:
            is_kept = len(self._old_names) == 1 and self._old_names[0] in self._new_names
            was = {self._old_names[0] if is_kept else self._fits[news[0].spec.toolset].most_common(1)[0][0]: olds[0]}
        elif was and not now and not news[0].spec.conditional and len(self._new_names) == 1:
            now = {self._new_names[0]: news[0]}
        return was, now

    def _nearest(self, before: Entry, news: Definitions) -> Entry:
        return news[0] if len(news) == 1 else min(news, key=lambda after: self._distance(before, after))


def named_profiles(names: Iterable[str]) -> str:
    quoted = [f"'{name}'" for name in names]
    return f"the profile{'s' if len(quoted) > 1 else ''} {', '.join(quoted)}"
