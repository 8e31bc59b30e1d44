"""What the markers say beside a name and parameters. The scan and a live listing must agree on it."""

import json

import pytest
from jsonschema import validate

from tests.runtime.calls.conftest import desk  # noqa: F401
from tests.scanner.mcp_servers import scan
from toollint.sources.live.listers.listing import Listing
from toollint.sources.live.listers.markers import marked_class, marked_function

SOURCE = """
import enum, sqlite3
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any
from pydantic import BaseModel, Field
from toollint import Tool, tool

class Kind(enum.Enum):
    OAK = "oak"

class Tree(BaseModel):
    planted: Annotated[date, "When."] = Field(serialization_alias="plantedOn")
    shoots: list["Tree"] = []

@dataclass
class Plot:
    kind: Kind

TREE = Tree(planted=date(2000, 1, 2))

@tool(title="Fell", annotations={"destructiveHint": True, "read_only_hint": False}, toolset="admin")
def fell() -> int: return 1
@tool(toolset="default")
def tree() -> Tree: return TREE
@tool
async def trees() -> "list[Tree] | None": return [TREE]
@tool
def plot() -> Plot: return Plot(Kind.OAK)
@tool
def counts() -> dict[str, int]: return {"a": 1}
@tool
def noted() -> Annotated[str, "A note."]: return ""
@tool
def nothing() -> None: ...
@tool
def anything() -> Any: ...
@tool
def untyped(): ...
@tool
def foreign() -> sqlite3.Connection: ...
@tool
def missing() -> "Nowhere": ...

class Prune(Tool):
    title, toolset = "Prune", "admin"
    annotations = {"idempotentHint": True}
    def run(self) -> bool: return True

class Own(Tool):
    annotations = ["mine"]
    def __init__(self, title=None): self.title = title
    def toolset(self): ...
    def run(self): ...
"""
DESCRIBED = ["fell", "tree", "trees", "plot", "counts", "noted", "Prune"]
UNDESCRIBED = ["nothing", "anything", "untyped", "foreign", "missing", "Own"]
pytestmark = pytest.mark.usefixtures("desk")


@pytest.fixture
def contract(request):
    return request.getfixturevalue("desk")[0]


def test_the_options_reach_the_contract(contract):
    def options(name):
        return contract[name].title, contract[name].annotations, contract[name].toolset

    assert options("fell") == ("Fell", {"readOnlyHint": False, "destructiveHint": True}, "admin")
    assert options("Prune") == ("Prune", {"idempotentHint": True}, "admin")
    assert options("Own") == options("tree") == (None, None, "default")


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_reply_fits_the_output_schema(contract, name):
    result = json.loads(contract.reply(name, {}).text)
    schema = contract[name].output_schema
    validate(result if isinstance(result, dict) else {"result": result}, schema)
    assert schema["type"] == "object"


def test_a_type_that_cannot_be_described_gives_no_schema_and_no_finding():
    catalog = scan(SOURCE)
    assert sorted(each.spec.name for each in catalog.entries if not each.spec.output_schema) == sorted(UNDESCRIBED)
    assert catalog.findings == []


@pytest.mark.parametrize("name", DESCRIBED + UNDESCRIBED)
def test_a_live_listing_agrees(request, contract, name):
    listing, marked = Listing(), getattr(request.getfixturevalue("desk")[1], name)
    (marked_class if isinstance(marked, type) else marked_function)(marked, listing)
    live, scanned = listing.tools[0].tool, contract[name].to_mcp()
    assert (
        live.pop("_meta", {"toollint": {"toolset": "default"}})["toollint"].items()
        <= scanned.pop("_meta")["toollint"].items()
    )
    assert live == scanned


@pytest.mark.parametrize("option", ["title", "annotations", "toolset"])
def test_an_option_that_is_known_only_at_run_time_is_unresolved(option):
    header = "import os\nfrom toollint import Tool, tool\n"
    for source in (
        f"@tool({option}=os.environ['A'])\ndef dig(): ...",
        f"class Dig(Tool):\n    {option} = os.environ['A']\n    def run(self): ...",
    ):
        assert [each.check for each in scan(header + source).findings] == ["unresolved"]


def test_two_toolsets_may_use_one_name():
    source = "from toollint import tool\n" + "".join(
        f"@tool(name='dig', toolset='{each}')\ndef {each}(): ...\n" for each in "ab"
    )
    assert [(each.spec.name, each.spec.toolset) for each in scan(source).entries] == [("dig", "a"), ("dig", "b")]
