"""Convert tools to the form that one provider accepts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toollint.runtime.export.providers import export_tools
from toollint.runtime.spec import Json, ToolSpec


@dataclass(frozen=True)
class Offer:
    """The tools as they are sent, and the names needed to map a call back."""

    tools: list[ToolSpec]
    own_names: dict[str, str]
    """Maps each name that was changed for the provider back to the tool's own name."""
    notes: list[str]


def offer_tools(tools: Sequence[ToolSpec], api: str) -> Offer:
    """Convert the tools. If the provider refuses a tool's schema, it is sent without parameters, or all would fail."""
    if len({tool.name for tool in tools}) < len(tools):
        raise ValueError("Each tool offered to a model needs a name of its own.")
    export = export_tools(tools, api)
    refused = {refusal.tool.name for refusal in export.refusals}
    notes = [f"Sent to {api} without its parameters: {refusal}" for refusal in export.refusals]
    if refused:
        export = export_tools([ToolSpec(t.name, t.description) if t.name in refused else t for t in tools], api)
    entries: list[Json] = export.tools[0]["functionDeclarations"] if api == "gemini" and tools else export.tools
    return Offer(
        [_as_sent(tool, entry.get("function") or entry) for tool, entry in zip(tools, entries, strict=True)],
        {stand_in: name for name, stand_in in export.renamed.items()},
        notes + export.notes,
    )


def _as_sent(tool: ToolSpec, entry: Json) -> ToolSpec:
    schema = next(entry[key] for key in ("parameters", "input_schema", "parametersJsonSchema") if key in entry)
    return replace(tool, name=entry["name"], input_schema=schema)
