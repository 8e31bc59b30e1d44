"""A script that runs one command, and then ends every process that the command left behind.

It is a process of its own so that this also happens when toollint is killed. Its arguments are a JSON file with the
command and its environment, and a pipe whose closing is the sign to stop.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def _parents() -> dict[int, int]:
    if sys.platform != "linux":
        table = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, check=False).stdout
        return {int(pid): int(parent) for pid, parent in map(bytes.split, table.splitlines())}
    parents = {}
    for folder in Path("/proc").iterdir():
        if folder.name.isdigit():
            with suppress(OSError, IndexError):
                parents[int(folder.name)] = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[1])
    return parents


def _kill_descendants() -> bool:
    """Return whether there was any."""
    parents = _parents()
    family = [os.getpid()]
    for member in family:
        family += [pid for pid, parent in parents.items() if parent == member]
    was_any = False
    for pid in family[1:]:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
            was_any = True
    return was_any


def _main(launch_file: str, stop_pipe: str) -> int:
    if sys.platform == "linux":
        # Orphans then become children of this process, even those that started a session of their own.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    launch = json.loads(Path(launch_file).read_bytes())
    is_over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: is_over.set())
    try:
        child = subprocess.Popen(launch["command"], env=launch["env"], cwd=launch["cwd"], start_new_session=True)
    except (OSError, ValueError) as error:
        sys.stderr.write(f"{error}\n")
        return 127

    def wait_for_stop() -> None:
        os.read(int(stop_pipe), 1)
        is_over.set()

    def wait_for_exit() -> None:
        child.wait()
        is_over.set()

    for wait in (wait_for_stop, wait_for_exit):
        threading.Thread(target=wait, daemon=True).start()
    is_over.wait()
    _kill_descendants()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    status = child.wait()
    with suppress(ChildProcessError):
        while _kill_descendants():
            os.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(_main(*sys.argv[1:]))
