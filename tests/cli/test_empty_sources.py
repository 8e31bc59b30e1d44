"""A command that was given no tools does not pass."""

import pytest

DIG = [{"name": "dig", "description": "Dig a bed.", "inputSchema": {"type": "object"}}]


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n", b"[]", b'{"tools": []}'])
@pytest.mark.parametrize(
    "command",
    [
        "diff none.json dig.json",
        "diff - dig.json",
        "check none.json",
        "check -",
        "export none.json --to mcp",
        "none.json",
    ],
)
def test_a_file_without_tools_is_an_error(shell, content, command):
    shell.write({"none.json": content, "dig.json": DIG})
    result = shell.run(*command.split(), stdin=content)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "no tools" in result.stderr.lower()


def test_other_sources_do_not_excuse_an_empty_file(shell):
    shell.write({"none.json": "", "dig.json": DIG, "helpers.py": ""})
    assert shell.run("check", "dig.json", "none.json").exit_code == 2
    assert shell.run("check", "dig.json", "helpers.py").exit_code == 0


def test_diff_needs_old_tools_but_no_new_ones(shell):
    shell.write({"old/a.py": "", "dig.json": DIG, "none.json": []})
    assert shell.run("diff", "old", "dig.json").exit_code == 2
    assert shell.run("diff", "dig.json", "none.json").exit_code == 1
