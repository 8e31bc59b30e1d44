"""`build-backend = "toollint.backend"`: the hooks' checks and contract for uv_build, flit, poetry-core and pdm-backend.

The backend that `[build-system] requires` names builds into a temporary folder, so only a checked artifact comes out.
"""

import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from toollint.builds.backends import wrapped
from toollint.builds.shipment import Shipment
from toollint.builds.standalone.carried import archives
from toollint.core.errors import InputError
from toollint.core.pyproject import read_pyproject

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]

_Config = dict[str, Any] | None


def get_requires_for_build_wheel(config_settings: _Config = None) -> list[str]:
    return list(_backend().get_requires_for_build_wheel(config_settings))


def get_requires_for_build_sdist(config_settings: _Config = None) -> list[str]:
    return _with_wheel_needs(_backend().get_requires_for_build_sdist(config_settings), config_settings)


def get_requires_for_build_editable(config_settings: _Config = None) -> list[str]:
    return _with_wheel_needs(_backend().get_requires_for_build_editable(config_settings), config_settings)


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: _Config = None) -> str:
    return str(_backend().prepare_metadata_for_build_wheel(metadata_directory, config_settings))


def prepare_metadata_for_build_editable(metadata_directory: str, config_settings: _Config = None) -> str:
    return str(_backend().prepare_metadata_for_build_editable(metadata_directory, config_settings))


def build_wheel(wheel_directory: str, config_settings: _Config = None, metadata_directory: str | None = None) -> str:
    from toollint.builds import gate
    from toollint.builds.backends import wrapped_files

    with _staged("build_wheel", wheel_directory, config_settings, metadata_directory) as built:
        with wrapped_files.wheel_shipment(Path.cwd(), built) as shipment:
            contract = gate.for_wheel(shipment)
        archives.extend_wheel(built, {contract.path: contract.data})
    return built.name


def build_sdist(sdist_directory: str, config_settings: _Config = None) -> str:
    from toollint.builds.standalone.packing import check_archive

    with _staged("build_sdist", sdist_directory, config_settings) as built, _trial(config_settings) as shipment:
        check_archive(built, shipment)
    return built.name


def build_editable(wheel_directory: str, config_settings: _Config = None, metadata_directory: str | None = None) -> str:
    from toollint.builds import gate

    # Check before building: the trial build makes pdm-backend empty a folder that the editable wheel may point to.
    with gate.failing_closed(), _trial(config_settings) as shipment:
        copies = gate.for_editable(shipment)
    with _staged("build_editable", wheel_directory, config_settings, metadata_directory) as built:
        archives.extend_wheel(built, {}, copies.metadata() if copies else {})
    return built.name


def _backend() -> Any:
    try:
        name = wrapped.wrapped_backend(read_pyproject(Path.cwd()))
        if not wrapped.is_installed(name):
            raise InputError(f"{name} is not installed. Without isolation, install build-system.requires first.")
    except InputError:
        from toollint.builds import gate

        with gate.failing_closed():
            raise
    return import_module(name)


def _trial(config: _Config) -> AbstractContextManager[Shipment]:
    from toollint.builds.backends import wrapped_files

    return wrapped_files.trial_shipment(Path.cwd(), _backend().__name__, config)


def _with_wheel_needs(own: list[str], config: _Config) -> list[str]:
    """Add the wheel build's requirements, since every build makes a trial wheel to learn which files ship."""
    return list(dict.fromkeys([*own, *get_requires_for_build_wheel(config)]))


@contextmanager
def _staged(hook: str, out: str, *arguments: object) -> Iterator[Path]:
    """Build in a temporary folder. Yield the artifact to be checked and completed, and then move it to `out`."""
    from toollint.builds import gate

    with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
        built = Path(scratch, getattr(_backend(), hook)(scratch, *arguments))
        with gate.failing_closed():
            yield built
            archives.deliver(built, Path(out))
