"""Tell whether a capture still describes the project, and the wheel that is made from it."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from toollint.core.config import Profile
from toollint.scanner.inputs import Requirements
from toollint.sources.python.capture.fingerprint import change_of, profile_digest
from toollint.sources.python.capture.stored import Capture, InputKind
from toollint.sources.python.capture.trees import FolderTree, Tree, exists

DEFAULT_PROFILE = "default"
_SDIST_REMEDY = "Have the backend put it in the sdist (with setuptools, in MANIFEST.in), and build the sdist again."


@dataclass(frozen=True)
class Staleness:
    path: str
    """The file or folder that is the cause."""
    reason: str
    """A clause that starts with the path, or needs none."""
    remedy: str | None = None
    """What to do, where another capture would not help."""


def in_project(
    capture: Capture, root: Path, profiles: Mapping[str, Profile], *, is_sdist: bool = False
) -> Iterator[Staleness]:
    """Compare with the project's files and settings. An sdist need not hold the inputs from outside the package."""
    profiles = profiles or {DEFAULT_PROFILE: Profile()}
    for name in sorted({*profiles, *capture.profiles}):
        if name not in capture.profiles or name not in profiles:
            yield Staleness("pyproject.toml", f"the profile '{name}' {'is new' if name in profiles else 'is gone'}")
        elif capture.profiles[name].settings != profile_digest(profiles[name], root):
            yield Staleness("pyproject.toml", f"the profile '{name}' or an entry point has changed in pyproject.toml")
    tree = FolderTree(root, capture.generated)
    for path, each in capture.inputs.items():
        if is_sdist and (path.startswith("../") or path == "setup.cfg"):
            continue  # What lies beside an unpacked sdist is no part of it, and setuptools writes its own setup.cfg.
        if is_sdist and each.wheel is None and (each.kind is InputKind.FOLDER or not exists(tree, path)):
            continue
        if is_sdist and each.kind is not InputKind.MISSING and not exists(tree, path):
            yield Staleness(path, f"{path} was left out of the sdist", _SDIST_REMEDY)
            continue
        if is_sdist and each.kind is InputKind.FOLDER:
            each = replace(each, names=tuple({*each.names} & {*tree.entries(path)}))
        if change := change_of(each, tree, path):
            yield Staleness(path, f"{path} {change}")


def in_wheel(capture: Capture, wheel: Tree) -> Iterator[Staleness]:
    """Compare with a wheel's own files. `lacking_in_wheel` reports the ones that it does not hold."""
    for path, each in capture.inputs.items():
        if each.wheel is None or (each.kind is not InputKind.MISSING and not exists(wheel, each.wheel)):
            continue
        if each.kind is InputKind.FOLDER:
            generated = {PurePosixPath(name).name for name in capture.generated if name.startswith(f"{path}/")}
            each = replace(each, names=tuple({*each.names, *generated} & {*wheel.entries(each.wheel)}))
        if change := change_of(each, wheel, each.wheel or path):
            yield Staleness(path, f"{each.wheel} {change}")


def lacking_in_wheel(capture: Capture, shipped: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield each file of the package that the run needed and a wheel of these paths lacks, by both of its paths."""
    held = {*shipped, *(str(folder) for path in shipped for folder in PurePosixPath(path).parents)}
    text = None
    for path, each in capture.inputs.items():
        if each.wheel is None or each.kind is InputKind.MISSING:
            continue
        if each.kind is not InputKind.FOLDER:
            if each.wheel not in held:
                yield path, each.wheel
            continue
        for name in each.names:
            if f"{each.wheel}/{name}" in held or f"{path}/{name}" in capture.inputs:
                continue
            # A file that was listed and never opened matters only if its name reached a tool.
            text = text or json.dumps([listed.tools for listed in capture.profiles.values()], ensure_ascii=False)
            if f'"{name}"' in text or f'"{PurePosixPath(name).stem}"' in text:
                yield f"{path}/{name}", f"{each.wheel}/{name}"


def of_version(capture: Capture, version: str | None) -> Iterator[Staleness]:
    """`version` is None where only a build can tell it."""
    if capture.version is not None and version is not None:
        from packaging.utils import canonicalize_version

        if canonicalize_version(version) != canonicalize_version(capture.version):
            yield Staleness("pyproject.toml", f"its tools show the version {capture.version}, which is now {version}")


def of_requirements(capture: Capture, requirements: Requirements) -> Iterator[Staleness]:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    declared = list(map(Requirement, requirements.declared))
    for name, version in versions_that_ran(capture):
        wanted = [each for each in declared if canonicalize_name(each.name) == name]
        if wanted and not any(each.specifier.contains(version, prereleases=True) for each in wanted):
            yield Staleness("pyproject.toml", f"{name} {version} ran, which the requirement {wanted[0]} does not admit")


def versions_that_ran(capture: Capture) -> list[tuple[str, str]]:
    return sorted({pair for listed in capture.profiles.values() for pair in listed.versions.items()})
