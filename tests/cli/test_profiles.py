import json

import click
import pytest

from toollint import ToolSpec
from toollint.cli.measuring import load_subject
from toollint.confusion.settings import EvalSettings
from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Settings
from toollint.lint import run as lint
from toollint.runtime.contract import stored

TEXTS = {"find": "Search the catalogue for a seed lot.", "ping": "Tell whether the greenhouse is reachable."}


def tool(name, profiles="", *, required=(), text=None, **marks):
    """Each letter of `profiles` is a profile. A tool in just one of them is conditional."""
    schema = {"type": "object", "properties": {"site": {"type": "string"}}, "required": list(required)}
    marks = {"toolset": "shop", "profiles": list(profiles), "conditional": len(profiles) == 1, **marks}
    return {"name": name, "description": text or TEXTS[name], "inputSchema": schema, "_meta": {"toollint": marks}}


def contract(*tools, profiles="ab", omitted=()):
    capture = {"capture": {"profiles": list(profiles)}} if profiles else {}
    return stored.new_document(list(tools), {"omitted": list(omitted), **capture})


PING, FIND_A, FIND_B = tool("ping", "ab"), tool("find", "a"), tool("find", "b", required=["site"])
SPLIT = contract(PING, FIND_A, FIND_B)
EVERYWHERE = contract(PING, tool("find", "ab"))
ONLY_A = contract(PING, FIND_A)
SCANNED = contract(tool("ping"), tool("find"), profiles="")


def changes(shell, old, new, *options):
    shell.write({"old.json": old, "new.json": new})
    report = shell.report("diff", "old.json", "new.json", *options)
    return [(each["check"].removesuffix("_change"), each["message"]) for each in report["errors"] + report["warnings"]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SPLIT, contract(FIND_B, FIND_A, PING)),
        (SCANNED, SPLIT),
        (SCANNED, contract(PING, tool("find", "b"))),
        (SCANNED, contract(tool("ping"), tool("find"), profiles="a")),
        (contract(tool("ping"), tool("find"), profiles="a"), SPLIT),
        (contract(tool("ping"), tool("find"), profiles="a"), ONLY_A),
        (EVERYWHERE, contract(tool("ping", "abc"), tool("find", "ab", conditional=True), profiles="abc")),
        (SCANNED, contract(tool("ping", text="Monday.", varies=["/description"]), tool("find"))),
        (contract(tool("ping", text="Monday.", varies=["/description"]), tool("find")), SCANNED),
    ],
)
def test_what_changes_nothing_served_is_no_change(shell, old, new):
    assert changes(shell, old, new, "--exact") == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (EVERYWHERE, ONLY_A, "no longer listed in the profile 'b'"),
        (SPLIT, ONLY_A, "no longer listed in the profile 'b'"),
        (EVERYWHERE, SPLIT, "in the profile 'b'."),
        (ONLY_A, contract(PING, tool("find", conditional=True)), "no longer listed in the profile 'a'"),
        (SCANNED, contract(tool("ping"), tool("find", conditional=True), profiles=""), "became conditional"),
    ],
)
def test_a_break_is_compatible_in_reverse(shell, old, new, said):
    [(grade, message)] = changes(shell, old, new)
    assert (grade, said in message) == ("breaking", True)
    assert [grade for grade, _ in changes(shell, new, old)] == ["compatible"]


def test_a_sole_profile_is_held_to_its_tools_when_another_is_added(shell):
    sole = contract(tool("ping"), tool("find"), profiles="b")
    assert changes(shell, sole, ONLY_A) == [("breaking", "Tool 'find' is no longer listed in the profile 'b'.")]
    assert [grade for grade, _ in changes(shell, sole, SPLIT)] == ["breaking"]


def test_a_plain_list_may_be_any_configuration(shell):
    def served(*tools):
        return [{key: value for key, value in each.items() if key != "_meta"} for each in tools]

    ours = contract(PING, FIND_A, FIND_B, omitted=["wipe"])
    for live in (served(PING), served(PING, FIND_A), served(FIND_B, PING, tool("wipe", text="Wipe."))):
        assert changes(shell, ours, live, "--exact") == changes(shell, live, ours, "--exact") == []
    assert changes(shell, ours, served(FIND_B), "--exact") == [("breaking", "Tool 'ping' was removed.")]
    assert len(changes(shell, ours, served(PING, {**FIND_B, "description": "Seek."}), "--exact")) == 1
    assert changes(shell, ours, contract(PING), "--exact") == [("breaking", "Tool 'find' was removed.")]


