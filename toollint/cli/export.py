"""`toollint export`."""

import difflib
import json
import re
from dataclasses import replace
from pathlib import Path

import click

from toollint.cli import console, options, steps
from toollint.core.catalog import Entry
from toollint.core.config import Settings
from toollint.core.errors import InputError
from toollint.core.files import decode, encode, read_bytes, shown_path, write_atomically
from toollint.core.findings import Severity
from toollint.core.pyproject import table
from toollint.output.text import counted, printable
from toollint.runtime.contract.stored import dumps
from toollint.runtime.export.providers import EXPORT_TARGETS, export_tools
from toollint.runtime.profiles import is_in_profile, profile_names
from toollint.runtime.spec import prefixed
from toollint.sources.lists.tool_list import FROM_SERVER, is_from_server, unknown_types
from toollint.sources.reader import SourceContents

_DOCUMENTS = ("markdown", "mcpb")


@click.command("export")
@options.required_sources
@click.option(
    "--to",
    "target",
    type=click.Choice(["contract", *EXPORT_TARGETS, *_DOCUMENTS]),
    required=True,
    help="contract: the tools.json of a wheel. mcp: a tools/list result. markdown: a README's section. "
    "mcpb: the tool keys of a bundle's manifest. Others: the tools of a request to that API.",
)
@click.option(
    "--into",
    metavar="FILE",
    type=click.Path(path_type=Path, readable=False),
    help="With markdown or mcpb: replace this file's marked section, or its tool keys.",
)
@click.option("--check", is_flag=True, help="With --into: write nothing, and exit with 1 if the file is out of date.")
@click.option("--strict", is_flag=True, help="Use the target's strict mode, as its -strict name does.")
@click.option("--toolset", metavar="NAME", help="Export only this toolset.")
@click.option("--profile", metavar="NAME", help="Export only what this capture profile serves.")
@click.option("--only", metavar="NAME", multiple=True, help="Export only this tool; repeat for several.")
@click.option("--overrides", is_flag=True, help="Use the descriptions in the overrides file that `fix` writes.")
@click.option("--prefix-repeated", is_flag=True, help="Start each name that toolsets share with its toolset's name.")
@options.servers
def command(
    sources: tuple[str, ...],
    target: str,
    into: Path | None,
    check: bool,
    strict: bool,
    toolset: str | None,
    profile: str | None,
    only: tuple[str, ...],
    overrides: bool,
    prefix_repeated: bool,
) -> None:
    """Print the tools of each SOURCE as JSON or Markdown, without linting them.

    What could be read and exported is printed even if the rest could not. The rest is named on stderr, and the exit
    status is 1. A file is updated only if every tool could be read.
    """
    if into and target not in _DOCUMENTS:
        raise click.UsageError(f"--into needs --to markdown or --to mcpb. For {target}, redirect the output with >.")
    if check and not into:
        raise click.UsageError("--check compares a file with the tools. Name it with --into FILE.")
    if strict and f"{target.removesuffix('-strict')}-strict" not in EXPORT_TARGETS:
        raise click.UsageError(f"--to {target} has no strict mode.")
    if toolset is not None and target == "contract":
        raise click.UsageError("A contract holds every toolset, so --toolset does not apply.")
    if profile is not None and target == "contract":
        raise click.UsageError("A contract holds every profile, so --profile does not apply.")
    if only and target == "contract":
        raise click.UsageError("A contract holds every tool, so --only does not apply.")
    if (overrides or prefix_repeated) and target == "contract":
        option = "--overrides" if overrides else "--prefix-repeated"
        raise click.UsageError(f"A contract holds tools as their source has them, so {option} does not apply.")
    resolved = steps.gather(sources)
    catalog = resolved.catalog
    try:
        entries = catalog.entries if toolset is None else _in_toolset(catalog.entries, toolset)
        entries = entries if profile is None else _in_profile(entries, profile, catalog.capture)
        entries = _told_apart(entries) if prefix_repeated else entries
        entries = _overridden(entries) if overrides else entries
        entries = _named(entries, only) if only else entries
    except InputError:
        steps.remark_on(catalog.findings)  # What is missing may be what could not be read.
        raise
    if target in ("contract", "mcp"):
        steps.remark_on(finding for entry in entries for finding in unknown_types(entry, Severity.WARNING))
    if target == "contract":
        from toollint.builds.pipeline import contract_document

        console.emit(dumps(resolved.contract or contract_document(catalog, resolved.settings or Settings())))
    elif into:
        _update(into, entries, target, resolved, check=check, has_more=_has_more(resolved, only))
    elif target in _DOCUMENTS:
        _print_document(entries, target, has_more=_has_more(resolved, only))
    elif not _print_export(entries, target, strict):
        steps.remark_on(catalog.findings)
        click.get_current_context().exit(1)
    steps.conclude_unchecked(catalog.findings)


def _in_toolset(entries: list[Entry], toolset: str) -> list[Entry]:
    known = dict.fromkeys(entry.spec.toolset for entry in entries if entry.spec.toolset is not None)
    if toolset not in known:
        raise InputError(f"There is no toolset named {toolset!r}. Found: {', '.join(map(repr, known)) or 'none'}.")
    return [entry for entry in entries if entry.spec.toolset == toolset]


