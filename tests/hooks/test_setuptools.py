import os

import pytest

from tests.hooks.projects import FIND_ORDER, SHOP, UNDESCRIBED, WEATHER, build, make_project, write
from toollint.builds.pipeline import validate_project
from toollint.core.errors import InputError

STEPS = f"""\
from pathlib import Path
from setuptools.command.build import build
from setuptools.command.build_py import build_py

def generate(command):
    Path(command.build_lib, "shop/sky.py").write_text({WEATHER!r})

class Build(build):
    def run(self):
        super().run()
        generate(self)

class BuildPy(build_py):
    def run(self):
        super().run()
        generate(self)
"""


@pytest.mark.parametrize(
    ("files", "tables"),
    [
        ({"src/shop/steps.py": STEPS}, '[tool.setuptools.cmdclass]\nbuild_py = "shop.steps.BuildPy"'),
        (
            {
                "src/shop/steps.py": STEPS,
                "setup.cfg": "[options]\npackage_dir =\n  =src\ncmdclass =\n  build = shop.steps.Build",
            },
            "",
        ),
        ({"setup.py": STEPS + "import setuptools\nsetuptools.setup(cmdclass={'build': Build})"}, ""),
    ],
    ids=["pyproject.toml", "setup.cfg", "setup.py"],
)
def test_the_projects_own_commands_run_and_what_they_make_is_scanned(root, files, tables):
    make_project(root, "setuptools", {**SHOP, **files}, tables=tables)
    predicted = validate_project(root).contract
    assert not (root / "build").exists()
    result = build(root, "setuptools")
    assert result.names() == ["find_order", "forecast"]
    assert result.files["shop/tools.json"] == predicted


def test_leftovers_in_the_build_folder_do_not_ship(root):
    leftovers = {"build/lib/shop/deleted.py": UNDESCRIBED, "build/lib/shop/orders.py": WEATHER}
    make_project(root, "setuptools", {**SHOP, **leftovers, "build/lib/old/tools.json": "{}"})
    os.utime(root / "src/shop/orders.py", (10**9, 10**9))
    result = build(root, "setuptools")
    assert result.names() == ["find_order"]
    assert result.files["shop/orders.py"] == FIND_ORDER.encode()
    assert not {"shop/deleted.py", "old/tools.json"} & result.files.keys()


def test_nothing_is_deleted_from_a_build_folder_among_the_sources(root):
    make_project(root, "setuptools", {**SHOP, "setup.cfg": "[build]\nbuild_base = .", "lib/shop/sky.py": WEATHER})
    assert build(root, "setuptools").names() == ["find_order", "forecast"]
    assert (root / "lib/shop/sky.py").exists()


def test_modules_that_arrive_as_data_are_scanned(root):
    files = {"shop/__init__.py": FIND_ORDER, "shop/plugins/sky.py": WEATHER, "MANIFEST.in": "graft shop"}
    make_project(root, "setuptools", files, tables='[tool.setuptools]\npackages = ["shop"]')
    predicted = validate_project(root).contract
    result = build(root, "setuptools")
    assert result.names() == ["find_order", "forecast"]
    assert result.files["shop/tools.json"] == predicted


def test_a_project_that_opts_out_is_left_alone(root):
    pyproject = make_project(root, "setuptools") / "pyproject.toml"
    assert build(root, "setuptools").names() == ["find_order"]
    pyproject.write_text(pyproject.read_text().replace("[tool.toollint]", ""))
    write(root, {"src/shop/bad.py": UNDESCRIBED})
    report_imports = "import atexit, sys; atexit.register(lambda: print([m for m in sys.modules if 'toollint' in m]))"
    result = build(root, "setuptools", before=report_imports)
    assert "shop/tools.json" not in result.files
    assert "['setuptools_toollint']" in result.output


def test_validate_says_when_it_cannot_run_setup_py(root):
    make_project(root, "setuptools", {**SHOP, "setup.py": "import some_compiler"})
    verdict = validate_project(root)
    assert [entry.spec.name for entry in verdict.report.entries] == ["find_order"]
    assert any("some_compiler" in note for note in verdict.notes)

    write(root, {"setup.py": "raise RuntimeError('no licence file')"})
    with pytest.raises(InputError, match="no licence file"):
        validate_project(root)
