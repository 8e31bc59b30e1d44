"""What the commands ask of models: which tool to call, and structured text."""

import asyncio
import json
import re
import warnings
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from toollint.confusion.models import structured
from toollint.confusion.models.cache import Cache, digest
from toollint.confusion.models.endpoints import Endpoint, find_endpoint, read_environment
from toollint.confusion.models.errors import NEEDS_EXTRA, ModelError, QuotaError, RequestFailed
from toollint.confusion.models.offer import Offer, offer_tools
from toollint.confusion.models.options import request_options
from toollint.confusion.models.prices import Estimate, Price, estimate_of, price_of
from toollint.confusion.models.structured import Shape
from toollint.confusion.settings import EvalSettings
from toollint.core.errors import InputError
from toollint.runtime.spec import ToolSpec

if TYPE_CHECKING:
    from pydantic import BaseModel

    from toollint.confusion.models.channel import Channel

Progress = Callable[[str, int, int], None]
"""A callback that takes a label, the number of finished requests and the total."""

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_CHOICE = 100
_TOKENS_PER_GENERATION = 1000
_REPLIES_PER_GENERATOR = 3


@dataclass(frozen=True)
class Answer:
    """The first tool that a model called, which may be one it made up, or why the request failed."""

    tool: str | None = None
    failure: str | None = None


