import pytest

from tests.frameworks.harness import scan

HEADER = """
from typing import Annotated
from pydantic import Field
from google.adk.tools import FunctionTool

def dig(depth: Annotated[int, Field(description="How deep.")], tool_context, spade):
    "Dig."
"""


@pytest.mark.parametrize(("version", "description"), [("2.9.0", None), ("2.10.0", "How deep.")])
def test_only_later_versions_read_annotated(version, description):
    [entry] = scan(HEADER + "FunctionTool(dig)", versions={"google-adk": version}).entries
    properties = entry.spec.input_schema["properties"]
    assert (list(properties), properties["depth"].get("description")) == (["depth", "spade"], description)


def test_version_1_is_unresolved():
    [finding] = scan(HEADER + "FunctionTool(dig)", versions={"google-adk": "1.20.0"}).findings
    assert (finding.check, finding.tools) == ("unresolved", ["dig"])
    assert "framework-versions" in finding.message


def test_a_subclass_that_hides_parameters_is_unresolved():
    source = """
class Equipped(FunctionTool):
    def __init__(self, func):
        super().__init__(func)
        self._ignore_params.append("spade")

Equipped(dig)
"""
    [finding] = scan(HEADER + source, versions={}).findings
    assert finding.tools == ["dig"]
    assert "hidden-parameters" in finding.remedy


def test_other_google_libraries_and_built_in_tools_are_passed_over():
    source = """
from google.adk.agents import Agent
from google.adk.tools import AgentTool, google_search
from google.cloud import dialogflow
dialogflow.Agent(tools=[dig])
Agent(name="head", tools=[google_search, AgentTool(agent=Agent(name="hand"))])
"""
    catalog = scan(HEADER + source, versions={})
    assert (catalog.entries, catalog.findings) == ([], [])
