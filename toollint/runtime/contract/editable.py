"""Tell whether an editable install's contract still describes its sources, without scanning them.

The record is `scan.editable` in the contract. `builds/editable.py` writes it, and no wheel has one.
"""

import hashlib
import json
import os
import shlex
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from ..errors import ContractDamaged, ContractError, ContractStale
from ..spec import Json
from .outline import Outline
from .stored import editable_record, loads

_MOST_NAMED = 5


def digest(data: bytes | str) -> str:
    return hashlib.sha256(data.encode(errors="backslashreplace") if isinstance(data, str) else data).hexdigest()[:16]


class WatchedFile:
    """A file's bytes, and digests that its comments and layout do not affect."""

    def __init__(self, path: Path) -> None:
        self._is_module = path.suffix == ".py"
        self.data = path.read_bytes()

    @cached_property
    def outline(self) -> Outline:
        try:
            return Outline(decode_source(self.data))
        except (SyntaxError, UnicodeError, LookupError):
            return Outline("")

    def meaning(self, bodies: Collection[str] = ()) -> str:
        """Hash all but the bodies of these functions."""
        if self._is_module:
            return digest(self.outline.without_bodies(bodies))
        try:
            return digest(json.dumps(json.loads(self.data)))
        except (ValueError, RecursionError):
            return digest(self.data.replace(b"\r\n", b"\n"))

    def definitions(self) -> set[str]:
        """Hash each part that could define a tool."""
        return {digest(part.text) for part in self.outline.parts()} if self._is_module else {self.meaning()}


def sources_in(folder: Path, suffix: str) -> list[str]:
    """Name a folder's files of one kind, and its subpackages."""
    with suppress(OSError):
        return sorted(
            path.name
            for path in folder.iterdir()
            if path.name[0] != "." and (path.suffix == suffix or (suffix == ".py" and (path / "__init__.py").is_file()))
        )
    return []


def current_document(package: str, document: Json, file: Path) -> Json:
    """Return the newest copy of the contract, having raised if it is untrue and warned if it may be."""
    try:
        return _current(package, document, file)
    except (AttributeError, KeyError, TypeError):
        raise ContractDamaged(f"{file} has a damaged record of its sources. Install the package again.") from None


def _current(package: str, document: Json, file: Path) -> Json:
    record = document["scan"]["editable"]
    root = Path(os.path.normpath(file.parent / record["root"]))
    command = f"pip install --no-deps -e {_quoted(root)}"
    if record["home"]:
        command = f"toollint validate --refresh {_quoted(root)}"
        # A refresh writes only beside the sources, not to the spare copy or a strict install's tree of links.
        with suppress(OSError, ContractError):
            if (home := root / record["home"]) != file and editable_record(newer := loads(home.read_bytes(), "")):
                document, record = newer, newer["scan"]["editable"]
    tools, files = _changes(record, root)
    heading = f"The contract of the editable install {package!r}"
    if tools:
        raise ContractStale(f"{heading} is out of date: the source of {_named(tools)} has changed. Run: {command}")
    if gaps := record["gaps"]:
        reasons = "".join(f"\n- {gap}" for gap in gaps[:_MOST_NAMED])
        raise ContractStale(f"{heading} is incomplete:{reasons}\nOnce that is mended, run: {command}")
    if files:
        warnings.warn(f"{heading} may be out of date: {_named(files)} changed. Run: {command}", stacklevel=4)
    return document


def _changes(record: Json, root: Path) -> tuple[list[str], list[str]]:
    """Return the tools whose own definitions have changed, and the files that have changed otherwise."""
    tools, files = [], list(_new_files(record, root))
    for name, then in record["files"].items():
        try:
            now = WatchedFile(root / name)
        except OSError:
            tools += [tool for tool, _ in then["tools"]]
            files.append(name)
            continue
        if digest(now.data) != then["bytes"] and now.meaning(then["bodies"]) != then["meaning"]:
            definitions = now.definitions()
            tools += [tool for tool, definition in then["tools"] if definition not in definitions]
            files.append(name)
    return list(dict.fromkeys(tools)), files


def _new_files(record: Json, root: Path) -> Iterator[str]:
    for folder, suffix, names in record["folders"]:
        yield from (f"{folder}/{name}" for name in sources_in(root / folder, suffix) if name not in names)


def _named(names: list[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(map(repr, names[:_MOST_NAMED])) + rest


def _quoted(path: Path) -> str:
    return f'"{path}"' if os.name == "nt" else shlex.quote(str(path))
