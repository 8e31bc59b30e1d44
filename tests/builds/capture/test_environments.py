import shutil
import sys
import venv
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.builds.capture.test_distributions import project
from tests.builds.capture.wheelhouse import make_wheel, use_only
from tests.hooks.projects import write
from toollint.builds.capture.distributions import local_distributions
from toollint.builds.capture.environments import project_python
from toollint.builds.capture.installer import inspected, python_in
from toollint.core.errors import InputError


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    for name, version in (("mcp", "1.1"), ("mcp", "1.2"), ("coins", "3.0"), ("unwanted", "1.0")):
        make_wheel(tmp_path / "index", name, version)
    use_only(tmp_path / "index", monkeypatch)


@contextmanager
def python_for(root, chosen=None, progress=lambda line: None):
    with local_distributions(root) as local, project_python(root, chosen, local, progress) as python:
        yield python


def chosen_for(*arguments):
    with python_for(*arguments) as python:
        return python


def environment(folder):
    venv.create(folder, symlinks=sys.platform != "win32")
    return python_in(folder)


def test_a_named_python_is_a_path_a_folder_or_a_name_and_stays_in_its_environment(tmp_path, monkeypatch):
    root, python = project(tmp_path / "shop"), environment(tmp_path / "env")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(python.parent))
    for name in (python.relative_to(tmp_path), "env", python.name):
        assert chosen_for(root, Path(name)) == python
    for name in ("shop", "python0", "shop/pyproject.toml"):
        with pytest.raises(InputError, match="no Python 3 runs from there"):
            chosen_for(root, Path(name))


def test_the_project_s_own_environments_in_order(tmp_path, monkeypatch):
    write(tmp_path, {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["shop"]'})
    root = project(tmp_path / "shop", keys='version = "1"\ndependencies = ["mcp>=1"]')
    said = []
    for folder in (tmp_path / ".venv", root / "venv", root / ".venv"):
        assert environment(folder) == chosen_for(root, None, said.append)
    assert "It lacks mcp>=1" in said[-1]
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", "named")
    assert environment(tmp_path / "named") == chosen_for(root)


def test_an_active_environment_must_have_the_dependencies(tmp_path, monkeypatch):
    python = environment(tmp_path / "active")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert chosen_for(project(tmp_path / "plain")) == python
    assert chosen_for(project(tmp_path / "shop", keys='version = "1"\ndependencies = ["coins"]')) != python


@pytest.mark.parametrize("with_uv", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_temporary_environment_has_the_locked_dependencies_and_no_local_one(tmp_path, monkeypatch, with_uv):
    if not with_uv:
        monkeypatch.setattr(shutil, "which", lambda name: None)
    extras = '[project.optional-dependencies]\npay = ["coins"]\nother = ["unwanted"]'
    project(tmp_path / "till", tables=extras, name="till")
    keys = 'version = "1"\ndependencies = ["till[pay]", "unwanted; python_version < \'3\'"]'
    extras = '[project.optional-dependencies]\nall = ["mcp", "unwanted"]\nserver = ["mcp"]'
    root = project(tmp_path / "shop", keys=keys, tables=f'{extras}\n[tool.uv.sources]\ntill = {{path = "../till"}}')
    write(root, {"uv.lock": '[[package]]\nname = "mcp"\nversion = "1.1"'})
    with python_for(root) as python:
        installed = inspected(python).installed
    assert {name: each for name, each in installed.items() if name not in ("pip", "setuptools")} == {
        "mcp": "1.1",
        "coins": "3.0",
    }
    assert not python.parent.exists()


@pytest.mark.parametrize(
    ("key", "message"),
    [('dependencies = ["coins>3"]', r"(?s)--python.* says:\n.*coins"), ('requires-python = "<3"', "found no Python")],
)
def test_what_cannot_be_installed_is_explained(tmp_path, key, message):
    with pytest.raises(InputError, match=message):
        chosen_for(project(tmp_path / "shop", keys=f'version = "1"\n{key}'))
