"""The hooks of .pre-commit-hooks.yaml, run as pre-commit runs them."""

import sys
from pathlib import Path

import pytest
import yaml

from tests.builds.capture.servers import edit, shop

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "hook", [hook for hook in HOOKS if hook["id"] != "toollint-capture"], ids=lambda hook: hook["id"]
)
def test_a_hook_judges_a_fresh_checkout(shell, hook):
    arguments = [*hook["entry"].split()[1:], *hook.get("args", [])]
    shell.write({"src/garden/__init__.py": shell.marked("sow")})
    assert shell.run(*arguments).exit_code == 0
    shell.write({"src/garden/__init__.py": "from toollint import tool\n\n@tool\ndef sow(): ...\n"})
    assert shell.run(*arguments).exit_code == 1


def test_the_capture_hook_changes_the_file_only_when_it_is_stale(shell, monkeypatch):
    [arguments] = (hook["entry"].split()[1:] for hook in HOOKS if hook["id"] == "toollint-capture")
    root = shop(Path())
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", sys.prefix)

    def captured():
        assert shell.run(*arguments).exit_code == 0
        return (root / "toollint-capture.json").read_bytes()

    first = captured()
    edit(root, "src/shop/server.py", "[number] * limit", "None")
    assert captured() == first
    edit(root, "src/shop/server.py", "parcels", "crates")
    assert captured() != first
