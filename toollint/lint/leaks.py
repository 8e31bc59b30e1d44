"""Find the properties that are Python's or a framework's plumbing rather than arguments for a model."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from toollint.core.catalog import Authoring, Entry
from toollint.lint.invisible import is_blank

_CONTEXT_TYPES = {
    "mcp": "Context",
    "fastmcp": "Context",
    "llama-index": "Context",
    "pydantic-ai": "RunContext",
    "openai-agents": "RunContextWrapper",
    "google-adk": "ToolContext",
    "strands": "ToolContext",
    "langchain": "ToolRuntime",
}
_CONTEXT_NAMES = frozenset({"ctx", "mcp_ctx", "mcp_context", "tool_context", "run_context"})
_UNTYPED = re.compile(r"(?:Optional\[)?(?:(?:\w+\.)?Any|object|)\]?(?: ?\| ?None)?")
_VARIADIC_REMEDY = "Replace it with named parameters, or register a wrapper that has only those."
_RECEIVER_REMEDY = "Register the method of an instance, or make it a plain function."
_JSON_REMEDY = "Remove it from the schema, or correct the signature that the schema was made from."


class Leak(NamedTuple):
    """A top-level property that a model should never have been shown."""

    name: str
    fault: str
    remedy: str
    is_proved: bool


def leaks(entry: Entry) -> Iterator[Leak]:
    properties = entry.spec.input_schema.get("properties")
    for name, schema in properties.items() if isinstance(properties, Mapping) else ():
        if isinstance(schema, Mapping):
            leak = _in_source(entry, entry.authoring, name, schema) if entry.authoring else _in_json(name, schema)
            if leak:
                yield leak


def _in_source(entry: Entry, authoring: Authoring, name: str, schema: Mapping[str, Any]) -> Leak | None:
    if authoring.framework == "toollint" or name in authoring.generated_parameters:
        return None
    text = "" if name in authoring.filler_parameters else str(schema.get("description") or "")
    if name in authoring.variadics:
        required = (authoring.declared_schema or entry.spec.input_schema).get("required", ())
        if name in required:
            fault = f"is variadic, but {authoring.framework} shows it as one required argument"
            return Leak(name, fault, _VARIADIC_REMEDY, is_proved=True)
        fault = "is variadic, and the model is shown it with no hint of what it takes"
        return Leak(name, fault, _VARIADIC_REMEDY, is_proved=False) if is_blank(text) else None
    # A schema that was written by hand, or made from a model, has no signature behind it.
    if name not in authoring.signature_parameters or not _UNTYPED.fullmatch(authoring.type_texts.get(name, "")):
        return None
    if name in ("self", "cls"):
        fault = "is the method's receiver, which the model is asked to supply"
        return Leak(name, fault, _RECEIVER_REMEDY, is_proved=name == "self") if is_blank(text) else None
    wanted = _CONTEXT_TYPES.get(authoring.framework)
    if wanted and (name.lstrip("_") in _CONTEXT_NAMES or (name == "context" and is_blank(text))):
        fault = f"is not annotated as {wanted}, so the model is asked to supply it"
        remedy = f"Write `{name}: {wanted}`, so that {authoring.framework} passes it in. If it is data, give it a type."
        return Leak(name, fault, remedy, is_proved=name != "context" and is_blank(text))
    return None


def _in_json(name: str, schema: Mapping[str, Any]) -> Leak | None:
    """Judge by name alone, for a tool with no source. `args` is let through, as it is often a real parameter."""
    if name.startswith("*") or name == "v__args":
        return Leak(name, "looks like Python's *args or **kwargs", _JSON_REMEDY, is_proved=False)
    if not is_blank(str(schema.get("description") or "")):
        return None
    kinds = {"kwargs": "Python's **kwargs", "self": "a method's receiver", "ctx": "a framework's context object"}
    return Leak(name, f"looks like {kinds[name]}", _JSON_REMEDY, is_proved=False) if name in kinds else None
