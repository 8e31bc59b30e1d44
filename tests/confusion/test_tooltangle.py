"""Each kind of command, setting and call that tooltangle 0.2.0's users write works, or names its counterpart."""

import json
import shlex
import sys
from pathlib import Path

import pytest

import toollint
from tests.confusion.providers import Call, best_match, serve
from tests.confusion.test_eval_command import run
from tests.marks import needs_3_11

pytestmark = needs_3_11

AGENT = '''
def water_bed(bed: str):
    """Water the plants of a garden bed."""

def weed_bed(bed: str):
    """Pull the weeds from a garden bed."""

TOOLS = [water_bed, weed_bed]
'''
SERVER = f"""{AGENT}
from mcp.server.mcpserver import MCPServer
server = MCPServer("garden")
for tool in TOOLS:
    server.add_tool(tool)
server.run()
"""
SETTINGS = """
model = "google_genai:tiny"
generator = "google_genai:writer"
generator_fallbacks = ["google_genai:spare"]
language = "Dutch"
queries_per_tool = 4
contrast_pairs = 1
queries_per_contrast = 2
concurrency = 2
requests_per_minute = 60000
system_prompt = "You tend a garden."
model_options = { temperature = 0.5 }

[prices]
"google_genai:tiny" = [0.1, 0.2]
"google_genai:large" = [3, 4]
"""
LINES = [
    {"id": "1", "text": "My plants droop", "tool": "python.water_bed", "accepted": ["python.water_bed"]}
    | {"kind": "contrast", "split": "dev", "against": "python.weed_bed"},
    {"id": "2", "text": "So many weeds", "tool": "python.weed_bed", "accepted": ["python.weed_bed"]}
    | {"kind": "plain", "split": "holdout"},
    {"id": "3", "text": "Hello", "accepted": [], "kind": "no_tool", "split": "dev"},
]


@pytest.fixture
def provider(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("my_agent", ".tooltangle"):
        Path(folder).mkdir()
    Path("my_agent/tools.py").write_text(AGENT)
    Path("tooltangle.toml").write_text(SETTINGS)
    Path(".tooltangle/queries.jsonl").write_text("\n".join(map(json.dumps, LINES)))
    config = json.dumps({"mcpServers": {"garden": {"command": sys.executable, "args": ["-c", SERVER]}}})
    Path("mcp.json").write_text(config)
    with serve(monkeypatch) as provider:
        provider.choose = lambda request: (name := best_match(request)) and Call(name, {"bed": "north"})
        yield provider


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("--help", "eval"),
        ("tools mcp.json", "weed_bed"),
        ("tools my_agent/tools.py:TOOLS", "weed_bed"),
        ("fix my_agent/tools.py:TOOLS", "nothing to rewrite"),
        ("compare my_agent/tools.py:TOOLS -m google_genai:large -m google_genai:tiny", "Use google_genai:tiny"),
    ],
)
def test_a_command_works_under_our_name(provider, command, printed):
    result = run(*command.split())
    assert result.exit_code == 0 and printed in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("mcp.json --model openai:tiny --generator openai:writer", 2),
        ("my_agent/tools.py:TOOLS --yes", 2),
        ("my_agent/tools.py:TOOLS -m openai:tiny -y --no-overrides", 2),
        ("my_agent/tools.py:TOOLS", 0),
    ],
)
def test_check_asks_no_model_and_prints_a_command_that_does(provider, arguments, status):
    result = run("check", *arguments.split())
    assert (result.exit_code, provider.requests) == (status, [])
    measured = run("eval", *shlex.split(result.stderr.partition("toollint eval")[2].partition("`")[0]))
    assert measured.exit_code == 0 and "accuracy 1.00 [0.44, 1.00] on 3 messages" in measured.stdout
    assert provider.requests[0].protocol == ("chat" if "openai" in arguments else "gemini")
    assert provider.requests[0].system == "You tend a garden."
    assert not Path(".toollint/queries.jsonl").exists()


def test_another_of_langchains_providers_is_told_the_way_in(provider):
    result = run("eval", "my_agent/tools.py:TOOLS", "--model", "ollama:tiny")
    assert result.exit_code == 2 and "openai-chat:NAME" in result.stderr


def test_apply_overrides_needs_only_our_import(provider):
    def water_bed():
        """Water a bed."""

    Path("tooltangle.overrides.yaml").write_text("python:\n  water_bed: Soak dry soil.\n")
    [tool] = toollint.apply_overrides([water_bed])
    assert tool.__toollint_description__ == "Soak dry soil."
