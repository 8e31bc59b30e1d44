"""What a program needs at run time: the markers and the contract of an installed package."""

# Imports in this package are relative, and reach only the standard library, so that it can ship alone.
from .calls.reply import Reply
from .contract.contract import Contract, discover, load
from .errors import (
    AmbiguousTool,
    ContractDamaged,
    ContractError,
    ContractMismatch,
    ContractNotFound,
    ContractStale,
    ContractTooNew,
    ExportRefused,
    ExportWarning,
    InvalidArguments,
    ToolNotResolvable,
    UnknownProfile,
    UnknownTool,
    UnknownToolset,
)
from .markers import Tool, tool
from .spec import ToolSpec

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
    "Reply",
    "Tool",
    "ToolNotResolvable",
    "ToolSpec",
    "UnknownProfile",
    "UnknownTool",
    "UnknownToolset",
    "discover",
    "load",
    "tool",
]
