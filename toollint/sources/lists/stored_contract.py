"""Read the contracts that a built distribution ships."""

from collections.abc import Iterable

from toollint.core.catalog import Catalog
from toollint.core.errors import InputError
from toollint.runtime import ContractError
from toollint.runtime.contract import stored
from toollint.scanner.inputs import SourceFile
from toollint.sources.documents.json_document import JsonDocument
from toollint.sources.lists.tool_list import tools_in
from toollint.sources.reader import SourceContents


def read_contracts(files: Iterable[SourceFile]) -> SourceContents | None:
    """Return the tools of every contract among the files, or None if there is none. A damaged one is an error."""
    catalog = Catalog(is_contract=True)
    contracts = []
    for file in files:
        name = file.path.rpartition("/")[2]
        if name != stored.FILE_NAME and not name.endswith(f".{stored.FILE_NAME}"):
            continue
        data = file.read()
        if b'"format"' not in data or b'"sha256:' not in data:
            continue  # The package's own data, which happens to have this name.
        document = JsonDocument(data, file.shown)
        if any(map(stored.is_contract, document.values)):
            try:
                contracts.append(stored.loads(data, file.shown))
            except ContractError as error:
                raise InputError(str(error)) from error
            catalog.entries += tools_in(document)
            omitted, capture = stored.scan_record(contracts[-1])
            catalog.omitted += omitted
            catalog.capture = catalog.capture or capture
    return SourceContents(catalog, contract=contracts[0] if len(contracts) == 1 else None) if contracts else None
