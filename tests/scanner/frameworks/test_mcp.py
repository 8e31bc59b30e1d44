import pytest

from tests.marks import needs_3_11
from tests.scanner.mcp_servers import TOOLS, TYPES, scan, served_and_scanned

HEADER = """
from typing import Annotated
from pydantic import BaseModel, Field
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.types import CallToolResult, TextContent, Tool, ToolAnnotations
server = MCPServer("garden")
"""
OWN_TOOLS = """
class OurContext(Context): ...

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def injected(first: int, given: "OurContext", ctx: str, *rest: int, **more: str) -> CallToolResult: ...

@server.tool(structured_output=False)
def unstructured(ctx: Context[None, None]) -> Bed: ...

@server.tool(structured_output=True)
def forced() -> dict: ...

@server.tool()
def gives_content() -> list[TextContent]: ...

@server.tool()
def gives_result() -> Annotated[CallToolResult, Bed]: ...
"""


@needs_3_11
def test_scan_equals_what_the_server_lists(tmp_path):
    served, scanned = served_and_scanned(TYPES + HEADER + TOOLS + OWN_TOOLS, "mcp", tmp_path)
    assert len(served) > 25
    assert scanned == served


def test_icons_are_kept_unless_they_are_unknown():
    source = """
import os
from mcp.types import Icon
SPADE = Icon(src="https://garden.invalid/spade.png", mime_type="image/png", sizes=["48x48"], theme=None)
@server.tool(icons=[SPADE])
def dig() -> None: ...
@server.tool(icons=[SPADE, Icon(src=os.environ["RAKE"])])
def rake() -> None: ...
"""
    spade = {"src": "https://garden.invalid/spade.png", "mimeType": "image/png", "sizes": ["48x48"]}
    assert [entry.spec.icons for entry in scan(HEADER + source, mcp="2.4.1").entries] == [[spade], None]


def test_version_1_has_titles():
    source = HEADER + "@server.tool(name='other')\ndef dig(depth_cm: int, tool) -> dict[str, int]: ..."
    spec = scan(source, mcp="1.30.0").entries[0].spec
    assert spec.input_schema == {
        "properties": {
            "depth_cm": {"title": "Depth Cm", "type": "integer"},
            "tool": {"title": "tool", "type": "string"},
        },
        "required": ["depth_cm", "tool"],
        "title": "digArguments",
        "type": "object",
    }
    assert spec.output_schema["title"] == "digDictOutput"


def test_low_level_tools():
    source = """
from mcp.server import Server
class Dig(BaseModel):
    depth: int
server = Server("garden")
TOOLS = [
    Tool(name="dig", description="Dig.", inputSchema=Dig.model_json_schema()),
    Tool(name="rest", input_schema={"type": "object"}, outputSchema={"type": "object"}, _meta={"a": 1}),
]
"""
    dig, rest = (entry.spec for entry in scan(HEADER + source).entries)
    assert (dig.description, dig.input_schema["required"]) == ("Dig.", ["depth"])
    assert (rest.input_schema, rest.output_schema, rest.meta) == ({"type": "object"}, {"type": "object"}, {"a": 1})


@pytest.mark.parametrize(
    ("options", "parameters", "cause"),
    [
        ("description=os.environ['A']", "", "os.environ"),
        ("annotations=ToolAnnotations(readOnlyHint=os.getenv('A'))", "", "os.getenv"),
        ("name='dig', **os.environ", "", "os.environ"),
        ("", "ctx: elsewhere.Context", "elsewhere.Context"),
    ],
)
def test_what_cannot_be_proved_is_reported(options, parameters, cause):
    catalog = scan(f"{HEADER}import os, elsewhere\n@server.tool({options})\ndef dig({parameters}): ...")
    [finding] = catalog.findings
    assert (catalog.entries, finding.check, finding.tools) == ([], "unresolved", ["dig"])
    assert cause in finding.message


def test_unknown_output_and_irrelevant_options_keep_the_tool():
    catalog = scan(HEADER + "import other\n@server.tool(icons=other.ICONS)\ndef dig() -> other.Hole: ...")
    assert catalog.entries[0].spec.output_schema is None
    assert [finding.check for finding in catalog.findings] == ["unresolved_output"]


def test_what_only_the_source_shows():
    source = '''
class Bed(BaseModel):
    soil: Annotated[str, "What it is made of."]

@server.tool(description="Dig a bed.")
def dig(bed: Bed, depth: Annotated[int, "How deep."], width: int, *rest):
    """Dig.

    Args:
        width: How wide.
        height: How high.
    """

@server.tool()
def rest():
    f"""Rest for {1} day."""
'''
    dig, rest = scan(HEADER + source).entries
    assert [each.parameter for each in dig.authoring.lost] == ["bed.soil", "depth", "width"]
    assert (dig.authoring.stray_entries, dig.authoring.variadics) == (("height",), ("rest",))
    assert dig.authoring.type_texts["bed"] == "Bed"
    assert dig.parameter_places["depth"].line - dig.parameter_places["bed.soil"].line == 3
    assert "f-string" in rest.authoring.lost[0].reason
