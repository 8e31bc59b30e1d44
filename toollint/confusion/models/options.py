"""Read `model-options`, in pydantic-ai's spelling or in LangChain's, which tooltangle uses."""

from collections.abc import Mapping
from typing import Any

from toollint.confusion.models.errors import ModelError

_COMMON = (
    "extra_body",
    "frequency_penalty",
    "max_tokens",
    "parallel_tool_calls",
    "presence_penalty",
    "seed",
    "service_tier",
    "stop_sequences",
    "temperature",
    "thinking",
    "timeout",
    "top_k",
    "top_p",
)
_RENAMED = {
    "max_completion_tokens": "max_tokens",
    "max_output_tokens": "max_tokens",
    "reasoning_effort": "openai_reasoning_effort",
    "stop": "stop_sequences",
}
_GEMINI_THINKING = ("include_thoughts", "thinking_budget", "thinking_level")


def request_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return pydantic-ai's model settings. Those of another provider have no effect on a request."""
    translated: dict[str, Any] = {}
    for written, value in options.items():
        name = written.replace("-", "_")
        name = _RENAMED.get(name, name)
        if name in _GEMINI_THINKING:
            translated.setdefault("google_thinking_config", {})[name] = value
        elif name == "thinking" and isinstance(value, dict):
            translated["anthropic_thinking"] = value
        elif name in _COMMON or name.startswith(("anthropic_", "google_", "openai_")):
            translated[name] = value
        elif name != "max_retries":  # Only `Channel` retries.
            raise ModelError(
                f"model-options has no '{written}'. Use {', '.join(_COMMON)}, or a provider's own setting as "
                "pydantic-ai names it. Keys and addresses belong in the environment or in .env."
            )
    return translated
