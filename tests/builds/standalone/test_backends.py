"""Sdists that are made and built by the real backends."""

import csv
import json
import shutil

import pytest

import toollint
from tests.builds.standalone.sdists import (
    ABSENT,
    ALL_BACKENDS,
    FILES,
    REQUIREMENT,
    alone,
    asks_for_toollint,
    edit,
    project,
    sdist_of,
    unpacked,
)
from tests.hooks.projects import FIND_ORDER, UNDESCRIBED, WEATHER, build, call_hook, tree, write
from toollint.builds.pipeline import validate_project
from toollint.builds.standalone.carried.archives import record_hash
from toollint.builds.verify import verify_wheel
from toollint.core.pyproject import read_toml

NAMES = ["find_order", "ping"]


@pytest.fixture
def root(tmp_path):
    return tmp_path / "my shöp"


@pytest.fixture(scope="module", params=ALL_BACKENDS)
def release(request, tmp_path_factory):
    root = project(tmp_path_factory.mktemp("release") / "my shöp", request.param)
    settings = (root / "pyproject.toml").read_bytes()
    sdist = sdist_of(root, request.param)
    assert (root / "pyproject.toml").read_bytes() == settings
    return sdist, settings, validate_project(root).contract


def test_an_unchanged_sdist_gives_the_contract_without_toollint(release, tmp_path):
    sdist, settings, contract = release
    folder = sdist.unpacked(tmp_path)
    assert (folder / "pyproject.original.toml").read_bytes() == settings
    assert len(read_toml(folder / "pyproject.toml")["build-system"]["requires"]) == 1
    wheel = alone(folder)
    files = {path: data for path, data in wheel.files.items() if not path.endswith("/")}
    assert [path for path in files if "toollint" in path or "original" in path] == []
    assert files["shop/tools.json"] == contract
    rows = csv.reader(files.pop("shop-1.0.dist-info/RECORD").decode().splitlines())
    assert {row[0]: row[1] for row in rows if row[1]} == {path: record_hash(data) for path, data in files.items()}
    assert verify_wheel(wheel.artifact).faults == []
    assert not asks_for_toollint(folder)  # Even with what that build left in the tree.

    verdict = validate_project(folder)
    assert verdict.contract == contract
    assert not any("toollint init" in note or "no hook" in note for note in verdict.notes)
    again = alone(folder, "sdist").unpacked(tmp_path / "again")
    assert alone(again).files["shop/tools.json"] == contract


def test_a_patched_sdist_is_checked_again_or_refused(release, tmp_path):
    folder = write(release[0].unpacked(tmp_path), {"src/shop/sky.py": WEATHER})
    assert asks_for_toollint(folder)
    alone(folder).assert_refused("src/shop/sky.py is new", REQUIREMENT)
    assert build(folder, None).names() == ["find_order", "forecast", "ping"]
    if b"toollint.backend" in release[1] and b"pdm" not in release[1]:
        return  # One wrapped backend is enough for the rest.
    again = build(folder, None, "sdist").unpacked(tmp_path / "again")
    assert (again / "pyproject.original.toml").read_bytes() == release[1]
    assert alone(again).names() == ["find_order", "forecast", "ping"]
    write(again, {"src/shop/sky.py": UNDESCRIBED})
    assert asks_for_toollint(again)
    build(again, None).assert_refused("missing_description")


def test_an_editable_install_needs_no_toollint_and_notices_a_later_edit(release, tmp_path, monkeypatch):
    folder = release[0].unpacked(tmp_path)
    spare = alone(folder, "editable").files["shop-1.0.dist-info/extra_metadata/toollint/shop/tools.json"]
    assert json.loads(spare)["tools"] == json.loads(release[2])["tools"]
    monkeypatch.syspath_prepend(folder / "src")
    toollint.load("shop")
    edit(folder, "src/shop/orders.py", "int = 5", "int = 6")
    with pytest.raises(toollint.ContractStale):
        toollint.load("shop")
    assert asks_for_toollint(folder, "editable")
    spare = build(folder, None, "editable").files["shop-1.0.dist-info/extra_metadata/toollint/shop/tools.json"]
    assert json.loads(spare)["tools"][0]["inputSchema"]["properties"]["limit"]["default"] == 6


