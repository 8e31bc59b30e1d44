"""The one way from a project's files to a verdict and a contract, for the hooks and the commands alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from toollint import lint
from toollint.builds import sdist
from toollint.builds.placement import PlacementError, contract_path, ensure_replaceable
from toollint.builds.shipment import Shipment
from toollint.core.catalog import DEFAULT_TOOLSET, Catalog, Entry
from toollint.core.config import ScanSettings, Settings, load_settings, scan_settings_to_json
from toollint.core.errors import InputError
from toollint.core.findings import Finding, Place, Severity
from toollint.core.report import LintReport
from toollint.fixes.fixable import with_fixable
from toollint.runtime import ToolSpec
from toollint.runtime.contract import stored
from toollint.runtime.spec import Json
from toollint.sources.python.capture import FILE_NAME as CAPTURE_NAME
from toollint.sources.python.capture import committed_capture
from toollint.sources.python.collect import collect
from toollint.sources.python.requirements import read_requirements
from toollint.sources.python.stand_ins import matches_but_for_exports

_INCOMPLETE = (
    "unresolved",
    "rewritten_tools",
    "refused_signature",
    "stale_capture",
    "unshipped_file",
    "contract_placement",
)
"""The errors after which a contract may be untrue, or have no place."""


@dataclass(frozen=True)
class Verdict:
    """What a build decides."""

    report: LintReport
    path: str | None = None
    """Where the contract goes in the wheel, if that could be decided."""
    draft: bytes | None = None
    """The contract of the tools that resolved, whatever the findings. An editable install takes it."""
    notes: tuple[str, ...] = ()
    """Advice on the project's set-up, to show beside the report."""

    @property
    def contract(self) -> bytes | None:
        """The bytes to ship, or None if the build must fail."""
        return self.draft if self.report.ok else None


def contract_document(catalog: Catalog, settings: ScanSettings) -> Json:
    """Return the contract of a catalog's tools, as data."""
    scan = {
        "settings": scan_settings_to_json(settings),
        "frameworks": dict(sorted(catalog.frameworks.items())),
        "fromJson": [entry.spec.name for entry in catalog.entries if not (entry.authoring or entry.is_captured)],
        "omitted": sorted(catalog.omitted),
        "scripts": list(catalog.scripts),
        **({"fromWorkspace": catalog.from_workspace} if catalog.from_workspace else {}),
        **({"capture": catalog.capture} if catalog.capture else {}),
    }
    return stored.new_document([entry.spec.to_mcp() for entry in catalog.entries], scan)


def validate_project(
    root: Path,
    overrides: Mapping[str, Any] | None = None,
    then: Callable[[Shipment, Verdict], object] | None = None,
) -> Verdict:
    """Return the verdict that a build of the project would reach, with `overrides` in place of its own settings.

    `then` is called while the shipment's files, which may be temporary, still exist.
    """
    from toollint.builds.backends.prediction import predicted_shipment
    from toollint.builds.notes import hook_notes

    with predicted_shipment(root.resolve()) as (shipment, caveats):
        verdict = judge(shipment, overrides)
        if then:
            then(shipment, verdict)
    return replace(verdict, notes=(*verdict.notes, *caveats, *hook_notes(shipment.root)))


def judge(shipment: Shipment, overrides: Mapping[str, Any] | None = None) -> Verdict:
    """Check the tools of a wheel's files. An unpacked sdist whose tools are unchanged reuses its recorded contract."""
    try:
        record = None if overrides else sdist.read_record(shipment)
        if record is None:
            return _check(shipment, overrides)
        inputs = sdist.input_hashes(shipment, record.inputs)
        if inputs == record.inputs and _is_capture_fresh(shipment):
            return _reused(record)
        # Release 0.2.0 let a project lower `rewritten_tools`, and its sdists must still build.
        levels = dict(load_settings(shipment.root).severity)
        if record.has_settings_of(inputs):
            levels.pop("rewritten_tools", None)
        verdict = _check(shipment, {"severity": levels})
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    # Some files change with every build, such as a generated version module. The record holds if the tools are equal.
    unchanged = {each.shown for each in shipment.modules if inputs[each.path] == record.inputs.get(each.path)}
    report, released = _without_old_refusals(verdict.report, unchanged)
    # What rewrites tools in an unchanged file was there when the sdist passed its checks.
    errors = (e for e in report.errors if e.check != "rewritten_tools" or e.places[0].file not in unchanged)
    complete = not any(finding.check in _INCOMPLETE for finding in errors)
    reused = _reused(record)
    recorded = [entry.spec for entry in reused.report.entries if entry.spec.name not in released]
    same_tools = [entry.spec for entry in report.entries] == recorded
    holds = (complete and same_tools) or matches_but_for_exports(shipment.root, report, recorded)
    # A later release may describe the same code otherwise, and its rules must not refuse an sdist that nobody patched.
    # Nor can a scan do as well as the record where that had another member of the workspace at hand.
    is_lesser = not verdict.report.ok or "fromWorkspace" in stored.loads(record.contract, sdist.RECORD_NAME).get(
        "scan", {}
    )
    holds = holds or (is_lesser and sdist.differs_in_version_modules_only(shipment, record, inputs))
    return reused if holds and record.has_settings_of(inputs) else verdict


