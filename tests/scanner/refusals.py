"""Tools that a framework refuses, each beside the same tool after the printed remedy."""

from typing import NamedTuple

from toollint.core.config import ScanSettings
from toollint.scanner import Requirements, SourceFile, scan_python

HEADERS = {
    "mcp-1": "from mcp.server.fastmcp import Context, FastMCP\nserver = FastMCP('garden')\ntool = server.tool()",
    "mcp-2": "from mcp.server.mcpserver import Context, MCPServer\nserver = MCPServer('garden')\ntool = server.tool()",
    "fastmcp": "from fastmcp import Context, FastMCP\nserver = FastMCP('garden')\ntool = server.tool",
    "langchain": "from langchain_core.tools import tool",
    "openai-agents": "from agents import RunContextWrapper as Context, function_tool as tool",
    "pydantic-ai": "from pydantic_ai import FunctionToolset, RunContext as Context\n"
    "server = FunctionToolset()\ntool = server.tool_plain",
    "crewai": "from crewai.tools import tool",
    "llama-index": "from llama_index.core.tools import FunctionTool\ntool = FunctionTool.from_defaults",
    "smolagents": "from smolagents import tool",
    "strands": "from strands import ToolContext as Context, tool",
}
_TYPES = """
import dataclasses, functools, typing, typing_extensions
from typing import TYPE_CHECKING, Annotated, Callable, Literal, Optional, TypedDict
from pydantic import BaseModel, Field
if TYPE_CHECKING:
    from decimal import Decimal
class Crate(TypedDict):
    bulbs: int
class Box(typing_extensions.TypedDict):
    bulbs: int
class Pallet(typing.TypedDict):
    top: Crate
@dataclasses.dataclass
class Shelf:
    crates: list[Crate]
class Spade: ...
"""
POSTPONE = "from __future__ import annotations\n"
_MCP = "mcp-1 mcp-2"
_FIVE = f"{_MCP} fastmcp langchain openai-agents pydantic-ai"


def tool(signature, decorator="@tool", doc='"""Dig a bed."""'):
    return f"{decorator}\ndef dig{signature}:\n    {doc}\n    return 'dug'\n"


def _nested(imports):
    inner = "".join(f"    {line}\n" for line in tool("(depth: Fraction)").splitlines())
    return f"{POSTPONE}{imports}def build():\n    from fractions import Fraction\n{inner}    return dig\ndig = build()"


