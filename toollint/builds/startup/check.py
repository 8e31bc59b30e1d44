"""Run the start-up rules over a project's shipment, or over a finished wheel."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from toollint.builds.capture.declared import declared_metadata
from toollint.builds.shipment import Metadata, Shipment
from toollint.builds.startup.clashes import clash_findings
from toollint.builds.startup.code import ShippedCode, lineage
from toollint.builds.startup.dropped_text import DroppedText
from toollint.builds.startup.framework_range import FrameworkRange
from toollint.builds.startup.installs import Installs
from toollint.builds.startup.own_modules import OwnModules, SourceTree
from toollint.builds.startup.reach import Starts
from toollint.builds.startup.releases import PACKAGES
from toollint.core.catalog import Catalog
from toollint.core.findings import Finding
from toollint.core.pyproject import read_pyproject
from toollint.scanner.inputs import SourceFile


def shipment_findings(shipment: Shipment, catalog: Catalog) -> list[Finding]:
    """Read the requirements from the project's files, so that `validate` and every backend's build agree."""
    metadata = declared_metadata(shipment.root, read_pyproject(shipment.root), "0", run_hooks=False)
    return startup_findings(shipment.modules, shipment.all_files, metadata, catalog, SourceTree(shipment))


def startup_findings(
    modules: Sequence[SourceFile],
    paths: Collection[str],
    metadata: Metadata,
    catalog: Catalog,
    sources: SourceTree | None = None,
) -> list[Finding]:
    """Return the findings, and add the texts of the files that they point into to the catalog."""
    code, installs = ShippedCode(modules, catalog.trees), Installs(metadata.text)
    scripts = {**metadata.entry_points.get("gui_scripts", {}), **metadata.entry_points.get("console_scripts", {})}
    starts = Starts(code, scripts.values(), _tool_lines(code, catalog))
    findings = [
        *OwnModules(code, paths, installs.required_names, sources).findings(starts, scripts),
        *_framework_findings(code, installs, starts, catalog),
    ]
    cited = {place.file for finding in findings for place in finding.places} - set(catalog.texts)
    for name, file in code.files.items():
        if file.shown in cited:
            catalog.texts[file.shown] = re.sub(r"\r\n?", "\n", code.texts[name].removeprefix("\ufeff"))
    return findings


def _tool_lines(code: ShippedCode, catalog: Catalog) -> dict[str, list[int]]:
    modules = {file.shown: name for name, file in code.files.items()}
    lines = defaultdict(list)
    for entry in catalog.entries:
        if entry.place and entry.place.file in modules and not entry.spec.conditional:
            lines[modules[entry.place.file]].append(entry.place.line or 0)
    return lines


def _framework_findings(code: ShippedCode, installs: Installs, starts: Starts, catalog: Catalog) -> Iterator[Finding]:
    shipped = {package for module in code.files for package in lineage(module)[:2]}
    used = []
    for distribution, packages in PACKAGES.items():
        # A package of the same name in the wheel is a vendored copy, the framework itself, or something else.
        is_used = any(code.importers.get(each) for each in packages) and shipped.isdisjoint(packages)
        if is_used and (machines := installs.of(distribution)):
            used.append(distribution)
            judged = FrameworkRange(distribution, code, starts)
            yield from judged.at_newest(machines)
            yield from judged.at_oldest(machines, DroppedText(code, catalog.entries))
    yield from clash_findings(used, code, installs, starts)
