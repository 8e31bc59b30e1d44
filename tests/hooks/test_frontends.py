"""Isolated builds through each front end, requiring us from a wheel and from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hooks.projects import BACKENDS, JSON_TOOL, SHOP, UNDESCRIBED, make_project, run, write
from toollint.builds.pipeline import validate_project

pytestmark = pytest.mark.slow

REPOSITORY = Path(__file__).parents[2]
FRONT_ENDS = {
    "pip": ["pip", "wheel", "--no-deps", "--wheel-dir", "dist", "."],
    "build": ["build"],
    "uv": ["uv", "build", "--python", sys.executable],
    "hatch": ["hatch", "build"],
}


@pytest.fixture(scope="session")
def requirements(tmp_path_factory):
    """Our own requirement, both ways, from a fresh copy of the work tree so that no cached build is tested."""
    clone = tmp_path_factory.mktemp("clone")
    for name in ("hatch_toollint", "setuptools_toollint", "toollint"):
        shutil.copytree(REPOSITORY / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, clone)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        subprocess.run(["git", *arguments], cwd=clone, check=True, capture_output=True)
    out = tmp_path_factory.mktemp("wheel")
    wheel = run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", out], clone, out).artifact
    git_url = clone.as_uri().replace("file://", "git+file://localhost")
    return {"wheel": f"toollint-build @ {wheel.as_uri()}", "git": f"toollint-build @ {git_url}"}


@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_both_backends_give_the_same_bytes_and_refuse_a_missing_description(tmp_path, requirements, front_end, origin):
    command = [sys.executable, "-m", *FRONT_ENDS[front_end]]
    files = {**SHOP, "tools/ping.json": JSON_TOOL}
    environment = {"HATCH_DATA_DIR": str(tmp_path / "hatch-data")}
    contracts = set()
    for backend in BACKENDS:
        root = make_project(tmp_path / backend, backend, files, requirement=requirements[origin])
        result = run(command, root, root / "dist", **environment)
        assert result.names() == ["find_order", "ping"]
        contracts |= {result.files["shop/tools.json"], validate_project(root).contract}

        shutil.rmtree(root / "dist")
        write(root, {"src/shop/bad.py": UNDESCRIBED})
        refusal = run(command, root, root / "dist", **environment)
        refusal.assert_refused("src/shop/bad.py:4", "missing_description", "toollint stopped the build")
    assert len(contracts) == 1
