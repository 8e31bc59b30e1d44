"""Convert tools to the form that one provider accepts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toollint.runtime.export.names import stand_ins
from toollint.runtime.export.providers import export_tools
from toollint.runtime.export.targets import TARGETS
from toollint.runtime.spec import Json, ToolSpec


@dataclass(frozen=True)
class Offer:
    """The tools as they are sent, and the names needed to map a call back."""

    tools: dict[str, ToolSpec]
    """By each tool's own name."""
    own_names: dict[str, str]
    """Maps each name that was changed for the provider back to the tool's own name."""
    stripped: dict[str, str]
    """For each tool that is sent without its parameters, the provider's objection."""

    def sent_name(self, name: str) -> str:
        """Return what to call a tool in a request. A conversation may have called one that no longer exists."""
        return self.tools[name].name if name in self.tools else stand_ins([*self.tools, name]).get(name, name)


def offer_tools(tools: Sequence[ToolSpec], api: str) -> Offer:
    """Convert the tools. If the provider refuses a tool's schema, it is sent without parameters, or all would fail."""
    if len({tool.name for tool in tools}) < len(tools):
        raise ValueError("Each tool offered to a model needs a name of its own.")
    export = export_tools(tools, api)
    refused = {refusal.tool.name: str(refusal) for refusal in export.refusals}
    if refused:
        export = export_tools([ToolSpec(t.name, t.description) if t.name in refused else t for t in tools], api)
    entries: list[Json] = export.tools[0]["functionDeclarations"] if api == "gemini" and tools else export.tools
    return Offer(
        {tool.name: _as_sent(tool, entry.get("function") or entry) for tool, entry in zip(tools, entries, strict=True)},
        {stand_in: name for name, stand_in in export.renamed.items()},
        refused,
    )


def most_tools(api: str) -> int | None:
    """Return how many tools one request can hold, if the provider has a limit."""
    limit = TARGETS[api.removesuffix("-responses")].limits.get("request_tools")
    return limit.maximum if limit else None


def _as_sent(tool: ToolSpec, entry: Json) -> ToolSpec:
    schema = next(entry[key] for key in ("parameters", "input_schema", "parametersJsonSchema") if key in entry)
    return replace(tool, name=entry["name"], input_schema=schema)
