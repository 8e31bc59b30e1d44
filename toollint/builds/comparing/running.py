"""Install a wheel that has no contract, start it as `verify --run` would, and take the tools that it lists."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from toollint.builds.capture.dependencies import framework_extras
from toollint.builds.verify_run import WheelFacts, for_the_wheel, list_server_object, server_script
from toollint.builds.wheel_environment import installed_wheel
from toollint.core.catalog import Catalog, Entry
from toollint.core.config import Profile
from toollint.core.errors import InputError
from toollint.runtime import ToolSpec
from toollint.scanner.frameworks import FRAMEWORKS
from toollint.sources.live.run import RunFailed, run_profile
from toollint.sources.live.witness import Witness
from toollint.sources.python.capture.varying import without_places

_REMEDY = (
    "If it needs arguments or variables, give them in a [tool.toollint.capture.NAME] profile of NEW's project. "
    "If newer dependencies broke it, list older ones in a file, "
    "and set UV_CONSTRAINT and PIP_CONSTRAINT to its full path."
)


def as_it_runs(
    wheel: Path, scanned: Catalog, profiles: Mapping[str, Profile], progress: Callable[[str], object]
) -> Catalog:
    """Return the scan's catalog with what the runs listed in place of its definitions and its doubts."""
    facts = WheelFacts.read(wheel, None)
    extras = framework_extras(facts.metadata)
    with installed_wheel(wheel, facts.metadata, extras, None, progress, lowest=False) as python:
        try:
            runs = list(_runs(facts, scanned, profiles, python.path, progress))
        except RunFailed as error:
            raise InputError(f"{wheel.name} lists no tools once installed. {_REMEDY}\n{error}") from error
    if not runs:
        raise InputError(f"{wheel.name} has no script or server to start. Name one in a profile of NEW's project.")
    entries = _entries(runs, scanned)
    names, servers = {entry.spec.name for entry in entries}, {toolset for _, toolset, _ in runs}
    covered = None in servers or servers >= scanned.servers.keys()
    # A tool that is known by name and was not listed may be served in another configuration, so its doubt stays.
    kept = [each for each in scanned.doubts if each.entry and each.is_named and each.entry.spec.name not in names]
    kept += (each for each in scanned.doubts if not (each.is_named or covered or each.toolset in servers))
    partial = (each for each in scanned.findings if each.check == "unresolved_output")
    ran = {
        each.name: python.installed[name]
        for each in FRAMEWORKS
        for name in each.distributions
        if each.name in scanned.frameworks and name in python.installed
    }
    return replace(
        scanned,
        entries=[*entries, *(each for each in scanned.entries if each.spec.name not in names)],
        findings=[*(each.finding for each in kept), *(each for each in partial if names.isdisjoint(each.tools))],
        doubts=kept,
        frameworks=scanned.frameworks | ran,
        capture={"profiles": list(profiles) or ["default"]},
    )


def _runs(
    facts: WheelFacts,
    scanned: Catalog,
    profiles: Mapping[str, Profile],
    python: Path,
    progress: Callable[[str], object],
) -> Iterator[tuple[str, str | None, Witness]]:
    """Yield each run's profile, the toolset if only one server's object was asked, and what it listed."""

    def run(name: str, profile: Profile) -> Witness:
        progress(f"Starting `{profile.object or ' '.join(profile.command)}`.")
        return run_profile(name, for_the_wheel(profile, facts.paths), python)

    held = {toolset: reference for toolset, reference in scanned.servers.items() if reference}
    is_mcp = re.search(r"(?im)^Requires-Dist: *(?:fast)?mcp\b", facts.metadata) or {"mcp", "fastmcp"} & {
        *scanned.frameworks
    }
    script = server_script(facts, scanned.servers) if is_mcp else None
    for name, profile in (profiles or {"default": Profile()}).items():
        if profile.command or profile.object:
            yield name, None, run(name, profile)
            continue
        if script:
            try:
                yield name, None, run(name, replace(profile, command=(script,)))
                continue
            except RunFailed:
                if not held:
                    raise
        known = [*scanned.entries, *(doubt.entry for doubt in scanned.doubts if doubt.entry)]
        for toolset, reference in held.items():
            progress(f"Listing `{reference}`.")
            own = (each.spec for each in known if each.spec.toolset == toolset and not each.spec.conditional)
            yield name, toolset, list_server_object(reference, own, python, profile)


def _entries(runs: list[tuple[str, str | None, Witness]], scanned: Catalog) -> list[Entry]:
    """Give each distinct definition once, marked with its profiles if there are several."""
    listers: list[tuple[ToolSpec, list[str]]] = []
    for name, toolset, witness in runs:
        for tool in without_places(witness.tools, witness.places):
            spec = replace(ToolSpec.from_mcp(tool), toolset=toolset)
            if not any(each == spec for each, _ in listers):
                listers.append((spec, []))
            next(names for each, names in listers if each == spec).append(name)
    everywhere = {name for name, _, _ in runs}
    optional = {entry.spec.name for entry in scanned.entries if entry.spec.conditional}
    entries = []
    for spec, names in listers:
        listing = {name for other, theirs in listers if other.name == spec.name for name in theirs}
        is_conditional = listing != everywhere if len(everywhere) > 1 else spec.name in optional
        marked = replace(spec, conditional=is_conditional, profiles=tuple(names) if len(everywhere) > 1 else ())
        entries.append(Entry(marked, is_captured=True))
    return entries
