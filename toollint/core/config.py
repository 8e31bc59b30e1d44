"""A project's settings: the `[tool.toollint]` table of its `pyproject.toml`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.core.pyproject import read_pyproject
from toollint.core.workspace import inherited_settings, workspace_of
from toollint.runtime.export.targets import DEFAULT_TARGETS, TARGETS

MODEL = "all-MiniLM-L6-v2"
NO_MODEL = "none"
BASELINE_NAME = "toollint-baseline.json"


@dataclass(frozen=True)
class ScanSettings:
    """The settings that decide what a scan finds. A contract records them."""

    include: tuple[str, ...] = ()
    """Gitignore-style patterns over wheel-relative paths: only tools defined in these files are taken."""
    exclude: tuple[str, ...] = ()
    frameworks: tuple[str, ...] | None = None
    framework_versions: dict[str, str] = field(default_factory=dict)
    hidden_parameters: tuple[str, ...] = ()
    decorators: dict[str, str] = field(default_factory=dict)
    omit: tuple[str, ...] = ()


@dataclass(frozen=True)
class Profile:
    """One configuration in which `toollint capture` runs the project. With neither way given, it chooses one."""

    command: tuple[str, ...] = ()
    """Starts an MCP server on stdio: one of the project's scripts, or `python`, and its arguments."""
    object: str | None = None
    """`module:name` of a server, agent, toolset or list of tools, or of a function that returns one."""
    env: dict[str, str] = field(default_factory=dict)
    network: bool = False
    timeout: int = field(default=60, metadata={"minimum": 1})
    """In seconds, for each run."""


@dataclass(frozen=True)
class Settings(ScanSettings):
    """Every setting. In TOML, names are spelled with hyphens."""

    package: str | None = None
    targets: tuple[str, ...] = field(default=DEFAULT_TARGETS, metadata={"choices": tuple(TARGETS)})
    tool_budget: int = field(default=0, metadata={"minimum": 0})
    """The most tools allowed. 0 switches this limit off, as it does the two token budgets."""
    token_budget: int = field(default=50_000, metadata={"minimum": 0})
    tool_token_budget: int = field(default=4_000, metadata={"minimum": 0})
    severity: dict[str, str] = field(default_factory=dict)
    """By rule: `error`, `warning` or `off`."""
    strict: bool = False
    baseline: str | None = None
    """A path from the project's root. None means `BASELINE_NAME` if that file exists; "" means no baseline."""
    compatible_with: str | None = None
    """A committed contract that a build must not break, as a path from the project's root."""
    threshold: float = field(default=0.85, metadata={"range": (0, 1)})
    embedder: str | None = None
    """`MODEL`, `NO_MODEL`, or a folder that holds the model."""
    allowed_overlaps: tuple[tuple[str, ...], ...] = ()
    capture: dict[str, Profile] = field(default_factory=dict)


def baseline_file(root: Path, setting: str | None) -> Path | None:
    """Return the baseline that is in force."""
    if setting is None:
        return root / BASELINE_NAME if os.path.lexists(root / BASELINE_NAME) else None
    return root / setting if setting else None


def load_settings(root: Path) -> Settings:
    """Return a project's settings, over those of its workspace, or raise an `InputError` that lists the mistakes."""
    tool = read_pyproject(root).get("tool", {})
    table = tool.get("toollint", {}) if isinstance(tool, dict) else tool
    if isinstance(table, dict):
        table.pop("eval", None)  # Read by the commands that ask a model, and never by a build.
    inherited = inherited_settings(root)
    if table == {} and not inherited:
        return Settings()
    from toollint.core.tables import structure_table  # cattrs is slow to import, and most projects set nothing.

    def checked(written: Any, folder: Path) -> Settings:
        settings = structure_table(written, Settings, file=shown_path(folder / "pyproject.toml"), key="tool.toollint")
        return _completed(settings, folder)

    own = checked(table, root)
    if not inherited:
        return own
    shared = checked(inherited, workspace_of(root)[0])
    names = (key.replace("-", "_") for key in table)
    pairs = ((name, getattr(shared, name), getattr(own, name)) for name in names)
    return replace(shared, **{name: old | new if isinstance(new, dict) else new for name, old, new in pairs})


def _completed(settings: Settings, root: Path) -> Settings:
    """Check what the types cannot, and locate the embedder's folder."""
    file = shown_path(root / "pyproject.toml")
    for key, path in (("baseline", settings.baseline), ("compatible-with", settings.compatible_with)):
        if path and (Path(path).anchor or ".." in Path(path).parts):
            raise InputError(f"{file}: tool.toollint.{key} must be a relative path inside the project, for its sdist.")
    if any(len(names) < 2 for names in settings.allowed_overlaps):
        raise InputError(f'{file}: tool.toollint.allowed-overlaps needs two or more names in each array: [["a", "b"]].')
    for name, profile in settings.capture.items():
        _check_profile(profile, f"{file}: tool.toollint.capture.{name}")
    if settings.embedder is None or settings.embedder in (MODEL, NO_MODEL):
        return settings
    return replace(settings, embedder=str(root / Path(settings.embedder).expanduser()))


def _check_profile(profile: Profile, key: str) -> None:
    if profile.object is None:
        return
    if profile.command:
        raise InputError(f"{key} has both `command` and `object`. Keep one, or give each a profile of its own.")
    module, _, name = profile.object.partition(":")
    if not all(map(str.isidentifier, [*module.split("."), *name.split(".")])):
        raise InputError(f'{key}.object must name a module and something in it, as in "shop.server:mcp".')


def scan_settings_to_json(settings: ScanSettings) -> dict[str, Any]:
    """Return the scan settings that differ from their defaults, spelled as in TOML."""
    defaults = ScanSettings()
    return {
        name.replace("_", "-"): dict(sorted(value.items())) if isinstance(value, dict) else list(value)
        for name in (setting.name for setting in fields(ScanSettings))
        if (value := getattr(settings, name)) != getattr(defaults, name)
    }


def scan_settings_from_json(recorded: Mapping[str, Any]) -> ScanSettings:
    """Read what `scan_settings_to_json` wrote."""
    from toollint.core.tables import structure_table

    return structure_table(recorded, ScanSettings, file="tools.json", key="settings")
