"""Just enough of an MCP client to list a server's tools, so that a capture needs no SDK."""

import json
from contextlib import suppress
from typing import IO, Any

from toollint.runtime.spec import Json
from toollint.sources.live.witness import Witness

MOST_TOOLS = 10_000
MOST_BYTES = 64 * 2**20
_HANDSHAKE_REVISION = "2025-11-25"
_STATELESS_REVISION = "2026-07-28"
_META = "io.modelcontextprotocol/"
_CLIENT = {"name": "toollint", "version": "1"}
_METHOD_NOT_FOUND = -32601


class ServerGone(Exception):
    """The server closed its output before it had answered."""


class BadAnswer(Exception):
    """The message completes a sentence that begins with the server."""

    def __init__(self, message: str, code: object = None) -> None:
        super().__init__(message)
        self.code = code


class StdioClient:
    def __init__(self, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._to_server = to_server
        self._from_server = from_server
        self._last_id = 0
        self._bytes_left = MOST_BYTES
        self._envelope: Json = {}
        self.junk: list[str] = []
        """The last lines of its output that were not MCP."""

    def list_tools(self) -> Witness:
        greeting = self._greet()
        about = greeting.get("serverInfo") or _member(greeting.get("_meta"), f"{_META}serverInfo")
        name, instructions = _member(about, "name"), greeting.get("instructions")
        return Witness(
            self._pages(),
            server=name if isinstance(name, str) else None,
            instructions=instructions if isinstance(instructions, str) else None,
            kinds={"mcp"},
        )

    def _greet(self) -> Json:
        """Try the handshake first: an old server may crash on a request that it does not know."""
        offer = {"protocolVersion": _HANDSHAKE_REVISION, "capabilities": {}, "clientInfo": _CLIENT}
        try:
            greeting = self._request("initialize", offer)
        except BadAnswer as refusal:
            if refusal.code is None:
                raise
            meta = {"protocolVersion": _STATELESS_REVISION, "clientCapabilities": {}, "clientInfo": _CLIENT}
            self._envelope = {"_meta": {_META + key: value for key, value in meta.items()}}
            try:
                return self._request("server/discover", {})
            except (BadAnswer, ServerGone):
                raise refusal from None
        self._send({"method": "notifications/initialized"})
        return greeting

    def _pages(self) -> list[Json]:
        tools: list[Json] = []
        cursors: set[str] = set()
        parameters: Json = {}
        while True:
            try:
                page = self._request("tools/list", parameters)
            except BadAnswer as refusal:
                if refusal.code == _METHOD_NOT_FOUND and not cursors:
                    return []
                raise
            listed = page.get("tools")
            if not isinstance(listed, list) or not all(isinstance(_member(tool, "name"), str) for tool in listed):
                raise BadAnswer("answered tools/list with something other than a list of named tools")
            tools += listed
            if max(len(tools), len(cursors)) > MOST_TOOLS:
                raise BadAnswer(f"listed more than {MOST_TOOLS:,} tools or pages, which is the limit")
            if (cursor := page.get("nextCursor")) in (None, ""):
                return tools
            if str(cursor) in cursors:
                raise BadAnswer("sent the same nextCursor twice, so its list of tools never ends")
            cursors.add(str(cursor))
            parameters = {"cursor": cursor}

    def _request(self, method: str, parameters: Json) -> Json:
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": parameters | self._envelope})
        while True:
            message = self._receive()
            if "method" in message:
                self._answer(message)
            elif message.get("id") == self._last_id:
                if isinstance(result := message.get("result"), dict):
                    return result
                error = message.get("error")
                reason = str(_member(error, "message") or "no result")
                raise BadAnswer(f"answered {method} with an error: {reason:.500}", _member(error, "code"))

    def _answer(self, request: Json) -> None:
        if "id" not in request:
            return
        if request["method"] == "ping":
            self._send({"id": request["id"], "result": {}})
        else:
            self._send({"id": request["id"], "error": {"code": _METHOD_NOT_FOUND, "message": "Method not found"}})

    def _send(self, message: Json) -> None:
        with suppress(OSError):  # A server that has ended is noticed when its output is read.
            self._to_server.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._to_server.flush()

    def _receive(self) -> Json:
        while line := self._from_server.readline(self._bytes_left + 1):
            self._bytes_left -= len(line)
            if self._bytes_left < 0:
                raise BadAnswer(f"sent more than {MOST_BYTES // 2**20} MB, which is the limit")
            text = line.decode(errors="replace")
            # A print without a line end puts its text in front of the next message.
            for start in dict.fromkeys([text.find("{"), text.find('{"jsonrpc"')]):
                with suppress(ValueError, RecursionError):
                    if start >= 0 and "jsonrpc" in (message := json.JSONDecoder().raw_decode(text, start)[0]):
                        return dict(message)
            if text.strip():
                self.junk = [*self.junk[-4:], text.rstrip()[:400]]
        raise ServerGone


def _member(value: object, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None
