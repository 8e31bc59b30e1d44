import json

import pytest

from toollint.builds.sdist import carried_files

UNRESOLVED = "import os\nfrom toollint import tool\n\n@tool({}=os.environ['TEXT'])\ndef {}():\n    'Run it.'\n"


def tool(name="inspect_bed", **fields):
    schema = {"type": "object", "properties": {"bed": {"type": "string"}}}
    return {"name": name, "description": "Report on one bed.", "inputSchema": schema, **fields}


def changes(shell, old, new, *options):
    shell.write({"old.json": old, "new.json": new})
    report = shell.report("diff", "old.json", "new.json", *options)
    return report["ok"], [(each["check"], each["message"]) for each in report["errors"] + report["warnings"]]


def test_a_rename_is_one_breaking_change(shell):
    message = "Tool 'inspect_bed' was removed (probably renamed to 'bed_inspect')."
    assert changes(shell, [tool()], [tool("bed_inspect")]) == (False, [("breaking_change", message)])


def test_a_lost_promise_breaks_and_a_new_one_does_not(shell):
    promised = [tool(annotations={"readOnlyHint": True})]
    assert changes(shell, promised, [tool()])[1] == [("breaking_change", "Tool 'inspect_bed' lost readOnlyHint true.")]
    assert changes(shell, [tool()], promised)[0]


def test_exact_fails_on_wording_but_not_on_layout(shell):
    live = tool(description="Report on\n    one bed. ")
    live["inputSchema"] |= {"title": "Arguments", "required": []}
    assert changes(shell, [tool(_meta={"toollint": {"toolset": "garden"}})], [live], "--exact") == (True, [])
    assert changes(shell, [tool()], [tool(description="Other.")])[0]
    assert not changes(shell, [tool()], [tool(description="Other.")], "--exact")[0]


def test_copies_of_a_name_are_paired_by_toolset(shell):
    pond, tank = (tool(description=name, _meta={"toollint": {"toolset": name}}) for name in ("pond", "tank"))
    assert changes(shell, [pond, tank], [tank, pond]) == (True, [])
    assert "removed from the toolset 'pond'" in changes(shell, [pond, tank], [tank])[1][0][1]


@pytest.mark.parametrize("source", [UNRESOLVED.format("description", "dig"), UNRESOLVED.format("name", "other")])
@pytest.mark.parametrize("order", [("a.py", "b.py"), ("b.py", "a.py"), ("b.py", "b.py")])
def test_an_unresolved_tool_is_neither_removed_nor_clean(shell, source, order):
    shell.write({"a.py": shell.marked("dig"), "b.py": source})
    report = shell.report("diff", *order)
    assert not report["ok"]
    assert {each["check"] for each in report["errors"] + report["warnings"]} == {"unresolved"}


def test_every_format_carries_the_change(shell):
    shell.write({"old.json": [tool(), tool("<b>`x`\x1b")], "new.json": [tool()]})
    text = {
        name: shell.run("diff", "old.json", "new.json", "--format", name).stdout
        for name in ("rich", "markdown", "sarif", "github")
    }
    assert "1 breaking change" in text["rich"]
    assert "### Breaking changes\n\n- Tool `` <b>`x`" in text["markdown"]
    assert json.loads(text["sarif"])["runs"][0]["results"][0]["ruleId"] == "breaking_change"
    assert text["github"].startswith("::error file=old.json")
    assert not any("\x1b" in each for each in text.values())


def test_two_empty_sources_are_not_clean(shell):
    shell.write({"none.json": []})
    assert shell.run("diff", "none.json", "none.json").exit_code == 2


def test_the_build_fails_on_a_break_until_the_contract_is_exported_again(shell, tmp_path):
    project = '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    project += '[project]\nname = "garden"\nversion = "1"\n[tool.toollint]\ncompatible-with = "released.json"\n'
    shell.write({"pyproject.toml": project, "garden/__init__.py": shell.marked("dig")})
    assert "toollint export . --to contract > released.json" in shell.run("validate").stderr
    for name in ("dig", "sow"):
        shell.write({"released.json": shell.run("export", ".", "--to", "contract").stdout})
        assert shell.report("validate")["ok"]
        shell.write({"garden/__init__.py": shell.marked("sow" if name == "dig" else "weed")})
        assert [each["check"] for each in shell.report("validate", "--write-baseline")["errors"]] == ["breaking_change"]
    assert "released.json" in carried_files(tmp_path)
