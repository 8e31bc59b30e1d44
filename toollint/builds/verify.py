"""Scan a finished wheel again, and compare the result with the contract that it ships."""

import configparser
import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toollint.builds.capture.in_wheel import RecordedCapture
from toollint.builds.shipment import Metadata
from toollint.builds.standalone.carried.archives import record_hash
from toollint.builds.startup.check import startup_findings
from toollint.core.catalog import DEFAULT_TOOLSET, Catalog
from toollint.core.config import Profile, scan_settings_from_json
from toollint.core.errors import InputError
from toollint.core.findings import Place, Severity
from toollint.core.pyproject import strings
from toollint.lint.ignores import IgnoreComments
from toollint.runtime import ContractError, ContractTooNew, ToolSpec
from toollint.runtime.contract import stored
from toollint.runtime.schema import canonical, same_text
from toollint.runtime.spec import Json
from toollint.scanner import Requirements, SourceFile, scan_python
from toollint.scanner.frameworks import FRAMEWORKS
from toollint.sources.documents.json_document import JsonDocument
from toollint.sources.python.capture.join import join
from toollint.sources.python.capture.stored import DamagedCapture
from toollint.sources.python.stand_ins import disagreements
from toollint.sources.wheel import WheelContents, installed_files, open_wheel

_ABSENT = (
    "absent: the wheel has no contract, so its build skipped the checks. Run `toollint init` in the project, "
    "see that toollint-build is in the build environment, and unset HATCH_BUILD_NO_HOOKS."
)


@dataclass
class Verification:
    """What was found in one wheel."""

    path: str | None = None
    """Where its contract is."""
    tools: list[ToolSpec] = field(default_factory=list)
    from_json: list[str] = field(default_factory=list)
    """Tools that were written in JSON. The wheel has no source for them, so only hashes vouch for them."""
    faults: list[str] = field(default_factory=list)
    proved: list[str] = field(default_factory=list)
    """What the check shows of a captured contract, and what it cannot, in sentences."""
    profiles: dict[str, Profile] = field(default_factory=dict)
    """Those that a captured contract was made with."""
    servers: dict[str, str | None] = field(default_factory=dict)
    """The servers that the scan found, as in a catalog."""


def verify_wheel(path: Path) -> Verification:
    """Check that a wheel's contract is present, unedited and true to its code. Nothing is unpacked or run."""
    with open_wheel(path, trusted=False) as wheel:
        files = sorted(installed_files(wheel.files), key=lambda file: file.path)
        modules = [file for file in files if file.path.endswith(".py")]
        results = [_verify(file, modules, wheel) for file in files if _is_contract(file)]
    # A package may also ship another package's contract as data.
    shipped = {module.path for module in modules}
    own = [each for each in results if not each.faults or any(tool.file in shipped for tool in each.tools)]
    own += [each for each in results if own and not each.tools]
    return max(own or results, key=lambda each: bool(each.faults), default=Verification(faults=[_ABSENT]))


def _is_contract(file: SourceFile) -> bool:
    """Tell whether this is an importable package's contract, even a damaged one, rather than its own data."""
    *folders, name = file.path.split("/")
    is_placed = name.endswith(f".{stored.FILE_NAME}") or (name == stored.FILE_NAME and bool(folders))
    if not is_placed or not all(map(str.isidentifier, folders)):
        return False
    data = file.read()
    try:
        return stored.is_contract(json.loads(data))
    except (ValueError, RecursionError):
        return b'"digest": "sha256:' in data[:200]


