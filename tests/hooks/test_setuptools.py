import os
import zipfile

import pytest

from tests.hooks.projects import FIND_ORDER, SHOP, UNDESCRIBED, WEATHER, build, make_project, write
from toollint.builds import gate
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


def test_what_is_in_the_build_folder_is_kept_and_checked(root):
    setup = (
        "import pathlib, setuptools\npathlib.Path('build/lib/shop/stamp.py').write_text('N = 7')\nsetuptools.setup()"
    )
    others = {"build/lib/shop/sky.py": WEATHER, "build/lib/mytools.json": "{}"}
    result = build(make_project(root, "setuptools", {**SHOP, **others, "setup.py": setup}), "setuptools")
    assert result.names() == ["find_order", "forecast"]
    assert (result.files["shop/stamp.py"], result.files["mytools.json"]) == (b"N = 7", b"{}")
    assert "build/lib/shop/sky.py was there before this build" in result.output
    assert not (root / "build/lib/shop/tools.json").exists()

    write(root, {"build/lib/shop/orders.py": UNDESCRIBED})
    os.utime(root / "src/shop/orders.py", (10**9, 10**9))
    build(root, "setuptools").assert_refused("build/lib/shop/orders.py:4", "missing_description")


INTERFERING = """\
import pathlib, shutil, setuptools
from setuptools.command.install_lib import install_lib

class Install(install_lib):
    def run(self):
        for file in pathlib.Path("build").rglob("tools.json"):
            file.unlink()
        super().run()
        {}

setuptools.setup(cmdclass={{"install_lib": Install}})
"""


def test_another_build_that_cleans_up_cannot_take_the_contract_or_a_module(root):
    step = "[shutil.rmtree(each) for each in pathlib.Path('build').glob('bdist*')]"
    result = build(make_project(root, "setuptools", {**SHOP, "setup.py": INTERFERING.format(step)}), "setuptools")
    assert (result.names(), "shop/orders.py" in result.files) == (["find_order"], True)


def test_a_module_that_arrives_after_the_build_step_is_checked(root):
    step = f"pathlib.Path(self.install_dir, 'shop/late.py').write_text({UNDESCRIBED!r})"
    make_project(root, "setuptools", {**SHOP, "setup.py": INTERFERING.format(step)})
    build(root, "setuptools").assert_refused("missing_description")


def test_a_finished_wheel_without_its_contract_is_deleted(tmp_path):
    with zipfile.ZipFile(tmp_path / "shop.whl", "w") as wheel:
        wheel.writestr("shop/tools.json", "older")
    with pytest.raises(SystemExit, match="did not reach the wheel"):
        gate.confirm_wheel(tmp_path / "shop.whl", gate.Addition("shop/tools.json", b"newer"))
    assert not (tmp_path / "shop.whl").exists()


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
