"""Rules about tool names."""

from collections import defaultdict
from collections.abc import Iterator

from toollint.core.catalog import Entry, by_tool
from toollint.core.findings import Finding, Severity
from toollint.lint.context import Context, finding, offered_together, quoted_list


def duplicate_names(context: Context) -> Iterator[Finding]:
    """Several tools have the same name.

    A model calls a tool by its name, so only one of them can be reached, and some providers refuse the request.

    It is an error within one toolset and among merged sources. Between a library's separate toolsets, or its
    independent tool classes, it is a warning: a user may never load both. Definitions that different capture
    profiles give one tool are no duplicates.

    Bad:

    ```json
    [{"name": "read_level", "description": "Measure the depth of the fish pond."},
     {"name": "read_level", "description": "Report how full the rain tank is."}]
    ```

    Good:

    ```json
    [{"name": "read_pond_level", "description": "Measure the depth of the fish pond."},
     {"name": "read_tank_level", "description": "Report how full the rain tank is."}]
    ```
    """
    by_name: dict[str, list[Entry]] = defaultdict(list)
    for entry in context.catalog.entries:
        by_name[entry.spec.name].append(entry)
    for name, entries in by_name.items():
        if (count := len(by_tool(entries))) == 1:
            continue
        message = f"Tool name '{name}' is defined {count} times"
        toolsets = list(dict.fromkeys(entry.spec.toolset for entry in entries if entry.spec.toolset))
        if len(toolsets) > 1:
            message += f", in the toolsets {quoted_list(toolsets)}"
        if offered_together(entries):
            severity, remedy = Severity.ERROR, "Give each tool its own name, or remove the extra definitions."
        else:
            severity, remedy = Severity.WARNING, "Give each tool its own name if a user may load them together."
        yield finding("duplicate_names", severity, f"{message}.", entries, remedy=remedy)
