"""Find the tools in what a program holds: a source, `ToolSpec`s, an SDK's objects, dicts, a result or a request."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..spec import ToolSpec
from .definitions import MisshapenTool, ToolDict, tool_dicts
from .shapes import ENVELOPES, LISTS, holders, is_definition, is_hosted, schema_key

_REQUEST_KEYS = {"model": str, "modelId": str, "messages": list, "contents": list}


def specs_of(source: object, caller: str) -> list[ToolSpec]:
    """List the tools of anything that holds some. `caller` is named in errors.

    Only a `ToolSpec` says where its code and its server are: a dict may be what someone else's server sent.
    """
    with naming_faults(caller):
        return [
            each if isinstance(each, ToolSpec) else each.spec(trusts_marks=False) for each in tools_of(source, caller)
        ]


@contextmanager
def naming_faults(caller: str) -> Iterator[None]:
    """Say in an error which function could not read which tool."""
    try:
        yield
    except MisshapenTool as error:
        name = (error.node or {}).get("name")
        which = f"the tool {name!r:.80}" if isinstance(name, str) else "a tool"
        raise ValueError(f"{caller} cannot read {which}: {error}") from None
    except RecursionError:
        raise ValueError(f"{caller} cannot read tools that hold themselves or are nested so deeply.") from None


def tools_of(source: Any, caller: str) -> Iterator[ToolSpec | ToolDict]:
    if isinstance(source, type | str | bytes) or hasattr(source, "__await__"):
        raise _not_tools(source, caller)
    if spec := as_spec(source):
        yield spec
    elif hasattr(source, "to_mcp_tool"):  # FastMCP's own class.
        yield from tools_of(source.to_mcp_tool(), caller)
    elif isinstance(source, Mapping):
        yield from _in_mapping(source, caller)
    elif callable(listing := getattr(source, "tools", None)):
        yield from tools_of(listing(), caller)
    elif hasattr(source, "model_dump"):
        try:
            fields = _as_data(source)
        except ValueError:
            raise _not_tools(source, caller) from None
        # A framework's tool may be a model too, and would be read as one that takes no arguments.
        if "name" in fields and not schema_key(fields):
            raise _not_tools(source, caller)
        yield from _in_mapping(fields, caller)
    elif isinstance(members := source if listing is None else listing, Iterable):
        for member in members:
            yield from tools_of(member, caller)
    else:
        raise _not_tools(source, caller)


def as_spec(value: Any) -> ToolSpec | None:
    """Return a `ToolSpec` of `toollint` or of `toollint_runtime`, whose classes are separate, as one of ours."""
    if isinstance(value, ToolSpec):
        return value
    if any(base.__name__ == "ToolSpec" for base in type(value).__mro__) and hasattr(value, "to_mcp"):
        return replace(ToolSpec.from_mcp(value.to_mcp()), keywords=value.keywords)
    return None


def _in_mapping(node: Mapping[str, Any], caller: str) -> Iterator[ToolSpec | ToolDict]:
    is_by_name = all(isinstance(each, Mapping) and each.get("name") == key for key, each in node.items())
    held = {key: list(node[key]) for key in LISTS if isinstance(node.get(key), list | tuple)}
    held_keys = holders({**node, **held})
    if is_by_name:
        yield from tools_of(list(node.values()), caller)
    elif is_definition(node) or schema_key(node) or (is_hosted(node) and not held_keys):
        yield from tool_dicts(_copied(node, caller))
    elif node.get("nextCursor") or node.get("next_cursor"):
        raise ValueError(f"This is one page of a longer list. Pass the tools of all the pages to {caller}.")
    elif held_keys:
        # The rest of a request is left alone, since it need not be JSON data.
        for key in held_keys:
            if key in ("tools", "toolConfig", "result"):
                # Gemini's `toolConfig` holds only settings.
                if key != "toolConfig" or "tools" in node[key]:
                    yield from tools_of(node[key], caller)
            else:
                words = {"keywords": node.get("keywords")} if key in ENVELOPES else {}
                yield from tool_dicts(_copied({key: node[key], **words}, caller))
    elif any(isinstance(node.get(key), kind) for key, kind in _REQUEST_KEYS.items()):
        # This request has no tools, unless they are in the `config` that Gemini's SDK takes.
        config = node.get("config")
        tools = config.get("tools") if isinstance(config, Mapping) else getattr(config, "tools", None)
        yield from tools_of(tools or [], caller)
    elif any(isinstance(each, str) for each in node.values()):
        yield from tool_dicts(_copied(node, caller))
    else:
        yield from tools_of(list(node.values()), caller)


def _copied(node: Mapping[str, Any], caller: str) -> Any:
    """Go through JSON, so that a dict is read as a file would be, and shares nothing with the caller's."""
    try:
        return json.loads(json.dumps(node, default=_as_data))
    except (TypeError, ValueError) as error:
        remedy = "Use only dicts, lists, strings, numbers, booleans and None."
        raise ValueError(f"{caller} cannot read a tool: {error}. {remedy}") from None


def _as_data(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump") and not isinstance(value, type):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    raise TypeError(f"JSON has no {type(value).__name__}")


def _not_tools(value: object, caller: str) -> TypeError:
    # Not its repr: a user's own class may show its credentials there.
    hint = " Await it first." if hasattr(value, "__await__") else ""
    return TypeError(
        f"{caller} takes a source of tools, ToolSpecs, MCP tools or a provider's tool dicts, "
        f"not an object of the type {type(value).__name__}.{hint}"
    )