class Models:
    """Cached access to models. `open_models` makes one."""

    def __init__(self, settings: EvalSettings, cache: Cache, exits: AsyncExitStack, progress: Progress | None) -> None:
        self.settings = settings
        self.notes: list[str] = []
        """What the user should be told, such as that a fallback took over."""
        self.announce: Callable[[str], None] = lambda _: None
        """Told once of each address that is not the provider's, before anything is sent there."""
        self._announced: set[str] = set()
        self._cache, self._exits = cache, exits
        self._progress = progress or (lambda _label, _done, _total: None)
        self._options = request_options(settings.model_options)
        self._environment = read_environment(Path.cwd())
        self._channels: dict[str, Channel] = {}
        self._connecting = asyncio.Lock()
        self._counts = (0, 0)
        self._generations_asked = self._generations_done = 0

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def price(self, model: str) -> Price | None:
        return price_of(self._endpoint(model), self.settings.prices)

    def require(self, model: str) -> None:
        """Raise `ModelError` now if the model is misnamed or has no key."""
        self._endpoint(model).credential()

    def estimate(self, model: str, tools: Sequence[ToolSpec], messages: Sequence[str]) -> Estimate:
        """Return what `choose` would spend, which is nothing for cached answers."""
        offer, keys = self._prepare(model, tools, messages)
        missing = [message for message, key in keys.items() if not self._is_answered(key)]
        if not missing:
            return Estimate(0, 0.0)
        shared = len(self.settings.system_prompt) + len(json.dumps(_definitions(offer), ensure_ascii=False))
        tokens = sum(shared + len(message) for message in missing) / _CHARACTERS_PER_TOKEN
        return estimate_of(self.price(model), len(missing), tokens, len(missing) * _TOKENS_PER_CHOICE)

    def estimate_generation(self, prompts: Sequence[str], shape: "type[BaseModel]") -> Estimate:
        """Return what `generate` would spend on these prompts."""
        missing = [each for each in set(prompts) if self._cache.get(self._generation_key(each, shape)) is None]
        tokens = sum(len(each) + len(structured.instructions(shape)) for each in missing) / _CHARACTERS_PER_TOKEN
        price = self.price(self.settings.generator) if missing else None
        return estimate_of(price, len(missing), tokens, len(missing) * _TOKENS_PER_GENERATION)

    async def choose(self, model: str, tools: Sequence[ToolSpec], messages: Sequence[str]) -> list[Answer]:
        """Return an answer for each message. Failures are not cached, so the next run asks those again."""
        offer, keys = self._prepare(model, tools, messages)
        for note in offer.notes:
            self.note(note)
        missing = {message: key for message, key in keys.items() if not self._is_answered(key)}
        failures = await self._ask_each(model, offer, missing) if missing else {}
        calls = {message: json.loads(self._cache.get(key) or "null") for message, key in keys.items()}
        return [Answer(offer.own_names.get(calls[each], calls[each]), failures.get(each)) for each in messages]

    async def generate(self, prompt: str, shape: type[Shape]) -> Shape:
        """Return the answer of the first generator that gives a usable one, or raise `ModelError`."""
        key = self._generation_key(prompt, shape)
        if (cached := self._cache.get(key)) is not None:
            return shape.model_validate_json(cached)
        self.require(self.settings.generator)  # A fallback must not hide a mistake in the settings.
        self._generations_asked += 1
        self._report("Generating", self._generations_done, self._generations_asked)
        errors: list[ModelError] = []
        for generator in self.settings.generators:
            try:
                result = await self._generate_with(generator, prompt, shape)
            except ModelError as error:
                errors.append(error)
                continue
            self._cache.put(key, result.model_dump_json(by_alias=True))
            if errors:
                self.note(f"{generator} took over as the generator. {errors[0]}")
            self._generations_done += 1
            self._report("Generating", self._generations_done, self._generations_asked)
            return result
        kind = QuotaError if isinstance(errors[0], QuotaError) else ModelError
        raise kind(f"{errors[0]}{' Every fallback generator failed too.' if errors[1:] else ''}")

    async def _ask_each(self, model: str, offer: Offer, keys: dict[str, str]) -> dict[str, str]:
        """Cache each message's answer, and return the reasons for those that got none."""
        channel, endpoint = await self._channel(model), self._endpoint(model)
        from toollint.confusion.models.wire import Question

        failures: dict[str, str] = {}
        done = 0

        async def ask(message: str) -> None:
            nonlocal done
            try:
                reply = await channel.ask(Question(self.settings.system_prompt, message, offer.tools, self._options))
            except RequestFailed as failure:
                failures[message] = str(failure)
            else:
                call = reply.first_call
                if call and all(tool.name != call for tool in offer.tools):
                    call = endpoint.scrub(call)
                self._cache.put(keys[message], json.dumps(call))
                if call is None:
                    self._cache.put(digest("whole", keys[message]), "true")
            done += 1
            self._report(model, done, len(keys))

        self._report(model, 0, len(keys))
        # After an error that ends the run, requests in flight still finish: they are paid for.
        for outcome in await asyncio.gather(*map(ask, keys), return_exceptions=True):
            if outcome is not None:
                raise outcome
        return failures

    async def _generate_with(self, generator: str, prompt: str, shape: type[Shape]) -> Shape:
        channel, endpoint = await self._channel(generator), self._endpoint(generator)
        from toollint.confusion.models.wire import Question

        system = structured.instructions(shape)
        for _ in range(_REPLIES_PER_GENERATOR):
            try:
                reply = await channel.ask(Question(system, prompt))
                return structured.parse(endpoint.scrub(reply.text), shape)
            except RequestFailed as failure:
                problem = str(failure)
                break
            except ModelError:
                raise
            except ValueError as error:
                problem = str(error)
                system = f"Your last answer was refused: {problem}.\n{structured.instructions(shape)}"
        raise ModelError(f"{generator} gave no usable answer: {problem}. Run again, or choose another --generator.")

    async def _channel(self, model: str) -> "Channel":
        async with self._connecting:
            if model not in self._channels:
                self.require(model)
                endpoint = self._endpoint(model)
                try:
                    from toollint.confusion.models.channel import Channel
                    from toollint.confusion.models.wire import connect

                    connection = await self._exits.enter_async_context(connect(endpoint))
                except ImportError as error:
                    raise InputError(NEEDS_EXTRA) from error
                self._channels[model] = Channel(
                    endpoint, connection, self.settings, lambda news: self._progress(news, *self._counts)
                )
        return self._channels[model]

    def _prepare(self, model: str, tools: Sequence[ToolSpec], messages: Sequence[str]) -> tuple[Offer, dict[str, str]]:
        """Return the tools to send, and each distinct message's cache key."""
        offer = offer_tools(tools, self._endpoint(model).api.name)
        shared = digest(self._identity(model), self.settings.system_prompt, self._options, _definitions(offer))
        return offer, {message: digest("choose", shared, message) for message in messages}

    def _generation_key(self, prompt: str, shape: "type[BaseModel]") -> str:
        # A fallback's answer is filed under the first generator, so that the next run finds it.
        return digest("generate", self._identity(self.settings.generator), structured.schema_text(shape), prompt)

    def _identity(self, model: str) -> tuple[str, str, str]:
        endpoint = self._endpoint(model)
        return endpoint.api.name, endpoint.name, endpoint.address

    def _endpoint(self, model: str) -> Endpoint:
        endpoint = find_endpoint(model, self._environment)
        if endpoint.notice and model not in self._announced:
            self._announced.add(model)
            self.announce(endpoint.notice)
        return endpoint

    def _is_answered(self, key: str) -> bool:
        """Under a token limit, "no call" counts only with the mark of a whole reply: 0.2.0 cached cut-off ones too."""
        answer = self._cache.get(key)
        if answer == "null" and re.search("max_?[a-z_]*tokens|_predict", str(self._options), re.IGNORECASE):
            return self._cache.get(digest("whole", key)) is not None
        return answer is not None

    def _report(self, label: str, done: int, total: int) -> None:
        self._counts = (done, total)
        self._progress(label, done, total)


def _definitions(offer: Offer) -> list[object]:
    return [(tool.name, tool.description, tool.input_schema) for tool in offer.tools]


@asynccontextmanager
async def open_models(
    settings: EvalSettings, state_dir: Path, progress: Progress | None = None
) -> AsyncIterator[Models]:
    """Open the cache in `state_dir`. Keys come from the environment, or from `.env` in the working directory."""
    if not all(map(find_spec, ("aiolimiter", "dotenv", "genai_prices", "pydantic_ai", "tenacity"))):
        raise InputError(NEEDS_EXTRA)
    async with AsyncExitStack() as exits:
        models = Models(settings, exits.enter_context(closing(Cache(state_dir / "cache.sqlite"))), exits, progress)
        # Show pydantic-ai's warnings (a retired model, an ignored option) as notes, without a stack location.
        exits.enter_context(warnings.catch_warnings())
        warnings.showwarning = lambda message, *_, **__: models.note(str(message))
        yield models
