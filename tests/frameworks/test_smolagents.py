import pytest

from tests.frameworks.harness import assert_lists, assert_scan_matches

pytestmark = pytest.mark.slow
pytest.importorskip("smolagents")

TYPES = (
    *("str", "int | None", "Optional[float]", "Any", "Any | None", "list", "List", "Dict", "list[Bed]", "Bed", "Soil"),
    *("dict[str, Any]", "tuple[int, str]", "Literal['a', 'b']", "Literal['a', 1, None]", "str | int | None", "set"),
    *("list[int] | list[str]", "Annotated[int, 'x', Field(gt=1)]", "list[Literal[1, 'a'] | float]", "date", "'bool'"),
    "Image",
)
TEMPLATE = '''
@tool
def take_{index}(value: {hint}, other: {hint} = None) -> str:
    """Take one.

    Args:
        value: The first.
        other: The second.
    """
'''
SOURCE = '''
from datetime import date
from enum import Enum
from typing import Annotated, Any, Dict, List, Literal, Optional
from PIL.Image import Image
from pydantic import BaseModel, Field
from smolagents import Tool, tool

class Soil(Enum):
    CLAY = "clay"

class Bed(BaseModel):
    width: int

@tool
def sow(seed: str, size: str, depth: int, note: str) -> str:
    """Sow a seed.

    Slowly.
    Args:
        seed (str, optional): Its name,
            in Latin.
            Example: this line is an entry of its own.

        size: How big. (choices: ["s ", "m"])
        depth:
            unit: cm
        note: Last.

    This joins the last.

    Returns:
        The row.
    """

@tool
def rest():
    """Do nothing."""

class Base(Tool):
    output_type = "string"

class Listen(Base):
    name = "listen"
    description = "Name a bird."
    inputs = {
        "song": {"type": "audio", "description": "Its song."},
        "hint": {"type": "any", "description": "Anything.", "nullable": True},
        "size": {
            "type": "string",
            "description": "How big.",
            "anyOf": [{"type": "string", "enum": ["s"]}, {"type": "integer"}, {"type": "null"}],
        },
    }

    def forward(self, song, size, hint=None): ...

class Prune(Base):
    name = "prune"
    inputs = {}

    def __init__(self, what="roses"):
        self.description = f"Prune {what}."
        super().__init__()

    def forward(self): ...
'''
HOLDERS = '''
from smolagents import CodeAgent, Model, Tool, ToolCallingAgent, ToolCollection, UserInputTool, tool

@tool
def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

class Prune(Tool):
    name, description, inputs, output_type = "prune", "Prune.", {}, "string"
    def forward(self): ...

agent = ToolCallingAgent([dig, Prune(), UserInputTool()], Model(), name="gardener")
'''


def test_scan_equals_what_smolagents_sends(tmp_path):
    source = SOURCE + "".join(TEMPLATE.format(index=index, hint=hint) for index, hint in enumerate(TYPES))
    assert_scan_matches(source, tmp_path, at_least=len(TYPES) + 4)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig prune=Prune"),
        "CodeAgent([dig], Model())": (None, "dig"),
        "ToolCollection([dig])": (None, "dig"),
    }
    assert_lists(HOLDERS, tmp_path, "smolagents", expected)
