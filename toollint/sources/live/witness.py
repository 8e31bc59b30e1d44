"""What a run of a profile is given, and what it reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toollint.runtime.spec import Json


@dataclass(frozen=True)
class LocalDistribution:
    """A project, or one of its path dependencies, to run from its folder as if it were installed."""

    name: str
    version: str
    root: Path
    files: Mapping[str, Path]
    """Each file that its wheel would hold, by its path there."""
    metadata: str
    """The text of its `METADATA` file."""
    entry_points: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By group and name. Its scripts are the group `console_scripts`."""
    generated: Mapping[str, str] = field(default_factory=dict)
    """The text of each version module that its build would write, by its path in the wheel."""
    is_version_exact: bool = True
    """False if only a build plugin that is not installed can tell the version."""


@dataclass
class Trace:
    """What a run used of the local distributions' folders. Every path is absolute, with links in the root resolved."""

    entered: dict[Path, set[int]] = field(default_factory=dict)
    """For each module that ran, the first line of each of its functions that was entered."""
    read: set[Path] = field(default_factory=set)
    """Files that were read as data."""
    listed: set[Path] = field(default_factory=set)
    probed: set[Path] = field(default_factory=set)
    """Paths that were only looked for, whether or not they exist. A failed import adds `NAME.py` and `NAME`."""
    written: set[Path] = field(default_factory=set)
    """What the run itself made or changed."""
    refused: set[str] = field(default_factory=set)
    """The addresses that it tried to reach."""
    untraced: set[str] = field(default_factory=set)
    """The names of programs that it started, and that may have run the project's code unseen."""


@dataclass(frozen=True)
class Origin:
    """Where a live tool object says that it was defined."""

    file: Path
    line: int | None = None
    qualname: str | None = None


@dataclass
class Witness:
    """What one run listed."""

    tools: list[Json]
    """In MCP's shape and the server's order."""
    server: str | None = None
    """The name of the server, agent or toolset, if it has one."""
    instructions: str | None = None
    kinds: set[str] = field(default_factory=set)
    """The scanner's names for the frameworks whose objects were listed. A `command` profile gives `mcp`."""
    versions: dict[str, str] = field(default_factory=dict)
    """The version of each known framework that the run imported, by normalised distribution name."""
    origins: dict[str, Origin] = field(default_factory=dict)
    """By tool name. Only an `object` profile can tell."""
    places: dict[str, str] = field(default_factory=dict)
    """Texts that belong to this machine or this run, such as its home folder, each with the word to store instead."""
    trace: Trace = field(default_factory=Trace)
