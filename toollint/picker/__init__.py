"""Pick the few tools that a request needs from a large set."""

from typing import TYPE_CHECKING

from toollint import sources
from toollint.picker.embedders import OpenAIEmbeddings
from toollint.picker.picker import Match, Selection, ToolPicker
from toollint.picker.toolpicker import COUNTERPARTS, Tool

if TYPE_CHECKING:
    from toollint.sources import FunctionSchemaSource, MCPSource, MergedSource, OpenAPISource, ToolSource
else:

    def __getattr__(name: str) -> object:
        """Offer the sources too, so that a program for toolpicker changes one import. Each loads on first use."""
        if name in COUNTERPARTS:
            # `from toollint.picker import NAME` would drop an AttributeError's message.
            raise ImportError(f"toollint.picker does not have toolpicker's {name}. {COUNTERPARTS[name]}")
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(sources, name)


__all__ = [
    "FunctionSchemaSource",
    "MCPSource",
    "Match",
    "MergedSource",
    "OpenAIEmbeddings",
    "OpenAPISource",
    "Selection",
    "Tool",
    "ToolPicker",
    "ToolSource",
]
