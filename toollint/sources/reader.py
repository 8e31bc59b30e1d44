"""What the reader of each kind of SOURCE is given, and what it returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from toollint.core.catalog import Catalog
from toollint.core.config import Settings
from toollint.runtime.spec import Json


class SourceArgument(NamedTuple):
    text: str
    """The SOURCE as the user typed it."""
    timeout: float
    """The seconds that each MCP server gets to start and list its tools."""
    may_run: bool = False
    """`--run-config` names this file, so it may start servers whatever it is called."""


@dataclass(frozen=True)
class SourceContents:
    catalog: Catalog
    settings: Settings | None = None
    """The settings of the project that the source belongs to, if it belongs to one."""
    contract: Json | None = None
    """The stored contract, if that is what the source was."""
    root: Path = Path()
    """The folder of the project whose settings apply."""
    is_from_servers: bool = False
    """Running servers were asked. One that offers only prompts or resources rightly has no tools."""
