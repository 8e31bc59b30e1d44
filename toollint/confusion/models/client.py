"""What the commands ask of models: which tool to call, and structured text."""

import asyncio
import json
import re
import warnings
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from toollint.confusion.history import with_names
from toollint.confusion.models import structured
from toollint.confusion.models.cache import Cache, digest
from toollint.confusion.models.endpoints import Endpoint, find_endpoint, read_environment
from toollint.confusion.models.errors import NEEDS_EXTRA, ModelError, QuotaError, RequestFailed
from toollint.confusion.models.offer import Offer, most_tools, offer_tools
from toollint.confusion.models.options import request_options
from toollint.confusion.models.prices import Estimate, Price, estimate_of, price_of
from toollint.confusion.models.structured import Shape
from toollint.confusion.models.turns import Answer, Call, Turn
from toollint.confusion.settings import EvalSettings
from toollint.core.errors import InputError
from toollint.runtime.spec import Json, ToolSpec

if TYPE_CHECKING:
    from pydantic import BaseModel

    from toollint.confusion.models.channel import Channel

Progress = Callable[[str, int, int], None]
"""A callback that takes a label, the number of finished requests and the total."""

_CHARACTERS_PER_TOKEN = 4
_TOKENS_PER_CHOICE = 100
_TOKENS_PER_GENERATION = 1000
_REPLIES_PER_GENERATOR = 3
_USUAL_PICK = 10


@dataclass(frozen=True)
class _Request:
    """A turn as one provider gets it."""

    turn: Turn
    tools: Sequence[ToolSpec]
    history: Sequence[Json]
    key: str
    characters: int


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

    def estimate(self, model: str, tools: Sequence[ToolSpec], turns: Sequence[Turn]) -> Estimate:
        """Return what `choose` would spend, which is nothing for cached answers. Raise if it has too many tools."""
        missing = self._missing(model, self._prepare(model, tools, turns)[1])
        if not missing:
            return Estimate(0, 0.0)
        tokens = sum(request.characters for request in missing) / _CHARACTERS_PER_TOKEN
        return estimate_of(self.price(model), len(missing), tokens, len(missing) * _TOKENS_PER_CHOICE)

    def estimate_generation(self, prompts: Sequence[str], shape: "type[BaseModel]") -> Estimate:
        """Return what `generate` would spend on these prompts."""
        missing = [each for each in set(prompts) if self._cache.get(self._generation_key(each, shape)) is None]
        tokens = sum(len(each) + len(structured.instructions(shape)) for each in missing) / _CHARACTERS_PER_TOKEN
        price = self.price(self.settings.generator) if missing else None
        return estimate_of(price, len(missing), tokens, len(missing) * _TOKENS_PER_GENERATION)

    async def choose(self, model: str, tools: Sequence[ToolSpec], turns: Sequence[Turn]) -> list[Answer]:
        """Return an answer for each turn. Failures are not cached, so the next run asks those again."""
        offer, requests = self._prepare(model, tools, turns)
        for objection in offer.stripped.values():
            self.note(f"Sent to {self._endpoint(model).api.name} without its parameters: {objection}")
        missing = self._missing(model, requests)
        failures = await self._ask_each(model, missing) if missing else {}
        return [
            Answer(failure=failures[it.key]) if it.key in failures else self._cached(it.key, offer) for it in requests
        ]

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

    async def _ask_each(self, model: str, requests: Sequence[_Request]) -> dict[str, str]:
        """Cache each answer, and return by key the reasons for the requests that got none."""
        channel, endpoint = await self._channel(model), self._endpoint(model)
        from toollint.confusion.models.wire import Question

        failures: dict[str, str] = {}
        done = 0

        async def ask(request: _Request) -> None:
            nonlocal done
            system, offered = self.settings.system_prompt, {tool.name for tool in request.tools}
            try:
                reply = await channel.ask(
                    Question(system, request.turn.text, request.tools, self._options, request.history)
                )
            except RequestFailed as failure:
                failures[request.key] = str(failure)
            else:
                calls = [
                    (name if name in offered else endpoint.scrub(name), endpoint.scrub(arguments))
                    for name, arguments in reply.calls
                ]
                self._cache.put(_calls_key(request.key), json.dumps(calls))
                self._cache.put(request.key, json.dumps(calls[0][0] if calls else None))
            done += 1
            self._report(model, done, len(requests))

        self._report(model, 0, len(requests))
        # After an error that ends the run, requests in flight still finish: they are paid for.
        for outcome in await asyncio.gather(*map(ask, requests), return_exceptions=True):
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

    def _prepare(self, model: str, tools: Sequence[ToolSpec], turns: Sequence[Turn]) -> tuple[Offer, list[_Request]]:
        offer, system = offer_tools(tools, self._endpoint(model).api.name), self.settings.system_prompt

        @cache
        def shared(names: tuple[str, ...] | None) -> tuple[list[ToolSpec], str, int]:
            sent = [offer.tools[name] for name in (offer.tools if names is None else names)]
            definitions = [(tool.name, tool.description, tool.input_schema) for tool in sent]
            characters = len(system) + len(json.dumps(definitions, ensure_ascii=False))
            return sent, digest(self._identity(model), system, self._options, definitions), characters

        def request(turn: Turn) -> _Request:
            (sent, setup, characters), history = shared(turn.tools), with_names(turn.history, offer.sent_name)
            key = digest("choose", setup, turn.text, *history)
            return _Request(turn, sent, history, key, characters + len(turn.text) + sum(map(len, map(str, history))))

        return offer, list(map(request, turns))

    def _missing(self, model: str, requests: Sequence[_Request]) -> list[_Request]:
        """Return each distinct request that has to be made. A turn without tools needs none: it can call nothing."""
        missing = list({it.key: it for it in requests if it.tools and not self._is_answered(it)}.values())
        limit = self.settings.max_tools or most_tools(self._endpoint(model).api.name)
        if limit and (count := max((len(request.tools) for request in missing), default=0)) > limit:
            raise ModelError(
                f"{model} takes at most {limit} tools in a request, and would be sent {count}. "
                f"Pass --pick {min(limit, _USUAL_PICK)} to offer each message only the picker's best. "
                "If your server takes more, set max-tools in [tool.toollint.eval]."
            )
        return missing

    def _is_answered(self, request: _Request) -> bool:
        if self._cache.get(_calls_key(request.key)) is not None:
            return True
        first = self._cache.get(request.key)
        if first == "null":  # Version 0.2.0 also cached a reply that a token limit had cut off as "no call".
            return not re.search("max_?[a-z_]*tokens|_predict", str(self._options), re.IGNORECASE)
        return first is not None and not request.turn.needs_arguments

    def _cached(self, key: str, offer: Offer) -> Answer:
        """Version 0.2.0 kept only the name of the first call."""
        first = json.loads(self._cache.get(key) or "null")
        whole = self._cache.get(_calls_key(key))
        calls = json.loads(whole) if whole else [(first, None)] if first else []
        named = [(offer.own_names.get(name, name), arguments) for name, arguments in calls]
        return Answer(tuple(Call(name, None if name in offer.stripped else arguments) for name, arguments in named))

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

    def _report(self, label: str, done: int, total: int) -> None:
        self._counts = (done, total)
        self._progress(label, done, total)


def _calls_key(key: str) -> str:
    return digest("calls", key)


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
