"""The rule about ignore comments."""

from collections.abc import Collection, Iterator

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, nearest_rule
from toollint.lint.ignores import ignores_in
from toollint.lint.rules.reported import FIXED_RULES


def invalid_ignore(context: Context) -> Iterator[Finding]:
    """An ignore comment names no rule, an unknown rule, or one that cannot be ignored.

    Such a comment silences nothing. `unresolved` cannot be ignored, since the contract would then lack a tool with no
    record of it: use the `omit` setting. It is a warning.

    Bad:

    ```python
    from toollint import tool

    @tool
    def mulch_bed(depth: int) -> str:  # toollint: ignore
        '''Order mulch for the front bed and return the order number.'''
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def mulch_bed(depth: int) -> str:  # toollint: ignore[missing_param_description]
        '''Order mulch for the front bed and return the order number.'''
    ```
    """
    for file, text in context.catalog.texts.items():
        for ignore in ignores_in(file, text):
            for name, message, remedy in _faults(ignore.rules, context.rule_names):
                yield Finding("invalid_ignore", Severity.WARNING, message, places=[ignore.place], remedy=remedy).about(
                    name
                )


def _faults(names: tuple[str, ...], rules: Collection[str]) -> Iterator[tuple[str, str, str]]:
    if not names:
        yield (
            "[]",
            "This comment names no rule, so it ignores nothing.",
            "Write `# toollint: ignore[rule, other_rule]`.",
        )
    for name in names:
        if name in FIXED_RULES:
            yield name, f"'{name}' cannot be ignored: {FIXED_RULES[name]}.", f"Remove '{name}' from the comment."
        elif name not in rules:
            yield name, f"This comment ignores '{name}', which is not a rule.", nearest_rule(name, rules)
