"""Time whole `toollint` processes beside those of toollint 0.1.2, and print CPU time, ratios and peak memory.

`nox -s bench` installs both and runs this. We run every check, overlap included; the peer has no model installed, so it
skips overlap. Neither keeps a cache. It needs Linux or macOS.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import trees


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:7.3f} s {self.megabytes:4.0f} MB"


@dataclass(frozen=True)
class Job:
    command: Sequence[str | Path]
    folder: Path
    tools: int | None = None
    """How many tools a run must find, so that neither side is quick for having done nothing."""

    def run(self) -> Cost:
        listing = self.folder / "_build" / "tools.json"
        listing.unlink(missing_ok=True)
        process = subprocess.Popen(
            self.command,
            cwd=self.folder,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": ""},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status)
        found = None if self.tools is None or not listing.exists() else _count(listing)
        if process.returncode not in (0, 1) or found != self.tools:
            raise SystemExit(f"{self.command[0]} exited with {process.returncode}, and found {found} of {self.tools}.")
        return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def _count(listing: Path) -> int:
    # One entry at a time: on Linux, a child's peak memory starts from this process's.
    return len(json.loads(listing.read_bytes(), object_pairs_hook=len))


def measure(first: Job, second: Job, runs: int) -> tuple[Cost, Cost]:
    """Return each job's median time and highest memory. They take turns, so that a busy machine slows both alike."""
    rounds = [(first.run(), second.run()) for _ in range(runs)]
    one, other = (
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    )
    return one, other


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("toollint", type=Path, help="our command")
    parser.add_argument("peer", type=Path, help="toollint 0.1.2's command")
    parser.add_argument("--runs", type=int, default=3, help="for the large trees; the small ones get ten times as many")
    options = parser.parse_args()
    ours, peer = options.toollint.absolute(), options.peer.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        small, alike, large, huge, real = (Path(scratch, name) for name in ("small", "alike", "large", "huge", "real"))
        trees.write_tools(small, files=5, tool_files=4, tools=20, spacing=len(trees.ACTIONS) + 1)
        trees.write_tools(alike, files=5, tool_files=4, tools=20)
        trees.write_tools(large, files=2000, tool_files=100, tools=1000)
        trees.write_tools(huge, files=2000, tool_files=1000, tools=10_000)
        trees.copy_real_code(real, files=2500)
        measure(Job([ours], small, 20), Job([peer], small, 20), 1)  # Writes the bytecode of both.

        print(f"{'':30}{'toollint-build':>17}  {'toollint 0.1.2':>17}  {'ours/peer':>9}  {'peer/ours':>9}")
        for label, arguments, folder, tools, runs in (
            ("--help", ["--help"], small, None, 10 * options.runs),
            ("20 distinct tools", [], small, 20, 10 * options.runs),
            ("20 tools, some alike", [], alike, 20, 10 * options.runs),
            ("2,000 files, 1,000 tools", [], large, 1000, options.runs),
            ("2,500 real files, no tools", [], real, 0, options.runs),
        ):
            own, other = measure(*(Job([each, *arguments], folder, tools) for each in (ours, peer)), runs)
            ratio = own.seconds / other.seconds
            print(f"{label:30}{own}  {other}  {ratio:9.3f}  {1 / ratio:9.1f}", flush=True)
        many, few = measure(Job([ours], huge, 10_000), Job([ours], large, 1000), options.runs)
        print(f"{'2,000 files, 10,000 tools':30}{many}  {many.seconds / few.seconds:.1f} times as long as 1,000")


if __name__ == "__main__":
    main()
