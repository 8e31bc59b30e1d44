"""Read what the user said, and which tools were called, from a conversation's earlier messages."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

_SPEAKERS = ("user", "assistant", "tool", "function", "system", "developer")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: object


@dataclass(frozen=True)
class Turn:
    """A message of the user's, and the calls that were made before their next."""

    text: str
    calls: list[Call] = field(default_factory=list)


def turns_of(history: Iterable[object] | None) -> list[Turn]:
    """Return the turns, oldest first. Messages are dicts or an SDK's objects."""
    if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable | None):
        raise TypeError(f"history must be a list of messages, not a {type(history).__name__}.")
    turns = [Turn("")]
    for place, message in enumerate(history or ()):
        role = _get(message, "role")
        if role not in _SPEAKERS:
            raise TypeError(f'history[{place}] is no message. Write it like {{"role": "user", "content": "Hello"}}.')
        if role == "user" and (text := _text(_get(message, "content"))):
            turns.append(Turn(text))
        elif role == "assistant":
            turns[-1].calls.extend(_calls(message))
    return [turn for turn in turns if turn.text or turn.calls]


def _text(content: object) -> str:
    parts = content if isinstance(content, list | tuple) else [content]
    texts = (part if isinstance(part, str) else _get(part, "text") for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str)).strip()


def _calls(message: object) -> Iterator[Call]:
    for call in (*(_get(message, "tool_calls") or ()), _get(message, "function_call")):
        called = _get(call, "function") or _get(call, "custom") or call
        if isinstance(name := _get(called, "name"), str):
            yield Call(name, _get(called, "arguments"))


def _get(holder: object, key: str) -> Any:
    return holder.get(key) if isinstance(holder, Mapping) else getattr(holder, key, None)
