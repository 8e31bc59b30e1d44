"""What both backends do alike."""

import json
from importlib.resources import files as package_files

import jsonschema
import pytest

from tests.hooks.projects import (
    BACKENDS,
    FIND_ORDER,
    JSON_TOOL,
    SHOP,
    UNDESCRIBED,
    WEATHER,
    build,
    make_project,
    tree,
    write,
)
from toollint.builds.pipeline import validate_project

EXCLUDE_DEV = {
    "hatchling": '[tool.hatch.build.targets.wheel]\npackages = ["shop"]\nexclude = ["shop/dev"]',
    "setuptools": '[tool.setuptools]\npackages = ["shop"]',
}
LAYOUTS = {
    "src": ({**SHOP, "tools/ping.json": JSON_TOOL, "tests/test_x.py": UNDESCRIBED}, {}, "shop/tools.json"),
    "flat with an excluded folder": (
        {"shop/__init__.py": FIND_ORDER, "shop/dev/__init__.py": UNDESCRIBED},
        EXCLUDE_DEV,
        "shop/tools.json",
    ),
    "namespace": (
        {"src/acme/shop/__init__.py": FIND_ORDER},
        {"hatchling": '[tool.hatch.build.targets.wheel]\npackages = ["src/acme"]'},
        "acme/shop/tools.json",
    ),
    "single module": ({"shop.py": FIND_ORDER}, {}, "shop.tools.json"),
    "renamed folder": (
        {"lib/__init__.py": FIND_ORDER},
        {
            "hatchling": '[tool.hatch.build.targets.wheel]\nonly-include = ["lib"]\nsources = {"lib" = "shop"}',
            "setuptools": '[tool.setuptools]\npackages = ["shop"]\npackage-dir = {"shop" = "lib"}',
        },
        "shop/tools.json",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_both_backends_and_validate_give_the_same_contract(tmp_path, layout):
    files, tables, path = LAYOUTS[layout]
    contracts = set()
    for backend in BACKENDS:
        root = make_project(tmp_path / backend, backend, files, tables=tables.get(backend, ""))
        before = tree(root)
        verdict = validate_project(root)
        assert tree(root) == before

        wheel = build(root, backend).files
        assert [name for name in wheel if name.endswith("tools.json")] == [path] == [verdict.path]
        contracts |= {wheel[path], verdict.contract}
        # setuptools leaves its own two folders, with or without us.
        added = tree(root).items() - before.items()
        assert [name for name, _ in added if not name.startswith("build/") and ".egg-info/" not in name] == []
        assert [name for name, _ in added if name.endswith("tools.json")] == []

    (contract,) = contracts
    document = json.loads(contract)
    assert [tool["name"] for tool in document["tools"]] == ["find_order", *document["scan"]["fromJson"]]
    assert document["scan"]["fromJson"] == (["ping"] if layout == "src" else [])
    assert str(tmp_path).encode() not in contract
    jsonschema.validate(document, json.loads((package_files("toollint.runtime") / "contract.schema.json").read_bytes()))


@pytest.mark.parametrize(
    ("files", "settings", "phrases"),
    [
        ({**SHOP, "src/shop/bad.py": UNDESCRIBED}, "", ["src/shop/bad.py:4", "missing_description", "refund.amount"]),
        ({**SHOP, "src/shop/bad.py": FIND_ORDER + "def ("}, "", ["src/shop/bad.py"]),
        (SHOP, "treshold = 1", ["treshold", "threshold"]),
        ({"src/shop/__init__.py": ""}, "", ["No tools were found"]),
    ],
    ids=["metadata", "syntax", "setting", "no tools"],
)
def test_a_fault_stops_the_build(root, backend, files, settings, phrases):
    result = build(make_project(root, backend, files, settings=settings), backend)
    result.assert_refused(*phrases)
    assert result.output.strip().splitlines()[-1].startswith("toollint stopped the build")


def test_a_crash_of_ours_stops_the_build_without_a_traceback(root, backend):
    crash = "import toollint.lint; toollint.lint.run = lambda *_, **__: 1 / 0"
    result = build(make_project(root, backend), backend, before=crash)
    assert (result.status, result.artifacts) == (1, [])
    assert "ZeroDivisionError" in result.output
    assert "Traceback" not in result.output


SHIP_JSON = {"hatchling": "", "setuptools": '[tool.setuptools.package-data]\n"*" = ["*.json", "data/*.json"]'}


def test_an_old_contract_is_replaced_and_other_files_of_its_name_are_kept(root, backend):
    stale = '{"format": 1, "digest": "sha256:0", "tools": []}'
    files = {**SHOP, "src/shop/tools.json": stale, "src/shop/data/tools.json": '["hammer"]'}
    result = build(make_project(root, backend, files, tables=SHIP_JSON[backend]), backend)
    assert result.names() == ["find_order"]
    assert result.files["shop/data/tools.json"] == b'["hammer"]'
    assert (root / "src/shop/tools.json").read_text() == stale


def test_a_packages_own_tools_json_is_never_replaced(root, backend):
    make_project(root, backend, {**SHOP, "src/shop/tools.json": '["hammer"]'}, tables=SHIP_JSON[backend])
    build(root, backend).assert_refused("src/shop/tools.json, which is not a toollint contract")
    assert [error.check for error in validate_project(root).report.errors] == ["contract_placement"]


def test_a_wheel_from_the_sdist_has_the_same_contract_whatever_the_rules_become(root, backend, tmp_path):
    tables = {"hatchling": '[tool.hatch.build.targets.sdist]\ninclude = ["src"]', "setuptools": ""}[backend]
    make_project(root, backend, {**SHOP, "tools/ping.json": JSON_TOOL}, tables=tables)
    expected = validate_project(root).contract
    unpacked = build(root, backend, "sdist").unpacked(tmp_path / "unpacked")
    assert not (root / "toollint-sdist.json").exists()

    no_checking = "import toollint.lint; toollint.lint.run = None"
    assert build(unpacked, backend, before=no_checking).files["shop/tools.json"] == expected

    write(unpacked, {"src/shop/patched.py": WEATHER})
    assert build(unpacked, backend).names() == ["find_order", "forecast", "ping"]


def test_a_fault_stops_the_sdist(root, backend):
    make_project(root, backend, {**SHOP, "src/shop/bad.py": UNDESCRIBED})
    build(root, backend, "sdist").assert_refused("missing_description")
    assert not (root / "shop-1.0").exists()
