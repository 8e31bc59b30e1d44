"""`toollint export` for the providers."""

import json

import pytest

from toollint import ToolSpec


def listed(name, toolset, **properties):
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": "Go.", "inputSchema": schema, "_meta": {"toollint": {"toolset": toolset}}}


def test_prints_what_it_can_and_reports_the_rest(shell):
    shell.write({"list.json": [listed("beds.look", "plot"), listed("weigh", "plot", crops={"type": "object"})]})
    result = shell.run("export", "list.json", "--to", "anthropic", "--strict")
    assert [(tool["name"], tool["strict"]) for tool in json.loads(result.stdout)] == [("beds_look", True)]
    assert result.exit_code == 1
    assert "'weigh': parameter 'crops' takes arbitrary keys" in result.stderr
    assert "so it is 'beds_look'" in result.stderr
    assert "forbids unlisted properties in: beds.look." in result.stderr
    assert shell.run("export", "list.json", "--to", "anthropic").exit_code == 0


def test_a_repeated_name_needs_a_toolset(shell):
    shell.write({"list.json": {"tools": [listed("level", "pond"), listed("level", "tank")]}})
    result = shell.run("export", "list.json", "--to", "openai")
    assert (result.exit_code, json.loads(result.stdout)) == (1, [])
    assert "choose one toolset" in result.stderr
    assert len(json.loads(shell.run("export", "list.json", "--to", "openai", "--toolset", "tank").stdout)) == 1


@pytest.mark.parametrize("options", [["gemini", "--strict"], ["openai", "--toolset", "lake"]])
def test_options_that_cannot_be_met(shell, options):
    shell.write({"list.json": [listed("level", "pond")]})
    result = shell.run("export", "list.json", "--to", *options)
    assert (result.exit_code, result.stdout) == (2, "")


def test_repeated_names_can_be_prefixed_and_descriptions_overridden(shell):
    bare = {"name": "level", "description": "Go.", "inputSchema": {"type": "object"}}
    shell.write({"list.json": [listed("level", "koi pond"), listed("drain", "koi pond")], "tank.json": [bare]})
    command = ("export", "list.json", "tank.json", "--prefix-repeated", "--to")
    assert "There is no toollint.overrides.yaml" in shell.run(*command, "mcp", "--overrides").stderr
    assert shell.run(*command, "contract").exit_code == 2
    shell.write({"toollint.overrides.yaml": "koi pond:\n  level: Read the level.\n"})
    contract = [ToolSpec.from_mcp(each) for each in json.loads(shell.run(*command, "mcp").stdout)["tools"]]
    assert [(spec.name, spec.toolset, spec.own_name, spec.description) for spec in contract] == [
        ("koi_pond_level", "koi pond", "level", "Go."),
        ("drain", "koi pond", "drain", "Go."),
        ("tank_level", "tank", "level", "Go."),
    ]
    tools = json.loads(shell.run(*command, "anthropic", "--overrides", "--only", "level").stdout)
    assert {tool["name"]: tool["description"] for tool in tools} == {
        "koi_pond_level": "Read the level.",
        "tank_level": "Go.",
    }
