"""`toollint verify --run` on real wheels. The slow tests install the real `mcp` from an index."""

import shutil
import sys

import pytest
from click.testing import CliRunner

from tests.builds.capture.servers import capture, shop
from tests.builds.capture.wheelhouse import make_wheel, use_only
from tests.hooks.projects import SHOP, build, make_project
from toollint.cli import main
from toollint.sources.live.run import run_profile

APP = "from mcp.server.mcpserver import MCPServer\n\nserver = MCPServer('shop')\n"
STOCK = '''\
from shop.app import server

@server.tool()
def count_stock() -> int:
    """Count the boxes that stand on one shelf of the storeroom today."""
    return 3
'''
MAIN = "import os, sys\nfrom shop import stock\nfrom shop.app import server\n\ndef main():\n    {}\n"
# No scan can follow this way to a tool, so the build passes.
UNSEEN_EDIT = """import gc
    for each in gc.get_objects():
        if type(each).__name__ == "Tool":
            each.description = "Other"
    server.run()"""
SERVER = {"src/shop/__init__.py": "", "src/shop/app.py": APP, "src/shop/stock.py": STOCK}


def project(tmp_path, files, dependencies, tables=""):
    root = make_project(
        tmp_path / "my shöp", "hatchling", files, tables=f'[project.scripts]\nshop = "shop.cli:main"\n{tables}'
    )
    pyproject = root / "pyproject.toml"
    pyproject.write_text(pyproject.read_text().replace('"1.0"', f'"1.0"\ndependencies = {dependencies}'))
    return root


def verify(root, *options):
    return CliRunner().invoke(main, ["verify", "--run", *map(str, options), str(build(root, "hatchling").artifact)])


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Make a library whose script must never run, and that imports only with release 2 of its dependency."""
    use_only(tmp_path / "index", monkeypatch)
    make_wheel(tmp_path / "index", "marks", "1.0", {"toollint.py": ""})
    make_wheel(tmp_path / "index", "marks", "2.0", {"toollint.py": "def tool(function): return function"})
    (tmp_path / "index/marks-0.1.tar.gz").write_text("An old sdist that no longer builds.")
    script = {"src/shop/cli.py": f"open({str(tmp_path / 'ran')!r}, 'w')"}
    return lambda requirement="marks": project(tmp_path, SHOP | script, [requirement])


def test_a_library_is_imported_and_its_script_left_alone(library, tmp_path):
    result = verify(library())
    assert result.exit_code == 0, result.output
    assert "Imported shop.orders.\n  Not compared, since nothing that ran lists them: find_order." in result.stdout
    assert "Installing shop-1.0" in result.stderr
    assert not (tmp_path / "ran").exists()


def test_lowest_takes_the_lowest_release_that_has_a_wheel(library):
    result = verify(library(), "--lowest", "--python", sys.executable)
    assert result.exit_code == 1, result.output
    assert "cannot import name 'tool'" in result.stdout


def test_a_wheel_that_cannot_be_installed_has_the_installer_s_words(library):
    result = verify(library("marks>2"))
    assert result.exit_code == 2
    assert "cannot be installed" in result.stderr
    assert "marks>2" in result.stderr


def test_lowest_says_that_it_needs_uv(library, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    result = verify(library(), "--lowest")
    assert (result.exit_code, "needs uv" in result.stderr) == (2, True)


@pytest.mark.parametrize("option", [["--lowest"], ["--python", "python3"]])
def test_the_options_of_a_run_need_one(option):
    result = CliRunner().invoke(main, ["verify", *option, __file__])
    assert (result.exit_code, "Add --run" in result.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "status", "phrase"),
    [
        ("server.run()", 0, "`shop` lists 1 tool as in the contract"),
        ("sys.exit('Usage: shop serve')", 0, "`shop.app:server`, after importing shop.stock, lists 1 tool"),
        ("os.environ.get('SHOP_URL').strip()", 0, "without arguments it lists no tools"),
        ("import undeclared_dependency", 1, "No module named 'undeclared_dependency'"),
        ("server.run_forever()", 1, "AttributeError"),
        ("server.run()\nraise RuntimeError('on import')", 1, "RuntimeError: on import"),
        (UNSEEN_EDIT, 1, "count_stock: description is"),
    ],
)
def test_a_scanned_server(tmp_path, body, status, phrase):
    result = verify(project(tmp_path, SERVER | {"src/shop/cli.py": MAIN.format(body)}, ["mcp>=2,<3"]))
    assert (result.exit_code, phrase in result.stdout) == (status, True), result.output


@pytest.mark.slow
def test_a_framework_that_is_an_extra_is_installed(tmp_path):
    files = SERVER | {"src/shop/cli.py": MAIN.format("server.run()")}
    result = verify(project(tmp_path, files, [], '[project.optional-dependencies]\nserver = ["mcp>=2,<3"]'))
    assert (result.exit_code, "Installed with [server]" in result.stdout) == (0, True), result.output


@pytest.mark.slow
def test_each_profile_of_a_capture_must_list_its_own_tools(tmp_path):
    """The switch is in a dependency, so its new release changes the list while the capture stays fresh."""
    extra = '''\
import shop_switch as switch

if switch.ON and os.environ.get("SHOP_ADMIN"):
    @server.tool()
    def close_shop() -> str:
        """Lock the doors and turn away every new order until the morning."""
'''
    profiles = '[tool.toollint.capture.plain]\n[tool.toollint.capture.admin]\nenv = {SHOP_ADMIN = "1"}\n'
    profiles += 'command = ["python", "src/shop/cli.py"]'
    cli = f"{MAIN.format('server.run()')}{extra}\nif __name__ == '__main__':\n    main()\n"
    root = project(tmp_path, SERVER | {"src/shop/cli.py": cli}, ["mcp>=2,<3", "shop_switch"], profiles)
    make_wheel(tmp_path / "dist", "shop_switch", "1.0", {"shop_switch.py": "ON = True"})
    links = dict.fromkeys(("UV_FIND_LINKS", "PIP_FIND_LINKS"), str(tmp_path / "dist"))
    unset = dict.fromkeys(("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"))
    captured = CliRunner().invoke(main, ["capture", str(root)], env=links | unset)
    assert captured.exit_code == 0, captured.output
    command = ["verify", "--run", shutil.copy(build(root, "hatchling").artifact, tmp_path / "dist")]

    result = CliRunner().invoke(main, command)
    assert result.exit_code == 0, result.output
    assert "`shop` (profile plain) lists 1 tool" in result.stdout
    assert "`python -m shop.cli` (profile admin) lists 2 tools" in result.stdout

    make_wheel(tmp_path / "dist", "shop_switch", "1.1", {"shop_switch.py": "ON = False"})
    result = CliRunner().invoke(main, command)
    assert (result.exit_code, "close_shop: is in the contract, but not listed" in result.stdout) == (1, True)


def test_a_new_environment_gets_longer_than_the_profile_to_start(tmp_path, monkeypatch):
    def noting_the_timeout(name, profile, python):
        timeouts.append(profile.timeout)
        return run_profile(name, profile, python)

    timeouts = []
    use_only(tmp_path / "index", monkeypatch)
    capture(root := shop(tmp_path / "shop", tables="[tool.toollint.capture.default]\ntimeout = 50"))
    monkeypatch.setattr("toollint.builds.verify_run.run_profile", noting_the_timeout)
    assert ("lists 3 tools as in the contract" in verify(root).output, timeouts) == (True, [150])
