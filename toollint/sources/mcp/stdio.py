"""Run a server over stdio.

The SDK's own transport leaves the children of a server that exits in good order, and does not tell how one ended.
"""

import os
import re
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import psutil
from anyio.abc import ByteReceiveStream, ByteSendStream, ObjectReceiveStream, ObjectSendStream, Process
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from toollint.core.errors import InputError
from toollint.core.files import MAX_BYTES, strip_bom
from toollint.sources.mcp.config import ConfiguredServer
from toollint.sources.mcp.intake import Intake, mended

_KEPT_BYTES = 64 * 1024
_GRACE_SECONDS = 1
_ANSWER = re.compile(rb'\{\s*"jsonrpc"\s*:\s*"2\.0"\s*,(\s*"id"\s*:\s*\d+\s*,)?\s*"result"')
_CLOSED = (anyio.ClosedResourceError, anyio.BrokenResourceError, anyio.IncompleteRead, OSError)


class Program:
    """One run of a server, with the output and exit status needed to explain a failure."""

    def __init__(self, server: ConfiguredServer, intake: Intake) -> None:
        self._intake = intake
        self._server = server
        self.stderr = b""
        self.junk = b""
        """Lines on stdout that were no protocol messages."""
        self.status: int | None = None
        """Set if it exited without being killed."""

    @asynccontextmanager
    async def transport(self) -> AsyncIterator[tuple[Any, Any]]:
        deliver, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, collect = anyio.create_memory_object_stream[SessionMessage]()
        with deliver, incoming, outgoing, collect:
            process = await self._start()
            assert process.stdin and process.stdout and process.stderr
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._read, process.stdout, deliver)
                tasks.start_soon(_write, collect, process.stdin)
                tasks.start_soon(self._keep_stderr, process.stderr)
                try:
                    yield incoming, outgoing
                finally:
                    with anyio.CancelScope(shield=True):
                        await self._stop(process, process.stdin)
                    tasks.cancel_scope.cancel()

    async def _start(self) -> Process:
        server = self._server
        inherited = dict(os.environ) if server.inherits_env else get_default_environment()
        env = {name: value for name, value in {**inherited, **server.env}.items() if value is not None}
        if not server.cwd.is_dir():
            raise InputError(f'Its "cwd", {server.cwd}, is not a folder')
        command = server.command
        if sys.platform == "win32":  # Finds npx.cmd for npx.
            command = shutil.which(command, path=env.get("PATH")) or command
        try:
            return await anyio.open_process([command, *server.args], env=env, cwd=server.cwd, start_new_session=True)
        except OSError as error:
            # Show only the first word: the rest may be arguments, which may hold secrets.
            program, *rest = command.split(" ")
            hint = '; arguments belong in "args"' if rest else ""
            raise InputError(f"`{program}{' ...' * bool(rest)}` cannot be run ({error.strerror}){hint}") from error

    async def _read(self, stdout: ByteReceiveStream, deliver: ObjectSendStream[SessionMessage | Exception]) -> None:
        lines = BufferedByteReceiveStream(stdout)
        async with deliver:
            with suppress(*_CLOSED):
                while True:
                    try:
                        line = await lines.receive_until(b"\n", MAX_BYTES)
                    except anyio.DelimiterNotFound:
                        line = lines.buffer  # This alone passes the limit.
                    await self._intake.count(line + b"\n")
                    try:
                        message = jsonrpc_message_adapter.validate_json(
                            mended(strip_bom(line)).decode(errors="replace")
                        )
                    except ValueError:
                        if _ANSWER.match(line):  # Waiting for another would only run into the timeout.
                            raise InputError("It sent an answer that cannot be read as JSON-RPC") from None
                        self.junk = (self.junk + line + b"\n")[-_KEPT_BYTES:]
                        await anyio.lowlevel.checkpoint()
                    else:
                        await deliver.send(SessionMessage(message))

    async def _keep_stderr(self, stderr: ByteReceiveStream) -> None:
        with suppress(*_CLOSED):
            async for chunk in stderr:
                self.stderr = (self.stderr + chunk)[-_KEPT_BYTES:]

    async def _stop(self, process: Process, stdin: ByteSendStream) -> None:
        """Close its input, then ask it to end, then kill whatever is left of its group and its descendants."""
        family: list[psutil.Process] = []
        with suppress(psutil.Error):
            if process.returncode is None:
                leader = psutil.Process(process.pid)
                family = [leader, *leader.children(recursive=True)]
        try:
            with suppress(*_CLOSED):
                await stdin.aclose()
            await _exit_of(process)
            self.status = process.returncode
            for member in family:
                with suppress(psutil.Error):
                    member.terminate()
            await _exit_of(process)
        finally:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
        await _exit_of(process)
        await anyio.sleep(0.05)  # For the last of its stderr.
        with anyio.move_on_after(_GRACE_SECONDS):
            await process.aclose()


async def _write(collect: ObjectReceiveStream[SessionMessage], stdin: ByteSendStream) -> None:
    async for each in collect:
        with suppress(*_CLOSED):  # `_read` notices when the server has gone.
            await stdin.send(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")


async def _exit_of(process: Process) -> None:
    # `wait` would also wait for the pipes, which a child may hold open.
    with anyio.move_on_after(_GRACE_SECONDS):
        while process.returncode is None:
            await anyio.sleep(0.01)
