"""Estimate what a definition costs in a model's context, without any tokenizer."""

import json

from ..spec import ToolSpec

_CHARACTERS_PER_TOKEN = 4


def estimate_tokens(value: object) -> int:
    """Estimate the tokens in a value's compact JSON: one for four ASCII characters, and one for any other character."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // _CHARACTERS_PER_TOKEN) + len(text) - plain


def estimate_tool_tokens(spec: ToolSpec) -> int:
    """Estimate the tokens in the parts of a tool that every provider is sent."""
    return estimate_tokens({"name": spec.name, "description": spec.description or "", "parameters": spec.input_schema})
