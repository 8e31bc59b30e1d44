"""Work out which files an sdist's contract depends on."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from toollint.builds.capture.versions import version_files
from toollint.builds.editable import EditableContract
from toollint.builds.pipeline import Verdict
from toollint.builds.sdist import carried_files
from toollint.builds.shipment import Shipment
from toollint.builds.standalone.carried import seal
from toollint.builds.standalone.rewriting import own_backend
from toollint.core.config import BASELINE_NAME
from toollint.core.errors import InputError
from toollint.core.pyproject import read_pyproject
from toollint.runtime.spec import Json
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME

_BUILD_FILES = (
    "pyproject.toml",
    "hatch.toml",
    "setup.py",
    "setup.cfg",
    "MANIFEST.in",
    "hatch_build.py",
    "pdm_build.py",
)
_DEFINITIONS = r"tools/[^./][^/]*\.(?i:json)"


@dataclass(frozen=True)
class Trial:
    """The wheel that an unpacked sdist gave, which has passed its checks."""

    shipment: Shipment
    verdict: Verdict
    held: dict[str, str]
    """The digest of each file of the sdist, from before the build."""
    written: Collection[str]
    """The files that the build wrote in the tree."""

    def source_of(self, path: str) -> str | None:
        """Return the path in the tree of one of the wheel's files."""
        location, root = self.shipment.all_files[path].location, self.shipment.root
        return location.relative_to(root).as_posix() if location.is_relative_to(root) else None

    def generated_modules(self) -> list[str]:
        sources = {module.path: self.source_of(module.path) for module in self.shipment.modules}
        return [path for path, source in sources.items() if source not in self.held or source in self.written]


def seal_of(trial: Trial, requires: list[str]) -> seal.Seal:
    shipment, root = trial.shipment, trial.shipment.root
    document = json.loads(trial.verdict.draft or b"")
    tools = json.dumps(document["tools"], ensure_ascii=False)
    traced = document["scan"].get("capture", {}).get("fingerprint", {}).get("inputs", {})
    locations = (each.location for each in version_files(root))
    declared = [each.relative_to(root).as_posix() for each in locations if each.is_relative_to(root)]

    def is_declared(path: str) -> bool:
        return any(each == trial.source_of(path) or f"/{each}".endswith(f"/{path}") for each in declared)

    generated = trial.generated_modules()
    modules = {module.path: module.read() for module in shipment.modules}
    version_modules = {
        path: sorted(each for each in strings if _may_show(each, tools))
        for path, source in modules.items()
        if (path in generated or is_declared(path)) and (strings := seal.plain_strings(source)) is not None
    }
    in_tree = {source: shown for path, shown in version_modules.items() if (source := trial.source_of(path))}
    sources = {source for path in modules if (source := trial.source_of(path))}
    names = [*_BUILD_FILES, BASELINE_NAME, CAPTURE_NAME, seal.RECORD_NAME, *carried_files(root), *_lists(trial)]
    watched = sorted({_DEFINITIONS, *map(re.escape, names), *_module_patterns(trial), *_capture_patterns(traced)})
    # Nothing tells which files a generator reads, so then all of them count.
    has_generator = not all(map(is_declared, generated))
    files = {
        path: digest
        for path, digest in trial.held.items()
        if path in sources
        or (has_generator and path != "PKG-INFO")
        or any(re.fullmatch(each, path) for each in watched)
        if path not in in_tree and path not in trial.written
    }
    data = {each.get("wheel") for each in traced.values() if each.get("kind") == "data"} & shipment.all_files.keys()
    compared = sorted({*modules, *data} - version_modules.keys())
    backend, version = own_backend(root), shipment.version()
    return seal.Seal(
        backend=backend.name,
        backend_path=backend.path,
        requires=requires,
        files=files,
        settings=None if has_generator or "pyproject.toml" in traced else seal.settings_digest(read_pyproject(root)),
        watched=watched,
        generated=sorted(path for path in trial.written if any(re.fullmatch(each, path) for each in watched)),
        wheel={path: seal.digest(shipment.all_files[path].location.read_bytes()) for path in compared},
        version_files=in_tree,
        version_modules=version_modules,
        version=version if version and _may_show(version, tools) else None,
        editable=_editable_record(trial, version_modules),
    )


def _may_show(text: str, tools: str) -> bool:
    """Tell whether a version module's string may have reached a tool, whole or as a version's first two numbers."""
    release = re.match(r"\d+\.\d+", text)
    return bool(text) and not text.isidentifier() and (release[0] if release else text) in tools


def _lists(trial: Trial) -> Iterator[str]:
    """Yield the files that the build settings name and that may list dependencies."""
    root = trial.shipment.root
    settings = b"".join((root / name).read_bytes() for name in _BUILD_FILES if name in trial.held)
    for path in trial.held:
        name = PurePosixPath(path).name
        is_list = name.endswith((".txt", ".in", ".pip")) and not re.match("(?i)readme|licen[cs]e|change", name)
        if is_list and name.encode(errors="replace") in settings:
            yield path


def _module_patterns(trial: Trial) -> Iterator[str]:
    """Yield patterns for where a new module would be shipped. The finished wheel shows any that these miss."""
    tops = sorted({path.partition("/")[0] for path in trial.held if path.count("/") == 1 and path.endswith(".py")})
    for module in trial.shipment.modules:
        if (source := trial.source_of(module.path)) is None:
            continue
        parts = source.split("/")
        depth = len(parts) - len(module.path.split("/"))
        if len(parts) > 1:
            yield rf"{re.escape('/'.join(parts[: max(depth, 1)]))}/.*\.py"
        if depth <= 0:  # The packages lie in the project's root, where a new one may be found too.
            yield rf"(?!(?:{'|'.join(map(re.escape, tops))})/)\w+/__init__\.py"


def _capture_patterns(traced: Json) -> Iterator[str]:
    # The root gains files with every build, and what lies beside an sdist is no part of it.
    for path, each in traced.items():
        if path != "." and not path.startswith("../"):
            yield re.escape(path) + ("(?:/.*)?" if each.get("kind") in ("folder", "missing") else "")


def _editable_record(trial: Trial, version_modules: Collection[str]) -> Json:
    files = (file for path, file in sorted(trial.shipment.all_files.items()) if path not in version_modules)
    verdict = trial.verdict
    shipment = Shipment(trial.shipment.root, files)
    contract = EditableContract(shipment, verdict.path or "", verdict.draft or b"", verdict.report)
    with suppress(InputError):  # The record then names no home, and the copy in the install's metadata serves.
        contract.write_beside_sources()
    return {**json.loads(contract.spare())["scan"]["editable"], "root": None}
