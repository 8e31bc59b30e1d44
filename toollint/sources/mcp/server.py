"""How to reach one server."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toollint.core.findings import Place


@dataclass(frozen=True, repr=False)  # Most fields may hold a secret.
class Server:
    name: str
    place: Place
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str | None] = field(default_factory=dict)
    """None removes a variable."""
    inherits_env: bool = True
    cwd: Path = Path()
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    is_sse: bool = False
    substituted: tuple[str, ...] = ()
    """The values that its variables took."""
