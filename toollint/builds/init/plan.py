"""Work out what `toollint init` has to change, without writing anything."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet

from toollint.builds.backends import setuptools_layout
from toollint.builds.backends.layout import guessed_shipment
from toollint.builds.backends.wrapped import WRAPPED, WRAPPER, distribution_of, wrapped_backend
from toollint.builds.init import origin
from toollint.builds.init.conflicts import conflict_warnings
from toollint.builds.init.editable_installs import add_cache_keys, contract_location, gitignore_with
from toollint.builds.init.next_step import next_step
from toollint.builds.init.python_range import python_warning
from toollint.builds.init.toml_file import TomlFile
from toollint.builds.notes import dependency_notes
from toollint.builds.pipeline import judge
from toollint.builds.shipment import Shipment
from toollint.core.errors import InputError
from toollint.core.files import shown_path, strip_bom
from toollint.core.pyproject import read_pyproject, requirement_name
from toollint.core.workspace import workspace_of
from toollint.sources.python.requirements import read_requirements

_HATCH = "hatchling.build"
_SETUPTOOLS = "setuptools.build_meta"
# What front ends use when no backend is named. Unlike the other, it lets setup.py import from its own folder.
_SETUPTOOLS_DEFAULT = "setuptools.build_meta:__legacy__"
_REQUIRES = ("build-system", "requires")


@dataclass
class InitPlan:
    """The files to write, and what to tell the user."""

    files: dict[Path, bytes] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    next_step: str = ""


def plan_init(root: Path, url: str | None = None) -> InitPlan:
    """Plan to turn the hook on, installing it from `url`, else from where this copy came."""
    plan = InitPlan()
    pyproject = TomlFile(root / "pyproject.toml")
    backend = _backend(pyproject)
    requirement = _require(pyproject, backend, url, plan)
    if backend in (WRAPPER, *WRAPPED.values()):
        _wrap(pyproject, backend, plan)
    hook_file, table = _hook_table(pyproject, backend)
    if not hook_file.has_table(*table):
        hook_file.add_table(table)
        plan.changes.append(f"{hook_file.path}: added [{'.'.join(table)}]")
    # Guess the modules from the folder layout, since asking setuptools would run setup.py.
    shipment = guessed_shipment(root.resolve(), read_pyproject(root))
    _prepare_for_builds(root, shipment, pyproject, plan)
    for file in dict.fromkeys([pyproject, hook_file]):
        if strip_bom(file.original) != file.original:
            plan.changes.append(f"{file.path}: removed the byte-order mark, which build tools refuse")
        if file.to_bytes() != file.original:
            plan.files[file.path] = file.to_bytes()
    needed = SpecifierSet(origin.installed().metadata["Requires-Python"])
    plan.warnings = list(filter(None, [origin.reach_warning(requirement), python_warning(pyproject, needed)]))
    plan.warnings += conflict_warnings(_build_requirements(pyproject), origin.installed().requires or ())
    plan.notes = dependency_notes(shipment.modules, read_requirements(root), root, requirement.url)
    return plan


def _prepare_for_builds(root: Path, shipment: Shipment, pyproject: TomlFile, plan: InitPlan) -> None:
    """Check the tools, to learn where the contract goes and what the project needs next."""
    try:
        verdict = judge(shipment)
    except InputError as error:
        plan.next_step = f"Next: mend this, and run `toollint init` again. {error}"
        return
    plan.next_step = next_step(verdict.report, root)
    contract = contract_location(shipment, verdict.path) if verdict.path else None
    if contract and (ignored := gitignore_with(shipment.root, contract)):
        file, line, plan.files[file] = ignored
        plan.changes.append(f"{shown_path(file)}: added {line}, which editable installs write")
    if shipment.modules and add_cache_keys(pyproject, shipment):
        plan.changes.append(f"{pyproject.path}: set tool.uv.cache-keys, so that uv keeps an editable contract current")


def _backend(pyproject: TomlFile) -> str:
    root = pyproject.path.parent
    backend = pyproject.get("build-system", "build-backend")
    if backend is None:
        if (root / "setup.py").is_file():
            return _SETUPTOOLS_DEFAULT
        if not (root / "setup.cfg").is_file() and not pyproject.has_table("tool", "setuptools"):
            _refuse_what_is_no_package(pyproject)
        if pyproject.has_table("project") or (root / "setup.cfg").is_file():
            return _SETUPTOOLS
        raise InputError(
            f"{root.resolve()}: no setup.py, setup.cfg or pyproject.toml with a [project] table. "
            "Run this in the folder from which you build your package."
        )
    if backend not in (_HATCH, _SETUPTOOLS, _SETUPTOOLS_DEFAULT, WRAPPER, *WRAPPED.values()):
        raise InputError(
            f"{pyproject.path}: there is no hook for build-backend {backend!r}, only for "
            f"{', '.join([_HATCH, _SETUPTOOLS, *WRAPPED.values()])}. "
            "Switch to one of those, or run `toollint check` before you build."
        )
    return str(backend)


def _refuse_what_is_no_package(pyproject: TomlFile) -> None:
    """Once a project has a backend, uv builds it on every sync, which fails if there is no package to find."""
    root = pyproject.path.parent
    if pyproject.has_table("tool", "uv", "workspace") and not pyproject.get("tool", "uv", "package"):
        members = [each for each in workspace_of(root)[1] if each != root.resolve()]
        commands = [
            f"\n  toollint init {shlex.quote(shown_path(each))}"
            for each in members
            if (each / "pyproject.toml").is_file()
        ]
        raise InputError(
            f"{pyproject.path}: this is the root of a uv workspace, and builds no package itself. "
            f"Set up each member that has tools{':' if commands else '.'}{''.join(commands)}"
        )
    remedy = "Add a [build-system] that ships your package, or use `toollint check`, which needs no build."
    if pyproject.get("tool", "uv", "package") is False or pyproject.get("tool", "poetry", "package-mode") is False:
        raise InputError(f"{pyproject.path}: the project says that it is no package. {remedy}")
    is_flat = pyproject.has_table("project") and not (root / "src").is_dir()
    if is_flat and len(found := setuptools_layout.flat_layout(root)) > 1:
        names = ", ".join(found)
        raise InputError(f"{pyproject.path}: no backend is named, and setuptools cannot choose among {names}. {remedy}")


def _wrap(pyproject: TomlFile, backend: str, plan: InitPlan) -> None:
    """Set `build-backend` to our wrapper, and keep the project's backend in `requires`, where the wrapper looks."""
    if backend != WRAPPER:
        name = distribution_of(backend)
        if name not in [requirement_name(each.name) for each in _build_requirements(pyproject)]:
            pyproject.set_item(_REQUIRES, None, name)
            plan.changes.append(f'{pyproject.path}: added "{name}" in build-system.requires')
        pyproject.set_item(["build-system"], "build-backend", WRAPPER)
        plan.changes.append(f'{pyproject.path}: set build-backend to "{WRAPPER}", which wraps {name}')
    wrapped_backend({"build-system": pyproject.get("build-system")})  # Raises unless exactly one is named.


