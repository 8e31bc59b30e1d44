"""Outputs that cannot be written, and text that could act on whatever shows it."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.limits.capped import resource, run_capped
from tests.limits.documents import TOOL, readers_of, write
from toollint.cli import main

HOSTILE = "種\x1b[2J\x9b2J\u202e\n::error::[red]<img src=x>`[a](b)` {0} %0A"


@pytest.mark.parametrize(
    ("arguments", "file"),
    [
        (["build", "list.json"], "_build/tools.json"),
        (["check", "list.json", "--write-baseline"], "toollint-baseline.json"),
    ],
    ids=["build", "baseline"],
)
def test_a_full_disk_leaves_the_old_file_whole(tmp_path, arguments, file):
    old = '{"format": 1, "findings": []}'
    write(tmp_path, {"list.json": [{"name": "mow"}, {"name": "rake"}], file: old})
    before = sorted(tmp_path.rglob("*"))
    done = subprocess.run(
        [sys.executable, "-B", "-m", "toollint", *arguments],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
    )
    assert (done.returncode, done.stderr.startswith(f"error: {file}: cannot be written")) == (2, True)
    assert ((tmp_path / file).read_text(), sorted(tmp_path.rglob("*"))) == (old, before)


def test_only_a_regular_file_is_replaced(tmp_path):
    write(tmp_path, {"list.json": TOOL})
    (tmp_path / "_build").mkdir()
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "_build/tools.json").symlink_to(tmp_path / "pipe")
    done = run_capped("build", "list.json", cwd=tmp_path)
    assert (done.returncode, "not a regular file" in done.stderr, (tmp_path / "pipe").is_fifo()) == (2, True, True)


@pytest.mark.parametrize("arguments", readers_of("list.json")[1:], ids=lambda arguments: arguments[0])
def test_a_closed_pipe_is_no_failure(tmp_path, arguments):
    write(tmp_path, {"list.json": TOOL})
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        done = run_capped(*arguments, cwd=tmp_path, stdout=closed)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("arguments", [["tools", "new.json"], ["diff", "old.json", "new.json"]], ids=["tools", "diff"])
def test_a_narrow_terminal_gets_other_scripts_spelled_out(tmp_path, arguments, encoding):
    write(tmp_path, {"old.json": TOOL, "new.json": {"name": "種", "description": "Посади 🌱."}})
    done = run_capped(*arguments, cwd=tmp_path, env={"PYTHONIOENCODING": encoding})
    assert (done.returncode, done.stderr) == (1, "")
    assert "\\u7a2e" in done.stdout
    assert "種" not in done.stdout


@pytest.fixture
def run(tmp_path, monkeypatch):
    schema = {"type": "object", "properties": {HOSTILE: {"type": "integer", "default": HOSTILE}}}
    ours = {"toollint": {"toolset": HOSTILE}}
    tool = {"name": HOSTILE, "description": f"Mow {HOSTILE}", "inputSchema": schema, "_meta": ours}
    write(tmp_path, {"old.json": [TOOL], "new.json": [TOOL, tool | {"source_file": HOSTILE}]})
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return lambda *arguments: CliRunner().invoke(main, arguments, color=True)


@pytest.mark.parametrize(
    "command",
    [
        *(f"tools new.json --format {form}" for form in ("rich", "json", "sarif", "github")),
        *(f"diff old.json new.json --format {form}" for form in ("rich", "markdown", "json", "sarif", "github")),
        "pick new.json mow --embedder none",
    ],
)
def test_hostile_text_stays_text_in_every_report(run, command):
    result = run(*command.split())
    assert result.exit_code in (0, 1)
    assert "[red]<img" in result.stdout.replace("\\", "")
    assert result.output.replace("\n", "").isprintable()
    assert "\n::error::" not in result.output


def test_markup_in_a_name_is_set_as_code_in_markdown(run):
    line = run("diff", "old.json", "new.json", "--format", "markdown").stdout.splitlines()[-1]
    assert line.startswith("- Tool `` 種")
    assert line.endswith("<img src=x>`[a](b)` {0} %0A `` is new.")


def test_an_export_to_a_terminal_has_no_control_codes_and_the_same_value(tmp_path):
    write(tmp_path, {"list.json": TOOL | {"description": HOSTILE}})
    controller, terminal = os.openpty()
    with os.fdopen(controller, "rb") as screen, os.fdopen(terminal) as stdout:
        run_capped("export", "list.json", "--to", "mcp", cwd=tmp_path, stdout=stdout)
        text = ""
        while not text.endswith("\n}\r\n"):
            text += screen.readline().decode()
    assert {"\x1b", "\x9b"}.isdisjoint(text)
    assert json.loads(text)["tools"][0]["description"] == HOSTILE


@pytest.mark.parametrize("arguments", [["export", ".", "--to", "contract"], ["check", ".", "--format", "sarif"]])
def test_a_lone_surrogate_from_python_source_stays_an_escape_in_json(tmp_path, arguments):
    write(tmp_path, {"lawn.py": 'from toollint import tool\n\n@tool(name="mow\\ud800")\ndef mow(): ...\n'})
    assert "mow\ud800" in json.dumps(json.loads(run_capped(*arguments, cwd=tmp_path).stdout), ensure_ascii=False)
