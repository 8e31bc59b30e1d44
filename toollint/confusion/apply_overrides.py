"""Give tools the descriptions that an overrides file has for them."""

import copy
import functools
import inspect
import logging
import os
import types
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from toollint.confusion.overrides_file import NO_SERVER, Override, load_overrides
from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.runtime.export.names import stand_ins
from toollint.runtime.lists.definitions import MisshapenTool, ToolDict, tool_dicts
from toollint.runtime.lists.objects import as_spec
from toollint.sources.live.listers.listing import is_a

_T = TypeVar("_T")


def apply_overrides(
    tools: Iterable[_T], path: str | os.PathLike[str] | None = None, server: str | None = None
) -> list[_T]:
    """Return the tools, with a copy in place of each one whose description `toollint fix` has rewritten.

    An override is skipped, with a logged warning, once the description that it replaces has changed.

    Args:
        tools: `ToolSpec`s, marked functions, `Tool` instances, LangChain's or MCP's tools, or dicts in MCP's shape or
            a provider's. None is changed.
        path: The overrides file. By default `toollint.overrides.yaml` and `tooltangle.overrides.yaml`, if they exist.
        server: Use only this server's overrides.

    Raises:
        ValueError: The file cannot be used, or several servers have an override for a tool and `server` is not given.
    """
    applied, stale = overridden(tools, load_overrides(path), server)
    for override in stale:
        logging.getLogger("toollint").warning("%s", stale_notice(override))
    return applied


def stale_notice(override: Override) -> str:
    name = f"{override.server}.{override.tool}"
    return f"The override for {name!r} is skipped, since that tool's description has changed. Run `toollint fix` again."


def overridden(
    tools: Iterable[_T], overrides: Sequence[Override], server: str | None = None
) -> tuple[list[_T], list[Override]]:
    """Return the tools with these overrides applied, and the overrides that were skipped as stale."""
    stale: list[Override] = []

    def new_text(spec: ToolSpec, candidates: Sequence[Override]) -> str | None:
        named = _naming(spec, candidates, server)
        fitting = [each for each in named if each.fits(spec.description)]
        if len({each.description for each in fitting}) > 1:
            servers = ", ".join(repr(each.server) for each in fitting)
            raise InputError(f"{spec.name!r} has overrides for several servers ({servers}). Choose one with server=.")
        stale.extend([] if fitting else named)
        return fitting[0].description if fitting else None

    applied: list[Any] = list(tools)
    copies = {at: _opened(tool, at) for at, tool in enumerate(applied) if isinstance(tool, Mapping)}
    exported = _as_exported(overrides, {spec.name for _, held in copies.values() for _, spec in held})
    for at, tool in enumerate(applied):
        if at in copies:
            twin, held = copies[at]
            for written, spec in held:
                if (text := new_text(spec, exported)) is not None:
                    written.node["description"], applied[at] = text, twin
        elif (text := new_text(_identity(tool), overrides)) is not None:
            applied[at] = _described(tool, text)
    return applied, stale


def _opened(tool: Mapping[str, Any], index: int) -> tuple[object, list[tuple[ToolDict, ToolSpec]]]:
    """Return a copy of a dict, and the tools in that copy: none if the provider hosts it, and several for Gemini."""
    twin = copy.deepcopy(dict(tool))
    try:
        return twin, [(each, each.spec(schema={})) for each in tool_dicts(twin)]
    except MisshapenTool as error:
        raise InputError(f"tools[{index}]: {error}") from None


def _as_exported(overrides: Sequence[Override], names: Collection[str]) -> list[Override]:
    """Rename each override whose tool an export has given a stand-in name."""
    renamed = []
    for each in overrides:
        name = each.tool
        if name not in names and (plain := stand_ins([name]).get(name)):
            # The stand-in has a hash if another tool has the plain one.
            hashed = stand_ins([name, plain])[name]
            name = hashed if hashed in names else plain
        renamed.append(replace(each, tool=name))
    return renamed


def _naming(spec: ToolSpec, overrides: Sequence[Override], server: str | None) -> list[Override]:
    # LangChain's MCP adapter can put the server's name before a tool's.
    named = [each for each in overrides if spec.name in (each.tool, f"{each.server}_{each.tool}")]
    if spec.prefix:
        named += [each for each in overrides if each.tool == spec.own_name and each not in named]
    own = [each for each in named if each.server == (server or spec.toolset or NO_SERVER)]
    if own or server:
        return [each for each in own if each.tool == spec.name] or own
    if spec.toolset:
        return [each for each in named if each.server == NO_SERVER and (spec.file or spec.prefix)]
    return named


def _identity(tool: Any) -> ToolSpec:
    if spec := as_spec(tool):
        return spec
    if inspect.isfunction(tool):
        from toollint.scanner.definition.docstrings import read_docstring

        description = getattr(tool, "__toollint_description__", None) or read_docstring(tool.__doc__).description
        return ToolSpec(getattr(tool, "__toollint_name__", None) or tool.__name__, description)
    if any(is_a(tool, f"{package}:Tool") for package in ("toollint", "toollint_runtime")):
        return ToolSpec(tool.name or type(tool).__name__, tool.description or _identity(type(tool).run).description)
    if isinstance(tool, type) or not isinstance(getattr(tool, "name", None), str) or not hasattr(tool, "description"):
        raise InputError(
            f"apply_overrides cannot use an object of the type {type(tool).__name__}. "
            "Give ToolSpecs, tool dicts, marked functions, or tool instances that have a name and a description."
        )
    return ToolSpec(tool.name, tool.description)


def _described(tool: Any, description: str) -> Any:
    if as_spec(tool):
        return replace(tool, description=description)
    if hasattr(tool, "model_copy"):
        return tool.model_copy(update={"description": description})
    if inspect.isfunction(tool):
        twin: Any = types.FunctionType(tool.__code__, tool.__globals__, None, tool.__defaults__, tool.__closure__)
        functools.update_wrapper(twin, tool)
        twin.__kwdefaults__, twin.__toollint_description__ = tool.__kwdefaults__, description
        return twin
    twin = copy.copy(tool)
    twin.description = description
    return twin
