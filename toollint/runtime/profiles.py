"""Tell which tools a capture profile serves."""

from collections.abc import Iterable, Mapping, Sequence

from .spec import ToolSpec


def profile_names(tools: Iterable[ToolSpec], capture: object = None) -> tuple[str, ...]:
    """Return a package's profiles. Its tools do not name a sole one, so only its `scan.capture` record does."""
    recorded = capture.get("profiles") if isinstance(capture, Mapping) else None
    names = [name for name in recorded if isinstance(name, str)] if isinstance(recorded, list | dict) else []
    return tuple(dict.fromkeys([*names, *(name for spec in tools for name in spec.profiles)]))


def is_in_profile(spec: ToolSpec, profile: str) -> bool:
    """A tool that names no profile may be served in any."""
    return not spec.profiles or profile in spec.profiles


def are_alternatives(tools: Sequence[ToolSpec]) -> bool:
    """Tell whether there are several tools, of which no profile lists more than one."""
    names = [name for spec in tools for name in set(spec.profiles)]
    return len(tools) > 1 and all(spec.profiles for spec in tools) and len(names) == len(set(names))
