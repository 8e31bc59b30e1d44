"""A member of a uv workspace: its siblings' types, its root's settings, and what `init` adds."""

import json
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from toollint.builds.pipeline import validate_project
from toollint.core.backports import tomllib
from toollint.core.config import load_settings

ROOT = '[tool.uv.workspace]\nmembers = ["all/*"]\n[tool.toollint]\n'
HOOK = "[tool.hatch.build.hooks.toollint]\n"
SERVER = 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("{}")\n'
KINDS = f"""from typing import Annotated
from pydantic import BaseModel, Field
{SERVER.format("other")}
Bed = Annotated[str, Field(description="The code of a bed.")]
class Yield(BaseModel):
    kilos: int
@mcp.tool()
def theirs() -> str:
    "Belong to another package."
"""
GARDEN = f"""from kinds import Bed, Yield
{SERVER.format("garden")}
@mcp.tool()
def water(bed: Bed) -> str:
    "Give a bed its water."
@mcp.tool()
def harvest() -> Yield:
    "Weigh what was picked today."
"""


def project(name, *dependencies, more=HOOK):
    return (
        '[build-system]\nrequires = ["hatchling", "toollint-build"]\nbuild-backend = "hatchling.build"\n[project]\n'
        f'name = "{name}"\nversion = "1"\ndependencies = {json.dumps(["mcp==1.22.0", *dependencies])}\n{more}'
    )


@pytest.fixture
def workspace(shell):
    shell.write(
        {
            "pyproject.toml": ROOT,
            "all/kinds/pyproject.toml": project("kinds"),
            "all/kinds/src/kinds/__init__.py": KINDS,
            "all/garden/pyproject.toml": project("garden", "kinds"),
            "all/garden/src/garden/__init__.py": GARDEN,
        }
    )
    return shell


def built(builder, root="all/garden"):
    return next(builder(str(Path(root).resolve())).build(directory=str(Path("dist").resolve()), versions=["standard"]))


@pytest.mark.parametrize("source", ["all/garden", "all/garden/src/garden/__init__.py"])
def test_a_siblings_types_resolve_and_its_tools_stay_out(workspace, source):
    tools = workspace.exported(source)
    assert list(tools) == ["water", "harvest"]
    assert tools["water"]["inputSchema"]["properties"]["bed"]["description"] == "The code of a bed."
    assert list(tools["harvest"]["outputSchema"]["properties"]) == ["kilos"]


def test_a_member_that_is_no_dependency_is_not_read(workspace):
    workspace.write({"all/garden/pyproject.toml": project("garden")})
    assert [each["check"] for each in workspace.report("validate", "all/garden")["errors"]] == ["unresolved"]


def test_verify_checks_what_the_wheel_alone_proves(workspace):
    wheel = built(WheelBuilder)
    result = workspace.run("verify", wheel)
    assert result.exit_code == 0, result.stdout
    assert "another workspace member defines, which --run also compares: harvest, water." in result.stdout
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile("edited.whl", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"bed: Bed", b"plot: Bed"))
    assert "stale: 'water'" in workspace.run("verify", "edited.whl").stdout


def test_an_sdist_keeps_its_contract_and_settings_and_a_patch_is_refused(workspace):
    workspace.write({"pyproject.toml": f'{ROOT}hidden-parameters = ["session"]\n'})
    contract = validate_project(Path("all/garden")).contract
    with tarfile.open(built(SdistBuilder)) as archive:
        workspace.write({each.name: archive.extractfile(each).read() for each in archive if each.isfile()})
    workspace.write({"pyproject.toml": ""})
    assert load_settings(Path("garden-1")).hidden_parameters == ("session",)
    assert contract and validate_project(Path("garden-1")).contract == contract
    workspace.write({"garden-1/src/garden/__init__.py": GARDEN.replace("bed: Bed", "plot: Bed")})
    assert validate_project(Path("garden-1")).contract is None


