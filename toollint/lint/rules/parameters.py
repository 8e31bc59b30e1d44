"""Rules about parameters."""

from collections.abc import Iterator

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, authored_description, finding, lost_text
from toollint.lint.invisible import is_blank
from toollint.lint.leaks import leaks
from toollint.lint.mentions import documented_names
from toollint.lint.phrases import is_placeholder
from toollint.lint.schema_parameters import SchemaParameter, parameters
from toollint.sources.lists.tool_list import ordered_parameters


def required_after_optional(context: Context) -> Iterator[Finding]:
    """In an ordered parameter list, a required parameter follows an optional one.

    A parameter list in toollint 0.1.2's format stands for a signature, where that order is impossible, so it is
    an error there, at any depth. The rule does not apply to Python source or to a JSON Schema.

    Bad:

    ```json
    [{"name": "search_notes", "parameters": [{"name": "limit", "required": false}, {"name": "phrase"}]}]
    ```

    Good:

    ```json
    [{"name": "search_notes", "parameters": [{"name": "phrase"}, {"name": "limit", "required": false}]}]
    ```
    """
    for entry in context.catalog.entries:
        # For each list that is being read: its path, what is left of it, and its first optional parameter.
        pending = [("", iter(ordered_parameters(entry) or ()), list[str]())]
        while pending:
            prefix, siblings, optional = pending[-1]
            parameter = next(siblings, None)
            if parameter is None:
                pending.pop()
                continue
            path = prefix + parameter.name
            if not parameter.required:
                optional.append(parameter.name)
            elif optional:
                message = f"Required parameter '{entry.spec.name}.{path}' follows the optional '{optional[0]}'."
                remedy = f"Move '{parameter.name}' before '{optional[0]}', or make it optional."
                yield finding(
                    "required_after_optional", Severity.ERROR, message, [entry], remedy=remedy, parameter=path
                )
            pending.append((f"{path}.", iter(parameter.parameters), []))


def missing_param_description(context: Context) -> Iterator[Finding]:
    """A parameter, at any depth, has no description, a blank one, or only a placeholder such as `TODO`.

    Without one a model must guess the meaning, format and unit of the value. A description on the parameter's
    `$ref` target or on a branch of its union counts; one that the framework makes up does not. Parameters that
    the framework adds are not judged, and a model that a tool uses twice is reported once.

    It is an error in a build and in `validate`, and a warning in `toollint`, `check` and `scan()`. If the tool's
    description has an entry for the parameter, the text does reach the model, and it is a warning everywhere.

    Bad:

    ```python
    from toollint import tool

    @tool
    def mulch_bed(depth: int) -> str:
        '''Order mulch for the front bed and return the order number.'''
    ```

    Good:

    ```python
    from typing import Annotated
    from toollint import tool

    @tool
    def mulch_bed(depth: Annotated[int, "Depth of the layer, in centimetres."]) -> str:
        '''Order mulch for the front bed and return the order number.'''
    ```
    """
    for entry in context.catalog.entries:
        every = list(parameters(entry.spec.input_schema))
        undescribed = [parameter for parameter in every if _lacks_description(entry, parameter)]
        if not undescribed:
            continue
        leaked = {leak.name for leak in leaks(entry) if leak.is_proved}  # Describing these is no remedy.
        undescribed = [parameter for parameter in undescribed if parameter.path not in leaked]
        documented = documented_names(entry.spec.description or "") if authored_description(entry) else set()
        # An entry under a top-level parameter's name says nothing of a nested one that shares it.
        documented_nested = documented - {parameter.name for parameter in every if not parameter.is_nested}
        for parameter in undescribed:
            reaches_model = parameter.path in documented or parameter.name in documented_nested
            severity = Severity.ERROR if context.for_build and not reaches_model else Severity.WARNING
            message = f"Parameter '{entry.spec.name}.{parameter.path}' {_fault(entry, parameter, reaches_model)}."
            remedy = _remedy(entry, parameter)
            found = finding(
                "missing_param_description", severity, message, [entry], remedy=remedy, parameter=parameter.path
            )
            yield found.about("placeholder") if is_placeholder(parameter.description or "") else found


def leaked_parameter(context: Context) -> Iterator[Finding]:
    """The model is asked for `*args`, `**kwargs`, `self` or the framework's context object.

    A framework hides its context only if the parameter has the right annotation, and some turn `**kwargs` into one
    required argument. Ordinary calls then fail. It is an error where the source shows that: a required variadic, or
    an untyped, undescribed `self` or `ctx`. An optional variadic with no description, an untyped `context`, and such
    names in a JSON definition are warnings.

    Bad:

    ```python
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("garden")

    @server.tool()
    async def list_sheds(ctx) -> str:
        '''List the tool sheds on the site, to find where equipment is kept.'''
    ```

    Good:

    ```python
    from mcp.server.fastmcp import Context, FastMCP

    server = FastMCP("garden")

    @server.tool()
    async def list_sheds(ctx: Context) -> str:
        '''List the tool sheds on the site, to find where equipment is kept.'''
    ```
    """
    for entry in context.catalog.entries:
        for leak in leaks(entry):
            severity = Severity.ERROR if leak.is_proved else Severity.WARNING
            message = f"Parameter '{entry.spec.name}.{leak.name}' {leak.fault}."
            yield finding("leaked_parameter", severity, message, [entry], remedy=leak.remedy, parameter=leak.name)


def _lacks_description(entry: Entry, parameter: SchemaParameter) -> bool:
    if authoring := entry.authoring:
        if lost_text(entry, parameter.path):
            return False  # `lost_documentation` reports it, with the cause.
        if any(f"{parameter.path}.".startswith(f"{added}.") for added in authoring.generated_parameters):
            return False
        if parameter.path in authoring.filler_parameters:
            return True
    return is_blank(parameter.description) or is_placeholder(parameter.description or "", parameter.name)


def _fault(entry: Entry, parameter: SchemaParameter, reaches_model: bool) -> str:
    if reaches_model and entry.authoring:
        cause = f"which {entry.authoring.framework} does not copy into inputSchema"
        return f"is described only in the tool's description or docstring, {cause}"
    if reaches_model:
        return "is described only in the tool's description, not in its schema"
    if parameter.description is None:
        fault = "has no description"
    elif is_placeholder(parameter.description):
        fault = "has only a placeholder for a description"
    elif not is_blank(parameter.description):
        fault = "has no description but the one its framework makes up"
    else:
        fault = "has an empty description"
    return fault


def _remedy(entry: Entry, parameter: SchemaParameter) -> str:
    if entry.authoring is None:
        return f"Add a \"description\" to '{parameter.name}' that says what it means and what value to give."
    if parameter.is_nested and parameter.path.partition(".")[0] not in entry.authoring.signature_parameters:
        # The tool was given its schema, which may be a plain dict.
        return f'Give `{parameter.name}` a `"description"` in the schema, or `Field(description="...")` in its model.'
    if parameter.is_nested:
        return f'Describe the field where it is declared: {parameter.name}: Annotated[..., Field(description="...")].'
    return entry.authoring.parameter_remedy.replace("{name}", parameter.name)
