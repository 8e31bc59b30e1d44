"""Isolated builds through each front end, requiring us from a wheel and from a git URL."""

import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import url2pathname

import pytest

from tests.builds.capture.servers import capture, shop
from tests.builds.standalone.sdists import ALL_BACKENDS, FILES, edit, project
from tests.hooks.projects import BACKENDS, JSON_TOOL, SHOP, UNDESCRIBED, WEATHER, make_project, run, write
from toollint.builds.pipeline import validate_project

pytestmark = pytest.mark.slow

REPOSITORY = Path(__file__).parents[2]
FRONT_ENDS = {
    "pip": ["pip", "wheel", "--no-deps", "--wheel-dir", "dist", "."],
    "build": ["build"],
    "uv": ["uv", "build", "--python", sys.executable],
    "hatch": ["hatch", "build"],
}


def commit(folder):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"], ["tag", "v1.0"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="session")
def requirements(tmp_path_factory):
    """Our own requirement, both ways, from a fresh copy of the work tree so that no cached build is tested."""
    clone = tmp_path_factory.mktemp("clone")
    for name in ("hatch_toollint", "setuptools_toollint", "toollint"):
        shutil.copytree(REPOSITORY / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(REPOSITORY / name, clone)
    commit(clone)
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


UV = [sys.executable, "-m", "uv"]
VERSION_PLUGINS = {
    "hatch-vcs": (
        "hatchling",
        '[tool.hatch.version]\nsource = "vcs"\n[tool.hatch.build.hooks.vcs]\nversion-file = "src/shop/_version.py"',
    ),
    "setuptools-scm": ("setuptools", '[tool.setuptools_scm]\nversion_file = "src/shop/_version.py"'),
}


def release_project(root, case, requirement):
    if case == "capture":
        edit(shop(root), "pyproject.toml", '"toollint-build"', f'"{requirement}"')
        capture(root)
    elif case in VERSION_PLUGINS:
        backend, tables = VERSION_PLUGINS[case]
        files = {**FILES, ".gitignore": "_version.py\ndist\n*.egg-info\n"}
        commit(
            project(root, backend, files, tables=tables, version='dynamic = ["version"]', requires=[case, requirement])
        )
    else:
        project(root, case, requires=[requirement])
    return root


@pytest.mark.parametrize("case", [*ALL_BACKENDS, *VERSION_PLUGINS, "capture"])
def test_an_sdist_installs_on_python_3_10_where_we_cannot_be_had(tmp_path, requirements, case):
    ours = Path(shutil.copy(url2pathname(requirements["wheel"].partition("file://")[2]), tmp_path))
    root = release_project(tmp_path / "shop", case, f"toollint-build @ {ours.as_uri()}")
    release = run([sys.executable, "-m", "build", "--installer", "uv"], root, root / "dist")
    contract = release.files["shop/tools.json"]
    assert contract == validate_project(root).contract
    ours.unlink()
    target, sdist = tmp_path / "installed", root / "dist/shop-1.0.tar.gz"
    done = run([*UV, "pip", "install", "--python", "3.10", "--target", target, "--no-deps", sdist], tmp_path, target)
    assert done.status == 0, done.output
    assert (target / "shop/tools.json").read_bytes() == contract


@pytest.mark.parametrize("backend", ALL_BACKENDS)
def test_without_isolation_the_projects_own_backend_is_enough(tmp_path, backend):
    root = project(tmp_path / "shop", backend, requires=["toollint-build"])
    release = run([sys.executable, "-m", "build", "--no-isolation"], root, root / "dist")
    scripts, out = tmp_path / "env/bin", tmp_path / "out"
    subprocess.run([*UV, "venv", "--python", "3.10", scripts.parent], check=True)
    subprocess.run([*UV, "pip", "install", "--python", scripts / "python", "pip", backend], check=True)
    pip = [scripts / "python", "-m", "pip", "wheel", "--no-build-isolation", "--check-build-dependencies", "-w", out]
    wheel = run([*pip, root / "dist/shop-1.0.tar.gz"], tmp_path, out, PATH=str(scripts))
    assert wheel.files["shop/tools.json"] == release.files["shop/tools.json"]


@pytest.mark.parametrize("front_end", ["pip", "uv"])
def test_a_patched_sdist_gets_us_from_its_front_end(tmp_path, requirements, front_end):
    root = project(tmp_path / "shop", "hatchling", requires=[requirements["wheel"]])
    folder = run([*UV, "build", "--sdist", "--python", sys.executable], root, root / "dist").unpacked(tmp_path)
    write(folder, {"src/shop/sky.py": WEATHER})
    wheel = run([sys.executable, "-m", *FRONT_ENDS[front_end]], folder, folder / "dist")
    assert wheel.names() == ["find_order", "forecast", "ping"]
