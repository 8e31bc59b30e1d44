"""Rules about schemas as such."""

from collections.abc import Iterator
from dataclasses import replace

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding
from toollint.lint.metaschema import Fault, faults
from toollint.runtime import ToolSpec

_REMEDIES = {
    "type": "Use string, number, integer, boolean, array, object or null, or a list of them.",
    "required": 'List the names of the required properties, each once, in "required" on the object that has them.',
    "exclusiveMinimum": 'Give the bound itself, as in "exclusiveMinimum": 0.',
    "exclusiveMaximum": 'Give the bound itself, as in "exclusiveMaximum": 100.',
    "items": 'Give one schema for all items, or use "prefixItems" for a tuple.',
    "properties": 'Map each name to a schema, as in "city": {"type": "string"}.',
    "$ref": 'Add the definition under "$defs", or correct the reference.',
}


def invalid_schema(context: Context) -> Iterator[Finding]:
    """An input or output schema is not valid JSON Schema.

    One invalid schema can make a provider refuse the whole tool list. A schema is checked against the dialect that
    its `$schema` names, or else against 2020-12, as MCP does. A `#/...` reference must point at a schema, and the
    input must be an object. It is always an error.

    Bad:

    ```json
    [{"name": "add_compost", "inputSchema": {"type": "object", "properties": {
      "kilograms": {"type": "number", "minimum": 0, "exclusiveMinimum": true}}}}]
    ```

    Good:

    ```json
    [{"name": "add_compost", "inputSchema": {"type": "object", "properties": {
      "kilograms": {"type": "number", "exclusiveMinimum": 0}}}}]
    ```
    """
    for entry in context.catalog.entries:
        name = entry.spec.name
        for is_input, fault, remedy in _faults_of(context, _in_standard_form(entry)):
            if is_input and fault.parameter:
                subject = f"The schema of '{name}.{fault.parameter}'"
            else:
                subject = f"The {'input' if is_input else 'output'} schema of '{name}'"
                subject += f", at '{fault.parameter}'," if fault.parameter else ""
            message = f'{subject} has an invalid "{fault.keyword}": {fault.reason}.'
            parameter = fault.parameter if is_input else None
            made = finding("invalid_schema", Severity.ERROR, message, [entry], remedy=remedy, parameter=parameter)
            yield made.about(fault.keyword if is_input else f"output {fault.parameter or ''} {fault.keyword}")


def _in_standard_form(entry: Entry) -> ToolSpec:
    """A framework's own notation is not the author's fault."""
    schema = entry.authoring.standard_schema if entry.authoring else None
    return entry.spec if schema is None else replace(entry.spec, input_schema=dict(schema))


def _faults_of(context: Context, spec: ToolSpec) -> Iterator[tuple[bool, Fault, str]]:
    """Yield whether the fault is in the input schema, the fault, and its remedy."""
    root_type = spec.input_schema.get("type", "object")
    if root_type != "object":
        fault = Fault(None, "type", f"arguments are always an object, not {root_type!r}")
        yield True, fault, 'Use "type": "object", with each argument under "properties".'
    for is_input, schema in ((True, spec.input_schema), (False, spec.output_schema or {})):
        for fault in faults(schema, context.nodes(schema)) if schema else ():
            if not (is_input and root_type != "object" and (fault.parameter, fault.keyword) == (None, "type")):
                yield is_input, fault, _REMEDIES.get(fault.keyword, f'Correct or remove "{fault.keyword}".')