def _verify(file: SourceFile, modules: list[SourceFile], wheel: WheelContents) -> Verification:
    result = Verification(file.path)
    try:
        document = stored.loads(file.read(), file.path)
    except ContractTooNew as error:
        raise InputError(str(error)) from error
    except ContractError as error:
        result.faults.append(f"edited: {str(error).partition(' Reinstall ')[0]}")
        return result
    JsonDocument(file.read(), file.shown)  # Raises if it exceeds the limits on any JSON input.
    result.tools = [ToolSpec.from_mcp(tool) for tool in document["tools"]]
    if not _matches_record(file, wheel):
        result.faults.append(f"edited: {file.path} does not match its hash in the wheel's RECORD.")
    match document.get("scan"):
        case {
            "settings": dict(settings),
            "frameworks": dict(versions),
            "fromJson": list(names),
            "omitted": list(omitted),
        } if all(isinstance(each, str) for each in (*versions.values(), *names, *omitted)):
            result.from_json = names
            # A script that only the backend could work out is in the wheel, but was not known to the scan.
            started = strings(document["scan"].get("scripts"))
            scripts = tuple(each for each in wheel.requirements.scripts if each in started)
            catalog = _rescan(modules, settings, versions, replace(wheel.requirements, scripts=scripts))
            if "scripts" not in document["scan"]:
                _as_in_0_2(catalog, settings)
            result.servers = catalog.servers
            if "capture" in document["scan"]:
                try:
                    recorded = RecordedCapture.of(document["scan"]["capture"], document["tools"], file.path)
                except DamagedCapture as error:
                    result.faults.append(f"edited: {file.path} {error}.")
                    return result
                result.profiles, result.proved = recorded.profiles, list(recorded.proved())
                result.faults += recorded.faults(wheel)
                # The definitions of the tools that `omit` names are not in the contract, so the join cannot see them.
                catalog = join(catalog, recorded.capture, (), lambda *_: Place(file.shown))
                catalog.omitted = [*catalog.omitted, *omitted]
            result.faults += _settle_workspace_tools(result, catalog, strings(document["scan"].get("fromWorkspace")))
            result.faults += _differences(result, catalog, omitted)
            result.faults += _startup_faults(modules, wheel, catalog)
        case _:
            result.faults.append(f"edited: {file.path} lacks the record of how its tools were found.")
    return result


def _startup_faults(modules: list[SourceFile], wheel: WheelContents, catalog: Catalog) -> Iterator[str]:
    about = {path.partition("/")[2]: read for path, read in wheel.readers.items() if ".dist-info/" in path}
    parser = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
    with suppress(configparser.Error):  # `verify --run` reports it.
        parser.read_string(about.get("entry_points.txt", bytes)().decode(errors="replace"))
    metadata = Metadata(about["METADATA"]().decode(errors="replace"), {name: parser[name] for name in parser})
    findings, comments = startup_findings(modules, wheel.readers, metadata, catalog), IgnoreComments(catalog)
    for finding in findings:
        if finding.severity is Severity.ERROR and not comments.silence(finding):
            yield f"{finding.check}: {finding.places[0]}: {finding.message} {finding.remedy}"


def _matches_record(file: SourceFile, wheel: WheelContents) -> bool:
    records = (each.read() for each in wheel.files if each.path.partition("/")[2] == "RECORD")
    try:
        rows = [row for data in records for row in csv.reader(io.StringIO(data.decode(errors="replace"), newline=""))]
        hashes = [row[1] for row in rows if len(row) > 1 and row[0] == file.path and row[1]]
        return all(each == record_hash(file.read(), each.partition("=")[0]) for each in hashes)
    except (csv.Error, ValueError, TypeError):
        return False


def _rescan(modules: list[SourceFile], settings: Json, versions: dict[str, str], declared: Requirements) -> Catalog:
    # The build may have taken the versions from a lock file, which the wheel lacks.
    locked = {name: versions[each.name] for each in FRAMEWORKS if each.name in versions for name in each.distributions}
    requirements = replace(declared, declared=(*declared.declared, *locked), locked=locked)
    return scan_python(modules, scan_settings_from_json(settings), requirements)


def _as_in_0_2(catalog: Catalog, settings: Json) -> None:
    """0.2.0 marked no tool `conditional`, and recorded only the omissions that `omit` asked for.

    Of our own markers, it read only the name, the description and the parameters.
    """
    bare: Json = {
        "title": None,
        "annotations": None,
        "output_schema": None,
        "toolset": DEFAULT_TOOLSET,
        "marked": False,
    }
    catalog.entries = [
        replace(each, spec=replace(each.spec, **bare))
        if each.authoring and each.authoring.framework == "toollint"
        else each
        for each in catalog.entries
    ]
    catalog.entries = [replace(each, spec=replace(each.spec, conditional=False)) for each in catalog.entries]
    catalog.omitted = [name for name in catalog.omitted if name in scan_settings_from_json(settings).omit]


