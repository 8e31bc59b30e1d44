"""Small projects, and real builds of them."""

import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from toollint.core.pyproject import read_toml

BACKENDS = {"hatchling": "hatchling.build", "setuptools": "setuptools.build_meta"}
OPT_IN = {"hatchling": "[tool.hatch.build.hooks.toollint]\n[tool.toollint]", "setuptools": "[tool.toollint]"}

FIND_ORDER = '''\
from toollint import tool

@tool
def find_order(number: str, limit: int = 5) -> str:
    """Find an order from its number and report where the parcel is now, café included.

    Args:
        number: Order number on the receipt.
        limit: The most scans to list.
    """
'''
WEATHER = '''\
from toollint import tool

@tool
def forecast() -> str:
    """Calculate tomorrow's rain, wind and temperature for the warehouse's own town."""
'''
UNDESCRIBED = "from toollint import tool\n\n@tool\ndef refund(amount: int): ...\n"
JSON_TOOL = json.dumps([{"name": "ping", "description": "Check that the warehouse's server answers within a second."}])
SHOP = {"src/shop/__init__.py": "", "src/shop/orders.py": FIND_ORDER}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return root


def make_project(root, backend, files=SHOP, *, settings="", tables="", requirement="toollint-build"):
    pyproject = f"""\
[build-system]
requires = ["{backend}", "{requirement}"]
build-backend = "{BACKENDS[backend]}"

[project]
name = "shop"
version = "1.0"

{OPT_IN[backend]}
{settings}

{tables}
"""
    return write(root, {"pyproject.toml": pyproject, **files})


def tree(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@dataclass
class Build:
    status: int
    output: str
    artifacts: list[Path]

    @property
    def artifact(self):
        assert self.status == 0, self.output
        return next((path for path in self.artifacts if path.suffix == ".whl"), self.artifacts[0])

    @property
    def files(self):
        with zipfile.ZipFile(self.artifact) as wheel:
            assert len(wheel.namelist()) == len(set(wheel.namelist()))
            return {name: wheel.read(name) for name in wheel.namelist()}

    def names(self, path="shop/tools.json"):
        return [tool["name"] for tool in json.loads(self.files[path])["tools"]]

    def unpacked(self, folder):
        with tarfile.open(self.artifact) as archive:
            archive.extractall(folder, filter="data")
        return folder / "shop-1.0"

    def assert_refused(self, *phrases):
        assert self.status != 0, self.output
        assert self.artifacts == []
        assert "Traceback" not in self.output
        assert "unexpected error" not in self.output
        for phrase in phrases:
            assert phrase in self.output


def python_running(script):
    """Return the like of `python -P -c script`, which Python 3.10 lacks."""
    return [sys.executable, "-c", f"import sys; sys.path[:] = filter(None, sys.path)\n{script}"]


def run(command, root, out, **environment):
    done = subprocess.run(
        list(map(str, command)),
        cwd=root,
        env={**os.environ, "PYTHONUTF8": "1", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    return Build(done.returncode, done.stdout, sorted([*out.rglob("*.whl"), *out.rglob("*.tar.gz")]))


def build(root, backend, kind="wheel", *, config=None, before="", **environment):
    """Call the backend as a front end does, in a process of its own, without isolation."""
    out = root.parent / f"out-{os.urandom(4).hex()}"
    out.mkdir()
    return call_hook(root, backend, f"build_{kind}({str(out)!r}, {config!r})", out, before, **environment)


def call_hook(root, backend, call, out, before="", **environment):
    """Print what a hook returns. An unpacked sdist names its own backend, which takes the place of `backend`."""
    is_unpacked = (root / "PKG-INFO").exists()
    system = read_toml(root / "pyproject.toml").get("build-system", {}) if backend is None or is_unpacked else {}
    module, folders = system.get("build-backend") or BACKENDS.get(backend, backend), system.get("backend-path", [])
    script = f"import sys; sys.path[:0] = {folders!r}\n{before}\nimport {module} as backend\nprint(backend.{call})"
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return run(python_running(script), root, out, **{"PATH": path, **environment})
