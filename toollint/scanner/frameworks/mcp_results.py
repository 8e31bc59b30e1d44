"""Find the `return` statements whose literal value an MCP tool's output schema refuses."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from toollint.core.catalog import RefusedResult
from toollint.runtime.schema import UNIONS, resolve
from toollint.scanner.definition.record import Definition, Json, ToolRequest
from toollint.scanner.evaluator.values import Bound, Site

_KIND_OF_CONSTANT = {str: "string", int: "number", float: "number", bool: "boolean", type(None): "null"}
_KIND_OF_NODE = {
    ast.JoinedStr: "string",
    ast.Dict: "object",
    ast.DictComp: "object",
    ast.List: "array",
    ast.ListComp: "array",
    ast.Tuple: "array",
}
_WORDS = {
    "string": "text",
    "number": "a number",
    "boolean": "a boolean",
    "null": "None",
    "object": "a dict",
    "array": "a list",
}
_SCALARS = ("integer", "number", "boolean")
_BOOLEAN_WORDS = frozenset({"true", "false", "yes", "no", "on", "off", "t", "f", "y", "n"})
_MAX_DEPTH = 8


def with_refused_results(definition: Definition, request: ToolRequest, *, coerces: bool) -> Definition:
    """Note each such statement. With `coerces`, Pydantic converts the result first, as it does in the mcp SDK."""
    schema, signature = definition.output_schema, request.signature
    target = request.target.function if isinstance(request.target, Bound) else request.target
    # A wrapper may turn the result into something else.
    if not schema or not signature or target is not signature.function or signature.rewriters:
        return definition
    node, module = signature.function.site
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return definition
    # The SDK titles a wrapper after the function, or not at all. A model with one field `result` keeps its own title.
    is_wrapped = schema.get("x-fastmcp-wrap-result") or (
        coerces and schema.get("required") == ["result"] and schema.get("title") in (None, f"{signature.name!s}Output")
    )
    declared = schema.get("properties", {}).get("result") if is_wrapped else schema
    refused = [
        RefusedResult(Site(statement, module).place, fault)
        for statement in _returns(node)
        for value in _outcomes(statement.value or ast.Constant(None))
        if (fault := _fault(value, declared, schema, coerces, 0))
    ]
    if not refused or any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node)):
        return definition
    return replace(definition, authoring=replace(definition.authoring, refused_results=tuple(refused)))


def _returns(block: ast.AST) -> Iterator[ast.Return]:
    for part in ("body", "handlers", "cases", "orelse", "finalbody"):
        for statement in getattr(block, part, ()):
            if isinstance(statement, ast.Return):
                yield statement
            elif not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield from _returns(statement)


def _outcomes(value: ast.expr) -> list[ast.expr]:
    return [*_outcomes(value.body), *_outcomes(value.orelse)] if isinstance(value, ast.IfExp) else [value]


def _kind(value: ast.expr) -> str | None:
    """Return the JSON type of an expression, if its form alone shows it."""
    while isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add | ast.Mod):
        value = value.left
        if not isinstance(value, ast.BinOp):
            return "string" if _kind(value) == "string" else None
    match value:
        case ast.Constant(value=constant):
            return _KIND_OF_CONSTANT.get(type(constant))
        case ast.Call(func=ast.Name(id="str") | ast.Attribute(value=ast.Name(id="json"), attr="dumps")):
            return "string"
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str()), attr="join" | "format")):
            return "string"
    return _KIND_OF_NODE.get(type(value))


def _fault(value: ast.expr, schema: object, root: Json, coerces: bool, depth: int) -> str | None:
    """Describe a value that the schema is sure to refuse, as in "a dict without 'id'"."""
    kind = _kind(value)
    if kind is None or not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return None
    if "$ref" in schema:
        return _fault(value, resolve(root, schema["$ref"]), root, coerces, depth + 1)
    if branches := next((schema[key] for key in UNIONS if isinstance(schema.get(key), list)), None):
        faults = [_fault(value, each, root, coerces, depth + 1) or "" for each in branches]
        return max(faults, key=len) if all(faults) else None
    declared = schema.get("type")
    types = [declared] if isinstance(declared, str) else declared
    if isinstance(types, list) and not any(_fits(value, kind, each, "format" in schema, coerces) for each in types):
        return _WORDS[kind]
    if isinstance(value, ast.Constant) and isinstance(value.value, str) and declared == "string":
        allowed = [schema["const"]] if "const" in schema else schema.get("enum")
        return f"the text {value.value[:40]!r}" if isinstance(allowed, list) and value.value not in allowed else None
    if isinstance(value, ast.List):
        items = (_fault(each, schema.get("items"), root, coerces, depth + 1) for each in value.elts)
        return next((f"a list that holds {fault}" for fault in items if fault), None)
    return _fault_in_dict(value, schema, root, coerces, depth) if isinstance(value, ast.Dict) else None


def _fault_in_dict(value: ast.Dict, schema: Json, root: Json, coerces: bool, depth: int) -> str | None:
    keys = [key.value for key in value.keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
    properties, required = schema.get("properties", {}), schema.get("required", [])
    if len(keys) < len(value.keys) or not isinstance(properties, dict) or not isinstance(required, list):
        return None
    # A model may take a field by its name where the schema has its camelCase alias.
    given = {key.replace("_", "").lower() for key in keys}
    if missing := [name for name in required if str(name).replace("_", "").lower() not in given]:
        return f"a dict without {missing[0]!r}"
    for key, item in zip(keys, value.values, strict=True):
        if fault := _fault(item, properties.get(key, schema.get("additionalProperties")), root, coerces, depth + 1):
            return f"a dict whose {key!r} is {fault}"
    return None


def _fits(value: ast.expr, kind: str, declared: object, has_format: bool, coerces: bool) -> bool:
    constant = value.value if isinstance(value, ast.Constant) else None
    if kind == declared or (kind == "boolean" and declared in _SCALARS):
        return True
    if kind == "number" and declared == "integer":
        return not isinstance(constant, float) or constant.is_integer()
    if coerces and kind == "number":
        return has_format or (declared == "boolean" and constant in (0, 1))
    if coerces and kind == "string" and declared in _SCALARS:
        return not isinstance(constant, str) or constant.lower() in _BOOLEAN_WORDS or _is_number(constant)
    return False


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
