import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.hooks.projects import (
    FIND_ORDER,
    JSON_TOOL,
    SHOP,
    UNDESCRIBED,
    build,
    make_project,
    python_running,
    run,
    write,
)
from toollint import ContractStale, load
from toollint.cli import main

FLAT = {"shop/__init__.py": FIND_ORDER}
MODES = {
    "hatch": ("hatchling", SHOP, "", None),
    "hatch exact": ("hatchling", SHOP, "[tool.hatch.build]\ndev-mode-exact = true", None),
    "hatch lone module": ("hatchling", {"shop.py": FIND_ORDER}, "", None),
    "setuptools src": ("setuptools", SHOP, "", None),
    "setuptools flat": ("setuptools", FLAT, "", None),
    "setuptools strict": ("setuptools", SHOP, "", {"editable_mode": "strict"}),
}


def install(result, site):
    with zipfile.ZipFile(result.artifact) as wheel:
        wheel.extractall(site)
    return site


def evaluate(site, expression):
    script = f"import importlib.resources, site, toollint; site.addsitedir({str(site)!r}); print({expression})"
    return run(python_running(script), site, site).output.strip()


@pytest.mark.parametrize("mode", MODES)
def test_an_editable_install_finds_its_contract(tmp_path, mode):
    backend, files, tables, config = MODES[mode]
    root = make_project(tmp_path / "shop", backend, files, tables=tables)
    site = install(build(root, backend, "editable", config=config), tmp_path / "site")
    first_tool = "toollint.load('shop').tools[0].name"
    assert evaluate(site, first_tool) == "find_order"
    if "shop.py" not in files:
        assert evaluate(site, "(importlib.resources.files('shop') / 'tools.json').is_file()") == "True"

    for copy in list(root.rglob("*tools.json")):  # As `git clean` would.
        copy.unlink()
    assert evaluate(site, first_tool) == "find_order"


def test_findings_are_shown_but_do_not_block_and_the_packages_own_file_is_kept(tmp_path, backend):
    files = {**SHOP, "src/shop/bad.py": UNDESCRIBED}
    root = make_project(tmp_path / "shop", backend, files)
    result = build(root, backend, "editable")
    assert "missing_description" in result.output
    assert evaluate(install(result, tmp_path / "site"), "len(toollint.load('shop'))") == "2"

    (root / "src/shop/tools.json").write_text('["hammer"]')
    result = build(root, backend, "editable")
    assert result.status == 0
    assert "not a toollint contract" in result.output
    assert (root / "src/shop/tools.json").read_text() == '["hammer"]'
    if backend == "setuptools":  # It does not ship that file, so the contract still has a place in the wheel.
        assert evaluate(install(result, tmp_path / "site"), "len(toollint.load('shop'))") == "2"


CLASS_TOOL = """\
from toollint import Tool

class Weigh(Tool):
    name = "weigh"
    description = "Weigh one parcel on the warehouse's scales."

    def run(self, parcel: str):
        return 1

LIMIT = 3
"""
EDITS = [
    ("src/shop/orders.py", "limit: int", "most: int", "raises"),
    ("src/shop/orders.py", "@tool", "@tool(name='look_up')", "raises"),
    ("src/shop/orders.py", "receipt", "invoice", "raises"),
    ("src/shop/scales.py", "parcel: str", "parcel: int", "raises"),
    ("src/shop/scales.py", '"weigh"', '"measure"', "raises"),
    ("tools/ping.json", "second", "minute", "raises"),
    ("src/shop/scales.py", "LIMIT = 3", "LIMIT = 4", "warns"),
    ("src/shop/new.py", "", "N = 1", "warns"),
    ("src/shop/scales.py", "return 1", "return 2  # kg", "nothing"),
    ("src/shop/orders.py", 'list.\n    """', 'list.\n    """\n    return number', "nothing"),
    ("src/shop/orders.py", "\n", "\r\n", "nothing"),
]


def refresh(root):
    assert "Refreshed" in CliRunner().invoke(main, ["validate", "--refresh", str(root)]).output


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("name", "old", "new", "expected"), EDITS)
def test_load_notices_edits_until_a_refresh(root, monkeypatch, name, old, new, expected):
    files = {**SHOP, "src/shop/scales.py": CLASS_TOOL, "tools/ping.json": JSON_TOOL}
    refresh(make_project(root, "hatchling", files))
    monkeypatch.syspath_prepend(root / "src")
    assert old in files.get(name, "")
    write(root, {name: files.get(name, "").replace(old, new)})
    if expected != "nothing":
        with pytest.raises(ContractStale if expected == "raises" else UserWarning, match="toollint validate --refresh"):
            load("shop")
        refresh(root)
    assert len(load("shop")) == 3


def test_load_refuses_an_incomplete_contract(root, monkeypatch):
    unknown = "import os\nfrom toollint import tool\n@tool(description=os.environ['HELP'])\ndef refund(): ..."
    refresh(make_project(root, "hatchling", {**SHOP, "src/shop/late.py": unknown}))
    monkeypatch.syspath_prepend(root / "src")
    with pytest.raises(ContractStale, match=r"(?s)incomplete.*refund"):
        load("shop")


def test_a_refresh_reaches_a_strict_install(tmp_path):
    root = make_project(tmp_path / "shop", "setuptools")
    site = install(build(root, "setuptools", "editable", config={"editable_mode": "strict"}), tmp_path / "site")
    write(root, {"src/shop/orders.py": FIND_ORDER.replace("find_order", "track")})
    assert "ContractStale" in evaluate(site, "toollint.load('shop')")
    refresh(root)
    assert evaluate(site, "toollint.load('shop').tools[0].name") == "track"


def test_a_captured_projects_contract_goes_stale_with_its_data(root, monkeypatch):
    refresh(shutil.copytree(Path(__file__).parents[2] / "examples/almanac-server", root))
    monkeypatch.syspath_prepend(root / "src")
    monkeypatch.delitem(sys.modules, "almanac_server", raising=False)
    assert load("almanac_server").tools
    (root / "src/almanac_server/tables.toml").write_text("")
    with pytest.warns(UserWarning, match="tables.toml"):
        load("almanac_server")
    refresh(root)
    with pytest.raises(ContractStale, match="toollint capture"):
        load("almanac_server")
