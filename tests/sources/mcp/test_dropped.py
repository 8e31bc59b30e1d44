"""Entries that a client does not load. No entry here can start or reach anything."""

import json
import re

import pytest

from tests.marks import needs_3_11
from toollint.lint import RULES

pytestmark = needs_3_11

REMOTE = {"url": "nowhere"}
LOCAL = {"command": "./absent"}


def dropped(shell, *arguments):
    warnings = shell.report("check", *arguments)["warnings"]
    return [each["message"] for each in warnings if each["check"] == "dropped_server"]


@pytest.mark.parametrize(
    ("file", "config", "cause"),
    [
        (".mcp.json", {"mcpServers": {"a": REMOTE}}, 'claude-code: it has a "url" but no "type"'),
        (".mcp.json", {"mcpServers": {"a": REMOTE | {"type": "streamableHttp"}}}, 'its "type"'),
        (".mcp.json", {"mcpServers": {"workspace": LOCAL}}, "reserved"),
        (".mcp.json", {"servers": {"a": LOCAL}}, 'under "servers"'),
        (".mcp.json", "// mine\n" + json.dumps({"mcpServers": {"a": LOCAL}}), "a comment"),
        ("claude_desktop_config.json", {"mcpServers": {"a": REMOTE}}, 'claude-desktop: it has no "command"'),
        (".vscode/mcp.json", {"mcpServers": {"a": LOCAL}}, 'vscode: it is under "mcpServers"'),
        (".cursor/mcp.json", {"mcpServers": {"workspace": REMOTE}}, None),
        (".mcp.json", {"mcpServers": {"a": REMOTE | {"type": "streamable-http"}, "b": LOCAL}}, None),
        ("mcp.json", {"mcpServers": {"a": REMOTE}}, None),
    ],
)
def test_a_clients_own_file(shell, file, config, cause):
    shell.write({file: config})
    assert [cause in message for message in dropped(shell, file)] == ([True] if cause else [])


def test_targets_choose_the_client(shell):
    shell.write({name: {"mcpServers": {"a": REMOTE}} for name in ("mcp.json", ".mcp.json")})
    assert len(dropped(shell, "mcp.json", "--target", "claude-code")) == 1
    assert dropped(shell, ".mcp.json", "--target", "cursor") == dropped(shell, ".") == []


def test_a_client_starts_nothing_under_a_key_that_it_ignores(shell):
    shell.write({".vscode/mcp.json": {"mcpServers": {"a": LOCAL}}})
    report = shell.report("check", "vscode")
    assert (report["errors"], [each["check"] for each in report["warnings"]]) == ([], ["dropped_server"])


def test_the_manuals_examples_in_a_folder(shell):
    counts = []
    for example in re.findall(r"```json\n(.*?)```", RULES["dropped_server"].manual, re.DOTALL):
        shell.write({".mcp.json": example})
        counts.append(len(dropped(shell, ".", "--target", "claude-code")))
    assert counts == [1, 0]