_PLAIN = tool("(depth: int)")
_BED = "class Bed(BaseModel):\n    depth: int\n"
_PARSING = "@tool(parse_docstring=True)"
_ENTRY = '"""Dig a bed.\n\n    Args:\n        depth: How deep.\n    """'
_RESULT = "from mcp.types import CallToolResult\n"
_FORCED = "@server.tool(structured_output=True)"
_ROWS = [
    (_FIVE, "NameError", tool('(depth: "Decimal")'), "from decimal import Decimal\n" + tool('(depth: "Decimal")')),
    (_FIVE, "NameError", POSTPONE + tool("() -> list[Decimal]"), POSTPONE + tool("() -> list[int]")),
    (_FIVE, "NameError", _nested(""), _nested("from fractions import Fraction\n")),
    (
        f"{_MCP} fastmcp",
        "NameError",
        tool('(bed: "Bed")', "@server.tool()") + _BED,
        _BED + tool('(bed: "Bed")'),
    ),
    (_FIVE, "TypedDict", tool("(crate: Crate)"), tool("(crate: Box)")),
    (_FIVE, "TypedDict", tool("(shelf: Optional[Shelf], depth: int)"), tool("(shelf: Optional[Box], depth: int)")),
    (f"{_MCP} fastmcp", "TypedDict", tool("() -> list[Crate]"), tool("() -> list[Box]")),
    (_MCP, "TypedDict", tool("() -> Shelf"), tool("() -> Crate")),
    ("mcp-1 fastmcp", "TypedDict", tool("() -> Pallet"), tool("() -> Box")),
    ("mcp-1 fastmcp", "TypedDict", tool("() -> dict[str, Crate]"), tool("() -> dict[str, Box]")),
    ("mcp-2", "TypedDict", tool("() -> Crate | None"), tool("() -> dict[str, Pallet]")),
    (_MCP, "TypedDict", tool("() -> list[Crate]"), tool("() -> list[Crate]", _FORCED.replace("True", "False"))),
    (_FIVE, "PydanticUserError", tool("(spade: Spade)"), _PLAIN),
    (_FIVE, "PydanticUserError", tool("(then: Callable[[], int])"), _PLAIN),
    (_FIVE, "SchemaError", *(tool(f"(bed: Annotated[str, Field(pattern='{each}')])") for each in ("(?=a)", "a"))),
    (_MCP, "PydanticUserError", tool("() -> list[Spade]"), tool("() -> Spade")),
    (_MCP, "InvalidSignature", *(_RESULT + tool(f"() -> CallToolResult{each}") for each in (" | None", ""))),
    (_MCP, "InvalidSignature", tool("()", _FORCED), tool("() -> str", _FORCED)),
    (_MCP, "InvalidSignature", tool("(_context: Context)"), tool("(context: Context)")),
    (_MCP, "TypeError", tool("()", "@server.tool"), tool("()", "@server.tool()")),
    (f"{_MCP} fastmcp", "ValueError", "tool(lambda: 1)", "server.tool(name='dig')(lambda: 1)"),
    (f"{_MCP} langchain openai-agents", "model_config", tool("(model_config: str)"), _PLAIN),
    ("langchain openai-agents", "model_dump", tool("(model_dump: str)"), _PLAIN),
    ("fastmcp", "variadic", tool("(*beds: str)"), _PLAIN),
    ("fastmcp openai-agents", "variadic", tool("(**beds: str)"), _PLAIN),
    ("fastmcp", "positional-only", tool("(depth: int, /)"), _PLAIN),
    ("langchain crewai", "ValueError", tool("(depth: int)", doc="pass"), _PLAIN),
    ("langchain", "ValueError", tool("(depth: int)", _PARSING), tool("(depth: int)", _PARSING, _ENTRY)),
    ("langchain", "ValueError", tool("(depth: int)", _PARSING, "pass"), tool("(depth: int)", _PARSING, _ENTRY)),
    *(("langchain", "TypeError", tool(f"({name}: int)"), _PLAIN) for name in ("args", "kwargs", "config", "_depth")),
    ("openai-agents", "_depth", tool("(_depth: int)"), tool("(_context: Context, depth: int)")),
    ("openai-agents", "UserError", tool("(depth: int, context: Context)"), tool("(context: Context, depth: int)")),
    ("openai-agents", "UserError", tool("(beds: dict)"), tool("(beds: dict)", "@tool(strict_mode=False)")),
    ("openai-agents", "UserError", tool("(depth: int)", "") + "tool(functools.partial(dig, 1))", _PLAIN),
    ("pydantic-ai", "UserError", tool("(context: Context)"), tool("()")),
    ("pydantic-ai", "UserError", tool("(depth: int, context: Context)"), _PLAIN),
    ("pydantic-ai", "UserError", tool("(depth: int)", "@server.tool"), tool("(c: Context, a: int)", "@server.tool")),
    ("crewai llama-index", "PydanticUserError", POSTPONE + tool("(a: Literal['b'])"), tool("(a: Literal['b'])")),
    ("crewai llama-index", "PydanticUserError", tool("(box: 'Box')"), POSTPONE + tool("(depths: list[int])")),
    ("smolagents", "DocstringParsingException", tool("() -> str", doc="pass"), tool("() -> str")),
    ("smolagents", "DocstringParsingException", *(tool("(depth: int) -> str", doc=d) for d in ("'Dig.'", _ENTRY))),
    ("smolagents", "TypeHintParsingException", *(tool(f"(depth: int){r}", doc=_ENTRY) for r in ("", " -> str"))),
    ("strands", "ValueError", tool("(at: Context)"), tool("(at: Context)", "@tool(context='at')")),
    ("strands", "NotImplementedError", tool("(a: Annotated[int, Field(gt=0)])"), tool("(a: int = Field(gt=0))")),
]


class Refusal(NamedTuple):
    framework: str
    said: str
    """Words of the message."""
    refused: str
    mended: str


def program(framework, body):
    first = POSTPONE if POSTPONE in body else ""
    return f"{first}{HEADERS[framework]}{_TYPES}{body.replace(POSTPONE, '')}"


REFUSALS = [
    Refusal(framework, said, program(framework, refused), program(framework, mended))
    for frameworks, said, refused, mended in _ROWS
    for framework in frameworks.split()
]


def scan(text, python=">=3.11", declared=(), locked=None, **settings):
    files = [SourceFile("garden.py", "garden.py", text.encode)]
    return scan_python(files, ScanSettings(**settings), Requirements(declared, locked or {}, python=python))
