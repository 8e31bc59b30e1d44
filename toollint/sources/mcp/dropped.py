"""Find the entries of a config that a client would not load. Nothing is started."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from toollint.core.catalog import DroppedServer
from toollint.core.errors import InputError
from toollint.core.files import read_bytes
from toollint.sources.mcp.clients import CLIENTS, declared_in_file
from toollint.sources.mcp.config import Declaration

_RESERVED = ("workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser")
_CLAUDE_CODE_TYPES = ("stdio", "http", "streamable-http", "sse", "ws")


def dropped_servers(declarations: Iterable[Declaration]) -> list[DroppedServer]:
    """Judge a client's own file for that client, and any other file for each client."""
    return [
        DroppedServer(each.name, client, reason, remedy, each.place, is_clients_file=client == each.dialect.client)
        for each in declarations
        if isinstance(each.fields, dict) and not each.is_disabled
        for client in CLIENTS
        if each.dialect.client in (client, None)
        for reason, remedy in _faults(each, client)
    ]


def dropped_in_project(root: Path) -> list[DroppedServer]:
    """Judge a project's `.mcp.json`. It was not named, so it counts only for a target, and need not be readable."""
    with suppress(InputError, OSError):
        if (path := root / ".mcp.json").is_file():
            found = dropped_servers(declared_in_file(path, read_bytes(path)) or ())
            return [each._replace(is_clients_file=False) for each in found]
    return []


def _faults(server: Declaration, client: str) -> Iterator[tuple[str, str]]:
    fields, key = server.fields, "servers" if client == "vscode" else "mcpServers"
    if server.dialect.client == client:
        if server.key != key:
            yield f'it is under "{server.key}"', f'Move it under "{key}".'
        if server.has_comments and client in ("claude-code", "claude-desktop"):
            yield "its file has a comment or a trailing comma", "Make the file plain JSON."
    is_remote = not fields.get("command") and bool(fields.get("url") or fields.get("serverUrl"))
    if client == "claude-desktop" and is_remote:
        yield 'it has no "command"', "Add it as a connector in the app, or run it through a stdio bridge."
    if client != "claude-code":
        return
    if server.name in _RESERVED:
        yield "that name is reserved for a built-in server", "Rename it."
    if "type" in fields and fields["type"] not in _CLAUDE_CODE_TYPES:
        yield 'its "type" is not one that it knows', 'Write "stdio", "http", "sse" or "ws".'
    elif is_remote and "url" not in fields:
        yield 'it has "serverUrl" for "url"', 'Rename that key, and give it "type": "http".'
    elif is_remote and "type" not in fields:
        yield 'it has a "url" but no "type"', 'Add "type": "http", or "sse".'
