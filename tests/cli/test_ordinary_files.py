"""Files as people and providers write them."""

import json

import pytest


@pytest.mark.parametrize("source", ["lib/Beds.PY", "lib", "lib/Beds.PY:dig"])
def test_a_suffix_may_be_in_capitals(shell, source):
    shell.write({"lib/Beds.PY": shell.marked("dig")})
    assert list(shell.exported(source)) == ["dig"]


def test_namespaces_are_read_and_hosted_tools_passed_over(shell):
    def namespace(name, text):
        find = {"type": "function", "name": "find", "description": text, "parameters": {}}
        return {"type": "namespace", "name": name, "description": "Records.", "tools": [find]}

    hosted = [
        {"type": "programmatic_tool_calling"},
        {"type": "tool_search", "execution": "client", "description": "Look.", "parameters": {"type": "object"}},
        {"retrieval": {}},
        {"enterpriseWebSearch": {}},
        {"mcp_servers": [{"name": "pond"}]},
    ]
    tools = [namespace("beds", "Find a flower bed by its code."), namespace("seeds", "Search the nursery's stock.")]
    shell.write({"a.json": [*hosted, *tools], "b.json": {"mcpServers": [{"name": "pond"}]}})
    report = shell.report("check", "a.json", "b.json")
    assert (report["tools"], report["errors"]) == (2, [])


def test_a_piped_list_has_sarif_locations(shell):
    result = shell.run("check", "-", "--format", "sarif", stdin='\n[{"name": "dig"}]')
    where = json.loads(result.stdout)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (where["artifactLocation"]["uri"], where["region"]["startLine"]) == ("stdin", 2)
