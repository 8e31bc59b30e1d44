"""The scan against the installed Anthropic SDK."""

import pytest

from tests.frameworks.docstrings import documented_tools
from tests.frameworks.generator import generated_tools
from tests.frameworks.harness import assert_lists, assert_scan_matches

pytest.importorskip("anthropic")
pytestmark = pytest.mark.slow

HEADER = "from anthropic import beta_async_tool, beta_tool\n"
FIXTURES = '''
from pydantic import BaseModel

class Bed(BaseModel):
    """A raised bed."""
    width: int = 1

@beta_async_tool(name="sow", description="Sow seed.")
async def scatter(bed: Bed, note=None, **counts: int):
    """Unused.

    Args:
        bed: Which one.
    """

@beta_tool(input_schema=Bed)
def dig(**anything):
    """Dig a bed."""

def pour(**anything):
    """Water a bed."""

water = beta_tool(pour, input_schema={"type": "object", "properties": {"litres": {"type": "number"}}})
'''
HOLDERS = '''
@beta_tool
def dig(bed: str) -> str:
    """Dig.

    Args:
        bed: Which.
    """

@beta_async_tool
async def sow(seed: str):
    """Sow."""
'''


def test_fixtures(tmp_path):
    assert_scan_matches(HEADER + FIXTURES + documented_tools("@beta_tool"), tmp_path, at_least=25)


def test_generated_tools(tmp_path):
    assert_scan_matches(HEADER + generated_tools(0, "@beta_tool", without=["async"]), tmp_path, at_least=40)


def test_what_holds_tools_is_listed(tmp_path):
    expected = {
        "[dig, sow, {'type': 'web_search_20250305', 'name': 'web_search'}]": (None, "dig sow"),
        "sow": (None, "sow"),
    }
    assert_lists(HEADER + HOLDERS, tmp_path, "anthropic", expected)
