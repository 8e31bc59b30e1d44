"""smolagents: `@tool` and subclasses of `Tool`, as `get_tool_json_schema` sends them."""

import inspect
import json
import re
from dataclasses import replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from toollint.core.catalog import Authoring
from toollint.scanner.definition.dialect import Dialect
from toollint.scanner.definition.docstrings import Docstring
from toollint.scanner.definition.from_dialect import data_option, text_option
from toollint.scanner.definition.record import Definition, Framework, FromClass, FromFunction, Json, Names, ToolRequest
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.definition.schema.transforms import map_schemas, without
from toollint.scanner.evaluator.values import MISSING, as_unknown
from toollint.scanner.frameworks.own_schemas import with_own_schema

_PLAIN = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    NoneType: "null",
    Any: "any",
}
_OWN_TYPES = ("any", "image", "audio")
_OPAQUE_CLASSES = dict.fromkeys(("Image", "Tensor", "DataFrame", "ndarray", "AgentImage", "AgentAudio"), object)
_FIRST_SECTION = re.compile(r"\n[^\S\n]*(?:Args|Returns|Raises):")
_ARGS_HEADING = re.compile(r"\n[^\S\n]*Args:\n")
_ENTRY_START = re.compile(r"(?m)^[^\S\n]*(\w+)\s*(?:\([^)]*\))?:")
_CHOICES = re.compile(r"(?i)\(choices:(.*)\)$")


def _read_docstring(text: str) -> Docstring:
    text = inspect.cleandoc(text).strip()
    block = "".join(_ARGS_HEADING.split(text, maxsplit=1)[1:])
    block = re.split("Returns:|Raises:", block, maxsplit=1)[0]
    entries, start = {}, _ENTRY_START.search(block)
    while start:
        # An entry's text has at least one line, even if that line looks like the next entry.
        first = len(block) - len(block[start.end() :].lstrip())
        following = _ENTRY_START.search(block, first + 1)
        lines = block[first : following.start() if following else None].split("\n")
        entries[start[1]] = " ".join(filter(None, map(str.strip, lines)))
        start = following
    return Docstring(_FIRST_SECTION.split(text, maxsplit=1)[0].strip(), entries)


_DIALECT = Dialect(
    framework="smolagents",
    description_remedy="Start its docstring with one.",
    parameter_remedy="Add `{name}: ...` under `Args:` in the docstring.",
    read_docstring=_read_docstring,
    sources=("docstring",),
)
_OF_CLASS = Authoring("smolagents", "Set its `description`.", 'Give "{name}" a "description" in `inputs`.')


def _schema(hint: Any) -> Json:
    """Raises `ValueError` for a type that smolagents rejects."""
    kind, parts = get_origin(hint), get_args(hint)
    if kind is None:
        return {"type": _PLAIN.get(hint, "object")}
    if kind is Annotated:
        return _schema(parts[0])
    if kind in (Union, UnionType):
        return _union(parts)
    if kind is Literal:
        kinds = tuple(dict.fromkeys(map(type, parts)))
        return _union(kinds) | {"enum": [each for each in parts if each is not None]}
    if kind in (list, dict, tuple) and not parts:
        return {"type": "object" if kind is dict else "array"}
    if kind is list:
        return {"type": "array", "items": _schema(parts[0])}
    if kind is dict:
        return {"type": "object", "additionalProperties": _schema(parts[-1])}
    if kind is tuple and len(parts) > 1 and ... not in parts:
        return {"type": "array", "prefixItems": [_schema(each) for each in parts]}
    raise ValueError("has a type that it does not take")


def _union(members: tuple[Any, ...]) -> Json:
    branches = [_schema(each) for each in members if each is not NoneType]
    if len(branches) == 1:
        schema = branches[0]
    elif all(isinstance(each.get("type"), str) for each in branches):
        schema = {"type": sorted(each["type"] for each in branches)}
    else:
        schema = {"anyOf": branches}
    return schema | {"nullable": True} if NoneType in members else schema


def _entry(text: str | None) -> Json:
    if text is None:
        raise ValueError("has no entry under `Args:` in the docstring")
    if not (found := _CHOICES.search(text)):
        return {"description": text}
    try:
        return {"enum": [each.strip() for each in json.loads(found[1])], "description": text[: found.start()].strip()}
    except (ValueError, TypeError, AttributeError):
        raise ValueError("has `(choices: ...)` that are not a JSON list of strings") from None


