"""Pace and retry the requests to one model. This is the only retry layer."""

import asyncio
import contextlib
import re
import textwrap
import time
from collections.abc import Callable

from aiolimiter import AsyncLimiter
from pydantic_ai import exceptions as api
from pydantic_ai.models import Model
from tenacity import AsyncRetrying, RetryCallState, wait_random_exponential

from toollint.confusion.models.endpoints import Endpoint
from toollint.confusion.models.errors import ModelError, QuotaError, RequestFailed
from toollint.confusion.models.wire import Question, Reply, send
from toollint.confusion.settings import EvalSettings

_HOSTED_PER_MINUTE = 120
_LONGEST_WAIT = 300
_ATTEMPTS_WHEN_BUSY = 8
_ATTEMPTS = 3
_BUSY = (api.ModelRateLimitError, api.ModelUnavailableError)
_HOPELESS = (
    RequestFailed,
    api.ModelRequestRejectedError,
    api.ModelQuotaExceededError,
    api.ContentFilterError,
    api.UserError,
)
_OUTAGE = 8  # Give up after this many requests in a row find the server busy or gone, despite retries.
_KEPT = "Answers so far are cached."
_backoff = wait_random_exponential(multiplier=1, max=60)


class Channel:
    """A connection to one model, which closes for good at the first error that would recur."""

    def __init__(self, endpoint: Endpoint, model: Model, settings: EvalSettings, say: Callable[[str], None]) -> None:
        self._endpoint, self._model, self._say = endpoint, model, say
        self._slots = asyncio.Semaphore(settings.concurrency)
        rate = settings.requests_per_minute or (None if endpoint.is_local else _HOSTED_PER_MINUTE)
        self._pace = AsyncLimiter(1, 60 / rate) if rate else contextlib.nullcontext()
        self._resume_at = 0.0
        self._unserved = 0
        self._has_answered = False
        self._closed_by: ModelError | None = None

    async def ask(self, question: Question) -> Reply:
        """Return the reply. Raise `RequestFailed` if only this request failed, or `ModelError` if every one would."""
        async with self._slots:
            if self._closed_by:
                raise self._closed_by
            retrying = AsyncRetrying(stop=_gives_up, wait=self._wait, reraise=True, retry=_failed)
            try:
                reply: Reply = await retrying(self._attempt, question)
            except Exception as error:  # On a malformed reply, the SDKs raise whatever their parsing hits.
                failure = self._judged(error)
            else:
                self._unserved, self._has_answered = 0, True
                return reply
            if isinstance(failure, ModelError):
                self._closed_by = failure
            raise failure  # Outside the handler, so that the SDK's error, which may quote the key, is not chained.

    async def _attempt(self, question: Question) -> Reply:
        while True:
            async with self._pace:
                pause = self._resume_at - time.monotonic()
            if pause <= 0:
                return await send(self._model, question)
            await asyncio.sleep(pause)

    def _wait(self, state: RetryCallState) -> float:
        asked = _asked_wait(_error_of(state))
        if asked is None:
            return _backoff(state)
        if asked <= _LONGEST_WAIT:
            # The rate limit covers the whole account, so every request waits, not just the refused one.
            self._resume_at = max(self._resume_at, time.monotonic() + asked)
            self._say(f"{self._endpoint.label} asked for a pause of {asked:.0f} s")
        return 0

    def _judged(self, error: Exception) -> ModelError | RequestFailed:
        label, address = self._endpoint.label, self._endpoint.address
        reason = textwrap.shorten(self._endpoint.scrub(_reason(error)), 300, placeholder="...")
        if isinstance(error, api.ModelQuotaExceededError) or (_asked_wait(error) or 0) > _LONGEST_WAIT:
            return QuotaError(f"{label} is out of quota ({reason}). {_KEPT} Run again later.")
        if isinstance(error, api.ModelAuthenticationError):
            # Providers quote part of a refused key, which scrubbing would not recognise.
            return ModelError(f"{label}: {address} refused the key. Check {self._endpoint.api.key_variables[0]}.")
        if isinstance(error, api.ModelNotFoundError) or getattr(error, "status_code", None) == 404:
            return ModelError(f"{label} was not found at {address} ({reason}). Check the name and the address.")
        if isinstance(error, api.UserError):
            return ModelError(f"{label} cannot take this request ({reason}). Check model-options and the tools.")
        is_gone = isinstance(error, api.ModelConnectionError)
        self._unserved += is_gone or isinstance(error, _BUSY)
        if self._unserved >= _OUTAGE and isinstance(error, api.ModelRateLimitError):
            return QuotaError(f"{label} keeps limiting requests ({reason}). {_KEPT} Lower requests-per-minute.")
        never_reached = is_gone and not self._has_answered and not isinstance(error, api.ModelTimeoutError)
        if self._unserved >= _OUTAGE or never_reached:
            return ModelError(f"{label} does not answer at {address} ({reason}). {_KEPT} Check that the server is up.")
        return RequestFailed(reason)


def _error_of(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _failed(state: RetryCallState) -> bool:
    return isinstance(_error_of(state), Exception)


def _asked_wait(error: BaseException | None) -> float | None:
    if isinstance(error, api.ModelHTTPError) and error.retry_after is None:
        # Some servers send a fraction of a second, which HTTP does not allow and pydantic-ai does not read.
        header = (error.headers or {}).get("retry-after", "")
        return float(header) if re.fullmatch(r"[0-9]*\.[0-9]+", header) else None
    return error.retry_after if isinstance(error, api.ModelAPIError) else None


def _gives_up(state: RetryCallState) -> bool:
    error = _error_of(state)
    if isinstance(error, _HOPELESS) or (_asked_wait(error) or 0) > _LONGEST_WAIT:
        return True
    return state.attempt_number >= (_ATTEMPTS_WHEN_BUSY if isinstance(error, _BUSY) else _ATTEMPTS)


def _reason(error: Exception) -> str:
    if isinstance(error, RequestFailed):
        return str(error)
    if isinstance(error, api.ModelHTTPError):
        body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        return f"HTTP {error.status_code}: {body.get('message', body) if isinstance(body, dict) else body}"
    if isinstance(
        error, api.ModelConnectionError | api.UserError | api.ContentFilterError | api.ModelRequestRejectedError
    ):
        return error.message.rstrip(".")
    # A parser's message quotes clipped pieces of the reply, in which scrubbing could miss part of a key.
    return f"malformed reply: {error.message if type(error) is api.UnexpectedModelBehavior else type(error).__name__}"
