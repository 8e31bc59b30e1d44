"""Run in a project's folder by `setuptools_files.predicted_shipment`, to list what setuptools would ship."""

import io
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import setuptools
from setuptools import build_meta
from setuptools.command import egg_info

from toollint.builds.backends.setuptools_files import built_files, custom_steps, source_files, version_of
from toollint.core.files import shown_path
from toollint.core.pyproject import build_requires, read_pyproject, requirement_name

MOST_VISITS = 1000


def list_files(distribution: Any) -> dict[str, Any]:
    # Turn our own hook off: only the list of files is wanted here, not the checks.
    vars(distribution).pop("get_command_class", None)
    distribution.set_defaults()  # Discovers packages; setuptools does this before it runs any command.
    version, metadata = version_of(distribution), metadata_of(distribution)  # Before a command makes a version up.
    steps = custom_steps(distribution)
    distribution.ext_modules = distribution.libraries = distribution.rust_extensions = []
    runnable = custom_steps(distribution)
    if runnable:
        # Only running the project's own steps shows what they make. Nothing is compiled.
        distribution.run_command("build")
        files = built_files(distribution)
    else:
        files = source_files(distribution)
    rows = [(file.path, str(file.location), file.origin and str(file.origin)) for file in files]
    unseen_steps = [step for step in steps if step not in runnable]
    return {"files": rows, "unseen_steps": unseen_steps, "version": version, "metadata": metadata}


def metadata_of(distribution: Any) -> tuple[str, dict[str, dict[str, str]]]:
    text = io.StringIO()
    distribution.metadata.write_pkg_file(text)
    groups = distribution.entry_points or {}
    if isinstance(groups, str):  # The text of an entry_points.txt.
        groups = dict(re.findall(r"(?ms)^\s*\[([^\]\n]+)\](.*?)(?=^\s*\[|\Z)", groups))
    entry_points = {
        group: dict(
            re.findall(r"(?m)^\s*([^#\s][^=\n]*?)\s*=\s*(.*\S)", lines if isinstance(lines, str) else "\n".join(lines))
        )
        for group, lines in groups.items()
    }
    # Older releases leave the requirements out, and have the wheel's builder add them.
    header, gap, description = text.getvalue().partition("\n\n")
    if "\nRequires-Dist:" not in header:
        lines = [f"Requires-Dist: {line}" for line in distribution.install_requires or ()]
        header = "\n".join([header.rstrip("\n"), *lines])
    return header + (gap or "\n") + description, entry_points


def find_files_as_scm_would() -> None:
    """setuptools-scm makes package data of every file that git tracks. Do so for it if it is not installed here."""
    required = set(map(requirement_name, build_requires(read_pyproject(Path.cwd()))))
    if "setuptools-scm" in required and not find_spec("setuptools_scm") and shutil.which("git"):
        tracked = subprocess.run(["git", "ls-files", "-z"], capture_output=True, check=False).stdout
        vars(egg_info)["walk_revctrl"] = lambda: filter(None, os.fsdecode(tracked).split("\0"))


def refuse_endless_walks() -> None:
    """Stop at a loop of links. setuptools follows them, and two such links double its work at each of 40 levels."""
    visits: Counter[Path] = Counter()

    def count(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "os.scandir" and isinstance(arguments[0], str) and Path(arguments[0]).is_symlink():
            link = Path(arguments[0]).parent.resolve() / Path(arguments[0]).name
            visits[link] += 1
            if visits[link] > MOST_VISITS:
                raise RuntimeError(f"the link {shown_path(link)} leads round in a loop. Remove it.")

    sys.addaudithook(count)


def probe(scratch: Path) -> dict[str, Any]:
    reply: dict[str, Any] = {"error": "setup.py did not call setup()"}

    def answer(distribution: Any) -> None:
        reply.clear()
        reply.update(list_files(distribution))

    setuptools.Distribution.run_commands = answer  # type: ignore[method-assign, assignment]
    folders = ["--build-base", str(scratch / "build"), "--build-lib", str(scratch / "build" / "lib")]
    sys.argv = ["setup.py", "--quiet", "egg_info", "--egg-base", str(scratch), "build", *folders]
    sys.path.insert(0, str(Path.cwd()))
    try:
        find_files_as_scm_would()
        with build_meta.no_install_setup_requires():  # type: ignore[attr-defined]
            if Path("setup.py").is_file():
                runpy.run_path("setup.py", run_name="__main__")
            else:
                setuptools.setup()
    except ModuleNotFoundError as error:
        return {"missing": error.name}
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}"}
    return reply


if __name__ == "__main__":
    refuse_endless_walks()
    _scratch = Path(sys.argv[1])
    (_scratch / "answer.json").write_text(json.dumps(probe(_scratch)), encoding="utf-8")
