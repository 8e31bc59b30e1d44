"""OpenAI Agents, Pydantic AI and Anthropic's SDK, where no installed framework is needed to tell what is right."""

import pytest

from tests.frameworks.harness import scan

OPENAI = "from agents import Agent, WebSearchTool, function_tool\n"
PYDANTIC = "from pydantic_ai import Agent, RunContext\nagent = Agent()\n"
EDIT = "def edit(ctx, it):\n    it.description = ctx.deps\n    return it\n"
DIG = 'def dig(bed: str):\n    """Dig a bed."""\n'


def test_a_projects_own_agents_package_is_not_the_sdk():
    own = "class Agent: ...\ndef function_tool(function):\n    return function\n"
    catalog = scan({"agents/__init__.py": own, "garden.py": f"{OPENAI}@function_tool\n{DIG}"})
    assert (catalog.entries, catalog.findings, catalog.frameworks) == ([], [], {})


def test_an_agent_is_the_toolset_of_the_tools_that_the_package_makes():
    agent = "from elsewhere import more\nAgent(name='gardener', tools=[dig, WebSearchTool(), *more()])"
    catalog = scan(f"{OPENAI}@function_tool\n{DIG}{agent}")
    assert [(each.spec.toolset, each.spec.name) for each in catalog.entries] == [("gardener", "dig")]
    assert catalog.findings == []


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"{OPENAI}@function_tool\ndef dig(beds: dict[str, int]): ...", "strict mode allows no dict"),
        (f"{OPENAI}@function_tool\ndef dig(**beds: int): ...", "is variadic"),
        (f"{PYDANTIC}@agent.tool\n{DIG}", "is no `RunContext`"),
        (f"{PYDANTIC}@agent.tool_plain\ndef dig(ctx: RunContext): ...", "takes the context"),
        (
            f"{PYDANTIC}{EDIT}@agent.tool_plain(prepare=edit)\n{DIG}",
            "`prepare`",
        ),
        (f"import anthropic, contextlib\n@anthropic.beta_tool\n@contextlib.contextmanager\n{DIG}", "context"),
    ],
)
def test_what_is_refused_or_changed_at_run_time_is_reported(source, cause):
    catalog = scan(source)
    [finding] = catalog.findings
    assert cause in finding.message
    assert catalog.entries == []


@pytest.mark.parametrize("head", [f"{PYDANTIC}@agent.tool_plain", "from anthropic import beta_tool\n@beta_tool"])
def test_a_bare_string_is_lost(head):
    [entry] = scan(f'from typing import Annotated\n{head}\ndef dig(bed: Annotated[str, "Which one."]): ...').entries
    [lost] = entry.authoring.lost
    assert "ignores a bare string" in lost.reason