def _settle_workspace_tools(result: Verification, catalog: Catalog, names: list[str]) -> Iterator[str]:
    """Take on trust only what the wheel's own code leaves open of the tools that needed another member's."""
    recorded = {(tool.name, tool.toolset, tool.file): tool for tool in result.tools if tool.name in names}
    partial = {name for each in catalog.findings if each.check == "unresolved_output" for name in each.tools}
    for index, entry in enumerate(catalog.entries):
        spec = entry.spec
        if spec.name in partial and (tool := recorded.get((spec.name, spec.toolset, spec.file))):
            catalog.entries[index] = replace(entry, spec=replace(spec, output_schema=tool.output_schema))
    for doubt in catalog.doubts:
        if doubt.entry and (tool := recorded.get((doubt.entry.spec.name, doubt.toolset, doubt.entry.spec.file))):
            if found_wrong := disagreements(doubt, tool):
                yield f"stale: {tool.name!r} in {tool.file} differs from the contract: {'; '.join(found_wrong)}."
            catalog.findings = [each for each in catalog.findings if each is not doubt.finding]
            catalog.entries.append(replace(doubt.entry, spec=tool))
    if names:
        result.proved.append(
            f"Checked but for what another workspace member defines, which --run also compares: {', '.join(names)}."
        )


def _differences(result: Verification, catalog: Catalog, omitted: list[str]) -> Iterator[str]:
    promised: dict[str, list[ToolSpec]] = defaultdict(list)
    for tool in result.tools:
        promised[tool.name].append(tool)
    for name in result.from_json:  # JSON definitions come last in a contract.
        if promised[name]:
            stand_in = promised[name].pop()
            for doubt in (each for each in catalog.doubts if each.finding.tools == [name]):
                if doubt.toolset in (None, stand_in.toolset) and (found_wrong := disagreements(doubt, stand_in)):
                    yield f"stale: the JSON definition of {name!r} disagrees with the code: {'; '.join(found_wrong)}."
        else:
            yield f"edited: the JSON definition of {name!r} is missing from the contract."
    unproved = set()
    for finding in catalog.findings:
        has_stand_in = finding.tools and set(result.from_json).issuperset(finding.tools)
        is_doubt = finding.check in ("unresolved", "rewritten_tools") and finding.severity is Severity.ERROR
        if (is_doubt and not has_stand_in) or finding.check == "refused_signature":
            unproved.update(finding.tools)
            yield f"{finding.check}: {''.join(f'{place}: ' for place in finding.places[:1])}{finding.message}"
    for found in (entry.spec for entry in catalog.entries):
        namesakes = promised[found.name]
        closest = min(namesakes, key=lambda tool: (tool.toolset != found.toolset, tool != found), default=None)
        if closest is None:
            yield f"stale: {found.file} defines {found.name!r}, which the contract lacks."
            continue
        namesakes.remove(closest)
        if changed := list(_changed(closest, found)):
            yield f"stale: {found.name!r} in {found.file} differs from the contract in {', '.join(changed)}."
    for name, left in promised.items():
        if left and name not in unproved:
            yield f"stale: the contract has {name!r}, which the code does not define."
    for name in sorted(set(catalog.omitted) ^ set(omitted)):
        yield f"stale: the code and the contract disagree on whether there is a tool {name!r} to omit."


def _changed(promised: ToolSpec, found: ToolSpec) -> Iterator[str]:
    old, new = promised.to_mcp(), found.to_mcp()
    if _spelled(old) == _spelled(new):
        return
    for key in dict.fromkeys([*new, *old]):
        before, after = old.get(key), new.get(key)
        if key in ("icons", "execution") and before is None:  # A contract need not record these.
            continue
        if key == "description" and isinstance(before, str) and isinstance(after, str) and same_text(before, after):
            continue
        if key.endswith("Schema") and isinstance(before, dict) and isinstance(after, dict):
            before, after = canonical(before), canonical(after)
        if _spelled(before) != _spelled(after):
            names = _changed_properties(before, after) if key.endswith("Schema") else []
            label = "its toolset, place or _meta" if key == "_meta" else key
            yield f"{label} ({', '.join(names)})" if names else label


def _changed_properties(before: object, after: object) -> list[str]:
    match before, after:
        case {"properties": dict(old)}, {"properties": dict(new)}:
            return [name for name in {**old, **new} if _spelled(old.get(name)) != _spelled(new.get(name))]
    return []


def _spelled(value: object) -> str:
    """Return a value as text for comparing, since Python treats `True` as equal to 1."""
    return json.dumps(value, sort_keys=True)
