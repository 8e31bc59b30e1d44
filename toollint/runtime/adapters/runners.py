"""Answer a framework's calls: with the marked functions, or with the caller's `run`."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..calls.reply import Reply
from ..calls.run import Call, failure
from ..errors import ContractError, InvalidArguments, ToolNotResolvable
from ..export.names import original_name, stand_ins
from ..spec import Json, ToolSpec
from .loops import running_loop, started_on
from .results import Answer, as_answer, readable

if TYPE_CHECKING:
    from ..contract.contract import Contract

_MOST_REFUSALS_SHOWN = 10


class Runner:
    """Runs the marked functions."""

    def __init__(self, contract: "Contract", bound: Mapping[str, object]) -> None:
        self._contract, self._bound = contract, bound

    def tools(self) -> list[ToolSpec]:
        """Return copies, which a framework may edit. No model should be offered a tool that can only fail."""
        tools = [self._contract[spec.name] for spec in self._contract]
        if refusals := [refusal for spec in tools if (refusal := self._refusal(spec))]:
            lines = [f"- {each}" for each in refusals[:_MOST_REFUSALS_SHOWN]]
            heading = f"{len(refusals)} of the {len(tools)} tools cannot be run here:"
            remedy = "Choose a toolset of marked tools or, for tools that live elsewhere, give adapt() a run= function."
            raise ToolNotResolvable("\n".join([heading, *lines, remedy])) from refusals[0]
        return deepcopy(tools)

    def portable_tools(self) -> list[ToolSpec]:
        """Rename what some provider would refuse, as an export does: the framework chooses the provider later."""
        names = stand_ins(spec.name for spec in self._contract)
        return [replace(spec, name=names.get(spec.name, spec.name)) for spec in self.tools()]

    def reply(self, name: str, arguments: object) -> Reply:
        return readable(self.answer(name, arguments))

    async def areply(self, name: str, arguments: object) -> Reply:
        return readable(await self.aanswer(name, arguments))

    def answer(self, name: str, arguments: object) -> Answer:
        return self._contract.reply(name, arguments)

    async def aanswer(self, name: str, arguments: object) -> Answer:
        return await self._contract.areply(name, arguments)

    def _refusal(self, spec: ToolSpec) -> Exception | None:
        try:
            # Preparing a call finds an unbound parameter or an unusable type, and runs no tool.
            with suppress(InvalidArguments):
                Call(spec, self._contract.resolve(spec.name), {}, self._bound, spec.name)
        except ToolNotResolvable as error:
            return error
        except Exception as error:  # From the tool's module or constructor.
            refusal = ToolNotResolvable(f"Cannot load {spec.name!r} from {spec.file}: {error!r}.")
            refusal.__cause__ = error
            return refusal
        return None


class RemoteRunner(Runner):
    """Validates a call and hands it to `run`, whose coroutines stay on the loop where the runner was made."""

    def __init__(self, contract: "Contract", run: Callable[[str, Json], object]) -> None:
        if not callable(run):
            raise TypeError(f"run= takes a function such as session.call_tool, not a {type(run).__name__}.")
        super().__init__(contract, {})
        self._run, self._loop = run, running_loop()

    def answer(self, name: str, arguments: object) -> Answer:
        try:
            result = self._run(*self._validated(name, arguments))
            return as_answer(self._waited(result) if inspect.isawaitable(result) else result)
        except Exception as error:
            return _failed(name, error)

    async def aanswer(self, name: str, arguments: object) -> Answer:
        try:
            call = self._validated(name, arguments)
            is_async = inspect.iscoroutinefunction(self._run)
            result = self._run(*call) if is_async else await asyncio.to_thread(self._run, *call)
            if inspect.isawaitable(result) and (home := self._home()) and home is not running_loop():
                result = asyncio.wrap_future(await asyncio.to_thread(started_on, home, result))
            return as_answer(await result if inspect.isawaitable(result) else result)
        except Exception as error:
            return _failed(name, error)

    def _refusal(self, spec: ToolSpec) -> None:
        return None

    def _validated(self, name: str, arguments: object) -> tuple[str, Json]:
        checked = self._contract.validate(name, arguments)
        return original_name(name, (spec.name for spec in self._contract)) or name, checked

    def _home(self) -> asyncio.AbstractEventLoop | None:
        return self._loop if self._loop and not self._loop.is_closed() else None

    def _waited(self, pending: Any) -> object:
        if home := self._home():
            return started_on(home, pending).result()
        if type(getattr(self._run, "__self__", None)).__module__.partition(".")[0] in ("mcp", "fastmcp"):
            pending.close()
            raise ContractError(
                "A session answers only on its own event loop. Call adapt() inside the session's `async with`."
            )

        async def wait() -> object:
            return await pending

        # In a thread, since this one may be running a loop already.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(copy_context().run, lambda: asyncio.run(wait())).result()


def _failed(name: str, error: Exception) -> Reply:
    if isinstance(error, InvalidArguments):
        return Reply(str(error), is_error=True)
    if isinstance(error, ContractError):
        raise error
    return failure(name, error)
