import pytest

from tests.frameworks.harness import assert_lists, assert_scan_matches

pytestmark = pytest.mark.slow
pytest.importorskip("semantic_kernel")

TYPES = (
    *(
        "str",
        "int | None",
        "Optional[float]",
        "Union[bool, None]",
        "Any",
        "list",
        "dict",
        "List[str]",
        "List[str] | None",
    ),
    *("list[Bed]", "Bed", "Bed | None", "Soil", "Soil | None", "Plain", "Row", "dict[str, Any]", "dict[str, date]"),
    *("tuple[int, str]", "tuple[int, ...]", "set[int]", "Literal['a', 'b']", "Literal['a'] | None", "str | int | None"),
    *(
        "Union[str, list[str]]",
        "dict[str, int] | Bed",
        "Literal['a', 1] | float",
        "list[int | None]",
        "list[int | str]",
    ),
    *("Annotated[str, 'Inner.'] | None", "list[Annotated[int, 'Inner.']]", "list['int']", "List['Bed']", "'Bed'"),
    *("date", "UUID", "Path", "Sequence[str]", "KernelArguments", "Optional['Bed']", "bytes", "Callable[[int], str]"),
)
TEMPLATE = """
    @kernel_function
    def take_{index}(self, a: {hint}, b: Annotated[{hint}, "B."], c: {hint} = None, d: Annotated[{hint}, "D."] = 3): ...
"""
SOURCE = '''
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, List, Literal, Optional, TypedDict, Union
from uuid import UUID
from pydantic import Field
from semantic_kernel import Kernel
from semantic_kernel.functions import KernelArguments, kernel_function
from semantic_kernel.kernel_pydantic import KernelBaseModel

class Soil(Enum):
    CLAY = "clay"

class Bed(KernelBaseModel):
    width: int = Field(3, description="In cm.")
    soil: Annotated[Optional["Soil"], "Its soil."] = None
    rows: list[Annotated[int, "Dropped."]]

@dataclass
class Plain:
    bed: Bed | None
    size: int = 1

class Row(TypedDict):
    seeds: list[str]

class Beds:
    @kernel_function(name="Sow", description="Sow a seed.")
    def sow(
        self,
        untyped,
        seed: Annotated[str, "First.", {"description": "Last."}],
        kernel: Annotated[Kernel, {"include_in_function_choices": False}],
        size: int = Field(description="Lost."),
        *rest: int,
        **more: str,
    ):
        """Ignored."""

    @staticmethod
    @kernel_function()
    async def rest():
        """Do nothing.

        Returns:
            Nothing.
        """
'''
HOLDERS = """
from semantic_kernel import Kernel
from semantic_kernel.agents import ChatCompletionAgent
from semantic_kernel.core_plugins import MathPlugin
from semantic_kernel.functions import kernel_function

class Beds:
    @kernel_function
    def dig(self, bed: str): ...
    @kernel_function
    def sow(self, seed: str): ...

@kernel_function
def dig(): raise SystemExit

kernel = Kernel()
plugin = kernel.add_plugin(Beds(), "beds")
kernel.add_function("pots", dig)
agent = ChatCompletionAgent(name="gardener", plugins=[Beds(), MathPlugin()])
"""


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_scan_equals_what_semantic_kernel_sends(tmp_path, header):
    source = header + SOURCE + "".join(TEMPLATE.format(index=index, hint=hint) for index, hint in enumerate(TYPES))
    assert_scan_matches(source, tmp_path, at_least=len(TYPES) + 2)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "agent": ("gardener", "dig=Beds.dig sow=Beds.sow"),
        "kernel": (None, "beds-dig=Beds.dig sow=Beds.sow pots-dig=dig"),
        "plugin": ("beds", "dig=Beds.dig sow=Beds.sow"),
        "Beds()": (None, "dig=Beds.dig sow=Beds.sow"),
        "dig": (None, "dig"),
    }
    assert_lists(HOLDERS, tmp_path, "semantic-kernel", expected)
