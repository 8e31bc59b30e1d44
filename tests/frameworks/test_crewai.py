"""The scan against the installed CrewAI, before a provider's strict conversion."""

from importlib.util import find_spec

import pytest

from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches

# Not imported here, since that starts its telemetry and takes over signals.
if not find_spec("crewai"):
    pytest.skip("CrewAI is not installed", allow_module_level=True)
pytestmark = pytest.mark.slow

HEADER = "from crewai.tools import BaseTool, tool\n"
FIXTURES = '''
from typing import Annotated
from crewai.tools.base_tool import Tool
from crewai.tools.structured_tool import CrewStructuredTool
from pydantic import BaseModel, Field

class Bed(BaseModel, extra="forbid"):
    """A raised bed."""
    name: str = Field(alias="bedName", description="Its label.")

class Dig(BaseTool):
    name: str = "Dig the gardener's HTTPBed (café)"
    description: str = "Dig."
    args_schema: type[BaseModel] = Bed
    def _run(self, **fields): ...

class Prune(BaseTool):
    name: str = "3 " + "veryLong " * 9
    description: str = "Prune."
    def _run(self, tree: Annotated[str, Field(description="Which.")], cuts=2, *args, **kwargs):
        """Not sent."""

class Wait(BaseTool):
    name: str = "Wait"
    description: str = "Wait."
    def __init__(self, unit="days", **kwargs):
        super().__init__(**kwargs)
        self.description = f"Wait some {unit}."
    def _run(self, *args): ...
    async def _arun(self, count: int): ...

@tool("Sow seeds")
def sow(kind: Annotated[str, "Ignored."], **more):
    """Sow."""

def water(bed: Annotated[str, Field(description="Dropped.")], litres: float = 1.5):
    """Water a bed."""

structured = CrewStructuredTool.from_function(water)
direct = Tool(name="direct", description="Direct.", func=water)
'''
HOLDERS = '''
from crewai import Agent, BaseLLM, Crew, Task

class Mute(BaseLLM):
    def call(self, *args, **kwargs): raise SystemExit

@tool
def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

class Prune(BaseTool):
    name: str = "Prune trees"
    description: str = "Prune."
    def _run(self, tree: str): ...

agent = Agent(role="gardener", goal="Grow.", backstory="None.", llm=Mute(model="mute"), tools=[dig])
task = Task(description="Tidy.", expected_output="Order.", agent=agent, tools=[dig, Prune()])
crew = Crew(name="crew", agents=[agent], tasks=[task])
'''


def test_fixtures_and_generated_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("CREWAI_DISABLE_TELEMETRY", "true")
    source = HEADER + generated_tools(0, "@tool", without={"no_docstring"}) + FIXTURES
    assert_scan_matches(source, tmp_path, at_least=46)


def test_what_holds_tools_is_listed(tmp_path, monkeypatch):
    monkeypatch.setenv("CREWAI_DISABLE_TELEMETRY", "true")
    expected = {
        "agent": ("gardener", "dig"),
        "crew": ("crew", "dig prune_trees=Prune"),
        "Prune": (None, "prune_trees=Prune"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "crewai", expected)
