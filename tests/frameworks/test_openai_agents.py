"""The scan against the installed OpenAI Agents SDK."""

import pytest

from tests.frameworks.docstrings import documented_tools
from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches, really_sent, scan

pytest.importorskip("agents.strict_schema")
pytestmark = pytest.mark.slow

HEADER = "from agents import Agent, FunctionTool, RunContextWrapper, function_tool\n"
ATTEMPT = """
def attempt(function):
    try:
        return function_tool(function)
    except UserError:
        return None
"""
FIXTURES = '''
from typing import Annotated, Literal
from agents.decorators import tool
from agents.tool_context import ToolContext
from pydantic import BaseModel, Field

class Bed(BaseModel):
    """A raised bed."""
    width: int = 1
    beside: "Bed | None" = Field(None, description="Its neighbour.")
    part_of: "Bed" = Field(description="The whole.")

class Rose(BaseModel):
    kind: Literal["rose"]

class Fern(BaseModel):
    kind: Literal["fern"]

@function_tool
def dig(ctx: RunContextWrapper[int], bed: Bed, depth: Annotated[int, "Outranked."] = 2, *rows: int, note=None):
    """Dig a bed.

    Args:
        bed: Which one.
        depth: In spits.
        *rows: Row numbers.
    """

@tool(name_override="sow", description_override="Sow seed.", use_docstring_info=False)
def scatter(
    ctx: ToolContext, plant: Annotated[Rose | Fern, Field(discriminator="kind")], count: Annotated[int, "Seeds."]
):
    """Unused.

    Args:
        count: Unused too.
    """

@function_tool(strict_mode=False, docstring_style="sphinx")
def label(size: Annotated[int, Field(ge=1)] = Field(description="Wins."), **labels: str):
    """Label a bed.

    :param size: Loses.
    """

class Waterer:
    """Water a bed."""
    def __call__(self, litres: float):
        """Pour.

        Args:
            litres: How much.
        """

class Weeder(FunctionTool):
    def __init__(self):
        super().__init__("weed", "Weed.", Rose.model_json_schema(), print, strict_json_schema=False)

water = function_tool(Waterer(), name_override="water")
weed = Weeder()
prune = FunctionTool("prune", "Prune.", params_json_schema=Fern.model_json_schema(), on_invoke_tool=print)
rest = FunctionTool("rest", "Rest.", {}, print)
gardener = Agent[int](name="Head Gardener", tools=[dig, water])
ask = gardener.as_tool(None, "Ask the gardener.")
order = gardener.clone().as_tool(tool_name="order", tool_description="Order a rose.", parameters=Rose)
'''
HOLDERS = '''
from agents import WebSearchTool
from agents.realtime import RealtimeAgent

@function_tool
def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

@function_tool(is_enabled=lambda context, agent: context.context.may_sow)
def sow(seed: str):
    """Sow."""

@function_tool(is_enabled=False)
def rest(): ...

agent = Agent(name="gardener", tools=[dig, sow, rest, WebSearchTool(), Agent(name="ask").as_tool(None, "Ask.")])
'''


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + FIXTURES, tmp_path, at_least=9)


def test_docstrings(tmp_path):
    assert_scan_matches(HEADER + documented_tools("@function_tool"), tmp_path, at_least=20)


@pytest.mark.parametrize("seed", range(2))
def test_generated_tools(tmp_path, seed):
    source = HEADER + generated_tools(seed, "@function_tool(strict_mode=False)")
    assert_scan_matches("from __future__ import annotations\n" * seed + source, tmp_path, at_least=40)


@pytest.mark.parametrize("seed", range(2, 4))
def test_strict_mode_sends_and_refuses_the_same_tools(tmp_path, seed):
    source = f"from agents import UserError\n{HEADER}{ATTEMPT}{generated_tools(seed, '@attempt', count=80)}"
    sent = {each["name"]: each["inputSchema"] for each in really_sent(source, tmp_path)}
    catalog = scan(HEADER + generated_tools(seed, "@function_tool", count=80))
    assert {entry.spec.name: entry.spec.to_mcp()["inputSchema"] for entry in catalog.entries} == sent
    assert 20 < len(sent) == 80 - len(catalog.findings)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig sow ask=?"),
        "RealtimeAgent(name='voice', tools=[dig])": ("voice", "dig"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "openai-agents", expected)
