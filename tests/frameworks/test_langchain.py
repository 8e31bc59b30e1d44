"""The scan against what the installed LangChain's `convert_to_openai_tool` gives."""

import re

import pytest

from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches

pytest.importorskip("langchain")
pytestmark = pytest.mark.slow

HEADER = "from langchain_core.tools import BaseTool, StructuredTool, Tool, tool\n"
FIXTURES = '''
from typing import Annotated, Any, Optional
from langchain.tools import InjectedState, ToolRuntime
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, InjectedToolCallId, create_retriever_tool
from pydantic import BaseModel, Field

class Bed(BaseModel, extra="forbid"):
    """A raised bed."""
    name: str = Field(alias="bedName", description="Its label.", examples=["north"], max_length=9)
    rows: int = Field(1, validation_alias="rowCount")
    title: Optional["Bed"] = None
    owner: Annotated[str, InjectedToolArg] = ""

class Timed(BaseModel):
    minutes: int
    runtime: ToolRuntime
    model_config = {"arbitrary_types_allowed": True}

def water(bed: str, litres: float = 1.5):
    """Water a bed."""

async def drain(bed: str):
    """Drain a bed."""

@tool
def injected(bed: str, config: RunnableConfig, runtime: ToolRuntime, state: Annotated[dict, InjectedState("x")],
             call: Annotated[str, InjectedToolCallId], callbacks=None, run_manager=None):
    """Hide what is injected."""

@tool("Odd names")
def odd(first: int, /, _private: int = 1):
    """Clash with Pydantic's own fields."""

@tool(description=" Take anything. ")
def variadic(*rows: int, **more: str): ...

@tool
def texts(one: Annotated[int, "First.", Field(description="Second.")], two: Annotated[str, "Lost."] | None = None):
    """Describe twice."""

@tool(parse_docstring=True)
def parsed(bed: Annotated[str, "Loses."], depth: int):
    """Dig.

    And dig more.

    Args:
        bed (str): Wins,
            note: even here.
        depth: How deep.

    Dropped.
    """

@tool(args_schema=Bed)
def modelled(**fields): ...

@tool(args_schema=Timed)
def timed(**fields):
    """Set a timer."""

@tool(infer_schema=False)
def uninferred(bed: str):
    """Take one string."""

plain = StructuredTool.from_function(water)
waited = StructuredTool.from_function(coroutine=drain, description="Let it drain.")
named = tool("named", water)
simple = Tool("simple", water, "Take a string.")
built = Tool.from_function(water, "built", "Take a bed.", args_schema=Bed)
raw = StructuredTool(name="raw", func=water, args_schema={"type": "object", "description": "Raw.", "properties": {}})
lookup = create_retriever_tool(None, "lookup", "Search the almanac.")

class Prune(BaseTool):
    name: str = "prune"
    description: str = "Prune a tree."
    def _run(self, tree: Annotated[str, "Which."], *args: Any, run_manager=None, **kwargs: Any):
        """Not sent."""
'''
HOLDERS = '''
from langchain.agents import create_agent
from langchain.agents.middleware import TodoListMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.tools import BaseToolkit
from langgraph.graph import MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

@tool
def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

def sow(seed: str):
    """Sow."""

class Shed(BaseToolkit):
    def get_tools(self):
        return [dig]

model = GenericFakeChatModel(messages=iter([]))
agent = create_agent(model, [dig, sow], middleware=[TodoListMiddleware()], name="gardener")
graph = StateGraph(MessagesState).add_node("tools", ToolNode([dig]).with_retry()).add_node("inner", agent)
graph.set_entry_point("tools")
'''


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + FIXTURES, tmp_path, at_least=16)


@pytest.mark.parametrize("seed", range(4))
def test_generated_signatures(tmp_path, seed):
    future = "from __future__ import annotations\n" * (seed % 2)
    source = generated_tools(seed, "@tool", without={"no_docstring"})
    assert_scan_matches(future + HEADER + source, tmp_path, at_least=40)


@pytest.mark.parametrize("seed", range(4, 6))
def test_generated_docstrings(tmp_path, seed):
    decorator = "@tool(parse_docstring=True, error_on_invalid_docstring=False)"
    source = generated_tools(seed, decorator, without={"no_docstring", "untyped"})
    assert_scan_matches(HEADER + source, tmp_path, at_least=40)


@pytest.mark.parametrize("seed", range(6, 12))
def test_generated_models(tmp_path, seed):
    source = generated_tools(seed, "", count=0, without={"typed_dict", "dataclass"})
    for model in re.findall(r"class (\w+)\((?:BaseModel|Kind)", source):
        source += f"\n@tool(args_schema={model}, description='Use it.')\ndef use_{model}(**fields): ...\n"
    assert_scan_matches(HEADER + source, tmp_path)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig sow"),
        "graph.compile()": (None, "dig sow"),
        "graph": (None, "dig sow"),
        "ToolNode([sow])": (None, "sow"),
        "Shed()": (None, "dig"),
        "model.bind(tools=[dig])": (None, "dig"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "langchain", expected)
