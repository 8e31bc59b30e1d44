"""Make a temporary virtual environment and install into it, with uv if it is on PATH and else with pip."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from toollint.core.errors import InputError
from toollint.core.pyproject import requirement_name

_DESCRIBE = """
import importlib.metadata, sys
print(*sys.version_info[:3], sep=".")
for each in importlib.metadata.distributions():
    print(each.metadata["Name"], each.version)
"""
_MINORS = range(10, 20)  # A run needs Python 3.10.
_SHOWN_LINES = 30


class InstallFailed(InputError):
    """The installer could not satisfy the requirements."""


@dataclass(frozen=True)
class Interpreter:
    path: Path
    version: str
    installed: dict[str, str]
    """Each distribution's version, by its normalised name."""


def inspected(python: Path) -> Interpreter | None:
    """Ask a Python about itself. Return None if it does not run, as a version manager's placeholder may not."""
    try:
        done = run_quietly([python, "-I", "-B", "-c", _DESCRIBE])
    except OSError:
        return None
    version, *rows = done.stdout.splitlines() or [""]
    if done.returncode or not version.startswith("3."):
        return None
    pairs = (row.partition(" ") for row in reversed(rows))  # The first on the import path wins.
    return Interpreter(python, version, {requirement_name(name): each for name, _, each in pairs})


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def named_python(chosen: Path) -> Interpreter:
    """Find what `--python` names. Links are kept, since a virtual environment's Python is a link out of it."""
    path = chosen.expanduser()
    if path.is_dir():
        path = python_in(path)
    elif not path.exists():
        path = Path(shutil.which(path) or path)
    if found := inspected(path.absolute()):
        return found
    raise InputError(
        f"--python {chosen}: no Python 3 runs from there. "
        "Give the path of an interpreter or a virtual environment, or a name on PATH such as python3.12."
    )


def python_range(spelled: str) -> SpecifierSet:
    try:
        return SpecifierSet(spelled, prereleases=True)
    except InvalidSpecifier:
        raise InputError(f"requires-python {spelled!r} is not a version range. Write one such as '>=3.10'.") from None


def admitted_python(ranges: Sequence[str], *, oldest: bool = False) -> Interpreter:
    """Choose a Python at hand that every range admits: this one, else the newest; or else the `oldest`."""
    spelled = ",".join(dict.fromkeys(filter(None, ranges)))
    admitted = python_range(spelled)
    own = Interpreter(Path(sys.executable), platform.python_version().rstrip("+"), {})
    if own.version in admitted and not oldest:
        return own
    for minor in _MINORS if oldest else reversed(_MINORS):
        if minor == sys.version_info.minor and own.version in admitted:
            return own
        if any(f"3.{minor}.{micro}" in admitted for micro in range(30)):
            for found in map(inspected, _pythons(f"3.{minor}")):
                if found and found.version in admitted:
                    return found
    raise InputError(
        f"found no Python from 3.10 on that requires-python {spelled!r} admits. "
        "Install one and put it on PATH, or name it with --python."
    )


def _pythons(version: str) -> Iterator[Path]:
    if on_path := shutil.which(f"python{version}"):
        yield Path(on_path)
    if uv := shutil.which("uv"):
        found = run_quietly([uv, "python", "find", "--system", "--no-project", "--no-python-downloads", version])
        if not found.returncode:
            yield Path(found.stdout.strip())


@contextmanager
def new_environment(base: Path) -> Iterator[Path]:
    """Give the Python of an empty virtual environment, which is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="toollint-env-") as folder:
        uv = shutil.which("uv")
        done = run_quietly(
            [uv, "venv", "--no-project", "--python", base, folder] if uv else [base, "-I", "-m", "venv", folder]
        )
        if done.returncode:
            raise InputError(
                f"{base} cannot make a virtual environment. Install uv, or mend this:\n{output_tail(done)}"
            )
        yield python_in(Path(folder))


def install(python: Path, requirements: Sequence[str], options: Sequence[str] = (), folder: Path | None = None) -> None:
    """Install from the user's own indexes. uv also takes the settings of the project in `folder`."""
    uv = shutil.which("uv")
    command: list[str | Path] = (
        [uv, "pip", "install", "--python", python]
        if uv
        else [python, "-E", "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--quiet"]
    )
    done = run_quietly([*command, *options, "--", *requirements], folder if uv and folder else python.parent)
    if done.returncode:
        raise InstallFailed(f"{'uv' if uv else 'pip'} says:\n{output_tail(done)}")


def run_quietly(command: Sequence[str | Path], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def output_tail(done: subprocess.CompletedProcess[str]) -> str:
    return "\n".join(f"  {line}" for line in (done.stdout + done.stderr).strip().splitlines()[-_SHOWN_LINES:])
