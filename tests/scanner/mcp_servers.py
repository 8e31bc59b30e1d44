"""Tools that the tests register with a real MCP framework, and a way to compare its list with a scan."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from toollint.core.catalog import Catalog
from toollint.core.config import ScanSettings
from toollint.scanner.inputs import Requirements, SourceFile
from toollint.scanner.scan import scan_python

Json = dict[str, Any]

TYPES = '''
import dataclasses, datetime, enum, functools
from typing import Annotated, Any, Dict, List, Literal, Optional, Union
from typing_extensions import NotRequired, TypedDict
from pydantic import BaseModel, ConfigDict, Field
from mcp.types import CallToolResult, TextContent, ToolAnnotations

class Soil(enum.Enum):
    """What the bed is made of."""
    CLAY = "clay"
    SAND = "sand"

class Bed(BaseModel):
    """A raised bed."""
    model_config = ConfigDict(extra="forbid")
    title: str
    soil: Soil = Soil.CLAY
    depth_cm: int = Field(30, alias="depthCm", gt=0, description="How deep it is.")

class Branch(BaseModel):
    twigs: list["Branch"] = []

class Rose(BaseModel):
    kind: Literal["rose"] = "rose"

class Fern(BaseModel):
    kind: Literal["fern"]

class Reading(TypedDict):
    """One reading."""
    celsius: float
    note: NotRequired[str]

@dataclasses.dataclass
class Spot:
    row: int
    label: str = "none"
'''

TOOLS = '''
@server.tool()
def plain(a: int, b_c: str = "x", d: Optional[float] = None, e: list[str] | None = None, f: Literal["u", "v"] = "u"):
    """Do plain things.

    And some more.
    """

@server.tool()
def order_of_unions(a: int | str, b: str | int, c: int = 1, d: int = True, e: str = None, f: Any = None): ...

@server.tool()
def keyword_names(title: str, type: str, description: str = Field("d", description="Text.")): ...

@server.tool()
def only_texts(a: Annotated[int, Field(description="A.")], b: str = Field(description="B."), c: str = Field(None)): ...

@server.tool()
def untyped(a, b_c=3): ...

@server.tool()
def no_parameters() -> None: ...

@server.tool()
def shadows(json: str, schema: int = 1, copy: Soil = Soil.SAND, model_name: str = "", title: str = "") -> int: ...

@server.tool(name="re-named_tool", title="Title", description="Own.", annotations=ToolAnnotations(readOnlyHint=True))
async def renamed(ctx: Context, a: int) -> str:
    """Unused.

    Args:
        a: From the docstring.
    """

@server.tool(annotations={"title": "Dig", "destructiveHint": False})
def described(
    a: Annotated[int, "Bare."],
    b: Annotated[int, Field(description="Field.", ge=1, title="Own")],
    c: Annotated[int, "Bare first.", Field(le=9)],
    e: int = Field(description="As default."),
    d: Annotated[int, "In a union."] | None = None,
    f: Annotated[int, "Bare."] = Field(2, description="Both."),
    g: Annotated[str, Field(alias="G")] = "g",
    h: list[int] = Field(default_factory=list),
    i: str = Field(None, description="Not nullable."),
    ctx: Optional[Context] = None,
) -> list[str]:
    """Describe things.

    Shape:
        Free text.

    Args:
        a: Entry a.
        c: Entry c.
        d (int): Entry d,
            continued.

    Returns:
        Names.
    """

@server.tool()
def sphinx(a: "Soil") -> "dict[str, int]":
    """Read Sphinx.

    :param a: Entry a.
    """

@server.tool()
def numpy(a: datetime.date) -> Dict[str, Any]:
    """Read NumPy.

    Parameters
    ----------
    a : date
        Entry a.
    """

@server.tool()
def no_blank_line(a: int) -> dict:
    """Cramped.
    Args:
        a: Entry a.
    """

@server.tool()
def only_returns() -> list:
    """Give a list.

    Returns:
        A list.
    """

@server.tool()
def models(bed: Bed, spare: Annotated[Optional[Bed], Field(description="Other.")] = None, soil: Soil = None) -> Bed: ...

@server.tool()
def recursive(branch: Branch, spot: Spot) -> Branch: ...

@server.tool()
def tagged(plant: Annotated[Union[Rose, Fern], Field(discriminator="kind")]) -> Union[Rose, Fern]: ...

@server.tool()
def typed_dict(reading: Reading) -> Reading: ...

@server.tool()
def gives_dataclass() -> Spot: ...

@server.tool()
def gives_models() -> List[Bed]: ...

@server.tool()
def gives_optional() -> Optional[Bed]: ...

@server.tool()
def gives_enum() -> Soil: ...

@server.tool()
def gives_any() -> Any: ...

@server.tool()
def gives_anything() -> list[Any]: ...

@server.tool()
def gives_bytes() -> bytes: ...

@server.tool()
def gives_date() -> datetime.date: ...

@server.tool()
def gives_numbered() -> dict[int, str]: ...

@server.tool()
def gives_annotated() -> Annotated[int, Field(description="A count.")]: ...

@server.tool()
def gives_image() -> Image: ...

class Shed:
    def lock(self, code: int, *, twice: bool = False) -> bool:
        """Lock the shed."""

server.tool()(Shed().lock)
'''

_LISTER = """
import asyncio, importlib.metadata, json, sys
import garden

async def listed():
    if sys.argv[1] == "mcp":
        return await garden.server.list_tools()
    import fastmcp
    async with fastmcp.Client(garden.server) as client:
        return await client.list_tools()

tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in asyncio.run(listed())]
print(json.dumps([importlib.metadata.version(sys.argv[1]), tools]))
"""


def scan(source: str, **versions: str) -> Catalog:
    file = SourceFile("garden.py", "garden.py", textwrap.dedent(source).encode)
    return scan_python([file], ScanSettings(), Requirements(locked=versions))


def served_and_scanned(
    source: str, framework: str, folder: Path, python: str = sys.executable
) -> tuple[dict[str, Json], dict[str, Json]]:
    """Return by name the tools that the real `server` of this source lists, and those that a scan finds."""
    (folder / "garden.py").write_text(source, encoding="utf-8")
    done = subprocess.run([python, "-c", _LISTER, framework], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    version, served = json.loads(done.stdout)
    catalog = scan(source, **{framework: version})
    assert [each.message for each in catalog.findings] == []
    return _by_name(served), _by_name([entry.spec.to_mcp() for entry in catalog.entries])


def _by_name(tools: list[Json]) -> dict[str, Json]:
    return {
        tool["name"]: {
            "description": tool.get("description", "").split(),
            **{key: tool.get(key) for key in ("title", "inputSchema", "outputSchema", "annotations")},
            "order": list(tool["inputSchema"].get("properties", ())),
        }
        for tool in tools
    }
