"""Refuse and note connections and name look-ups. This guards against accidents, and is no sandbox."""

import errno
import os
import socket
import sys
import weakref
from contextlib import suppress
from typing import Any

from .recorder import Recorder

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

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith("socket."):
            return
        if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
            check(arguments[1])
        elif event == "socket.bind" and isinstance(arguments[0], socket.socket):
            bound.add(arguments[0])
        elif event in ("socket.getaddrinfo", "socket.gethostbyname") and _needs_look_up(arguments[0]):
            recorder.note("refused", _shown(*arguments[:2]))
            raise socket.gaierror(socket.EAI_NONAME, _REASON)
        elif event == "socket.gethostbyaddr":
            if arguments[0] not in (*_LOOPBACK, socket.gethostname()):
                recorder.note("refused", _shown(arguments[0]))
            raise socket.herror(1, _REASON)
        elif event == "socket.getnameinfo" and arguments[0][0] not in _LOOPBACK:
            recorder.note("refused", _shown(arguments[0][0]))
            raise socket.gaierror(socket.EAI_NONAME, _REASON)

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
    sys.addaudithook(on_event)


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
