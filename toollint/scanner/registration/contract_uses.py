"""Tell a tool's definition from a further use of one that a contract or a marker already defines."""

import re
from collections.abc import Iterator

from toollint.scanner.evaluator.values import Function, Site, Unknown, Value
from toollint.scanner.registration.drafts import Draft, Toolset

_LOADER = re.compile(r"toollint(_runtime)?\.(\w+\.)*(load|Contract(\.from_\w+)?)")
_FROM_A_CONTRACT = "comes from a contract, which is read at run time"


def loaded_contract(name: str, site: Site) -> Unknown | None:
    """Whatever is computed from an `Unknown` keeps its reason, which so marks every part of the contract."""
    return Unknown(site, _FROM_A_CONTRACT) if _LOADER.fullmatch(name) else None


def is_from_contract(value: Value) -> bool:
    return isinstance(value, Unknown) and value.reason == _FROM_A_CONTRACT


def reuses(drafts: list[Draft], servers: dict[Draft, Toolset]) -> Iterator[Draft]:
    """Yield the drafts that add no tool. `servers` has the outermost toolset of each draft that has one."""
    marked = {function: each for each in drafts if each.framework.name == "toollint" and (function := _function(each))}
    for draft in drafts:
        unpacked = (value for key, value in draft.options.items() if not isinstance(key, str))
        identity = (draft.name, None if draft.signature else draft.doubt, *(() if draft.name else unpacked))
        marker = marked.get(function) if (function := _function(draft)) else None
        if any(map(is_from_contract, identity)):
            yield draft
        elif marker and marker.framework is not draft.framework and draft.options.get("name") in (None, marker.name):
            draft.is_marked = True
            # Clients and `verify --run` hold a server's own list against the contract, so that copy is the one to ship.
            yield marker if draft in servers and servers[draft].record.is_mcp else draft


def _function(draft: Draft) -> Function | None:
    return draft.signature.function if draft.signature else None
