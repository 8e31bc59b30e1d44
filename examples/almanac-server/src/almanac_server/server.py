"""Make one tool of each table in `tables.toml`."""

import os
import tomllib
from collections.abc import Callable
from importlib.resources import files
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import Field


def lookup_in(answers: dict[str, str]) -> Callable[..., str]:
    def look_up(crop: Annotated[Literal[tuple(answers)], Field(description="The crop to look up.")]) -> str:
        return answers[crop]

    return look_up


def main() -> None:
    server = MCPServer("almanac")
    tables = tomllib.loads((files("almanac_server") / "tables.toml").read_text(encoding="utf-8"))
    for name, table in tables.items():
        if os.environ.get("ALMANAC_GREENHOUSE") or not table.get("needs-greenhouse"):
            server.add_tool(lookup_in(table["answers"]), name=name, description=table["question"])
    server.run()
