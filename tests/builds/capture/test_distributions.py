import subprocess
from email.parser import HeaderParser

import pytest

from tests.hooks.projects import FIND_ORDER, tree, write
from toollint.builds.capture.distributions import local_distributions
from toollint.builds.pipeline import validate_project

BACKENDS = {
    "hatchling": "hatchling.build",
    "setuptools": "setuptools.build_meta",
    "flit-core": "flit_core.buildapi",
    "poetry-core": "poetry.core.masonry.api",
    "pdm-backend": "pdm.backend",
    "uv-build": "uv_build",
}
PACKAGE = {"src/shop/__init__.py": '"""A shop."""\n', "src/shop/menu.txt": "tea"}
DYNAMIC = 'dynamic = ["version"]'


def project(root, backend="hatchling", keys='version = "1.0"', tables="", *, name="shop", plugin=None, wrapped=False):
    pyproject = f"""
[build-system]
requires = {[backend, *filter(None, [plugin])]}
build-backend = "{"toollint.backend" if wrapped else BACKENDS[backend]}"
[project]
name = "{name}"
description = "Sells tea."
{keys}
{tables}
"""
    return write(
        root, {"pyproject.toml": pyproject, **{path.replace("shop", name): text for path, text in PACKAGE.items()}}
    )


def described(root):
    before = tree(root)
    with local_distributions(root) as found:
        assert all(file.is_file() for each in found for file in each.files.values())
    assert tree(root) == before
    return found


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def tagged(root, tag):
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"], ["tag", tag]):
        git(root, *command)
    return root


def names_in(module):
    exec(module, namespace := {})
    return namespace


@pytest.mark.parametrize(("backend", "wrapped"), [*((each, False) for each in BACKENDS), ("flit-core", True)])
def test_every_backend_gives_metadata_scripts_and_data(tmp_path, backend, wrapped):
    keys = 'version = "1.0"\nrequires-python = ">=3.10"\ndependencies = ["mcp>=1"]\nscripts = {shop = "shop:main"}'
    tables = '[project.entry-points."shop.plugins"]\ntea = "shop:tea"\n[tool.setuptools.package-data]\nshop = ["*.txt"]'
    [shop] = described(project(tmp_path, backend, keys, tables, wrapped=wrapped))
    assert (shop.name, shop.version, shop.is_version_exact) == ("shop", "1.0", True)
    assert shop.files == {path.removeprefix("src/"): tmp_path / path for path in PACKAGE}
    assert shop.entry_points == {"console_scripts": {"shop": "shop:main"}, "shop.plugins": {"tea": "shop:tea"}}
    fields = HeaderParser().parsestr(shop.metadata)
    assert [fields[key] for key in ("Summary", "Requires-Python", "Requires-Dist")] == [
        "Sells tea.",
        ">=3.10",
        "mcp>=1",
    ]


def test_poetry_s_own_table(tmp_path):
    project(tmp_path / "till", name="till")
    pyproject = """
[build-system]
build-backend = "poetry.core.masonry.api"
[tool.poetry]
name = "shop"
version = "2.1"
scripts = {shop = "shop:main", old = {callable = "shop:old"}}
extras = {fast = ["uvloop"]}
[tool.poetry.dependencies]
python = "^3.10"
mcp = {version = "^1.2", extras = ["cli"], python = ">=3.11"}
uvloop = {version = "*", optional = true}
till = {path = "../till", develop = true}
"""
    shop, till = described(write(tmp_path / "shop", {"pyproject.toml": pyproject, **PACKAGE}))
    assert (shop.version, till.name) == ("2.1", "till")
    assert shop.entry_points == {"console_scripts": {"shop": "shop:main", "old": "shop:old"}}
    assert HeaderParser().parsestr(shop.metadata).get_all("Requires-Dist") == [
        'mcp[cli]<2,>=1.2; python_version >= "3.11"',
        "till",
        'uvloop; extra == "fast"',
    ]


@pytest.mark.parametrize("start", ["", "import a_plugin_that_is_absent\n"])
def test_setup_py_and_setup_cfg(tmp_path, start):
    config = "[metadata]\nname = shop\nversion = 3.0\n[options.entry_points]\nconsole_scripts =\n  shop = shop:main\n"
    script = f"{start}import setuptools\nsetuptools.setup(install_requires=['mcp'])"
    [shop] = described(write(tmp_path, {"setup.py": script, "setup.cfg": config, **PACKAGE}))
    assert (shop.name, shop.version, shop.entry_points) == ("shop", "3.0", {"console_scripts": {"shop": "shop:main"}})
    assert "Requires-Dist: mcp\n" in shop.metadata


def test_path_and_workspace_dependencies_are_followed_once_each(tmp_path):
    workspace = '[tool.uv.workspace]\nmembers = ["all/*"]\n[tool.uv.sources]\nTill = {workspace = true}'
    write(tmp_path, {"pyproject.toml": workspace})
    project(tmp_path / "all/unused", name="unused")
    needs = 'version = "1"\ndependencies = [{}]'.format
    project(tmp_path / "all/shop", keys=needs('"till>=1", "httpx"'))
    project(
        tmp_path / "all/till",
        "uv-build",
        needs('"coins"'),
        '[tool.uv.sources]\ncoins = {path = "../../my coins"}',
        name="till",
    )
    project(tmp_path / "my coins", keys=needs('"mint @ {root:parent:uri}/mint"'), name="coins")
    project(tmp_path / "mint", "pdm-backend", needs('"shop @ file:///${PROJECT_ROOT}/../all/shop"'), name="mint")
    assert [each.name for each in described(tmp_path / "all/shop")] == ["shop", "till", "coins", "mint"]


