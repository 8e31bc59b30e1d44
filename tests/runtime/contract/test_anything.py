import json

import pytest

from toollint import Contract, ContractMismatch, InvalidArguments, ToolSpec
from toollint.runtime.export.providers import EXPORT_TARGETS

pytestmark = pytest.mark.filterwarnings("ignore::toollint.ExportWarning")

SCHEMA = {
    "type": "object",
    "properties": {
        "bed": {"$ref": "#/$defs/Bed", "description": "Which bed."},
        "depth": {"type": "string", "enum": ["shallow", "deep"]},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": None},
    },
    "required": ["bed"],
    "$defs": {"Bed": {"title": "Bed", "type": "object", "properties": {"row": {"type": "integer"}}}},
}
DIG = ToolSpec("beds.dig", "Dig a bed.", SCHEMA, {"readOnlyHint": False}, title="Dig", output_schema={"type": "object"})
GARDEN = Contract.from_tools([DIG, ToolSpec("rest", "Sit down.")])


def differences(contract, live):
    try:
        contract.check(live)
    except ContractMismatch as error:
        return error.differences
    return []


def request(target, tools):
    talk = {"model": "m", "messages": [{"role": "user", "content": b"not JSON"}]}
    if target == "gemini":
        return {"contents": [], "tools": [*tools, {"googleSearch": {}}], "toolConfig": {"functionCallingConfig": {}}}
    return {**talk, "toolConfig": {"tools": tools}} if target == "bedrock" else {**talk, "tools": tools}


@pytest.mark.parametrize("target", EXPORT_TARGETS)
def test_every_export_passes_check_and_no_edit_of_it_does(target):
    tools = GARDEN.export(target)
    assert differences(GARDEN, tools) == differences(GARDEN, request(target, tools)) == []
    for old, new in [("integer", "string"), ("Dig a bed", "Fill a bed"), ('"deep"', '"wide"'), ("Which", "What")]:
        edited = json.loads(json.dumps(tools).replace(old, new))
        (line,) = differences(GARDEN, request(target, edited))
        assert line.startswith("beds.dig: ")
        assert new in line


@pytest.mark.parametrize("target", EXPORT_TARGETS)
def test_every_export_reads_back_from_objects_and_from_a_file(target, tmp_path):
    tools = GARDEN.export(target)
    (tmp_path / "list.json").write_text(json.dumps(tools), encoding="utf-8-sig")
    for contract in (Contract.from_tools(request(target, tools)), Contract.from_file(tmp_path / "list.json")):
        assert len(contract) == 2
        call = {"bed": {"row": 1}, "depth": "deep", "note": None}
        assert contract.validate("beds_dig", call) == call
        with pytest.raises(InvalidArguments, match=r"bed\.row"):
            contract.validate("beds_dig", {**call, "bed": {"row": "first"}})
