"""Turn a history in the OpenAI Chat shape into pydantic-ai's messages, which it sends in each provider's own."""

import json
from collections.abc import Sequence
from itertools import count

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from toollint.runtime.spec import Json

_NO_RESULT = "(no result)"
"""Providers refuse a call that has no result."""


def conversation(system: str, history: Sequence[Json], text: str) -> list[ModelMessage]:
    messages: list[ModelMessage] = []
    parts: list[ModelRequestPart] = [SystemPromptPart(system)] if system else []
    # The calls get new ids, since those that one provider wrote may be too long for another, or repeat.
    ids = (f"call{number:05}" for number in count(1))
    waiting: list[tuple[str, ToolCallPart]] = []
    for message in [*history, {"role": "user", "content": text}]:
        role, content = message["role"], message["content"]
        if role == "tool":
            _, call = waiting.pop([written for written, _ in waiting].index(message["tool_call_id"]))
            parts.append(ToolReturnPart(call.tool_name, content or _NO_RESULT, call.tool_call_id))
            continue
        parts += [ToolReturnPart(call.tool_name, _NO_RESULT, call.tool_call_id) for _, call in waiting]
        waiting = [
            (each["id"], ToolCallPart(each["function"]["name"], json.loads(each["function"]["arguments"]), next(ids)))
            for each in message.get("tool_calls", ())
        ]
        if role == "assistant":
            messages += [ModelRequest(parts)] if parts else []
            said = [TextPart(content)] if content.strip() else []
            messages.append(ModelResponse([*said, *(call for _, call in waiting)]))
            parts = []
        else:
            parts.append(UserPromptPart(content) if role == "user" else SystemPromptPart(content))
    return [*messages, ModelRequest(parts)]
