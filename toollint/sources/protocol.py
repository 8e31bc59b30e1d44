"""What a source of tools is."""

from typing import Protocol, runtime_checkable

from toollint.runtime import ToolSpec


@runtime_checkable
class ToolSource(Protocol):
    """Anything that can list tools. A loaded contract is one."""

    def tools(self) -> list[ToolSpec]:
        """Return every tool, in a stable order."""
