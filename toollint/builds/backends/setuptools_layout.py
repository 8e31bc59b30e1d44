"""Which modules setuptools would ship by a project's settings, for where it is not installed to be asked."""

import ast
import configparser
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from toollint.builds.shipment import ShippedFile
from toollint.core.files import read_text
from toollint.core.pyproject import strings, table
from toollint.scanner.evaluator.parsing import ParseError, parse_text

_Settings = dict[str, Any]
"""In the form of `[tool.setuptools]`."""

# The names that setuptools' automatic discovery passes over beside pyproject.toml.
_NO_PACKAGE = re.compile(
    r"ci|bin|debian|docs?|documentation|manpages|news|newsfragments|changelog|(unit_)?tests?|examples?|scripts|tools"
    r"|utils?|python|build|dist|venv|env|requirements|tasks|fabfile|site_scons|benchmarks?|exercises?|htmlcov|_.*"
)
_NO_MODULE = re.compile(
    r"setup|conftest|tests?|examples?|build|(tox|nox|conan|fab)file|pavement|dodo|tasks|[Ss][Cc]onstruct|manage"
    r"|benchmarks?|exercises?|_.*"
)


def flat_layout(root: Path) -> list[str]:
    """Return the top-level packages that automatic discovery finds, or else the modules."""
    folders = [each.name for each in root.iterdir() if each.is_dir() and each.name.isidentifier()]
    modules = [each.stem for each in root.glob("*.py") if each.stem.isidentifier()]
    packages = [name for name in folders if not _NO_PACKAGE.fullmatch(name)]
    return sorted(packages or (name for name in modules if not _NO_MODULE.fullmatch(name)))


def declared_files(root: Path, pyproject: dict[str, Any]) -> list[ShippedFile]:
    """Return the modules that the settings name or find. With no such settings, that is none."""
    settings = {**_from_cfg(root), **_from_script(root), **table(pyproject, "tool", "setuptools")}
    homes = {name: root / str(folder) for name, folder in table(settings, "package-dir").items()}
    packages = {name: _folder_of(name, homes, root) for name in strings(settings.get("packages"))}
    if "find" in table(settings, "packages"):
        find = table(settings, "packages", "find")
        for base in [root / each for each in strings(find.get("where"))] or [homes.get("", root)]:
            packages.update(_found(base, find))
    files = [
        ShippedFile(f"{name.replace('.', '/')}/{file.name}", file)
        for name, folder in packages.items()
        for file in sorted(folder.glob("*.*"))
        if file.is_file()
    ]
    modules = {name: Path(f"{_folder_of(name, homes, root)}.py") for name in strings(settings.get("py-modules"))}
    return files + [
        ShippedFile(f"{name.replace('.', '/')}.py", file) for name, file in modules.items() if file.is_file()
    ]


def _folder_of(name: str, homes: dict[str, Path], root: Path) -> Path:
    parts = name.split(".")
    cut = next((cut for cut in range(len(parts), 0, -1) if ".".join(parts[:cut]) in homes), 0)
    return homes.get(".".join(parts[:cut]), root).joinpath(*parts[cut:])


def _found(base: Path, find: _Settings) -> Iterator[tuple[str, Path]]:
    include, exclude = strings(find.get("include")) or ["*"], strings(find.get("exclude"))
    for folder, children, _ in os.walk(base):
        children[:] = [
            each
            for each in children
            if "." not in each and each != "__pycache__" and not Path(folder, each, "pyvenv.cfg").exists()
            if find.get("namespaces", True) or Path(folder, each, "__init__.py").is_file()
        ]
        name = ".".join(Path(folder).relative_to(base).parts)
        is_included, is_excluded = (any(fnmatchcase(name, each) for each in group) for group in (include, exclude))
        if name and is_included and not is_excluded:
            yield name, Path(folder)


def _from_cfg(root: Path) -> _Settings:
    parser = configparser.RawConfigParser()
    with suppress(configparser.Error, UnicodeError):  # It is for the build to report.
        parser.read(root / "setup.cfg", encoding="utf-8-sig")

    def listed(section: str, key: str) -> list[str]:
        return [each.strip() for each in re.split("[,\n]", parser.get(section, key, fallback="")) if each.strip()]

    packages = listed("options", "packages")
    find = {key: listed("options.packages.find", key) for key in ("where", "include", "exclude")}
    homes = (each.partition("=") for each in listed("options", "package_dir"))
    return {
        "package-dir": {name.strip(): folder.strip() for name, _, folder in homes},
        "py-modules": listed("options", "py_modules"),
        "packages": {"find": {**find, "namespaces": packages != ["find:"]}} if ":" in "".join(packages) else packages,
    }


def _from_script(root: Path) -> _Settings:
    """Read the arguments that `setup.py` spells out as constants."""
    settings: _Settings = {}
    with suppress(ParseError):
        script = read_text(root / "setup.py") if (root / "setup.py").is_file() else ""
        for node in ast.walk(parse_text(script)):
            if isinstance(node, ast.keyword) and node.arg in ("package_dir", "packages", "py_modules"):
                with suppress(ValueError, TypeError):
                    settings[node.arg.replace("_", "-")] = _argument(node.value)
    return settings


def _argument(node: ast.expr) -> Any:
    if not isinstance(node, ast.Call) or not re.search(r"find_(namespace_)?packages$", name := ast.unparse(node.func)):
        return ast.literal_eval(node)
    given = {**dict(zip(("where", "exclude", "include"), node.args, strict=False))}
    given |= {str(each.arg): each.value for each in node.keywords}
    values = {key: ast.literal_eval(each) for key, each in given.items()}
    lists = {key: [each] if isinstance(each, str) else list(each) for key, each in values.items()}
    return {"find": {"where": ["."], **lists, "namespaces": "namespace" in name}}
