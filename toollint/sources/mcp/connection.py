"""Ask servers for their tools, concurrently. Only the handshake and `tools/list` are ever sent."""

import logging
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, Literal

import anyio
import httpx2
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError

from toollint.core.backports import first_of_group
from toollint.core.errors import InputError
from toollint.core.files import MAX_BYTES
from toollint.sources.mcp.config import ConfiguredServer
from toollint.sources.mcp.intake import Intake
from toollint.sources.mcp.source import Page, every_page
from toollint.sources.mcp.stdio import Program

_AT_ONCE = 16
_WRONG_TRANSPORT = (400, 404, 405)
_METHOD_NOT_FOUND = -32601


@dataclass(repr=False)
class ServerAnswer:
    """What a server answered. Any secrets in it are not masked yet."""

    tools: list[Any] = field(default_factory=list)
    instructions: str | None = None
    failure: str | None = None
    remedy: str = "Mend the server or its entry, or disable it."
    stderr: bytes = b""
    junk: bytes = b""


def list_servers(servers: Sequence[ConfiguredServer], timeout: float) -> list[ServerAnswer]:
    # Silence logging, since the SDK would log URLs and servers' output with their secrets.
    level = logging.root.manager.disable
    logging.disable()
    try:
        return anyio.run(_list_all, servers, timeout)
    finally:
        logging.disable(level)


async def _list_all(servers: Sequence[ConfiguredServer], timeout: float) -> list[ServerAnswer]:
    visits = [_Visit(server) for server in servers]
    slots = anyio.Semaphore(_AT_ONCE)
    async with anyio.create_task_group() as watch:
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            watch.start_soon(_cancel_on_signal, watch.cancel_scope)
        async with anyio.create_task_group() as tasks:
            for visit in visits:
                tasks.start_soon(visit.run, slots, timeout)
        if not watch.cancel_scope.cancel_called:
            watch.cancel_scope.cancel()
            return [visit.listing for visit in visits]
    raise KeyboardInterrupt


async def _cancel_on_signal(scope: anyio.CancelScope) -> None:
    """Stop the servers on a signal. They run in their own process sessions, so it would not reach them."""
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        await anext(signals)
        scope.cancel()


class _Visit:
    def __init__(self, server: ConfiguredServer) -> None:
        self._server = server
        self._intake = Intake()
        self._program = Program(server, self._intake)
        self._is_sse = server.is_sse
        self._http_status = 0
        self._answer: ServerAnswer | None = None
        self.listing = ServerAnswer()

    async def run(self, slots: anyio.Semaphore, timeout: float) -> None:
        failed = ServerAnswer(
            failure=f"It did not finish in {timeout:g} s", remedy="If it is only slow, raise --timeout."
        )
        async with slots:
            with anyio.move_on_after(timeout), self._intake.scope:
                error, is_refused = await self._ask()
                if error:
                    failed = self._failed(error)
                if error and is_refused:  # MCP's way to find a server that speaks only the other HTTP transport.
                    self._is_sse = not self._is_sse
                    error, is_refused = await self._ask()
                    if error and not is_refused and (self._http_status or isinstance(error, InputError)):
                        failed = self._failed(error)
        if self._intake.is_over_limit:
            failed = ServerAnswer(failure=f"It sent more than the limit of {MAX_BYTES // 2**20} MiB in all")
        self.listing = self._answer or failed
        self.listing.stderr, self.listing.junk = self._program.stderr, self._program.junk

    async def _ask(self) -> tuple[BaseException | None, bool]:
        """Try each handshake. Return the error, and whether the HTTP status suggests the wrong transport."""
        # `initialize` goes first, as some older servers hang or crash on a request that they do not know.
        error = await self._attempt("legacy")
        is_refused = self._http_status in _WRONG_TRANSPORT
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
            error = await self._attempt("auto")
        return error, is_refused

    async def _attempt(self, mode: Literal["legacy", "auto"]) -> BaseException | None:
        self._program, self._http_status = Program(self._server, self._intake), 0
        try:
            async with AsyncExitStack() as stack:
                pages = _RawPages()
                client = Client(await self._transport(stack), mode=mode, middleware=[pages.intercept])
                await stack.enter_async_context(client)
                self._answer = ServerAnswer(await pages.all_of(client), client.instructions)
        except Exception as error:
            cause = first_of_group(error)
            if isinstance(cause, httpx2.HTTPStatusError):
                self._http_status = cause.response.status_code
            return None if self._answer else cause
        return None

    async def _transport(self, stack: AsyncExitStack) -> Any:
        server = self._server
        if server.command:
            return self._program.transport()
        if not server.url.lower().startswith(("http://", "https://")):
            raise InputError("Its URL must start with http:// or https://")
        http = httpx2.AsyncClient(headers=server.headers, timeout=None, event_hooks={"response": [self._watch]})
        # The limit on the total replaces the SDK's smaller one on each event.
        if self._is_sse:
            return sse_client(server.url, httpx_client_factory=lambda *_, **__: http, max_sse_event_size=None)
        await stack.enter_async_context(http)
        return streamable_http_client(server.url, http_client=http, max_sse_event_size=None)

    async def _watch(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._http_status = response.status_code
        # Every way of reading a body goes through this method, which yields it already decompressed.
        chunks = response.aiter_bytes
        response.aiter_bytes = lambda *_, **__: self._intake.body(chunks())  # type: ignore[method-assign]

    def _failed(self, error: BaseException) -> ServerAnswer:
        if self._http_status in (401, 403):
            remedy = 'Give its credentials under "headers" in a config. toollint does not sign in with OAuth.'
            return ServerAnswer(failure=f"It answered with HTTP {self._http_status}", remedy=remedy)
        if self._http_status >= 400:
            return ServerAnswer(
                failure=f"It answered with HTTP {self._http_status}", remedy="Check the URL and the server."
            )
        if isinstance(error, ConnectionClosedError) and self._program.status is not None:
            return ServerAnswer(failure=f"It exited with status {self._program.status}")
        if isinstance(error, InputError):
            return ServerAnswer(failure=str(error))
        if isinstance(error, ValueError):  # Such messages quote a shortened input, which masking would miss.
            return ServerAnswer(failure=f"Its settings or its answer are not valid for MCP ({type(error).__name__})")
        return ServerAnswer(failure=f"The request failed ({str(error.__cause__ or error) or type(error).__name__})")


class _RawPages:
    """Intercepts each page of tools before the SDK, which would reject the whole page for one invalid tool."""

    _tools: Any = None

    async def intercept(self, message: Any, call_next: Any) -> Any:
        result = await call_next(message)
        if message.method != "tools/list":
            return result
        self._tools = result.get("tools")
        return {**result, "tools": []}

    async def all_of(self, client: Client) -> list[Any]:
        async def fetch(cursor: str | None) -> Page:
            try:
                result = await client.list_tools(cursor=cursor)
            except MCPError as error:
                if error.code == _METHOD_NOT_FOUND and cursor is None and client.server_capabilities.tools is None:
                    return [], None  # It offers only prompts or resources.
                raise
            if not isinstance(self._tools, list):
                raise InputError('Its answer has no "tools" array')
            return self._tools, result.next_cursor

        return await every_page(fetch)
