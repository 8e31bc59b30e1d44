"""One request to one model, through pydantic-ai, with the SDKs' own retries off."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ContentFilterError, UnexpectedModelBehavior
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from toollint.confusion.models.conversation import conversation
from toollint.confusion.models.endpoints import Endpoint
from toollint.confusion.models.errors import RequestFailed
from toollint.runtime.spec import Json, ToolSpec

_TIMEOUT_SECONDS = 300
_SDK_PREFIXES = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")


@dataclass(frozen=True)
class Question:
    system: str
    text: str
    tools: Sequence[ToolSpec] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    history: Sequence[Json] = ()


@dataclass(frozen=True)
class Reply:
    text: str
    calls: Sequence[tuple[str, str]] = ()
    """Each call's name, and its arguments as JSON text."""


def connect(endpoint: Endpoint) -> Model:
    """Return a client for the endpoint."""
    # The SDKs read tokens and headers from the shell by themselves, which an address from `.env` must not get.
    names = [name for name in os.environ if endpoint.is_from_file and name.startswith(_SDK_PREFIXES)]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        return _client(endpoint)
    finally:
        os.environ.update(hidden)


def _client(endpoint: Endpoint) -> Model:
    """Only its own SDK is imported, as each takes about a second."""
    key = endpoint.credential()
    if endpoint.api.vendor == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(endpoint.name, provider=GoogleProvider(api_key=key, base_url=endpoint.url))
    if endpoint.api.vendor == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AnthropicProvider(api_key=key, base_url=endpoint.url)
        anthropic.client.max_retries = 0
        return AnthropicModel(endpoint.name, provider=anthropic)
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    openai = OpenAIProvider(api_key=key, base_url=endpoint.url)
    openai.client.max_retries = 0
    if endpoint.api.name == "openai":
        return OpenAIChatModel(endpoint.name, provider=openai)
    return OpenAIResponsesModel(endpoint.name, provider=openai)


async def send(model: Model, question: Question) -> Reply:
    """Return the reply. A tool call in it is only read, never made."""
    # Temperature 0 makes choices repeatable, but a thinking model refuses it or does worse with it.
    thinks = model.profile.get("supports_thinking") or any("thinking" in name for name in question.options)
    defaults = {"timeout": _TIMEOUT_SECONDS} | ({"temperature": 0} if question.tools and not thinks else {})
    definitions = [
        ToolDefinition(name=t.name, description=t.description, parameters_json_schema=t.input_schema, strict=False)
        for t in question.tools
    ]
    response = await model_request(
        model,
        conversation(question.system, question.history, question.text),
        model_settings=cast(ModelSettings, {**defaults, **question.options}),
        model_request_parameters=ModelRequestParameters(function_tools=definitions),
        instrument=False,
    )
    text, ending = response.text or "", response.finish_reason
    if response.tool_calls and response.tool_calls[0].tool_name:
        return Reply(text, [(it.tool_name, _as_text(it.args)) for it in response.tool_calls if it.tool_name])
    if ending == "length":
        raise RequestFailed(
            "the token limit cut the reply off; raise max_tokens in model-options, or the server's limit"
        )
    if ending == "content_filter":
        raise ContentFilterError("the provider's content filter stopped the reply")
    if response.tool_calls or ending in ("error", "tool_call") or (not text and ending != "stop"):
        raise UnexpectedModelBehavior(f"it has neither an answer nor a readable call (finish reason: {ending})")
    return Reply(text)


def _as_text(arguments: object) -> str:
    """OpenAI's protocols send text, which is kept as it is: pydantic-ai's readers would hide that it does not parse."""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False) if arguments else "{}"
