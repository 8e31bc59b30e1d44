"""Check an agent's tool definitions at build time, and load the result at run time."""

from typing import TYPE_CHECKING

from toollint.runtime import (
    AmbiguousTool,
    Contract,
    ContractDamaged,
    ContractError,
    ContractMismatch,
    ContractNotFound,
    ContractStale,
    ContractTooNew,
    ExportRefused,
    ExportWarning,
    InvalidArguments,
    Reply,
    Tool,
    ToolNotResolvable,
    ToolSpec,
    UnknownProfile,
    UnknownTool,
    UnknownToolset,
    discover,
    load,
    tool,
)

if TYPE_CHECKING:
    from toollint.compat import Report, ToolDef, scan, tools_from_json, tools_to_json
    from toollint.confusion.apply_overrides import apply_overrides
    from toollint.sources.lists.parameter_lists import ParameterDef
else:
    _OF_THE_PICKER = (
        "FunctionSchemaSource",
        "MCPSource",
        "MergedSource",
        "OpenAIEmbeddings",
        "OpenAPISource",
        "ToolPicker",
        "ToolSource",
    )

    def __getattr__(name: str) -> object:
        """Load the rest of the API on first use, so that a program that only marks tools does not pay for it."""
        if name in _OF_THE_PICKER:
            # `from toollint import NAME` would drop an AttributeError's message.
            raise ImportError(
                f"{name} is in toollint.picker. Import toolpicker's names from there, Tool included: "
                "toollint.Tool is a base class for tools that run."
            )
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "apply_overrides":
            from toollint.confusion.apply_overrides import apply_overrides

            return apply_overrides
        from toollint import compat

        return getattr(compat, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "AmbiguousTool",
    "Contract",
    "ContractDamaged",
    "ContractError",
    "ContractMismatch",
    "ContractNotFound",
    "ContractStale",
    "ContractTooNew",
    "ExportRefused",
    "ExportWarning",
    "InvalidArguments",
    "ParameterDef",
    "Reply",
    "Report",
    "Tool",
    "ToolDef",
    "ToolNotResolvable",
    "ToolSpec",
    "UnknownProfile",
    "UnknownTool",
    "UnknownToolset",
    "apply_overrides",
    "discover",
    "load",
    "scan",
    "tool",
    "tools_from_json",
    "tools_to_json",
]
