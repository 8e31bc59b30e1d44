"""Turn a config, a client's name or a URL into a catalog, by asking the servers."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from toollint.core.catalog import Catalog, Instructions
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Notice, Place, Severity
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.tool_list import ListedEntry
from toollint.sources.mcp.clients import declared_by_client
from toollint.sources.mcp.config import ClientRules, ConfiguredServer, Declaration, Variables, is_sse_url
from toollint.sources.mcp.dropped import dropped_servers
from toollint.sources.mcp.secrets import MASK, Secrets, shown_url
from toollint.sources.mcp.source import read_tool
from toollint.sources.reader import SourceArgument, SourceContents

if TYPE_CHECKING:
    from toollint.sources.mcp.connection import ServerAnswer

_SHOWN_LINES = 12
_SHOWN_CHARACTERS = 1500
_COLOR = re.compile(r"\x1b\[[\d;]*m")


def read_client(source: SourceArgument) -> SourceContents:
    return read_servers(declared_by_client(source.text.lower()), source.timeout)


def read_url(source: SourceArgument) -> SourceContents:
    shown = shown_url(source.text)
    declaration = Declaration(
        shown,
        {"type": "sse" if is_sse_url(source.text) else "http", "url": source.text},
        Place(shown),
        ClientRules(Variables.NONE),
        Path(),
    )
    return read_servers([declaration], source.timeout)


def read_servers(declarations: Sequence[Declaration], timeout: float) -> SourceContents:
    """List the servers that are enabled. The catalog gets no text of a config, so no report quotes one."""
    try:
        import_module("dotenv")
        from toollint.sources.mcp.connection import list_servers
    except ImportError as error:
        raise InputError(
            "Listing MCP servers needs Python 3.11 or later, and an extra: pip install 'toollint-build[mcp]'"
        ) from error
    catalog, servers = Catalog(dropped_servers=dropped_servers(declarations)), []
    for each in declarations:
        if each.is_unread:
            continue
        if each.is_disabled:
            catalog.notices.append(Notice(each.place, f"The server '{each.name}' is disabled, so it is left out."))
            continue
        try:
            servers.append(each.server())
        except InputError as error:
            reason, _, remedy = str(error).rpartition(". ")
            catalog.findings.append(_error(each.place, f"Cannot list the server '{each.name}'. {reason}.", remedy))
    for index, (server, listing) in enumerate(zip(servers, list_servers(servers, timeout), strict=True)):
        if listing.instructions:
            text = Secrets(server).mask_definition(listing.instructions)
            catalog.instructions[server.name] = Instructions(text, server.place)
        for item in _read_listing(server, listing):
            if isinstance(item, Finding):
                catalog.findings.append(item)
            elif isinstance(item, Notice):
                catalog.notices.append(item)
            else:  # Each server is its own source, which tells lint that their tools are offered together.
                catalog.entries.append(replace(item, source=index))
    return SourceContents(catalog, is_from_servers=True)


def _read_listing(server: ConfiguredServer, listing: "ServerAnswer") -> Iterator[ListedEntry | Finding | Notice]:
    secrets, subject = Secrets(server), f"server '{server.name}'"
    yield from (Notice(server.place, f"The {subject} {warning}") for warning in server.warnings)
    if listing.failure:
        message = f"Cannot list the {subject}. {_excerpt(listing.failure, secrets)}."
        for stream, output in (("stdout", listing.junk), ("stderr", listing.stderr)):
            if excerpt := _excerpt(output.decode(errors="replace"), secrets):
                message += f" Its {stream}: [{excerpt}]"
        yield _error(server.place, message, listing.remedy)
        return
    if listing.junk.strip():
        yield Notice(server.place, f"The {subject} prints text on stdout, which some clients refuse. Log to stderr.")
    for position, sent in enumerate(listing.tools, 1):
        tool = secrets.mask_definition(sent)
        name = tool.get("name") if isinstance(tool, dict) else None
        names = [name] if isinstance(name, str) and name.strip() else []
        label = f"Tool {repr(name) if names else position} of the {subject}"
        try:
            spec = read_tool(tool)
            JsonDocument(json.dumps(tool).encode(), "")  # Raises if it exceeds the limits on JSON input.
        except InputError as error:
            reason = error.reason if isinstance(error, DocumentError) else error
            yield _error(server.place, f"{label} cannot be read: {reason}.", "Mend it in the server.", names)
            continue
        if tool != sent:
            yield Notice(server.place, f"{label} sends a value that may be a secret. It is shown as {MASK}.")
        yield ListedEntry(replace(spec, toolset=server.name), server.place, is_from_server=True)


def _excerpt(text: str, secrets: Secrets) -> str:
    """Return the end of the text on one line. Masking comes first, as a cut could split a secret."""
    lines = [line.strip() for line in secrets.mask(_COLOR.sub("", text)).splitlines() if line.strip()]
    return " | ".join(lines[-_SHOWN_LINES:])[-_SHOWN_CHARACTERS:]


def _error(place: Place, message: str, remedy: str, tools: Sequence[str] = ()) -> Finding:
    return Finding("unresolved", Severity.ERROR, message, list(tools), places=[place], remedy=remedy)
