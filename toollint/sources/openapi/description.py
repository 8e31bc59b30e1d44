"""An OpenAPI description with the files it refers to. Nothing here touches the network."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path
from toollint.core.findings import Place
from toollint.runtime.schema import follow_pointer
from toollint.runtime.spec import Json
from toollint.sources.documents.json_document import DocumentError
from toollint.sources.documents.parsing import Document, parse

_Container = TypeVar("_Container", dict[str, Any], list[Any])
_BUNDLE = "Copy what it points at into the description, under components."


class Description:
    def __init__(self, document: Document, path: Path | None) -> None:
        """Without a `path`, no `$ref` may lead to another file."""
        self._document = document
        self._path = Path(os.path.realpath(path)) if path else None
        self._files = {self._path: document}
        self._homes: dict[int, Path] = {}
        """The file of each object that is not in the first."""
        self._identified: dict[Path | None, dict[str, Json]] = {}
        self._followed: dict[int, Any] = {}
        self.root = _root(document)
        self.minor_version = int(str(self.root["openapi"]).split(".")[1])

    @property
    def texts(self) -> dict[str, str]:
        return {document.shown: document.text for document in self._files.values()}

    def place(self, node: object) -> Place:
        return self._files[self._homes.get(id(node), self._path)].place(node)

    def field(self, node: Json, key: str, kind: type[_Container]) -> _Container:
        """Return an object or an array, which is empty if it is left out."""
        value = node.get(key)
        if value is None or isinstance(value, kind):
            return value or kind()
        remedy = f"Make it {'an object' if kind is dict else 'an array'}."
        raise DocumentError(self.place(node), f'"{key}" is {value!r:.40}', remedy)

    def in_force(self, schema: Json) -> Json:
        """Drop the siblings of a `$ref`, which 3.0 ignores. A description stays, as it constrains nothing."""
        if self.minor_version or "$ref" not in schema:
            return schema
        return {key: schema[key] for key in ("$ref", "description") if key in schema}

    def definition(self, node: Any, what: str, around: Json) -> Json:
        """Return a path item, parameter or body, with its `$ref` followed."""
        end = self.followed(node)
        if not isinstance(end, dict):
            raise DocumentError(self.place(around), f"{what} is {end!r:.40}", "Make it an object.")
        return end

    def followed(self, node: Any) -> Any:
        """Return the end of a chain of `$ref`s."""
        chain: set[int] = set()
        while isinstance(node, dict) and "$ref" in node:
            if id(node) in chain:
                reason = f"the $ref {node['$ref']!r} leads only back to itself"
                raise DocumentError(self.place(node), reason, "Point it at a definition.")
            chain.add(id(node))
            node = self._followed[id(node)] if id(node) in self._followed else self.target(node)
        self._followed |= dict.fromkeys(chain, node)
        return node

    def target(self, node: Json, keyword: str = "$ref") -> Any:
        """Return what this object's reference points at."""
        reference = node[keyword]
        if not isinstance(reference, str):
            raise DocumentError(self.place(node), f"a $ref is {reference!r:.40}", "Put quotes around its value.")
        address, _, fragment = map(unquote, reference.partition("#"))
        home = self._homes.get(id(node), self._path)
        found: Any = self._identifiers(home).get(address) if address else self._files[home].values[0]
        if found is None:
            home = self._load(address, home, node)
            found = self._files[home].values[0]
        try:
            if fragment and not fragment.startswith("/"):
                return self._identifiers(home)[f"#{fragment}"]
            return follow_pointer(found, fragment)
        except LookupError:
            reason = f"the $ref {reference!r} points at nothing"
            raise DocumentError(self.place(node), reason, "Correct it, or add the definition.") from None

    def _identifiers(self, home: Path | None) -> dict[str, Json]:
        if home not in self._identified:
            self._identified[home] = {
                prefix + node[keyword]: node
                for node in _objects(self._files[home].values)
                for keyword, prefix in (("$id", ""), ("$self", ""), ("$anchor", "#"), ("$dynamicAnchor", "#"))
                if isinstance(node.get(keyword), str)
            }
        return self._identified[home]

    def _load(self, address: str, home: Path | None, node: Json) -> Path:
        place = self.place(node)
        if ":" in address or "\0" in address or address.startswith(("//", "\\\\")):
            raise DocumentError(place, f"the $ref to {address!r} is remote, and is never fetched", _BUNDLE)
        if home is None or self._path is None:
            raise DocumentError(place, f"the $ref to {address!r} has no folder to start from", _BUNDLE)
        path = Path(os.path.realpath(home.parent / address))
        if path not in self._files:
            if not path.is_relative_to(self._path.parent):
                raise DocumentError(place, f"the $ref to {address!r} leaves the description's folder", _BUNDLE)
            if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
                raise DocumentError(place, f"the $ref to {address!r} names no file", "Correct the path.")
            document = parse(read_bytes(path), shown_path(path))
            if len(document.values) != 1:
                raise DocumentError(place, f"{address!r} does not hold exactly one value", "Correct that file.")
            self._files[path] = document
            self._homes |= {id(each): path for each in _objects(document.values)}
        return path


def _root(document: Document) -> Json:
    root = document.values[0] if len(document.values) == 1 else None
    if not isinstance(root, dict) or not {"openapi", "swagger"} & root.keys():
        raise InputError(
            f'{document.shown}: not an OpenAPI description, which is one object with an "openapi" version. '
            "Name the description's main file. Tool lists are read from JSON only."
        )
    if "openapi" not in root:
        raise InputError(
            f"{document.shown}: this is Swagger 2, and only OpenAPI 3.0 to 3.2 are read. "
            "Convert it first, for example with `npx swagger2openapi`."
        )
    if str(root["openapi"]).split(".")[:2] not in (["3", "0"], ["3", "1"], ["3", "2"]):
        raise InputError(f"{document.shown}: its version is {root['openapi']!r:.40}. Give OpenAPI 3.0, 3.1 or 3.2.")
    return root


def _objects(values: list[Any]) -> Iterator[Json]:
    pending = list(values)
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending += node.values()
        elif isinstance(node, list):
            pending += node
