"""The scan against the installed Pydantic AI."""

import pytest

from tests.frameworks.docstrings import documented_tools
from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches, listed

pytest.importorskip("pydantic_ai")
pytestmark = pytest.mark.slow

HEADER = """
from pydantic_ai import Agent, FunctionToolset, RunContext, Tool
shed = FunctionToolset()
agent = Agent(toolsets=[shed])
"""
FIXTURES = '''
from dataclasses import dataclass
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

@dataclass
class Spot:
    row: int
    """From the north."""

class Seed(TypedDict):
    """A packet."""
    name: str
    """In Latin."""

class Bed(BaseModel):
    """A raised bed."""
    spot: Spot
    """Not sent."""

def pour(litres: float):
    """Water a bed.

    Args:
        litres: How much.
    """

def rake(bed: str): ...

cans = FunctionToolset([pour, Tool(pour, name="soak")], docstring_format="sphinx")
rakes = FunctionToolset()
rakes.add_function(rake, name="rake_over", description="Rake.")
mow = Tool.from_schema(rake, "mow", "Mow.", {"type": "object", "properties": {"lawn": {"type": "string"}}})
agent = Agent(tools=[rake, mow], toolsets=[cans.prefixed("can"), rakes.renamed({"level": "rake_over"})])

@agent.tool
def dig(ctx: RunContext[None], spot: Spot, seeds: list[Seed], depth: int = Field(description="Spits."), *rows: int): ...

@agent.tool(prepare=lambda ctx, definition: None if ctx.deps else definition)
def build(ctx, bed: Bed): ...

@agent.tool_plain
def sow(seed: Seed):
    """Sow a packet."""

@agent.tool_plain(description="Mark a spot.")
def mark(spot: Spot): ...

@agent.tool_plain
def label(bed: Bed, **labels: str): ...
'''
HOLDERS = '''
from pydantic_ai.capabilities import PrepareTools

def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

def sow(seed: str):
    """Sow."""

async def only_digging(context, definitions):
    return [each for each in definitions if each.name == "dig"]

beds = FunctionToolset([sow], id="beds")
gardener = Agent(name="gardener", tools=[dig], toolsets=[beds.prefixed("bed")], output_type=int)
digger = Agent(tools=[dig, sow], capabilities=[PrepareTools(only_digging)])
agent.toolset(lambda context: beds)

@gardener.instructions
def greet(context: RunContext):
    return context.deps.name
'''


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + FIXTURES, tmp_path, "agent", at_least=10)


def test_docstrings(tmp_path):
    assert_scan_matches(HEADER + documented_tools("@shed.tool_plain"), tmp_path, "agent", at_least=20)


@pytest.mark.parametrize("seed", range(4))
def test_generated_tools(tmp_path, seed):
    future = "from __future__ import annotations\n" * (seed % 2)
    assert_scan_matches(future + HEADER + generated_tools(seed, "@agent.tool_plain"), tmp_path, "agent", at_least=40)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "gardener": ("gardener", "dig bed_sow=sow"),
        "digger": (None, "dig"),
        "agent": (None, "sow"),
        "beds": ("beds", "sow"),
        "Tool(dig)": (None, "dig"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "pydantic-ai", expected)


def test_a_prepare_that_needs_deps_costs_only_its_tool(tmp_path):
    expression = "Agent(tools=[dig, Tool(sow, prepare=lambda context, definition: context.deps.allowed)])"
    (found,) = listed(HEADER + HOLDERS, tmp_path, expression)
    assert [tool["name"] for tool in found["tools"]] == ["dig"]
    assert [(fault["name"], "`deps` is None" in fault["reason"]) for fault in found["faults"]] == [("sow", True)]
