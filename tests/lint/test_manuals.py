import re
import runpy
from pathlib import Path

import pytest

from tests.hooks.projects import write
from toollint.builds.pipeline import collect, validate_project
from toollint.core.config import load_settings
from toollint.lint import RULES
from toollint.lint import run as lint
from toollint.lint.rules.reported_at_startup import MANUALS as STARTUP_RULES
from toollint.lint.rules.reported_by_capture import MANUALS as CAPTURE_RULES
from toollint.scanner.inputs import SourceFile
from toollint.sources.python.requirements import read_requirements

BUILD_RULES = ("no_tools", "contract_placement", "breaking_change")
EXAMPLE = re.compile(r"^(Bad|Good):\n\n```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SETTINGS = re.compile(r"^With:\n\n```toml\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("verdict", ["Bad", "Good"])
@pytest.mark.parametrize(
    "name", [name for name in RULES if name not in ("dropped_server", *BUILD_RULES, *CAPTURE_RULES, *STARTUP_RULES)]
)
def test_a_manuals_examples_do_as_it_says(name, verdict, tmp_path):
    language, text = {found[1]: found.group(2, 3) for found in EXAMPLE.finditer(RULES[name].manual)}[verdict]
    path = tmp_path / ("tools/garden.json" if language == "json" else "garden.py")
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    project = '[project]\nname = "garden"\ndependencies = ["mcp<2"]\n' + "".join(SETTINGS.findall(RULES[name].manual))
    (tmp_path / "pyproject.toml").write_text(project, encoding="utf-8")
    files = [] if language == "json" else [SourceFile(path.name, path.name, path.read_bytes)]
    catalog = collect(files, tmp_path, load_settings(tmp_path), read_requirements(tmp_path), for_build=True)
    checks = {finding.check for finding in lint(catalog, load_settings(tmp_path), for_build=True).findings}
    assert (name in checks) == (verdict == "Bad")
    assert catalog.entries or verdict == "Bad"


@pytest.mark.parametrize("verdict", ["Bad", "Good"])
@pytest.mark.parametrize("name", BUILD_RULES)
def test_a_build_rules_examples_do_as_it_says(name, verdict, tmp_path):
    examples = {found[1]: found.group(2, 3) for found in EXAMPLE.finditer(RULES[name].manual)}
    module = "from toollint import tool\n@tool\ndef count_snails(): ..."
    texts = dict([("python", module), ("toml", "".join(SETTINGS.findall(RULES[name].manual))), examples[verdict]])
    backend = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    project = f'{backend}[project]\nname = "garden"\nversion = "1"\n{texts["toml"]}'
    (tmp_path / "pyproject.toml").write_text(project, encoding="utf-8")
    released = '[{"name": "count_snails", "inputSchema": {"type": "object", "additionalProperties": false}}]'
    (tmp_path / "released.json").write_text(released, encoding="utf-8")
    (tmp_path / "garden/agent").mkdir(parents=True)
    (tmp_path / "garden/agent/__init__.py").touch()
    (tmp_path / "garden/tools.json").write_text('["spade"]', encoding="utf-8")
    (tmp_path / "garden/__init__.py").write_text(texts["python"], encoding="utf-8")
    assert (name in {finding.check for finding in validate_project(tmp_path).report.errors}) == (verdict == "Bad")


def test_the_rules_page_holds_the_manuals():
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "rules.md").read_text(encoding="utf-8")
    assert page == runpy.run_path(str(docs / "write_rules.py"))["refreshed"](page), "Run: python docs/write_rules.py"


@pytest.mark.parametrize("verdict", ["Bad", "Good"])
@pytest.mark.parametrize("name", STARTUP_RULES)
def test_a_startup_rules_examples_do_as_it_says(name, verdict, tmp_path):
    code = {found[1]: found[3] for found in EXAMPLE.finditer(RULES[name].manual)}[verdict]
    backend = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    project = f'{backend}[project]\nname = "garden"\nversion = "1"\n{"".join(SETTINGS.findall(RULES[name].manual))}'
    write(
        tmp_path, {"pyproject.toml": project, "garden/__init__.py": code, "garden/traps.py": "", "garden/beds.py": ""}
    )
    assert (name in {finding.check for finding in validate_project(tmp_path).report.findings}) == (verdict == "Bad")
