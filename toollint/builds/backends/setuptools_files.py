"""Ask setuptools what it ships."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from toollint.builds.shipment import Metadata, Shipment, ShippedFile
from toollint.core.backports import python_command
from toollint.core.errors import InputError


class MissingBuildRequirement(InputError):
    """The project's build script needs a package that is not installed here."""


def project_root(distribution: Any) -> Path:
    return Path(distribution.src_root or Path.cwd()).resolve()


def shipment(distribution: Any, files: list[ShippedFile], unseen_steps: Iterable[str] = ()) -> Shipment:
    return Shipment(project_root(distribution), files, unseen_steps, lambda: version_of(distribution))


def version_of(distribution: Any) -> str | None:
    """Return None where `get_version` would make up 0.0.0, as it does when the version's plugin is not installed."""
    return str(distribution.get_version()) if distribution.metadata.version else None


def source_files(distribution: Any) -> list[ShippedFile]:
    """List what `build_py` copies: modules, and data files, which can be modules too."""
    if not distribution.has_pure_modules():
        return []
    build_py = distribution.get_command_obj("build_py")
    build_py.ensure_finalized()
    outputs = {
        Path(build_py.get_module_outfile(build_py.build_lib, package.split("."), module)): Path(source)
        for package, module, source in build_py.find_all_modules()
    }
    for _, source_folder, output_folder, names in build_py.data_files or ():
        outputs.update({Path(output_folder, name): Path(source_folder, name) for name in names})
    return [
        ShippedFile(Path(os.path.relpath(output, build_py.build_lib)).as_posix(), source.absolute())
        for output, source in outputs.items()
    ]


def built_files(distribution: Any, folder: Path | None = None) -> list[ShippedFile]:
    """List a folder, by default the build folder, all of which goes into the wheel."""
    origins = {file.path: file.location for file in source_files(distribution)}
    folder = folder or build_folder(distribution)
    paths = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if not file.is_dir()}
    return [ShippedFile(path, file, origins.get(path)) for path, file in paths.items()]


def build_folder(distribution: Any) -> Path:
    return Path(distribution.get_command_obj("build").build_lib).absolute()


def custom_steps(distribution: Any) -> list[str]:
    """Name the build steps that are not setuptools' own, and so may generate modules."""
    build = distribution.get_command_obj("build")
    build.ensure_finalized()

    def is_custom(name: str) -> bool:
        modules = {base.__module__.partition(".")[0] for base in distribution.get_command_class(name).__mro__}
        return not modules <= {"abc", "builtins", "distutils", "setuptools", "setuptools_toollint", "typing"}

    names = [name for name in ("build", *build.get_sub_commands()) if is_custom(name)]
    return [f"the setuptools command '{name}'" for name in names]


def leftovers(files: Iterable[ShippedFile], started: float) -> list[ShippedFile]:
    """Return the modules that were in the build folder before the build, and are no copies of the sources.

    setuptools never prunes that folder, and trusts file times. Nothing tells a deleted or outdated module from one
    that `setup.py` wrote on purpose.
    """
    return [
        file
        for file in files
        if file.path.endswith(".py")
        and file.location.lstat().st_ctime < started
        and (file.origin is None or file.origin.read_bytes() != file.location.read_bytes())
    ]


def is_installed() -> bool:
    """An older setuptools, which `venv` puts in before Python 3.12, refuses settings that a build's would take."""
    from importlib.metadata import distributions

    from packaging.version import Version

    found = next(iter(distributions(name="setuptools")), None)
    return found is not None and Version(found.version) >= Version("66.1")


@contextmanager
def predicted_shipment(root: Path) -> Iterator[Shipment]:
    """List the wheel's files when no wheel is being built. This runs `setup.py`, in a process of its own."""
    if not is_installed():
        raise MissingBuildRequirement("setuptools 66.1 or later is not installed here")
    with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
        probe = subprocess.run(
            [*python_command("toollint.builds.backends.setuptools_probe"), scratch],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        answer = Path(scratch, "answer.json")
        reply: dict[str, Any]
        reply = json.loads(answer.read_bytes()) if answer.is_file() else {"error": probe.stderr.strip()}
        if "missing" in reply:
            raise MissingBuildRequirement(f"setuptools needs '{reply['missing']}', which is not installed here")
        if "error" in reply:
            raise InputError(f"setuptools cannot list the wheel's files: {reply['error']}")
        files = [ShippedFile(path, Path(file), origin and Path(origin)) for path, file, origin in reply["files"]]
        yield Shipment(root, files, reply["unseen_steps"], lambda: reply["version"], Metadata(*reply["metadata"]))
