from datetime import date
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field

from toollint import tool

server = MCPServer("garden")


class Bed(BaseModel):
    width: int = Field(description="The bed's width, in centimetres.")
    soil: str = "loam"


@server.tool()
def sow_bed(bed: Annotated[Bed, Field(description="The bed to sow.")], crop: str) -> int:
    """Sow a crop in a bed, and return the number of seeds used."""
    return bed.width


@server.tool()
def weed_bed(name: Annotated[str, Field(description="TODO")]) -> None:
    """Weeds."""


@server.tool()
def debug_state() -> str:
    """Show the server's inner state."""
    return ""


@tool
def days_until_harvest(sown: date, weeks: int = 8) -> int:
    """Count the days from sowing until a crop is ripe.

    Args:
        sown: The day of sowing.
        weeks: How many weeks the crop needs, as on the packet («Päckchen»).
    """
    return weeks * 7
