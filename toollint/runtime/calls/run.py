"""Run one call of a marked tool, from sync or async code."""

import inspect
import threading
import weakref
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from ..encoding import encode
from ..errors import ContractError, InvalidArguments
from ..spec import Json, ToolSpec
from .parameters import Parameters
from .per_tool import per_tool
from .reply import Reply

_this_thread = threading.local()


class _LoopIsRunningError(ContractError):
    """The program's own mistake, which `reply` must not pass off as a failure of the tool."""


@per_tool
def _parameters_by_function(_spec: ToolSpec) -> dict[object, Parameters]:
    """A bound instance of a subclass may bring its own method."""
    return {}


class Call:
    """A function with its converted arguments. Whatever goes wrong after it is made, goes wrong in the tool."""

    def __init__(
        self, spec: ToolSpec, function: Callable[..., Any], arguments: Json, bound: Mapping[str, object], called: str
    ) -> None:
        known, key = _parameters_by_function(spec), getattr(function, "__func__", function)
        if key not in known:
            known[key] = Parameters(spec, function)
        self._function, self._called, self._parameters = function, called, known[key]
        self._positional, self._keywords = self._parameters.fill(arguments, bound, called)

    def run(self) -> Any:
        result = self._start()
        return self._wait(result) if inspect.isawaitable(result) else result

    async def arun(self) -> Any:
        import asyncio

        is_async = inspect.iscoroutinefunction(self._function)
        result = self._start() if is_async else await asyncio.to_thread(self._start_in_thread)
        return await result if inspect.isawaitable(result) else result

    def reply(self) -> Reply:
        try:
            result = self.run()
        except _LoopIsRunningError:
            raise
        except Exception as error:
            return failure(self._called, error)
        return self._success(result)

    async def areply(self) -> Reply:
        try:
            result = await self.arun()
        except Exception as error:
            return failure(self._called, error)
        return self._success(result)

    def _start(self) -> Any:
        return self._function(*self._positional, **self._keywords)

    def _start_in_thread(self) -> Any:
        try:
            return self._start()
        except StopIteration as error:  # A future cannot hold one, and before Python 3.12 would never finish.
            raise RuntimeError(f"{self._called} raised StopIteration") from error

    def _wait(self, pending: Awaitable[Any]) -> Any:
        """Use one loop for each thread, since a client that a tool keeps is tied to the loop where it first ran."""
        import asyncio

        async def wait() -> Any:
            return await pending

        if asyncio._get_running_loop():
            if inspect.iscoroutine(pending):
                pending.close()
            raise _LoopIsRunningError(
                f"{self._called!r} is async, and an event loop is running. Await contract.acall or contract.areply."
            )
        if not hasattr(_this_thread, "run"):
            loop = asyncio.new_event_loop()
            _this_thread.loop, _this_thread.run = loop, partial(loop.run_until_complete)
            weakref.finalize(_this_thread.run, loop.close)  # Only the thread refers to `run`, so they end together.
        task = _this_thread.loop.create_task(wait())
        try:
            return _this_thread.run(task)
        finally:
            if task.cancel():  # After Ctrl-C, or the tool would go on during the next call.
                _this_thread.run(asyncio.wait([task]))

    def _success(self, result: object) -> Reply:
        try:
            return Reply(encode(self._parameters.as_json(result)).decode())
        except Exception as error:
            _log("The result of the tool %r cannot be written as JSON", self._called, error)
            return Reply(f"The tool {self._called} ran, but its result cannot be sent.", is_error=True)


def failure(called: str, error: Exception) -> Reply:
    """Answer for a tool that raised. An exception's text may hold secrets, so it goes only to the log."""
    # With faults, it comes from a call that the tool made itself, and is not about the model's arguments.
    if isinstance(error, InvalidArguments) and not error.faults:
        return Reply(str(error), is_error=True)
    _log("The tool %r failed", called, error)
    return Reply(f"The tool {called} failed with an internal error.", is_error=True)


def _log(message: str, called: str, error: Exception) -> None:
    import logging

    logging.getLogger("toollint").error(message, called, exc_info=error)
