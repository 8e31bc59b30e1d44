"""A capture that is made in one working tree must hold in a clone of it, in an sdist, and on another Python."""

import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.builds.capture.servers import FILES, NAMES, capture, contract, edit, messages, shop, toollint
from tests.hooks.projects import build, write

SERVER = "src/shop/server.py"
HATCH_VCS = """
[tool.hatch.version]
source = "vcs"
[tool.hatch.build.hooks.vcs]
version-file = "src/shop/_version.py"
"""
READS_ITS_VERSION = """\
import importlib.metadata
from shop._version import __version__
assert __version__ == importlib.metadata.version("shop")
NEIGHBOURS = os.listdir(HERE)
FUNCTIONS = []"""


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=root, check=True, capture_output=True)


def commit(root, tag):
    for arguments in (["init"], ["add", "--all"], ["commit", "-m", tag], ["tag", tag]):
        git(root, *arguments)


def clone(root, name):
    git(root, "clone", root, root.parent / name)
    return root.parent / name


@pytest.mark.slow
def test_a_hatch_vcs_project_is_captured_in_a_clone_and_released_under_a_later_tag(tmp_path):
    origin = write(shop(tmp_path / "origin", tables=HATCH_VCS), {".gitignore": "_version.py\n"})
    edit(origin, "pyproject.toml", 'version = "1.0"', 'dynamic = ["version"]')
    edit(origin, "pyproject.toml", '"hatchling",', '"hatchling", "hatch-vcs",')
    edit(origin, SERVER, "FUNCTIONS = []", READS_ITS_VERSION)
    commit(origin, "v0.9")
    working = clone(origin, "working")
    assert "warning" not in capture(working)
    commit(working, "v1.0")
    release = clone(working, "release")
    # Only the build has the plugin, as where a front end makes an environment for it.
    plugin = tmp_path / "plugin"
    subprocess.run([find_uv_bin(), "pip", "install", "-p", sys.executable, "--target", plugin, "hatch-vcs"], check=True)
    unpacked = build(release, "hatchling", "sdist", PYTHONPATH=str(plugin)).unpacked(tmp_path)
    wheel = build(unpacked, "hatchling", PYTHONPATH=str(plugin))
    assert (wheel.artifact.name, wheel.names()) == ("shop-1.0-py2.py3-none-any.whl", NAMES)
    result = toollint("verify", wheel.artifact)
    assert (result.exit_code, "From a capture: 3 tools" in result.output) == (0, True)
    capture(release, "--check")


@pytest.fixture
def with_path_dependency(tmp_path):
    pyproject = '[build-system]\nbuild-backend = "hatchling.build"\n[project]\nname = "units"\nversion = "3"\n'
    write(tmp_path / "units", {"pyproject.toml": pyproject, "units/__init__.py": 'UNIT = "crates"\n'})
    root = shop(tmp_path / "shop", tables='[tool.uv.sources]\nunits = { path = "../units" }')
    edit(root, "pyproject.toml", 'version = "1.0"', 'version = "1.0"\ndependencies = ["units"]')
    edit(root, SERVER, 'UNIT = "parcels"', "from units import UNIT")
    capture(root)
    return root


def test_an_edit_to_a_path_dependency_makes_it_stale(with_path_dependency):
    assert "its crates are" in contract(with_path_dependency)[0]["description"]
    edit(with_path_dependency, "../units/units/__init__.py", "crates", "boxes")
    [message] = messages(with_path_dependency, "stale_capture")
    assert "../units/units/__init__.py has changed" in message


def test_an_sdist_is_not_held_to_what_lies_beside_it(with_path_dependency, tmp_path):
    unpacked = build(with_path_dependency, "hatchling", "sdist").unpacked(tmp_path)
    edit(unpacked, "../units/units/__init__.py", "crates", "boxes")
    wheel = build(unpacked, "hatchling")
    assert "cannot hold them: ../units/units/__init__.py." in toollint("verify", wheel.artifact).output


def test_an_sdist_that_lacks_an_input_says_so(tmp_path):
    root = shop(tmp_path / "shop", tables='[tool.hatch.build.targets.sdist]\nexclude = ["spec.json"]')
    capture(root)
    unpacked = build(root, "hatchling", "sdist").unpacked(tmp_path)
    build(unpacked, "hatchling").assert_refused("spec.json was left out of the sdist", "MANIFEST.in")


def test_an_ignored_file_in_a_listed_folder_is_named(tmp_path):
    root = write(shop(tmp_path), {".gitignore": "*.log\n", "src/shop/plugins/debug.log": ""})
    git(root, "init")
    assert "src/shop/plugins/debug.log, which git ignores" in capture(root)


def test_syntax_that_is_newer_than_the_builds_python(tmp_path):
    python = shutil.which("python3.13")
    if not python or subprocess.run([python, "-V"], capture_output=True, check=False).returncode:
        pytest.skip("python3.13 is not on PATH")
    newer = 'type Unit = str\ndef plural[T](word: T):\n    return f"{word}{"s"}"\nUNIT = plural("crate")'
    root = shop(tmp_path, files={**FILES, SERVER: FILES[SERVER].replace('UNIT = "parcels"', newer)})
    capture(root, python=python)
    assert "its crates are" in contract(root)[0]["description"]
    assert toollint("verify", build(root, "hatchling").artifact).exit_code == 0
    edit(root, SERVER, '{"s"}', '{"z"}')
    assert messages(root, "stale_capture")
