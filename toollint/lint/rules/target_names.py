"""Rules about the names that a target takes."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from toollint.core.catalog import DEFAULT_TOOLSET
from toollint.core.findings import Finding
from toollint.lint.context import Context, quoted_list
from toollint.lint.targets.survey import Objection, chosen_targets, limits_on, objection_finding, surveyed
from toollint.runtime.export.targets import DOUBTED, Spelling


def invalid_name(context: Context) -> Iterator[Finding]:
    """A tool's name has a character, or a length, that a target does not take.

    Letters, digits, `_` and `-`, starting with a letter or `_` and at most 64 long, work everywhere. It is an error
    for a provider that refuses the name, and a warning for MCP, which only recommends a form.

    Bad:

    ```json
    [{"name": "beds.inspect", "description": "Read the sensors of one bed."}]
    ```

    Good:

    ```json
    [{"name": "beds_inspect", "description": "Read the sensors of one bed."}]
    ```
    """
    targets = chosen_targets(context)
    spellings = [(target.name, target.tool_names) for target in targets if target.tool_names]
    spellings += [(name, Spelling(r"\s\S", it.maximum, outcome=it.outcome)) for name, it in limits_on("name", targets)]
    for entry in context.catalog.entries:
        name = entry.spec.name
        fault, objections = _misspelling(name, spellings)
        if objections:
            remedy = _rename(name, "A-Za-z0-9_-")
            yield objection_finding("invalid_name", f"Tool name '{name}' {fault}", objections, [entry], remedy)


def invalid_parameter_name(context: Context) -> Iterator[Finding]:
    """A parameter's name has a character, or a length, that a target does not take.

    Letters, digits and `_`, not starting with a digit and at most 64 long, work everywhere. Anthropic, Bedrock and
    Claude Code also take `.` and `-`, and refuse anything else at the top level, which is an error. Gemini states
    its rule without being known to enforce it, which is a warning at any depth.

    Bad:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object", "properties": {"$filter": {"type": "string"}}}}]
    ```

    Good:

    ```json
    [{"name": "list_beds", "inputSchema": {"type": "object", "properties": {"filter": {"type": "string"}}}}]
    ```
    """
    at_top = [(target.name, target.parameter_names) for target in chosen_targets(context) if target.parameter_names]
    nested = [(name, spelling) for name, spelling in at_top if spelling.at_any_depth]
    misspelling = cache(lambda name, is_top: _misspelling(name, at_top if is_top else nested))
    for tool in surveyed(context):
        names = {(node.parameter, str(name)): None for node in tool.nodes for name in node.properties}
        for parent, name in names:
            fault, objections = misspelling(name, parent is None)
            if objections:
                path = name if parent is None else f"{parent}.{name}"
                text = f"The name of parameter '{tool.entry.spec.name}.{path}' {fault}"
                remedy = _rename(name, "A-Za-z0-9_")
                yield objection_finding("invalid_parameter_name", text, objections, [tool.entry], remedy, path)


def prefixed_name_too_long(context: Context) -> Iterator[Finding]:
    """A tool's name is too long once a client has put the server's name before it.

    Cursor hides a tool if the two names exceed 60 characters, and Claude Code if `mcp__<server>__<tool>` exceeds 128.
    The toolset's name stands for the server's. Users can give a server a shorter name, so it is a warning, unless no
    server name would fit.

    With:

    ```toml
    [tool.toollint]
    targets = ["cursor"]
    ```

    Bad:

    ```json
    [{"name": "estimate_remaining_days_before_harvests", "inputSchema": {"type": "object"},
      "_meta": {"toollint": {"toolset": "community-allotment-planning"}}}]
    ```

    Good:

    ```json
    [{"name": "days_to_harvest", "inputSchema": {"type": "object"},
      "_meta": {"toollint": {"toolset": "community-allotment-planning"}}}]
    ```
    """
    clients = [
        (each, each.limits["prefixed_name"]) for each in chosen_targets(context) if "prefixed_name" in each.limits
    ]
    for entry in context.catalog.entries:
        name = entry.spec.name
        server = "" if entry.spec.toolset == DEFAULT_TOOLSET else entry.spec.toolset or ""
        objections: list[Objection] = []
        for client, limit in clients:
            room = limit.maximum - client.prefix_length
            if len(name) + max(len(server), 1) > room:
                objections.append((f"{client.name} (limit {room})", limit.outcome if len(name) >= room else DOUBTED))
        if objections:
            prefix = f"Server name '{server}' ({len(server)} characters)" if server else "Any server name"
            fault = f"{prefix} plus tool name '{name}' ({len(name)} characters) is too long"
            remedy = "Shorten the name of the tool or of the server."
            yield objection_finding("prefixed_name_too_long", fault, objections, [entry], remedy)


def _misspelling(name: str, spellings: Sequence[tuple[str, Spelling]]) -> tuple[str, list[Objection]]:
    """Return all that is wrong with a name, and who objects."""
    characters: dict[str, None] = {}
    faults: dict[str, None] = {}
    objections: list[Objection] = []
    for target, spelling in spellings:
        forbidden = _outside(spelling.characters).findall(name)
        characters |= dict.fromkeys(forbidden)
        starts_badly = spelling.first is not None and _outside(spelling.first).match(name) is not None
        if starts_badly and name[0] not in forbidden:
            faults[f"starts with '{name[0]}'"] = None
        if not 0 < len(name) <= spelling.length:
            faults[f"is {len(name)} characters long"] = None
            objections.append((f"{target} (limit {spelling.length})" if name else target, spelling.outcome))
        elif forbidden or starts_badly:
            objections.append((target, spelling.outcome))
    contains = [f"contains {quoted_list(list(characters))}"] if characters else []
    return " and ".join([*contains, *faults]), objections


@lru_cache
def _outside(characters: str) -> re.Pattern[str]:
    return re.compile(f"[^{characters}]")


def _rename(name: str, characters: str) -> str:
    portable = "_".join(filter(None, _outside(characters).split(name)))
    if re.fullmatch(r"[A-Za-z_].{0,63}", portable):
        return f"Rename it, for example to '{portable}'."
    return "Rename it with at most 64 ASCII letters, digits and underscores, starting with a letter."
