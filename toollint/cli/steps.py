"""The steps that commands are made of."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import click

from toollint.cli import console, options
from toollint.compat import to_tool_def, tools_to_json
from toollint.core.catalog import Catalog, by_tool
from toollint.core.errors import InputError
from toollint.core.files import encode, write_atomically
from toollint.core.findings import Finding, Place, Severity
from toollint.output.text import counted, printable
from toollint.runtime import ToolSpec
from toollint.sources.reader import SourceContents
from toollint.sources.resolve import STDIN, TIMEOUT, resolve, resolve_src, shown_source

TOOL_LIST = Path("_build/tools.json")


def gather(sources: Sequence[str], src: str | None = None, *, may_be_empty: bool = False) -> SourceContents:
    """Read the sources, or else `--src`, or else this project, and print any notices about them.

    Finding no tools in a named file is an error, unless it `may_be_empty`: a gate that checked nothing must not pass.
    """
    if sources and src is not None:
        raise click.UsageError("Give either --src or SOURCE arguments, not both.")
    meta = click.get_current_context().meta
    timeout, configs = meta.get(options.TIMEOUT_KEY, TIMEOUT), meta.get(options.CONFIGS_KEY, ())
    if src is not None:
        resolved = resolve_src(src, timeout, configs)
    elif sources:
        resolved = resolve(sources, timeout, configs)
    else:
        from toollint.sources.python.source import read_project

        resolved = read_project(Path())
    catalog = resolved.catalog
    for notice in catalog.notices:
        _remark_at(notice.place, notice.message, "warning")
    if not catalog.entries and not catalog.findings:
        named = ", ".join(map(shown_source, sources or [src or str(Path.cwd())]))
        if any(map(_should_hold_tools, sources)) and not (may_be_empty or catalog.omitted or resolved.is_from_servers):
            raise InputError(f"No tools were found in {named}. Name a source that has some.")
        console.remark(f"No tools were found in {named}", label="warning")
    return resolved


def _should_hold_tools(source: str) -> bool:
    """A project may have none yet, and `build` then writes an empty list."""
    path = Path(source)
    return source == STDIN or (os.path.isfile(source) and path != TOOL_LIST and path.name != "pyproject.toml")  # noqa: PTH113


def with_one_definition_each(catalog: Catalog) -> Catalog:
    """Keep the first definition of each tool that profiles define differently, since a model never sees two."""
    tools = by_tool(catalog.entries)
    if several := [f"'{first.spec.name}' as in '{first.spec.profiles[0]}'" for first, *others in tools if others]:
        advice = "For one profile's tools, use the output of `toollint export SOURCE --to mcp --profile NAME`."
        console.remark(printable(f"Profiles differ, so this uses {', '.join(several)}. {advice}"), label="note")
    return replace(catalog, entries=[definitions[0] for definitions in tools])


def write_tool_list(catalog: Catalog) -> str:
    """Write toollint 0.1.2's tool list, and return the line that says so."""
    catalog = with_one_definition_each(catalog)  # That list has no place for profiles.
    text = tools_to_json(map(to_tool_def, catalog.entries))
    write_atomically(TOOL_LIST, encode(text))
    return f"Built {counted(len(catalog.entries), 'tool')} into {TOOL_LIST.as_posix()}"


def conclude_unchecked(findings: Sequence[Finding]) -> NoReturn:
    """End a command that does not lint: say what could not be read, and exit with 1 if a tool was left out."""
    remark_on(findings)
    click.get_current_context().exit(1 if any(finding.severity is Severity.ERROR for finding in findings) else 0)


def remark_on(findings: Iterable[Finding]) -> None:
    remarks = (
        (next(iter(each.places), None), f"{each.message} {each.remedy or ''}", each.severity.value) for each in findings
    )
    for remark in dict.fromkeys(remarks):  # Servers that share code have the same findings.
        _remark_at(*remark)


def _remark_at(place: Place | None, text: str, label: str) -> None:
    console.remark(printable(f"{place}: {text}" if place else text), label=label)


def with_overrides(specs: list[ToolSpec], file: str | None) -> list[ToolSpec]:
    """Apply an overrides file, or the default ones, and say what was applied and skipped."""
    from toollint.confusion.apply_overrides import overridden, stale_notice
    from toollint.confusion.overrides_file import load_overrides

    applied, stale = overridden(specs, load_overrides(file))
    for override in stale:
        console.remark(stale_notice(override), label="warning")
    if changed := sum(new != old for new, old in zip(applied, specs, strict=True)):
        console.remark(f"Applied {counted(changed, 'override')}.", label="note")
    return applied
