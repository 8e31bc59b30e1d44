"""Exceptions that callers of the runtime can catch."""

from collections.abc import Iterable


class ContractError(Exception):
    """A contract cannot be loaded or used as asked."""


class ContractNotFound(ContractError):
    """The package is not installed, or ships no contract."""


class ContractDamaged(ContractError):
    """The contract is not as its build wrote it."""


class ContractStale(ContractError):
    """An editable install's contract lacks a tool, or a tool has been edited since it was written."""


class ContractTooNew(ContractError):
    """The contract is in a format that only a later release can read."""


class _NotInContract(ContractError, KeyError):
    # KeyError would show the message as a quoted key.
    __str__ = Exception.__str__


class UnknownTool(_NotInContract):
    """The contract has no tool of that name."""


class UnknownToolset(_NotInContract):
    """The contract has no toolset of that name."""


class UnknownProfile(_NotInContract):
    """The contract has no capture profile of that name."""


class AmbiguousTool(ContractError, LookupError):
    """Several toolsets or profiles have a tool of that name."""


class InvalidArguments(ContractError, ValueError):
    """A call does not fit the contract. The message is written for the model that made it."""

    def __init__(self, message: str, faults: Iterable[tuple[tuple[str | int, ...], str]] = ()) -> None:
        super().__init__(message)
        self.faults = list(faults)
        """The path of each fault within the arguments, and what is wrong there."""


class UnknownCall(InvalidArguments, UnknownTool):
    """A model called a tool that does not exist, which an agent answers as it does any other bad call."""


class ToolNotResolvable(ContractError):
    """No importable callable of one of our markers is behind the tool."""


class ContractMismatch(ContractError):
    """The tools that a server lists are not those of the contract."""

    def __init__(self, message: str, differences: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.differences = list(differences)


def suggestion(name: object, names: Iterable[str]) -> str:
    """Return a sentence that offers the nearest name, if one is near."""
    import difflib

    by_folded = {each.casefold(): each for each in names}
    nearest = difflib.get_close_matches(str(name)[:200].casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


class ExportRefused(ContractError):
    """A target cannot take some tools without a change in their meaning."""


class ExportWarning(UserWarning):
    """An export closed an object, or is more than one request can hold."""
