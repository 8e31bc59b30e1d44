import pytest
from setuptools.discovery import FlatLayoutModuleFinder, FlatLayoutPackageFinder

from toollint.builds.backends import setuptools_files
from toollint.builds.backends.prediction import predicted_shipment
from toollint.builds.backends.setuptools_layout import flat_layout

FILES = (
    "lib/shop/__init__ lib/shop/old/__init__ lib/shop/loose/a lib/solo till/__init__ till/cash/__init__ tests/__init__"
)
PROJECT = '[project]\nname = "shop"\nversion = "1"\n'
SETUP = "from setuptools import *\nsetup(name='shop', {})"


def touch(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("pyproject.toml", PROJECT + '[tool.setuptools.packages.find]\nwhere = ["lib"]\nexclude = ["*.old"]'),
        ("pyproject.toml", PROJECT + '[tool.setuptools]\npackages = ["a", "a.cash"]\npackage-dir = {a = "till"}'),
        (
            "setup.cfg",
            "[options]\npackages = find:\npy_modules = solo\n"
            "package_dir =\n  =lib\n[options.packages.find]\nwhere = lib",
        ),
        ("setup.py", SETUP.format("packages=find_packages(exclude=('tests',))")),
    ],
)
def test_without_setuptools_the_settings_give_the_same_modules(tmp_path, monkeypatch, file, text):
    touch(tmp_path, [f"{name}.py" for name in FILES.split()])
    (tmp_path / file).write_text(text)
    with predicted_shipment(tmp_path) as (shipment, notes):
        exact = sorted(module.path for module in shipment.modules)
    assert exact
    assert not notes
    monkeypatch.setattr(setuptools_files, "is_installed", lambda: False)
    with predicted_shipment(tmp_path) as (shipment, notes):
        assert sorted(module.path for module in shipment.modules) == exact
    assert "setuptools 66.1 or later is not installed" in notes[0]


def test_automatic_discovery_agrees_with_setuptools(tmp_path):
    passed_over = [name for name in FlatLayoutModuleFinder.DEFAULT_EXCLUDE if name.isidentifier()]
    touch(tmp_path, [f"{name}.py" for name in ["a", "tools", "_c", "d-e", *passed_over]])
    assert flat_layout(tmp_path) == sorted(FlatLayoutModuleFinder.find(tmp_path)) == ["a", "tools"]
    passed_over = [name for name in FlatLayoutPackageFinder.DEFAULT_EXCLUDE if name.isidentifier()]
    touch(tmp_path, [f"{name}/x.txt" for name in ["data", "shop", "_c", ".git", "d-e", *passed_over]])
    assert flat_layout(tmp_path) == sorted(FlatLayoutPackageFinder.find(tmp_path)) == ["data", "shop"]
