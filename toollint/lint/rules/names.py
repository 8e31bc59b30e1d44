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
    profiles give one tool are no duplicates, and nor is one function that several servers list.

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
        elif _is_shared(entries):
            continue
        else:
            severity, remedy = Severity.WARNING, "Give each tool its own name if a user may load them together."
        yield finding("duplicate_names", severity, f"{message}.", entries, remedy=remedy)


def _is_shared(entries: list[Entry]) -> bool:
    """Tell whether these are one piece of Python that each toolset lists in the same way."""
    first = entries[0]
    return (
        first.place is not None
        and len({entry.spec.toolset for entry in entries}) == len(entries)
        and all(each.authoring and each.place == first.place for each in entries)
        and all(each.spec.description == first.spec.description for each in entries)
        and all(each.spec.input_schema == first.spec.input_schema for each in entries)
    )
