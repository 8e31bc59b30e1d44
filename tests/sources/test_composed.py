import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from toollint import Contract
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools
from toollint.sources import FunctionSchemaSource, MergedSource, ToolSource, ToolSpec

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
BARE = {"name": "weather", "description": "Get the weather.", "parameters": SCHEMA}
SHAPES = [
    BARE,
    {"type": "function", "function": BARE},
    {"type": "function", **BARE, "strict": True},
    {"name": "weather", "description": "Get the weather.", "input_schema": SCHEMA},
]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_tool(shape):
    source = FunctionSchemaSource([shape | {"keywords": ["rain"]}], keywords={"weather": ["sun"]})
    assert source.tools() == [ToolSpec("weather", "Get the weather.", SCHEMA, keywords=["rain", "sun"])]
    assert source.tools()[0].input_schema is not SCHEMA


@pytest.mark.parametrize("target", EXPORT_TARGETS)
def test_keywords_are_never_exported(target):
    tools = FunctionSchemaSource([BARE], keywords={"weather": "drizzle"}).tools()
    assert tools[0].keywords == ("drizzle",)
    sent = json.dumps(export_tools(tools, target).tools)
    assert "weather" in sent
    assert "drizzle" not in sent


@pytest.mark.parametrize(
    ("tools", "keywords", "message"),
    [
        ([BARE, SHAPES[1]], None, "'weather', at tools[0] and tools[1]"),
        ([BARE, {"description": "x"}], None, "tools[1]: a tool has no name"),
        (["weather"], None, "tools[0]: 'weather' is not a tool"),
        ([BARE | {"description": {1}}], None, "tools[0]: Object of type set"),
        ([BARE], {"wether": ["x"]}, "Did you mean 'weather'"),
    ],
)
def test_bad_schemas_say_where(tools, keywords, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        FunctionSchemaSource(tools, keywords=keywords)


def test_merging_keeps_order_and_names_both_origins_of_a_duplicate():
    contract = Contract("shop", [ToolSpec("zebra"), ToolSpec("weather", toolset="sky")], "")
    assert isinstance(contract, ToolSource)
    assert not isinstance([], ToolSource)
    own = FunctionSchemaSource([BARE])
    with pytest.raises(ValueError, match=r"1 \(Contract, toolset 'sky'\) and source 2 \(FunctionSchemaSource\)"):
        MergedSource(contract, own)
    merged = MergedSource(contract, own, [ToolSpec("ant")], prefixes=[None, "my_", None])
    assert [tool.name for tool in merged.tools()] == ["zebra", "weather", "my_weather", "ant"]
    with pytest.raises(ValueError, match="Duplicate tool 'my_weather'"):
        MergedSource(merged, own, prefixes=[None, "my_"])
    with pytest.raises(ValueError, match="each of the 2 sources"):
        MergedSource(contract, own, prefixes=["a_"])
    with pytest.raises(TypeError, match="MergedSource takes a source of tools"):
        MergedSource(["get_weather"])


def test_the_manual_runs():
    manual = (Path(__file__).parents[2] / "docs/sources.md").read_text(encoding="utf-8")
    names = {}
    for heading in ("Function schemas", "Your own source", "Merging"):
        exec(re.search(rf"## {heading}\n.*?```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert isinstance(names["reports"], ToolSource)
    assert [(tool.name, tool.keywords) for tool in names["everything"].tools()] == [
        ("billing_get_invoice", ("bill", "receipt")),
        ("report_churn", ("statistics",)),
    ]


def test_sources_load_on_first_use():
    code = "import sys, toollint.sources; print([name for name in sys.modules if name.startswith('toollint.sources.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