def test_export_takes_one_profile(shell):
    shell.write({"c.json": SPLIT})
    refused = shell.run("export", "c.json", "--to", "anthropic")
    assert (refused.exit_code, refused.stderr.count("--profile")) == (1, 1)
    chosen = shell.run("export", "c.json", "--to", "anthropic", "--profile", "b").stdout
    assert json.loads(chosen)[1]["input_schema"]["required"] == ["site"]
    assert "toollint" not in chosen
    assert "Found: 'a', 'b'." in shell.run("export", "c.json", "--to", "mcp", "--profile", "c").stderr


def test_tools_and_pick_count_a_tool_once(shell):
    shell.write({"c.json": SPLIT})
    listing = shell.run("tools", "c.json").stdout
    assert ("[conditional: b]" in listing, "\n2 tools" in listing) == (True, True)
    picked = shell.run("pick", "c.json", "seed lot", "--embedder", "none", "--format", "json")
    assert [each["name"] for each in json.loads(picked.stdout)["tools"]] == ["find"]
    assert "'find' as in 'a'" in picked.stderr


def linted(shell, *tools):
    shell.write({"c.json": list(tools)})
    report = shell.report("check", "c.json", "--all")
    return [each["check"] for each in report["errors"] + report["warnings"]]


def test_only_what_one_profile_lists_can_clash(shell):
    alone = linted(shell, FIND_A)
    assert linted(shell, FIND_A, FIND_B) == alone == ["short_description", "missing_param_description"]
    assert "duplicate_names" in linted(shell, FIND_A, FIND_B, tool("find", "a", text="Water the front bed at dawn."))
    assert "semantic_overlap" not in linted(shell, FIND_A, tool("seek", "b", text=TEXTS["find"]))
    assert "semantic_overlap" in linted(shell, FIND_A, FIND_B, tool("seek", "b", text=TEXTS["find"]))


def test_the_largest_profile_is_counted(shell):
    def numbered(profiles):
        return [tool(f"open_vent_{n}", name, text=f"Open roof vent {n}.") for n, name in enumerate(profiles)]

    for profiles, is_over in (("ab" * 128, False), ("a" + "b" * 129, True)):
        shell.write({"c.json": numbered(profiles)})
        errors = shell.report("check", "c.json", "--target", "openai")["errors"]
        assert any(each["check"] == "too_many_tools" for each in errors) == is_over


@pytest.mark.parametrize("marks", [{"conditional": 1}, {"profiles": "a"}, {"varies": [3]}])
def test_a_misshapen_mark_is_named_with_its_place(shell, marks):
    shell.write({"c.json": [{"name": "ping", "_meta": {"toollint": marks}}]})
    result = shell.run("check", "c.json")
    assert (result.exit_code, "c.json:" in result.stderr, f'"{next(iter(marks))}" is' in result.stderr) == (
        2,
        True,
        True,
    )


def test_budgets_count_the_heaviest_profile_and_judge_every_tool():
    def over(*tools):
        catalog = Catalog([Entry(ToolSpec.from_mcp(each)) for each in tools])
        report = lint(catalog, Settings(token_budget=300, tool_token_budget=250), for_build=False)
        return [each.message.split(" takes")[0] for each in report.findings if each.check == "token_budget"]

    def long(name, profiles, words=150):
        return tool(name, profiles, text="Sow. " * words)

    assert over(long("x", "a"), long("y", "b")) == []
    assert over(long("x", "a"), long("y", "a"), long("z", "b", 200)) == ["Tool 'z'", "Toolset 'shop'"]


def test_eval_and_the_built_list_hold_a_tool_once(shell):
    shell.write({"c.json": SPLIT})
    with click.Context(click.Command("eval")):
        subject = load_subject(["c.json"], EvalSettings(), overrides=False)
    assert [spec.name for spec in subject.tools] == ["ping", "find"]
    shell.built("c.json")
    assert shell.run("check").exit_code == 0
