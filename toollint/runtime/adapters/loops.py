"""Await a coroutine on the event loop that its connection belongs to, from any thread or other loop."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from ..errors import ContractError

PATIENCE_SECONDS = 5.0
"""How long a loop may take to begin a call. The call itself may take any time."""


def running_loop() -> asyncio.AbstractEventLoop | None:
    with suppress(RuntimeError):
        return asyncio.get_running_loop()
    return None


def started_on(loop: asyncio.AbstractEventLoop, work: Awaitable[Any]) -> Future[Any]:
    """Return once the loop has begun the work.

    A sync agent that is called from a coroutine holds up the loop while its tools wait in other threads. That shows
    only in the loop not answering, so the work is withdrawn after a while, and then never runs.
    """
    began, claim = threading.Event(), threading.Lock()

    async def unless_withdrawn() -> Any:
        if not claim.acquire(blocking=False):
            return None
        began.set()
        return await work

    if loop.is_running() and loop is not running_loop():
        future = asyncio.run_coroutine_threadsafe(unless_withdrawn(), loop)
        if began.wait(PATIENCE_SECONDS) or not claim.acquire(blocking=False):
            return future
    if inspect.iscoroutine(work):
        work.close()
    raise ContractError(
        "The tool was not called: run= needs the event loop in which adapt() was called, and that loop is blocked or "
        "stopped. Await the agent's async method, or run the sync one with `await asyncio.to_thread(...)`."
    )
