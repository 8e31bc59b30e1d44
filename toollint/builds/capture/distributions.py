"""Describe a project and its path dependencies as if they were installed, without building or changing them."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from email.parser import HeaderParser
from pathlib import Path

from toollint.builds.backends.prediction import backend_of, predicted_shipment
from toollint.builds.capture.declared import declared_metadata
from toollint.builds.capture.dependencies import local_path, located, requirements_in
from toollint.builds.capture.versions import generated_modules, version_files, version_of
from toollint.builds.shipment import ShippedFile
from toollint.core.pyproject import read_pyproject
from toollint.sources.live.witness import LocalDistribution

_COMPILING_BACKENDS = ("maturin", "mesonpy", "scikit_build_core")


@contextmanager
def local_distributions(root: Path) -> Iterator[list[LocalDistribution]]:
    """Give the project, then every project in a folder that it depends on, directly or not."""
    with ExitStack() as stack:
        folders, found = [root.resolve()], []
        for folder in folders:  # It grows as dependencies are found.
            found.append(_describe(folder, stack))
            folders += [each for each in dependency_folders(found[-1]) if each not in folders]
        yield found


def dependency_folders(distribution: LocalDistribution) -> list[Path]:
    """List the direct dependencies that can run from their folders. One that is compiled has to be installed."""
    paths = map(local_path, located(distribution.root, requirements_in(distribution.metadata)))
    folders = dict.fromkeys(path for path in paths if path and path.is_dir())
    return [each for each in folders if backend_of(each, read_pyproject(each)) not in (None, *_COMPILING_BACKENDS)]


def _describe(root: Path, stack: ExitStack) -> LocalDistribution:
    with _leaving_no_trace(root):
        shipment, _ = stack.enter_context(predicted_shipment(root))
        version, is_exact = version_of(shipment)
        metadata = shipment.metadata or declared_metadata(root, read_pyproject(root), version)
    text = re.sub(r"(?m)^Version: .*", f"Version: {version}", metadata.text, count=1)
    return LocalDistribution(
        name=str(HeaderParser().parsestr(text)["Name"]),
        version=version,
        root=root,
        files={path: source for path, file in shipment.all_files.items() if (source := _source(file)).is_file()},
        metadata=text,
        entry_points=metadata.entry_points,
        generated=generated_modules(shipment, version),
        is_version_exact=is_exact,
    )


def _source(file: ShippedFile) -> Path:
    """Prefer the author's file to a build's copy of it, so that what a run uses can be traced to the project."""
    origin = file.origin
    is_copy = origin and origin.is_absolute() and origin.is_file() and origin.read_bytes() == file.location.read_bytes()
    return origin if origin and is_copy else file.location


@contextmanager
def _leaving_no_trace(root: Path) -> Iterator[None]:
    """An installed version plugin writes its file whenever it is asked, and a hook's import would leave bytecode."""

    def content(path: Path) -> bytes | None:
        return path.read_bytes() if path.is_file() else None

    before = {file.location: content(file.location) for file in version_files(root)} if root.is_dir() else {}
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_none
        for path, data in before.items():
            if content(path) != data:
                path.unlink() if data is None else path.write_bytes(data)
