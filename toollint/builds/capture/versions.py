"""A project's version, and the modules that its build writes the version into."""

import ast
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from packaging.version import InvalidVersion, Version

from toollint.builds.capture.declared import Table, hatch_table, sdist_metadata
from toollint.builds.shipment import Shipment
from toollint.core.files import read_text
from toollint.core.pyproject import read_pyproject, requirement_name, strings, table

UNKNOWN_VERSION = "0.0.1.dev0"

_ASSIGNED = re.compile(r"""(?im)^(?:__version__|version)\b[^'"\n]*['"]v?([^'"\n]*)['"]""")
_SCM_MODULE = """\
__all__ = ["__version__", "__version_tuple__", "version", "version_tuple", "__commit_id__", "commit_id"]
__version__ = version = {version!r}
__version_tuple__ = version_tuple = {version_tuple!r}
__commit_id__ = commit_id = None
"""
_HATCH_MODULE = "__version__ = VERSION = {version!r}\n"
_PLAIN_MODULE = '__version__ = "{version}"\n'
_OVERRIDES = {
    "hatch-vcs": "SETUPTOOLS_SCM_PRETEND_VERSION",
    "setuptools-scm": "SETUPTOOLS_SCM_PRETEND_VERSION",
    "flit-scm": "SETUPTOOLS_SCM_PRETEND_VERSION",
    "pdm-backend": "PDM_BUILD_SCM_VERSION",
    "poetry-dynamic-versioning": "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "uv-dynamic-versioning": "UV_DYNAMIC_VERSIONING_BYPASS",
}
"""For each version plugin, the variable that tells it the version."""


@dataclass(frozen=True)
class VersionFile:
    location: Path
    template: str | None
    """For `str.format`. None if the build only replaces the version in a file that is already there."""


def version_of(shipment: Shipment) -> tuple[str, bool]:
    """Return the version, and whether it is certainly the one that a build would give."""
    root = shipment.root
    pyproject = read_pyproject(root)
    for is_exact, versions in ((True, _told(shipment, pyproject)), (False, _approximated(root, pyproject))):
        for version in filter(None, versions):
            with suppress(InvalidVersion):
                return str(Version(version)), is_exact
    return UNKNOWN_VERSION, False


def generated_modules(shipment: Shipment, version: str) -> dict[str, str]:
    """Return the text of each version module that the build writes, by its path in the wheel."""
    modules = {}
    for file in version_files(shipment.root):
        path = _path_in_wheel(shipment, file.location)
        if path and path.endswith(".py") and (text := _text(file, version)) is not None:
            modules[path] = text
    return modules


def version_files(root: Path) -> Iterator[VersionFile]:
    pyproject = read_pyproject(root)
    tool, hatch = table(pyproject, "tool"), hatch_table(root, pyproject)
    hooks = {**table(hatch, "build", "hooks"), **table(hatch, "build", "targets", "wheel", "hooks")}

    def named(options: Table, key: str, template: Any, base: Path = root) -> Iterator[VersionFile]:
        for name in strings(options.get(key)):
            yield VersionFile(Path(os.path.normpath(base / name)), None if template is None else str(template))

    yield from named(vcs := table(hooks, "vcs"), "version-file", vcs.get("template") or _SCM_MODULE)
    own = table(hooks, "version")
    yield from named(own, "path", None if own.get("pattern") else own.get("template") or _HATCH_MODULE)
    for scm in (
        table(tool, "setuptools_scm"),
        table(tool, "vcs-versioning"),
        table(hatch, "version", "raw-options"),
        _scm_keyword(root),
    ):
        yield from named(scm, "version_file", scm.get("version_file_template") or _SCM_MODULE)
        yield from named(scm, "write_to", scm.get("write_to_template") or _SCM_MODULE, root / str(scm.get("root", "")))
    pdm = table(tool, "pdm", "version")
    package_dir = str(table(tool, "pdm", "build").get("package-dir", "src" if (root / "src").is_dir() else ""))
    yield from named(pdm, "write_to", pdm.get("write_template", "{}\n"), root / package_dir)
    for versioningit in (table(tool, "versioningit"), table(hatch, "version")):
        yield from named(write := table(versioningit, "write"), "file", write.get("template", _PLAIN_MODULE))
        yield from named(table(versioningit, "onbuild"), "source-file", None)
    yield from named(table(hooks, "versioningit-onbuild"), "source-file", None)
    for name, options in table(tool, "poetry-dynamic-versioning", "files").items():
        content = table(options).get("initial-content")
        template = content and _ASSIGNED.sub(lambda match: match[0].replace(match[1], "{version}"), str(content))
        yield VersionFile(root / name, template)


