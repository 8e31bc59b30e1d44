"""The record that an sdist carries, so that a later rule cannot make an old release uninstallable."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from toollint.builds.shipment import Shipment
from toollint.builds.standalone.carried.seal import RECORD_NAME as RECORD_NAME
from toollint.builds.standalone.carried.seal import digest, is_version_module
from toollint.core.config import baseline_file
from toollint.core.pyproject import read_pyproject, table
from toollint.runtime import ContractError
from toollint.runtime.contract import stored
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME
from toollint.sources.python.requirements import read_requirements
from toollint.sources.python.tools_folder import published_files, tools_folder_files

_SETTINGS = "pyproject.toml"
_REQUIREMENTS = "requirements"


@dataclass(frozen=True)
class Record:
    """A contract that passed its checks, and hashes of what it was made from."""

    path: str
    """Where the contract goes in the wheel."""
    contract: str
    inputs: dict[str, str]
    inherited: dict[str, Any] = field(default_factory=dict)
    """The settings from the workspace's root, which a patched sdist is checked with."""

    def dumps(self) -> str:
        record = {"record": 1, "path": self.path, "inputs": self.inputs, "contract": self.contract}
        return stored.dumps(record | ({"inherited": self.inherited} if self.inherited else {}))

    def has_settings_of(self, inputs: dict[str, str]) -> bool:
        """Tell whether all that the contract records beside its tools is unchanged."""
        return all(self.inputs.get(name) == inputs.get(name) for name in (_SETTINGS, _REQUIREMENTS, CAPTURE_NAME))


def carried_files(root: Path) -> dict[str, Path]:
    """Return the check's input files that a backend would leave out of an sdist, keyed by their paths in it."""
    files = published_files(root)
    settings = table(read_pyproject(root), "tool", "toollint")
    baseline, contract = settings.get("baseline"), settings.get("compatible-with")
    for file in (
        baseline_file(root, baseline if isinstance(baseline, str) else None),
        root / CAPTURE_NAME,
        root / contract if isinstance(contract, str) else None,
    ):
        if file and file.is_file() and file.is_relative_to(root) and ".." not in file.relative_to(root).parts:
            files.append(file)
    return {file.relative_to(root).as_posix(): file for file in files}


def input_hashes(shipment: Shipment, recorded: Collection[str] = ()) -> dict[str, str]:
    """Hash the shipped modules, `tools/*.json`, the capture, the baseline, the settings and the requirements.

    Lock files are not inputs here: many sdists leave them out, and the contract records the versions that it assumed.
    """
    pyproject = read_pyproject(shipment.root)
    project = table(pyproject, "project")
    settings = [table(pyproject, "tool", "toollint"), project.get("dependencies"), project.get("optional-dependencies")]
    in_folder = {f"tools/{file.name}": file for file in tools_folder_files(shipment.root)}
    contents = {
        # The record of an earlier release may cover a file that is no longer read as a definition.
        **{path: file.read_bytes() for path, file in in_folder.items() if path in recorded},
        _SETTINGS: json.dumps(settings, sort_keys=True, default=str).encode(),
        **{path: file.read_bytes() for path, file in carried_files(shipment.root).items()},
        **{module.path: module.read() for module in shipment.modules},
    }
    if not recorded or _REQUIREMENTS in recorded:  # The records of release 0.2.0 lack this.
        found = read_requirements(shipment.root)
        contents[_REQUIREMENTS] = json.dumps([sorted(found.declared), found.python, found.scripts]).encode()
    return {name: digest(data) for name, data in contents.items()}


def differs_in_version_modules_only(shipment: Shipment, record: Record, inputs: dict[str, str]) -> bool:
    """Tell whether the only changes are to modules that the build has written the sdist's own version into."""
    from toollint.builds.capture.declared import sdist_metadata
    from toollint.builds.capture.versions import version_files

    changed = {path for path in {*inputs, *record.inputs} if inputs.get(path) != record.inputs.get(path)}
    declared = [file.location.as_posix() for file in version_files(shipment.root)]
    version = sdist_metadata(shipment.root).get("Version", "")
    regenerated = {
        module.path
        for module in shipment.modules
        if any(each.endswith(f"/{module.path}") for each in declared) and is_version_module(module.read(), [version])
    }
    return bool(changed) and changed <= regenerated


def read_record(shipment: Shipment) -> Record | None:
    """Return the record of an unpacked sdist. Without a sound one, the sources are simply checked again."""
    if not (shipment.root / "PKG-INFO").is_file():
        return None
    try:
        match json.loads((shipment.root / RECORD_NAME).read_bytes()):
            case {"record": 1, "path": str(path), "contract": str(contract), "inputs": dict(inputs)}:
                stored.loads(contract, RECORD_NAME)
                return Record(path, contract, inputs) if _is_contract_path(path) else None
    except (OSError, ValueError, RecursionError, ContractError):
        pass
    return None


def _is_contract_path(path: str) -> bool:
    *folders, name = PurePosixPath(path).parts or [""]
    return all(map(str.isidentifier, folders)) and name.endswith(stored.FILE_NAME) and not {"\\", ":"} & set(name)
