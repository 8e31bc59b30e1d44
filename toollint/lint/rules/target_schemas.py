"""Rules about valid input schemas that a target does not take."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from toollint.core.findings import Finding
from toollint.lint.context import Context
from toollint.lint.instances import misfit
from toollint.lint.metaschema import faults
from toollint.lint.targets.survey import Objection, chosen_targets, objection_finding, objections_to, subject, surveyed
from toollint.runtime.export.constructs import Use
from toollint.runtime.export.targets import REFUSED

_KEYWORD_KINDS = ("keyword", "format", "recursion", "required_recursion", "mixed_union", "compound_constant")


def root_schema(context: Context) -> Iterator[Finding]:
    """The root of an input schema lacks `"type": "object"`, or has a keyword such as `oneOf`.

    MCP and every provider need an object root. OpenAI refuses `oneOf`, `anyOf`, `allOf`, `enum` and `not` there, and
    Anthropic the first three, so it is an error for them. It is a warning for Bedrock, whose Nova models may refuse
    it, and for VS Code and Claude Code, which rewrite the schema. The same keywords are fine inside a property.

    Bad:

    ```json
    [{"name": "find_plant", "inputSchema": {"type": "object",
      "properties": {"tag": {"type": "string"}, "latin": {"type": "string"}},
      "oneOf": [{"required": ["tag"]}, {"required": ["latin"]}]}}]
    ```

    Good:

    ```json
    [{"name": "find_plant", "description": "Look up a plant. Give either tag or latin.",
      "inputSchema": {"type": "object", "properties": {"tag": {"type": "string"}, "latin": {"type": "string"}}}}]
    ```
    """
    remedy = "Move the rule into a property, or state it in the description and check it in the tool."
    yield from _report(context, "root_schema", {"root": "has {} at its root"}, remedy)
    remedy = 'Add "type": "object", with each argument under "properties".'
    yield from _report(context, "root_schema", {"untyped_root": 'has no "type" at its root'}, remedy)


def array_without_items(context: Context) -> Iterator[Finding]:
    """An array, at any depth, has no `items`.

    OpenAI, Gemini and VS Code refuse it, so it is an error for them. OpenAI and VS Code also refuse `prefixItems`
    alone, which is what a fixed-length `tuple` becomes.

    Bad:

    ```json
    [{"name": "water_beds", "inputSchema": {"type": "object", "properties": {"beds": {"type": "array"}}}}]
    ```

    Good:

    ```json
    [{"name": "water_beds", "inputSchema": {"type": "object", "properties": {
      "beds": {"type": "array", "items": {"type": "string"}}}}}]
    ```
    """
    remedy = 'Say what the array holds: "items": {"type": "string"} in a schema, or list[str] in Python.'
    yield from _report(context, "array_without_items", {"no_items": 'is an array with no "items"'}, remedy)
    remedy = 'Use a list of one type, or an object with a named field for each position. In a schema, add "items".'
    yield from _report(
        context, "array_without_items", {"tuple": 'is a tuple with "prefixItems" but no "items"'}, remedy
    )


def inconsistent_object(context: Context) -> Iterator[Finding]:
    """`required` names a property that is not defined, or something other than an object has `properties`.

    Gemini refuses both, so it is an error there. VS Code drops the undefined name, which is a warning. A name counts
    as defined if any schema for the same object defines it, such as the one around a `oneOf`.

    Bad:

    ```json
    [{"name": "water_bed", "inputSchema": {"type": "object",
      "properties": {"bed": {"type": "string"}}, "required": ["bed_code"]}}]
    ```

    Good:

    ```json
    [{"name": "water_bed", "inputSchema": {"type": "object",
      "properties": {"bed": {"type": "string"}}, "required": ["bed"]}}]
    ```
    """
    wording = {"undefined_required": "requires {}, which it does not define"}
    yield from _report(context, "inconsistent_object", wording, 'Define it in "properties", or take it off "required".')
    wording = {"stray_properties": 'has "properties" but is of type {}'}
    remedy = 'Make it an object, move "properties" into "items" if it is an array, or remove them.'
    yield from _report(context, "inconsistent_object", wording, remedy)


def untyped_parameter(context: Context) -> Iterator[Finding]:
    """A parameter, at any depth, has no type.

    A model must guess what kind of value to send, and Gemini CLI has skipped such tools. It is a warning for `gemini`
    and `gemini-cli`. For the strict targets it is an error, as is an array whose items have no type.

    Bad:

    ```json
    [{"name": "set_timer", "inputSchema": {"type": "object", "properties": {"delay": {}}}}]
    ```

    Good:

    ```json
    [{"name": "set_timer", "inputSchema": {"type": "object", "properties": {"delay": {"type": "integer"}}}}]
    ```
    """
    wording = {"untyped": "has no type", "untyped_item": "has items with no type"}
    yield from _report(context, "untyped_parameter", wording, "Give it a type, or a union of the types that it takes.")


def open_object(context: Context) -> Iterator[Finding]:
    """An object takes arbitrary keys, as a `dict` does, and a strict target is chosen.

    Strict modes need every key to be declared. Closing a dictionary would leave `{}` as its only value, so it is an
    error for those targets, and no finding for others. An object that lists its properties and says nothing about
    further ones is no finding.

    With:

    ```toml
    [tool.toollint]
    targets = ["openai-strict"]
    ```

    Bad:

    ```json
    [{"name": "log_harvest", "inputSchema": {"type": "object", "properties": {
      "weights": {"type": "object", "additionalProperties": {"type": "number"}}}}}]
    ```

    Good:

    ```json
    [{"name": "log_harvest", "inputSchema": {"type": "object", "properties": {"weights": {"type": "array",
      "items": {"type": "object", "properties": {"crop": {"type": "string"}, "kilograms": {"type": "number"}}}}}}}]
    ```
    """
    remedy = "Declare its keys, or take a list of objects that each hold a key and a value."
    yield from _report(context, "open_object", {"open_object": "has arbitrary keys"}, remedy)


def unsupported_pattern(context: Context) -> Iterator[Finding]:
    """A `pattern` uses lookaround, a backreference or a word boundary.

    Lookaround is an error for the strict targets and a warning for OpenAI and Azure, where reports differ. The other
    two are errors for `anthropic-strict` only. The pattern that Pydantic writes for a `Decimal` draws no warning.

    Bad:

    ```json
    [{"name": "label_bed", "inputSchema": {"type": "object", "properties": {
      "label": {"type": "string", "pattern": "^(?!-)[a-z-]+$"}}}}]
    ```

    Good:

    ```json
    [{"name": "label_bed", "inputSchema": {"type": "object", "properties": {
      "label": {"type": "string", "pattern": "^[a-z][a-z-]*$"}}}}]
    ```
    """
    wording = dict.fromkeys(("lookaround", "backreference", "word_boundary"), "has a pattern with {}")
    remedy = "Write the pattern without it, or state the rule in the description and check it in the tool."
    yield from _report(context, "unsupported_pattern", wording, remedy)


def unsupported_keyword(context: Context) -> Iterator[Finding]:
    """A schema uses a keyword, a format or recursion that a target does not take.

    Each strict mode takes its own subset of JSON Schema; [Targets](settings.md) lists them. A documented refusal is an
    error, and a keyword that is merely not documented as allowed is a warning. What can be rewritten without loss is
    no finding, such as a `oneOf` whose members exclude each other. For Gemini, recursion through required properties
    is a warning.

    With:

    ```toml
    [tool.toollint]
    targets = ["anthropic-strict"]
    ```

    Bad:

    ```json
    [{"name": "order_pots", "inputSchema": {"type": "object", "properties": {
      "litres": {"type": "integer", "not": {"const": 0}}}}}]
    ```

    Good:

    ```json
    [{"name": "order_pots", "inputSchema": {"type": "object", "properties": {
      "litres": {"type": "integer", "enum": [3, 7, 15]}}}}]
    ```
    """
    wording = dict.fromkeys((*_KEYWORD_KINDS, "min_items", "complex_all_of"), "uses {}")
    remedy = "Take it out of the schema; state the rule in the description and check it in the tool."
    yield from _report(context, "unsupported_keyword", wording, remedy)


def schema_dialect(context: Context) -> Iterator[Finding]:
    """An input schema is valid in its own dialect, but not in the one that a target checks it against.

    Anthropic and Claude Code use JSON Schema 2020-12 and VS Code uses draft 7, whatever `$schema` says. It is an error
    for them.

    Bad:

    ```json
    [{"name": "add_compost", "inputSchema": {"$schema": "http://json-schema.org/draft-04/schema#", "type": "object",
      "properties": {"kilograms": {"type": "number", "minimum": 0, "exclusiveMinimum": true}}}}]
    ```

    Good:

    ```json
    [{"name": "add_compost", "inputSchema": {"type": "object",
      "properties": {"kilograms": {"type": "number", "exclusiveMinimum": 0}}}}]
    ```
    """
    by_dialect: dict[str, list[Objection]] = defaultdict(list)
    for target in chosen_targets(context):
        if target.dialect:
            by_dialect[target.dialect].append((target.name, REFUSED))
    for tool in surveyed(context):
        schema = tool.nodes[0].schema
        found: dict[tuple[str | None, str], tuple[str, list[Objection]]] = {}
        for dialect, objections in by_dialect.items():
            if schema.get("$schema", "https://json-schema.org/draft/2020-12/schema") != dialect:
                for fault in faults({**schema, "$schema": dialect}):
                    found.setdefault((fault.parameter, fault.keyword), (fault.reason, []))[1].extend(objections)
        for fault in faults(schema) if found else ():
            found.pop((fault.parameter, fault.keyword), None)  # `invalid_schema` has it.
        for (parameter, keyword), (reason, objections) in found.items():
            text = f'{subject(tool.entry, parameter)} writes "{keyword}" in another dialect ({reason})'
            remedy = f'Write "{keyword}" in a form that both JSON Schema 2020-12 and draft 7 take.'
            yield objection_finding("schema_dialect", text, objections, [tool.entry], remedy, parameter).about(keyword)


def invalid_input_example(context: Context) -> Iterator[Finding]:
    """An entry of a tool's `input_examples` does not satisfy its input schema.

    Anthropic refuses the request, so it is an error there.

    Bad:

    ```json
    [{"name": "order_pots", "input_schema": {"type": "object", "properties": {"litres": {"type": "integer"}}},
      "input_examples": [{"litres": "seven"}]}]
    ```

    Good:

    ```json
    [{"name": "order_pots", "input_schema": {"type": "object", "properties": {"litres": {"type": "integer"}}},
      "input_examples": [{"litres": 7}]}]
    ```
    """
    objections = objections_to("input_example", chosen_targets(context))
    for entry in context.catalog.entries if objections else ():
        schema = entry.spec.input_schema
        for number, example in enumerate(entry.input_examples, start=1):
            found = misfit(context, example, schema, schema)
            if found and found.is_proved:
                fault = f"Input example {number} of '{entry.spec.name}' does not fit its schema ({found.reason})"
                remedy = "Correct the example or the schema."
                made = objection_finding("invalid_input_example", fault, objections, [entry], remedy)
                yield made.about(repr(example))


def _report(context: Context, check: str, wording: Mapping[str, str], remedy: str) -> Iterator[Finding]:
    """Yield one finding for each parameter and wording. `wording` is keyed by kind of construct."""
    for tool in surveyed(context):
        found: dict[tuple[str | None, str], tuple[list[Use], list[Objection]]] = {}
        for use, objections in tool.uses:
            if template := wording.get(use.construct.partition(":")[0]):
                uses, every = found.setdefault((use.parameter, template), ([], []))
                uses.append(use)
                every += objections
        for (parameter, template), (uses, every) in found.items():
            details = [use.detail for use in uses]
            names = [name for use in uses if use.construct == "undefined_required" for name in use.detail.split(", ")]
            fault = f"{subject(tool.entry, parameter)} {template.format(' and '.join(dict.fromkeys(details)))}"
            made = objection_finding(check, fault, every, [tool.entry], remedy, parameter)
            yield made.about(*{*names, *(use.construct for use in uses)})
