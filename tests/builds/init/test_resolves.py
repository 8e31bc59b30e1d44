"""The requirement that `init` writes is one that real installers can use."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]
TOOL = '''from toollint import tool

@tool
def count_gulls() -> int:
    """Count the gulls that are on the harbour wall."""
'''


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["folder", "editable", "wheel", "git"])
def test_a_setup_py_project_builds_after_init(tmp_path, origin):
    clone = tmp_path / "clone"
    shutil.copytree(REPOSITORY, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    uv = (sys.executable, "-m", "uv")
    source = ["--editable", str(clone)] if origin == "editable" else [str(clone)]
    if origin == "wheel":
        run(*uv, "build", "--wheel", cwd=clone)
        source = [str(wheel) for wheel in clone.glob("dist/*.whl")]
    elif origin == "git":
        run("git", "init", cwd=clone)
        run("git", "add", ".", cwd=clone)
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test", cwd=clone)
        source = [f"git+{clone.as_uri()}"]
    # venv brings the pip that came with this Python, which may be years old.
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(*uv, "pip", "install", "--python", python, *source, cwd=tmp_path)
    project = tmp_path / "project"
    (project / "gulls").mkdir(parents=True)
    (project / "gulls" / "__init__.py").write_text(TOOL)
    (project / "setup.py").write_text("from setuptools import setup\nsetup(name='gulls', packages=['gulls'])\n")

    run(python, "-m", "toollint", "init", cwd=project)

    run(*uv, "build", "--out-dir", "../by-uv", cwd=project)
    run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "../by-pip", ".", cwd=project)
    for folder in ("by-uv", "by-pip"):
        (wheel,) = (tmp_path / folder).glob("*.whl")
        assert b'"count_gulls"' in zipfile.Path(wheel, "gulls/tools.json").read_bytes()
