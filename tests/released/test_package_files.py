"""The sdist, baseline and wheel that release 0.2.0 wrote, kept unpacked in `packages/`, still open whole."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

import toollint
from tests.hooks.projects import build, write
from toollint.builds import pipeline
from toollint.cli import main
from toollint.core.findings import Finding, Severity

PACKAGES = Path(__file__).parent / "packages"
CONTRACT = (PACKAGES / "wheel/garden/tools.json").read_bytes()


@pytest.fixture
def sdist(tmp_path):
    return shutil.copytree(PACKAGES / "sdist", tmp_path / "garden")


@pytest.fixture
def wheel(tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "garden", "zip", PACKAGES / "wheel"))
    return archive.rename(tmp_path / "garden-1-py2.py3-none-any.whl")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_contract_loads_whole_and_validates_a_call(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shutil.copytree(PACKAGES / "wheel", tmp_path / "site"))
    contract, stored = toollint.load("garden"), json.loads(CONTRACT)
    assert [(each.name, each.description, each.input_schema) for each in contract.tools] == [
        (each["name"], each["description"], each["inputSchema"]) for each in stored["tools"]
    ]
    assert contract.digest in CONTRACT.decode()
    with pytest.raises(toollint.InvalidArguments, match="weeks"):
        contract.validate("days_until_harvest", {"sown": "2026-04-01", "weeks": "many"})


def test_the_wheel_verifies(wheel):
    done = run("verify", wheel)
    assert done.exit_code == 0, done.output


def test_the_same_code_breaks_nothing_in_the_old_contract(wheel, sdist):
    (sdist / "toollint-sdist.json").unlink()
    done = run("diff", wheel, sdist)
    assert done.exit_code == 0, done.output


def test_the_baseline_accepts_what_it_did_and_no_more(sdist):
    (sdist / "toollint-sdist.json").unlink()
    report = pipeline.validate_project(sdist).report
    assert report.findings == []
    module = sdist / "src/garden/__init__.py"
    module.write_bytes(module.read_bytes().replace(b"crop: str", b"crop: str, rows: int"))
    assert [each.parameter for each in pipeline.validate_project(sdist).report.errors] == ["rows"]


def test_the_sdist_builds_from_its_record(sdist):
    assert build(sdist, "hatchling").files["garden/tools.json"] == CONTRACT


@pytest.mark.parametrize(("module", "passes"), [("VERSION = '1'", True), ("VERSION = '2'", False)])
def test_no_later_rule_refuses_the_sdist_for_a_regenerated_version_module(sdist, monkeypatch, module, passes):
    lint, refusal = pipeline.lint.run, Finding("new_rule", Severity.ERROR, "No.")
    monkeypatch.setattr(pipeline.lint, "run", lambda *a, **k: replace(lint(*a, **k), findings=[refusal]))
    hook = '[build.hooks.toollint]\n[build.hooks.version]\npath = "src/garden/_version.py"'
    write(sdist, {"hatch.toml": hook, "src/garden/_version.py": module})
    assert pipeline.validate_project(sdist).report.ok is passes
