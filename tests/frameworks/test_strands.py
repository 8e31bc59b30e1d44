import pytest

from tests.frameworks.harness import assert_lists, assert_scan_matches

pytestmark = pytest.mark.slow
pytest.importorskip("strands")

SOURCE = '''
from enum import Enum
from typing import Annotated, Literal, Optional
from annotated_types import Gt
from pydantic import BaseModel, Field
from strands import ToolContext, tool
from strands.tools.tools import PythonAgentTool
from strands.types.tools import AgentTool, ToolSpec

class Soil(Enum):
    """What grows in it."""
    CLAY = "clay"

class Bed(BaseModel):
    width: int | None = Field(None, description="In cm.")

@tool
def sow(seed: str, bed: Bed, soil: Soil, depth: int | None, rows: Optional[int] = None, tags: dict | None = None):
    """Sow a seed.

    It takes a while.
    Args:
        seed: Its name,
            in Latin.
        bed (Bed): Where.
        soil: What grows in it.
        rows:

    This is dropped.

    Returns:
        The row.
    """

@tool(name="soak", description="Water.", context=True)
def water(tool_context: ToolContext, agent, litres: Annotated[int, Gt(0), "First.", "Last."], note, *rest, **more):
    """Ignored.

    :param litres: Loses.
    :param note: Free text.
    """

@tool(context="given")
def bare(
    given: ToolContext,
    inner: Annotated[str, "Lost."] | None = None,
    nested: Annotated[int, Field(description="Kept.", gt=1)] | None = None,
    size: int = Field(3, ge=1, description="How big."),
    count: int = Field(le=9),
    soil: Soil | None = Soil.CLAY,
    kind: Literal["a", "b"] | int | None = "a",
): ...

@tool
def numpy_style(bed: list[Bed]):
    """Weed.

    Parameters
    ----------
    bed : list
        Which.
    """

SCHEMA = {"json": {"type": "object", "properties": {"x": {"type": "number"}}}}

@tool(inputSchema=SCHEMA)
def explicit(y: int):
    """Measure."""

class Shed:
    @tool
    def lock(self, code: int):
        """Lock it."""

class Hose(AgentTool):
    tool_type = "python"

    @property
    def tool_name(self):
        return "hose"

    @property
    def tool_spec(self):
        return ToolSpec(name=self.tool_name, description="Spray.", inputSchema=SCHEMA)

    def stream(self, *args, **kwargs): ...

RAKE = {"name": "rake", "description": "Rake.", "inputSchema": SCHEMA}
rake = PythonAgentTool("rake", RAKE, print)
TOOL_SPEC = ToolSpec(name="garden", description="Look " + "around.", inputSchema=SCHEMA)
'''
HOLDERS = '''
from unittest.mock import MagicMock
from strands import Agent, tool

@tool
def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

class Shed:
    @tool
    def lock(self, code: int): ...

agent = Agent(MagicMock(stateful=False), name="gardener", tools=[dig, Shed().lock])
'''


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_scan_equals_what_strands_sends(tmp_path, header):
    assert_scan_matches(header + SOURCE, tmp_path, at_least=9)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig lock=Shed.lock"),
        "Shed()": (None, "lock=Shed.lock"),
    }
    assert_lists(HOLDERS, tmp_path, "strands", expected)
