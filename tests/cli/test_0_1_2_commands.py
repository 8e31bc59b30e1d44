"""The options, exit statuses, files and reports that scripts written for toollint 0.1.2 rely on."""

import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

SENTENCE = "Find a plant by its label and report which bed it grows in."
CLEAN = {"name": "find_plant", "description": SENTENCE}
WARNED = {"name": "find_plant", "description": "Find a plant."}
FAULTY = {"name": "find_plant"}
GARDEN = f'''from toollint import tool

@tool
def find_plant(label: str, limit: int = 5, note=None) -> str:
    """{SENTENCE}

    Args:
        label: Étiquette on the pot.
    """
'''


def summary(findings):
    return [(finding["check"], finding["tools"], finding["files"]) for finding in findings]


def test_version_and_module_entry_point():
    done = subprocess.run([sys.executable, "-m", "toollint", "--version"], capture_output=True, text=True, check=True)
    assert done.stdout == f"toollint {version('toollint-build')}\n"


@pytest.mark.parametrize(("tool", "status"), [(CLEAN, 0), (WARNED, 0), (FAULTY, 1)])
def test_exit_status_follows_errors_except_for_build(shell, tool, status):
    shell.write({"tools/plants.json": [tool], "src/empty.py": ""})
    assert shell.run().exit_code == status
    assert Path("_build/tools.json").exists()
    assert shell.run("check").exit_code == status
    assert shell.run("check", "tools/plants.json").exit_code == status
    assert shell.run("check", "--stdin", stdin=json.dumps(tool)).exit_code == status
    assert shell.run("build").exit_code == 0


def test_a_project_without_tools_passes_but_an_empty_list_does_not(shell):
    shell.write({"src/empty.py": "", "empty.json": ""})
    result = shell.run()
    assert (result.exit_code, Path("_build/tools.json").read_text()) == (0, "[]")
    assert "No tools were found" in result.stderr
    assert shell.run("check", "empty.json").exit_code == 2
    assert shell.run("check", "--stdin", stdin="").exit_code == 2


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--nonsense"], "--nonsense"),
        (["--thr", "0.5"], "--thr"),
        (["--format", "xml"], "xml"),
        (["check", "--threshold", "high"], "high"),
        (["check"], "toollint build"),
        (["check", "absent.json"], "absent.json"),
        (["--src", "absent"], "absent"),
        (["build", "--src", "absent"], "absent"),
        (["--src", ""], "''"),
        (["--src", "lib", "check"], "--src"),
        (["chekc"], "Did you mean 'check'"),
        (["export", ".", "--to", "nowhere"], "nowhere"),
    ],
)
def test_a_run_that_cannot_start_exits_with_2(shell, arguments, named):
    result = shell.run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert named in result.stderr
    assert not Path("_build").exists()


@pytest.mark.parametrize("text", ['[{"name": ', '[{"description": "No name."}]', "[1]"])
def test_a_bad_list_is_refused_with_its_name(shell, text):
    shell.write({"bad.json": text})
    for result, name in (
        (shell.run("check", "bad.json"), "bad.json"),
        (shell.run("check", "-", stdin=text), "<stdin>"),
    ):
        assert result.exit_code == 2
        assert result.stderr.startswith(f"error: {name}")


def test_stdin_wins_over_a_file(shell):
    assert shell.report("check", "absent.json", "--stdin", stdin=json.dumps([CLEAN]))["tools"] == 1


@pytest.mark.parametrize("threshold", ["-1", "7", "inf", "nan"])
def test_any_float_is_a_threshold(shell, threshold):
    tools = [CLEAN, {"name": "order_mulch", "description": "Order mulch."}]
    assert shell.report("check", "--stdin", f"--threshold={threshold}", stdin=json.dumps(tools))["tools"] == 2


def test_the_tool_list_byte_for_byte(shell):
    shell.write({"src/garden.py": GARDEN})
    shell.built("--src", "./src/")
    parameters = [
        {"name": "label", "type": "str", "description": "Étiquette on the pot.", "required": True, "parameters": []},
        {"name": "limit", "type": "int", "description": None, "required": False, "parameters": []},
        {"name": "note", "type": "Any", "description": None, "required": False, "parameters": []},
    ]
    expected = [CLEAN | {"source_file": "src/garden.py", "source_line": 4, "parameters": parameters}]
    assert Path("_build/tools.json").read_bytes() == json.dumps(expected, indent=2, ensure_ascii=False).encode()


@pytest.mark.parametrize("arguments", [["--src", "lib", "build"], ["build", "--src", "lib"], ["--src", "lib"]])
def test_src_moves_the_code_but_not_tools_or_the_output(shell, arguments):
    shell.write({"lib/a.py": shell.marked("here"), "src/b.py": shell.marked("elsewhere"), "tools/c.json": CLEAN})
    assert shell.run(*arguments).exit_code == 0
    listed = json.loads(Path("_build/tools.json").read_text())
    assert [(tool["name"], tool["source_file"]) for tool in listed] == [
        ("here", "lib/a.py"),
        ("find_plant", "tools/c.json"),
    ]


def test_src_may_be_a_file(shell):
    shell.write({"lib/a.py": shell.marked("wanted"), "lib/b.py": shell.marked("other")})
    assert [tool["name"] for tool in shell.built("--src", "lib/a.py")] == ["wanted"]