def _without_old_refusals(report: LintReport, unchanged: set[str]) -> tuple[LintReport, set[str]]:
    """Set aside, and name, the tools refused for code that an earlier release passed: its sdist must still build."""
    refusals = (each for each in report.findings if each.check == "refused_signature")
    old = [each for each in refusals if all(place.file in unchanged for place in each.places)]
    names = {name for each in old for name in each.tools}
    entries = [entry for entry in report.entries if entry.spec.name not in names]
    return replace(report, entries=entries, findings=[each for each in report.findings if each not in old]), names


def _is_capture_fresh(shipment: Shipment) -> bool:
    """The record's hashes cover modules alone, and a capture depends on data files too."""
    if not (shipment.root / CAPTURE_NAME).exists():
        return True
    committed = committed_capture(shipment.root, load_settings(shipment.root), read_requirements(shipment.root))
    if committed is None or committed.capture is None or committed.capture.version is None:
        return committed is None or not committed.staleness()
    from toollint.sources.python.capture.freshness import of_version

    return not committed.staleness() and not any(of_version(committed.capture, shipment.version()))


def _reused(record: sdist.Record) -> Verdict:
    tools = stored.loads(record.contract, sdist.RECORD_NAME)["tools"]
    report = LintReport([Entry(ToolSpec.from_mcp(tool)) for tool in tools])
    note = "The tools are unchanged since this sdist was checked, so its contract is used as it is."
    return Verdict(report, record.path, record.contract.encode(), (note,))


def _check(shipment: Shipment, overrides: Mapping[str, Any] | None = None) -> Verdict:
    from toollint.builds.notes import dependency_notes
    from toollint.builds.startup.check import shipment_findings

    settings = replace(load_settings(shipment.root), **overrides or {})
    requirements = read_requirements(shipment.root)
    catalog = collect(shipment.modules, shipment.root, settings, requirements, for_build=True)
    if catalog.capture and (committed := committed_capture(shipment.root, settings, requirements)):
        from toollint.builds.capture.in_wheel import shipment_faults

        is_stale = any(finding.check == "stale_capture" for finding in catalog.findings)
        catalog.findings += shipment_faults(committed, shipment, is_stale=is_stale)
    if not catalog.entries and not any(finding.severity is Severity.ERROR for finding in catalog.findings):
        catalog.findings.append(_no_tools(shipment))
    catalog.findings += shipment_findings(shipment, catalog)
    try:
        path = _place(shipment, catalog, settings)
    except PlacementError as error:
        path = None
        if catalog.entries:
            catalog.findings.append(_error("contract_placement", str(error), error.remedy, error.file))
    if settings.compatible_with:
        from toollint.diff.committed import breaks_against

        catalog.findings += breaks_against(shipment.root, settings.compatible_with, catalog)
    report = with_name_clashes(lint.run(catalog, settings, for_build=True, root=shipment.root))
    report = with_fixable(report, shipment.root)
    try:
        draft = stored.dumps(contract_document(catalog, settings)).encode()
    except ValueError as error:
        if report.ok:
            raise InputError(f"A tool holds a value that JSON cannot express. {error}") from error
        draft = None
    notes = dependency_notes(shipment.modules, requirements, shipment.root)
    return Verdict(report, path, draft, (*notes, *(notice.message for notice in catalog.notices)))


def with_name_clashes(report: LintReport) -> LintReport:
    """Refuse a name that the contract could not look up, whatever a baseline, a comment or a severity says."""
    by_name: dict[str, list[Entry]] = {}
    for entry in report.entries:
        by_name.setdefault(entry.spec.name, []).append(entry)
    findings = list(report.findings)
    for name, entries in by_name.items():
        reported = [each for each in findings if each.check == "duplicate_names" and name in each.tools]
        if any(each.severity is Severity.ERROR for each in reported):
            continue
        if any(_clash(*pair) for pair in combinations(entries, 2)):
            message = f"Tool name '{name}' is defined {len(entries)} times, so a call to it could not be validated."
            remedy = "Rename or remove the extra definitions. No setting, comment or baseline lets this ship."
            places = [entry.place for entry in entries if entry.place]
            findings = [each for each in findings if each not in reported]
            findings.append(Finding("duplicate_names", Severity.ERROR, message, [name], places=places, remedy=remedy))
    return replace(report, findings=findings)


def _clash(one: Entry, other: Entry) -> bool:
    """A JSON definition that names no toolset, beside a namesake in the code, is a copy of that tool."""
    written = [entry for entry in (one, other) if not (entry.authoring or entry.is_captured)]
    return one.offered_with(other) or (len(written) == 1 and written[0].spec.toolset == DEFAULT_TOOLSET)


def _place(shipment: Shipment, catalog: Catalog, settings: Settings) -> str:
    tool_files = {
        entry.spec.file for entry in catalog.entries if (entry.authoring or entry.is_captured) and entry.spec.file
    }
    path = contract_path(shipment, tool_files, settings.package)
    if occupant := shipment.files.get(path):
        ensure_replaceable(occupant.location, occupant.shown)
    return path


def _no_tools(shipment: Shipment) -> Finding:
    count = len(shipment.modules)
    return _error(
        "no_tools",
        f"No tools were found in the wheel's {count} Python file{'' if count == 1 else 's'} or in tools/*.json.",
        "Mark a function with @tool or a supported framework's decorator. If one is marked, check that the backend "
        "ships its module, and that include, exclude, frameworks and omit in [tool.toollint] let it through.",
    )


def _error(check: str, message: str, remedy: str, file: str = "pyproject.toml") -> Finding:
    return Finding(check, Severity.ERROR, message, places=[Place(file)], remedy=remedy)
