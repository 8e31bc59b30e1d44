import os
from pathlib import Path

import pytest

from toollint.core.errors import InputError
from toollint.sources.python.layout import select_path, select_project


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*files):
        for item in files:
            name, text = item if isinstance(item, tuple) else (item, "")
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text, encoding="utf-8")

    return write


def paths(files):
    return [file.path for file in files]


def test_what_a_flat_project_leaves_out(write):
    kept = ["garden/__init__.py", "garden/build/a.py", "garden/env/__init__.py", "garden/test/__init__.py"]
    kept += ["garden/test_plans.py", "server.py", "tools/weather.py"]
    write(*kept, "pyproject.toml", "setup.py", "conftest.py", "test_server.py", "docs/conf.py", "examples/a.py")
    write(
        "tests/a.py", "test/__init__.py", "garden/tests/__init__.py", "garden/.#a.py", ".hidden/a.py", "build/lib/a.py"
    )
    write(
        "env/a.py", "py311/pyvenv.cfg", "py311/lib/a.py", "node_modules/a.py", ("garden/test_a.py", "import pytest\n")
    )
    write(("garden/b_test.py", "x = 1\n\n\ndef test_b(): ...\n"))
    assert paths(select_project(Path()).files) == kept


def test_src_is_all_of_a_project_that_has_it(write):
    write("app/src/build/__init__.py", "app/src/acme/garden/a.py", "app/other/__init__.py")
    files = select_project(Path("app")).files
    assert [(file.path, file.shown) for file in files] == [
        ("acme/garden/a.py", "app/src/acme/garden/a.py"),
        ("build/__init__.py", "app/src/build/__init__.py"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "imported"),
    [
        ("src/a.py", "from src.b import x\n", "src/a.py"),
        ("src/a.py", "from srcery import x\n", "a.py"),
        ("src/__init__.py", "from .b import x\n", "src/__init__.py"),
        ("src/__init__.py", "", "__init__.py"),
        ("acme/garden/__init__.py", "from acme.garden import x\n", "acme/garden/__init__.py"),
        ("acme/garden/__init__.py", "from . import x\n", "acme/garden/__init__.py"),
        ("backend/garden/__init__.py", "from garden.b import x\n", "garden/__init__.py"),
        ("packages/my-app/src/garden/a.py", "", "garden/a.py"),
        ("src/src/__init__.py", "from src.b import x\n", "src/__init__.py"),
        ("garden/garden/__init__.py", "from garden.b import x\n", "garden/__init__.py"),
    ],
)
def test_the_import_root_follows_the_code(write, name, text, imported):
    write("pyproject.toml", (name, text))
    assert paths(select_project(Path()).files) == paths(select_path(Path(name)).chosen) == [imported]


def test_files_with_one_import_name_are_all_kept(write):
    write("one-app/server.py", "other-app/server.py", "server.py")
    assert len(set(paths(select_path(Path()).files))) == 3


def test_a_script_reaches_its_neighbours_and_no_further(write):
    write("a.py", "b.py", "package/__init__.py", "downloads/c.py")
    selection = select_path(Path("a.py"))
    assert (paths(selection.chosen), paths(selection.files)) == (["a.py"], ["a.py", "b.py", "package/__init__.py"])


def test_a_path_that_is_named_is_read_even_among_tests(write):
    write("pyproject.toml", "src/garden/__init__.py", "src/garden/tests/test_a.py")
    assert paths(select_path(Path("src/garden/tests/test_a.py")).chosen) == ["garden/tests/test_a.py"]


def test_links_are_followed_once(write):
    write("src/garden/__init__.py", "shared/texts.py", "outside.py")
    links = {"loop": "..", "above": "../..", "itself": "itself", "shared": "../../shared", "twice": "../../shared"}
    for name, target in links.items():
        Path("src/garden", name).symlink_to(target)
    Path("src/alias").symlink_to("garden")
    assert paths(select_project(Path()).files) == ["garden/__init__.py", "garden/shared/texts.py"]


@pytest.mark.skipif(os.name != "posix" or os.getuid() == 0, reason="needs permissions that bind")
def test_a_locked_folder_is_an_error_only_where_it_was_asked_for(write):
    write("pyproject.toml", "garden/__init__.py")
    Path("database").mkdir(mode=0)
    with pytest.raises(InputError, match="database: cannot be listed"):
        select_project(Path())
    assert paths(select_path(Path("garden")).chosen) == ["garden/__init__.py"]
