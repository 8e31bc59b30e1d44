"""LangChain and CrewAI: what needs no framework installed."""

import pytest

from tests.scanner.packages import PING, doubted, found, scan

LANGCHAIN = "from typing import Annotated\nfrom langchain_core.tools import BaseTool, StructuredTool, Tool, tool\n"


@pytest.mark.parametrize(
    "code",
    [
        "tool(ping)",
        "StructuredTool.from_function(func=ping)",
        "Tool('ping', ping, 'Ping a host.')",
        "from langchain.agents import create_agent\ncreate_agent('model', tools=[ping])",
        "from langgraph.prebuilt import ToolNode\nToolNode([tool(ping)])",
        "from crewai.tools import tool\ntool('Ping!')(ping)",
    ],
)
def test_ways_to_define(code):
    assert found(scan(LANGCHAIN, PING, code)) == {"ping": "Ping a host."}


@pytest.mark.parametrize(
    "code",
    [
        "class Base(BaseTool):\n    def _run(self): ...",
        "class Base(StructuredTool):\n    pass",
        "def make(name, f):\n    return Tool(name, f, 'Wrapped.')",
        "from crewai.project import tool\nclass Crew:\n    @tool\n    def search(self): ...",
    ],
)
def test_what_is_no_tool(code):
    assert found(scan(LANGCHAIN, PING, code)) == {}


@pytest.mark.parametrize(
    "code",
    [
        PING + "import other\ntool(ping, args_schema=other.Input)",
        "class Ping(BaseTool):\n    name: str = 'ping'\n    def _run(self): ...\n    def get_input_schema(self): ...",
    ],
)
def test_what_cannot_be_proved(code):
    assert doubted(scan(LANGCHAIN, code)) == [["ping"]]


def test_text_inside_a_union_is_lost():
    (entry,) = scan(LANGCHAIN, "@tool\ndef ping(host: Annotated[str, 'Where.'] | None):\n    'Ping.'").entries
    (lost,) = entry.authoring.lost
    assert "Put the union inside" in lost.remedy


def test_a_class_with_a_model_does_not_depend_on_its_method():
    code = """
    import other
    from pydantic import BaseModel
    class Input(BaseModel):
        host: str
    class Ping(BaseTool):
        name: str = "ping"
        description: str = "Ping a host."
        args_schema: type = Input
        @other.retry(3)
        def _run(self, host): ...
    """
    assert found(scan(LANGCHAIN, code)) == {"ping": "Ping a host."}
