"""Gather an operation's parameters and body into one namespace."""

import re
from dataclasses import dataclass, field
from typing import Any

from toollint.runtime.spec import Json
from toollint.sources.documents.json_document import DocumentError
from toollint.sources.openapi.description import Description
from toollint.sources.openapi.schemas import ANNOTATIONS, KEYWORDS, Schemas, required_names

_LOCATIONS = ("path", "query", "querystring", "header", "cookie", "body")
"""Where two arguments have one name, the earlier location keeps it."""
_IGNORED_HEADERS = ("accept", "content-type", "authorization")  # As the specification says.
_MEDIA_BY_PREFERENCE = ("application/json", "json", "application/x-www-form-urlencoded", "multipart/form-data", "")
_BEYOND_FIELDS = (KEYWORDS | {"$dynamicRef"}) - ANNOTATIONS - {"type", "properties", "required", "allOf", "format"}
_OPENNESS = ("additionalProperties", "unevaluatedProperties")


@dataclass(frozen=True)
class RequestArgument:
    name: str | None
    """Its name in the request, or None for the whole body."""
    location: str
    schema: Any
    required: bool
    written: object


@dataclass
class Body:
    arguments: list[RequestArgument] = field(default_factory=list)
    media_type: str | None = None
    required_if_sent: list[str] = field(default_factory=list)
    """The required fields of a body that may be left out."""


def named(arguments: list[RequestArgument]) -> dict[str, RequestArgument]:
    """Give each argument its own name or, if that is taken, one that starts with its location."""
    owners: dict[str, RequestArgument] = {}
    for argument in sorted(arguments, key=lambda each: _LOCATIONS.index(each.location)):
        owners.setdefault(argument.name or "body", argument)
    namespace: dict[str, RequestArgument] = {}
    for argument in arguments:
        name = argument.name or "body"
        if owners[name] is not argument:
            name = stem = f"{argument.location}_{name}" if argument.name else "request_body"
            copies = 1
            while owners.setdefault(name, argument) is not argument:
                copies += 1
                name = f"{stem}_{copies}"
        namespace[name] = argument
    return namespace


class Arguments:
    def __init__(self, description: Description, schemas: Schemas) -> None:
        self._description = description
        self._schemas = schemas

    def parameters(self, path: str, shared: list[Any], operation: Json) -> list[RequestArgument]:
        """An operation's parameter replaces its path's of the same name and location."""
        declared: dict[tuple[str, str], tuple[Json, Json]] = {}
        for node in shared + self._description.field(operation, "parameters", list):
            parameter = self._description.definition(node, "a parameter", operation)
            name, location = parameter.get("name"), parameter.get("in")
            if not isinstance(name, str | int) or name == "" or location not in _LOCATIONS[:-1]:
                reason = f"a parameter has the name {name!r:.40} and the location {location!r:.40}"
                remedy = 'Give it a "name", and set "in" to path, query, querystring, header or cookie.'
                raise DocumentError(self._description.place(parameter), reason, remedy)
            key = str(name).lower() if location == "header" else str(name)
            if location != "header" or key not in _IGNORED_HEADERS:
                declared[location, key] = (node, parameter)
        arguments = [self._parameter(node, parameter) for node, parameter in declared.values()]
        undeclared = [name for name in re.findall(r"\{([^{}]+)\}", path) if ("path", name) not in declared]
        return arguments + [
            RequestArgument(name, "path", {"type": "string"}, True, operation) for name in dict.fromkeys(undeclared)
        ]

    def _parameter(self, node: Json, parameter: Json) -> RequestArgument:
        holder = parameter if "schema" in parameter else self._media(parameter)[1]
        # Descriptions converted from Swagger 2 may still have the type on the parameter itself.
        schema = self._schemas.convert(holder.get("schema", parameter if "type" in parameter else None))
        if isinstance(schema, dict):
            schema |= _described(node) or _described(parameter)
            if parameter.get("deprecated") is True:
                schema["deprecated"] = True
            # Text may show how some other value looks in a URL, as `a,b` does for an array.
            example = parameter.get("example")
            if example is not None and isinstance(example, str) == (schema.get("type") == "string"):
                schema["examples"] = [example]
        required = parameter["in"] == "path" or parameter.get("required") is True
        return RequestArgument(str(parameter["name"]), parameter["in"], schema, required, parameter)

    def body(self, operation: Json) -> Body:
        """Return the body's fields as arguments, or the whole body as one if its fields do not fully describe it."""
        if (node := operation.get("requestBody")) is None:
            return Body()
        body = self._description.definition(node, "the request body", operation)
        media_type, media = self._media(body)
        if media_type is None:
            return Body()
        parts = self._schemas.parts(media.get("schema"))
        if _is_only_fields(parts):
            return self._fields(parts, media_type, is_optional=body.get("required") is not True)
        schema = self._schemas.convert(media.get("schema", {} if "json" in media_type else {"type": "string"}))
        if isinstance(schema, dict):
            schema |= _described(node) or _described(body)
        return Body([RequestArgument(None, "body", schema, body.get("required") is True, body)], media_type)

    def _fields(self, parts: list[Json], media_type: str, *, is_optional: bool) -> Body:
        hidden = self._schemas.read_only(parts)
        required = dict.fromkeys(name for part in parts for name in required_names(part) if name not in hidden)
        declarations: dict[str, list[Any]] = {}
        for part in parts:
            for name, child in self._description.field(part, "properties", dict).items():
                if name not in hidden and child not in declarations.setdefault(name, []):
                    declarations[name].append(child)
        declarations |= {name: [{}] for name in required if name not in declarations}
        arguments = [
            RequestArgument(name, "body", self._all_of(written), name in required and not is_optional, written[-1])
            for name, written in declarations.items()
        ]
        return Body(arguments, media_type, list(required) if is_optional else [])

    def _all_of(self, written: list[Any]) -> Any:
        if len(written) == 1:
            return self._schemas.convert(written[0])
        hidden = frozenset(self._schemas.read_only([part for each in written for part in self._schemas.parts(each)]))
        schemas = [self._schemas.convert(each, hidden) for each in written]
        return {"allOf": schemas, **next(filter(None, map(_described, reversed(schemas))), {})}

    def _media(self, owner: Json) -> tuple[str | None, Json]:
        content = self._description.field(owner, "content", dict)
        for ending in _MEDIA_BY_PREFERENCE:
            for media_type in content:
                if media_type.partition(";")[0].strip().lower().endswith(ending):
                    media = self._description.field(content, media_type, dict)
                    media = self._description.definition(media, f'"{media_type}"', owner)
                    if "itemSchema" in media:  # A stream, such as JSON Lines.
                        media = {"schema": {"type": "array", "items": media["itemSchema"]}} | media
                    return media_type, media
        return None, {}


def _described(node: Any) -> Json:
    text = node.get("description") if isinstance(node, dict) else None
    return {"description": text} if isinstance(text, str) and text.strip() else {}


def _is_only_fields(parts: list[Json]) -> bool:
    for part in parts:
        if part.get("type", "object") not in ("object", ["object"], ["object", "null"], ["null", "object"]):
            return False
        for keyword in part.keys() & _BEYOND_FIELDS:
            if keyword not in _OPENNESS or part[keyword] not in (True, False, {}):
                return False
    return any(part.get("properties") or any(part.get(keyword) is False for keyword in _OPENNESS) for part in parts)
