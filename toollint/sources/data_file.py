"""Read a file, or standard input, that holds data."""

from dataclasses import replace
from pathlib import Path

from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.findings import Place
from toollint.runtime import ContractError, ContractTooNew
from toollint.runtime.contract import stored
from toollint.sources.documents.json_document import JsonDocument
from toollint.sources.documents.parsing import Document, is_yaml, parse
from toollint.sources.lists.tool_list import ListedEntry, tools_in
from toollint.sources.reading import Resolved


def read_document(data: bytes, shown: str, path: Path | None = None) -> Resolved:
    """Read a document as whatever its content shows it to be."""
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
    return Resolved(Catalog(entries, texts={shown: document.text}), contract=contract)


def _is_openapi(value: object) -> bool:
    return isinstance(value, dict) and "name" not in value and ("openapi" in value or "swagger" in value)


def _read_openapi(document: Document, path: Path | None) -> Resolved:
    from toollint.sources.openapi.description import Description
    from toollint.sources.openapi.operations import read_operations

    return Resolved(read_operations(Description(document, path)))


def _at_recorded_origin(entry: ListedEntry) -> Entry:
    """A generated list says where each tool came from, and that is where its author must mend it."""
    if not entry.source_file:
        return entry
    return replace(entry, place=Place(entry.source_file, entry.source_line), parameter_places={})
