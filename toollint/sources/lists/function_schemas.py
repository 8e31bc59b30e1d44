"""Tools written as the dicts that a provider's SDK takes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.runtime.errors import suggestion
from toollint.sources.documents.json_document import DocumentError, JsonDocument
from toollint.sources.lists.tool_list import tools_in


class FunctionSchemaSource:
    """Tools in OpenAI's shapes (bare, enveloped or Responses) or Anthropic's, in any mix.

    `keywords` maps a tool's name to words that help a picker find it. They never reach the model.

    Raises:
        ValueError: A tool is malformed, a name is repeated, or `keywords` names no tool.
    """

    def __init__(
        self, tools: Iterable[Mapping[str, Any]], *, keywords: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        if isinstance(tools, str | bytes | Mapping):
            raise TypeError(f"FunctionSchemaSource takes a list of dicts, not a {type(tools).__name__}.")
        self._tools: dict[str, ToolSpec] = {}
        origins: dict[str, str] = {}
        for index, tool in enumerate(tools):
            origin = f"tools[{index}]"
            for spec in _read(tool, origin):
                if spec.name in origins:
                    raise InputError(f"Duplicate tool {spec.name!r}, at {origins[spec.name]} and {origin}. Rename one.")
                self._tools[spec.name], origins[spec.name] = spec, origin
        for name, words in (keywords or {}).items():
            if name not in self._tools:
                raise InputError(f"keywords: there is no tool named {name!r}.{suggestion(name, self._tools)}")
            spec = self._tools[name]
            self._tools[name] = replace(
                spec, keywords=(*spec.keywords, *([words] if isinstance(words, str) else words))
            )

    def tools(self) -> list[ToolSpec]:
        """Return the tools in the order given."""
        return list(self._tools.values())


def _read(tool: Mapping[str, Any], origin: str) -> list[ToolSpec]:
    """Go through JSON, so that a dict is read exactly as a file would be, and shares nothing with the caller's."""
    try:
        text = json.dumps([dict(tool) if isinstance(tool, Mapping) else tool])
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{origin}: {error}. Use only dicts, lists, strings, numbers, booleans and None.") from error
    try:
        return [entry.spec for entry in tools_in(JsonDocument(text.encode(), origin))]
    except DocumentError as error:
        raise InputError(f"{origin}: {error.reason}. {error.remedy}") from None