def _in_profile(entries: list[Entry], profile: str, capture: object) -> list[Entry]:
    """Return a profile's tools as a package with only that profile would have them."""
    known = profile_names(entry.spec for entry in entries) or profile_names((), capture)
    if profile not in known:
        raise InputError(f"There is no profile named {profile!r}. Found: {', '.join(map(repr, known)) or 'none'}.")
    return [
        replace(entry, spec=replace(entry.spec, conditional=False, profiles=())) if entry.spec.profiles else entry
        for entry in entries
        if is_in_profile(entry.spec, profile)
    ]


def _overridden(entries: list[Entry]) -> list[Entry]:
    from toollint.confusion.overrides_file import DEFAULT_PATH, TOOLTANGLE_PATH
    from toollint.confusion.settings import load_eval_settings

    file = load_eval_settings(Path()).overrides_file
    if file is None and not (DEFAULT_PATH.exists() or TOOLTANGLE_PATH.exists()):
        raise InputError(f"There is no {DEFAULT_PATH} in this folder. Run `toollint fix`, or leave out --overrides.")
    specs = steps.with_overrides([entry.spec for entry in entries], file)
    return [replace(entry, spec=spec) for entry, spec in zip(entries, specs, strict=True)]


def _told_apart(entries: list[Entry]) -> list[Entry]:
    """Prefix each name that several servers use. A tool without a toolset takes its file's name as one."""
    servers = [entry.spec.toolset or (entry.place and Path(entry.place.file).stem) or None for entry in entries]
    users: dict[str, set[str | None]] = {}
    for entry, server in zip(entries, servers, strict=True):
        users.setdefault(entry.spec.name, set()).add(server)
    return [
        replace(entry, spec=prefixed(replace(entry.spec, toolset=server), re.sub(r"[^\w-]+", "_", server) + "_"))
        if server and len(users[entry.spec.name]) > 1
        else entry
        for entry, server in zip(entries, servers, strict=True)
    ]


def _named(entries: list[Entry], names: tuple[str, ...]) -> list[Entry]:
    known = [name for entry in entries for name in (entry.spec.name, entry.spec.own_name)]
    for name in names:
        if name not in known:
            nearest = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, known, n=1))
            raise InputError(f"There is no tool named {name!r}.{nearest}")
    return [entry for entry in entries if entry.spec.name in names or entry.spec.own_name in names]


def _has_more(resolved: SourceContents, only: tuple[str, ...]) -> bool:
    """Tell whether the server lists tools that the export leaves out."""
    omit = resolved.settings.omit if resolved.settings else table(resolved.contract, "scan", "settings").get("omit")
    unnamed = (each for each in resolved.catalog.entries if {each.spec.name, each.spec.own_name}.isdisjoint(only))
    return bool((omit and resolved.catalog.omitted) or (only and any(unnamed)))


def _print_document(entries: list[Entry], target: str, *, has_more: bool) -> None:
    from toollint.output import mcpb, readme

    tools = [entry.spec for entry in entries]
    if target == "markdown":
        console.emit(readme.render(tools))
    else:
        console.emit(json.dumps(mcpb.tool_keys(tools, has_more=has_more), indent=2, ensure_ascii=False))


def _update(
    file: Path, entries: list[Entry], target: str, resolved: SourceContents, *, check: bool, has_more: bool
) -> None:
    from toollint.output import mcpb, readme

    shown, data, tools = shown_path(file), read_bytes(file), [entry.spec for entry in entries]
    decode(data, shown)  # Refuses what is not UTF-8. Its result has lost the line ends and the byte-order mark.
    old = data.decode()
    new = (
        readme.updated(old, shown, tools)
        if target == "markdown"
        else mcpb.updated(old, shown, tools, has_more=has_more)
    )
    if any(finding.severity is Severity.ERROR for finding in resolved.catalog.findings):
        console.remark(f"{shown} was not {'checked' if check else 'changed'}, since some tools could not be read.")
    elif not tools:
        raise InputError(f"There are no tools to put in {shown}, so it stays as it is. Name a source that has some.")
    elif new == old:
        console.remark(f"{shown} is up to date ({counted(len(tools), 'tool')}).")
    elif check:
        changes = difflib.unified_diff(old.splitlines(), new.splitlines(), shown, shown, lineterm="")
        console.show("\n".join(map(printable, changes)))
        console.remark(f"{shown} is out of date. Run this command without --check, and commit it.", label="error")
        click.get_current_context().exit(1)
    else:
        write_atomically(file, encode(new))
        console.remark(f"Wrote {counted(len(tools), 'tool')} to {shown}.")


def _print_export(entries: list[Entry], target: str, strict: bool) -> bool:
    """Print the tools for a target, and return whether none was refused."""
    export = export_tools((entry.spec for entry in entries), target, strict=strict)
    mark = {"_meta": FROM_SERVER} if entries and all(map(is_from_server, entries)) else {}
    document = {"tools": export.tools, **mark} if target == "mcp" else export.tools
    console.emit(json.dumps(document, indent=2, ensure_ascii=False))
    for name, stand_in in export.renamed.items():
        console.remark(printable(f"{target} forbids the name '{name}', so it is '{stand_in}' there."), label="note")
    for note in export.notes:
        console.remark(printable(note), label="warning")
    for refusal in dict.fromkeys(map(str, export.refusals)):
        console.remark(printable(f"Not exported to {target}: {refusal}"), label="error")
    return not export.refusals
