"""Every rule, in the order of a report."""

from collections.abc import Callable, Iterable
from inspect import cleandoc
from typing import NamedTuple

from toollint.core.findings import Finding
from toollint.lint.context import Context
from toollint.lint.rules import (
    comments,
    configs,
    contradictions,
    descriptions,
    docstrings,
    hints,
    mcp_fields,
    names,
    overlap,
    parameters,
    patterns,
    reported,
    reported_at_startup,
    reported_by_capture,
    results,
    sizes,
    target_names,
    target_schemas,
    validity,
    values,
    varying,
    wording,
)

_Check = Callable[[Context], Iterable[Finding]]


class Rule(NamedTuple):
    name: str
    manual: str
    """Markdown: a summary line, the reasons and severities, then a bad and a good example."""
    check: _Check | None = None
    """None for a rule whose findings arrive with the catalog."""


def _checked(*checks: _Check) -> list[Rule]:
    """Make a rule of each function: its name is the rule's name, and its docstring is the manual."""
    return [Rule(check.__name__, cleandoc(check.__doc__ or ""), check) for check in checks]


_ORDERED = [
    *_checked(
        names.duplicate_names,
        descriptions.missing_description,
        parameters.required_after_optional,
        descriptions.short_description,
        parameters.missing_param_description,
        docstrings.lost_documentation,
        docstrings.docstring_drift,
        parameters.leaked_parameter,
        wording.hidden_characters,
        wording.placeholder_text,
        wording.description_repeats_name,
        contradictions.unknown_reference,
        contradictions.contradicted_schema,
        wording.model_orders,
        wording.deprecated_tool,
        varying.varying_text,
        hints.annotation_contradiction,
        overlap.semantic_overlap,
        validity.invalid_schema,
        values.unresolvable_ref,
        values.invalid_default,
        values.invalid_example,
        patterns.invalid_pattern,
        patterns.backtracking_pattern,
        target_schemas.schema_dialect,
        target_names.invalid_name,
        target_names.invalid_parameter_name,
        target_names.prefixed_name_too_long,
        target_schemas.root_schema,
        target_schemas.array_without_items,
        target_schemas.inconsistent_object,
        target_schemas.untyped_parameter,
        target_schemas.open_object,
        target_schemas.unsupported_pattern,
        target_schemas.unsupported_keyword,
        target_schemas.invalid_input_example,
        mcp_fields.boolean_property,
        mcp_fields.output_schema_root,
        results.result_mismatch,
        mcp_fields.invalid_header,
        mcp_fields.invalid_metadata,
        sizes.description_too_long,
        sizes.instructions_too_long,
        sizes.schema_too_large,
        sizes.too_many_tools,
        sizes.token_budget,
        configs.dropped_server,
    ),
    *(Rule(name, cleandoc(manual)) for name, manual in (reported.MANUALS | reported_by_capture.MANUALS).items()),
    *(Rule(name, cleandoc(manual)) for name, manual in reported_at_startup.MANUALS.items()),
    *_checked(comments.invalid_ignore),
]
RULES = {rule.name: rule for rule in _ORDERED}
