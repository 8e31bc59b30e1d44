"""A process that has a time limit, and that leaves no other behind."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

_KEPT_BYTES = 16_000
_SHOWN_LINES = 25
_SHOWN_COLUMNS = 400


class TimedProcess:
    """It is ended when its time is up, so reading from it and writing to it never block for longer."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], folder: Path, timeout: float) -> None:
        self.is_timed_out = False
        self._printed = b""
        self._lock = threading.Lock()
        self._stop_pipe: int | None = None
        pipe = subprocess.PIPE
        if sys.platform == "win32":
            self._process = subprocess.Popen(command, env=env, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe)
        else:
            launch = folder.with_name("launch.json")
            launch.write_text(json.dumps({"command": command, "env": env, "cwd": str(folder)}), encoding="utf-8")
            reader, self._stop_pipe = os.pipe()
            script = Path(__file__).with_name("supervisor.py")
            supervisor = [sys.executable, "-I", "-S", str(script), str(launch), str(reader)]
            self._process = subprocess.Popen(
                supervisor, stdin=pipe, stdout=pipe, stderr=pipe, pass_fds=[reader], start_new_session=True
            )
            os.close(reader)
        self.stdin = cast(IO[bytes], self._process.stdin)
        self.stdout = cast(IO[bytes], self._process.stdout)
        self._drain = threading.Thread(target=self._keep_stderr, daemon=True)
        self._timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), self._time_out)
        self._timer.daemon = True
        self._drain.start()
        self._timer.start()

    def __enter__(self) -> "TimedProcess":
        return self

    def __exit__(self, *error: object) -> None:
        self._timer.cancel()
        self._stop()
        self._process.wait()
        self._drain.join(2)
        self.stdout.close()
        with suppress(OSError):
            self.stdin.close()

    def wait(self) -> int:
        """Discard the rest of its output, and return its exit status."""
        while self.stdout.read(_KEPT_BYTES):
            pass
        return self._process.wait()

    def stderr_tail(self) -> list[str]:
        lines = [line.rstrip() for line in self._printed.decode(errors="replace").splitlines() if line.strip()]
        return [line[:_SHOWN_COLUMNS] for line in lines[-_SHOWN_LINES:]]

    def _keep_stderr(self) -> None:
        with cast(IO[bytes], self._process.stderr) as stream:
            while chunk := os.read(stream.fileno(), _KEPT_BYTES):
                self._printed = (self._printed + chunk)[-_KEPT_BYTES:]

    def _time_out(self) -> None:
        self.is_timed_out = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            if self._stop_pipe is not None:
                os.close(self._stop_pipe)
                self._stop_pipe = None
            elif sys.platform == "win32" and self._process.poll() is None:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into an exception, as Python does with Ctrl-C, so that processes and folders are cleaned up."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
