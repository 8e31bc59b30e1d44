"""Add to a finished sdist what lets it install without toollint-build."""

import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib import resources
from pathlib import Path

from toollint.builds import gate, sdist
from toollint.builds.backends.wrapped_files import trial_shipment
from toollint.builds.pipeline import judge
from toollint.builds.shipment import Shipment
from toollint.builds.standalone import carried, rewriting
from toollint.builds.standalone.carried import archives, seal
from toollint.builds.standalone.sealing import Trial, seal_of
from toollint.core.errors import InputError
from toollint.core.pyproject import SDIST_BACKEND
from toollint.core.workspace import inherited_settings
from toollint.output.text import printable


def check_archive(archive: Path, shipment: Shipment) -> None:
    """Check the project, and complete in place the sdist that a backend made of it without a hook."""
    record = gate.for_sdist(shipment)
    files = {path: file.read_bytes() for path, file in sdist.carried_files(shipment.root).items()}
    complete_archive(archive, shipment, files | ({record.path: record.data} if record else {}))


def complete_archive(
    archive: Path, shipment: Shipment, files: Mapping[str, bytes], show: gate.Show = gate.to_stderr
) -> None:
    """Add `files` to an sdist in place, and what lets it stand alone."""
    with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
        with tarfile.open(archive) as opened:
            vars(opened)["extraction_filter"] = lambda member, _: member  # The backend has just made it.
            opened.extractall(scratch)
        (folder,) = Path(scratch).resolve().iterdir()
        _write(folder, files)
        archives.extend_sdist(archive, {**files, **_additions(shipment, folder, show)})


def complete_folder(folder: Path, shipment: Shipment) -> None:
    """Add what lets an sdist stand alone to the folder that is about to be packed."""
    with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
        copy = shutil.copytree(folder, Path(scratch, folder.name).resolve())
        _write(folder, _additions(shipment, copy, gate.to_stderr))


def _additions(shipment: Shipment, folder: Path, show: gate.Show) -> dict[str, bytes]:
    """Return the files to add, having built in `folder`. There are none if the sdist needs toollint-build after all."""
    try:
        return _sealed(shipment, folder, show)
    except InputError as error:
        if (shipment.root / seal.SEAL_NAME).is_file():
            raise  # Its settings already name the carried backend.
        reason = "\n".join(map(printable, str(error).splitlines()))
        show(f"toollint: whoever installs this sdist will need toollint-build. The cause:\n{reason}")
        return {}


def _sealed(shipment: Shipment, folder: Path, show: gate.Show) -> dict[str, bytes]:
    files, requires = rewriting.rewritten_settings(shipment.root, folder)
    package = f"{seal.FOLDER}/{SDIST_BACKEND.partition('.')[0]}"
    modules = sorted((each for each in resources.files(carried).iterdir() if each.name.endswith(".py")), key=str)
    files |= {f"{package}/{module.name}": module.read_bytes() for module in modules}
    _write(folder, files)

    # Only a wheel that is built from the sdist shows what an installer will get: it may lose or generate modules.
    times = _times(folder)
    held = {path: seal.digest((folder / path).read_bytes()) for path in times if not path.startswith(seal.FOLDER)}
    backend = rewriting.own_backend(shipment.root)
    with trial_shipment(folder, backend.name, backend_path=backend.path, blocked=["toollint"], like=shipment) as built:
        written = {path for path, time in _times(folder).items() if times.get(path) != time}
        verdict = judge(built)
        if verdict.contract is None or verdict.path is None:
            errors = "".join(f"\n  {error.message}" for error in verdict.report.errors)
            raise InputError(f"The wheel that is built from the sdist fails its checks:{errors}")
        if lost := sorted({each.path for each in shipment.modules} - built.all_files.keys()):
            show(f"toollint: a wheel that is built from this sdist will lack {printable(', '.join(lost))}.")
        sealed = seal_of(Trial(built, verdict, held, written), requires)
        # A version module may differ with every build, and the sdist must not.
        inputs = {path: each for path, each in sdist.input_hashes(built).items() if path not in sealed.version_modules}
    inherited = inherited_settings(shipment.root)
    record = sdist.Record(verdict.path, verdict.contract.decode(), inputs, inherited).dumps().encode()
    sealed = replace(sealed, files={**sealed.files, sdist.RECORD_NAME: seal.digest(record)})
    return {**files, sdist.RECORD_NAME: record, seal.SEAL_NAME: json.dumps(asdict(sealed), indent=1).encode()}


def _times(folder: Path) -> dict[str, int]:
    return {path: (folder / path).stat().st_mtime_ns for path in seal.files_in(folder) if os.path.isfile(folder / path)}  # noqa: PTH113 (it never raises)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        gate.Addition(path, data).write_under(folder)
