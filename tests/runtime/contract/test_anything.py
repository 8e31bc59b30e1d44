import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import toollint.runtime
from toollint import (
    AmbiguousTool,
    Contract,
    ContractDamaged,
    ContractMismatch,
    ContractNotFound,
    InvalidArguments,
    ToolSpec,
)
from toollint.picker import ToolPicker
from toollint.runtime.contract.stored import dumps, new_document
from toollint.runtime.export.providers import EXPORT_TARGETS
from toollint.sources import MCPSource, MergedSource, OpenAPISource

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


def test_a_strict_schema_passes_only_in_strict_mode_and_a_request_may_lack_tools():
    tools = GARDEN.export("openai-responses-strict")
    assert differences(GARDEN, [{**tool, "strict": False} for tool in tools])
    assert len(differences(GARDEN, {"model": "m", "messages": []})) == 2
    assert differences(GARDEN, {"model": "m", "contents": "Hi", "config": {"tools": GARDEN.export("gemini")}}) == []


def test_a_varying_enum_is_passed_over_in_a_strict_export():
    contract = Contract.from_tools([replace(DIG, varies=("/inputSchema/properties/depth/enum",))])
    sent = json.dumps(contract.export("openai-strict"))
    assert differences(contract, json.loads(sent.replace('"deep"', '"wide"'))) == []
    assert differences(contract, json.loads(sent.replace("integer", "string")))


def test_geminis_own_dialect_is_compared_by_what_it_can_say():
    size = {"anyOf": [{"type": "integer", "exclusiveMinimum": 0, "maximum": 9}, {"type": "null"}], "default": None}
    schema = {"type": "object", "properties": {"size": size}, "additionalProperties": False}
    contract = Contract.from_tools([ToolSpec("sow", None, schema), ToolSpec("rest")])
    for maximum, count in ((9, 0), (8, 1)):
        sent = {"type": "OBJECT", "properties": {"size": {"type": "INTEGER", "nullable": True, "maximum": maximum}}}
        tools = [{"function_declarations": [{"name": "sow", "parameters": sent}, {"name": "rest"}]}]
        assert len(differences(contract, tools)) == count


def test_a_difference_is_quoted_as_written():
    live = {"bed": {"type": "object"}, "depth": {"type": "string", "enum": ["shallow"]}}
    live["note"] = {"anyOf": [{"type": "null"}, {"type": "number"}], "default": None}
    found = "\n".join(differences(GARDEN, [replace(DIG, input_schema={**SCHEMA, "properties": live})]))
    assert 'depth.enum is ["shallow", "deep"] in the contract, but ["shallow"] on' in found
    assert 'note.anyOf[0].type is "string" in the contract, but "number" on' in found
    assert 'bed.properties is {"row": {"type": "integer"}} in the contract, but absent' in found


def test_a_contracts_file_is_checked_and_a_list_names_no_code(tmp_path):
    entries = [replace(DIG, toolset=name, file="shed.py", qualname="dig").to_mcp() for name in ("north", "south")]
    file = tmp_path / "tools.json"
    with pytest.raises(ContractNotFound, match=r"tools\.json"):
        Contract.from_file(file)
    file.write_text(text := dumps(new_document(entries, {})))
    assert Contract.from_file(file, toolset="south")["beds.dig"].file == "shed.py"
    with pytest.raises(AmbiguousTool, match=r"Contract\.from_file\(.*toolset="):
        Contract.from_file(file)["beds.dig"]
    file.write_text(json.dumps(entries), encoding="utf-16")
    assert [(spec.toolset, spec.file) for spec in Contract.from_file(file)] == [("north", None), ("south", None)]
    assert {(spec.toolset, spec.file) for spec in Contract.from_tools(entries)} == {(None, None)}
    old = '[{"name": "a", "parameters": [{"name": "b"}]}]'
    for content, complaint in [(text.replace("Dig", "Fill"), "digest"), ("{", "not valid JSON"), (old, "--to mcp")]:
        file.write_text(content)
        with pytest.raises(ContractDamaged, match=complaint):
            Contract.from_file(file)


@pytest.mark.parametrize("source", [None, "tools.json", [3], [print], [{"name": 3}], {"tools": [], "nextCursor": "2"}])
def test_what_is_no_whole_list_of_tools_is_refused(source):
    with pytest.raises((TypeError, ValueError), match=r"from_tools\(\)"):
        Contract.from_tools(source)


def test_mcps_objects():
    from mcp.types import ListToolsResult, Tool

    result = ListToolsResult(tools=[Tool.model_validate(DIG.to_mcp())])

    for source in (result, result.tools, MCPSource(result), result.model_dump(by_alias=True, exclude_none=True)):
        assert Contract.from_tools(source).tools == [DIG]


def test_merged_and_picked_tools_know_their_server_and_name():
    query = {"name": "row", "in": "query", "schema": {"type": "integer"}}
    paths = {"/beds": {"get": {"operationId": "water", "parameters": [query], "responses": {}}}}
    service = OpenAPISource({"openapi": "3.1.0", "info": {"title": "Tap", "version": "1"}, "paths": paths})
    inner = MergedSource(service, GARDEN, prefixes=["tap_", None], toolsets=["pump", "plot"])
    contract = Contract.from_tools(MergedSource(inner, GARDEN, prefixes=["a_", "b_"]))
    routes = {spec.name: (spec.toolset, spec.own_name) for spec in contract}
    assert (routes["a_tap_water"], routes["a_rest"]) == (("pump", "water"), ("plot", "rest"))
    assert routes["b_rest"] == ("b", "rest")
    with pytest.raises(InvalidArguments, match="row"):
        contract.validate("a_tap_water", {"row": "x"})

    picked = ToolPicker([DIG, ToolSpec("beds_dig")], embedder=None).select("shallow bed", k=1)
    (sent,) = picked.export("anthropic")
    assert sent["name"].startswith("beds_dig_")
    assert Contract.from_tools(picked).validate(sent["name"], {"bed": {}}) == {"bed": {}}
    assert differences(Contract.from_tools(picked), [sent]) == []


def test_the_runtime_alone_needs_no_other_package_and_its_objects_are_taken(tmp_path, monkeypatch):
    shutil.copytree(Path(toollint.runtime.__file__).parent, tmp_path / "lone_runtime")
    (tmp_path / "list.json").write_text(json.dumps(GARDEN.export("bedrock")))
    code = "from lone_runtime import Contract as C\n"
    code += "assert len(C.from_tools(C.from_file('list.json'))) == 2"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    theirs = __import__("lone_runtime").Contract.from_tools([ours := replace(DIG, keywords=["spade"], toolset="plot")])
    assert MergedSource(theirs).tools() == ToolPicker(theirs.tools, embedder=None).tools == [ours]
