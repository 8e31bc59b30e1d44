"""Find the tools in JSON data, whether MCP or a model provider laid it out.

The listers load this file by its path into a project's Python, so it keeps to the standard library of Python 3.10.
"""

import re
from collections.abc import Mapping
from typing import Any

GEMINI_LISTS = ("functionDeclarations", "function_declarations")
LISTS = ("tools", "functions", *GEMINI_LISTS)
ENVELOPES = ("function", "custom", "toolSpec", "toolConfig", "result")
SCHEMA_KEYS = {
    "inputSchema": "mcp",
    "input_schema": "anthropic",
    "parametersJsonSchema": "gemini",
    "parameters_json_schema": "gemini",
    "parameters": "openai",
}
"""Where a tool's input schema may be, and the API that each key suggests."""

_HOSTED_TYPES = re.compile(
    r"\w+_\d{8}|(web|file|tool)_search\w*|computer\w*|code_interpreter|image_generation|mcp\w*|(local_)?shell|apply_patch"
    r"|programmatic_tool_calling|x_search|code_execution"
)
_HOSTED_KEYS = re.compile(
    r"google\w+|code_?execution|url_?context|computer_?use|file_?search|cachePoint|systemTool"
    r"|retrieval|\w+_?(web|ai)_?search|mcp_?servers",
    re.I,
)


def schema_key(node: Mapping[str, Any]) -> str | None:
    return next((key for key in SCHEMA_KEYS if node.get(key) is not None), None)


def is_bedrock_wrapper(schema: object) -> bool:
    return isinstance(schema, Mapping) and list(schema) == ["json"]


def holders(node: Mapping[str, Any]) -> list[str]:
    """Return the keys under which an object holds tools. A tool itself has none."""
    if schema_key(node):
        return []
    is_named = "name" in node
    lists = [key for key in LISTS if _holds_tools(node.get(key), beside_name=is_named)]
    return lists + [key for key in ENVELOPES if not is_named and isinstance(node.get(key), Mapping)]


def is_hosted(node: Mapping[str, Any]) -> bool:
    """Tell a tool that the provider itself defines and runs. It carries no definition."""
    if "name" in node and schema_key(node):
        return False
    if isinstance(node.get("type"), str):
        if node["type"] == "namespace":
            return node.get("tools") == []
        return not {"name", "description"} <= node.keys() and bool(_HOSTED_TYPES.fullmatch(node["type"]))
    keys = [key for key, value in node.items() if value is not None]
    return bool(keys) and all(isinstance(key, str) and _HOSTED_KEYS.fullmatch(key) for key in keys)


def is_definition(node: Mapping[Any, Any]) -> bool:
    """Tell one entry of a list of tools from a dict of tools by name."""
    is_wrapped = isinstance(node.get("toolSpec"), Mapping) or any(isinstance(node.get(k), list) for k in GEMINI_LISTS)
    return is_wrapped or isinstance(node.get("name", node.get("type")), str)


def _holds_tools(value: Any, *, beside_name: bool) -> bool:
    """A server's manifest has both a name and tools; a tool may have a stray list of strings under the same key."""
    return isinstance(value, list) and (not beside_name or any(isinstance(item, dict) for item in value))
