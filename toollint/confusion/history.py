"""The messages that came before a test message, in the shape of OpenAI's Chat Completions."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import Any

from toollint.runtime.errors import suggestion
from toollint.runtime.spec import Json

_ROLES = ("system", "developer", "user", "assistant", "tool")
_KEYS = ("role", "content", "tool_calls", "tool_call_id")
# A logged conversation has these too. No other protocol has a place for them.
_UNSENT_KEYS = ("name", "refusal", "annotations", "audio", "function_call", "reasoning", "reasoning_content")
_CALL_EXAMPLE = '{"id": "1", "function": {"name": "get_time", "arguments": {"city": "Oslo"}}}'


def parse_history(written: object) -> tuple[Json, ...]:
    """Return the messages in one spelling: content as a string, and every call with an id and arguments as JSON text.

    Raises:
        ValueError: A message is malformed. The text names it and says what to write.
    """
    if not isinstance(written, list):
        raise ValueError('"history" must be a list of messages, like [{"role": "user", "content": "Hello"}]')
    messages: list[Json] = []
    waiting: list[str] = []
    for index, message in enumerate(written):
        try:
            messages.append(_message(message, index, waiting))
        except ValueError as error:
            raise ValueError(f"history[{index}]: {error}") from None
    return tuple(messages)


def with_names(history: Sequence[Json], rename: Callable[[str], str]) -> tuple[Json, ...]:
    """Return a copy in which each call has the name that `rename` gives."""

    def renamed(call: Json) -> Json:
        return call | {"function": call["function"] | {"name": rename(call["function"]["name"])}}

    return tuple(
        message | {"tool_calls": list(map(renamed, message["tool_calls"]))} if "tool_calls" in message else message
        for message in history
    )


def refuse_unknown_keys(record: Json, known: Collection[str], ignored: Collection[str] = ()) -> None:
    for key in record:
        if key not in known and key not in ignored:
            advice = suggestion(key, known) or f" The keys are: {', '.join(known)}."
            raise ValueError(f"there is no key {key!r}.{advice}")


def _message(written: object, index: int, waiting: list[str]) -> Json:
    """`waiting` holds the ids of the latest calls that have no result yet, and is updated."""
    if not isinstance(written, dict):
        raise ValueError('a message must be an object, like {"role": "user", "content": "Hello"}')
    refuse_unknown_keys(written, _KEYS, _UNSENT_KEYS)
    role, calls = written.get("role"), written.get("tool_calls") or []
    if role not in _ROLES:
        raise ValueError(f'"role" must be one of {", ".join(_ROLES)}')
    if written.get("function_call") or not isinstance(calls, list) or (calls and role != "assistant"):
        raise ValueError(f'calls go into an assistant\'s "tool_calls", like [{_CALL_EXAMPLE}]')
    message: Json = {"role": role, "content": _text(written.get("content") or written.get("refusal"))}
    if role == "tool":
        answered = written.get("tool_call_id") or next(iter(waiting), None)
        if answered not in waiting:
            raise ValueError('a result must follow its call, and have that call\'s "id" as its "tool_call_id"')
        waiting.remove(answered)
        return message | {"tool_call_id": answered}
    if not calls and not message["content"].strip():
        raise ValueError('"content" must be the text of the message')
    made = [_call(call, f"call_{index}_{number}") for number, call in enumerate(calls)]
    waiting[:] = [call["id"] for call in made]
    return message | ({"tool_calls": made} if made else {})


def _text(content: object) -> str:
    parts: list[Any] = content if isinstance(content, list) else [{"text": "" if content is None else content}]
    if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        raise ValueError('"content" must be a string, or a list of text parts')
    return "\n".join(part["text"] for part in parts)


def _call(written: object, default_id: str) -> Json:
    function = written.get("function") if isinstance(written, dict) else None
    if not isinstance(written, dict) or not isinstance(function, dict):
        raise ValueError(f"write each call like {_CALL_EXAMPLE}")
    refuse_unknown_keys(function, ("name", "arguments"), ("parsed_arguments",))
    name, identifier = function.get("name"), written.get("id") or default_id
    if not name or not isinstance(name, str) or not isinstance(identifier, str):
        raise ValueError(f'a call\'s "name" and "id" must be strings, as in {_CALL_EXAMPLE}')
    arguments = function.get("arguments") or {}
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise ValueError(f'the "arguments" of the call to {name!r} must be an object, or one as JSON text')
    function = {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
    return {"id": identifier, "type": "function", "function": function}
