"""Read what was said, and which tools were called, from a conversation's earlier messages."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

_USER = ("user", "human", "HumanMessageChunk")
_ASSISTANT = ("assistant", "ai", "AIMessageChunk")
_OTHER_ROLES = ("tool", "function", "system", "developer")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: object


@dataclass
class Turn:
    """A message of the user's, and what the assistant did before their next."""

    text: str
    calls: list[Call] = field(default_factory=list)
    answer: str = ""
    """What the assistant said after its last call."""


def turns_of(history: Iterable[object] | None) -> list[Turn]:
    """Return the turns, oldest first. Tools' results are left out: they are long, and anyone may have written them."""
    if isinstance(history, str | bytes | Mapping) or not isinstance(history, Iterable | None):
        raise TypeError(f"history must be a list of messages, not {type(history).__name__}.")
    turns = [Turn("")]
    for place, message in enumerate(history or ()):
        for said in _read(message, place):
            if isinstance(said, Call):
                turns[-1].calls.append(said)
                turns[-1].answer = ""
            elif isinstance(said, Turn):
                turns += [said] if said.text else []
            elif said:
                turns[-1].answer = said
    return [turn for turn in turns if turn != Turn("")]


def _read(message: object, place: int) -> Iterator[Turn | Call | str]:
    """Yield a `Turn` for the user's words, a string for the assistant's, and a `Call` for each call."""
    role, kind, content = (_get(message, key) for key in ("role", "type", "content"))
    if _get(message, "kind") in ("request", "response"):
        yield from _pydantic_ai_parts(message)
    elif (role or kind) in _USER:  # LangChain has a type in the place of a role.
        yield Turn(_text(content))
    elif (role or kind) in _ASSISTANT:
        yield _text(content)
        blocks = [block for block in _listed(content) if _get(block, "type") == "tool_use"]  # Anthropic's calls.
        for call in _listed(_get(message, "tool_calls")) or blocks or _listed(_get(message, "function_call")):
            yield from _call(_get(call, "function") or _get(call, "custom") or call)
    elif kind in ("function_call", "custom_tool_call"):  # Items of OpenAI's Responses API.
        yield from _call(message)
    elif role not in _OTHER_ROLES and (role or not isinstance(kind, str)):
        raise TypeError(
            f'history[{place}] is not a message. Write it like {{"role": "user", "content": "Hello"}}, '
            f"with one of the roles user, assistant, {', '.join(_OTHER_ROLES)}."
        )


def _pydantic_ai_parts(message: object) -> Iterator[Turn | Call | str]:
    for part in _listed(_get(message, "parts")):
        match _get(part, "part_kind"):
            case "user-prompt":
                yield Turn(_text(_get(part, "content")))
            case "text":
                yield _text(_get(part, "content"))
            case "tool-call":
                yield Call(_get(part, "tool_name"), _get(part, "args"))


def _call(called: object) -> Iterator[Call]:
    if isinstance(name := _get(called, "name"), str):
        yield Call(name, _get(called, "arguments") or _get(called, "args") or _get(called, "input"))


def _text(content: object) -> str:
    texts = (part if isinstance(part, str) else _get(part, "text") for part in _listed(content))
    return "\n".join(text for text in texts if isinstance(text, str)).strip()


def _listed(value: object) -> list[object]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


def _get(holder: object, key: str) -> Any:
    """Read a field of a dict or of an SDK's object."""
    return holder.get(key) if isinstance(holder, Mapping) else getattr(holder, key, None)
