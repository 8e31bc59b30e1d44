"""The one resolver: turn the SOURCE arguments of any command into a catalog."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, read_stream
from toollint.sources.data_file import read_document
from toollint.sources.reading import Resolved

STDIN = "-"
TIMEOUT = 30.0
"""The seconds that each MCP server gets to start and list its tools."""

_CLIENTS = ("claude-desktop", "claude-code", "cursor", "vscode")
_URL = re.compile(r"[a-z][\w+.-]+://", re.IGNORECASE)


class SourceNotFound(InputError):
    """No kind of SOURCE answers to the text."""


def resolve(sources: Sequence[str], timeout: float = TIMEOUT) -> Resolved:
    """Read each source, and merge them in order. Naming one twice changes nothing."""
    distinct: dict[str, str] = {}
    for text in sources:
        distinct.setdefault(os.path.realpath(text) if os.path.lexists(text) else text, text)
    parts = [_read(text, timeout) for text in distinct.values()]
    return parts[0] if len(parts) == 1 else _merged(parts)


def resolve_src(text: str, timeout: float = TIMEOUT) -> Resolved:
    """Read `--src` as toollint 0.1.2 does: all of that folder, with the `tools/` of the working directory."""
    from toollint.sources.python.source import read_src
    from toollint.sources.python.tools_folder import read_tools_folder

    path = Path(text)
    if text and (os.path.isdir(text) or (path.suffix == ".py" and os.path.lexists(text))):  # noqa: PTH112
        return read_src(path)
    return _merged([_read(text, timeout), Resolved(read_tools_folder(Path(), for_build=False))])


def shown_source(text: str) -> str:
    """Return a SOURCE as messages spell it: a URL may hold credentials."""
    if not _URL.match(text):
        return text
    from toollint.sources.mcp.secrets import shown_url

    return shown_url(text)


def _read(text: str, timeout: float) -> Resolved:
    kinds: tuple[Callable[[str], Resolved | None], ...] = (
        _standard_input,
        _folder,
        partial(_file, timeout=timeout),
        partial(_servers, timeout=timeout),
        _imported,
        _installed_package,
    )
    for kind in kinds:
        if resolved := kind(text):
            return resolved
    raise SourceNotFound(
        f"{text!r} is not a file, a folder or an installed package. "
        "Give a project or source folder, a .py file, a wheel, a tool list, an OpenAPI document, "
        f"an MCP config or URL, a client ({', '.join(_CLIENTS)}) or a package's name."
    )


# Each kind returns None for a text that is not its own, and imports its reader only once the text is.


def _standard_input(text: str) -> Resolved | None:
    if text != STDIN:
        return None
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a tool list in, or name a file.")
    return read_document(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>")


def _folder(text: str) -> Resolved | None:
    if not os.path.isdir(text):  # noqa: PTH112 - Path.is_dir raises for a name that is too long.
        return None
    from toollint.sources.python.source import read_folder

    return read_folder(Path(text))


def _file(text: str, timeout: float) -> Resolved | None:
    if not os.path.lexists(text):
        return None
    path = Path(text)
    if path.name == "pyproject.toml":
        return _folder(str(path.parent))
    if path.suffix == ".py":
        from toollint.sources.python.source import read_python_path

        return read_python_path(path)
    if path.suffix == ".whl":
        from toollint.sources.wheel import read_wheel

        return read_wheel(path)
    if path.suffix in (".gz", ".tgz", ".tar", ".zip"):
        raise InputError(f"{text}: the only archives that can be read are wheels. Unpack it and name the folder.")
    data = read_bytes(path)
    # `toollint check` reads _build/tools.json unasked, so that file never starts a program.
    if b"ervers" in data.replace(b"\0", b"") and path.parts[-2:] != ("_build", "tools.json"):
        from toollint.sources.mcp import clients, listing

        if declarations := clients.declared_in_file(path, data):
            return listing.read_servers(declarations, timeout)
    return read_document(data, path.as_posix(), path)


def _servers(text: str, timeout: float) -> Resolved | None:
    if text not in _CLIENTS and not _URL.match(text):
        return None
    from toollint.sources.mcp import clients, listing

    declarations = clients.declared_by_client(text) if text in _CLIENTS else listing.declared_at_url(text)
    return listing.read_servers(declarations, timeout)


def _imported(text: str) -> Resolved | None:
    file, _, name = text.rpartition(":")
    if not file.endswith(".py") or not all(step.isidentifier() for step in name.split(".")):
        return None
    from toollint.sources.live.source import read_imported

    return read_imported(Path(file), name)


def _installed_package(text: str) -> Resolved | None:
    from toollint.sources.installed import read_installed

    return read_installed(text)


def _merged(parts: Sequence[Resolved]) -> Resolved:
    """Keep settings only where every source that has some agrees on them."""
    catalog = Catalog()
    first = 0
    for part in parts:
        catalog.entries += [replace(entry, source=first + entry.source) for entry in part.catalog.entries]
        first += 1 + max((entry.source for entry in part.catalog.entries), default=0)
        catalog.findings += part.catalog.findings
        catalog.frameworks |= part.catalog.frameworks
        catalog.omitted += part.catalog.omitted
        catalog.texts |= part.catalog.texts
    settings = [part.settings for part in parts if part.settings]
    if not settings or any(other != settings[0] for other in settings):
        return Resolved(catalog)
    roots = {part.root.resolve() for part in parts if part.settings}
    if len(roots) == 1:
        return Resolved(catalog, settings[0], root=roots.pop())
    return Resolved(catalog, replace(settings[0], baseline=None))  # That path is relative to one project.
