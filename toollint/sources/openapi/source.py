"""The public source of tools for an OpenAPI description, with its optional validation."""

import datetime
import json
import os
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from toollint.core.errors import InputError
from toollint.core.files import read_bytes, shown_path
from toollint.core.findings import Place
from toollint.runtime import ToolSpec
from toollint.sources.documents.json_document import MAX_DEPTH, MAX_VALUES, DocumentError
from toollint.sources.documents.parsing import parse
from toollint.sources.openapi.description import Description
from toollint.sources.openapi.operations import read_operations


class OpenAPISource:
    """One tool for each operation of an OpenAPI 3.0 to 3.2 description: a dict, or the path of a JSON or YAML file.

    `validate=True` first checks the whole description against OpenAPI's own schema. Either way, an operation that
    cannot be read, or a repeated `operationId`, raises `ValueError`.
    """

    def __init__(self, spec: Mapping[str, Any] | str | os.PathLike[str], *, validate: bool = False) -> None:
        if isinstance(spec, Mapping):
            description = Description(_InMemory(spec), None)
        else:
            path = Path(spec)
            description = Description(parse(read_bytes(path), shown_path(path)), path)
        if validate:
            _validate(description)
        catalog = read_operations(description, nested_places=False)
        faults = [f"{each.places[-1]}: {each.message} {each.remedy}" for each in catalog.findings]
        requests: dict[str, str] = {}
        for entry in catalog.entries:
            request = "{method} {path}".format_map((entry.spec.meta or {})["openapi"])
            if (first := requests.setdefault(entry.spec.name, request)) != request:
                faults.append(
                    f"{entry.place}: duplicate operationId {entry.spec.name!r}, on {first} and {request}. Rename one."
                )
        if faults:
            raise InputError("\n".join(faults))
        self._tools = [entry.spec for entry in catalog.entries]
        self._shown = description.place(None).file

    def tools(self) -> list[ToolSpec]:
        return list(self._tools)

    def __repr__(self) -> str:
        return f"OpenAPISource({self._shown})"


def _validate(description: Description) -> None:
    """Raise for the first fault. Only openapi-spec-validator's schemas are used, as its checks fetch `$ref`s."""
    if find_spec("openapi_spec_validator") is None:
        raise InputError("Validating OpenAPI needs an extra: pip install 'toollint-build[openapi]'")
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for
    from openapi_spec_validator import schemas
    from referencing import Registry

    schema = dict(getattr(schemas, f"schema_v3{description.minor_version}"))
    first = next(validator_for(schema)(schema, registry=Registry()).iter_errors(description.root), None)
    if first is None:
        return
    error = best_match([first])
    node = holder = description.root
    for step in error.absolute_path:
        node = node[step]
        holder = node if isinstance(node, dict) else holder
    message = error.message if len(error.message) <= 200 else f"...{error.message[-200:]}"
    reason = f"not valid OpenAPI at {error.json_path}: {message}"
    raise DocumentError(description.place(holder), reason, "Correct it, or pass validate=False.")


class _InMemory:
    """A copy of the caller's dict, without the dates and number keys that a YAML loader may have put there."""

    shown = "<dict>"
    text = ""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self._room = MAX_VALUES
        self.values = [self._copy(spec, 0)]

    def place(self, node: object) -> Place:
        return Place(self.shown)

    def _copy(self, value: Any, depth: int) -> Any:
        self._room -= 1
        if depth > MAX_DEPTH or self._room < 0:
            raise InputError(
                f"{self.shown}: it contains itself, or is past the limit of {MAX_DEPTH} levels or {MAX_VALUES:,} "
                "values. Use $ref for what repeats."
            )
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self._copy(item, depth + 1) for item in value]
        if isinstance(value, Mapping):
            return {self._key(key): self._copy(item, depth + 1) for key, item in value.items()}
        if isinstance(value, datetime.date | datetime.time):
            return value.isoformat()
        raise InputError(f"{self.shown}: {value!r:.40} is not a JSON value. Replace it with text or a number.")

    def _key(self, key: object) -> str:
        plain = self._copy(key, 0)
        return plain if isinstance(plain, str) else json.dumps(plain)
