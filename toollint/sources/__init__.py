"""Everywhere that tools come from. `toollint.sources.resolve` turns a command's SOURCE into a catalog."""

from importlib import import_module
from typing import TYPE_CHECKING

from toollint.runtime import ToolSpec

_MODULES = {
    "FunctionSchemaSource": "lists.function_schemas",
    "MCPSource": "mcp.source",
    "MergedSource": "merged",
    "OpenAPISource": "openapi.source",
    "ToolSource": "protocol",
}

if TYPE_CHECKING:
    from toollint.sources.lists.function_schemas import FunctionSchemaSource
    from toollint.sources.mcp.source import MCPSource
    from toollint.sources.merged import MergedSource
    from toollint.sources.openapi.source import OpenAPISource
    from toollint.sources.protocol import ToolSource
else:

    def __getattr__(name: str) -> object:
        """Load a source on first use, so that a build pays for none of them."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "FunctionSchemaSource",
    "MCPSource",
    "MergedSource",
    "OpenAPISource",
    "ToolSource",
    "ToolSpec",
]
