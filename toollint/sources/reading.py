"""What reading a SOURCE gives."""

from dataclasses import dataclass
from pathlib import Path

from toollint.core.catalog import Catalog
from toollint.core.config import Settings
from toollint.runtime.spec import Json


@dataclass(frozen=True)
class Resolved:
    catalog: Catalog
    settings: Settings | None = None
    """The settings of the project that the source belongs to, if it belongs to one."""
    contract: Json | None = None
    """The stored contract, if that is what the source was."""
    root: Path = Path()
    """The folder of the project whose settings apply."""
