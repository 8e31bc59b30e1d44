"""Point an sdist's copy of the build settings at the backend that it carries."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from toollint.builds.backends import wrapped
from toollint.builds.standalone.carried.seal import FOLDER, ORIGINALS, SEAL_NAME, Seal
from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.pyproject import SDIST_BACKEND, build_requires, read_pyproject, requirement_name, strings, table

_DISTRIBUTION = "toollint-build"


@dataclass(frozen=True)
class OwnBackend:
    """The backend that builds the project, apart from our checks."""

    name: str
    path: list[str]


def own_backend(root: Path) -> OwnBackend:
    pyproject = read_pyproject(root)
    system = table(pyproject, "build-system")
    name = wrapped.wrapped_backend(pyproject) if wrapped.is_wrapper(pyproject) else system.get("build-backend")
    return OwnBackend(str(name or "setuptools.build_meta:__legacy__"), strings(system.get("backend-path")))


def rewritten_settings(root: Path, folder: Path) -> tuple[dict[str, bytes], list[str]]:
    """Return the settings files for the sdist of `root` that is unpacked in `folder`, and how to get toollint-build.

    The edits start from the sdist's copies, which a backend may have changed, as pdm-backend does to fix the version.
    """
    pyproject, backend = read_pyproject(root), own_backend(root)
    if "build-system" not in pyproject or not (folder / "pyproject.toml").is_file():
        raise InputError("The sdist has no pyproject.toml with a [build-system].")
    documents = {name: tomlkit.parse(read_text(folder / name)) for name in ORIGINALS if (folder / name).is_file()}
    ours = [line for line in build_requires(pyproject) if requirement_name(line) == _DISTRIBUTION]
    for name, document in documents.items():
        ours += _remove_hatch_hook(document, ("tool", "hatch") if name == "pyproject.toml" else ())
    if (root / SEAL_NAME).is_file():  # The sdist is made from an unpacked one.
        ours = Seal.read(root).requires

    system: Any = documents["pyproject.toml"]["build-system"]
    requires = [str(line) for line in system.get("requires", ()) if requirement_name(line) != _DISTRIBUTION]
    top = backend.name.partition(".")[0]
    if top in ("hatchling", "setuptools") and top not in map(requirement_name, requires):
        requires.append(top)  # It came with toollint-build.
    system.update({"requires": requires, "build-backend": SDIST_BACKEND, "backend-path": [FOLDER, *backend.path]})

    files = {}
    for name, document in documents.items():
        if (root / ORIGINALS[name]).is_file():
            files[ORIGINALS[name]] = (root / ORIGINALS[name]).read_bytes()
        if (text := document.as_string()) != read_text(folder / name):
            files[name] = text.encode()
            files.setdefault(ORIGINALS[name], (root / name).read_bytes())
    return files, ours or [_DISTRIBUTION]


def _remove_hatch_hook(document: Any, prefix: tuple[str, ...]) -> list[str]:
    """Remove the hook from every target, and return the requirements on toollint-build that its tables held."""
    build = table(document.unwrap(), *prefix, "build")
    ours = []
    for keys in (("hooks",), *(("targets", target, "hooks") for target in table(build, "targets"))):
        with suppress(KeyError):
            lines = strings(table(table(build, *keys)["toollint"]).get("dependencies"))
            ours += [line for line in lines if requirement_name(line) == _DISTRIBUTION]
            hooks = document
            for key in (*prefix, "build", *keys):
                hooks = hooks[key]
            del hooks["toollint"]
    return ours
