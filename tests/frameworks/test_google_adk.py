"""The scan against the installed Google ADK."""

import pytest

from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches

pytest.importorskip("google.adk")
pytestmark = pytest.mark.slow

HEADER = "from google.adk.tools import BaseTool, FunctionTool, LongRunningFunctionTool, ToolContext\n"
FIXTURES = '''
import functools
from typing import Annotated, Optional
from pydantic import Field
from google.adk.agents import Agent
from google.adk.tools.base_toolset import BaseToolset
from google.adk.tools.google_tool import GoogleTool
from google.genai import types

def dig(depth: Annotated[int, Field(description="How deep.", alias="cm", ge=1)], tool_context, *rest, **more):
    """Dig a bed.

    Args:
        depth: How deep.
    """

def water(given: Optional[ToolContext], litres: Optional[Annotated[Optional[int], Field(description="L.")]] = None):
    """Water a bed."""

def wait(input_stream): ...

def order(seed: str, credentials, settings):
    """Order seed."""

def sow(row: int, kind: str):
    """Sow a row."""

def prune(branch: str):
    """Prune a branch."""

class Shed(BaseToolset):
    async def get_tools(self, readonly_context=None):
        return [FunctionTool(func=prune)]

class Rake(BaseTool):
    def __init__(self):
        super().__init__(name="rake", description="Rake a bed.")

    def _get_declaration(self):
        schema = {"type": "object", "properties": {"bed": {"type": "string"}}}
        return types.FunctionDeclaration(name=self.name, description=self.description, parameters_json_schema=schema)

agent = Agent(
    name="gardener",
    tools=[
        dig, FunctionTool(water), LongRunningFunctionTool(func=wait), GoogleTool(order),
        functools.partial(sow, kind="pea"), Shed(), Rake(),
    ],
)
'''
HOLDERS = '''
from google.adk.agents import Agent, SequentialAgent
from google.adk.tools import AgentTool, exit_loop, google_search, load_artifacts, load_memory
from google.adk.tools.base_toolset import BaseToolset
from google.genai import types

def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

def sow(seed: str):
    """Sow."""

class Shed(BaseToolset):
    async def get_tools(self, readonly_context=None):
        return [FunctionTool(sow)]

class Rake(BaseTool):
    def _get_declaration(self):
        schema = types.Schema(type="OBJECT", properties={"bed": types.Schema(type="STRING")})
        return types.FunctionDeclaration(name=self.name, parameters=schema)

built_in = [exit_loop, google_search, load_artifacts, load_memory]
agent = Agent(name="gardener", tools=[dig, Shed(tool_name_prefix="shed"), *built_in, AgentTool(Agent(name="ask"))])
team = SequentialAgent(name="team", sub_agents=[Agent(name="a", tools=[dig]), Agent(name="b", tools=[dig, sow])])
'''


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + FIXTURES, tmp_path, at_least=7)


@pytest.mark.parametrize("seed", range(2))
def test_generated_tools(tmp_path, seed):
    future = "from __future__ import annotations\n" * (seed % 2)
    assert_scan_matches(future + HEADER + generated_tools(seed, "@FunctionTool"), tmp_path, at_least=40)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig shed_sow=sow ask=?"),
        "team": ("team", "dig sow"),
        "Shed()": (None, "sow"),
        "Rake(name='rake', description='')": (None, "rake=Rake"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "google-adk", expected)
