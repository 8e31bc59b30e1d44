"""Add upper bounds to the requirements in `pyproject.toml`, changing only the strings that hold them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.version import Version

from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path, strip_bom
from toollint.core.pyproject import parse_toml, requirement_name, strings, table
from toollint.fixes.edits import Edit

_Keys = tuple[str | int, ...]
_STRING = re.compile(r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*""")
_NAME = re.compile(r"\s*[\w.-]+(?:\s*\[[^\]]*\])?")
_CLAUSE = re.compile(r"([<>=!~^]=*)\s*(\d[\w.*+!-]*)")


def bounded(root: Path, bounds: Iterable[str]) -> Edit | None:
    """Return the edit that adds each bound, such as `mcp<2`, or None if one has no place in the file."""
    path = Path(shown_path(root / "pyproject.toml"))
    try:
        data = read_bytes(path)
        text: str | None = strip_bom(data).decode()
        # The lowest bound goes last, so that it replaces any other.
        for bound in sorted(set(bounds), key=lambda each: Version(each.partition("<")[2]), reverse=True):
            text = text and _with_bound(text, *bound.split("<"))
    except (InputError, ValueError):
        return None
    return Edit(path, data, data.removesuffix(strip_bom(data)) + text.encode()) if text else None


def _with_bound(text: str, name: str, cap: str) -> str | None:
    document = parse_toml(text)
    stated = list(_stated(document, requirement_name(name)))
    if not stated:  # Another dependency brings the framework.
        return _with_requirement(text, document, f"{name}<{cap}")
    edited = text
    for keys in stated:
        document = parse_toml(edited)
        old, is_bare = _at(document, keys), keys[0] == "tool"
        if (new := _capped(old, cap, is_bare)) is None:
            continue
        _at(document, keys[:-1])[keys[-1]] = new
        candidates = (
            edited[: found.start() + 1] + spelled + edited[found.end() - 1 :]
            for found in _spellings(edited, old)
            if (spelled := _capped(found[0][1:-1], cap, is_bare))
        )
        if (edited := next((each for each in candidates if _reads_as(each, document)), "")) == "":
            return None
    return edited if edited != text else None


def _stated(document: dict[str, Any], name: str) -> Iterator[_Keys]:
    """Yield the keys of the requirements on a distribution: the plain ones, or else those of the extras."""
    extras = [
        ("project", "optional-dependencies", each) for each in table(document, "project", "optional-dependencies")
    ]
    for lists in ([("project", "dependencies")], extras):
        found = [
            (*keys, index)
            for keys in lists
            for index, line in enumerate(strings(table(document, *keys[:-1]).get(keys[-1])))
            if requirement_name(line) == name
        ]
        if found:
            yield from found
            return
    poetry = ("tool", "poetry", "dependencies")
    for key, value in () if "dependencies" in table(document, "project") else table(document, *poetry).items():
        if requirement_name(key) == name and isinstance(value, str):
            yield (*poetry, key)
        elif requirement_name(key) == name and isinstance(value, dict) and isinstance(value.get("version"), str):
            yield (*poetry, key, "version")


def _capped(line: str, cap: str, is_bare: bool) -> str | None:
    """Return a requirement, or Poetry's bare range, with the bound. Give None if it needs none, or cannot take it."""
    head, semicolon, marker = line.partition(";")
    if "@" in head or "|" in head:
        return None
    if is_bare and head.strip() == "*":
        return f"<{cap}"
    name = None if is_bare else _NAME.match(head)
    clauses = list(_CLAUSE.finditer(head, name.end() if name else 0))
    for clause in clauses:
        operator, version = clause[1], Version(clause[2].removesuffix(".*"))
        if (operator[0] in ">=~^" and version >= Version(cap)) or (operator == "<" and version <= Version(cap)):
            return None
    if upper := next((each for each in clauses if each[1][0] == "<"), None):
        head = f"{head[: upper.start()]}<{cap}{head[upper.end() :]}"
    elif clauses:
        end, comma = clauses[-1].end(), ", " if ", " in head[clauses[0].start() :] else ","
        head = f"{head[:end]}{comma}<{cap}{head[end:]}"
    elif name:
        head = f"{name[0]}<{cap}{head[name.end() :]}"
    else:
        return None
    if not is_bare:
        Requirement(head)  # It raises for a spelling that was misread.
    return head + semicolon + marker


def _with_requirement(text: str, document: dict[str, Any], requirement: str) -> str | None:
    listed = table(document, "project").get("dependencies")
    if not isinstance(listed, list) or not listed:
        return None
    expected = deepcopy(document)
    expected["project"]["dependencies"].append(requirement)
    for found in _spellings(text, listed[-1]):
        literal, end = found[0][0] + requirement + found[0][0], found.end()
        margin = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        rest = re.compile(r"[ \t]*(,?)[ \t]*(?:#.*?)?(\r?\n)").match(text, end)
        if rest and not margin.strip():
            comma = "" if rest[1] else ","
            edited = f"{text[:end]}{comma}{rest[0]}{margin}{literal}{rest[1]}{rest[2]}{text[rest.end() :]}"
        else:
            edited = f"{text[:end]}, {literal}{text[end:]}"
        if _reads_as(edited, expected):
            return edited
    return None


def _spellings(text: str, value: str) -> Iterator[re.Match[str]]:
    """Yield the one-line strings that have this value. Other tables may repeat it."""
    for found in _STRING.finditer(text):
        if found[0][1:-1].replace('\\"', '"') == value and found[0][0] != "#":
            yield found


def _reads_as(text: str, document: dict[str, Any]) -> bool:
    with suppress(ValueError):
        return parse_toml(text) == document
    return False


def _at(value: Any, keys: _Keys) -> Any:
    for key in keys:
        value = value[key]
    return value
