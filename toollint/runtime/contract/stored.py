"""The stored form of a contract. `contract.schema.json` describes it for other programs."""

import hashlib
import json
from typing import Any

from ..encoding import encode
from ..errors import ContractDamaged, ContractNotFound, ContractTooNew
from ..spec import Json, misshapen_mark

FORMAT = 1
FILE_NAME = "tools.json"
EDITABLE_FOLDER = "toollint"
"""The folder in `*.dist-info/extra_metadata` where an editable install keeps a spare copy."""

_REINSTALL = "Reinstall the package; to change a tool, edit its source and build again."


def digest_of(tools: list[Json]) -> str:
    """Hash the entries, whatever the file's layout. Key order counts, because a model sees it."""
    compact = json.dumps(tools, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(compact.encode()).hexdigest()}"


def new_document(tools: list[Json], scan: Json) -> Json:
    """Return a contract of these MCP `Tool` entries, with the record of how they were found."""
    return {"format": FORMAT, "digest": digest_of(tools), "tools": tools, "scan": scan}


def scan_record(document: Json) -> tuple[list[str], Json | None]:
    """Return a contract's omitted names and its record of a capture. The digest covers neither."""
    scan = document["scan"] if isinstance(document.get("scan"), dict) else {}
    omitted, capture = scan.get("omitted"), scan.get("capture")
    names = [name for name in omitted if isinstance(name, str)] if isinstance(omitted, list) else []
    return names, capture if isinstance(capture, dict) else None


def editable_record(document: Json) -> Any:
    """Return what an editable install's contract holds about its sources. A wheel's has nothing."""
    return document["scan"].get("editable") if isinstance(document.get("scan"), dict) else None


def dumps(document: Json) -> str:
    """Return the text of a contract file, which can always be encoded as UTF-8."""
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    # A lone surrogate has no UTF-8 form, and its backslash form is JSON's own escape.
    return encode(text).decode() + "\n"


def is_contract(document: Any) -> bool:
    """Tell a contract, even a stale or edited one, from other JSON that happens to have its file name."""
    return isinstance(document, dict) and type(document.get("format")) is int and "digest" in document


def loads(data: bytes | str, where: str) -> Json:
    """Parse a contract, and check its format and digest. `where` names it in errors."""
    try:
        return _checked(json.loads(data), where)
    except ValueError as error:
        raise ContractDamaged(f"{where} is not valid JSON ({error}). {_REINSTALL}") from None
    except RecursionError:
        raise ContractDamaged(f"{where} is nested too deeply to read. {_REINSTALL}") from None


def _checked(document: Any, where: str) -> Json:
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise ContractNotFound(
            f"{where} is not a toollint contract: it has no format number. "
            "Install a release that was built with the toollint hook."
        )
    if document["format"] > FORMAT:
        raise ContractTooNew(
            f"{where} has format {document['format']}, and this release reads format {FORMAT}. "
            "Upgrade toollint-build or toollint-runtime, whichever you use."
        )
    tools = document.get("tools")
    if document["format"] < 1 or not isinstance(tools, list) or not all(map(is_tool, tools)):
        raise ContractDamaged(f"{where} does not hold a list of tools in a known format. {_REINSTALL}")
    if digest_of(tools) != document.get("digest"):
        raise ContractDamaged(f"{where} was edited or damaged: its tools do not match its digest. {_REINSTALL}")
    return document


def is_tool(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and isinstance(entry.get("name"), str)
        and isinstance(entry.get("inputSchema"), dict)
        and all(isinstance(entry.get(key), str | None) for key in ("title", "description"))
        and all(isinstance(entry.get(key), dict | None) for key in ("outputSchema", "annotations", "execution"))
        and isinstance(entry.get("icons"), list | None)
        and isinstance(meta := entry.get("_meta", {}), dict)
        and isinstance(ours := meta.get("toollint", {}), dict)
        and all(isinstance(ours.get(key), str | None) for key in ("toolset", "file", "qualname"))
        and not misshapen_mark(ours)
    )
