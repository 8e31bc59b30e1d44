import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from toollint import Contract, ContractMismatch, ToolSpec
from toollint.cli import main
from toollint.core.catalog import Catalog, Entry
from toollint.diff.tools import compare
from toollint.runtime.export.providers import export_tools
from toollint.sources import MCPSource

PLAIN = ToolSpec("turn_heap", "Turn the compost.", {"type": "object"})
FULL = replace(PLAIN, icons=[{"src": "https://garden.invalid/fork.png"}], execution={"taskSupport": "required"})


def test_icons_and_execution_reach_the_mcp_export(tmp_path):
    (tmp_path / "list.json").write_text(json.dumps([FULL.to_mcp()]), encoding="utf-8")
    result = CliRunner().invoke(main, ["export", str(tmp_path / "list.json"), "--to", "mcp"])
    assert MCPSource(json.loads(result.stdout)).tools() == [FULL]


def test_check_compares_them_where_they_are_known():
    Contract("acme", [PLAIN], "").check([FULL])
    Contract("acme", [FULL], "").check([replace(FULL, execution=None)])
    with pytest.raises(ContractMismatch) as caught:
        Contract("acme", [FULL], "").check([replace(PLAIN, execution={"taskSupport": "optional"})])
    assert len(caught.value.differences) == 2


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (PLAIN, FULL, ["wording_change", "breaking_change"]),
        (FULL, replace(FULL, execution={"taskSupport": "optional"}), ["compatible_change"]),
        (FULL, replace(FULL, execution=None), ["breaking_change"]),
        (PLAIN, replace(PLAIN, icons=[], execution={"taskSupport": "forbidden"}), []),
    ],
)
def test_diff_grades_them(old, new, expected):
    assert [each.check for each in compare(Catalog([Entry(old)]), Catalog([Entry(new)])).findings] == expected


def test_a_contract_without_them_still_matches_its_server():
    assert not compare(Catalog([Entry(PLAIN)], is_contract=True), Catalog([Entry(FULL)]), exact=True).findings


def test_a_boolean_property_is_exported_as_an_object():
    schema = {"type": "object", "properties": {"any": True, "none": False}}
    spec = replace(PLAIN, input_schema=schema, output_schema=schema)
    (listed,) = export_tools([spec], "mcp").tools
    assert listed["inputSchema"] == listed["outputSchema"] == schema | {"properties": {"any": {}, "none": {"not": {}}}}
    assert export_tools([spec], "anthropic").tools[0]["input_schema"]["properties"]["any"] == {}
    exported = Catalog([Entry(ToolSpec.from_mcp(listed))])
    assert not compare(Catalog([Entry(spec)]), exported, exact=True).findings
    Contract("acme", [spec], "").check([listed])
