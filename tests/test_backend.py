"""`toollint.backend` over the four real backends."""

import csv
import json
import subprocess
import sys

import pytest

from tests.hooks.projects import FIND_ORDER, JSON_TOOL, SHOP, UNDESCRIBED, build, make_project, tree, write
from toollint.builds.backends.wrapped import WRAPPED
from toollint.builds.init import plan_init
from toollint.builds.pipeline import validate_project
from toollint.builds.standalone.carried.archives import record_hash
from toollint.builds.verify import verify_wheel
from toollint.core.errors import InputError

FILES = {**SHOP, "tools/ping.json": JSON_TOOL}
each_backend = pytest.mark.parametrize("name", WRAPPED)


def project(root, name, files=FILES, tables="", backend="toollint.backend"):
    system = f'[build-system]\nrequires = ["{name}", "toollint-build"]\nbuild-backend = "{backend}"  # Kept.\n'
    metadata = '[project]\nname = "shop"\nversion = "1.0"\ndescription = "A shop."\nrequires-python = ">=3.11"\n'
    return write(root / "my shöp", {"pyproject.toml": system + metadata + tables, **files})


def wrapped(root, kind="wheel"):
    return build(root, "toollint.backend", kind)


@pytest.fixture(scope="module")
def hooks_contract(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("hatch") / "shop", "hatchling", FILES)
    return build(root, "hatchling").files["shop/tools.json"]


@each_backend
def test_a_wheel_from_the_sdist_has_the_hooks_contract(tmp_path, name, hooks_contract):
    extras = {"src/shop/tools.json": "[]"}
    root = project(tmp_path, name, FILES | extras)
    before = tree(root)
    assert validate_project(root).contract == hooks_contract
    assert tree(root) == before
    unpacked = wrapped(root, "sdist").unpacked(tmp_path / "unpacked")
    assert (unpacked / "tools/ping.json").read_text() == JSON_TOOL
    wheel = wrapped(unpacked)
    files = {path: data for path, data in wheel.files.items() if not path.endswith("/")}
    assert files["shop/tools.json"] == hooks_contract
    rows = csv.reader(files.pop("shop-1.0.dist-info/RECORD").decode().splitlines())
    assert {row[0]: row[1] for row in rows if row[1]} == {path: record_hash(data) for path, data in files.items()}
    assert verify_wheel(wheel.artifact).faults == []


@each_backend
def test_a_bad_tool_leaves_no_artifact_but_installs_editable(tmp_path, name):
    root = project(tmp_path, name, SHOP | {"src/shop/refunds.py": UNDESCRIBED})
    wrapped(root).assert_refused("src/shop/refunds.py:4", "toollint stopped the build")
    editable = wrapped(root, "editable")
    spare = editable.files["shop-1.0.dist-info/extra_metadata/toollint/shop/tools.json"]
    expected = json.loads(spare)
    expected["scan"]["editable"]["root"] = "../.."  # Only the spare copy holds an absolute path.
    assert json.loads((root / "src/shop/tools.json").read_bytes()) == expected
    assert "shop/tools.json" not in editable.files


def test_an_sdist_is_checked_carries_the_baseline_and_is_reproducible(tmp_path):
    root = project(tmp_path, "uv_build", SHOP | {"src/shop/refunds.py": UNDESCRIBED})
    wrapped(root, "sdist").assert_refused("refund")
    subprocess.run([sys.executable, "-m", "toollint", "validate", "--write-baseline"], cwd=root, check=True)
    sdist = wrapped(root, "sdist")
    assert (sdist.unpacked(tmp_path / "unpacked") / "toollint-baseline.json").is_file()
    assert sdist.artifact.read_bytes() == wrapped(root, "sdist").artifact.read_bytes()


@pytest.mark.parametrize("installed", [True, False])
def test_validate_leaves_out_what_the_backend_does(tmp_path, monkeypatch, installed):
    files = {"shop/__init__.py": "", "shop/orders.py": FIND_ORDER, "shop/draft.py": UNDESCRIBED}
    root = project(tmp_path, "poetry-core", files, '[tool.poetry]\nexclude = ["shop/draft.py"]\n')
    monkeypatch.setattr("toollint.builds.backends.wrapped.is_installed", lambda backend: installed)
    verdict = validate_project(root)
    assert [tool["name"] for tool in json.loads(verdict.contract)["tools"]] == ["find_order"]
    assert any("poetry-core is not installed" in note for note in verdict.notes) != installed


def test_the_backend_to_wrap_must_be_named(tmp_path):
    root = project(tmp_path, "wheel")
    wrapped(root).assert_refused("exactly one of uv-build")
    with pytest.raises(InputError, match="exactly one"):
        validate_project(root)


@each_backend
def test_init_wraps_the_backend_once(tmp_path, name):
    root = project(tmp_path, name, backend=WRAPPED[name])
    assert any("toollint init" in note for note in validate_project(root).notes)
    edited = plan_init(root, "file:///wheels/toollint_build.whl").files
    assert b'build-backend = "toollint.backend"  # Kept.' in edited[root / "pyproject.toml"]
    write(root, {path.name: data for path, data in edited.items()})
    assert plan_init(root).files == {}