def _define_function(request: ToolRequest) -> Definition:
    signature = request.signature
    assert signature
    if not signature.doc:
        raise RefusedError("DocstringParsingException", "it has no docstring", "Add one.", request.site)
    if not isinstance(signature.doc, str):
        raise UnprovedError.of(as_unknown(signature.doc, request.site))
    if signature.parameters and signature.returns is MISSING:
        raise RefusedError("TypeHintParsingException", "it has no return annotation", "Add one.", request.site)
    if "inputs" in request.options:
        described = {"description": _read_docstring(signature.doc).description}
        return _define_class(request._replace(options=described | request.options))
    entries, types = _read_docstring(signature.doc).parameters, request.types(externals=_OPAQUE_CLASSES)
    inputs = {}
    for each in (each for each in signature.parameters if each.name not in request.hidden):
        try:
            if each.annotation is MISSING:
                raise ValueError("has no annotation")
            schema = _schema(types.type(each.annotation, signature.scope, each.site))
            optional = {} if each.default is MISSING else {"nullable": True}
            inputs[each.name] = types.data(schema, each.site) | optional | _entry(entries.get(each.name))
        except ValueError as error:
            raised = "DocstringParsingException or TypeHintParsingException"
            remedy = "Give it a plain type, a list, a dict or a tuple of fixed length, and an entry under `Args:`."
            raise RefusedError(raised, f"the parameter `{each.name}` {error}", remedy, each.site) from error
    return _with_standard_form(with_own_schema(request, _DIALECT, _sent_schema(inputs, request)))


def _define_class(request: ToolRequest) -> Definition:
    description, inputs = text_option(request, "description"), data_option(request, "inputs")
    if description is None or not isinstance(inputs, dict):
        raise UnprovedError("it needs a `description` and a dict of `inputs`", request.site)
    schema = _sent_schema(without(inputs, *request.hidden), request)
    return _with_standard_form(Definition(description, schema, _OF_CLASS))


def _sent_schema(inputs: Json, request: ToolRequest) -> Json:
    allowed = (*dict.fromkeys(_PLAIN.values()), "image", "audio")
    for name, each in inputs.items():
        if not isinstance(each, dict) or not {"type", "description"} <= each.keys():
            cause = f'the input `{name}` needs a "type" and a "description"'
            raise UnprovedError(cause, request.site)
        if any(kind not in allowed for kind in _types_of(each)):
            cause = f"the type of the input `{name}` is not one of {', '.join(allowed)}"
            raise UnprovedError(cause, request.site)
    required = [name for name, each in inputs.items() if not each.get("nullable")]
    return {
        "type": "object",
        "properties": {name: _sent(each, request) for name, each in inputs.items()},
        "required": required,
    }


def _sent(schema: Json, request: ToolRequest) -> Json:
    """Turn `any` into `string`, and an `anyOf` into a list of types."""
    if "anyOf" not in schema:
        return schema | {"type": "string"} if schema["type"] == "any" else schema
    branches = schema["anyOf"] if isinstance(schema["anyOf"], list) else []
    real = [each for each in branches if not isinstance(each, dict) or each.get("type") != "null"]
    if not real or not all(isinstance(each, dict) and "type" in each for each in real):
        raise UnprovedError('each branch of an "anyOf" needs a "type"', request.site)
    kinds = ["string" if each["type"] == "any" else each["type"] for each in real]
    return (
        without(schema, "anyOf")
        | {"type": kinds[0] if len(kinds) == 1 else kinds}
        | {"enum": each["enum"] for each in real if "enum" in each}  # noqa: B035 - the last one wins
        | ({"nullable": True} if len(real) < len(branches) else {})
    )


def _types_of(schema: Json) -> list[Any]:
    kind = schema.get("type", [])
    return kind if isinstance(kind, list) else [kind]


def _with_standard_form(definition: Definition) -> Definition:
    def standard(schema: Json) -> Json:
        kinds = _types_of(schema)
        if any(kind in _OWN_TYPES for kind in kinds):
            return without(schema, "type")
        is_repeated = any(kinds.count(kind) > 1 for kind in kinds)
        return schema | {"type": list(dict.fromkeys(map(str, kinds)))} if is_repeated else schema

    authoring = replace(definition.authoring, standard_schema=map_schemas(definition.input_schema, standard))
    return replace(definition, authoring=authoring)


_CLASS = FromClass(define=_define_class, attributes=("name", "description", "inputs"))

FRAMEWORK = Framework(
    name="smolagents",
    distributions=("smolagents",),
    packages=("smolagents",),
    home="smolagents.tools",
    versions=("1.26.0",),
    tool_options=Names("inputs output_*"),
    tool_inert=Names("forward setup to_* save push_to_hub"),
    symbols={
        "tool": FromFunction(define=_define_function, positional=("function",), renames={"tool_function": "function"}),
        "Tool": _CLASS,
        "PipelineTool": _CLASS,
    },
)
