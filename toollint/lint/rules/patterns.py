"""Rules about the regular expressions in `pattern` and `patternProperties`.

Their helpers are imported only once a pattern is met, since `pydantic_core` is slow to import.
"""

from collections import defaultdict
from collections.abc import Iterator

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding
from toollint.lint.instances import shortened

_Use = tuple[Entry, str | None, str]
"""A tool, the parameter if there is one, and the subject of a message."""


def invalid_pattern(context: Context) -> Iterator[Finding]:
    r"""JavaScript refuses a pattern.

    JSON Schema's patterns are JavaScript's, and Ajv, the validator of many clients, compiles them in Unicode mode. That
    mode throws at a needless escape such as `\:` or `\_`, at a lone `{` or `]`, and at Python's own syntax, such as
    `(?P<name>...)`, `(?i)` and `\Z`. The tool then fails in those clients only, so it is a warning. The syntax is that
    of Node 20, which lacks `(?i:...)`.

    Bad:

    ```json
    [{"name": "find_bed", "inputSchema": {"type": "object", "properties": {
      "code": {"type": "string", "pattern": "^bed\\-[0-9]+\\Z"}}}}]
    ```

    Good:

    ```json
    [{"name": "find_bed", "inputSchema": {"type": "object", "properties": {
      "code": {"type": "string", "pattern": "^bed-[0-9]+$"}}}}]
    ```
    """
    remedy = (
        'Write it so that new RegExp(pattern, "u") takes it: escape the characters ^$\\.*+?()[]{}|/ and no others, '
        "and use ^, $ and (?:...) without inline flags."
    )
    for pattern, uses in context.once(_patterns).items():
        from toollint.lint.patterns.javascript import refusals

        reasons = shortened("; ".join(refusals(pattern)))
        for entry, parameter, subject in uses if reasons else ():
            message = f"{subject} has the pattern {shortened(pattern)}, which JavaScript refuses: {reasons}."
            made = finding("invalid_pattern", Severity.WARNING, message, [entry], remedy=remedy, parameter=parameter)
            yield made.about(pattern)


def backtracking_pattern(context: Context) -> Iterator[Finding]:
    r"""A pattern can backtrack without end.

    Where a repeat can read the same text in two ways, JavaScript and Python's `re` try every combination before they
    refuse a text, and one ordinary sentence stalls the client or server. `contract.validate` and Pydantic's default
    engine do not stall, so it is a warning. It is given only with a text that shows the fault. A time that grows only
    as a small power of the text's length is no finding.

    Bad:

    ```json
    [{"name": "label_bed", "inputSchema": {"type": "object", "properties": {
      "label": {"type": "string", "pattern": "^(\\w+ ?)+$"}}}}]
    ```

    Good:

    ```json
    [{"name": "label_bed", "inputSchema": {"type": "object", "properties": {
      "label": {"type": "string", "pattern": "^\\w+( \\w+)* ?$"}}}}]
    ```
    """
    check = "backtracking_pattern"
    remedy = "Let the repeat read a text in one way only, as by requiring its separator: (a+ ?)+ becomes a+( a+)* ?"
    for pattern, uses in context.once(_patterns).items():
        from toollint.lint.patterns.backtracking import staller

        if found := staller(pattern):
            pieces = (found.prefix and repr(found.prefix), f"{found.piece!r} * 50", found.ending and repr(found.ending))
            fault = f"{shortened(found.repeat)} can backtrack without end, as on {' + '.join(filter(None, pieces))}"
            for entry, parameter, subject in uses:
                message = f"{subject} has a pattern in which {fault}."
                made = finding(check, Severity.WARNING, message, [entry], remedy=remedy, parameter=parameter)
                yield made.about(pattern)


def _patterns(context: Context) -> dict[str, list[_Use]]:
    uses: dict[str, list[_Use]] = defaultdict(list)
    for entry in context.catalog.entries:
        name = entry.spec.name
        found: dict[tuple[str, str | None], str] = {}
        for side, root in (("input", entry.spec.input_schema), ("output", entry.spec.output_schema)):
            for node in context.nodes(root) if root else ():
                keyed = node.schema.get("patternProperties")
                for pattern in (node.schema.get("pattern"), *(keyed if isinstance(keyed, dict) else ())):
                    if isinstance(pattern, str) and node.is_used:
                        path = node.parameter if side == "input" else None
                        subject = f"Parameter '{name}.{path}'" if path else f"The {side} schema of '{name}'"
                        found.setdefault((pattern, path), subject)
        for (pattern, path), subject in found.items():
            uses[pattern].append((entry, path, subject))
    return uses
