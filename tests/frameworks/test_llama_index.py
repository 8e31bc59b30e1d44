"""The scan against the installed LlamaIndex."""

import pytest

from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches

pytest.importorskip("llama_index.core")
pytestmark = pytest.mark.slow

HEADER = "from llama_index.core.tools import FunctionTool, ToolMetadata\n"
FIXTURES = '''
from typing import Annotated, List, Optional
from pydantic import BaseModel, Field
from llama_index.core import Document
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import MockLLM
from llama_index.core.tools.tool_spec.base import BaseToolSpec
from llama_index.core.workflow import Context

class Bed(BaseModel):
    """A bed."""
    row: int = Field(description="Which row.")

def dig(ctx: Context, depth: int, width: "Optional[int]" = None, *rest, soil: str | None = "clay", **more) -> Bed:
    """Dig a bed.

    Args:
        depth (int): How deep.
        width: How wide.
    """

def water(litres: Annotated[int, Field(ge=1), "Second."], can: Annotated[str, "Which."] = Field("tin"), key=""): ...

class Shed(BaseToolSpec):
    spec_functions = ["read", ("lock", "lock_later")]

    def read(self, page: Optional[int] = 1) -> List[Document]:
        """Read the notes.

        :param page: Which page.
        """

    def lock(self) -> None:
        """Lock the shed."""

    async def lock_later(self) -> None: ...

renamed = FunctionTool.from_defaults(water, "water a bed", partial_params={"key": "k"})
described = FunctionTool.from_defaults(async_fn=dig, name="other", description="Own.")
modelled = FunctionTool.from_defaults(dig, name="modelled", fn_schema=Bed)
given = FunctionTool.from_defaults(water, tool_metadata=ToolMetadata("Given.", "given", Bed))
built = FunctionTool(water, ToolMetadata(name="built", description="Built."))
agent = FunctionAgent(llm=MockLLM(), tools=[dig, *Shed().to_tool_list()])
'''
POSTPONED = '''
from typing import Optional

@FunctionTool.from_defaults
def dig(depth: Optional[int] = None, soil: list[str] | None = None) -> Unimported:
    """Dig."""
'''
HOLDERS = '''
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.llms import MockLLM
from llama_index.core.tools.tool_spec.base import BaseToolSpec

def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

async def sow(seed: str):
    """Sow."""

class Shed(BaseToolSpec):
    spec_functions = ["lock"]
    def lock(self): ...

agent = FunctionAgent(name="gardener", description="Digs.", llm=MockLLM(), tools=[dig])
other = ReActAgent(name="sower", description="Sows.", llm=MockLLM(), tools=[dig, sow])
team = AgentWorkflow([agent, other], root_agent="gardener")
'''


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + FIXTURES, tmp_path, at_least=8)


def test_postponed_annotations(tmp_path):
    assert_scan_matches("from __future__ import annotations\n" + HEADER + POSTPONED, tmp_path)


@pytest.mark.parametrize("seed", range(2))
def test_generated_tools(tmp_path, seed):
    # LlamaIndex raises on a `Field(...)` default that follows an ordinary one.
    source = HEADER + generated_tools(seed, "@FunctionTool.from_defaults", without=["field_default"])
    assert_scan_matches(source, tmp_path, at_least=40)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig"),
        "team": (None, "dig sow"),
        "Shed()": (None, "lock=Shed.lock"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "llama-index", expected)
