"""The rule about definitions that are not the same on every run."""

from collections.abc import Iterator

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding, quoted_list


def varying_text(context: Context) -> Iterator[Finding]:
    """Part of a tool's definition differs from one run to the next.

    `toollint capture` runs each profile twice, and records what differed as JSON pointers under `varies`. The usual
    causes are today's date, a path in the home folder, and the order of a set. The contract holds one run's value,
    `check` and `diff` pass over that part, and a provider's prompt cache misses whenever it changes. It is a warning.

    Bad:

    ```json
    [{"name": "list_sowings", "description": "List what is due for sowing today, 3 March.",
      "_meta": {"toollint": {"varies": ["/description"]}}}]
    ```

    Good:

    ```json
    [{"name": "list_sowings", "description": "List what is due for sowing today."}]
    ```
    """
    for entry in context.catalog.entries:
        if pointers := entry.spec.varies:
            message = f"Tool '{entry.spec.name}' differs between runs at {quoted_list(pointers, len(pointers))}."
            remedy = (
                "Work out such values when the tool is called, and sort whatever comes from a set. "
                "Then run `toollint capture`."
            )
            yield finding("varying_text", Severity.WARNING, message, [entry], remedy=remedy).about(*pointers)
