"""The server and its tools."""

from datetime import date, datetime, time, timedelta, timezone
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from tide_server.harbours import CONSTANTS, Harbour, height_in_metres

METRES_PER_FOOT = 0.3048
READ_ONLY = ToolAnnotations(read_only_hint=True)

server = MCPServer("tides")

HarbourId = Annotated[Harbour, Field(description="The harbour's id, as given by list_harbours.")]


class Boat(BaseModel):
    draught: float = Field(gt=0, description="Depth of the keel below the waterline, in metres.")
    clearance: float = Field(default=0.5, ge=0, description="Water to keep under the keel, in metres.")


@server.tool(annotations=READ_ONLY)
def list_harbours() -> dict[str, float]:
    """List the harbours that have predictions, each with its mean water level in metres."""
    return {harbour.value: constants[0] for harbour, constants in CONSTANTS.items()}


@server.tool(annotations=READ_ONLY)
def predict_height(
    harbour: HarbourId,
    at: Annotated[datetime, Field(description="The moment, in ISO 8601. UTC unless it has an offset.")],
    unit: Annotated[Literal["metres", "feet"], Field(description="The unit of the result.")] = "metres",
) -> float:
    """Predict the height of the water above chart datum at one moment."""
    metres = height_in_metres(harbour, at)
    return round(metres if unit == "metres" else metres / METRES_PER_FOOT, 2)


@server.tool(annotations=READ_ONLY)
def find_safe_hours(
    harbour: HarbourId,
    day: Annotated[date, Field(description="The day of arrival, in UTC.")],
    boat: Annotated[Boat, Field(description="The boat that is to enter the harbour.")],
) -> list[int]:
    """Find the hours of a day (0 to 23, UTC) at which the water is deep enough for a boat to enter."""
    midnight = datetime.combine(day, time(), timezone.utc)
    needed = boat.draught + boat.clearance
    return [hour for hour in range(24) if height_in_metres(harbour, midnight + timedelta(hours=hour)) >= needed]


def main() -> None:
    server.run()
