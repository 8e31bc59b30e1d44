import pytest

from tests.scanner.mcp_servers import TOOLS, TYPES, scan, served_and_scanned

HEADER = """
from typing import Annotated
from pydantic import Field
from fastmcp import Context, FastMCP
from fastmcp.dependencies import CurrentContext, Depends
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Image
server = FastMCP("garden")
"""
OWN_TOOLS = '''
@server.tool
def injected(a: int, ctx: Context = CurrentContext(), b: str = Depends(lambda: "b")) -> ToolResult: ...

@server.tool("by_position", description="", tags={"a"}, output_schema=None)
def unstructured() -> Bed:
    """Unused."""

@server.tool(output_schema={"type": "object", "title": "Kept"})
def given_output() -> int: ...

@server.tool
def gives_content() -> list[TextContent]: ...

class LockedShed(Shed):
    def lock(self, code: int) -> None: ...

server.tool(LockedShed().lock, name="inherited")
'''


@pytest.mark.parametrize(
    "header",
    [HEADER, HEADER.replace('"garden"', '"garden", dereference_schemas=False')],
    ids=["inlined", "with definitions"],
)
def test_scan_equals_what_the_server_lists(tmp_path, header):
    served, scanned = served_and_scanned(TYPES + header + TOOLS + OWN_TOOLS, "fastmcp", tmp_path)
    assert len(served) > 25
    assert scanned == served


@pytest.mark.parametrize(("version", "is_parsed"), [("2.13.3", False), ("3.1.1", False), ("3.4.16", True)])
def test_only_later_versions_parse_the_docstring(version, is_parsed):
    source = '@server.tool\ndef dig(depth: int):\n    """Dig.\n\n    Args:\n        depth: How deep.\n    """'
    [entry] = scan(HEADER + source, fastmcp=version).entries
    assert ("description" in entry.spec.input_schema["properties"]["depth"]) is is_parsed
    assert (entry.spec.description == "Dig.") is is_parsed
    assert entry.authoring.lost == ()


@pytest.mark.parametrize("parameters", ["*rest", "**more", "depth, /"])
def test_a_function_that_fastmcp_refuses_is_reported(parameters):
    [finding] = scan(f"{HEADER}@server.tool\ndef dig({parameters}): ...").findings
    assert "raises ValueError" in finding.message


def test_lost_text_says_how_to_write_it():
    source = '''
@server.tool
def dig(a: Annotated[int, "A."] | None, b: Annotated[int, "B.", Field(ge=1)], c: Annotated[int, "C."]):
    """Dig.

    Args:
        c: Unused.

    Mind the cables.
    """
'''
    remedies = {each.parameter: each.remedy for each in scan(HEADER + source).entries[0].authoring.lost}
    assert list(remedies) == [None, "a", "b"]
    assert "above" in remedies[None]
    assert "Annotated[... | None" in remedies["a"]
    assert "Field(description=" in remedies["b"]
