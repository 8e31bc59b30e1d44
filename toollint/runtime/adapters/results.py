"""Turn what a tool gave into the text that a model reads."""

import json
from typing import Any

from pydantic import TypeAdapter

from ..calls.reply import Reply

Answer = Any
"""A `Reply`, or the `CallToolResult` of the MCP SDK or of fastmcp, neither of which need be installed."""

_ANYTHING: TypeAdapter[Any] = TypeAdapter(Any)


def as_answer(result: object) -> Answer:
    if any(base.__name__ in ("CallToolResult", "Reply") for base in type(result).__mro__):
        return result
    return Reply(_ANYTHING.dump_json(result, by_alias=True).decode())


def readable(answer: Answer) -> Reply:
    """Give a string without JSON's quotes, as every framework and MCP server does."""
    if isinstance(answer, tuple):
        text, is_error = answer
        return Reply(json.loads(text) if text.startswith('"') and not is_error else text, is_error)
    parts = [_block_text(block) for block in answer.content]
    structured = _field(answer, "structured_content", "structuredContent")
    if structured is not None and not any(block.type == "text" for block in answer.content):
        parts.append(json.dumps(structured, ensure_ascii=False))
    return Reply("\n".join(parts), bool(_field(answer, "is_error", "isError")))


def _block_text(block: Any) -> str:
    """Name a picture, a sound or a link, since its bytes would only fill the model's context."""
    inner = getattr(block, "resource", block)
    text: str | None = getattr(inner, "text", None)
    return f"[{block.type}: {_field(inner, 'uri', 'mime_type', 'mimeType')}]" if text is None else text


def _field(holder: object, *spellings: str) -> Any:
    """Read a field that MCP 1 spells in camel case."""
    return next((getattr(holder, name) for name in spellings if hasattr(holder, name)), None)
