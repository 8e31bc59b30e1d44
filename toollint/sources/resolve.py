"""Turn the SOURCE arguments of any command into a catalog."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from toollint.core.catalog import Catalog
from toollint.core.errors import InputError
from toollint.sources.reader import SourceArgument, SourceContents

STDIN = "-"
TIMEOUT = 30.0
_CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode")
_URL = re.compile(r"[a-z][\w+.-]+://", re.IGNORECASE)


def _file_ending(*suffixes: str) -> Callable[[str], bool]:
    return lambda text: Path(text).suffix.lower() in suffixes and os.path.lexists(text)


def _is_python_object(text: str) -> bool:
    file, _, name = text.rpartition(":")
    return file.lower().endswith(".py") and all(step.isidentifier() for step in name.split("."))


# Each kind of SOURCE: a test of its text, and its reader, which is imported only if the test passes. They are tried in
# order. A reader takes a `SourceArgument` and returns `SourceContents`, or None to let the next kind try.
_KINDS: tuple[tuple[Callable[[str], object], str], ...] = (
    (lambda text: text == STDIN, "data_file:read_standard_input"),
    (os.path.isdir, "python.source:read_python"),
    (lambda text: Path(text).name.lower() == "pyproject.toml" and os.path.lexists(text), "python.source:read_python"),
    (_file_ending(".py"), "python.source:read_python"),
    (_file_ending(".whl", ".gz", ".tgz", ".tar", ".zip"), "wheel:read_archive"),
    (os.path.lexists, "data_file:read_data_file"),
    (lambda text: text.lower() in _CLIENTS, "mcp.listing:read_client"),
    (_URL.match, "mcp.listing:read_url"),
    (_is_python_object, "live.source:read_object"),
    (re.compile(r"\w[\w.-]*").fullmatch, "installed:read_installed"),
)


class SourceNotFound(InputError):
    """The text is not any kind of SOURCE."""


def resolve(sources: Sequence[str], timeout: float = TIMEOUT, configs: Collection[str] = ()) -> SourceContents:
    """Read each source, and merge them in order. Naming one twice changes nothing.

    `configs` are the files that may start servers although they lack a config's usual name.
    """
    distinct: dict[str, str] = {}
    for text in sources:
        distinct.setdefault(os.path.realpath(text) if os.path.lexists(text) else text, text)
    parts = [_read(text, timeout, configs) for text in distinct.values()]
    return parts[0] if len(parts) == 1 else _merged(parts)


def resolve_src(text: str, timeout: float = TIMEOUT, configs: Collection[str] = ()) -> SourceContents:
    """Read `--src` as toollint 0.1.2 does: all of that folder, with the `tools/` of the working directory."""
    from toollint.sources.python.source import read_src
    from toollint.sources.python.tools_folder import read_tools_folder

    path = Path(text)
    if text and (os.path.isdir(text) or (path.suffix.lower() == ".py" and os.path.lexists(text))):  # noqa: PTH112
        return read_src(path)
    return _merged([_read(text, timeout, configs), SourceContents(read_tools_folder(Path(), for_build=False))])


def shown_source(text: str) -> str:
    """Return a SOURCE as messages spell it: a URL may hold credentials."""
    if not _URL.match(text):
        return text
    from toollint.sources.mcp.secrets import shown_url

    return shown_url(text)


def _read(text: str, timeout: float, configs: Collection[str]) -> SourceContents:
    argument = SourceArgument(text, timeout, os.path.realpath(text) in map(os.path.realpath, configs))
    for recognises, reader in _KINDS:
        if recognises(text) and (contents := resolve_name(f"toollint.sources.{reader}")(argument)):
            return cast(SourceContents, contents)
    raise SourceNotFound(
        f"{text!r} is not a file, a folder or an installed package. "
        "Give a project or source folder, a .py file, a wheel, a tool list, an OpenAPI document, "
        f"an MCP config or URL, a client ({', '.join(_CLIENTS)}) or a package's name."
    )


def _merged(parts: Sequence[SourceContents]) -> SourceContents:
    """Join the catalogs. Project settings are kept only if all the sources that have settings agree."""
    catalog = Catalog()
    first = 0
    for part in parts:
        catalog.entries += [replace(entry, source=first + entry.source) for entry in part.catalog.entries]
        first += 1 + max((entry.source for entry in part.catalog.entries), default=0)
        catalog.findings += part.catalog.findings
        catalog.notices += part.catalog.notices
        catalog.frameworks |= part.catalog.frameworks
        catalog.dropped_servers += part.catalog.dropped_servers
        catalog.omitted += part.catalog.omitted
        catalog.instructions |= part.catalog.instructions
        catalog.texts |= part.catalog.texts
    settings = [part.settings for part in parts if part.settings]
    if not settings or any(other != settings[0] for other in settings):
        return SourceContents(catalog)
    roots = {part.root.resolve() for part in parts if part.settings}
    if len(roots) == 1:
        return SourceContents(catalog, settings[0], root=roots.pop())
    return SourceContents(catalog, replace(settings[0], baseline=None))  # That path is relative to one project.