def test_a_regenerated_version_module_costs_an_sdist_no_output_schema(workspace):
    hook = f'{HOOK}[tool.setuptools_scm]\nversion_file = "src/garden/_version.py"\n'
    files = {"pyproject.toml": project("garden", "kinds", more=hook), "src/garden/_version.py": '__version__ = "1"\n'}
    files["src/garden/__init__.py"] = GARDEN.replace("bed: Bed", "")
    workspace.write({f"all/garden/{name}": text for name, text in files.items()})
    with tarfile.open(built(SdistBuilder)) as archive:
        workspace.write({each.name: archive.extractfile(each).read() for each in archive if each.isfile()})
    workspace.write({"garden-1/src/garden/_version.py": "__version__ = version = '1'\n"})
    assert b"kilos" in validate_project(Path("garden-1")).contract


def test_members_inherit_what_is_not_one_projects_own(workspace):
    shared = 'strict = true\ntool-budget = 3\npackage = "top"\nseverity = {a = "off", b = "off"}\n'
    own = '[tool.toollint]\nstrict = false\nseverity = {b = "error"}\n'
    workspace.write({"pyproject.toml": ROOT + shared, "all/garden/pyproject.toml": project("garden", more=own)})
    settings = load_settings(Path("all/garden"))
    assert (settings.strict, settings.tool_budget, settings.package) == (False, 3, None)
    assert settings.severity == {"a": "off", "b": "error"}
    workspace.write({"pyproject.toml": f"{ROOT}strikt = true\n"})
    assert "error: pyproject.toml: tool.toollint.strikt" in workspace.run("validate", "all/kinds").stderr.lower()


def test_several_projects_give_one_document_and_the_worst_status(workspace):
    assert workspace.report("validate", "all/garden", "all/kinds", "all/kinds/")["tools"] == 3
    workspace.write({"all/garden/src/garden/__init__.py": GARDEN.replace('"Give a bed its water."', "pass")})
    result = workspace.run("validate", "all/garden", "all/kinds")
    assert result.exit_code == 1
    assert "all/garden:\n" in result.stdout
    assert "all/kinds:\n" in result.stdout
    workspace.write({"all/kinds/src/kinds/__init__.py": ""})
    [empty] = workspace.report("validate", "all/garden", "all/kinds")["errors"][-1]["places"]
    assert empty["file"] == "all/kinds/pyproject.toml"


@pytest.mark.parametrize(
    "uv", ["", "[tool.uv.sources]\n", "[tool.uv]\npackage = true\n[tool.x]\n", '[tool.uv]\ncache-keys = ["a"]\n']
)
def test_init_prepares_for_editable_installs_once(workspace, uv):
    workspace.write({".gitignore": ".env\r\n*.log", "all/garden/pyproject.toml": project("garden", "kinds", more=uv)})
    assert workspace.run("init", "all/garden").stderr.endswith("Next: nothing. The checks pass, with 2 tools.\n")
    assert Path(".gitignore").read_bytes() == b".env\r\n*.log\r\n/all/garden/src/garden/tools.json\r\n"
    keys = tomllib.loads(Path("all/garden/pyproject.toml").read_text())["tool"]["uv"]["cache-keys"]
    assert keys[0] == ("a" if "cache-keys" in uv else {"file": "pyproject.toml"})
    assert {"file": "src/garden/**/*.py"} in keys
    assert "nothing changed" in workspace.run("init", "all/garden").stderr


@pytest.mark.parametrize(
    ("annotation", "step"),
    [
        ('Annotated[str, "The code of a bed."]', "`toollint validate all/garden --fix`"),
        ("elsewhere.Bed", "`toollint capture all/garden`"),
        ("str", "`toollint validate all/garden --write-baseline`"),
    ],
)
def test_init_names_the_next_step(workspace, annotation, step):
    code = "import elsewhere\nfrom typing import Annotated\n" + GARDEN.replace("bed: Bed", f"bed: {annotation}")
    workspace.write({"all/garden/src/garden/__init__.py": code})
    assert step in workspace.run("init", "all/garden").stderr.splitlines()[-1]
