"""Record what a run depended on, and tell how one such input has changed since."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from toollint.core.backports import tomllib
from toollint.core.config import Profile
from toollint.core.files import encode, strip_bom
from toollint.core.pyproject import read_pyproject, table
from toollint.runtime.contract.outline import Outline
from toollint.sources.live.witness import Trace
from toollint.sources.python.capture.stored import Input, InputKind, digest
from toollint.sources.python.capture.trees import FolderTree, Tree, exists, is_litter

_ENTRY_POINT = re.compile(rb"([\w.-]+)\s*=\s*([\w.]+:[\w.]+)")


def take(
    trace: Trace,
    root: Path,
    wheel_path: Callable[[Path], str | None],
    generated: Collection[str],
    hidden_version: str | None,
) -> dict[str, Input]:
    """Return the inputs of a traced run, by their paths from `root`. `hidden_version` may change freely."""
    tree = FolderTree(root, generated)
    inputs: dict[str, Input] = {}
    for file in {*trace.entered, *trace.read, *trace.listed, *trace.probed, *_absent_inits(trace, wheel_path)}:
        path = Path(os.path.relpath(file, root)).as_posix()
        if is_litter(path) or path in generated or path.removesuffix(".py") + ".py" in generated:
            continue
        data = tree.read(path)
        if data is None and file.is_file():
            continue  # The contract.
        if data is not None and _is_version_file(file, data, hidden_version):
            found = Input(InputKind.PRESENT)
        elif data is not None and file in trace.read:
            found = Input(InputKind.DATA, _data_digest(path, data))
        elif data is not None and file in trace.entered:
            found = _module(data, trace.entered[file], hidden_version)
        elif file in trace.listed and (entries := tree.entries(path)):
            found = Input(InputKind.FOLDER, names=tuple(entries))
        else:
            found = Input(InputKind.PRESENT if exists(tree, path) else InputKind.MISSING)
        if found.kind is InputKind.MISSING and file.suffix == ".pkg":
            continue  # Other distributions' namespace packages look for these all along the import path.
        inputs[path] = replace(found, wheel=wheel_path(file))
    # A folder above another input says nothing more by being there.
    above = {str(parent) for path in inputs if inputs[path].kind is not InputKind.MISSING for parent in _above(path)}
    return {path: each for path, each in inputs.items() if each.kind is not InputKind.PRESENT or path not in above}


def change_of(each: Input, tree: Tree, path: str) -> str | None:
    """Say how an input differs from what was recorded, in words that follow its path. None means that it does not."""
    if each.kind is InputKind.MISSING:
        return "was looked for and missing, but is there now" if exists(tree, path) else None
    if not exists(tree, path):
        return "is gone"
    if each.kind is InputKind.FOLDER:
        now = tree.entries(path)
        gained, lost = sorted({*now} - {*each.names}), sorted({*each.names} - {*now})
        return f"has gained {', '.join(gained)}" if gained else f"has lost {', '.join(lost)}" if lost else None
    if each.kind is InputKind.PRESENT:
        return None
    data = tree.read(path) or b""
    if each.kind is InputKind.DATA:
        return None if _data_digest(path, data) == each.digest else "has changed"
    return None if _code_digest(_outline(data), each.names, each.hides_version) == each.digest else "has changed"


def profile_digest(profile: Profile, root: Path) -> str:
    """Hash a profile with the entry points that it can reach: its own script, and the project's plugins."""
    settings = {key: value for key, value in asdict(profile).items() if value and key != "timeout"}
    pyproject = read_pyproject(root)
    project, poetry = table(pyproject, "project"), table(pyproject, "tool", "poetry")
    scripts = {**table(project, "scripts"), **table(poetry, "scripts"), **dict(_setuptools_entry_points(root))}
    if profile.object is not None:
        scripts = {}
    elif profile.command:
        scripts = {name: target for name, target in scripts.items() if name in profile.command}
    plugins = [table(project, "entry-points"), table(poetry, "plugins")]
    return digest(json.dumps([settings, scripts, plugins], sort_keys=True, default=str).encode())


def _setuptools_entry_points(root: Path) -> Iterator[tuple[str, str]]:
    for name in ("setup.py", "setup.cfg"):
        with suppress(OSError):
            yield from ((key.decode(), to.decode()) for key, to in _ENTRY_POINT.findall((root / name).read_bytes()))


def _absent_inits(trace: Trace, wheel_path: Callable[[Path], str | None]) -> set[Path]:
    """Return the `__init__.py` files that a namespace package lacks. One that is added would run."""
    packages = {folder for file in trace.entered for folder in file.parents[: (wheel_path(file) or "").count("/")]}
    ran = set(map(wheel_path, trace.entered))  # A wheel may join several folders into one package.
    inits = (folder / "__init__.py" for folder in packages)
    return {init for init in inits if not init.exists() and wheel_path(init) not in ran}


def _is_version_file(file: Path, data: bytes, version: str | None) -> bool:
    return file.stem.lower().strip("._") == "version" and data.decode(errors="replace").strip() == version


def _above(path: str) -> list[PurePosixPath]:
    return list(PurePosixPath(path).parents)


def _module(data: bytes, entered: Collection[int], hidden_version: str | None) -> Input:
    outline = _outline(data)
    ran = tuple(outline.functions_at(entered))
    hides_version = outline.versions() == {hidden_version}
    return Input(InputKind.MODULE, _code_digest(outline, ran, hides_version), ran, hides_version=hides_version)


def _outline(data: bytes) -> Outline:
    try:
        return Outline(decode_source(data))
    except (SyntaxError, UnicodeError, LookupError):
        return Outline("")  # Python could not import it now, so it must differ from the module that ran.


def _code_digest(outline: Outline, ran: Collection[str], hides_version: bool) -> str:
    return digest(encode(outline.text(ran, hide_versions=hides_version)))


def _data_digest(path: str, data: bytes) -> str:
    if PurePosixPath(path).name == "pyproject.toml":
        # A package reads this for its version. Our own settings and the build's do not reach its tools.
        with suppress(ValueError):
            document = tomllib.loads(strip_bom(data).decode())
            for part in (table(document, "project"), table(document, "tool", "poetry")):
                part.pop("version", None)
            for name in ("toollint", "hatch"):
                table(document, "tool").pop(name, None)
            kept = {key: value for key, value in document.items() if value and key != "build-system"}
            return digest(json.dumps(kept, sort_keys=True, default=str).encode())
    # git may check a text file out with either line end.
    return digest(data if b"\0" in data else data.replace(b"\r\n", b"\n"))
