"""Choose what to run for a profile that does not say."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from toollint.core.config import Profile


def completed(
    profile: Profile, scripts: Collection[str], servers: Callable[[], Mapping[str, str | None]]
) -> Profile | None:
    """Fill in the project's only script, or else the only server that a scan finds. None means there is no choice."""
    if profile.command or profile.object is not None:
        return profile
    if len(scripts) == 1:
        return replace(profile, command=tuple(scripts))
    found = list(servers().values())
    return replace(profile, object=found[0]) if len(found) == 1 and found[0] else None