HATCH_VCS = '[tool.hatch.version]\nsource = "vcs"\n[tool.hatch.build.hooks.vcs]\nversion-file = "src/shop/_version.py"'
SCM_NAMES = ("__version__", "version")


@pytest.mark.parametrize(
    ("backend", "tables", "names"),
    [
        ("hatchling", HATCH_VCS, SCM_NAMES),
        ("setuptools", '[tool.setuptools_scm]\nversion_file = "src/shop/_version.py"', SCM_NAMES),
        (
            "hatchling",
            '[tool.hatch.version]\nsource = "other"\n[tool.hatch.build.hooks.version]\npath = "src/shop/_version.py"',
            ("__version__", "VERSION"),
        ),
        (
            "pdm-backend",
            '[tool.pdm.version]\nsource = "scm"\nwrite_to = "shop/_version.py"\nwrite_template = "V = \'{}\'"',
            ("V",),
        ),
        ("setuptools", '[tool.versioningit.write]\nfile = "src/shop/_version.py"', ("__version__",)),
    ],
)
def test_a_clean_clone_gets_its_version_module(tmp_path, backend, tables, names):
    [shop] = described(tagged(project(tmp_path, backend, DYNAMIC, tables), "v1.4.0"))
    assert (shop.version, shop.is_version_exact) == ("1.4.0", False)
    assert "Version: 1.4.0\n" in shop.metadata
    module = names_in(shop.generated["shop/_version.py"])
    assert {module[name] for name in names} == {"1.4.0"}


def test_where_an_absent_plugin_s_version_is_taken_from(tmp_path, monkeypatch):
    def version():
        [shop] = described(tmp_path)
        return shop.version.partition("+")[0], shop.is_version_exact

    project(tmp_path, keys=DYNAMIC, tables=HATCH_VCS, plugin="hatch-vcs")
    assert version() == ("0.0.1.dev0", False)
    git(tagged(tmp_path, "shop-v1.4"), "commit", "--allow-empty", "-m", "Go on")
    assert version() == ("1.5.dev1", False)
    write(tmp_path, {"src/shop/_version.py": "version: str\n__version__ = version = '1.6'\n"})
    assert version() == ("1.6", False)
    monkeypatch.setenv("SETUPTOOLS_SCM_PRETEND_VERSION", "1.7")
    assert version() == ("1.7", True)
    monkeypatch.delenv("SETUPTOOLS_SCM_PRETEND_VERSION")
    write(tmp_path, {"PKG-INFO": "Metadata-Version: 2.4\nName: shop\nVersion: 1.8\n"})
    assert version() == ("1.8", True)


@pytest.mark.parametrize(("rest", "generated"), [("", {"shop/about.py": '__version__ = "1.0"\n'}), ("LIMIT = 5\n", {})])
def test_a_module_that_holds_more_than_its_version_is_not_generated(tmp_path, rest, generated):
    project(tmp_path, tables='[tool.hatch.build.hooks.version]\npath = "src/shop/about.py"\npattern = true')
    [shop] = described(write(tmp_path, {"src/shop/about.py": f'__version__ = "0"\n{rest}'}))
    assert shop.generated == generated


def test_files_that_setuptools_scm_would_add_are_listed(tmp_path):
    project(tmp_path, "setuptools", DYNAMIC, "[tool.setuptools_scm]", plugin="setuptools_scm>=8")
    [shop] = described(write(tagged(tmp_path, "1.0"), {"src/shop/untracked.txt": ""}))
    assert sorted(shop.files) == ["shop/__init__.py", "shop/menu.txt"]


HOOK = """
from hatchling.metadata.plugin.interface import MetadataHookInterface

class Hook(MetadataHookInterface):
    def update(self, metadata):
        metadata["dependencies"] = ["mcp==" + metadata["version"]]
"""


@pytest.mark.parametrize(
    "hook",
    [
        'requirements_txt]\nfiles = ["needs.txt"]',
        'uv-dynamic-versioning]\ndependencies = ["mcp=={{ version }}"]',
        "custom]",
    ],
)
def test_a_clean_hatch_vcs_clone_with_dynamic_dependencies(tmp_path, hook):
    tables = f"{HATCH_VCS}\n[tool.hatch.build.hooks.toollint]\n[tool.hatch.metadata.hooks.{hook}"
    project(tmp_path, keys='dynamic = ["version", "dependencies"]', tables=tables, plugin="hatch-vcs")
    orders = f"from shop._version import __version__\n{FIND_ORDER}"
    write(tmp_path, {"needs.txt": "mcp==1.4 # Pinned.\n", "hatch_build.py": HOOK, "src/shop/orders.py": orders})
    [shop] = described(tagged(tmp_path, "v1.4"))
    assert "Requires-Dist: mcp==1.4\n" in shop.metadata
    report = validate_project(tmp_path).report
    assert (report.ok, [entry.spec.name for entry in report.entries]) == (True, ["find_order"])
