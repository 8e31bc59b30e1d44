import pytest

from tests.hooks.projects import FIND_ORDER, SHOP, UNDESCRIBED, WEATHER, build, make_project, tree
from toollint.builds.pipeline import validate_project

WHEEL = "[tool.hatch.build.targets.wheel]\n"
GENERATOR = f"""\
from pathlib import Path
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

class Generate(BuildHookInterface):
    def initialize(self, version, build_data):
        Path(self.root, "src/shop/generated.py").write_text({WEATHER!r})
        build_data["artifacts"].append("src/shop/generated.py")
"""
GENERATING = {"src/shop/__init__.py": "", "hatch_build.py": GENERATOR, ".gitignore": "generated.py"}


@pytest.mark.parametrize("order", ["earlier", "later"])
def test_modules_from_another_hook_are_scanned(root, order):
    table = "[tool.hatch.build.hooks.custom]\n"
    pyproject = make_project(root, "hatchling", GENERATING) / "pyproject.toml"
    pyproject.write_text(table + pyproject.read_text() if order == "earlier" else pyproject.read_text() + table)
    assert build(root, "hatchling").names() == ["forecast"]


def test_an_sdist_leaves_the_verdict_to_a_wheel_that_generates_its_tools(root, tmp_path):
    make_project(root, "hatchling", GENERATING, tables="[tool.hatch.build.targets.wheel.hooks.custom]")
    assert any("the hatch hook 'custom'" in note for note in validate_project(root).notes)
    unpacked = build(root, "hatchling", "sdist").unpacked(tmp_path / "unpacked")
    assert build(unpacked, "hatchling").names() == ["forecast"]


def test_git_ignored_modules_are_left_out_and_forced_ones_taken(root):
    files = {**SHOP, ".gitignore": "scratch.py", "src/shop/scratch.py": UNDESCRIBED, "extra/sky.py": WEATHER}
    make_project(root, "hatchling", files, tables=WHEEL + 'force-include = {"extra/sky.py" = "shop/sky.py"}')
    result = build(root, "hatchling")
    assert result.names() == ["find_order", "forecast"]
    assert validate_project(root).contract == result.files["shop/tools.json"]


def test_a_prefix_for_every_file_is_applied_once(root):
    tables = WHEEL + 'only-include = ["__init__.py"]\nsources = {"" = "shop"}'
    make_project(root, "hatchling", {"__init__.py": FIND_ORDER}, tables=tables)
    assert build(root, "hatchling").names() == ["find_order"]


def test_a_forced_old_contract_gives_way_even_with_temporary_files_in_the_project(root):
    files = {**SHOP, "old.json": "{}", "src/shop/tools.json": "{}", "tmp/keep": ""}
    make_project(root, "hatchling", files, tables=WHEEL + 'force-include = {"old.json" = "shop/tools.json"}')
    before = tree(root)
    assert build(root, "hatchling", TMPDIR=str(root / "tmp")).names() == ["find_order"]
    assert tree(root) == before


def test_settings_in_the_hooks_table_are_refused(root):
    pyproject = make_project(root, "hatchling") / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace("[tool.toollint]", "threshold = 0.9"))
    build(root, "hatchling").assert_refused("threshold", "[tool.toollint]")
    with pytest.raises(ValueError, match="threshold"):
        validate_project(root)


def test_validate_needs_no_plugin_that_only_the_build_installs(root):
    tables = '[tool.hatch.version]\nsource = "absent"\n[tool.hatch.metadata.hooks.absent]'
    pyproject = make_project(root, "hatchling", tables=tables) / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace('version = "1.0"', 'dynamic = ["version"]'))
    assert [entry.spec.name for entry in validate_project(root).report.entries] == ["find_order"]
