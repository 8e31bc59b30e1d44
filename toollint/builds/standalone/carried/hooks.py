"""The PEP 517 and PEP 660 hooks of an sdist whose tools were checked when it was made.

The project's own backend does the building. While the sources are unchanged, the recorded contract goes in the wheel.
After a patch, toollint-build is asked for and checks them again.
"""

from __future__ import annotations

import json
import os
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from . import archives
from .seal import FOLDER, ORIGINALS, RECORD_NAME, Seal, files_in, is_carried

_RECHECK = "TOOLLINT_RECHECK"
_MOST_CHANGES = 3


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    return _requires("wheel", config_settings)


def get_requires_for_build_sdist(config_settings: Any = None) -> list[str]:
    return _requires("sdist", config_settings)


def get_requires_for_build_editable(config_settings: Any = None) -> list[str]:
    return _requires("editable", config_settings)


def __getattr__(name: str) -> Any:
    """Offer the optional hooks only where the project's backend does, since front ends fall back without them."""
    if name.startswith("prepare_metadata_for_build_"):
        return getattr(_backend(), name)
    raise AttributeError(name)


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    changes = _changes()
    with _built("build_wheel", config_settings, metadata_directory) as built:
        _drop_carried_files(built)
        if changes := changes or list(_seal().wheel_changes(built)):
            _checker(changes)("wheel", built)
        else:
            record = _record()
            archives.extend_wheel(built, {record["path"]: record["contract"].encode()})
        return archives.deliver(built, Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    changes, root = _changes(), Path.cwd()
    own = (f"{FOLDER}/{path}" for path in files_in(root / FOLDER))
    # The backend may leave these out, or write its own versions of them.
    kept = [file for file in (*_seal().files, *ORIGINALS.values(), *own) if (root / file).is_file()]
    with _built("build_sdist", config_settings) as built:
        if changes:
            _checker(changes)("sdist", built)
        else:
            archives.extend_sdist(built, {path: (root / path).read_bytes() for path in kept})
        return archives.deliver(built, Path(sdist_directory))


def build_editable(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    # Check before building: the check makes pdm-backend empty a folder that the editable wheel may point to.
    changes = _changes()
    spares = _checker(changes)("editable", None) if changes else _editable_contract()
    with _built("build_editable", config_settings, metadata_directory) as built:
        archives.extend_wheel(built, {}, spares)
        return archives.deliver(built, Path(wheel_directory))


def _seal() -> Seal:
    return Seal.read(Path.cwd())


def _record() -> Any:
    return json.loads(Path(RECORD_NAME).read_bytes())


def _backend() -> Any:
    seal = _seal()
    folders = (str(Path(folder).resolve()) for folder in seal.backend_path)
    sys.path[:0] = [folder for folder in folders if folder not in sys.path]
    module, _, attributes = seal.backend.partition(":")
    return reduce(getattr, filter(None, attributes.split(".")), import_module(module))


def _changes() -> list[str]:
    return [f"{_RECHECK} is set"] if os.environ.get(_RECHECK) else list(_seal().tree_changes(Path.cwd()))


def _requires(kind: str, config: Any) -> list[str]:
    needed, kinds = [], [kind]
    if changes := _changes():
        sys.stderr.write(f"toollint: {_described(changes)}, so toollint-build must check the tools again.\n")
        needed, kinds = list(_seal().requires), [kind, "wheel"]  # The check may build a trial wheel.
    for each in dict.fromkeys(kinds):
        if hook := getattr(_backend(), f"get_requires_for_build_{each}", None):
            needed += hook(config)
    return list(dict.fromkeys(needed))


def _checker(changes: list[str]) -> Any:
    try:
        return import_module("toollint.builds.standalone.patched").recheck
    except ImportError:
        raise SystemExit(
            f"\nThe contract in this sdist may no longer be true: {_described(changes)}.\n"
            f"Undo the change, or build again with {_RECHECK}=1 in the environment, which asks for "
            f"{' or '.join(_seal().requires)}. Without build isolation, install that yourself.\n\n"
            "toollint stopped the build because the tools could not be checked again."
        ) from None


def _described(changes: list[str]) -> str:
    more = [f"{len(changes) - _MOST_CHANGES} more"] if changes[_MOST_CHANGES:] else []
    text = "; ".join([*changes[:_MOST_CHANGES], *more])
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


@contextmanager
def _built(hook: str, *arguments: Any) -> Iterator[Path]:
    """Build in a temporary folder, so that a refused artifact is never seen."""
    with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
        yield Path(scratch, getattr(_backend(), hook)(scratch, *arguments))


def _drop_carried_files(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        carried = list(filter(is_carried, archive.namelist()))
    if carried:
        archives.extend_wheel(wheel, {}, without=carried)


def _editable_contract() -> dict[str, bytes]:
    """Write the contract beside the sources, and return the spare copy for the install's metadata."""
    record, editable, root = _record(), _seal().editable, Path.cwd()
    document = json.loads(record["contract"])

    def with_root(path: str) -> bytes:
        scan = {**document["scan"], "editable": {**editable, "root": path}}
        return json.dumps({**document, "scan": scan}, indent=2).encode()

    if editable["home"]:
        home = root / editable["home"]
        with suppress(OSError):  # In a tree that cannot be written, the spare copy serves.
            home.write_bytes(with_root(Path(os.path.relpath(root, home.parent)).as_posix()))
    return {f"extra_metadata/toollint/{record['path']}": with_root(str(root))}
