"""Every rule, in the order of a report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import cleandoc

from toollint.core.findings import Finding
from toollint.lint.context import Context
from toollint.lint.rules import (
    comments,
    descriptions,
    docstrings,
    hints,
    mcp_fields,
    names,
    overlap,
    packaging,
    parameters,
    scanning,
    sizes,
    target_names,
    target_schemas,
    validity,
    values,
    wording,
)


@dataclass(frozen=True)
class Rule:
    """A rule is one function: its name is the rule's name, and its docstring is the rule's manual."""

    check: Callable[[Context], Iterable[Finding]]

    @property
    def name(self) -> str:
        return self.check.__name__

    @property
    def manual(self) -> str:
        """Markdown: a summary line, the reasons and severities, then a bad and a good example."""
        return cleandoc(self.check.__doc__ or "")


RULES: dict[str, Rule] = {
    check.__name__: Rule(check)
    for check in (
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
        wording.model_orders,
        wording.deprecated_tool,
        hints.annotation_contradiction,
        overlap.semantic_overlap,
        validity.invalid_schema,
        values.unresolvable_ref,
        values.invalid_default,
        values.invalid_example,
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
        mcp_fields.output_schema_root,
        mcp_fields.invalid_header,
        mcp_fields.invalid_metadata,
        sizes.description_too_long,
        sizes.schema_too_large,
        sizes.too_many_tools,
        sizes.token_budget,
        scanning.unresolved,
        scanning.unresolved_output,
        scanning.rewritten_tools,
        packaging.no_tools,
        packaging.contract_placement,
        packaging.breaking_change,
        comments.invalid_ignore,
    )
}
