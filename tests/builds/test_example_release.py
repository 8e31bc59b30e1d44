"""The example's release session, and the wrapped backends behind a real installer."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.hooks.projects import SHOP, python_running, run, write
from toollint.builds.backends.wrapped import WRAPPED
from toollint.builds.init import plan_init

REPOSITORY = Path(__file__).parents[2]
pytestmark = pytest.mark.slow


def initialise(root):
    for path, data in plan_init(root, REPOSITORY.as_uri()).files.items():
        path.write_bytes(data)


def test_the_release_passes_until_a_parameter_is_renamed(tmp_path):
    root = shutil.copytree(REPOSITORY / "examples/tide-server", tmp_path / "tides", ignore=lambda *_: [".nox", "dist"])
    initialise(root)
    nox = [sys.executable, "-m", "nox", "-s", "release"]
    assert run(nox, root, root / "dist").artifact.name == "tide_server-1.0.0-py3-none-any.whl"
    assert (root / "dist/notes.md").read_text().strip()
    server = root / "src/tide_server/server.py"
    server.write_text(
        server.read_text().replace("    at: ", "    moment: ").replace("harbour, at)", "harbour, moment)")
    )
    run([*nox, "-R"], root, root / "dist").assert_refused("moment", "toollint diff", "failed with exit code 1")


@pytest.mark.parametrize("name", WRAPPED)
def test_an_isolated_editable_install_has_its_contract(tmp_path, name):
    system = f'[build-system]\nrequires = ["{name}"]\nbuild-backend = "{WRAPPED[name]}"\n'
    metadata = '[project]\nname = "shop"\nversion = "1.0"\ndescription = "A shop."\n'
    root = write(tmp_path / "shop", {"pyproject.toml": system + metadata, **SHOP})
    initialise(root)
    subprocess.run(
        ["uv", "pip", "install", "-p", sys.executable, "--target", tmp_path / "site", "-e", root], check=True
    )
    load = "import site, toollint; site.addsitedir('site'); print(toollint.load('shop').tools[0].name)"
    assert run(python_running(load), tmp_path, root).output.strip() == "find_order"
    (root / "src/shop/tools.json").unlink()
    assert run(python_running(load), tmp_path, root).output.strip() == "find_order"
