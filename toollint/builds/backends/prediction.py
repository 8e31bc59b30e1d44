"""Find out what a project's wheel would hold, without building it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from toollint.builds.backends import setuptools_files, setuptools_layout, wrapped, wrapped_files
from toollint.builds.backends.layout import guessed_shipment
from toollint.builds.shipment import Shipment
from toollint.core.errors import InputError
from toollint.core.pyproject import build_requires, read_pyproject, table


def backend_of(root: Path, pyproject: dict[str, Any]) -> str | None:
    """Return the top-level module of the project's build backend, or None for a folder that is no project."""
    system = table(pyproject, "build-system")
    backend = str(system.get("build-backend", "")).partition(":")[0].partition(".")[0]
    if "backend-path" in system:  # A backend kept in the project, which nearly always extends a published one.
        required = [line.lower() for line in build_requires(pyproject)]
        extended = (name for name in ("hatchling", "setuptools") if any(line.startswith(name) for line in required))
        return next(extended, backend)
    has_setup_file = (root / "setup.py").is_file() or (root / "setup.cfg").is_file()
    return backend or ("setuptools" if has_setup_file or "project" in pyproject else None)


@contextmanager
def predicted_shipment(root: Path) -> Iterator[tuple[Shipment, list[str]]]:
    """Give the files of the project's wheel, and notes on anything that makes the list less than exact."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. Name the folder that holds pyproject.toml.")
    pyproject = read_pyproject(root)
    backend = backend_of(root, pyproject)
    notes = []
    with ExitStack() as stack:
        if backend == "hatchling":
            from toollint.builds.backends import hatch_files

            shipment = hatch_files.predicted_shipment(root)
        elif backend == "setuptools":
            try:
                shipment = stack.enter_context(setuptools_files.predicted_shipment(root))
            except setuptools_files.MissingBuildRequirement as error:
                shipment = guessed_shipment(root, pyproject, setuptools_layout.declared_files(root, pyproject))
                notes.append(f"{error}, so the files were chosen by the folder layout. Install it to be exact.")
        elif wrapped.is_wrapper(pyproject):
            if wrapped.is_installed(inner := wrapped.wrapped_backend(pyproject)):
                shipment = stack.enter_context(wrapped_files.trial_shipment(root, inner))
            else:
                shipment = guessed_shipment(root, pyproject)
                name = wrapped.distribution_of(inner)
                notes.append(f"{name} is not installed, so the folder layout chose the files. Install it to be exact.")
        else:
            shipment = guessed_shipment(root, pyproject)
        if shipment.unseen_steps:
            steps = " and ".join(shipment.unseen_steps)
            notes.append(f"Only a build runs {steps}, so modules generated there may be missing from this check.")
        yield shipment, notes
