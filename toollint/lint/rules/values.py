"""Rules about the values that a schema offers, and the references that it makes."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import urldefrag, urljoin

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding
from toollint.lint.instances import Misfit, misfit
from toollint.lint.metaschema import faults
from toollint.runtime.schema import Schema, Subschema, resolve

_SEVERAL = 5
_ADMITS_NONE = re.compile(r"(?:\| *None|None *\||\bOptional\[|\[None\]|\bUnion\[.*\bNone\b)")


def invalid_default(context: Context) -> Iterator[Finding]:
    """A default value fails the schema that offers it.

    Clients and models fill in the default that they are shown, and the server then refuses the call. The usual
    cause is `season: str = None`. It is an error, unless the annotation is right and the framework dropped `null`
    from the schema, which is no finding. Where nothing shows which it was, a null default warns: in a
    contract, and, outside a build, in a tool list that has several and hardly ever allows `null`, as some
    generators leave it.

    Formats are not checked. A `pattern` gets a tenth of a second, and one that has no answer by then is a warning.

    Bad:

    ```json
    [{"name": "list_chores", "inputSchema": {"type": "object", "properties": {
      "season": {"type": "string", "default": null}}}}]
    ```

    Good:

    ```json
    [{"name": "list_chores", "inputSchema": {"type": "object", "properties": {
      "season": {"type": ["string", "null"], "default": null}}}}]
    ```
    """
    misfits = [(entry, _own_misfits(context, entry, "default")) for entry in context.catalog.entries]
    nulls = Counter(entry.source for entry, found in misfits for _, value, _ in found if value is None)
    stripped = {source for source, count in nulls.items() if _drops_null(context, source, count)}
    for entry, found in misfits:
        for path, value, fault in found:
            severity, message, remedy = _verdict("The default", entry, path, fault)
            spelled = entry.authoring.type_texts.get(path or "", "") if entry.authoring else ""
            if value is None and entry.authoring:
                plain = _without_metadata(spelled)
                if path in entry.authoring.nullable_parameters or _ADMITS_NONE.search(plain):
                    continue
                typed = f"is typed {plain}" if plain else "its schema does not allow null"
                message = f"Parameter '{entry.spec.name}.{path}' defaults to None but {typed}."
                remedy = f"Write the type as `{plain or '...'} | None`, or give a default of that type."
            elif value is None:
                severity = Severity.WARNING if entry.spec.file or entry.source in stripped else severity
                remedy = 'Allow "null" in the schema, or remove "default".'
            made = finding("invalid_default", severity, message, [entry], remedy=remedy, parameter=path)
            yield made.about(repr(value))


def invalid_example(context: Context) -> Iterator[Finding]:
    """An example fails the schema that gives it.

    A model copies examples, and the server then refuses the call. Each item of `examples` must be a whole value: for
    a list parameter, a list. It is an error for `examples`, and a warning for OpenAPI's `example`, which is no part
    of JSON Schema. Formats and patterns are treated as in `invalid_default`.

    Bad:

    ```json
    [{"name": "water_beds", "inputSchema": {"type": "object", "properties": {
      "beds": {"type": "array", "items": {"type": "string"}, "examples": ["B4"]}}}}]
    ```

    Good:

    ```json
    [{"name": "water_beds", "inputSchema": {"type": "object", "properties": {
      "beds": {"type": "array", "items": {"type": "string"}, "examples": [["B4"]]}}}}]
    ```
    """
    for entry in context.catalog.entries:
        for keyword in ("examples", "example"):
            for path, value, fault in _own_misfits(context, entry, keyword):
                severity, message, remedy = _verdict("An example", entry, path, fault)
                severity = severity if keyword == "examples" else Severity.WARNING
                made = finding("invalid_example", severity, message, [entry], remedy=remedy, parameter=path)
                yield made.about(repr(value))


def unresolvable_ref(context: Context) -> Iterator[Finding]:
    """A `$ref` leads out of the tool's schema, to an anchor that is not there, or only to other references in a loop.

    A model is sent the schema alone, and MCP forbids clients to fetch references automatically, so nothing says what
    the value should be. It is always an error. `invalid_schema` reports a `#/...` reference that points at nothing.

    Bad:

    ```json
    [{"name": "water_bed", "inputSchema": {"type": "object", "properties": {
      "bed": {"$ref": "https://example.com/bed.json"}}}}]
    ```

    Good:

    ```json
    [{"name": "water_bed", "inputSchema": {"type": "object", "$defs": {"Bed": {"type": "string"}},
      "properties": {"bed": {"$ref": "#/$defs/Bed"}}}}]
    ```
    """
    for entry in context.catalog.entries:
        name = entry.spec.name
        for is_input, root in ((True, entry.spec.input_schema), (False, entry.spec.output_schema or {})):
            for parameter, reference, fault in _broken_references(root, context.nodes(root)):
                path = parameter if is_input else None
                side = "input" if is_input else "output"
                subject = f"The schema of '{name}.{path}'" if path else f"The {side} schema of '{name}'"
                message = f"{subject} has a \"$ref\" to '{reference[:200]}', which {fault}."
                remedy = 'Put the definition under "$defs", and refer to it as "#/$defs/Name".'
                made = finding("unresolvable_ref", Severity.ERROR, message, [entry], remedy=remedy, parameter=path)
                yield made.about(f"{side} {reference}")


def _drops_null(context: Context, source: int, null_defaults: int) -> bool:
    """Tell whether the top-level parameters of a source look as if a generator took `null` out of their types."""
    if context.for_build or null_defaults < _SEVERAL:
        return False
    schemas = (entry.spec.input_schema for entry in context.catalog.entries if entry.source == source)
    nodes = (node for schema in schemas for node in context.nodes(schema) if "." not in (node.parameter or "."))
    return null_defaults >= _SEVERAL * sum("null" in str(node.schema.get("type")) for node in nodes)


def _verdict(noun: str, entry: Entry, path: str | None, fault: Misfit) -> tuple[Severity, str, str]:
    subject = f"{noun} of '{entry.spec.name}.{path}'" if path else f"{noun} in the schema of '{entry.spec.name}'"
    if not fault.is_proved:
        remedy = "Rewrite the pattern without nested or overlapping repeats: it can stall a server too."
        return Severity.WARNING, f"{subject} could not be checked: {fault.reason}.", remedy
    remedy = "Give a value that the schema allows, or widen the schema."
    return Severity.ERROR, f"{subject} fails its own schema: {fault.reason}.", remedy


def _own_misfits(context: Context, entry: Entry, keyword: str) -> list[tuple[str | None, Any, Misfit]]:
    """Return the misfits that the author is to blame for, in a schema that is valid enough to tell."""
    authoring = entry.authoring
    root = (authoring.standard_schema if authoring else None) or entry.spec.input_schema
    found = list(_misfits(context, root, keyword))
    if found and authoring:
        declared = authoring.declared_schema or root
        paths = {path for path, _, _ in _misfits(context, declared, keyword)}
        found = [each for each in found if each[0] in paths and each[0] not in authoring.variadics]
    if found:
        invalid = {fault.parameter for fault in faults(root)}
        found = [each for each in found if each[0] not in invalid]
    return found


def _misfits(context: Context, root: Schema, keyword: str) -> Iterator[tuple[str | None, Any, Misfit]]:
    """Yield the first misfit of each parameter."""
    reported: set[str | None] = set()
    for node in context.nodes(root):
        if keyword not in node.schema:
            continue
        given = node.schema[keyword]
        for value in [given] if keyword != "examples" else given if isinstance(given, list) else []:
            if node.parameter in reported or (value is None and node.schema.get("nullable") is True):
                continue
            if fault := misfit(context, value, node.schema, root):
                reported.add(node.parameter)
                yield node.parameter, value, fault


def _without_metadata(annotation: str) -> str:
    try:
        node = ast.parse(f"({annotation})", mode="eval").body
    except (SyntaxError, ValueError):
        return ""
    match node:
        case ast.Subscript(value=head, slice=ast.Tuple(elts=[inner, *_])) if ast.unparse(head).endswith("Annotated"):
            return ast.unparse(inner)
        case ast.Constant(value=str(text)):
            return text
    return ast.unparse(node) if annotation else ""


def _broken_references(root: Schema, nodes: Sequence[Subschema]) -> Iterator[tuple[str | None, str, str]]:
    references = [(node, text) for node in nodes if isinstance(text := node.schema.get("$ref"), str)]
    if not references:
        return
    ids = {text for node in nodes for key in ("$id", "id") if isinstance(text := node.schema.get(key), str)}
    anchors = {f"#{node.schema[key]}" for node in nodes for key in ("$anchor", "$dynamicAnchor") if key in node.schema}
    base = str(root.get("$id", ""))
    documents = {_document(base, each) for each in ids}
    ending: set[int] = set()
    looped = False
    for node, reference in references:
        if reference in ("", "#") or reference.startswith("#/"):
            if not looped and not ids and (looped := _is_loop(root, node.schema, ending)):
                yield node.parameter, reference, "leads only to other references, in a loop"
        elif reference.startswith("#"):
            if reference not in anchors and reference not in ids:
                yield node.parameter, reference, "names no anchor in it"
        elif not any(_document(_document(base, each), reference) in documents for each in ids):
            yield node.parameter, reference, "is outside it"


def _document(base: str, reference: str) -> str:
    try:
        return urldefrag(urljoin(base, reference)).url
    except ValueError:
        return reference


def _is_loop(root: Schema, start: object, ending: set[int]) -> bool:
    """`ending` gathers the schemas from which the references are known to come to an end."""
    seen: set[int] = set()
    schema = start
    while isinstance(schema, Mapping) and id(schema) not in ending:
        if id(schema) in seen:
            return True
        seen.add(id(schema))
        schema = resolve(root, schema.get("$ref"))
    ending |= seen
    return False
