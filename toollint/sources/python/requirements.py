"""What a project says about its dependencies and its scripts, in any of the places where it can say it."""

import ast
import configparser
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import read_text
from toollint.core.pyproject import items, read_pyproject, strings, table
from toollint.scanner.inputs import Requirements
from toollint.sources.python.locks import locked_versions
from toollint.sources.python.python_range import requires_python
from toollint.sources.python.scripts import SCRIPT_GROUPS, script_targets, scripts_in


def read_requirements(root: Path) -> Requirements:
    """Return the declared and the locked dependencies of the project in `root`. No code of it runs."""
    pyproject = read_pyproject(root)
    lines = [*_from_pyproject(root, pyproject), *_from_poetry(pyproject), *_from_setup_cfg(root), *_from_setup_py(root)]
    declared = tuple(dict.fromkeys(valid_requirements(lines) if lines else ()))
    admitted = {*declared, *valid_requirements(_from_poetry(pyproject, every_alternative=True))} if lines else set()
    python, scripts = requires_python(root, pyproject), script_targets(_scripts(root, pyproject))
    return Requirements(declared, locked_versions(root, admitted), python=python, scripts=scripts)


def _scripts(root: Path, pyproject: dict[str, Any]) -> Iterator[str]:
    for path in (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts")):
        for value in table(pyproject, *path).values():
            yield from strings(table(value).get("reference") or table(value).get("callable") or value)
    parser = _setup_cfg(root)
    yield from (parser.get("options.entry_points", group, fallback="") for group in SCRIPT_GROUPS)
    for value in _setup_keywords(root, "entry_points"):
        if isinstance(value, str):
            yield from scripts_in(value)
        for lines in map(table(value).get, SCRIPT_GROUPS):
            yield from strings(list(lines) if isinstance(lines, tuple) else lines)


def valid_requirements(lines: Iterable[str]) -> Iterator[str]:
    from packaging.requirements import InvalidRequirement, Requirement  # Slow to import.

    for line in lines:
        text = re.split(r"(?:^|\s)(?:#|--)", line, maxsplit=1)[0].strip()
        try:
            Requirement(text)
        except InvalidRequirement:
            continue  # A blank, one of pip's options, or a mistake that the backend reports.
        yield text


def _from_pyproject(root: Path, pyproject: dict[str, Any]) -> Iterator[str]:
    yield from strings(table(pyproject, "project").get("dependencies"))
    for group in table(pyproject, "project", "optional-dependencies").values():
        yield from strings(group)

    dynamic = table(pyproject, "tool", "setuptools", "dynamic")
    for directive in (table(dynamic, "dependencies"), *table(dynamic, "optional-dependencies").values()):
        yield from lines_of_files(root, strings(table(directive).get("file")))

    hook = table(pyproject, "tool", "hatch", "metadata", "hooks", "requirements_txt")
    for names in (hook.get("files"), hook.get("filename"), *table(hook, "optional-dependencies").values()):
        yield from lines_of_files(root, strings(names))


def lines_of_files(root: Path, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if (root / name).is_file():
            yield from re.sub(r"\\\r?\n", " ", read_text(root / name)).splitlines()


def _from_poetry(pyproject: dict[str, Any], *, every_alternative: bool = False) -> Iterator[str]:
    for name, value in table(pyproject, "tool", "poetry", "dependencies").items():
        if name == "python":
            continue
        for choice in items(value):
            constraint = choice if isinstance(choice, str) else str(table(choice).get("version", "*"))
            alternatives = re.split(r"\|+", constraint) if every_alternative else [constraint]
            yield from (name + poetry_range(each) for each in alternatives)


def poetry_range(constraint: str) -> str:
    """Spell one of Poetry's version constraints as PEP 440 does."""
    # PEP 440 has no "or", so take the last alternative, which is usually the newest.
    clauses = re.findall(r"([\^~<>=!]*)\s*(\d[\w.*+!-]*)", constraint.split("|")[-1])
    return ",".join(_poetry_clause(*clause) for clause in clauses)


def _poetry_clause(operator: str, version: str) -> str:
    if operator in ("", "="):
        return f"=={version}"
    if operator not in ("^", "~"):
        return operator + version
    release = [int(part) for part in re.split(r"[^\d.]", version)[0].split(".") if part]
    last = len(release) - 1
    fixed = min(1, last) if operator == "~" else next((index for index, part in enumerate(release) if part), last)
    ceiling = ".".join(map(str, [*release[:fixed], release[fixed] + 1]))
    return f">={version},<{ceiling}"


def _setup_cfg(root: Path) -> configparser.ConfigParser:
    path, parser = root / "setup.cfg", configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_text(path) if path.is_file() else "", str(path))
    except configparser.Error as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    return parser


def _from_setup_cfg(root: Path) -> Iterator[str]:
    parser = _setup_cfg(root)
    values = [parser.get("options", "install_requires", fallback="")]
    if parser.has_section("options.extras_require"):
        values += parser["options.extras_require"].values()
    for value in map(str.strip, values):
        if value.startswith("file:"):
            yield from lines_of_files(root, map(str.strip, value.removeprefix("file:").split(",")))
        else:
            yield from value.splitlines()


def _from_setup_py(root: Path) -> Iterator[str]:
    for value in _setup_keywords(root, "install_requires", "extras_require"):
        for group in value.values() if isinstance(value, dict) else [value]:
            yield from strings(list(group) if isinstance(group, tuple) else group)


def _setup_keywords(root: Path, *names: str) -> Iterator[object]:
    """Yield the values of these keywords that are written out in the `setup()` call, or in a constant that it names."""
    try:
        tree = ast.parse((root / "setup.py").read_bytes())
    except (OSError, SyntaxError, ValueError):
        return
    constants = {ast.unparse(node.targets[0]): node.value for node in tree.body if isinstance(node, ast.Assign)}
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg in names:
            try:
                yield ast.literal_eval(constants.get(ast.unparse(node.value), node.value))
            except (ValueError, TypeError):
                continue
