"""Choose the Python that runs a project for a capture."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from packaging.requirements import Requirement

from toollint.builds.capture import installer
from toollint.builds.capture.dependencies import (
    FRAMEWORK_NAMES,
    applying,
    framework_extras,
    located,
    python_range_in,
    requirements_in,
)
from toollint.core.errors import InputError
from toollint.core.files import shown_path
from toollint.core.pyproject import requirement_name
from toollint.core.workspace import workspace_of
from toollint.sources.live.witness import LocalDistribution
from toollint.sources.python.requirements import read_requirements

_SHAPE_SCHEMAS = FRAMEWORK_NAMES - {"toollint-build"} | {"pydantic"}


@contextmanager
def project_python(
    root: Path, chosen: Path | None, local: Sequence[LocalDistribution], progress: Callable[[str], object]
) -> Iterator[Path]:
    """Give the `chosen` Python, else that of the project's virtual environment, else that of a temporary one."""
    if chosen is not None:
        yield installer.named_python(chosen).path
        return
    own, active = _own_environments(root), os.environ.get("VIRTUAL_ENV")
    for environment in (*own, *([Path(active).absolute()] if active else [])):
        if not (found := installer.inspected(installer.python_in(environment))):
            continue
        missing = _missing(found, local)
        # The active one may belong to anything, such as toollint itself.
        if environment in own or not missing:
            lacking = f" It lacks {', '.join(missing)}, so it may need to be brought up to date." if missing else ""
            progress(f"Using the environment {shown_path(environment)} (Python {found.version}).{lacking}")
            yield found.path
            return
    base = installer.admitted_python([python_range_in(each.metadata) for each in local])
    requirements = _needed(local, base.version, framework_extras(local[0].metadata))
    progress(f"Installing the dependencies of {local[0].name} in a temporary environment (Python {base.version}).")
    with installer.new_environment(base.path) as python:
        if requirements:
            _install(python, root, requirements, progress)
        yield python


def _own_environments(root: Path) -> list[Path]:
    workspace, _ = workspace_of(root)
    named = os.environ.get("UV_PROJECT_ENVIRONMENT")
    usual = [folder / name for folder in dict.fromkeys((root.resolve(), workspace)) for name in (".venv", "venv")]
    return [workspace / named, *usual] if named else usual


def _missing(python: installer.Interpreter, local: Sequence[LocalDistribution]) -> list[str]:
    """List what an environment lacks, or has in a version that the project does not admit."""
    admitted = python_range_in(local[0].metadata)
    unfit = [] if python.version in installer.python_range(admitted) else [f"Python {admitted}"]
    return unfit + [
        f"{each.name}{each.specifier}"
        for each in _needed(local, python.version, framework_extras(local[0].metadata))
        if (version := python.installed.get(requirement_name(each.name))) is None
        or not each.specifier.contains(version, prereleases=True)
    ]


def _needed(local: Sequence[LocalDistribution], python: str, extras: Sequence[str]) -> list[Requirement]:
    """List what the local distributions require of others, with the extras that they ask of each other."""
    by_name = {requirement_name(each.name): each for each in local}
    asked = [(requirement_name(local[0].name), frozenset(extras))]
    needed = {}
    for name, wanted in asked:  # It grows as local dependencies are found.
        for each in located(by_name[name].root, applying(requirements_in(by_name[name].metadata), wanted, python)):
            each.marker = None
            if (request := (requirement_name(each.name), frozenset(each.extras)))[0] not in by_name:
                needed[str(each)] = each
            elif request not in asked:
                asked.append(request)
    return list(needed.values())


def _install(python: Path, root: Path, requirements: list[Requirement], progress: Callable[[str], object]) -> None:
    lines = list(map(str, requirements))
    by_url = {requirement_name(each.name) for each in requirements if each.url}
    pins = [
        f"{name}=={version}"
        for name, version in read_requirements(root).locked.items()
        if name in _SHAPE_SCHEMAS - by_url
    ]
    constraints = python.parent / "locked.txt"
    constraints.write_text("\n".join(pins), encoding="utf-8")
    if pins:
        progress(f"Keeping to the lock file: {', '.join(pins)}.")
    try:
        installer.install(python, lines, ["--constraint", constraints.as_uri()] if pins else [], root)
    except installer.InstallFailed as error:
        remedy = "Bring the lock file up to date" if pins else "Correct them"
        raise InputError(
            f"the project's dependencies cannot be installed. {remedy}, "
            f"or name an environment that has them with --python. {error}"
        ) from error