def _require(pyproject: TomlFile, backend: str, url: str | None, plan: InitPlan) -> Requirement:
    """Add toollint-build to `build-system.requires`, and return that requirement."""
    if not pyproject.has_table("build-system"):
        pyproject.add_table(["build-system"], {"requires": ["setuptools>=64"], "build-backend": backend})
        plan.changes.append(f"{pyproject.path}: added [build-system] for setuptools")
    present = _build_requirements(pyproject)
    names = [requirement_name(requirement.name) for requirement in present]
    if "toollint" in names and origin.DISTRIBUTION in names:
        raise InputError(
            f"{pyproject.path}: build-system.requires has both toollint and {origin.DISTRIBUTION}, "
            "which overwrite each other's files. Remove toollint."
        )
    # The unrelated `toollint` on PyPI has no hook, and cannot be installed beside us.
    index = next((index for index, name in enumerate(names) if name in (origin.DISTRIBUTION, "toollint")), None)
    ours = present[index] if index is not None and names[index] == origin.DISTRIBUTION else None
    wanted = _choose(ours, url)
    if wanted != ours:
        spelled = re.sub(r"^([^@\s]+)@ ", r"\1 @ ", str(wanted))  # Before version 26, packaging leaves this space out.
        pyproject.set_item(_REQUIRES, index, spelled)
        action = "added" if index is None else f'replaced "{present[index]}" with'
        plan.changes.append(f'{pyproject.path}: {action} "{spelled}" in build-system.requires')
    return wanted


def _choose(present: Requirement | None, url: str | None) -> Requirement:
    """Prefer the URL asked for, then the project's own, then the one that we were installed from."""
    if url is None and present and present.url:
        return present
    url = url or origin.installed_url(origin.installed())
    if url is None:
        return present or Requirement(f"{origin.DISTRIBUTION}>={origin.installed().version}")
    wanted = origin.requirement_on(url)
    if present:
        wanted.extras, wanted.marker = present.extras, present.marker
    return wanted


def _build_requirements(pyproject: TomlFile) -> list[Requirement]:
    requires = pyproject.get(*_REQUIRES)
    if not isinstance(requires, list) or not all(isinstance(line, str) for line in requires):
        raise InputError(f'{pyproject.path}: build-system.requires must be a list of strings, such as ["hatchling"].')
    try:
        return [Requirement(line) for line in requires]
    except InvalidRequirement as error:
        raise InputError(f"{pyproject.path}: correct this entry of build-system.requires: {error}") from None


def _hook_table(pyproject: TomlFile, backend: str) -> tuple[TomlFile, tuple[str, ...]]:
    """Return the file and the table that turn the hook on."""
    if backend != _HATCH:
        return pyproject, ("tool", "toollint")
    hatch = TomlFile(pyproject.path.with_name("hatch.toml"))
    # A `build` table there makes hatchling ignore all of [tool.hatch.build].
    if hatch.has_table("build"):
        return hatch, ("build", "hooks", "toollint")
    return pyproject, ("tool", "hatch", "build", "hooks", "toollint")
