"""CrewAI: each tool under the name that is sent, before its schema is converted to a provider's strict form."""

import re
import unicodedata
from inspect import cleandoc
from typing import get_type_hints

from toollint.scanner.definition.annotation_faults import check_names
from toollint.scanner.definition.arguments import RealParameter
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import define_function, option
from toollint.scanner.definition.record import (
    Definition,
    Framework,
    FromClass,
    FromFields,
    FromFunction,
    Json,
    Names,
    ToolRequest,
)
from toollint.scanner.definition.schema import UnprovedError
from toollint.scanner.definition.schema.transforms import without
from toollint.scanner.evaluator.signature import read_signature
from toollint.scanner.evaluator.values import MISSING, Instance, Unknown

_MAX_NAME = 64
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _without_metadata(argument: RealParameter) -> RealParameter:
    """Take `Annotated` off at every depth."""
    holder = type("Holder", (), {"__annotations__": {"it": argument.type}})
    return argument._replace(type=get_type_hints(holder)["it"])


def _without_heading(schema: Json) -> Json:
    """Drop the Pydantic model's name and docstring, which CrewAI sends to no provider."""
    return without(schema, "title", "description")


_CLASS = Dialect(
    framework="crewai",
    description_remedy="Set the tool's `description`.",
    docstring_describes=False,
    schema_option="args_schema",
    finish=(_without_heading,),
)
_DECORATED = Dialect(
    framework="crewai",
    description_remedy="Add a docstring.",
    read_docstring=lambda text: Docstring(cleandoc(text), {}),
    needs_description=True,
)
_STRUCTURED = Dialect(
    framework="crewai",
    parameter_remedy='Pass an `args_schema` with `{name}: ... = Field(description="...")`.',
    inherits_docstring=True,
    needs_description=True,
    drops_receiver=True,
    args="plain",
    kwargs="plain",
    adjust=_without_metadata,
    schema_option="args_schema",
    finish=(_without_heading,),
)


def sent_name(name: str) -> str:
    """Return a display name in ASCII snake case. One that is too long ends in a digest."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    unquoted = re.sub("['\"]", "", _WORD_START.sub(" ", plain))
    sent = "_".join(re.findall("[a-z0-9]+", unquoted.lower()))
    sent = f"_{sent}" if sent[:1].isdigit() else sent
    if len(sent) <= _MAX_NAME:
        return sent
    from hashlib import sha256

    return f"{sent[: _MAX_NAME - 9].rstrip('_')}_{sha256(sent.encode()).hexdigest()[:8]}"


def _define_class(request: ToolRequest) -> Definition:
    signature = request.signature
    if signature is None:
        return define_function(request, _CLASS)
    has_async = isinstance(request.target, Instance) and request.target.cls.find("_arun") is not MISSING
    if has_async and all(each.is_variadic for each in signature.parameters):
        method = request.machine.attribute(request.target, "_arun", request.site)
        other = read_signature(request.machine, method, request.site)
        if isinstance(other, Unknown):
            raise UnprovedError.of(other)
        if other.doubt:
            raise UnprovedError.of(other.doubt)
        signature = other
    return define_function(request._replace(signature=signature), _CLASS)


def _define_fields(request: ToolRequest) -> Definition:
    """Without an `args_schema`, CrewAI reads the class's own `_run`, which has no named parameters."""
    given = option(request, "args_schema") or {"properties": {}, "type": "object"}
    return define_function(request._replace(options=request.options | {"args_schema": given}), _CLASS)


def _define_decorated(request: ToolRequest) -> Definition:
    for each in request.signature.parameters if request.signature and request.version <= (1, 15, 44) else ():
        if not each.is_variadic and (node := getattr(each.site.node, "annotation", None)):
            check_names(each.site.module, node, ("Any", "BaseModel", "Callable", "Field"))
    return define_function(request, _DECORATED)


_DECORATOR = FromFunction(define=_define_decorated, positional=("name",))

FRAMEWORK = Framework(
    name="crewai",
    distributions=("crewai",),
    packages=("crewai",),
    home="crewai.tools.base_tool",
    versions=("1.15.44",),
    tool_options=Names("args_schema func result_* *_usage_count env_vars cache_function tool_failure_policy"),
    tool_inert=Names("*run *invoke to_structured_tool format* tool_type"),
    symbols={
        # A bare `tool` would also match `crewai.project.tool`, which marks a method that returns a tool.
        "tools.tool": _DECORATOR,
        "base_tool.tool": _DECORATOR,
        "BaseTool": FromClass(
            define=_define_class,
            attributes=("name", "description", "args_schema"),
            methods=("_run",),
            replaces_method="args_schema",
        ),
        "base_tool.Tool": FromFields(define=_define_fields),
        "CrewStructuredTool": FromFields(define=_define_fields),
        "CrewStructuredTool.from_function": FromFunction(
            define=lambda request: define_function(request, _STRUCTURED),
            positional=("function", "name", "description", "return_direct", "args_schema"),
            renames={"func": "function"},
        ),
    },
    sent_name=sent_name,
)
