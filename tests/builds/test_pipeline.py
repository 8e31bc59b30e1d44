import json
from dataclasses import replace

import pytest

from tests.hooks.projects import FIND_ORDER, JSON_TOOL, SHOP, UNDESCRIBED, make_project, write
from toollint.builds import gate, pipeline
from toollint.builds.backends.hatch_files import predicted_shipment
from toollint.builds.pipeline import validate_project
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Severity

UNPROVABLE = "import vendor\nfrom toollint import tool\n\n@tool(description=vendor.text())\ndef ping(): ...\n"


def failed_checks(root):
    return [error.check for error in validate_project(root).report.errors]


def test_json_stands_in_for_a_tool_that_cannot_be_resolved(tmp_path):
    make_project(tmp_path, "hatchling", {**SHOP, "src/shop/net.py": UNPROVABLE})
    assert failed_checks(tmp_path) == ["unresolved"]
    assert validate_project(tmp_path).contract is None
    write(tmp_path, {"tools/ping.json": JSON_TOOL})
    assert json.loads(validate_project(tmp_path).contract)["scan"]["fromJson"] == ["ping"]


def test_json_does_not_stand_in_for_a_tool_that_resolves(tmp_path):
    make_project(tmp_path, "hatchling", {**SHOP, "tools/x.json": JSON_TOOL.replace("ping", "find_order")})
    assert failed_checks(tmp_path) == ["duplicate_names"]


@pytest.fixture
def old_release(tmp_path, monkeypatch):
    """An unpacked sdist, in a future where a new rule refuses everything."""
    make_project(tmp_path, "hatchling", {**SHOP, "tools/ping.json": JSON_TOOL, "PKG-INFO": "Name: shop\nVersion: 1.0"})
    gate.for_sdist(predicted_shipment(tmp_path), print).write_under(tmp_path)
    lint, refusal = pipeline.lint.run, Finding("new_rule", Severity.ERROR, "No.")
    monkeypatch.setattr(
        pipeline.lint, "run", lambda *a, **k: replace(r := lint(*a, **k), findings=[*r.findings, refusal])
    )
    return tmp_path


@pytest.mark.parametrize("change", [{}, {"src/shop/_version.py": "commit = None"}, {"uv.lock": ""}])
def test_an_sdists_contract_is_reused_while_its_tools_are_unchanged(old_release, change):
    recorded = json.loads((old_release / "toollint-sdist.json").read_bytes())["contract"]
    assert validate_project(write(old_release, change)).contract == recorded.encode()


@pytest.mark.parametrize(
    "change",
    [
        {"src/shop/orders.py": FIND_ORDER.replace("int = 5", "int = 6")},
        {"src/shop/bad.py": UNDESCRIBED},
        {"src/shop/net.py": UNPROVABLE.replace("ping", "pong")},
        {"tools/ping.json": JSON_TOOL.replace("second", "minute")},
        {"toollint-sdist.json": "{"},
    ],
)
def test_a_changed_sdist_is_checked_again(old_release, change):
    assert "new_rule" in failed_checks(write(old_release, change))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("pyproject.toml", "[tool.toollint]", "[tool.toollint]\nthreshold = 0.5"),
        ("toollint-sdist.json", "parcel", "packet"),
        ("toollint-sdist.json", "shop/tools.json", "../tools.json"),
    ],
)
def test_edited_settings_or_an_edited_record_end_the_reuse(old_release, name, old, new):
    (old_release / name).write_bytes((old_release / name).read_bytes().replace(old.encode(), new.encode()))
    assert "new_rule" in failed_checks(old_release)


def test_a_record_outside_an_sdist_is_ignored(old_release):
    (old_release / "PKG-INFO").unlink()
    assert "new_rule" in failed_checks(old_release)


SERVER = """
from mcp.server.fastmcp import FastMCP
server = FastMCP("shop")
@server.tool()
def count_orders() -> int:
    '''Count the orders that are waiting to be shipped. Use before planning a delivery round.'''
"""
REWRITE = "server._tool_manager._tools.clear()\n"


def test_no_setting_lets_a_rewritten_server_ship(tmp_path):
    make_project(tmp_path, "hatchling", {**SHOP, "src/shop/server.py": SERVER + REWRITE})
    assert failed_checks(tmp_path) == ["rewritten_tools"]
    with pytest.raises(InputError, match="cannot be lowered"):
        validate_project(tmp_path, {"severity": {"rewritten_tools": "warning"}})


def test_an_sdist_that_passed_with_a_rewritten_server_still_builds(tmp_path, monkeypatch):
    files = {"src/shop/server.py": SERVER + REWRITE, "PKG-INFO": "Name: shop\nVersion: 1.0"}
    make_project(tmp_path, "hatchling", SHOP | files)
    with monkeypatch.context() as older:
        older.setattr("toollint.scanner.scan._rewritten_servers", lambda *_: ())
        gate.for_sdist(predicted_shipment(tmp_path), print).write_under(tmp_path)
    assert failed_checks(write(tmp_path, {"src/shop/_version.py": "commit = None"})) == []
    assert failed_checks(write(tmp_path, {"src/shop/server.py": SERVER + REWRITE * 2})) == ["rewritten_tools"]


CRATES = """
from typing import TypedDict
from fastmcp import FastMCP

class Crate(TypedDict):
    bulbs: int

@FastMCP("store").tool
def list_crates() -> list[Crate]:
    "List the crates of bulbs that are resting in the store. Use before ordering more."
"""


def _admit(root, python):
    lines = [each for each in (root / "pyproject.toml").read_text().split("\n") if "requires-python" not in each]
    lines.insert(lines.index("[project]") + 1, f'requires-python = "{python}"')
    (root / "pyproject.toml").write_text("\n".join(lines))


def test_no_stand_in_settles_a_refused_signature(tmp_path):
    files = {"src/shop/crates.py": CRATES, "tools/crates.json": JSON_TOOL.replace("ping", "list_crates")}
    make_project(tmp_path, "hatchling", {**SHOP, **files})
    _admit(tmp_path, ">=3.11")
    assert failed_checks(tmp_path) == ["refused_signature"]


def test_a_released_sdist_with_a_refused_signature_builds_until_that_code_changes(tmp_path):
    make_project(tmp_path, "hatchling", {**SHOP, "src/shop/crates.py": CRATES, "PKG-INFO": "Name: shop\nVersion: 1.0"})
    _admit(tmp_path, ">=3.12")
    gate.for_sdist(predicted_shipment(tmp_path), print).write_under(tmp_path)
    record = json.loads((tmp_path / "toollint-sdist.json").read_bytes())
    del record["inputs"]["requirements"]
    write(tmp_path, {"toollint-sdist.json": json.dumps(record)})
    _admit(tmp_path, ">=3.11")  # The record is now like one from a release that did not read this.
    assert b"list_crates" in validate_project(write(tmp_path, {"src/shop/_version.py": "commit = None"})).contract
    assert failed_checks(write(tmp_path, {"src/shop/crates.py": f"{CRATES}# Edited."})) == ["refused_signature"]
