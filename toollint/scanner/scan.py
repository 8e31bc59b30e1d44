"""Run the steps of a scan in order, from source files to a catalog."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from toollint.core.catalog import Catalog, Doubt, Entry
from toollint.core.config import ScanSettings
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Severity
from toollint.core.pyproject import requirement_name
from toollint.core.pythons import oldest_python
from toollint.scanner.assemble import CAPTURE_FIRST, Assembler, unresolved
from toollint.scanner.definition.record import Framework, ServerClass
from toollint.scanner.discovery.reach import Reach
from toollint.scanner.discovery.survey import Survey, entry_words
from toollint.scanner.evaluator.modules import Modules
from toollint.scanner.frameworks import FRAMEWORKS, MARKERS, NAMES
from toollint.scanner.inputs import FileFilter, Requirements, SourceFile
from toollint.scanner.registration.declared_tools import declared_tools
from toollint.scanner.registration.decorator_setting import UNCHANGED
from toollint.scanner.registration.drafts import Toolset
from toollint.scanner.registration.explorer import Explorer
from toollint.scanner.registration.host import ScanHost
from toollint.scanner.registration.outside_changes import note_changes
from toollint.scanner.registration.placement import NOT_TOOLS, outermost, own_servers, place_tools, server_instructions


def scan_python(
    files: Sequence[SourceFile], settings: ScanSettings, requirements: Requirements, *, parse_all: bool = False
) -> Catalog:
    """Find the tools in these files. With `parse_all`, a syntax error counts even in a file that names no tool."""
    _check(settings)
    modules, selection = Modules(files), FileFilter(settings.include, settings.exclude)
    survey = Survey(modules)
    frameworks, scripts = _choose_modules(survey, modules, settings, requirements)
    host = ScanHost(modules, frameworks, settings)
    with room_to_walk():
        explorer = Explorer(host, survey)
        _on_a_long_stack(partial(explorer.run, scripts))
        note_changes(host.registry)
        declared = list(declared_tools(host, explorer))
        drafts = [*host.registry.drafts, *declared]
        placed, labels = place_tools(host, explorer, Reach(modules, survey, scripts), declared)
        used = dict.fromkeys(each.draft.framework for each in placed if each.standing not in NOT_TOOLS)
        versions = {each: _version(each, settings, requirements, host) for each in used}
        for toolset in (each for each in labels if each.framework in versions):
            _, release = versions[toolset.framework]
            toolset.changes += (cause for until, cause in toolset.changes_before if release < until)
        python = oldest_python(
            requirements.python, requirements.declared, [n for each in used for n in each.distributions]
        )
        assembler = Assembler(host, settings, {each: release for each, (_, release) in versions.items()}, python)
        assembler.add(placed)
        assembler.report_lost(drafts)
        assembler.catalog.instructions = server_instructions(labels)
        for name, file in modules.files.items() if parse_all else ():
            if selection.takes(file.path):
                modules.check_syntax(name)
    catalog = assembler.catalog
    catalog.frameworks = {each.name: versions[each][0] for each in FRAMEWORKS if each in used and each is not MARKERS}
    abandoned, rewritten = list(_abandoned_blocks(modules, host, selection)), list(_rewritten_servers(labels, catalog))
    faults = [*_file_faults(modules, selection), *abandoned]
    catalog.findings[:0] = sorted(faults, key=lambda fault: (fault.places[0].file, fault.places[0].line or 0))
    catalog.findings += (doubt.finding for doubt in rewritten)
    catalog.doubts = [*map(Doubt, abandoned), *catalog.doubts, *rewritten]
    catalog.servers, catalog.scripts = own_servers(host, labels), scripts
    catalog.texts = _texts(catalog, modules)
    catalog.trees = {name: modules.tree(name) for name in modules.loaded}
    return catalog


def _version(
    framework: Framework, settings: ScanSettings, requirements: Requirements, host: ScanHost
) -> tuple[str, tuple[int, ...]]:
    """Return the framework's version, as text and as numbers. toollint's own markers have only one."""
    if framework is MARKERS:
        [only] = MARKERS.versions
        return only, (int(only),)
    from toollint.scanner.frameworks.versions import choose_version, version_key

    version = choose_version(framework, settings, requirements, host.registry.imported)
    return version, version_key(version)


def _rewritten_servers(labels: dict[Toolset, str], catalog: Catalog) -> Iterator[Doubt]:
    """Doubt each server that may list something other than what is registered with it, giving the first cause."""
    doubts = {}
    for toolset in labels:
        if toolset.changes and (toolset.members or toolset.record.is_mcp or toolset.has_unseen_tools):
            cause = toolset.changes[0]
            for server in outermost(toolset, list(labels)):
                doubts[labels[server]] = (toolset.framework, f"{cause.explain()}.", [cause.site.place])
    servers = {label: each for each, label in labels.items() if each.record.is_mcp and not each.record.is_low_level}
    seen: dict[tuple[str | None, str], Entry] = {}
    for entry in catalog.entries:
        label, name = entry.spec.toolset, entry.spec.name
        if label in servers and seen.setdefault((label, name), entry) is not entry and entry.place:
            message = f"'{name}' is registered more than once, and the server lists only one of them."
            doubts.setdefault(label, (servers[label].framework, message, [entry.place]))
    for label, (framework, message, places) in doubts.items():
        remedy = f"{CAPTURE_FIRST} Or register each tool once, as it should be listed."
        finding = Finding("rewritten_tools", Severity.ERROR, message, places=places, remedy=remedy)
        yield Doubt(finding, framework.name, label)


def _texts(catalog: Catalog, modules: Modules) -> dict[str, str]:
    entries = [*catalog.entries, *(doubt.entry for doubt in catalog.doubts if doubt.entry)]
    places = [place for entry in entries for place in (entry.place, *entry.parameter_places.values()) if place]
    places += (each.place for each in catalog.instructions.values() if each.place)
    wanted = {place.file for place in (*places, *(place for finding in catalog.findings for place in finding.places))}
    loaded = modules.loaded.values()
    return {module.file.shown: module.text for module in loaded if module.file and module.file.shown in wanted}


def _check(settings: ScanSettings) -> None:
    allowed = {
        "frameworks": (settings.frameworks or (), NAMES),
        "decorators": (settings.decorators.values(), (*NAMES, UNCHANGED)),
    }
    for key, (given, known) in allowed.items():
        for name in given:
            if name not in known:
                raise InputError(f"pyproject.toml: tool.toollint.{key} has {name!r}; use one of {', '.join(known)}.")
    if settings.framework_versions:
        from toollint.scanner.frameworks.versions import choose_version

        for framework in FRAMEWORKS:
            choose_version(framework, settings, Requirements(), ())


def _choose_modules(
    survey: Survey, modules: Modules, settings: ScanSettings, requirements: Requirements
) -> tuple[list[Framework], tuple[str, ...]]:
    """Mark the modules to walk. Return the package's frameworks and, if it may make a server, its scripts."""
    required = set(map(requirement_name, requirements.declared))
    frameworks, servers, others = [], [], []
    for framework in FRAMEWORKS:
        is_declared = framework.name in settings.decorators.values()
        if (
            framework is not MARKERS
            and not is_declared
            and settings.frameworks is not None
            and framework.name not in settings.frameworks
        ):
            continue
        importers = survey.importers(framework)
        if importers or is_declared or required.intersection(framework.distributions):
            frameworks.append(framework)
            found = survey.mentioning(entry_words([framework]), importers)
            found += survey.mentioning([framework.constant.name]) if framework.constant else []
            kinds = [name for name, symbol in framework.symbols.items() if symbol in framework.symbols_of(ServerClass)]
            servers += survey.mentioning([name.rpartition(".")[2] for name in kinds], found)
            others += found
    if any("tool" in server.methods for each in frameworks for server in each.symbols_of(ServerClass)):
        others += [*survey.matching(rb"\.(?:add_)?tool\b"), *survey.with_own_decorators()]
    others += survey.mentioning(name.rpartition(".")[2] for name in settings.decorators)
    # Modules that make servers go first, as in a real run: those that use a server may import it in a cycle.
    modules.wanted = dict.fromkeys([*sorted(servers), *sorted(others)])
    modules.installed.update(package.partition(".")[0] for each in frameworks for package in each.packages)
    return frameworks, requirements.scripts if servers else ()


