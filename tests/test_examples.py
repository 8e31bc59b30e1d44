"""The example projects work, and the README tells the truth about them."""

import asyncio
import importlib
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.marks import needs_3_11
from toollint.builds.pipeline import validate_project
from toollint.output import terminal

REPOSITORY = Path(__file__).parents[1]
EXAMPLES = REPOSITORY / "examples"
README = (REPOSITORY / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("example", "names"),
    [
        ("tide-server", {"list_harbours", "predict_height", "find_safe_hours"}),
        ("almanac-server", {"sowing_month", "row_spacing", "night_temperature"}),
        ("pantry-agent", {"store_groceries", "list_shelf", "plan_shopping"}),
    ],
)
def test_an_example_passes_without_a_warning(example, names):
    verdict = validate_project(EXAMPLES / example)
    assert verdict.report.findings == []
    assert {tool["name"] for tool in json.loads(verdict.contract)["tools"]} == names


@needs_3_11
def test_the_servers_contract_is_what_it_lists(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "tide-server" / "src")
    live = asyncio.run(importlib.import_module("tide_server.server").server.list_tools())
    bundled = json.loads(validate_project(EXAMPLES / "tide-server").contract)["tools"]
    assert {tool["name"]: (tool["description"], tool["inputSchema"]) for tool in bundled} == {
        tool.name: (tool.description, tool.input_schema) for tool in live
    }


def test_the_readme_shows_the_real_report(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES / "tide-server", tmp_path, dirs_exist_ok=True)
    server = tmp_path / "src" / "tide_server" / "server.py"
    server.write_text(re.sub(r"day: Annotated\[.*\]", "day: date", server.read_text()))
    monkeypatch.chdir(tmp_path)
    report = validate_project(tmp_path).report
    assert not report.ok
    assert terminal.render(report).strip() in README


def test_ci_runs_the_readmes_test_command():
    steps = (REPOSITORY / ".ci" / "run").read_text().splitlines()[-3:]
    assert f"\n{' && '.join(steps)}\n" in README
