"""Rules about the fields that only MCP has."""

import re
from collections.abc import Iterator

from toollint.core.catalog import Entry
from toollint.core.findings import Finding
from toollint.lint.context import Context
from toollint.lint.targets.survey import (
    chosen_targets,
    is_recursive_model,
    objection_finding,
    objections_to,
    subject,
    surveyed,
)
from toollint.runtime.schema import Subschema

_HTTP_TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_META_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)?")
_RESERVED_PREFIX = re.compile(r"[^./]+\.(?:mcp|modelcontextprotocol)(?:\.[^/]*)?/")
_FRAMEWORK_META_KEYS = ("_fastmcp",)
_ANNOTATION_TYPES = {"title": str} | dict.fromkeys(
    ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"), bool
)


def output_schema_root(context: Context) -> Iterator[Finding]:
    """An output schema does not have `"type": "object"` at its root.

    MCP revisions 2025-06-18 and 2025-11-25 need that, and one such tool makes a client reject the whole list. It is an
    error for `mcp`.

    Bad:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object"}, "outputSchema": {"type": "array"}}]
    ```

    Good:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object"},
      "outputSchema": {"type": "object", "properties": {"beds": {"type": "array"}}}}]
    ```
    """
    objections = objections_to("output_root", chosen_targets(context))
    for entry in context.catalog.entries if objections else ():
        schema = entry.spec.output_schema
        if schema is not None and schema.get("type") != "object" and not is_recursive_model(entry, schema):
            fault = f"The output schema of '{entry.spec.name}' is not an object at its root"
            remedy = 'Use "type": "object", with the value under a property such as "result".'
            yield objection_finding("output_schema_root", fault, objections, [entry], remedy)


def invalid_header(context: Context) -> Iterator[Finding]:
    """An `x-mcp-header` is not an HTTP token, repeats another, or is on a parameter of the wrong type.

    Header names must differ by more than case, and only a string, integer or boolean parameter can be sent as one.
    HTTP clients must drop a tool that breaks this, so it is an error for `mcp`.

    Bad:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object", "properties": {
      "site": {"type": "string", "x-mcp-header": "Garden Site"}}}}]
    ```

    Good:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object", "properties": {
      "site": {"type": "string", "x-mcp-header": "Garden-Site"}}}}]
    ```
    """
    objections = objections_to("header", chosen_targets(context))
    remedy = "Give a string, integer or boolean parameter a header name of its own, in letters, digits and hyphens."
    for tool in surveyed(context) if objections else ():
        taken: set[str] = set()
        for node in tool.nodes:
            if "x-mcp-header" in node.schema and (reason := _header_fault(node, taken)):
                fault = f"{subject(tool.entry, node.parameter)} has an x-mcp-header {reason}"
                made = objection_finding("invalid_header", fault, objections, [tool.entry], remedy, node.parameter)
                yield made.about(repr(node.schema["x-mcp-header"]))


def invalid_metadata(context: Context) -> Iterator[Finding]:
    """An annotation has a value of the wrong type, or a `_meta` key is malformed or reserved.

    Hints are `true` or `false` and `title` is a string; anything else is an error for `mcp`. A `_meta` key is an
    optional reverse-DNS prefix and `/`, then a name, and a prefix whose second label is `mcp` or
    `modelcontextprotocol` is reserved. No client is known to refuse a key, so those are warnings.

    Bad:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": "always"}}]
    ```

    Good:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]
    ```
    """
    targets = chosen_targets(context)
    for entry in context.catalog.entries:
        for construct, key, fault, remedy in _metadata_faults(entry):
            if objections := objections_to(construct, targets):
                yield objection_finding("invalid_metadata", fault, objections, [entry], remedy).about(key)


def _header_fault(node: Subschema, taken: set[str]) -> str | None:
    header = node.schema["x-mcp-header"]
    if not isinstance(header, str) or not _HTTP_TOKEN.fullmatch(header):
        return f"{header!r:.60}, which is not an HTTP token"
    if header.lower() in taken:
        return f"'{header}', which another parameter has too"
    taken.add(header.lower())
    types = [kind for each in node.family() for kind in each.types if kind != "null"]
    is_plain = types and all(kind in ("string", "integer", "boolean") for kind in types)
    return None if is_plain and node.keyword == "properties" else "but is not a string, integer or boolean property"


def _metadata_faults(entry: Entry) -> Iterator[tuple[str, str, str, str]]:
    name = entry.spec.name
    for key, value in (entry.spec.annotations or {}).items():
        if value is not None and not isinstance(value, _ANNOTATION_TYPES.get(key, object)):
            remedy = "Make it a string." if key == "title" else "Make it true or false, without quotes."
            yield "annotation", key, f"The annotation {key} of '{name}' is {value!r:.60}", remedy
    for key in map(str, entry.spec.meta or ()):
        remedy = "Use a key of your own, such as 'com.example/name'."
        if not _META_KEY.fullmatch(key) and key not in _FRAMEWORK_META_KEYS:
            yield "meta_key", key, f"The _meta key '{key}' of '{name}' is malformed", remedy
        elif _RESERVED_PREFIX.match(key):
            yield "meta_key", key, f"The _meta key '{key}' of '{name}' has a prefix that MCP reserves", remedy