def _file_faults(modules: Modules, selection: FileFilter) -> Iterator[Finding]:
    paths = {file.shown: file.path for file in modules.files.values()}
    for place, reason in modules.faults.items():
        if selection.takes(path := paths[place.file]):
            yield unresolved(f"{place.file} {reason.rstrip('.')}.", [place], f"Mend the file or, {_exclude(path)}", [])


def _abandoned_blocks(modules: Modules, host: ScanHost, selection: FileFilter) -> Iterator[Finding]:
    sites = {}
    for site in modules.abandoned:
        body = getattr(site.node, "body", None)
        if host.relevance.block_matters(site.module, body if isinstance(body, list) else [site.node]):  # type: ignore[list-item]
            sites[site.place] = site
    for place, site in sites.items():
        if site.module.file and selection.takes(path := site.module.file.path):
            message = f"`{site.code}` may register tools, and is too long or deep to work out."
            yield unresolved(message, [place], f"{CAPTURE_FIRST} Or simplify the file or, {_exclude(path)}", [])


def _exclude(path: str) -> str:
    return f'if it holds no tools, set `exclude = ["{path}"]` under [tool.toollint].'


@contextmanager
def room_to_walk() -> Iterator[None]:
    """Raise the recursion limit for the deep walk, and pause garbage collection, which would double its time."""
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    gc.disable()
    sys.setrecursionlimit(max(limit, 3000))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            if not gc.get_freeze_count():  # Makes the syntax trees old, or the next collection would visit them all.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


def _on_a_long_stack(action: Callable[[], None]) -> None:
    """Call it from a huge frame, for which CPython maps a block with room for all the frames below.

    Otherwise it maps and unmaps a small block each time that the walk crosses one's end, which takes a tenth of a scan.
    """

    def call() -> None:
        action()

    call.__code__ = call.__code__.replace(co_stacksize=2**17)
    call()
