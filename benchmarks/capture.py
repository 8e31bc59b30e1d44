"""Time one run of a capture profile beside a plain start of that server, and the freshness check beside `validate`.

`python benchmarks/capture.py PROJECT PYTHON` takes a project with a fresh capture whose first profile starts a script,
and an interpreter that has the project's dependencies. The project is run, so take the network away first.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from toollint.builds.capture.distributions import local_distributions
from toollint.builds.capture.profiles import completed
from toollint.core.config import Profile, load_settings
from toollint.sources.live.run import run_profile
from toollint.sources.live.witness import LocalDistribution
from toollint.sources.python.capture.committed import CommittedCapture
from toollint.sources.python.requirements import read_requirements

CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def install(project: LocalDistribution, site: Path) -> None:
    """Lay the project out as an installer would, so that the plain start has its bytecode and metadata."""
    files = {path: file.read_bytes() for path, file in project.files.items() if file.is_file()}
    files |= {path: text.encode() for path, text in project.generated.items()}
    files[f"{project.name.replace('-', '_')}-{project.version}.dist-info/METADATA"] = project.metadata.encode()
    for path, data in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(data)


def list_plainly(project: LocalDistribution, profile: Profile, python: Path, site: Path) -> None:
    target = project.entry_points["console_scripts"][profile.command[0]]
    command = [python, "-c", f"import pkgutil; pkgutil.resolve_name({target!r})()", *profile.command[1:]]
    env = {"PATH": os.defpath, "HOME": str(site), "PYTHONPATH": str(site), "FASTMCP_CHECK_FOR_UPDATES": "off"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env | profile.env, cwd=site, text=True, **pipes) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": CLIENT},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                next(line for line in server.stdout if '"result"' in line)
        server.kill()


def medians(runs: int, *jobs: Callable[[], object]) -> list[float]:
    """Run the jobs in turns, so that a busy machine slows all alike. The first round only fills the caches."""

    def seconds(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    rounds = [[seconds(job) for job in jobs] for _ in range(runs + 1)][1:]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    root, python = options.project.resolve(), options.python.absolute()
    settings, requirements = load_settings(root), read_requirements(root)
    name, profile = next(iter(settings.capture.items()), ("default", Profile()))
    with local_distributions(root) as local, tempfile.TemporaryDirectory() as site:
        profile = completed(profile, list(local[0].entry_points["console_scripts"]), dict)
        install(local[0], Path(site))
        plain, traced = medians(
            options.runs,
            lambda: list_plainly(local[0], profile, python, Path(site)),
            lambda: run_profile(name, profile, python, local),
        )
    print(f"plain start {plain:.2f} s, one run of the profile {traced:.2f} s: {traced / plain:.2f} times as long")
    validate, fresh = medians(
        options.runs,
        lambda: subprocess.run([sys.executable, "-m", "toollint", "validate", root], capture_output=True, check=False),
        lambda: CommittedCapture(root, settings, requirements).staleness(),
    )
    print(f"validate {validate:.2f} s, of which freshness {fresh:.3f} s: adds {fresh / (validate - fresh):.0%}")


if __name__ == "__main__":
    main()
