"""One pass over the catalog that the rules about targets share."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from toollint.core.catalog import Entry
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding
from toollint.runtime.export.constructs import Use, uses_in
from toollint.runtime.export.targets import REFUSED, TARGETS, Limit, Reaction, Target
from toollint.runtime.profiles import is_in_profile, profile_names
from toollint.runtime.schema import Schema, Subschema
from toollint.sources.lists.tool_list import ListedEntry, ordered_parameters

Objection = tuple[str, Reaction]
"""A target's name, perhaps with a remark, and what it does."""


class SurveyedTool(NamedTuple):
    entry: Entry
    nodes: list[Subschema]
    uses: list[tuple[Use, list[Objection]]]
    """Only those that a chosen target objects to."""


class OfferedTools(NamedTuple):
    """Tools that a model is offered at once, except that capture profiles may each list only some."""

    label: str
    tools: list[SurveyedTool]

    def largest(self, weigh: Callable[[SurveyedTool], int]) -> list[tuple[int, SurveyedTool]]:
        """Return the tools of each source's heaviest profile, with their weights."""
        by_source: dict[int, list[tuple[int, SurveyedTool]]] = defaultdict(list)
        for tool in self.tools:
            by_source[tool.entry.source].append((weigh(tool), tool))
        chosen = []
        for weighed in by_source.values():
            names = profile_names(tool.entry.spec for _, tool in weighed)
            profiles = ([pair for pair in weighed if is_in_profile(pair[1].entry.spec, name)] for name in names)
            chosen += max(profiles, key=lambda pairs: sum(weight for weight, _ in pairs), default=weighed)
        return chosen


def chosen_targets(context: Context) -> list[Target]:
    return [target for name, target in TARGETS.items() if name in context.settings.targets]


def surveyed(context: Context) -> list[SurveyedTool]:
    return context.once(_survey)


def objections_to(construct: str, targets: Sequence[Target]) -> list[Objection]:
    kind, _, value = construct.partition(":")
    if kind == "format":
        return [(each.name, REFUSED) for each in targets if each.formats is not None and value not in each.formats]
    return [(each.name, each.constructs[construct]) for each in targets if construct in each.constructs]


def limits_on(measure: str, targets: Sequence[Target]) -> list[tuple[str, Limit]]:
    return [(target.name, target.limits[measure]) for target in targets if measure in target.limits]


def exceeded(limits: Iterable[tuple[str, Limit]], amount: int) -> list[Objection]:
    return [(f"{name} (limit {limit.maximum:,})", limit.outcome) for name, limit in limits if amount > limit.maximum]


def is_recursive_model(entry: Entry, schema: Schema) -> bool:
    """Tell whether a root is the `$ref` that Pydantic writes for a recursive model, in source or in a contract."""
    return "$ref" in schema and (entry.authoring is not None or entry.spec.file is not None)


def subject(entry: Entry, parameter: str | None) -> str:
    name = entry.spec.name
    return f"The input schema of '{name}'" if parameter is None else f"Parameter '{name}.{parameter}'"


def objection_finding(
    check: str,
    fault: str,
    objections: Sequence[Objection],
    entries: Sequence[Entry],
    remedy: str,
    parameter: str | None = None,
) -> Finding:
    """Make one finding that names every target that objects. It is an error if one of them refuses."""
    clauses: list[str] = []
    named: set[str] = set()
    for outcome in Reaction:
        names = [
            name for name in dict.fromkeys(name for name, its in objections if its is outcome) if name not in named
        ]
        named.update(names)
        if names:
            clauses.append(f"{outcome.value} by {', '.join(names)}")
    severity = Severity.ERROR if any(outcome is REFUSED for _, outcome in objections) else Severity.WARNING
    return finding(check, severity, f"{fault}: {'; '.join(clauses)}.", entries, remedy=remedy, parameter=parameter)


def requests(context: Context) -> Iterator[OfferedTools]:
    """Yield each toolset and each independent tool. Of merged sources, the largest group of each goes together."""
    groups: dict[tuple[int, str | int | None], list[SurveyedTool]] = defaultdict(list)
    for position, tool in enumerate(surveyed(context)):
        entry = tool.entry
        groups[entry.source, entry.spec.toolset if entry.offered_with(entry) else position].append(tool)
    largest = {key[0]: key for key in sorted(groups, key=lambda key: len(groups[key]))}
    if len(largest) > 1:
        yield OfferedTools("The merged list", [tool for _, key in sorted(largest.items()) for tool in groups.pop(key)])
    for (_, toolset), tools in groups.items():
        if len(tools) == 1:
            yield OfferedTools(f"Tool '{tools[0].entry.spec.name}'", tools)
        else:
            yield OfferedTools("The tool list" if toolset is None else f"Toolset '{toolset}'", tools)


def _survey(context: Context) -> list[SurveyedTool]:
    @cache
    def applying(strict: str | None) -> tuple[list[Target], set[str]]:
        targets = [target for name, target in TARGETS.items() if name in (*context.settings.targets, strict)]
        return targets, {construct for target in targets for construct in target.constructs}

    tools = []
    for entry in context.catalog.entries:
        targets, minded = applying(entry.strict_target if isinstance(entry, ListedEntry) else None)
        standard = entry.authoring.standard_schema if entry.authoring else None
        walked = context.nodes(entry.spec.input_schema if standard is None else standard)
        nodes = [node for node in walked if node.is_used]
        uses = []
        for use in dict.fromkeys(uses_in(nodes, minded)):
            objections = objections_to(use.construct, targets)
            if not _is_authored(entry, use):
                objections = [each for each in objections if each[1] is REFUSED and TARGETS[each[0]].strict]
            if objections:
                uses.append((use, objections))
        tools.append(SurveyedTool(entry, nodes, uses))
    return tools


def _is_authored(entry: Entry, use: Use) -> bool:
    if ordered_parameters(entry) is not None:
        # A parameter list gives types by name only, so its author cannot fix these.
        return use.construct not in ("untyped", "no_items", "tuple")
    if use.construct == "untyped_root":
        return not is_recursive_model(entry, entry.spec.input_schema)
    if entry.authoring is None:
        return use.is_authored
    added = (*entry.authoring.generated_parameters, *entry.authoring.variadics)
    return use.is_authored and not any(f"{use.parameter}.".startswith(f"{name}.") for name in added)
