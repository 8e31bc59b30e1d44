"""The tools of a catalog, each with its origin and cost."""

from collections.abc import Sequence
from typing import Any

from toollint.core.catalog import Entry, by_tool
from toollint.output.text import counted, printable
from toollint.runtime.export.tokens import estimate_tool_tokens

_WIDEST_PADDING = 48


def rows(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [
        {
            "name": entry.spec.name,
            "toolset": entry.spec.toolset,
            "origin": str(entry.place or entry.spec.file or ""),
            "tokens": estimate_tool_tokens(entry.spec),
            **({"conditional": True} if entry.spec.conditional else {}),
            **({"profiles": list(entry.spec.profiles)} if entry.spec.profiles else {}),
        }
        for entry in entries
    ]


def render(entries: Sequence[Entry]) -> str:
    """Return a table, ending with the total and a blank line, or nothing if there are no tools."""
    if not (listed := rows(entries)):
        return ""
    table = [("Tool", "Tokens", "Origin")]
    table += [(printable(row["name"]), f"{row['tokens']:,}", printable(_origin(row))) for row in listed]
    table.append(
        (counted(len(by_tool(entries)), "tool"), f"{sum(row['tokens'] for row in listed):,}", "in all, estimated")
    )
    names = min(max(len(name) for name, _, _ in table), _WIDEST_PADDING)
    costs = max(len(cost) for _, cost, _ in table)
    return "".join(f"{name:<{names}}  {cost:>{costs}}  {origin}".rstrip() + "\n" for name, cost, origin in table)


def _origin(row: dict[str, Any]) -> str:
    profiles = f": {', '.join(row['profiles'])}" if "profiles" in row else ""
    condition = f"[conditional{profiles}]" if "conditional" in row else None
    return " ".join(filter(None, [row["origin"], row["toolset"] and f"({row['toolset']})", condition]))
