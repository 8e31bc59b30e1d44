import pytest

from tests.hooks.projects import write
from toollint.core.errors import InputError
from toollint.sources.python.requirements import read_requirements


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project]\ndependencies = ["mcp>=1,<2"]\noptional-dependencies = {x = ["rich"]}'},
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\nmcp = "^1"\nrich = {optional = true}'},
        {"setup.cfg": "[options]\ninstall_requires =\n  mcp>=1,<2  # why\n[options.extras_require]\nx = rich"},
        {"setup.cfg": "[options]\ninstall_requires = file: r.txt", "r.txt": "mcp>=1,<2\nrich"},
        {"setup.py": "NEEDS = ['mcp>=1,<2']\nsetup(install_requires=NEEDS, extras_require={'x': ('rich',)})"},
        {
            "pyproject.toml": '[tool.setuptools.dynamic]\ndependencies = {file = ["r.txt"]}',
            "r.txt": "\ufeff# pinned\r\n\r\n--no-binary x\r\nmcp>=1,<2 \\\r\n  --hash=sha256:00\r\nrich\r\n",
        },
    ],
)
def test_every_way_of_declaring_gives_the_same_requirements(tmp_path, files):
    assert read_requirements(write(tmp_path, files)).declared == ("mcp>=1,<2", "rich")


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0", ">=0.0,<0.1"),
        ("^2.0.0b1", ">=2.0.0b1,<3"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~=1.2", "~=1.2"),
        ("1.2.*", "==1.2.*"),
        (">= 1.2 < 1.5", ">=1.2,<1.5"),
        ("^1 || ^2", ">=2,<3"),
        ("*", ""),
    ],
)
def test_poetry_constraints(tmp_path, constraint, expected):
    write(tmp_path, {"pyproject.toml": f'[tool.poetry.dependencies]\nmcp = "{constraint}"'})
    assert read_requirements(tmp_path).declared == (f"mcp{expected}",)


@pytest.mark.parametrize("name", ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"])
def test_a_lock_gives_the_newest_version_of_each_package(tmp_path, name):
    key = "packages" if name == "pylock.toml" else "package"
    entries = '{name = "Fast_MCP", version = "2.10"}, {name = "fast-mcp", version = "2.9"}, {name = "me"}'
    assert read_requirements(write(tmp_path, {name: f"{key} = [{entries}]"})).locked == {"fast-mcp": "2.10"}


def test_only_members_share_a_workspaces_lock(tmp_path):
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/b"]',
        "uv.lock": 'package = [{name = "mcp", version = "1.9"}]',
    }
    write(tmp_path, files | {f"{folder}/pyproject.toml": "" for folder in ("libs/a", "libs/b", "c")})
    assert [read_requirements(tmp_path / name).locked for name in ("libs/a", "libs/b", "c")] == [{"mcp": "1.9"}, {}, {}]


def test_a_broken_lock_is_named(tmp_path):
    with pytest.raises(InputError, match=r"uv\.lock: not valid TOML.*line 1"):
        read_requirements(write(tmp_path, {"uv.lock": "<<<<<<< HEAD\n"}))


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ('[project.optional-dependencies]\nold = ["MCP[cli]>=1.2,<2"]', "1.9"),
        ('[project]\ndependencies = ["mcp"]\noptional-dependencies.old = ["mcp<2"]', "1.9"),
        ("[project]\ndependencies = [\"mcp<2; os_name=='nt'\", \"mcp>=2; os_name!='nt'\"]", "2.1"),
        ('[tool.poetry.dependencies]\nmcp = "^1.2 || ^3"', "1.9"),
        ('[project]\ndependencies = ["mcp>=3"]', None),
    ],
)
def test_a_locked_version_counts_only_if_the_requirements_admit_it(tmp_path, tables, expected):
    lock = 'package = [{name = "mcp", version = "1.9"}, {name = "mcp", version = "2.1"}]'
    assert read_requirements(write(tmp_path, {"pyproject.toml": tables, "uv.lock": lock})).locked.get("mcp") == expected
