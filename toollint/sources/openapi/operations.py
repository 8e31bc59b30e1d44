"""Make a tool of each operation."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from toollint.core.catalog import Catalog, Entry
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Severity
from toollint.runtime import ToolSpec
from toollint.runtime.spec import Json
from toollint.sources.documents.json_document import DocumentError
from toollint.sources.lists.parameter_lists import property_schemas
from toollint.sources.lists.tool_list import MAX_TOOLS, checked_name
from toollint.sources.openapi.arguments import Arguments, named
from toollint.sources.openapi.description import Description
from toollint.sources.openapi.schemas import Schemas

MAX_CHARACTERS = 100_000_000

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")


@dataclass(frozen=True)
class _Operation:
    method: str
    path: str
    written: Json
    shared_parameters: list[Any]


def read_operations(description: Description, *, nested_places: bool = True) -> Catalog:
    """An operation that cannot be read becomes an `unresolved` finding, and the rest are still returned."""
    catalog = Catalog()
    schemas = Schemas(description)
    operations = list(islice(_operations(description, catalog.findings), MAX_TOOLS + 1))
    if len(operations) > MAX_TOOLS:
        reason = f"more than the limit of {MAX_TOOLS:,} operations"
        raise DocumentError(description.place(None), reason, "Split the description, or remove paths.")
    characters = 0
    for name, operation in _with_names(operations):
        checked_name(name, description.place(operation.written))
        try:
            entry = _entry(name, operation, description, schemas, nested_places)
        except DocumentError as error:
            finding = _unresolved(f"Operation '{name}'", error, [name])
            finding.places = list(dict.fromkeys([description.place(operation.written), error.place]))
            catalog.findings.append(finding)
            continue
        catalog.entries.append(entry)
        characters += len(json.dumps(entry.spec.to_mcp(), ensure_ascii=False))
        if characters > MAX_CHARACTERS:
            raise InputError(
                f"{description.place(None)}: its operations take more than the limit of {MAX_CHARACTERS:,} characters, "
                "counting shared text at each use. Split the description, or remove paths."
            )
    catalog.texts = description.texts
    return catalog


def _operations(description: Description, findings: list[Finding]) -> Iterator[_Operation]:
    paths = description.field(description.root, "paths", dict)
    for path, node in paths.items():
        if path.startswith("x-") or node is None:
            continue
        try:
            item = description.definition(node, "it", paths) | node
            shared = description.field(item, "parameters", list)
            for method in item:
                if method.lower() in _METHODS:
                    written = description.definition(item[method], f'"{method}"', node)
                    yield _Operation(method.upper(), path, written, shared)
            for method, other in description.field(item, "additionalOperations", dict).items():
                yield _Operation(method, path, description.definition(other, f'"{method}"', node), shared)
        except DocumentError as error:
            findings.append(_unresolved(f"Path '{path}'", error, []))


def _with_names(operations: list[_Operation]) -> Iterator[tuple[str, _Operation]]:
    """Name each operation. A name made from the path changes if it is taken; a repeated `operationId` is kept."""
    taken = {_text(operation.written.get("operationId")) for operation in operations}
    for operation in operations:
        if not (name := _text(operation.written.get("operationId"))):
            steps = operation.path.strip("/").replace("{", "").replace("}", "").replace("/", "_")
            name = stem = f"{operation.method.lower()}_{steps or 'root'}"
            copies = 1
            while name in taken:
                copies += 1
                name = f"{stem}_{copies}"
            taken.add(name)
        yield name, operation


def _entry(name: str, operation: _Operation, description: Description, schemas: Schemas, nested_places: bool) -> Entry:
    written = operation.written
    schemas.start_tool()
    reader = Arguments(description, schemas)
    parameters = reader.parameters(operation.path, operation.shared_parameters, written)
    body = reader.body(written)
    arguments = named(parameters + body.arguments)
    schema: Json = {"type": "object", "properties": {key: each.schema for key, each in arguments.items()}}
    if required := [key for key, each in arguments.items() if each.required]:
        schema["required"] = required
    fields = {each.name: key for key, each in arguments.items() if each.location == "body"}
    if body.required_if_sent and len(fields) > 1:
        first, *rest = (fields[each] for each in body.required_if_sent)
        dependent = {key: rest if key == first else [first] for key in fields.values()}
        schema["dependentRequired"] = {key: needed for key, needed in dependent.items() if needed}
    if definitions := schemas.definitions():
        schema["$defs"] = definitions

    request: Json = {"method": operation.method, "path": operation.path}
    if body.media_type:
        request["mediaType"] = body.media_type
    request["arguments"] = {key: {"in": each.location, "name": each.name} for key, each in arguments.items()}
    texts = dict.fromkeys(filter(None, (_text(written.get(key)) for key in ("summary", "description"))))
    tags = tuple(filter(None, map(_text, description.field(written, "tags", list))))
    spec = ToolSpec(name, " — ".join(texts) or None, schema, meta={"openapi": request}, keywords=tags)

    nested = property_schemas(schema) if nested_places else ()
    origins: Json = {path: schemas.origins[id(child)][1] for path, child in nested if id(child) in schemas.origins}
    origins |= {key: each.written for key, each in arguments.items()}
    places = {path: place for path, node in origins.items() if (place := description.place(node)).line}
    return Entry(spec, description.place(written), places)


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _unresolved(subject: str, error: DocumentError, tools: list[str]) -> Finding:
    message = f"{subject} cannot be read: {error.reason}."
    place = error.place
    return Finding("unresolved", Severity.ERROR, message, tools, places=[place], remedy=error.remedy)
