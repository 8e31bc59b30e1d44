"""Every kind of SOURCE, through `export`, `check` and `validate`."""

import json
import sys
import zipfile
from pathlib import Path

import pytest

PROJECT = '[project]\nname = "garden"\nversion = "1"\n'
HATCH = (
    '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n[tool.hatch.build.hooks.toollint]\n'
)
METADATA = "Metadata-Version: 2.1\nName: garden-tools\nVersion: 1\n"
UNRESOLVED = 'import os\nfrom toollint import tool\n@tool(description=os.environ["HELP"])\ndef mow(): ...\n'


def package(folder, name="garden"):
    """A package that must not be imported, one of whose tools takes its text from another module."""
    sow = f"from toollint import tool\nfrom {name}.texts import SOW\n@tool(description=SOW)\ndef sow(): ...\n"
    return {
        f"{folder}/__init__.py": "raise SystemExit('imported')\n",
        f"{folder}/texts.py": 'SOW = "Sow seeds."\n',
        f"{folder}/beds/__init__.py": "",
        f"{folder}/beds/sowing.py": sow,
        f"{folder}/weeding.py": 'from toollint import tool\n@tool(description="Pull up weeds.")\ndef weed(): ...\n',
    }


def wheel(files):
    with zipfile.ZipFile("garden-1-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {"garden_tools-1.dist-info/METADATA": METADATA, **files}.items():
            archive.writestr(name, text)
    return archive.filename


@pytest.fixture
def install(shell, monkeypatch):
    def install(files):
        record = "".join(f"{name},,\n" for name in files)
        info = {"garden_tools-1.dist-info/METADATA": METADATA, "garden_tools-1.dist-info/RECORD": record}
        shell.write({f"site-packages/{name}": text for name, text in (files | info).items()})
        monkeypatch.syspath_prepend(Path("site-packages").resolve())

    return install


@pytest.fixture
def contract(shell):
    shell.write({"written.json": {"name": "shipped", "description": "Ship it."}})
    return shell.run("export", "written.json", "--to", "contract").stdout


@pytest.mark.parametrize("folder", ["src/garden", "garden", "lib/garden", "services/api/garden"])
@pytest.mark.parametrize("pyproject", [{}, {"app/pyproject.toml": PROJECT}])
def test_a_part_of_a_package_gives_its_own_tools_and_resolves_imports(shell, folder, pyproject):
    shell.write(package(f"app/{folder}") | pyproject)
    assert sorted(shell.exported("app")) == sorted(shell.exported(f"app/{folder}")) == ["sow", "weed"]
    for part in ("beds", "beds/sowing.py"):
        [tool] = shell.exported(f"app/{folder}/{part}").values()
        assert (tool["description"], tool["_meta"]["toollint"]["file"]) == ("Sow seeds.", "garden/beds/sowing.py")


def test_a_file_keeps_to_its_project_settings_and_ignores_broken_neighbours(shell):
    settings = '[tool.toollint]\ninclude = ["beds/"]\n'
    shell.write(package("src/garden") | {"pyproject.toml": settings, "src/garden/bad.py": "import toollint\ndef ("})
    assert list(shell.exported("src/garden/beds/sowing.py")) == ["sow"]
    assert "No tools were found" in shell.run("check", "src/garden/weeding.py").stderr


def test_a_project_includes_its_json_tools(shell):
    shell.write(package("app/src/garden") | {"app/pyproject.toml": PROJECT, "app/tools/a.json": {"name": "mow"}})
    assert list(shell.exported("app")) == list(shell.exported("app/pyproject.toml")) == ["sow", "weed", "mow"]
    assert list(shell.exported("app/tools")) == ["mow"]
    assert shell.report("check", "app")["errors"][0]["files"] == ["app/tools/a.json"]


def test_export_prints_what_resolved_and_fails_for_the_rest(shell):
    shell.write({"pyproject.toml": PROJECT, "src/a.py": shell.marked("sow"), "src/b.py": UNRESOLVED})
    result = shell.run("export", ".", "--to", "mcp")
    assert ([tool["name"] for tool in json.loads(result.stdout)["tools"]], result.exit_code) == (["sow"], 1)
    assert "src/b.py:" in result.stderr

    shell.write({"tools/a.json": [{"name": "mow", "description": "Mow."}, {"name": "unrelated"}]})
    assert list(shell.exported("src/b.py")) == ["mow"]


def test_sources_merge(shell):
    shell.write({"pond.json": {"tools": [{"name": "level", "inputSchema": {"type": "object"}}]}})
    shell.write({"tank.py": shell.marked("level")})
    duplicate = shell.report("check", "pond.json", "tank.py")["errors"][0]
    assert (duplicate["check"], duplicate["files"]) == ("duplicate_names", ["pond.json", "tank.py"])
    assert shell.report("check", "tank.py", "./tank.py")["tools"] == 1
    assert shell.report("pond.json", "tank.py")["tools"] == len(shell.built("pond.json", "tank.py")) == 2


def test_a_wheel_without_a_contract_is_scanned(shell):
    extras = {"garden/tests/test_a.py": shell.marked("fake"), "garden/tools.json": "not a contract"}
    extras["garden-1.data/purelib/shed.py"] = shell.marked("store")
    assert sorted(shell.exported(wheel(package("garden") | extras))) == ["sow", "store", "weed"]


def test_a_wheel_with_a_contract_gives_that_contract(shell, contract):
    path = wheel(package("garden") | {"garden/tools.json": contract})
    assert shell.run("export", path, "--to", "contract").stdout == contract
    result = shell.run("check", wheel({"garden/tools.json": contract.replace("Ship it", "Sink it")}))
    assert result.exit_code == 2
    assert "digest" in result.stderr


def test_a_contract_of_a_later_format_is_refused(shell, contract):
    result = shell.run("check", "-", stdin=contract.replace('"format": 1', '"format": 99'))
    assert result.exit_code == 2
    assert "Upgrade" in result.stderr


@pytest.mark.parametrize(("name", "size", "cause"), [("../a.py", 1, "leads out"), ("a.py", 2**25 + 1, "limit")])
def test_an_unsound_wheel_is_refused(shell, name, size, cause):
    result = shell.run("check", wheel({name: "#" * size}))
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(("name", "cause"), [("a.whl", "not a readable wheel"), ("a.tar.gz", "Unpack it")])
def test_other_archives_are_refused(shell, name, cause):
    shell.write({name: b"\x1f\x8b"})
    result = shell.run("check", name)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_an_installed_package_is_read_without_importing_it(shell, install):
    install(package("garden"))
    assert sorted(shell.exported("garden")) == sorted(shell.exported("garden-tools")) == ["sow", "weed"]
    assert list(shell.exported("garden.beds")) == list(shell.exported("garden.beds.sowing")) == ["sow"]
    assert "garden" not in sys.modules
    assert shell.run("check", "garden.absent").exit_code == shell.run("check", "json").exit_code == 2


def test_an_installed_package_gives_its_contract(shell, install, contract):
    install(package("acme/garden", "acme.garden") | {"acme/garden/tools.json": contract})
    for name in ("acme", "acme.garden", "Garden_Tools"):
        assert list(shell.exported(name)) == ["shipped"]


def test_an_editable_install_is_read_from_its_project(shell, install, contract, monkeypatch):
    origin = {"url": Path("my app").resolve().as_uri(), "dir_info": {"editable": True}}
    install({"garden_tools-1.dist-info/direct_url.json": origin})
    shell.write(package("my app/src/garden") | {"my app/src/garden/tools.json": contract})
    shell.write({"my app/pyproject.toml": PROJECT, "my app/tools/a.json": {"name": "mow"}})
    monkeypatch.syspath_prepend(Path("my app/src").resolve())
    assert list(shell.exported("garden")) == list(shell.exported("garden-tools")) == ["sow", "weed", "mow"]


def test_validate_is_stricter_than_check_and_writes_nothing(shell):
    source = shell.marked("sow").replace("sow()", "sow(depth: int)")
    shell.write({"app/pyproject.toml": PROJECT + HATCH, "app/src/garden/__init__.py": source})
    before = sorted(Path().rglob("*"))
    assert shell.report("check", "app")["ok"]
    assert [error["check"] for error in shell.report("validate", "app")["errors"]] == ["missing_param_description"]
    assert sorted(Path().rglob("*")) == before


def test_export_prints_the_contract_that_a_build_ships(shell):
    from toollint.builds.pipeline import validate_project

    shell.write(package("src/garden") | {"pyproject.toml": PROJECT + HATCH})
    shell.write({"tools/a.json": {"name": "mow", "description": "Cut the lawn."}})
    assert shell.run("export", ".", "--to", "contract").stdout_bytes == validate_project(Path()).contract


def test_a_type_that_is_not_understood_passes_check_warns_in_export_and_fails_a_build(shell):
    tool = {"name": "mow", "description": "Mow.", "parameters": [{"name": "a", "type": "Lawn", "description": "A."}]}
    shell.write({"pyproject.toml": PROJECT + HATCH, "src/garden/__init__.py": "", "tools/a.json": tool})
    assert shell.report("check", ".")["ok"]
    assert "'Lawn'" in shell.run("export", ".", "--to", "mcp").stderr
    assert [error["check"] for error in shell.report("validate")["errors"]] == ["unresolved"]


@pytest.mark.parametrize("arguments", [[], ["build"], ["check", "."], ["validate"], ["export", ".", "--to", "mcp"]])
def test_a_bad_setting_stops_every_command(shell, arguments):
    shell.write(package("src/garden") | {"pyproject.toml": f"{PROJECT}{HATCH}[tool.toollint]\ntreshold = 1\n"})
    result = shell.run(*arguments)
    assert result.exit_code == 2
    assert "Did you mean 'threshold'?" in result.stderr
