"""Rules about documentation that is in the source but does not describe what the model is sent."""

from collections.abc import Iterator

from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, authored_description, finding, quoted_list
from toollint.lint.invisible import is_blank
from toollint.lint.mentions import documented_names
from toollint.lint.schema_parameters import parameters
from toollint.runtime.schema import subschemas


def lost_documentation(context: Context) -> Iterator[Finding]:
    """The author wrote documentation that the framework never sends.

    Each framework reads descriptions from different places and drops the rest in silence: a bare string in
    `Annotated` under the mcp SDK, `Annotated[T, "text"] | None`, or an `Args:` block that it cannot parse. The
    finding says how to write the text so that it arrives.

    For a parameter it takes the place of `missing_param_description`, with the same severity: an error in a build
    and in `validate`, unless the tool's description also documents the parameter, and otherwise a warning. For
    part of a tool's description it is a warning. Where all of that is lost, as with an f-string in place of a
    docstring, `missing_description` gives the cause.

    Bad:

    ```python
    from typing import Annotated
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool()
    def mulch_bed(depth: Annotated[int, "Depth of the layer, in centimetres."]) -> str:
        '''Order mulch for the front bed and return the order number.'''
    ```

    Good:

    ```python
    from typing import Annotated
    from mcp.server.fastmcp import FastMCP
    from pydantic import Field

    server = FastMCP("garden")

    @server.tool()
    def mulch_bed(depth: Annotated[int, Field(description="Depth of the layer, in centimetres.")]) -> str:
        '''Order mulch for the front bed and return the order number.'''
    ```
    """
    for entry in context.catalog.entries:
        if not entry.authoring or not entry.authoring.lost:
            continue
        description = authored_description(entry)
        documented = documented_names(entry.spec.description or "") if description else set()
        for lost in entry.authoring.lost:
            if lost.parameter:
                subject = f"The description of '{entry.spec.name}.{lost.parameter}'"
            elif description:
                subject = f"Part of the description of '{entry.spec.name}'"
            else:
                continue
            fails = context.for_build and lost.parameter is not None and lost.parameter not in documented
            severity = Severity.ERROR if fails else Severity.WARNING
            message = f"{subject} is lost: {lost.reason.rstrip('.')}."
            yield finding(
                "lost_documentation", severity, message, [entry], remedy=lost.remedy, parameter=lost.parameter
            )


def docstring_drift(context: Context) -> Iterator[Finding]:
    """A docstring documents a parameter that the function does not have.

    This is what a rename leaves behind, and a model that reads the entry sends an argument that is refused or
    ignored. It is an error if a real parameter is also left with no documentation, and otherwise a warning. Entries
    for the fields of a nested model or the members of an enum are not drift, nor is any if the function has `**kwargs`.

    Bad:

    ```python
    from toollint import tool

    @tool
    def mulch_bed(depth: int) -> str:
        '''Order mulch for the front bed and return the order number.

        Args:
            thickness: Depth of the layer, in centimetres.
        '''
    ```

    Good:

    ```python
    from toollint import tool

    @tool
    def mulch_bed(depth: int) -> str:
        '''Order mulch for the front bed and return the order number.

        Args:
            depth: Depth of the layer, in centimetres.
        '''
    ```
    """
    for entry in context.catalog.entries:
        authoring, schema = entry.authoring, entry.spec.input_schema
        if not authoring or not authoring.stray_entries:
            continue
        every = list(parameters(schema))
        known = {parameter.name for parameter in every}
        for node in subschemas(schema):
            if isinstance(members := node.schema.get("enum"), list):
                known.update(map(str, members))
        # A capitalised label, such as `Default:`, is prose unless it misspells a parameter.
        lowered = {name.lower() for name in known}
        stray = [
            name
            for name in authoring.stray_entries
            if name not in known and (not name[:1].isupper() or name.lower() in lowered)
        ]
        if not stray:
            continue
        documented = documented_names(entry.spec.description or "") | {lost.parameter for lost in authoring.lost}
        undescribed = [
            parameter.name
            for parameter in every
            if not parameter.is_nested
            and (is_blank(parameter.description) or parameter.name in authoring.filler_parameters)
            and parameter.name not in documented
            and parameter.name not in authoring.generated_parameters
        ]
        message = f"The docstring of '{entry.spec.name}' documents {quoted_list(stray)}, "
        message += "which is not a parameter" if len(stray) == 1 else "which are not parameters"
        message += f", and leaves {quoted_list(undescribed)} undescribed." if undescribed else "."
        remedy = "Give each entry the name of the parameter that it describes, or remove it."
        # Outside a build, a tool with one of toollint's own markers gets the severity that toollint 0.1.2 gave.
        fails = bool(undescribed) and (context.for_build or authoring.framework != "toollint")
        made = finding(
            "docstring_drift", Severity.ERROR if fails else Severity.WARNING, message, [entry], remedy=remedy
        )
        yield made.about(*stray)
