"""Rules about what a tool returns."""

from collections.abc import Iterator
from dataclasses import replace

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding


def result_mismatch(context: Context) -> Iterator[Finding]:
    """A function returns a literal that its declared result does not allow.

    The mcp SDK and fastmcp make an output schema of the return annotation, and a call whose result breaks it fails.
    The usual case is an error path that returns text or `{"error": ...}`. Literals, f-strings and `json.dumps(...)`
    are judged, but not in a function that a decorator wraps, nor where the framework sends no output schema or
    converts the value. It is always a warning.

    Bad:

    ```python
    from fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool
    def measure_hedge() -> dict:
        return "Two metres high."
    ```

    Good:

    ```python
    from fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool
    def measure_hedge() -> dict:
        return {"metres": 2}
    ```
    """
    for entry in context.catalog.entries:
        if entry.authoring and entry.spec.output_schema and (refused := entry.authoring.refused_results):
            message = (
                f"Tool '{entry.spec.name}' returns {refused[0].value}, which its output schema refuses, "
                "so that call fails."
            )
            remedy = "Return the declared type or raise an error, or correct the return annotation."
            found = finding("result_mismatch", Severity.WARNING, message, [entry], remedy=remedy)
            yield replace(found, places=list(dict.fromkeys([*(each.place for each in refused), *found.places])))
