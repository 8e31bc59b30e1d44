"""Which changes to an unpacked sdist count."""

import ast
import sys
from pathlib import Path

import pytest

from tests.builds.capture.servers import capture, shop
from tests.builds.standalone.sdists import FILES, alone, edit, project, sdist_of, unpacked
from tests.hooks.projects import JSON_TOOL, WEATHER, build, write
from toollint.builds.standalone import carried
from toollint.builds.standalone.carried.seal import Seal


def changes(folder):
    return list(Seal.read(folder).tree_changes(folder))


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    files = {**FILES, "README.md": "", "tests/__init__.py": ""}
    return sdist_of(project(tmp_path_factory.mktemp("seal") / "shop", "hatchling", files), "hatchling")


@pytest.mark.parametrize(
    ("path", "how"),
    [
        ("src/shop/orders.py", "has changed"),
        ("src/shop/deep/er.py", "is new"),
        ("src/other/__init__.py", "is new"),
        ("tools/ping.json", "has changed"),
        ("tools/More.JSON", "is new"),
        ("toollint-baseline.json", "is new"),
        ("toollint-capture.json", "is new"),
        ("toollint-sdist.json", "has changed"),
        ("hatch.toml", "is new"),
        ("pyproject.toml", "has changed"),
    ],
)
def test_an_input_counts(sdist, tmp_path, path, how):
    folder = write(sdist.unpacked(tmp_path), {path: WEATHER})
    assert changes(folder) == [f"{path} {how}"]
    (folder / path).unlink()
    assert changes(folder) == ([] if how == "is new" else [f"{path} is gone"])


def test_other_files_do_not_count(sdist, tmp_path):
    others = ["README.md", "tests/__init__.py", "debian/fix.py", "tools/.x.json", "src/env/pyvenv.cfg", "src/env/x.py"]
    assert changes(write(sdist.unpacked(tmp_path), dict.fromkeys(others, "1"))) == []


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("[tool.toollint]", "[tool.toollint]\nthreshold = 0.5", True),
        ('name = "shop"', 'name = "shop"\ndependencies = ["mcp"]', True),
        (">=3.8", ">=3.9", True),
        ("A shop.", "A store.", False),
        ('["hatchling"]', '["hatchling>=1"]', False),
    ],
)
def test_only_some_of_pyproject_counts(sdist, tmp_path, old, new, counts):
    edit(folder := sdist.unpacked(tmp_path), "pyproject.toml", old, new)
    assert bool(changes(folder)) is counts


def test_a_captures_data_files_and_listed_folders_count(tmp_path):
    root = shop(tmp_path / "shop")
    lists = "import os\nos.listdir(os.path.dirname(__file__) + '/plugins')\n"
    write(root, {"src/shop/__init__.py": lists, "src/shop/plugins/one.txt": ""})
    capture(root)
    folder = unpacked(root, "hatchling")
    assert alone(folder).files["shop/tools.json"] == build(root, "hatchling").files["shop/tools.json"]
    capture(folder, "--check")
    assert changes(folder) == []
    write(folder, {"src/shop/plugins/two.txt": "", "src/shop/spec.json": JSON_TOOL})
    assert changes(folder) == ["src/shop/spec.json has changed", "src/shop/plugins/two.txt is new"]
    build(folder, None).assert_refused("stale_capture")


def test_the_carried_code_keeps_to_python_3_8_and_the_standard_library():
    for file in Path(carried.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes(), feature_version=(3, 8))):
            if isinstance(node, ast.Import):
                assert {each.name.partition(".")[0] for each in node.names} <= sys.stdlib_module_names
            elif isinstance(node, ast.ImportFrom) and not node.level:
                assert node.module.partition(".")[0] in sys.stdlib_module_names
