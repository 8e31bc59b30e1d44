"""Build the catalog: define each tool that was found, or report why that is impossible and what to do."""

import json
from collections import defaultdict
from dataclasses import replace

from toollint.core.catalog import Catalog, Doubt, Entry, Proved
from toollint.core.config import ScanSettings
from toollint.core.findings import Finding, Place, Severity
from toollint.core.pythons import UNKNOWN_PYTHON
from toollint.runtime import ToolSpec
from toollint.scanner.definition.record import Definition, Framework, ToolRequest
from toollint.scanner.definition.schema import RefusedError, UnprovedError
from toollint.scanner.evaluator.calls import ExhaustedError
from toollint.scanner.evaluator.values import Unknown
from toollint.scanner.inputs import FileFilter
from toollint.scanner.partial import PartialDefinition, define_partly
from toollint.scanner.registration.drafts import Draft
from toollint.scanner.registration.host import ScanHost
from toollint.scanner.registration.placement import NOT_TOOLS, Placed, Standing

CAPTURE_FIRST = "Run `toollint capture` to record what the running code lists."
_MAX_COMPARED = 16
_MAX_NAMED = 8


class Assembler:
    def __init__(
        self,
        host: ScanHost,
        settings: ScanSettings,
        versions: dict[Framework, tuple[int, ...]],
        python: tuple[int, ...],
    ) -> None:
        self._host, self._settings, self._versions, self._python = host, settings, versions, python
        self._selection = FileFilter(settings.include, settings.exclude)
        self.catalog = Catalog()
        self.fates: dict[Draft, str] = {}
        """What became of each draft."""

    def add(self, placed: list[Placed]) -> None:
        groups: dict[object, list[Placed]] = defaultdict(list)
        unreached: dict[str, list[Placed]] = defaultdict(list)
        for each in sorted(placed, key=_order):
            site = each.draft.definition_site
            if each.standing in NOT_TOOLS:
                self._settle([each], each.standing.name.lower())
            elif not (site.module.file and self._selection.takes(site.module.file.path)):
                self._settle([each], "excluded")
            elif each.draft.options.get("enabled") is False and not each.draft.changes:
                self._omit([each])
            elif each.standing is Standing.UNREACHED and _label(each) not in self._settings.omit:
                unreached[each.draft.site.module.name].append(each)
            else:
                groups[(each.toolset or site.node, each.name) if isinstance(each.name, str) else site.node].append(each)
        for group in groups.values():
            certain = [each for each in group if not each.draft.is_tentative]
            kept = certain or [each for each in group if each.draft.signature or isinstance(each.name, str)]
            self._settle(group, "superseded" if kept else "behind a flag that is off")
            if kept:
                self._add_one_name(kept)
        for module, group in unreached.items():
            self._omit(group)
            self.catalog.findings.append(_unreached(module, group))

    def report_lost(self, drafts: list[Draft]) -> None:
        """Turn any draft that the steps before have dropped into an error."""
        for draft in (each for each in drafts if each not in self.fates):
            label = _label(Placed(draft, draft.name, None))
            message = f"The scan lost track of '{label}'."
            self.catalog.findings.append(finding := unresolved(message, [draft.site.place], CAPTURE_FIRST, [label]))
            self.catalog.doubts.append(Doubt(finding, draft.framework.name))

    def _settle(self, group: list[Placed], fate: str) -> None:
        self.fates.update({each.draft: fate for each in group})

    def _omit(self, group: list[Placed]) -> None:
        self._settle(group, "omission")
        self.catalog.omitted += sorted(set(map(_label, group)).difference(self.catalog.omitted))

    def _add_one_name(self, group: list[Placed]) -> None:
        if (label := _label(group[0])) in self._settings.omit:
            self._omit(group)
            self._report_refusal(group)
            return
        try:
            made = self._distinct(group)
        except UnprovedError as error:
            if not self._report_refusal(group):
                self._report(group, error)
            return
        self._settle(group, "entry")
        is_conditional = all(each.standing is Standing.CONDITIONAL for each in group)
        for entry, definition in made:
            self.catalog.entries.append(replace(entry, spec=replace(entry.spec, conditional=is_conditional)))
            if definition.output_doubt and (place := entry.place):
                message = f"'{label}' has no output schema in the contract: {definition.output_doubt}"
                remedy = f"{CAPTURE_FIRST} Or return a type that the package defines, or give the output schema."
                self.catalog.findings.append(
                    Finding("unresolved_output", Severity.WARNING, message, [label], places=[place], remedy=remedy)
                )

    def _report_refusal(self, group: list[Placed]) -> bool:
        """Report a registration that is sure to fail. It leaves no doubt for a capture or a stand-in to settle."""
        for each in (each for each in group if _is_certain(each)):
            try:
                self._define(each._replace(name=(label := _label(each))))
            except RefusedError as error:
                message = f"{each.draft.framework.name} cannot serve '{label}': {error.reason}."
                finding = Finding("refused_signature", Severity.ERROR, message, [label], remedy=error.remedy)
                self.catalog.findings.append(
                    replace(finding, places=[(error.site or each.draft.definition_site).place])
                )
                self._settle(group, "finding")
                return True
            except UnprovedError:
                continue
        return False

    def _distinct(self, group: list[Placed]) -> list[tuple[Entry, Definition]]:
        """Define the tools that share a name, and drop the copies that come from walking one registration twice."""
        seen: dict[tuple[object, ...], tuple[Entry, Definition]] = {}
        for each in group:
            entry = _entry(each, definition := self._define(each))
            seen.setdefault((_as_json(entry.spec, each), entry.place), (entry, definition))
        made = list(seen.values())
        is_repeated = len({each.draft.site for each in group}) > 1
        if len(made) == 1 or (is_repeated and not all(each.draft.is_in_branch for each in group)):
            return made
        if any(replace(entry.spec, qualname=None) != replace(made[0][0].spec, qualname=None) for entry, _ in made):
            if all(each.draft.is_in_branch for each in group) or made[0][0].place == made[1][0].place:
                reason = "it has several definitions, and which one is used is decided at run time"
                raise UnprovedError(reason, group[-1].draft.site)
            return made
        return made[:1]

    def _define(self, placed: Placed) -> Definition:
        draft = placed.draft
        if doubt := _first_unknown(draft.doubt, placed.name, self._signature_doubt(draft)):
            raise UnprovedError.of(doubt)
        if draft.way is None or not isinstance(placed.name, str):
            raise UnprovedError("it has no name", draft.site)
        try:
            with self._host.machine.afresh():
                return draft.way.define(self._request(placed, placed.name))
        except (ExhaustedError, RecursionError):
            raise UnprovedError("its types are too large or too deeply nested", draft.site) from None

    def _signature_doubt(self, draft: Draft) -> Unknown | None:
        signature, hidden = draft.signature, self._settings.hidden_parameters
        # Each parameter in `hidden-parameters` accounts for one wrapper or subclass that changes the signature.
        is_explained = signature and sum(each.name in hidden for each in signature.parameters) >= (
            len(signature.rewriters) or 1
        )
        return None if is_explained else _first_unknown(draft.override, signature and signature.doubt)

    def _request(self, placed: Placed, name: str) -> ToolRequest:
        draft, host, version = placed.draft, self._host, self._versions[placed.draft.framework]
        hidden = frozenset(self._settings.hidden_parameters)
        python = self._python if _is_certain(placed) else UNKNOWN_PYTHON
        return ToolRequest(
            name,
            draft.options,
            draft.signature,
            draft.target,
            draft.site,
            version,
            hidden,
            host.machine,
            host.types,
            python,
        )

    def _partly(self, group: list[Placed]) -> PartialDefinition:
        """Return what is known of a tool. Where it has several registrations, only what they agree on is proved."""
        compared = group[:_MAX_COMPARED]
        first, *others = (define_partly(each.draft, self._request(each, _label(each))) for each in compared)
        definition, proved = first.definition, first.proved
        is_sure = compared == group and not any(each.draft.doubt for each in group)
        if not is_sure or any(each.definition.description != definition.description for each in others):
            definition = replace(definition, description=None)
        if (
            not is_sure
            or any(self._signature_doubt(each.draft) for each in group)
            or any((each.definition.input_schema, each.proved) != (definition.input_schema, proved) for each in others)
        ):
            definition, proved = replace(definition, input_schema={"type": "object"}), Proved()
        return PartialDefinition(definition, proved)

    def _report(self, group: list[Placed], error: UnprovedError) -> None:
        placed = group[0]
        draft, label, is_named = placed.draft, _label(placed), isinstance(placed.name, str)
        omit = f"`omit = [{json.dumps(label, ensure_ascii=False)}]` under [tool.toollint]"
        if is_named or draft.qualname:
            subject, tools = f"'{label}'", [label]
            remedy = f"Or make it static, define the tool in tools/{label}.json, or leave it out with {omit}."
        else:
            subject, tools = f"what `{draft.site.code}` registers", []
            remedy = f"Or register each tool explicitly, or set {omit} and define these tools in tools/*.json."
        if draft.override or (draft.signature and draft.signature.doubt):
            remedy += " If parameters are only removed, list them in `hidden-parameters`."
        if draft.signature and (draft.signature.doubt or isinstance(draft.signature.doc, Unknown)):
            remedy += ' A decorator that changes nothing else can be declared: `decorators = { NAME = "unchanged" }`.'
        places = list(dict.fromkeys(site.place for site in (error.site, draft.definition_site) if site))
        message = f"Cannot work out {subject}: {error.reason.rstrip('.')}."
        finding = unresolved(message, places, f"{CAPTURE_FIRST} {remedy}", tools)
        doubt = Doubt(finding, draft.framework.name, placed.toolset)
        if tools:
            known = self._partly(group)
            doubt = replace(doubt, entry=_entry(placed, known.definition), is_named=is_named, proved=known.proved)
        self._settle(group, "finding")
        self.catalog.findings.append(finding)
        self.catalog.doubts.append(doubt)