def _scm_keyword(root: Path) -> Table:
    """Return the options that setup.py spells out for `use_scm_version`."""
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse((root / "setup.py").read_bytes())):
            if isinstance(node, ast.keyword) and node.arg == "use_scm_version" and isinstance(node.value, ast.Dict):
                pairs = zip(node.value.keys, node.value.values, strict=True)
                return {
                    str(key.value): value.value
                    for key, value in pairs
                    if isinstance(key, ast.Constant) and isinstance(value, ast.Constant)
                }
    return {}


def _text(file: VersionFile, version: str) -> str | None:
    on_disk = read_text(file.location) if file.location.is_file() else None
    if file.template is None:
        # A module that holds more than its version is the author's code, and an edit to it must not go unseen.
        if on_disk is None or not _holds_only_a_version(on_disk):
            return None
        return _ASSIGNED.sub(
            lambda match: f"{match[0][: match.start(1) - match.start()]}{version}{match[0][-1]}", on_disk
        )
    parsed = Version(version)
    labels = ("".join(map(str, parsed.pre or ())), f"dev{parsed.dev}" if parsed.is_devrelease else "", parsed.local)
    try:
        return file.template.format(version, version=version, version_tuple=(*parsed.release, *filter(None, labels)))
    except (LookupError, AttributeError, ValueError):
        # The template has fields that only its plugin can fill, such as the commit.
        fields = {"version": version, "version_tuple": parsed.release}
        return on_disk or re.sub(
            r"\{(\w+)[^{}]*?(!r)?\}", lambda match: (repr if match[2] else str)(fields.get(match[1])), file.template
        )


def _holds_only_a_version(text: str) -> bool:
    try:
        statements = [each for each in ast.parse(text).body if not isinstance(each, ast.Expr)]
    except (SyntaxError, ValueError):
        return False
    return all(re.match(r"(?i)_*version\w*\s*[:=]|__all__|from __future__", ast.unparse(each)) for each in statements)


def _path_in_wheel(shipment: Shipment, location: Path) -> str | None:
    """Place a file that may not exist yet by the shipped modules around it."""
    folders: dict[Path, PurePosixPath] = {}
    for file in shipment.files.values():
        source = Path(os.path.normpath(file.origin or file.location))
        folders.update(zip(source.parents, PurePosixPath(file.path).parents, strict=False))
    nearest = next((folder for folder in location.parents if folder in folders), None)
    return None if nearest is None else (folders[nearest] / location.relative_to(nearest).as_posix()).as_posix()


def _told(shipment: Shipment, pyproject: Table) -> Iterator[str | None]:
    yield shipment.version()
    yield from strings(table(pyproject, "project").get("version"))
    required = set(map(requirement_name, strings(table(pyproject, "build-system").get("requires"))))
    name = requirement_name(str(table(pyproject, "project").get("name"))).replace("-", "_").upper()
    for variable in (variable for plugin, variable in _OVERRIDES.items() if plugin in required):
        yield os.environ.get(f"{variable}_FOR_{name}") or os.environ.get(variable)
    yield sdist_metadata(shipment.root).get("Version")
    pdm = table(pyproject, "tool", "pdm", "version")
    if pdm.get("source", "file") == "file":
        yield from (_assigned_in(shipment.root / path) for path in strings(pdm.get("path")))
    if "flit-core" in required and shipment.modules:
        top = min(
            (module.path for module in shipment.modules), key=lambda path: (path.count("/"), "__init__" not in path)
        )
        yield _assigned_in(shipment.files[top].location)


def _approximated(root: Path, pyproject: Table) -> Iterator[str | None]:
    yield from (_assigned_in(file.location) for file in version_files(root) if file.template is not None)
    yield _described_by_git(root)
    hatch = table(hatch_table(root, pyproject), "version")
    for options in (hatch, table(hatch, "raw-options"), *map(table, table(pyproject, "tool").values())):
        yield from strings(options.get("fallback-version", options.get("fallback_version")))
    if (root / "setup.cfg").is_file():
        yield from re.findall(r"(?m)^version\s*=\s*(\S+)", read_text(root / "setup.cfg"))


def _assigned_in(path: Path) -> str | None:
    match = _ASSIGNED.search(read_text(path)) if path.is_file() else None
    return match[1] if match else None


def _described_by_git(root: Path) -> str | None:
    """Count from the last tag as most version plugins do: four commits after v1.2 is 1.3.dev4."""
    if not shutil.which("git"):
        return None
    command = ["git", "describe", "--tags", "--long", "--match", "*[0-9]*"]
    output = subprocess.run(command, cwd=root, capture_output=True, text=True, errors="replace", check=False).stdout
    if not (match := re.search(r"(\d+(?:\.\d+)*(?:\.?(?:a|b|rc|post|dev)\d+)?)-(\d+)-(g\w+)$", output.strip())):
        return None
    tag, distance, commit = match.groups()
    if distance == "0":
        return tag
    following = re.sub(r"\d+$", lambda last: str(int(last[0]) + 1), tag.partition(".dev")[0])
    return f"{following}.dev{distance}+{commit}"
