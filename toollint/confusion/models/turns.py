"""One test message as it is put to a model, and the model's answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from toollint.runtime.spec import Json


@dataclass(frozen=True)
class Turn:
    text: str
    history: Sequence[Json] = ()
    tools: tuple[str, ...] | None = None
    """The names of the tools to offer, in order. None means all."""
    needs_arguments: bool = False
    """Whether to ask again if the cache has only the name of the tool that was called, as version 0.2.0 left it."""


@dataclass(frozen=True)
class Call:
    tool: str
    """It may be a name that the model made up."""
    arguments: str | None = None
    """The JSON text as it was sent, which may not parse. None if it is unknown, or the model saw no parameters."""

    def repeats(self, earlier: Sequence["Call"]) -> bool:
        return self.arguments is not None and self in earlier


@dataclass(frozen=True)
class Answer:
    """The calls in a model's reply, or why the request failed."""

    calls: tuple[Call, ...] = ()
    failure: str | None = None

    @property
    def tool(self) -> str | None:
        return self.calls[0].tool if self.calls else None
