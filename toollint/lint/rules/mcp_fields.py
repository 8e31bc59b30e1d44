"""Rules about the fields that only MCP has."""

import re
from collections.abc import Iterator, Sequence

from toollint.core.catalog import Entry
from toollint.core.findings import Finding
from toollint.lint.context import Context
from toollint.lint.targets.survey import (
    Objection,
    chosen_targets,
    is_recursive_model,
    objection_finding,
    objections_to,
    subject,
)
from toollint.runtime.schema import Subschema
from toollint.runtime.spec import task_support

_HTTP_TOKEN = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_LABEL = r"[A-Za-z](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_META_KEY = re.compile(rf"(?:{_LABEL}(?:\.{_LABEL})*/)?(?:[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?)?")
_RESERVED_PREFIX = re.compile(r"[^./]+\.(?:mcp|modelcontextprotocol)(?:\.[^/]*)?/")
_FRAMEWORK_META_KEYS = ("_fastmcp",)
_ANNOTATION_TYPES = {"title": str} | dict.fromkeys(
    ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"), bool
)


def boolean_property(context: Context) -> Iterator[Finding]:
    """A top-level property of an input or output schema is `true` or `false`, not an object.

    JSON Schema allows that, and generators write `true` for a value of any type. MCP revisions 2025-06-18 and
    2025-11-25 do not, and a client that checks the list against them drops the whole server. It is an error for `mcp`.

    Bad:

    ```json
    [{"name": "note_bed", "inputSchema": {"type": "object", "properties": {"note": true}}}]
    ```

    Good:

    ```json
    [{"name": "note_bed", "inputSchema": {"type": "object", "properties": {"note": {}}}}]
    ```
    """
    objections = _in_older_revisions("boolean_property", context)
    for entry in context.catalog.entries if objections else ():
        for side, root in (("input", entry.spec.input_schema), ("output", entry.spec.output_schema or {})):
            properties = root.get("properties")
            for name, schema in properties.items() if isinstance(properties, dict) else ():
                if isinstance(schema, bool):
                    fault = (
                        f"The {side} schema of '{entry.spec.name}' has {str(schema).lower()} as its property '{name}'"
                    )
                    remedy = "Give it a schema with a type, or {} for any value." if schema else 'Write {"not": {}}.'
                    parameter = name if side == "input" else None
                    made = objection_finding("boolean_property", fault, objections, [entry], remedy, parameter)
                    yield made.about(f"{side} {name}")


def output_schema_root(context: Context) -> Iterator[Finding]:
    """An output schema does not have `"type": "object"` at its root.

    MCP revisions 2025-06-18 and 2025-11-25 need that, and one such tool makes a client reject the whole list. It is an
    error for `mcp`. Revision 2026-07-28 takes any root: turn the rule off if all your clients speak it.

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
    objections = _in_older_revisions("output_root", context)
    for entry in context.catalog.entries if objections else ():
        schema = entry.spec.output_schema
        if schema is not None and schema.get("type") != "object" and not is_recursive_model(entry, schema):
            fault = f"The output schema of '{entry.spec.name}' is not an object at its root"
            remedy = 'Use "type": "object", with the value under a property such as "result".'
            yield objection_finding("output_schema_root", fault, objections, [entry], remedy)


def invalid_header(context: Context) -> Iterator[Finding]:
    """An `x-mcp-header` is not an HTTP token, repeats another, or is on a parameter that cannot have one.

    Header names must differ by more than case, and only a string, integer or boolean parameter can be sent as one.
    The Python SDK wants that as its single `type`, so `str | None` will not do. The parameter must be reached from the
    root through `properties` alone: not through `$ref`, `items` or a union, and not in an unused definition.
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
    for entry in context.catalog.entries if objections else ():
        for node, reason, remedy in _header_faults(context.nodes(entry.spec.input_schema)):
            fault = f"{subject(entry, node.parameter)} has an x-mcp-header {reason}"
            made = objection_finding("invalid_header", fault, objections, [entry], remedy, node.parameter)
            yield made.about(repr(node.schema["x-mcp-header"]))


def invalid_metadata(context: Context) -> Iterator[Finding]:
    """An annotation, an icon or `execution` has a wrong value, or a `_meta` key is malformed or reserved.

    Hints are `true` or `false`, `title` is a string, an icon has a `src`, and `taskSupport` is `forbidden`,
    `optional` or `required`; anything else is an error for `mcp`. A `_meta` key is an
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


def _in_older_revisions(construct: str, context: Context) -> list[Objection]:
    objections = objections_to(construct, chosen_targets(context))
    return [(f"{name} (revisions 2025-06-18 and 2025-11-25)", outcome) for name, outcome in objections]


def _header_faults(nodes: Sequence[Subschema]) -> Iterator[tuple[Subschema, str, str]]:
    marked = [node for node in nodes if "x-mcp-header" in node.schema]
    chained: set[Subschema] = set()
    pending = [nodes[0]] if marked else []
    while pending:
        below = {child for keyword, _, child in pending.pop().children if keyword == "properties"} - chained
        chained |= below
        pending += below
    taken: set[str] = set()
    for node in marked:
        header, rename = node.schema["x-mcp-header"], "Give it a name of its own, in letters, digits and hyphens."
        if not isinstance(header, str) or not _HTTP_TOKEN.fullmatch(header):
            yield node, f"{header!r:.60}, which is not an HTTP token", rename
            continue
        if header.lower() in taken:
            yield node, f"'{header}', which another parameter has too", rename
        elif node not in chained:
            remedy = 'Move it to a parameter that is not under "$ref", "items" or a union, or remove it.'
            yield node, 'that is not reached from the root through "properties" alone', remedy
        elif node.schema.get("type") not in ("string", "integer", "boolean"):
            remedy = 'Give the parameter one of those as its only "type", without null, or remove the header.'
            yield node, "but is not a string, integer or boolean property", remedy
        taken.add(header.lower())


def _is_icon(icon: object) -> bool:
    return isinstance(icon, dict) and isinstance(icon.get("src"), str) and isinstance(icon.get("sizes"), list | None)


def _metadata_faults(entry: Entry) -> Iterator[tuple[str, str, str, str]]:
    name = entry.spec.name
    for key, value in (entry.spec.annotations or {}).items():
        if value is not None and not isinstance(value, _ANNOTATION_TYPES.get(key, object)):
            remedy = "Make it a string." if key == "title" else "Make it true or false, without quotes."
            yield "annotation", key, f"The annotation {key} of '{name}' is {value!r:.60}", remedy
    if not all(map(_is_icon, entry.spec.icons or ())):
        remedy = (
            'Write each as {"src": "https://...", "mimeType": "image/png", "sizes": ["48x48"]}; only "src" is needed.'
        )
        yield "annotation", "icons", f"An icon of '{name}' is malformed", remedy
    if (support := task_support(entry.spec)) not in ("forbidden", "optional", "required"):
        remedy = 'Make it "forbidden", "optional" or "required".'
        yield "annotation", "taskSupport", f"The taskSupport of '{name}' is {support!r:.60}", remedy
    for key in map(str, entry.spec.meta or ()):
        remedy = "Use a key of your own, such as 'com.example/name'."
        if not _META_KEY.fullmatch(key) and key not in _FRAMEWORK_META_KEYS:
            yield "meta_key", key, f"The _meta key '{key}' of '{name}' is malformed", remedy
        elif _RESERVED_PREFIX.match(key):
            yield "meta_key", key, f"The _meta key '{key}' of '{name}' has a prefix that MCP reserves", remedy