def test_options_before_check_apply_to_it(shell):
    shell.write({"list.json": [WARNED]})
    assert json.loads(shell.run("--format", "json", "check", "list.json").stdout)["ok"]
    assert shell.run("--quiet", "check", "list.json").stdout == ""


def test_the_tools_folder(shell):
    shell.write(
        {
            "tools/a.json": [{"name": "first", "description": "Old."}, {"name": "second", "source_line": 9}],
            "tools/b.json": '\n{"name": "first", "description": "New.", "source_file": "x.py", "colour": 1}\n\n',
            "tools/nested/c.json": [{"name": "ignored"}],
        }
    )
    assert shell.built() == [
        {"name": "first", "description": "New.", "source_file": "tools/b.json", "source_line": None, "parameters": []},
        {"name": "second", "description": None, "source_file": "tools/a.json", "source_line": 9, "parameters": []},
    ]
    result = shell.run("--format", "json")
    assert "'first'" in result.stderr
    assert "duplicate_names" not in result.stdout


def test_a_name_shared_by_python_and_json_is_an_error(shell):
    shell.write({"src/garden.py": GARDEN, "tools/plants.json": [CLEAN]})
    expected = ("duplicate_names", ["find_plant"], ["src/garden.py", "tools/plants.json"])
    assert summary(shell.report()["errors"])[0] == expected
    assert summary(shell.report("check")["errors"])[0] == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tools/bad.json", "{"),
        ("tools/bad.json", '[{"description": "No name."}]'),
        ("tools/bad.json", b'[{"name": "caf\xe9"}]'),
        ("src/bad.py", "from toollint import tool\n@tool\ndef broken(:\n"),
    ],
)
def test_a_file_that_cannot_be_read_fails_the_run_and_spares_the_rest(shell, name, text):
    shell.write({name: text, "tools/good.json": [CLEAN]})
    report = shell.report()
    assert (report["tools"], summary(report["errors"])[0][::2]) == (1, ("unresolved", [name]))
    result = shell.run("build")
    assert result.exit_code == 1
    assert name in result.stderr


def test_the_checks_their_order_and_their_files(shell):
    nested = [{"name": "a", "description": "A.", "required": False}, {"name": "b"}]
    tools = [
        {"name": "fs.read", "description": "Whatever.", "parameters": [{"name": "options", "parameters": nested}]},
        {"name": "ping", "source_file": "net.py", "parameters": [{"name": "host", "description": " "}]},
        {"name": "ping", "description": " \n"},
    ]
    report = shell.report("check", "--stdin", stdin=json.dumps(tools))
    assert list(report)[:5] == ["tools", "errors", "warnings", "skipped", "ok"]
    original = {"duplicate_names", "missing_description", "required_after_optional", "semantic_overlap"}
    assert [finding for finding in summary(report["errors"]) if finding[0] in original] == [
        ("duplicate_names", ["ping"], ["net.py", ""]),
        ("missing_description", ["ping"], ["net.py"]),
        ("missing_description", ["ping"], [""]),
        ("required_after_optional", ["fs.read"], [""]),
    ]
    assert summary(report["warnings"]) == [
        *[("short_description", ["fs.read"], [""])] * 2,
        *[("missing_param_description", ["fs.read"], [])] * 2,
        ("missing_param_description", ["ping"], ["net.py"]),
    ]
    assert "'fs.read.options.b'" in report["warnings"][3]["message"]


@pytest.mark.parametrize("key", ["inputSchema", "parameters"])
def test_the_parameters_of_a_json_schema_are_checked(shell, key):
    shell.write({"list.json": [CLEAN | {key: {"type": "object", "properties": {"label": {"type": "string"}}}}]})
    [warning] = shell.report("check", "list.json")["warnings"]
    assert (warning["parameter"], warning["places"][0]["line"]) == ("label", 8)


@pytest.mark.parametrize("verb", ["Retrieve", "Add", "Set", "Finds"])
def test_ordinary_verbs_pass(shell, verb):
    tool = CLEAN | {"description": SENTENCE.replace("Find", verb)}
    assert shell.report("check", "--stdin", stdin=json.dumps(tool))["warnings"] == []


def test_the_text_report(shell):
    shell.write({"tools/a.json": [CLEAN]})
    built, verdict = shell.run().stdout.splitlines()
    assert built.startswith("Built 1 tool")
    assert built.endswith("_build/tools.json")
    assert verdict.startswith("✓ 1 tool")

    shell.write({"tools/b.json": [{"name": "mow[/tmp]"}, {"name": "[bold]", "description": "Order mulch."}]})
    text = shell.run().stdout
    assert text.splitlines()[1].startswith("3 tools • ")
    assert "  ✗ Tool 'mow[/tmp]'" in text
    assert "  ⚠ " in text
    assert "'[bold]'" in text
    assert "\x1b" not in text


def test_quiet_hides_everything_unless_there_are_errors(shell):
    shell.write({"tools/a.json": [WARNED]})
    assert shell.run("--quiet").output == ""
    assert shell.report("--quiet")["warnings"]
    shell.write({"tools/b.json": [{"name": "mow"}]})
    assert shell.run("--quiet").stdout == shell.run().stdout
