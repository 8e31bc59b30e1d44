"""Time an isolated wheel build with the hook, with an older release's hook, and with none, under pip and uv.

`nox -s bench_builds` runs this. The first rows use your package index, as a user's build does. For the others, every
requirement is first downloaded to one folder, so that no time is the network's. It needs Linux or macOS.
"""

import argparse
import ensurepip
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from importlib.metadata import version
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
# For each backend: its module, and the table that switches the hook on.
BACKENDS = {
    "hatchling": ("hatchling.build", "[tool.hatch.build.hooks.toollint]"),
    "setuptools": ("setuptools.build_meta", "[tool.toollint]"),
}


def write_project(root: Path, backend: str, hook: Path | None) -> None:
    module, switch = BACKENDS[backend]
    requires = [backend, *([f"toollint-build @ {hook.as_uri()}"] if hook else [])]
    shutil.copytree(REPOSITORY / "examples/tide-server/src", root / "src")
    (root / "pyproject.toml").write_text(
        f"[build-system]\nrequires = {requires}\nbuild-backend = '{module}'\n"
        f"[project]\nname = 'tide-server'\nversion = '1'\ndependencies = ['mcp>=2,<3']\n{switch if hook else ''}\n"
    )


def front_ends(work: Path) -> dict[str, list[str]]:
    """An older pip, as `venv` installs it, compiles every module that a build requires. A new one does not."""
    subprocess.run([sys.executable, "-m", "venv", work / "venv"], check=True)
    wheel = ["-m", "pip", "wheel", "--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir", "dist", "."]
    offline = ["--no-index", "--find-links", str(work / "wheels"), "--cache-dir", str(work / "cache")]
    return {
        f"pip {ensurepip.version()}, index": [str(work / "venv/bin/python"), *wheel],
        f"pip {version('pip')}, index": [sys.executable, *wheel],
        f"pip {ensurepip.version()}, offline": [str(work / "venv/bin/python"), *wheel, *offline],
        f"pip {version('pip')}, offline": [sys.executable, *wheel, *offline],
        "uv, offline": ["uv", "build", "--quiet", "--wheel", "--python", sys.executable, *offline],
    }


def seconds(command: list[str], backend: str, hook: Path | None, work: Path) -> tuple[float, float]:
    """Return a build's wall time and processor time."""
    root = Path(tempfile.mkdtemp(dir=work))
    write_project(root, backend, hook)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=root, env={**os.environ, "PYTHONDONTWRITEBYTECODE": ""}, check=True)
    after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    with zipfile.ZipFile(next(root.glob("dist/*.whl"))) as wheel:
        if ("tide_server/tools.json" in wheel.namelist()) != bool(hook):
            raise SystemExit(f"The hook did not run as it should under {command[0]} and {backend}.")
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def wheel_of(source: Path, folder: Path, wheels: Path) -> Path:
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, source.resolve()], check=True)
    wheel = next(folder.glob("*.whl"))
    subprocess.run([*PIP, "download", "--dest", wheels, wheel, *BACKENDS], check=True)
    (wheels / wheel.name).unlink()
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the source folder of the release to compare with")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        sources = {"old": options.old, "new": REPOSITORY}
        hooks = [None, *(wheel_of(source, work / name, work / "wheels") for name, source in sources.items())]
        commands = front_ends(work)
        print(f"{'Seconds':37}no hook     old     new  new/old")
        for name, command in commands.items():
            for hook in hooks[1:]:  # To fill the caches, as on a machine that has built before.
                seconds(command, "setuptools", hook, work)
            for backend in BACKENDS:
                rounds = [[seconds(command, backend, hook, work) for hook in hooks] for _ in range(options.runs)]
                for at, clock in enumerate(("wall", "CPU")):
                    bare, old, new = (statistics.median(run[at] for run in runs) for runs in zip(*rounds, strict=True))
                    print(f"{name:21}{backend:11}{clock:4}{bare:8.1f}{old:8.1f}{new:8.1f}{new / old:9.0%}", flush=True)


if __name__ == "__main__":
    main()