def test_the_metadata_hooks_are_offered_only_where_the_backend_has_them(root):
    folder = unpacked(project(root, "hatchling"), "hatchling")
    call = f"prepare_metadata_for_build_wheel({str(root)!r})"
    assert call_hook(folder, None, call, root, ABSENT).output.strip() == "shop-1.0.dist-info"
    assert "AttributeError" in call_hook(folder, None, call, root, ABSENT, PIP_BUILD_TRACKER="1").output


def test_the_sdist_is_reproducible(root, tmp_path):
    project(root, "hatchling")
    copy = shutil.copytree(root, tmp_path / "elsewhere" / "copy")
    one, other = sdist_of(root, "hatchling", PYTHONHASHSEED="1"), sdist_of(copy, "hatchling", PYTHONHASHSEED="2")
    assert one.artifact.read_bytes() == other.artifact.read_bytes()


def test_a_module_that_the_sdist_loses_leaves_the_contract(root):
    tables = '[tool.hatch.build.targets.sdist]\nexclude = ["sky.py"]'
    sdist = sdist_of(project(root, "hatchling", {**FILES, "src/shop/sky.py": WEATHER}, tables=tables), "hatchling")
    assert "will lack shop/sky.py" in sdist.output
    assert alone(sdist.unpacked(root.parent)).names() == NAMES


def test_a_module_that_only_the_wheel_shows_is_a_change(root):
    folder = unpacked(project(root, "setuptools"), "setuptools")
    write(folder, {"build/lib/shop/sky.py": WEATHER})
    alone(folder).assert_refused("the wheel's shop/sky.py is new", "TOOLLINT_RECHECK=1")
    assert asks_for_toollint(folder, TOOLLINT_RECHECK="1")
    assert build(folder, None, TOOLLINT_RECHECK="1").names() == ["find_order", "forecast", "ping"]


def test_a_patched_list_of_requirements_brings_the_checks_back(root):
    tables = '[tool.setuptools.dynamic]\ndependencies = {file = "needs.txt"}'
    server = (
        "from mcp.server.fastmcp import FastMCP\nserver = FastMCP('shop')\n"
        + FIND_ORDER.replace("@tool", "@server.tool()")
        .replace("number: str, limit: int = 5", "")
        .split("\n\n    Args")[0]
        + '"""\n'
    )
    files = {"src/shop/__init__.py": server, "needs.txt": "mcp>=1.20,<2"}
    version = 'version = "1.0"\ndynamic = ["dependencies"]'
    folder = unpacked(project(root, "setuptools", files, tables=tables, version=version), "setuptools")
    released, patch = validate_project(root).contract, {"needs.txt": "mcp==1.9.0\npydantic<2.14"}
    assert asks_for_toollint(write(folder, patch))
    assert build(folder, None).files["shop/tools.json"] == validate_project(write(root, patch)).contract != released


GENERATOR = """\
import pathlib, time
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

class Generate(BuildHookInterface):
    def initialize(self, version, build_data):
        pathlib.Path("src/shop/sky.py").write_bytes(pathlib.Path("sky.template").read_bytes())
        pathlib.Path("src/shop/stamp.py").write_text(f"BUILT = {time.time_ns()}")
"""


def test_modules_that_the_wheel_generates_are_checked_with_the_sdist(root):
    files = {**FILES, "hatch_build.py": GENERATOR, "sky.template": WEATHER}
    sdist = sdist_of(
        project(root, "hatchling", files, tables="[tool.hatch.build.targets.wheel.hooks.custom]"), "hatchling"
    )
    assert sdist.artifact.read_bytes() == sdist_of(root, "hatchling").artifact.read_bytes()
    folder = sdist.unpacked(root.parent)
    assert alone(folder).names() == ["find_order", "forecast", "ping"]
    assert not asks_for_toollint(folder)
    assert asks_for_toollint(write(folder, {"sky.template": ""}))


def test_a_regenerated_version_module_is_no_patch(root):
    tables = '[tool.hatch.version]\nsource = "env"\nvariable = "RELEASE"\n'
    tables += '[tool.hatch.build.hooks.version]\npath = "src/shop/_version.py"'
    project(root, "hatchling", tables=tables, version='dynamic = ["version"]')
    folder = sdist_of(root, "hatchling", RELEASE="1.0").unpacked(root.parent)
    assert not asks_for_toollint(write(folder, {"src/shop/_version.py": "commit = None"}))
    (folder / "PKG-INFO").unlink()
    assert b"1.1" in alone(folder, RELEASE="1.1").files["shop/_version.py"]
    assert asks_for_toollint(write(folder, {"src/shop/_version.py": WEATHER}))


