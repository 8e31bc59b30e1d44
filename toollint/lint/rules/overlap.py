"""The rule about tools that do the same job."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from toollint.core.catalog import Entry, by_tool
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, authored_description, finding, offered_together, quoted_list
from toollint.runtime.profiles import are_alternatives
from toollint.similarity import ToolText, find_overlaps
from toollint.similarity.embedder import chosen_embedder, load_embedder
from toollint.similarity.overlap import WEAKEST_SCORE


def semantic_overlap(context: Context) -> Iterator[Finding]:
    """Tools read so much alike that a model cannot tell which to call.

    Names and first sentences are compared, by default with no model and no network. A pair is cleared if it differs
    in action, object, qualifier, number, direction or product, or if one description names the other tool. The
    `embedder` setting adds a model that catches paraphrases, and `allowed-overlaps` accepts a pair.

    Identical descriptions, and other pairs that score at or above `threshold` (0.85), are errors; weaker pairs are
    warnings. Between a library's separate toolsets, or its independent tool classes, all are warnings. Any number of
    identical descriptions make one finding, with a score of 1. A toolset's tools that no capture profile lists together
    are not compared.

    Bad:

    ```json
    [{"name": "get_forecast", "description": "Get the weather forecast for a garden."},
     {"name": "fetch_forecast", "description": "Fetch the weather forecast for a garden."}]
    ```

    Good:

    ```json
    [{"name": "get_daily_forecast", "description": "Get the daily weather forecast for a garden."},
     {"name": "get_hourly_forecast", "description": "Get the hourly weather forecast for a garden."}]
    ```
    """
    threshold = context.settings.threshold
    embedder = chosen_embedder(context.settings.embedder, for_build=context.for_build)
    embed = load_embedder(embedder).embed if embedder else None
    tools = [entry for definitions in by_tool(context.catalog.entries) for entry in _by_description(definitions)]
    texts = [_text(entry) for entry in tools]
    for overlap in find_overlaps(texts, min(threshold, WEAKEST_SCORE), embed):
        members = [tools[position] for position in overlap.members]
        entries = _not_allowed(members, context.settings.allowed_overlaps)
        if not entries:
            continue
        together = offered_together(entries)
        if not together and len({entry.spec.name for entry in entries}) == 1:
            continue  # One tool offered by separate toolsets: duplicate_names says all there is to say.
        is_one_toolset = len({entry.spec.toolset for entry in entries}) == 1
        if not together and is_one_toolset and are_alternatives([entry.spec for entry in entries]):
            continue
        names = quoted_list([entry.spec.name for entry in entries])
        fault = "seem to do the same job"
        if overlap.same_description:
            is_exact = len({" ".join(authored_description(entry).split()) for entry in entries}) == 1
            fault = "have the same description" if is_exact else "have nearly the same description"
        message = f"Tools {names} {fault} (similarity {overlap.score:.3f})."
        severity = Severity.ERROR if together and overlap.score >= threshold else Severity.WARNING
        found = finding(
            "semantic_overlap", severity, message, entries, remedy=_remedy(entries, overlap.same_description)
        )
        found.tools = [entry.spec.name for entry in entries]
        yield found


def _by_description(definitions: list[Entry]) -> list[Entry]:
    """Make one entry of a tool's definitions that read the same, with the profiles of them all."""
    merged: dict[str | None, Entry] = {}
    for entry in definitions:
        if (first := merged.setdefault(entry.spec.description, entry)) is not entry:
            spec = replace(first.spec, profiles=first.spec.profiles + entry.spec.profiles)
            merged[spec.description] = replace(first, spec=spec)
    return list(merged.values())


def _not_allowed(entries: list[Entry], allowed: Sequence[Sequence[str]]) -> list[Entry]:
    """Keep the tools that overlap with one that they are not listed with."""
    names = {entry.spec.name for entry in entries}
    partners: dict[str, set[str]] = defaultdict(set)
    for group in allowed:
        for name in names.intersection(group):
            partners[name].update(group)
    return [entry for entry in entries if not names <= partners[entry.spec.name]]


def _text(entry: Entry) -> ToolText:
    properties = entry.spec.input_schema.get("properties")
    names = tuple(properties) if isinstance(properties, dict) else ()
    return ToolText(entry.spec.name, authored_description(entry), names)


def _remedy(entries: Sequence[Entry], same_description: bool) -> str:
    first, second = entries[0].spec.name, entries[1].spec.name
    if first != second and entries[0].spec.qualname and len({entry.place for entry in entries}) == 1:
        return "One definition has all these names. Keep one, or list them in allowed-overlaps if aliases are meant."
    if same_description or first == second:
        return "Say in each first sentence what only that tool does, or keep just one of them."
    return (
        "Say in the names and first sentences what sets them apart, or name the other tool in a description "
        f'("For ..., use {second} instead."), or keep just one of them. '
        "If both are meant, list them in allowed-overlaps."
    )
