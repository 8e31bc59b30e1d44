"""Choose the parser for a file of data."""

import re
from importlib.util import find_spec
from typing import Any, Protocol

from toollint.core.errors import InputError
from toollint.core.findings import Place
from toollint.sources.documents.json_document import JsonDocument, document_text

_YAML_VERSION_LINE = re.compile(r"""^["']?(?:openapi|swagger)["']? *:""", re.MULTILINE)
_JSON_START = re.compile(r"\s*[{\[]")


class Document(Protocol):
    shown: str
    text: str
    values: list[Any]

    def place(self, node: object) -> Place: ...


def is_yaml(data: bytes, shown: str) -> bool:
    """Tell YAML by the file's name or, since standard input has none, by OpenAPI's version line."""
    if shown.lower().endswith((".yaml", ".yml")):
        return True
    text = document_text(data, shown)
    return not _JSON_START.match(text) and bool(_YAML_VERSION_LINE.search(text))


def parse(data: bytes, shown: str) -> Document:
    if not is_yaml(data, shown):
        return JsonDocument(data, shown)
    if find_spec("yaml") is None:
        raise InputError(f"{shown}: reading YAML needs an extra: pip install 'toollint-build[openapi]'")
    from toollint.sources.documents.yaml_document import YamlDocument

    return YamlDocument(data, shown)
