"""toollint's own markers: `@tool` and `Tool`."""

import inspect
from dataclasses import replace

from toollint.core.catalog import DEFAULT_TOOLSET
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import read_docstring
from toollint.scanner.definition.from_dialect import define_function
from toollint.scanner.definition.record import Definition, Framework, FromClass, FromFunction, Json, ToolRequest
from toollint.scanner.definition.schema.transforms import map_schemas, without


def _tidied(schema: Json) -> Json:
    """Drop the title, and move the description of `Annotated[T, "text"] | None` from its branch to the property."""
    schema = without(schema, "title")
    branches = schema.get("anyOf", ())
    texts = [branch["description"] for branch in branches if "description" in branch]
    if len(texts) != 1 or schema.get("description", texts[0]) != texts[0]:
        return schema
    return {**schema, "anyOf": [without(branch, "description") for branch in branches], "description": texts[0]}


_FUNCTION = Dialect(
    framework="toollint",
    description_remedy='Add a docstring, or write `@tool(description="...")`.',
    parameter_remedy='Add `{name}: ...` under `Args:` in the docstring, or write `{name}: Annotated[..., "..."]`.',
    read_docstring=read_docstring,
    sources=("field", "string", "docstring"),
    strings="anywhere",
    drops_receiver=True,
    kwargs="open",
    mode="call",
    is_closed=True,
    finish=(lambda schema: map_schemas(schema, _tidied),),
)
_CLASS = replace(_FUNCTION, docstring_describes=False, description_remedy='Set `description = "..."` in the class.')


def _define(request: ToolRequest, dialect: Dialect) -> Definition:
    if request.signature is None:  # A class without `run` takes no parameters, as in toollint 0.1.2.
        request = replace(request, options=request.options | {"schema": {"type": "object", "properties": {}}})
        dialect = replace(dialect, schema_option="schema")
    definition = define_function(request, dialect)
    if isinstance(given := request.options.get("description"), str):
        return replace(definition, description=inspect.cleandoc(given).strip() if "\n" in given else given)
    return definition


FRAMEWORK = Framework(
    name="toollint",
    distributions=("toollint-build",),
    packages=("toollint", "toollint_runtime"),
    home="toollint.runtime.markers",
    versions=("1",),
    symbols={
        "tool": FromFunction(
            define=lambda request: _define(request, _FUNCTION),
            positional=("function",),
            renames={"func": "function"},
            returns_function=True,
        ),
        "Tool": FromClass(
            define=lambda request: _define(request, _CLASS),
            attributes=("name", "description"),
            methods=("run",),
            named_after_class=True,
        ),
    },
    toolset=DEFAULT_TOOLSET,
)