def _is_certain(placed: Placed) -> bool:
    return placed.standing is Standing.CERTAIN and not (placed.draft.is_tentative or placed.draft.may_survive)


def _first_unknown(*values: object) -> Unknown | None:
    return next((each for each in values if isinstance(each, Unknown)), None)


def unresolved(message: str, places: list[Place], remedy: str, tools: list[str]) -> Finding:
    return Finding("unresolved", Severity.ERROR, message, tools, places=places, remedy=remedy)


def _unreached(module: str, group: list[Placed]) -> Finding:
    names = list(dict.fromkeys(map(_label, group)))
    shown = ", ".join(f"'{name}'" for name in names[:_MAX_NAMED]) + (" and others" if names[_MAX_NAMED:] else "")
    message = f"No script reaches the code in `{module}` that registers {shown}, so the contract leaves that out."
    remedy = "Import the module and call its registering function before the server starts, or delete the code."
    return Finding(
        "unreached_tool", Severity.WARNING, message, names, places=[group[0].draft.site.place], remedy=remedy
    )


def _as_json(spec: ToolSpec, placed: Placed) -> str:
    try:
        return json.dumps(spec.to_mcp(), allow_nan=False)
    except (TypeError, ValueError) as error:
        reason = f"it holds a value that JSON cannot express ({error})"
        raise UnprovedError(reason, placed.draft.definition_site) from None


