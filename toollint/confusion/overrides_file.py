"""The overrides file: descriptions that stand in for those of other people's tools, until the original changes."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path, write_atomically
from toollint.runtime import ToolSpec

FORMAT = 1
DEFAULT_PATH = Path("toollint.overrides.yaml")
TOOLTANGLE_PATH = Path("tooltangle.overrides.yaml")
NO_SERVER = "python"
"""The server under which a tool without a toolset is filed, as in tooltangle's files."""


@dataclass(frozen=True)
class Override:
    server: str
    tool: str
    description: str
    replaces: str | None = None
    """The fingerprint of the text that it stands in for. Without one, it always applies."""

    @classmethod
    def of(cls, original: ToolSpec, description: str) -> "Override":
        return cls(original.toolset or NO_SERVER, original.name, description, fingerprint(original.description))

    def fits(self, description: str | None) -> bool:
        return self.replaces in (None, fingerprint(description)) or (
            fingerprint(description) == fingerprint(self.description)
        )


def fingerprint(description: str | None) -> str:
    return hashlib.sha256(" ".join((description or "").split()).encode(errors="surrogatepass")).hexdigest()[:12]


def load_overrides(path: str | os.PathLike[str] | None = None) -> list[Override]:
    """Read this file, or else the default files that exist. toollint's takes precedence over tooltangle's."""
    paths = [each for each in (TOOLTANGLE_PATH, DEFAULT_PATH) if each.exists()] if path is None else [Path(path)]
    return list({(each.server, each.tool): each for file in paths for each in _read(file)}.values())


def save_overrides(overrides: Iterable[Override], path: Path = DEFAULT_PATH, without: Sequence[Override] = ()) -> None:
    """Add these to the file, in place of any for the same tools, and drop any for the tools of `without`.

    Its comments stay.
    """
    from toollint.confusion.overrides_text import Comments, render
    from toollint.sources.documents.json_document import document_text

    held = list(_read(path)) if path.exists() else []
    dropped = {(each.server, each.tool) for each in without}
    wanted = [*(each for each in held if (each.server, each.tool) not in dropped), *overrides]
    if wanted == held:
        return
    data = read_bytes(path) if path.exists() else b""
    comments = Comments.of(document_text(data, shown_path(path)).expandtabs(1))
    if not (wanted or comments) and path == DEFAULT_PATH:
        path.unlink()
        return
    servers: dict[str, dict[str, dict[str, str]]] = {}
    for each in wanted:
        entry = {"description": each.description} | ({"replaces": each.replaces} if each.replaces else {})
        servers.setdefault(each.server, {})[each.tool] = entry
    text = render({"format": FORMAT, "servers": servers}, comments)
    write_atomically(path, (text.replace("\n", "\r\n") if b"\r\n" in data else text).encode())


def _read(path: Path) -> Iterator[Override]:
    shown, data = shown_path(path), read_bytes(path)
    try:
        from toollint.sources.documents.yaml_document import YamlDocument
    except ModuleNotFoundError as error:
        raise InputError(f"Reading {shown} needs PyYAML: pip install pyyaml") from error

    document = YamlDocument(data, shown)

    def mapping(value: object, parent: object, complaint: str) -> dict[str, Any]:
        if value is not None and not isinstance(value, dict):
            raise InputError(f"{document.place(parent)}: {complaint}.")
        return value or {}

    if len(document.values) > 1:
        raise InputError(f"{shown}: holds several YAML documents. Merge them into one.")
    top = servers = mapping(next(iter(document.values), None), None, "must map servers to their tools")
    if not isinstance(version := top.get("format", {}), dict):  # In tooltangle's files it may be a server's name.
        if type(version) is not int or version != FORMAT:
            raise InputError(f"{shown}: has format {version!r}, and this release reads {FORMAT}. Upgrade toollint.")
        if unknown := sorted(top.keys() - {"format", "servers"}):
            raise InputError(f"{shown}: unknown key {unknown[0]!r}. Put each server under `servers:`.")
        servers = mapping(top.get("servers"), top, "`servers` must map servers to their tools")
    for server, tools in servers.items():
        for tool, value in mapping(tools, None, f"{server!r} must map its tools to descriptions").items():
            entry = value if isinstance(value, dict) else {"description": value}
            where = f"{document.place(value if isinstance(value, dict) else tools)}: {f'{server}.{tool}'!r}"
            description, replaces = entry.get("description"), entry.get("replaces")
            if unknown := sorted(entry.keys() - {"description", "replaces"}):
                raise InputError(f"{where} has the unknown key {unknown[0]!r}. Use `description` and `replaces`.")
            if not isinstance(description, str) or not description.strip():
                raise InputError(f"{where} has no description. Give it one as text, or remove the entry.")
            if replaces is not None and not isinstance(replaces, str):
                replaces = _spelling(document.text, document.place(value).line, where)
            yield Override(server, tool, description.strip(), replaces)


def _spelling(text: str, line: int | None, where: str) -> str:
    """Return a fingerprint that YAML took for a number, such as 0123456789e1, as it is written."""
    found = re.search(r"\breplaces: *([0-9e]{12})\b", "\n".join(text.split("\n")[(line or 1) - 1 :]))
    if not found:
        raise InputError(f"{where} has a `replaces` that is not 12 hex digits. Remove it to apply the text always.")
    return found[1]
