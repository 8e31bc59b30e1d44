"""Refuse and note connections and name look-ups. This guards against accidents, and is no sandbox."""

import errno
import os
import socket
import weakref
from contextlib import suppress
from typing import Any

from .recorder import Recorder
from .wrapping import listen

_REASON = "toollint refuses connections during this run"
_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::", "")


def refuse_connections(recorder: Recorder, scratch: str) -> None:
    bound: weakref.WeakSet[socket.socket] = weakref.WeakSet()

    def is_own(address: Any) -> bool:
        """A process may talk to itself, as asyncio and multiprocessing do."""
        if not isinstance(address, tuple) and os.fsdecode(address).startswith(scratch):
            return True
        for listener in list(bound):
            with suppress(OSError):
                own = listener.getsockname()
                if own == address or (address[0] in _LOOPBACK and own[1:2] == address[1:2]):
                    return True
        return False

    def check(address: Any) -> None:
        if address and not is_own(address):
            recorder.note("refused", _shown(*address[:2]) if isinstance(address, tuple) else os.fsdecode(address))
            raise ConnectionRefusedError(errno.ECONNREFUSED, _REASON)

    def on_bind(listener: Any, address: Any) -> None:
        if isinstance(listener, socket.socket):
            bound.add(listener)

    def on_look_up(host: Any, port: Any = None, *rest: Any) -> None:
        if _needs_look_up(host):
            recorder.note("refused", _shown(host, port))
            raise socket.gaierror(socket.EAI_NONAME, _REASON)

    def on_reverse_look_up(host: str) -> None:
        # A program that only asks for this machine's full name loses no tools by the refusal.
        if host not in (*_LOOPBACK, socket.gethostname()):
            recorder.note("refused", host)
        raise socket.herror(1, _REASON)

    # These methods look a name up before they raise their audit event.
    def guard(name: str) -> None:
        plain = getattr(socket.socket, name)

        def guarded(self: socket.socket, *arguments: Any) -> Any:
            try:
                check(arguments[-1] if arguments else None)
            except ConnectionRefusedError:
                if name == "connect_ex":
                    return errno.ECONNREFUSED
                raise
            return plain(self, *arguments)

        setattr(socket.socket, name, guarded)

    for name in ("connect", "connect_ex", "sendto"):
        guard(name)
    for name in ("connect", "sendto", "sendmsg"):
        listen(f"socket.{name}", lambda connection, address: check(address))
    listen("socket.bind", on_bind)
    listen("socket.getaddrinfo", on_look_up)
    listen("socket.gethostbyname", on_look_up)
    listen("socket.gethostbyaddr", on_reverse_look_up)
    listen("socket.getnameinfo", lambda address: on_reverse_look_up(address[0]))


def _needs_look_up(host: str | bytes | None) -> bool:
    if host is None or (name := os.fsdecode(host)) in _LOOPBACK:
        return False
    for family in (socket.AF_INET, socket.AF_INET6):
        with suppress(OSError, ValueError):
            socket.inet_pton(family, name)
            return False
    return True


def _shown(host: Any, port: Any = None) -> str:
    name = os.fsdecode(host) if isinstance(host, bytes) else str(host)
    if not port:
        return name
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
