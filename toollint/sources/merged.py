"""Several sources as one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.sources.protocol import ToolSource, specs_of


class MergedSource:
    """The tools of several sources, in order. Each source is read once, here.

    `prefixes` has one entry for each source: the text to put before its tools' names, such as `"git_"`, or None.

    Raises:
        ValueError: Two tools have one name. The message gives the origin of both.
    """

    def __init__(self, *sources: ToolSource | Iterable[ToolSpec], prefixes: Sequence[str | None] | None = None) -> None:
        if prefixes is None:
            prefixes = [None] * len(sources)
        if isinstance(prefixes, str) or not isinstance(prefixes, Sequence) or len(prefixes) != len(sources):
            raise InputError(f"prefixes must be a list with a string or None for each of the {len(sources)} sources.")
        self._tools: list[ToolSpec] = []
        owners: dict[str, tuple[int, ToolSpec]] = {}
        clashes = []
        for index, (source, prefix) in enumerate(zip(sources, prefixes, strict=True)):
            for spec in specs_of(source):
                name = f"{prefix or ''}{spec.name}"
                if name in owners:
                    first, second = _origin(sources, *owners[name]), _origin(sources, index, spec)
                    clashes.append(f"Duplicate tool {name!r}, in {first} and {second}.")
                owners.setdefault(name, (index, spec))
                self._tools.append(replace(spec, name=name) if prefix else spec)
        if clashes:
            raise InputError("\n".join([*clashes, "Rename one, or give their sources different prefixes=[...]."]))

    def tools(self) -> list[ToolSpec]:
        """Return every tool, under its prefixed name."""
        return list(self._tools)


def _origin(sources: Sequence[object], index: int, spec: ToolSpec) -> str:
    # Not the source's repr: a user's own class may show its credentials there.
    details = (type(sources[index]).__name__, spec.toolset and f"toolset {spec.toolset!r}", spec.file)
    return f"source {index + 1} ({', '.join(filter(None, details))})"
