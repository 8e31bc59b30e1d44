"""`diff NAME==VERSION`, against a folder of wheels that stands for the index."""

import shutil
import zipfile
from pathlib import Path

import pytest

SERVER = 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("garden")\n'
WATER = '@mcp.tool()\ndef water(bed: str) -> int:\n    "Water a bed."\n'
HIDDEN = "import os\nfrom mcp.server.fastmcp import FastMCP\nmcp = FastMCP('garden')\n" + WATER.replace(
    "tool()", "tool(name=os.environ.get('NAME', 'water'))"
)
BY_HAND = """import json, os, sys
def main():
    for request in map(json.loads, sys.stdin):
        tools = [{"name": os.environ["NAME"], "inputSchema": {"type": "object"}}]
        info = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "g"}}
        if "id" in request:
            result = {"tools": tools} if request["method"] == "tools/list" else info
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def publish(code, requires="Requires-Dist: mcp==1.12.0\n"):
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: garden\nVersion: 1.0\n{requires}",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py2-none-any\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ngarden = garden:main\n",
        "RECORD": "",
    }
    with zipfile.ZipFile("index/garden-1.0-py2.py3-none-any.whl", "w") as wheel:
        wheel.writestr("garden/__init__.py", code)
        for name, text in files.items():
            wheel.writestr(f"garden-1.0.dist-info/{name}", text)


def develop(shell, code, more=""):
    pyproject = f'[project]\nname = "garden"\nversion = "2"\ndependencies = ["mcp==1.12.0"]\n{more}'
    shell.write({"pyproject.toml": pyproject, "src/garden/__init__.py": code})


@pytest.fixture
def index(shell, monkeypatch, tmp_path):
    shell.write({"uv.toml": f"no-index = true\nno-cache = true\nfind-links = ['{tmp_path / 'index'}']\n"})
    Path("index").mkdir()
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    return shell


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_release_is_fetched_and_not_run(index, monkeypatch, installer):
    if installer == "pip":
        monkeypatch.setattr(shutil, "which", lambda _: None)
    publish(f"open({str(Path('ran').resolve())!r}, 'w')\n{SERVER}{WATER}")
    develop(index, SERVER)
    [removed] = index.report("diff", "Garden == 1", ".")["errors"]
    assert removed["message"] == "Tool 'water' was removed."
    assert removed["places"][0]["file"] == "garden-1.0-py2.py3-none-any.whl/garden/__init__.py"
    assert not Path("ran").exists()


def test_an_sdist_is_not_built(index):
    index.write({"garden-1.0/setup.py": f"open({str(Path('ran').resolve())!r}, 'w')"})
    shutil.make_archive("index/garden-1.0", "gztar", ".", "garden-1.0")
    result = index.run("diff", "garden==1.0", ".")
    assert (result.exit_code, Path("ran").exists()) == (2, False)
    assert "your index gave no wheel of it" in result.stderr


def test_a_range_is_no_release_and_only_a_wheel_runs(index):
    develop(index, SERVER + WATER)
    assert "no single release" in index.run("diff", "garden==1.*", ".").stderr
    assert "OLD must be a wheel" in index.run("diff", ".", ".", "--run").stderr


def test_a_release_that_cannot_be_scanned_gets_the_offer_of_a_run(index):
    publish(HIDDEN)
    develop(index, SERVER + WATER)
    remedy = index.report("diff", "garden==1.0", ".")["errors"][0]["remedy"]
    assert "Add --run" in remedy
    assert "toollint capture" not in remedy


def test_a_run_takes_the_projects_profiles(index):
    publish(BY_HAND, requires="")
    develop(index, SERVER, '[tool.toollint.capture.default]\ncommand = ["garden"]\nenv = {NAME = "weed"}\n')
    assert "Add --run" in index.run("diff", "garden==1.0", ".").stderr
    errors = index.report("diff", "garden==1.0", ".", "--run")["errors"]
    assert ["weed"] in [each["tools"] for each in errors]


@pytest.mark.slow
@pytest.mark.parametrize("script", ["main = mcp.run", "def main(): pass"])
def test_a_run_lists_a_real_server_by_its_script_or_its_object(shell, monkeypatch, script):
    shell.write({"older.txt": "pydantic<2.12"})
    for variable in ("UV_CONSTRAINT", "PIP_CONSTRAINT"):
        monkeypatch.setenv(variable, str(Path("older.txt").resolve()))
    Path("index").mkdir()
    publish(f"{HIDDEN}{script}\n")
    develop(shell, SERVER + WATER)
    report = shell.report("diff", "index/garden-1.0-py2.py3-none-any.whl", ".", "--run")
    assert (report["errors"], report["warnings"]) == ([], [])


def test_only_the_changes_that_the_framework_caused_name_it(index):
    publish(SERVER + WATER, "Requires-Dist: mcp==1.9.0\n")
    develop(index, SERVER + WATER.replace("a bed", "one bed"))
    messages = [each["message"] for each in index.report("diff", "garden==1.0", ".")["warnings"]]
    assert messages[0] == "Tool 'water' has a new description."
    assert messages[1].startswith("Tool 'water' gained an output schema. The cause is the move from mcp 1.9")


def test_two_contracts_get_a_note_of_their_versions(index):
    for name, version in (("old.json", "1.9"), ("new.json", "1.12")):
        develop(index, SERVER + WATER, f'[tool.toollint]\nframework-versions = {{mcp = "{version}"}}\n')
        index.write({name: index.run("export", ".", "--to", "contract").stdout})
    assert "went from mcp 1.9 to 1.12" in index.run("diff", "old.json", "new.json").stderr
