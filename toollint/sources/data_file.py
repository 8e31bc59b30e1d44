"""Read a file, or standard input, that holds a tool list, a contract, an OpenAPI document or an MCP config."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.files import read_bytes, read_stream
from toollint.core.findings import Place
from toollint.runtime import ContractError, ContractTooNew
from toollint.runtime.contract import stored
from toollint.sources.documents.json_document import JsonDocument, document_text
from toollint.sources.documents.parsing import Document, is_yaml, parse
from toollint.sources.lists.tool_list import ListedEntry, tools_in
from toollint.sources.reader import SourceArgument, SourceContents


def read_standard_input(_: SourceArgument) -> SourceContents:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError("Nothing is piped to standard input. Pipe a tool list in, or name a file.")
    return read_document(read_stream(sys.stdin.buffer, "<stdin>"), "<stdin>")


def read_data_file(source: SourceArgument) -> SourceContents:
    """Read a file of tool definitions or, if it is an MCP config, ask the servers that it names."""
    from toollint.sources.mcp.clients import declared_in_file, has_config_name

    path = Path(source.text)
    data = read_bytes(path)
    if not (declarations := declared_in_file(path, data)):
        return read_document(data, path.as_posix(), path)
    # Anyone who can edit a data file chooses its content, so only the command line decides whether it runs.
    if not (source.may_run or has_config_name(path)):
        raise InputError(
            f"{path.as_posix()}: this is an MCP config under another name, so nothing in it was run. "
            f"If you trust it, name it as a SOURCE and add --run-config={shlex.quote(source.text)}"
        )
    from toollint.sources.mcp.listing import read_servers

    return read_servers(declarations, source.timeout)


def read_document(data: bytes, shown: str, path: Path | None = None) -> SourceContents:
    """Read a document as whatever its content shows it to be."""
    if not document_text(data, shown).strip():
        raise InputError(f"{shown}: it is empty, so it has no tools. Check the command that wrote it.")
    if is_yaml(data, shown):
        return _read_openapi(parse(data, shown), path)
    document = JsonDocument(data, shown)
    if any(map(_is_openapi, document.values)):
        return _read_openapi(document, path)
    contract = None
    if len(document.values) == 1 and stored.is_contract(document.values[0]):
        try:
            contract = stored.loads(data, shown)
        except ContractTooNew as error:
            raise InputError(str(error)) from error
        except ContractError:
            pass  # An edited copy of a contract is still a tool list.
    entries = [_at_recorded_origin(entry) for entry in tools_in(document)]
    catalog = Catalog(entries, texts={shown: document.text}, is_contract=contract is not None)
    catalog.omitted, catalog.capture = stored.scan_record(contract or {})
    return SourceContents(catalog, contract=contract)


def _is_openapi(value: object) -> bool:
    return isinstance(value, dict) and "name" not in value and ("openapi" in value or "swagger" in value)


def _read_openapi(document: Document, path: Path | None) -> SourceContents:
    from toollint.sources.openapi.description import Description
    from toollint.sources.openapi.operations import read_operations

    return SourceContents(read_operations(Description(document, path)))


def _at_recorded_origin(entry: ListedEntry) -> Entry:
    """Place a tool of a generated list at the source line that the list records, where a fix belongs."""
    if not entry.source_file:
        return entry
    return replace(entry, place=Place(entry.source_file, entry.source_line), parameter_places={})
