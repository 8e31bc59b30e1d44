"""Learn what a backend ships from a finished wheel, for one that takes no plugins or that runs without ours."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from toollint.builds.backends.layout import guessed_shipment
from toollint.builds.shipment import Shipment, ShippedFile
from toollint.builds.standalone.carried.seal import is_carried
from toollint.core.errors import InputError
from toollint.core.pyproject import read_pyproject

_BUILD = """
import sys
sys.path[:] = filter(None, sys.path)  # No file of the project's may shadow an import.
import json, pkgutil
backend, out, config, blocked, *folders = sys.argv[1:]
sys.path[:0] = folders
sys.modules.update(dict.fromkeys(blocked.split()))
try:
    pkgutil.resolve_name(backend if ":" in backend else f"{backend}:").build_wheel(out, json.loads(config))
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
"""


@contextmanager
def trial_shipment(
    root: Path,
    backend: str,
    config: Mapping[str, Any] | None = None,
    *,
    backend_path: Iterable[str] = (),
    blocked: Iterable[str] = (),
    like: Shipment | None = None,
) -> Iterator[Shipment]:
    """Have the backend build a throw-away wheel, and give its files. It cannot import the `blocked` modules."""
    folders = [str(root / each) for each in backend_path]
    # uv_build looks for its program on PATH, which lacks an environment that was not activated.
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")])
    litter = root / ".pdm-build"
    was_there = litter.exists()
    with tempfile.TemporaryDirectory(prefix="toollint-") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-c", _BUILD, backend, out, json.dumps(config), " ".join(blocked), *folders],
            cwd=root,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if not was_there:
            shutil.rmtree(litter, ignore_errors=True)
        wheel = next(Path(out).glob("*.whl"), None)
        if done.returncode or wheel is None:
            raise InputError(f"{backend} cannot build this project's wheel. Mend what it reports:\n{done.stderr}")
        with wheel_shipment(root, wheel, like) as shipment:
            yield shipment


@contextmanager
def wheel_shipment(root: Path, wheel: Path, like: Shipment | None = None) -> Iterator[Shipment]:
    """Give the files of a wheel that was built from `root`, each traced to its source where it has one.

    `like` lists the files of another copy of the project, and so says where to look.
    """
    from toollint.sources.wheel import open_wheel

    like = like or guessed_shipment(root, read_pyproject(root))
    sources = {path: file.origin or file.location for path, file in like.all_files.items()}
    expected = {
        path: root / file.relative_to(like.root) for path, file in sources.items() if file.is_relative_to(like.root)
    }
    files = []
    with tempfile.TemporaryDirectory(prefix="toollint-") as scratch:
        # `open_wheel` refuses a wheel that is damaged, or that has a path twice or one that leads out of it.
        with open_wheel(wheel) as contents:
            for path, read in contents.readers.items():
                if path.partition("/")[0].endswith((".dist-info", ".data")) or is_carried(path):
                    continue
                likely = [expected[path]] if path in expected else []
                if source := _source_of(path, data := read(), root, likely):
                    files.append(ShippedFile(path, source))
                else:
                    copy = Path(scratch, path)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(data)
                    files.append(ShippedFile(path, copy, Path(path)))
        version = wheel.name.split("-")[1]
        yield Shipment(root, files, version=lambda: version)


def _source_of(path: str, data: bytes, root: Path, likely: list[Path]) -> Path | None:
    def candidates() -> Iterator[Path]:
        yield from (*likely, root / "src" / path, root / path)
        yield from (folder / path for folder in sorted(root.iterdir()) if folder.name not in ("build", ".pdm-build"))

    return next((file for file in candidates() if os.path.isfile(file) and file.read_bytes() == data), None)  # noqa: PTH113 (it never raises)
