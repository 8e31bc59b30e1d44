"""List the installed contracts from the installers' records, so that no package is imported."""

import csv
import json
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import cast

from ..errors import ContractError, ContractNotFound
from .locate import find_contract
from .stored import EDITABLE_FOLDER, FILE_NAME, is_contract

if sys.version_info >= (3, 11):
    from importlib.resources.abc import Traversable
else:
    from importlib.abc import Traversable

_SPARE = f".dist-info/extra_metadata/{EDITABLE_FOLDER}/"


def installed_packages() -> list[str]:
    return sorted({name for distribution in metadata.distributions() for name in _packages(distribution)})


def _packages(distribution: metadata.Distribution) -> Iterator[str]:
    record = distribution.read_text("RECORD") or ""
    names = []
    for path, *_ in csv.reader(line for line in record.splitlines() if FILE_NAME in line):
        inside = path.rpartition(_SPARE)[2]
        if inside.endswith((f"/{FILE_NAME}", f".{FILE_NAME}")):
            name = inside[: -len(FILE_NAME) - 1].replace("/", ".")
            if all(map(str.isidentifier, name.split("."))) and _holds_contract(distribution, path):
                names.append(name)
    yield from names
    # System packages have no RECORD, and that of an editable install does not list the source tree.
    is_editable = '"editable"' in (distribution.read_text("direct_url.json") or "")
    if not names and (is_editable or not record):
        yield from filter(_has_contract, (distribution.read_text("top_level.txt") or "").split())


def _holds_contract(distribution: metadata.Distribution, path: str) -> bool:
    try:
        data = cast(Traversable, distribution.locate_file(path)).read_bytes()
    except OSError:
        return False
    try:
        return is_contract(json.loads(data))
    except (ValueError, RecursionError):
        # A damaged contract is listed, so that `load` can say what is wrong with it.
        return b'"digest": "sha256:' in data


def _has_contract(package: str) -> bool:
    try:
        find_contract(package)
    except (ContractNotFound, OSError):
        return False
    except ContractError:
        pass
    return True