def _label(placed: Placed) -> str:
    """Return the tool's name for the `omit` setting: its own, else its function's, else its module and code."""
    if isinstance(placed.name, str):
        return placed.name
    site, qualname = placed.draft.site, placed.draft.qualname
    return qualname.rpartition(".")[2] if qualname else f"{site.module.name}:{site.code}"


def _order(placed: Placed) -> tuple[list[str], bool, int, int]:
    """Sort by file, then functions before classes, then (for toollint's markers) outer before nested, then by line."""
    draft = placed.draft
    site = draft.definition_site
    depth = getattr(site.node, "col_offset", 0) if draft.framework.toolset else 0
    return (
        (site.module.file.path.split("/") if site.module.file else []),
        draft.cls is not None,
        depth,
        getattr(site.node, "lineno", 0),
    )


def _entry(placed: Placed, definition: Definition) -> Entry:
    site = placed.draft.definition_site
    spec = ToolSpec(
        _label(placed),
        definition.description,
        definition.input_schema,
        definition.annotations,
        title=definition.title,
        output_schema=definition.output_schema,
        toolset=definition.toolset or placed.toolset,
        file=site.module.file.path if site.module.file else None,
        qualname=placed.draft.qualname,
        meta=definition.meta,
        icons=definition.icons,
        execution=definition.execution,
        marked=placed.draft.is_marked or definition.toolset is not None,
    )
    return Entry(spec, site.place, definition.parameter_places, definition.authoring)
