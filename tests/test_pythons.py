"""The package installs on every supported Python, and gives the same contract on each."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pydantic
import pytest

REPOSITORY = Path(__file__).parent.parent
PYTHONS = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"]
TYPES = '''
import datetime, enum, pathlib
from dataclasses import dataclass
from typing import Annotated, Any, Dict, Generic, List, Literal, NamedTuple, Optional, TypeVar, Union
from pydantic import BaseModel, Field
from typing_extensions import NotRequired, TypedDict

T = TypeVar("T")
class Soil(str, enum.Enum):
    CLAY = "clay"
class Light(enum.StrEnum):
    FULL = enum.auto()
class Depth(enum.IntEnum):
    LOW = 1
class Size(NamedTuple):
    width: int
    height: Optional[int] = None
@dataclass
class Pot:
    """A pot.

        Indented, and\twith a tab.
    """
    soil: Soil = Soil.CLAY
class Note(TypedDict):
    text: NotRequired[Any]
class Page(BaseModel, Generic[T]):
    items: list[T]
class Bed(BaseModel):
    """A bed.

    It may lie in another.
    """
    parent: Optional["Bed"] = None
    depths: dict[Depth, Light] = {Depth.LOW: Light.FULL}
    since: datetime.datetime = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
NAMES = ("a", "b")
try:
    pass
except* ValueError:
    pass
'''
FUNCTION = '''
def sow(
    bed: Bed, pot: Pot, size: Size, note: Note, page: Page[int], anything: Any, name: Literal[*NAMES],
    a: Optional[int] = None, b: int | None = None, c: Union[str, int, None] = 1, d: List[int] | None = None,
    e: Dict[str, Optional[Any]] = {}, f: list[Union[int, str]] | None = None, g: Any | None = None,
    h: Optional[pathlib.Path] = None, soil: Soil = Soil.CLAY, light: Light = Light.FULL, depth: Depth = Depth.LOW,
) -> Optional[str]:
    """Sow a bed.

    More, on a line
        that is indented.

    Args:
        bed: The bed.
    """
def weed(where: Annotated[str, Field(description=f"{Soil.CLAY} {Light.FULL} {Depth.LOW} {Depth.LOW!s}")]):
    """Weed a bed."""
'''
REGISTRATIONS = {
    "markers": "from toollint import tool\ntool(sow); tool(weed)",
    "mcp": "from mcp.server.mcpserver import MCPServer\ns = MCPServer('s'); s.tool()(sow); s.tool()(weed)",
    "fastmcp": "from fastmcp import FastMCP\ns = FastMCP('s'); s.tool(sow); s.tool(weed)",
    "langchain": "from langchain_core.tools import tool\ntools = [tool(sow), tool(weed)]",
    "llama": "from llama_index.core.tools import FunctionTool\ntools = [FunctionTool.from_defaults(sow)]",
}


def contract(folder, framework, *python):
    (folder / "garden.py").write_text(TYPES + FUNCTION + REGISTRATIONS[framework])
    command = [*python, "-m", "toollint", "export", "garden.py", "--to", "contract"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_a_signature_in_a_description_has_one_spelling(tmp_path):
    description = json.loads(contract(tmp_path, "llama", sys.executable))["tools"][0]["description"]
    assert (
        "a: Optional[int] = None, b: int | None = None, c: Union[str, int, NoneType] = 1, "
        "d: Optional[List[int]] = None, e: Dict[str, Optional[Any]] = {}, "
        "f: list[typing.Union[int, str]] | None = None, g: typing.Any | None = None, h: Optional[pathlib.Path] = None"
    ) in description


@pytest.mark.slow
@pytest.mark.parametrize("version", PYTHONS)
def test_each_python_gives_the_same_contract(tmp_path, version):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"], capture_output=True, check=False).returncode:
        pytest.skip(f"python{version} is not on PATH")
    subprocess.run(["uv", "venv", "--quiet", "--python", python, tmp_path / "env"], check=True)
    same_pydantic = f"pydantic=={pydantic.VERSION}"
    install = ["uv", "pip", "install", "--quiet", "--python", tmp_path / "env", REPOSITORY, same_pydantic]
    subprocess.run(install, check=True)
    for framework in REGISTRATIONS:
        theirs = contract(tmp_path, framework, next((tmp_path / "env").glob("*/python")))
        assert theirs.decode() == contract(tmp_path, framework, sys.executable).decode(), framework


@pytest.mark.slow
@pytest.mark.parametrize("project", [".", "toollint-runtime"])
@pytest.mark.parametrize("version", PYTHONS)
def test_it_resolves_from_wheels_alone(project, version):
    command = ["uv", "pip", "compile", "--quiet", "--only-binary", ":all:", "--python-version", version]
    done = subprocess.run(
        [*command, REPOSITORY / project / "pyproject.toml"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    names = {line.partition("==")[0] for line in done.stdout.splitlines()}
    assert "pydantic" in names
    assert not names & {"pygments", "rich", "setuptools"}
