"""Read a contract, or a plain list of tools, from a file that the caller names."""

import json
from dataclasses import replace
from pathlib import Path

from ..errors import ContractDamaged, ContractNotFound
from ..lists.definitions import MisshapenTool, tool_dicts
from ..spec import Json, ToolSpec
from .stored import digest_of, is_contract, loads

_CONVERT = "For a source that is not one JSON list of tools, save the output of `toollint export SOURCE --to mcp`."


def read_file(path: Path) -> tuple[Json, list[ToolSpec]]:
    """Return the file's record, which has at least a digest, and its tools."""
    try:
        data = path.read_bytes()
    except OSError as error:
        kind = ContractDamaged if path.is_file() else ContractNotFound
        raise kind(f"Cannot read {path}: {error.strerror}. Name a tools.json or a JSON list of tools.") from error
    try:
        document = json.loads(data)
        if is_contract(document):
            document = loads(data, str(path))
            return document, list(map(ToolSpec.from_mcp, document["tools"]))
        # A list may have come from anywhere, so it cannot name code for a call to import.
        tools = [replace(each.spec(), file=None, qualname=None) for each in tool_dicts(document)]
        return {"digest": digest_of([spec.to_mcp() for spec in tools])}, tools
    except MisshapenTool as error:
        name = (error.node or {}).get("name")
        where = f"{path}, tool {name!r:.80}" if isinstance(name, str) else path
        raise ContractDamaged(f"{where}: {error} {_CONVERT if name is None else ''}".rstrip()) from None
    except ValueError as error:
        raise ContractDamaged(f"{path} is not valid JSON ({error}). {_CONVERT}") from None
    except RecursionError:
        raise ContractDamaged(f"{path} is nested too deeply to read. Use $defs and $ref.") from None
