"""Several sources as one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.runtime.lists.objects import specs_of
from toollint.runtime.spec import prefixed
from toollint.sources.protocol import ToolSource


class MergedSource:
    """The tools of several sources, in order. Each source is read once, here.

    `prefixes` has one entry for each source: the text to put before its tools' names, such as `"git_"`, or None.
    `toolsets` likewise names each source's server. Without a name, a tool keeps its toolset or takes its prefix as one.

    Raises:
        ValueError: Two tools have one name. The message gives the origin of both.
    """

    def __init__(
        self,
        *sources: ToolSource | Iterable[ToolSpec],
        prefixes: Sequence[str | None] | None = None,
        toolsets: Sequence[str | None] | None = None,
    ) -> None:
        prefixes = _one_each("prefixes", prefixes, len(sources))
        toolsets = _one_each("toolsets", toolsets, len(sources))
        self._tools: list[ToolSpec] = []
        owners: dict[str, tuple[int, ToolSpec]] = {}
        clashes = []
        for index, (source, prefix, toolset) in enumerate(zip(sources, prefixes, toolsets, strict=True)):
            for spec in specs_of(source, "MergedSource"):
                name = f"{prefix or ''}{spec.name}"
                if name in owners:
                    first, second = _origin(sources, *owners[name]), _origin(sources, index, spec)
                    clashes.append(f"Duplicate tool {name!r}, in {first} and {second}.")
                owners.setdefault(name, (index, spec))
                server = toolset or spec.toolset or (prefix or "").rstrip("_-.:/") or None
                self._tools.append(replace(prefixed(spec, prefix or ""), toolset=server))
        if clashes:
            raise InputError("\n".join([*clashes, "Rename one, or give their sources different prefixes=[...]."]))

    def tools(self) -> list[ToolSpec]:
        """Return every tool, under its prefixed name."""
        return list(self._tools)


def _one_each(option: str, given: Sequence[str | None] | None, count: int) -> Sequence[str | None]:
    if given is None:
        return [None] * count
    is_list = isinstance(given, Sequence) and not isinstance(given, str)
    if not is_list or len(given) != count or not all(isinstance(each, str | None) for each in given):
        raise InputError(f"{option} must be a list with a string or None for each of the {count} sources.")
    return given


def _origin(sources: Sequence[object], index: int, spec: ToolSpec) -> str:
    # Not the source's repr: a user's own class may show its credentials there.
    details = (type(sources[index]).__name__, spec.toolset and f"toolset {spec.toolset!r}", spec.file)
    return f"source {index + 1} ({', '.join(filter(None, details))})"