def test_a_version_that_a_tool_shows_is_an_input(root):
    tables = '[tool.hatch.version]\nsource = "env"\nvariable = "RELEASE"\n'
    tables += '[tool.hatch.build.hooks.version]\npath = "src/shop/_version.py"'
    shown = "from ._version import VERSION\n" + FIND_ORDER.replace("limit: int = 5", "limit: str = VERSION")
    project(root, "hatchling", {**FILES, "src/shop/orders.py": shown}, tables=tables, version='dynamic = ["version"]')
    folder = sdist_of(root, "hatchling", RELEASE="1.0").unpacked(root.parent)
    (folder / "PKG-INFO").unlink()
    assert alone(folder, RELEASE="1.0").names() == NAMES
    alone(folder, RELEASE="1.1").assert_refused("shop/_version.py has changed")


@pytest.mark.parametrize(
    ("tables", "files"),
    [
        ("[tool.hatch.build.hooks.toollint]\n[tool.hatch.build.targets.wheel.hooks.toollint]", {}),
        ("[tool.hatch.build]\nhooks = {toollint = {}}", {}),
        ("[tool.hatch]\nbuild.hooks.toollint = {}", {}),
        ("", {"hatch.toml": "[build.hooks.toollint]\r\n"}),
    ],
)
def test_the_hatch_hook_is_taken_out_however_it_is_written(root, tables, files):
    edit(project(root, "hatchling", FILES | files), "pyproject.toml", "[tool.hatch.build.hooks.toollint]", tables)
    assert alone(unpacked(root, "hatchling")).names() == NAMES


def test_a_hook_on_the_wheel_target_alone_leaves_an_sdist_that_is_checked_when_built(root):
    edit(project(root, "hatchling"), "pyproject.toml", "build.hooks", "build.targets.wheel.hooks")
    assert any("wheels only" in note for note in validate_project(root).notes)
    folder = unpacked(root, "hatchling")
    assert tree(folder)["pyproject.toml"] == tree(root)["pyproject.toml"]
    assert build(folder, None).names() == NAMES


def test_a_wheel_of_the_whole_tree_holds_none_of_our_files(root):
    tables = '[tool.hatch.build.targets.wheel]\nexclude = ["tools"]\ninclude = ["*"]\nsources = {"" = "shop"}'
    folder = unpacked(project(root, "hatchling", {"__init__.py": FIND_ORDER}, tables=tables), "hatchling")
    assert [path for path in alone(folder).files if "toollint" in path or "original" in path] == []


@pytest.mark.parametrize("needs_toollint", [False, True])
def test_a_backend_of_the_projects_own_still_builds(root, needs_toollint):
    own = "from hatchling.build import *\nprint('Our own backend ran.')\n" + "import toollint\n" * needs_toollint
    project(root, "hatchling", {**FILES, "support/own.py": own})
    edit(root, "pyproject.toml", '"hatchling.build"', '"own"\nbackend-path = ["support"]')
    sdist = build(root, "own", "sdist", before="sys.path.append('support')")
    assert ("will need toollint-build" in sdist.output) is needs_toollint
    folder = sdist.unpacked(root.parent)
    assert (REQUIREMENT in (folder / "pyproject.toml").read_text()) is needs_toollint
    wheel = build(folder, None) if needs_toollint else alone(folder)
    assert (wheel.names(), "Our own backend ran." in wheel.output) == (NAMES, True)


def test_a_package_whose_folder_has_another_name_is_watched(root):
    tables = '[tool.setuptools]\npackages = ["shop"]\npackage-dir = {shop = "lib"}'
    project(root, "setuptools", {"lib/__init__.py": "", "lib/orders.py": FIND_ORDER}, tables=tables)
    folder = unpacked(root, "setuptools")
    assert not asks_for_toollint(folder)
    assert asks_for_toollint(write(folder, {"lib/sky.py": WEATHER}))
